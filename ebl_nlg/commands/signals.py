"""Saving a command's work when a signal ends it."""

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator

_TERMINATION_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_SIGNAL_STATUS_OFFSET = 128  # A shell reports this plus the number of the signal.


@contextlib.contextmanager
def save_on_exit(save: Callable[[], None]) -> Iterator[None]:
    """Call `save` however the block ends: normally, by an exception, SIGINT, SIGTERM or SIGHUP.

    A signal that arrives during `save` takes effect after it. An ignored signal, as under `nohup`,
    stays ignored.
    """
    received_signals: list[int] = []
    is_saving = False

    def handle_signal(signal_number: int, _frame: object) -> None:
        received_signals.append(signal_number)
        if len(received_signals) == 1 and not is_saving:
            sys.exit(_SIGNAL_STATUS_OFFSET + signal_number)

    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for signal_number in _TERMINATION_SIGNALS:
                if signal.getsignal(signal_number) is not signal.SIG_IGN:
                    stack.callback(
                        signal.signal, signal_number, signal.signal(signal_number, handle_signal)
                    )
        try:
            yield
        finally:
            is_saving = True
            save()
    if received_signals:
        sys.exit(_SIGNAL_STATUS_OFFSET + received_signals[0])
