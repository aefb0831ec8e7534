cimport cython

from ebl_nlg.structures.paths cimport PathSet
from ebl_nlg.structures.signature cimport Signature

# Two indices in `PairCheck.paths`, whose values a rule identifies.
ctypedef struct SlotPair:
    int left  # For the first daughter.
    int right  # For the second daughter.


@cython.final
cdef class PairCheck:
    cdef readonly PathSet paths  # The paths of the type vectors that `accepts` takes.
    cdef Signature signature
    cdef object pair_buffer  # Owns the memory of `pairs`.
    cdef SlotPair* pairs  # Those of all rules, in the order of their labels.
    cdef int[::1] starts  # By label: the index of the rule's first pair. One more item ends the last.

    cdef bint accepts(self, int label, int* left_types, int* right_types) noexcept
