"""A bounded buffer that a background thread fills from an iterable."""

import contextlib
import queue
import sys
import threading
from collections.abc import Iterable


class ReadAheadBuffer[Item]:
    """Reads `items` in a thread, so that a blocking read never delays a finished result."""

    def __init__(self, items: Iterable[Item], max_size: int) -> None:
        self._queue: queue.Queue[Item] = queue.Queue(max_size)
        self._read_error: Exception | None = None
        # Python aborts at exit if it frees standard input while the thread is blocked on it.
        self._stdin_reference = sys.stdin
        threading.Thread(target=self._read_items, args=(items,), daemon=True).start()

    def _read_items(self, items: Iterable[Item]) -> None:
        try:
            for item in items:
                self._queue.put(item)
        except queue.ShutDown:
            pass
        except Exception as error:
            self._read_error = error
        finally:
            self._queue.shutdown()

    def get_chunk(self, max_size: int, *, block: bool) -> list[Item]:
        """Return up to `max_size` buffered items. With `block`, [] means the end of the input."""
        chunk: list[Item] = []
        with contextlib.suppress(queue.Empty, queue.ShutDown):
            while len(chunk) < max_size:
                chunk.append(self._queue.get(block=block and not chunk))
        return chunk

    def close(self) -> None:
        self._queue.shutdown(immediate=True)

    def raise_read_error(self) -> None:
        """Raise the exception that ended the iteration of `items`, if there was one."""
        if self._read_error:
            raise self._read_error
