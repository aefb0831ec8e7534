"""What a worker executes, and the interface that both kinds of worker pool implement."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol
lazy from concurrent.futures import Future

# Builds the function to map. It is pickled, and called once in each worker.
type Setup[Item, Result] = Callable[[], Callable[[Item], Result]]


class ChunkResult(NamedTuple):
    results: list[Any]
    elapsed_seconds: float


class Job:
    """A `Setup` in a worker. It is called on the first chunk, so its errors reach the caller."""

    def __init__(self, setup: Setup[Any, Any]) -> None:
        self._setup = setup
        self._function: Callable[[Any], Any] | None = None

    def run_chunk(self, chunk: list[Any]) -> ChunkResult:
        if self._function is None:
            self._function = self._setup()
        start_time = time.perf_counter()
        results = [self._function(item) for item in chunk]
        return ChunkResult(results, time.perf_counter() - start_time)


class WorkerPool(Protocol):
    """Every method reports a failure of the workers as `EblError`."""

    @property
    def worker_count(self) -> int: ...

    def submit_chunk(self, chunk: list[Any]) -> Future[ChunkResult]: ...

    def poll_result(self, future: Future[ChunkResult], timeout: float) -> ChunkResult | None:
        """Return the result of `future`, or None if it is not done within `timeout` seconds."""

    def close(self) -> None:
        """Cancel all chunks, including those that are running."""
