cimport cython

cdef enum:
    UNKNOWN = -1  # The label of a daughter that is not filled yet.
    ROOT = -1  # The label of a rule above the top node.
    ABSENT = -2  # The label of a unary rule's second daughter.

ctypedef struct CostEntry:
    unsigned long long key  # Three packed labels; 0 marks an empty entry.
    float cost


@cython.final
cdef class CostTable:
    cdef object estimate_cost  # Computes the cost on a cache miss.
    cdef bytearray buffer  # Owns the memory of `table`.
    cdef CostEntry* table  # Open addressing with linear probing.
    cdef unsigned int mask  # The table size minus 1.
    cdef unsigned int entry_count

    cpdef float get_local_cost(self, int rule, int first, int second) except? -1
    cdef _reset_table(self, unsigned int size)
