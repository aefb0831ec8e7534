"""Chunking and scheduling. Results are in input order, and the read-ahead is bounded."""

import contextlib
from collections import deque
from collections.abc import Generator, Iterable
from typing import Any
lazy from concurrent.futures import Future

from ebl_nlg.parallel.jobs import ChunkResult, Setup, WorkerPool
from ebl_nlg.parallel.workers import Workers
lazy from ebl_nlg.parallel.cluster import ClusterPool
lazy from ebl_nlg.parallel.processes import ProcessPool
lazy from ebl_nlg.parallel.read_ahead import ReadAheadBuffer

_TARGET_CHUNK_SECONDS = 0.03
_MAX_CHUNK_SIZE = 256
_MAX_BUFFERED_ITEMS = 4 * _MAX_CHUNK_SIZE
_MAX_PENDING_CHUNKS_PER_WORKER = 48  # Keeps the other workers busy during one slow item.
_POLL_INTERVAL = 0.01  # In seconds.


def map_ordered[Item, Result](
    setup: Setup[Item, Result], items: Iterable[Item], workers: Workers
) -> Generator[Result]:
    """Yield `setup()(item)` for each of `items`. Closing the generator stops the workers."""
    if workers.is_this_process:
        yield from map(setup(), items)
        return
    pool: WorkerPool
    if workers.scheduler is None:
        pool = ProcessPool(setup, workers.jobs)
    else:
        pool = ClusterPool(setup, workers.scheduler)
    with (
        contextlib.closing(pool),
        contextlib.closing(ReadAheadBuffer(items, _MAX_BUFFERED_ITEMS)) as buffer,
    ):
        yield from _run_chunks(buffer, pool)


def _run_chunks(buffer: ReadAheadBuffer[Any], pool: WorkerPool) -> Generator[Any]:
    pending: deque[Future[ChunkResult]] = deque()
    max_window_size = _MAX_PENDING_CHUNKS_PER_WORKER * pool.worker_count
    # The window starts small, because `chunk_size` is only known after some results.
    window_size, chunk_size = 2 * pool.worker_count, 1
    while True:
        while len(pending) < window_size and (
            chunk := buffer.get_chunk(chunk_size, block=not pending)
        ):
            pending.append(pool.submit_chunk(chunk))
        if not pending:
            return buffer.raise_read_error()
        chunk_result = pool.poll_result(pending[0], _POLL_INTERVAL)
        if chunk_result is None:
            window_size = min(max_window_size, window_size + 1)
            continue
        pending.popleft()
        chunk_size = _adjust_chunk_size(chunk_size, chunk_result)
        yield from chunk_result.results


def _adjust_chunk_size(chunk_size: int, latest: ChunkResult) -> int:
    """Move `chunk_size` towards `_TARGET_CHUNK_SECONDS`, growing it by at most a quarter."""
    items_per_second = len(latest.results) / max(latest.elapsed_seconds, 1e-6)
    target_size = int(items_per_second * _TARGET_CHUNK_SECONDS)
    return max(1, min(target_size, chunk_size + chunk_size // 4 + 1, _MAX_CHUNK_SIZE))
