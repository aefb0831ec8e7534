"""The worker processes. Each runs one operation at a time, and is killed if it overruns."""

import asyncio
import contextlib
import math
import os
import pickle
import sys
import time
from collections import deque
from http import HTTPStatus
from typing import Any

from ebl_nlg.errors import EblError
from ebl_nlg.server import messages
from ebl_nlg.server.messages import Reply, WorkerSettings, build_error_reply
from ebl_nlg.server.revisions import GrammarRevision

_INITIAL_WORKER_COUNT = 2
_SLOW_REQUEST_SECONDS = 0.2  # The pool grows if no worker becomes idle for this long.
_GRACE_SECONDS = 5.0  # After the timeout: for set-up at first use, and for encoding the reply.
_MAX_QUEUED_REQUESTS = 256
_WORKER_FAILURES = (asyncio.IncompleteReadError, OSError)


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process = process
        self.revision: GrammarRevision | None = None
        self.affinity: object = None

    async def call(self, operation: str, argument: object) -> Any:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests is not None
        assert replies is not None
        if requests.is_closing():
            raise BrokenPipeError
        requests.write(messages.encode_message((operation, argument)))
        (size,) = messages.HEADER.unpack(await replies.readexactly(messages.HEADER.size))
        return pickle.loads(await replies.readexactly(size))

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()


class WorkerPool:
    """Runs operations on `revision`, in up to `max_worker_count` processes.

    A worker loads a new `revision` before its next operation.
    """

    def __init__(
        self, revision: GrammarRevision, settings: WorkerSettings, max_worker_count: int
    ) -> None:
        self.revision, self.settings = revision, settings
        self._max_worker_count = max_worker_count
        self._workers: set[_Worker] = set()
        self._idle_workers: list[_Worker] = []
        self._waiters: deque[asyncio.Future[_Worker]] = deque()
        self._last_progress_time = time.monotonic()

    async def start(self) -> None:
        count = min(_INITIAL_WORKER_COUNT, self._max_worker_count)
        await asyncio.gather(*(self._add_worker() for _ in range(count)))

    async def supervise(self) -> None:
        """Replace dead workers, and add one whenever slow requests occupy all of them."""
        while True:
            await asyncio.sleep(_SLOW_REQUEST_SECONDS / 4)
            for worker in [w for w in self._idle_workers if w.process.returncode is not None]:
                self._idle_workers.remove(worker)
                self._workers.discard(worker)
            is_stalled = time.monotonic() - self._last_progress_time > _SLOW_REQUEST_SECONDS
            is_needed = len(self._workers) < _INITIAL_WORKER_COUNT or (self._waiters and is_stalled)
            if is_needed and len(self._workers) < self._max_worker_count:
                with contextlib.suppress(*_WORKER_FAILURES):
                    await self._add_worker()

    async def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        await asyncio.gather(*(worker.process.wait() for worker in self._workers))

    async def run_operation(
        self, operation: str, request: object, affinity: object = None
    ) -> Reply:
        """Return the reply, preferably of the worker that last had the same `affinity`."""
        try:
            reply: Reply = await self._call_worker(operation, request, affinity)
        except EblError as error:
            return build_error_reply(str(error), HTTPStatus.SERVICE_UNAVAILABLE)
        return reply

    async def compile_grammar(self) -> GrammarRevision:
        """Return the revision of the current source files, or raise `EblError`."""
        result: GrammarRevision | EblError = await self._call_worker(
            messages.COMPILE, self.revision.config_path, None
        )
        if isinstance(result, EblError):
            raise result
        return result

    async def _call_worker(self, operation: str, argument: object, affinity: object) -> Any:
        timeout = self.settings.timeout + _GRACE_SECONDS
        deadline = None if operation == messages.COMPILE or math.isinf(timeout) else timeout
        worker = await self._acquire_worker(affinity, deadline)
        try:
            if operation != messages.COMPILE:
                await self._load_revision(worker)
            async with asyncio.timeout(deadline):
                result = await worker.call(operation, argument)
        except BaseException as error:  # The worker's streams are now in an unknown state.
            self._discard_worker(worker)
            if isinstance(error, TimeoutError):
                raise EblError(
                    f"the time limit of {self.settings.timeout:g} s was reached"
                ) from None
            if isinstance(error, _WORKER_FAILURES):
                raise EblError("the worker process died, possibly for lack of memory") from None
            raise
        self._release_worker(worker)
        return result

    async def _acquire_worker(self, affinity: object, timeout: float | None) -> _Worker:
        if idle := self._idle_workers:
            # The latest worker with `affinity`, or else with none, or else the least recent one.
            matches = (w for key in (affinity, None) for w in reversed(idle) if w.affinity == key)
            worker = next(matches, idle[0])
            idle.remove(worker)
            self._last_progress_time = time.monotonic()
        elif len(self._waiters) >= _MAX_QUEUED_REQUESTS:
            raise EblError(f"the server is busy: {_MAX_QUEUED_REQUESTS} requests are waiting")
        else:
            worker = await self._wait_for_worker(timeout)
        worker.affinity = affinity
        return worker

    async def _wait_for_worker(self, timeout: float | None) -> _Worker:
        waiter: asyncio.Future[_Worker] = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        try:
            await asyncio.wait([waiter], timeout=timeout)
        except asyncio.CancelledError:
            if waiter.done():
                self._release_worker(waiter.result())
            raise
        finally:
            if not waiter.done():
                self._waiters.remove(waiter)
        if not waiter.done():
            raise EblError(f"the server is busy: no worker became idle in {timeout:g} s")
        return waiter.result()

    def _release_worker(self, worker: _Worker) -> None:
        self._last_progress_time = time.monotonic()
        if self._waiters:
            self._waiters.popleft().set_result(worker)
        else:
            self._idle_workers.append(worker)

    def _discard_worker(self, worker: _Worker) -> None:
        worker.kill()
        self._workers.discard(worker)

    async def _load_revision(self, worker: _Worker) -> None:
        if worker.revision is not self.revision:
            worker.revision = self.revision
            await worker.call(messages.LOAD, (self.revision.image, self.settings))

    async def _add_worker(self) -> None:
        """A new session keeps Ctrl-C from the worker, which exits when its input is closed."""
        environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **os.environ}
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.worker"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        worker = _Worker(process)
        self._workers.add(worker)
        try:
            await self._load_revision(worker)
        except BaseException:
            self._discard_worker(worker)
            raise
        self._release_worker(worker)
