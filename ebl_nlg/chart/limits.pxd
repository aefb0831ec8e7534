cimport cython


@cython.final
cdef class ResourceLimiter:
    cdef double start_time  # From `time.monotonic()`.
    cdef double timeout  # In seconds from `start_time`.
    cdef double megabytes  # The memory limit.
    cdef double usage_threshold  # The fraction of either limit at which `is_exhausted` is set.
    cdef long long allocated_bytes
    cdef int calls_until_poll  # Calls of `check_limits` until the clock is read.
    cdef readonly bint is_nearly_exhausted
    cdef readonly bint is_exhausted
    cdef readonly str limit  # A description of the first limit reached, or None.

    cpdef void set_usage_threshold(self, double fraction) noexcept
    cdef bint _exceeds_threshold(self, double used_fraction) noexcept
    cpdef bint check_limits(self) except -1
    cpdef bint charge_memory(self, long long size) except -1
    cpdef void release_memory(self, long long size) noexcept
    cpdef record_limit(self, str limit)
    cpdef stop(self, str limit)


@cython.final
cdef class ArenaAllocator:
    cdef list blocks  # Bytearrays, reused after `reset`.
    cdef int used_block_count
    cdef char* free  # The first free byte of the current block.
    cdef char* end  # The end of the current block.
    cdef long long allocated_bytes  # The bytes charged to `limiter` since `reset`.
    cdef ResourceLimiter limiter

    cdef reset(self, ResourceLimiter limiter)
    cdef void* allocate(self, size_t size) except NULL
    cdef int* copy_cells(self, int* cells, int size) except NULL
