"""A pool of worker processes on this machine, which exit when their parent does."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.context import SpawnContext, SpawnProcess
from multiprocessing.process import BaseProcess
from typing import Any

from ebl_nlg.errors import EblError
from ebl_nlg.parallel.jobs import ChunkResult, Job, Setup

if sys.platform == "linux":
    import fcntl

_WORKER_DIED_MESSAGE = (
    "a worker process died. If memory ran out, use fewer jobs or a lower memory limit. "
    'In a script, start workers only under `if __name__ == "__main__":`'
)
_MAX_WINDOWS_WORKERS = 61  # The limit of `ProcessPoolExecutor`.

_worker_job: Job  # Set in each worker by `_initialise_worker`.


class ProcessPool:
    """Workers are spawned, not forked, which works on every platform and is safe with threads."""

    def __init__(self, setup: Setup[Any, Any], worker_count: int) -> None:
        if sys.platform == "win32":
            worker_count = min(worker_count, _MAX_WINDOWS_WORKERS)
        self.worker_count = worker_count
        context = _WorkerContext()
        # A large argument would fill the pipe and block each spawn, indefinitely if the worker
        # died. Anonymous shared memory also leaves no file behind if this process is killed.
        pickled_setup = pickle.dumps(setup)
        shared_setup = context.RawArray("B", len(pickled_setup))
        memoryview(shared_setup).cast("B")[:] = pickled_setup
        self._executor = ProcessPoolExecutor(
            worker_count, context, _initialise_worker, (shared_setup, gc.get_threshold())
        )

    def submit_chunk(self, chunk: list[Any]) -> Future[ChunkResult]:
        try:
            return self._executor.submit(_run_chunk, chunk)
        except BrokenProcessPool:
            raise EblError(_WORKER_DIED_MESSAGE) from None

    def poll_result(self, future: Future[ChunkResult], timeout: float) -> ChunkResult | None:
        try:
            return future.result() if wait([future], timeout).done else None
        except BrokenProcessPool:
            raise EblError(_WORKER_DIED_MESSAGE) from None

    def close(self) -> None:
        self._executor.terminate_workers()


class _WorkerProcess(SpawnProcess):
    def start(self) -> None:
        """Start with SIGINT blocked, or Ctrl-C would print a traceback during the imports."""
        if sys.platform == "win32":
            return super().start()
        previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return super().start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


class _WorkerContext(SpawnContext):
    Process = _WorkerProcess


def _initialise_worker(shared_setup: Any, gc_thresholds: tuple[int, ...]) -> None:
    global _worker_job  # noqa: PLW0603
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles it, and sends SIGTERM.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _bind_lifetime_to_parent()
    gc.set_threshold(*gc_thresholds)
    _worker_job = Job(pickle.loads(shared_setup))


def _bind_lifetime_to_parent() -> None:
    """Make this process exit when its parent does, even if the parent gets SIGKILL.

    The watcher thread needs the GIL, which compiled code can hold for a long time. So Linux is
    also told to send SIGKILL when the parent's end of the sentinel pipe closes.
    (`PR_SET_PDEATHSIG` would also fire when the parent's spawning thread ends.)
    """
    parent = multiprocessing.parent_process()
    assert parent is not None
    if sys.platform == "linux":
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
    if not parent.is_alive():
        os._exit(1)
    threading.Thread(target=_exit_after_process, args=(parent,), daemon=True).start()


def _exit_after_process(process: BaseProcess) -> None:
    process.join()
    os._exit(1)


def _run_chunk(chunk: list[Any]) -> ChunkResult:
    return _worker_job.run_chunk(chunk)
