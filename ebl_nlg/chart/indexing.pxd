cimport cython

from ebl_nlg.chart.bitsets cimport Cover
from ebl_nlg.chart.limits cimport ArenaAllocator
from ebl_nlg.chart.edges cimport KEY_LIMIT, Bucket, PassiveEdge, AgendaItem, Vector

cdef enum:
    TABLE_BITS = 11


@cython.final
cdef class EdgeIndex:
    cdef ArenaAllocator allocator
    cdef Bucket* table[1 << TABLE_BITS]  # Hash chains, linked by `next_in_table`.
    cdef Bucket* buckets_by_key[KEY_LIMIT]  # Lists linked by `next_with_key`.
    cdef int key_count  # The highest key in use, plus 1.
    cdef Vector buckets  # All buckets, in creation order.

    cdef void reset(self) noexcept
    cdef Bucket* get_bucket(self, Cover cover, int key) except NULL
    cdef int append(self, Vector* vector, void* item) except -1


@cython.final
cdef class Agenda:
    cdef ArenaAllocator allocator
    cdef AgendaItem* heap
    cdef int count  # The number of items in `heap`.
    cdef int capacity
    cdef int serial  # The number of pushes since `reset`.
    cdef bint is_widest_first

    cdef void reset(self) noexcept
    cdef int reorder_widest_first(self) except -1
    cdef int push(self, PassiveEdge* edge) except -1
    cdef PassiveEdge* pop(self) noexcept
