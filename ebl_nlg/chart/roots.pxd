from ebl_nlg.semantics.extraction cimport MrsExtractor
from ebl_nlg.semantics.mrs cimport Mrs
from ebl_nlg.structures.unifier cimport Unifier


cdef class RootChecker:
    cdef Unifier unifier
    cdef MrsExtractor extractor
    cdef readonly object cleanup  # The `MrsRewriter` of the clean-up rules, or None.
    cdef readonly list roots      # The structure of each root.

    cpdef int find_compatible_root(self, bytes structure, int start=*) except -2
    cpdef Mrs extract_mrs(self, bytes structure)
