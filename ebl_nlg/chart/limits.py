# cython: boundscheck=False, infer_types=True, cdivision=True
"""Time and memory limits for one input, and the arena allocator that is charged against them."""

import math
import time
from typing import TYPE_CHECKING

import cython
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.libc.string import memcpy

DEFAULT_TIMEOUT = 60.0
DEFAULT_MEGABYTES = 2048

_POLL_INTERVAL = cython.declare(cython.int, 64)
_NEAR_EXHAUSTION_FRACTION = cython.declare(cython.double, 0.6)
_BLOCK_BYTES = cython.declare(cython.size_t, 1 << 20)
_MAX_RETAINED_BLOCKS = 64


class ResourceLimiter:
    """Enforces a timeout in seconds and a memory limit in megabytes.

    `limit` describes the first limit that truncated the results, or is None. `is_nearly_exhausted`
    is set when usage exceeds `_NEAR_EXHAUSTION_FRACTION` of either limit.
    """

    if TYPE_CHECKING:
        allocated_bytes: int
        calls_until_poll: int
        is_exhausted: bool
        limit: str | None

    def __init__(
        self,
        timeout: float = DEFAULT_TIMEOUT,
        megabytes: float = DEFAULT_MEGABYTES,
        parent: ResourceLimiter | None = None,  # noqa: F821
    ) -> None:
        """If `parent` has less than `timeout` or `megabytes` remaining, use its limit instead."""
        self.timeout, self.megabytes = timeout, megabytes
        self.start_time = time.monotonic()
        self.usage_threshold, self.is_nearly_exhausted = 1.0, False
        if parent is not None:
            if parent.start_time + parent.timeout <= self.start_time + self.timeout:
                self.start_time, self.timeout = parent.start_time, parent.timeout
            if parent.megabytes - parent.allocated_bytes / 1048576.0 <= self.megabytes:
                self.allocated_bytes, self.megabytes = parent.allocated_bytes, parent.megabytes

    def create_child(self, megabytes: float = math.inf) -> ResourceLimiter:  # noqa: F821
        """Return a limiter with the same deadline, for a search whose memory is freed afterwards.

        The child may allocate at most `megabytes`. Reaching its limits does not set `self.limit`.
        """
        return ResourceLimiter(math.inf, megabytes, self)

    def get_remaining_time(self) -> float:
        """Return the seconds until the deadline, which are negative after it."""
        return self.start_time + self.timeout - time.monotonic()

    def poll_clock(self) -> bool:
        """Like `check_limits`, but always read the clock: for use after a slow step."""
        self.calls_until_poll = 0
        return self.check_limits()

    def set_usage_threshold(self, fraction: cython.double) -> cython.void:
        """Reset `is_exhausted`, and set it when time or memory exceeds `fraction` of its limit."""
        self.usage_threshold, self.is_exhausted, self.calls_until_poll = fraction, False, 0

    def check_limits(self) -> cython.bint:
        """Return True if the timeout or the memory limit has been exceeded.

        Read the clock and handle pending signals about once per `_POLL_INTERVAL` calls.
        """
        self.calls_until_poll -= 1
        if self.calls_until_poll < 0 and not self.is_exhausted:
            self.calls_until_poll = _POLL_INTERVAL
            PyErr_CheckSignals()
            if self._exceeds_threshold((time.monotonic() - self.start_time) / self.timeout):
                self.stop(f"the time limit of {self.timeout:g} s was reached")
            self.charge_memory(0)
        return self.is_exhausted

    def charge_memory(self, size: cython.longlong) -> cython.bint:
        """Add `size` bytes to the memory use. Return False if the limiter is exhausted."""
        self.allocated_bytes += size
        if not self.is_exhausted and self._exceeds_threshold(
            self.allocated_bytes / (self.megabytes * 1048576)
        ):
            self.stop(f"the memory limit of {self.megabytes:g} MB was reached")
        return not self.is_exhausted

    def _exceeds_threshold(self, used_fraction: cython.double) -> cython.bint:
        self.is_nearly_exhausted |= used_fraction > _NEAR_EXHAUSTION_FRACTION
        return used_fraction > self.usage_threshold

    def release_memory(self, size: cython.longlong) -> cython.void:
        self.allocated_bytes -= size

    def record_limit(self, limit: str) -> object:
        """Record that `limit` truncated one branch of the search, without stopping the others."""
        self.limit = self.limit or limit
        return None

    def record_rule_cycle(self, rule_name: str) -> None:
        self.record_limit(f"the rule '{rule_name}' feeds itself and reached the recursion limit")

    def stop(self, limit: str) -> object:
        """Record `limit` and set `is_exhausted`."""
        self.is_exhausted = True
        return self.record_limit(limit)


class ArenaAllocator:
    """A bump allocator. `reset` frees all allocations at once."""

    if TYPE_CHECKING:
        limiter: ResourceLimiter
        allocated_bytes: int

    def __init__(self) -> None:
        self.blocks: list[bytearray] = []

    def reset(self, limiter: ResourceLimiter) -> object:
        if limiter is self.limiter:
            limiter.release_memory(self.allocated_bytes)
        del self.blocks[_MAX_RETAINED_BLOCKS:]
        self.limiter = limiter
        self.used_block_count = self.allocated_bytes = 0
        self.free = self.end = cython.NULL
        return None

    def allocate(self, size: cython.size_t) -> cython.p_void:
        size = (size + 7) >> 3 << 3
        if self.free is cython.NULL or self.free + size > self.end:
            if (
                self.used_block_count == len(self.blocks)
                or len(self.blocks[self.used_block_count]) < size
            ):
                self.blocks.insert(self.used_block_count, bytearray(max(size, _BLOCK_BYTES)))
            block: bytearray = self.blocks[self.used_block_count]
            self.used_block_count += 1
            self.free = block
            self.end = self.free + len(block)
            self.allocated_bytes += len(block)
            self.limiter.charge_memory(len(block))
        self.free += size
        return self.free - size

    def copy_cells(self, cells: cython.p_int, size: cython.int) -> cython.p_int:
        return cython.cast(cython.p_int, memcpy(self.allocate(4 * size), cells, 4 * size))
