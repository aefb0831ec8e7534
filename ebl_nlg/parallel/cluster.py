"""A pool of workers behind a Dask scheduler.

The workers need this release of ebl-nlg, but none of the user's files. The scheduler does not need
ebl-nlg: it unpickles every task, so tasks hold only bytes and functions of the standard library.
"""

import asyncio
import contextlib
import logging
import operator
import pickle
import pkgutil
import threading
import time
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, wait
from typing import Any

lazy import distributed
lazy from dask.task_spec import Task

from ebl_nlg.errors import EblError
from ebl_nlg.parallel.jobs import ChunkResult, Job, Setup

# All in seconds.
_CONNECT_TIMEOUT = 10
_RESPONSE_TIMEOUT = 30
_NO_WORKER_TIMEOUT = 10  # Long enough for Dask's nanny to restart a worker.
_HEALTH_CHECK_INTERVAL = 1
_CLOSE_TIMEOUT = 2

# These log a lost connection with a traceback. The pool reports it as an `EblError` instead.
_CONNECTION_LOGGERS = ("distributed.client", "distributed.batched")

_worker_jobs: dict[str, Job] = {}  # In a worker: the latest job, by its id.
_worker_lock = threading.Lock()  # A Dask worker may have several threads.


class ClusterPool:
    """If a worker dies, the scheduler reassigns its chunks to another."""

    def __init__(self, setup: Setup[Any, Any], address: str) -> None:
        self._address = address
        self._job_id = uuid.uuid4().hex
        # Dask warns about large tasks, and about versions of libraries that we do not use.
        with contextlib.ExitStack() as stack, warnings.catch_warnings(action="ignore"):
            stack.enter_context(_silence_connection_logs())
            self._client = _connect_client(address)
            stack.callback(self._close_client)
            self.worker_count = self._count_workers()
            if not self.worker_count:
                raise EblError(f"the scheduler at {address} has no workers")
            pickled_setup = pickle.dumps(setup)
            # Unlike scattered data, a task is recomputed if all the workers that hold it die.
            with self._translate_connection_errors():
                self._setup_future = self._client.submit(bytes, pickled_setup, pure=False)
            self._exit_stack = stack.pop_all()
        self._last_check_time = time.monotonic()
        self._no_workers_since: float | None = None

    def submit_chunk(self, chunk: list[Any]) -> Future[ChunkResult]:
        function = Task(None, pkgutil.resolve_name, f"{__name__}:{run_chunk.__name__}")
        arguments = self._job_id, self._setup_future, pickle.dumps(chunk)
        with self._translate_connection_errors():
            task = self._client.submit(operator.call, function, *arguments, pure=False)
            # A blocking `task.result()` waits indefinitely if the result's only worker dies, and
            # Dask's own executor logs a failed download with a traceback and never reports it.
            return asyncio.run_coroutine_threadsafe(
                _download_result(task), self._client.loop.asyncio_loop
            )

    def poll_result(self, future: Future[ChunkResult], timeout: float) -> ChunkResult | None:
        if not wait([future], timeout).done:
            self._check_health()
            return None
        self._no_workers_since = None
        try:
            return future.result()
        except distributed.KilledWorker:
            message = f"the workers at {self._address} died repeatedly on the same items"
            raise EblError(f"{message}; if memory ran out, lower the memory limit") from None
        except ImportError as cause:
            raise _build_environment_error(cause) from None
        except CancelledError:
            raise self._build_connection_error() from None
        except Exception:
            self._count_workers()  # Raises `EblError` if a lost connection was the cause.
            raise

    def close(self) -> None:
        self._exit_stack.close()

    def _close_client(self) -> None:
        with contextlib.suppress(OSError):
            self._client.close(timeout=_CLOSE_TIMEOUT)

    def _check_health(self) -> None:
        """Raise `EblError` if the scheduler is lost, or has no worker for `_NO_WORKER_TIMEOUT`.

        Dask itself would hold the tasks indefinitely.
        """
        now = time.monotonic()
        if now - self._last_check_time < _HEALTH_CHECK_INTERVAL:
            return
        self._last_check_time = now
        if self._count_workers():
            self._no_workers_since = None
        elif self._no_workers_since is None:
            self._no_workers_since = now
        elif now - self._no_workers_since >= _NO_WORKER_TIMEOUT:
            raise EblError(
                f"the last worker of the scheduler at {self._address} stopped, "
                f"and no other joined within {_NO_WORKER_TIMEOUT} s"
            )

    def _count_workers(self) -> int:
        with self._translate_connection_errors():
            return len(self._client.nthreads(callback_timeout=_RESPONSE_TIMEOUT))

    @contextlib.contextmanager
    def _translate_connection_errors(self) -> Iterator[None]:
        if self._client.status != "running":
            raise self._build_connection_error()
        try:
            yield
        except Exception as cause:
            # While the client reconnects or closes, Dask raises errors of many types.
            if isinstance(cause, OSError | CancelledError) or self._client.status != "running":
                raise self._build_connection_error() from None
            raise

    def _build_connection_error(self) -> EblError:
        return EblError(f"the connection to the scheduler at {self._address} was lost")


async def _download_result(task: Any) -> ChunkResult:
    result: ChunkResult = await task
    return result


def _connect_client(address: str) -> Any:
    try:
        return distributed.Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    except ImportError:
        raise EblError("a scheduler needs Dask: pip install 'ebl-nlg[cluster]'") from None
    except (OSError, ValueError) as cause:
        raise EblError(f"cannot reach a scheduler at {address}: {cause}") from None


@contextlib.contextmanager
def _silence_connection_logs() -> Iterator[None]:
    def reject_record(_record: logging.LogRecord) -> bool:
        return False

    with contextlib.ExitStack() as stack:
        for logger in map(logging.getLogger, _CONNECTION_LOGGERS):
            logger.addFilter(reject_record)
            stack.callback(logger.removeFilter, reject_record)
        yield


def _build_environment_error(cause: Exception) -> EblError:
    return EblError(
        f"the cluster's workers need the same ebl-nlg and Python as this machine: {cause}"
    )


def run_chunk(job_id: str, pickled_setup: bytes, pickled_chunk: bytes) -> ChunkResult:
    """The entry point in a Dask worker. `pickled_setup` is loaded once for each `job_id`."""
    with _worker_lock:
        if job_id not in _worker_jobs:
            _worker_jobs.clear()
            try:
                _worker_jobs[job_id] = Job(pickle.loads(pickled_setup))
            except (AttributeError, TypeError) as cause:
                raise _build_environment_error(cause) from None
        return _worker_jobs[job_id].run_chunk(pickle.loads(pickled_chunk))
