cimport cython

from ebl_nlg.semantics.mrs cimport Mrs, Predication


@cython.final
cdef class MrsMatcher:
    cdef object interface  # The grammar's `SemanticInterface`.
    cdef dict subsumption_cache  # By (expected predicate, actual predicate).
    cdef dict difference_cache  # By the sorts and properties of both variables.
    cdef Mrs expected  # The input.
    cdef Mrs actual  # The MRS of the realisation.
    cdef list order  # The EPs of `expected`, in matching order.
    cdef dict mapping  # From variables of `expected` to variables of `actual`.
    cdef set bound_variables  # The values of `mapping`.
    cdef list trail  # The keys of `mapping` in binding order, for backtracking.
    cdef list is_used  # Whether each EP of `actual` is matched.
    cdef int step_count  # Candidate pairs tried in the current match.
    cdef int mismatch_depth  # The search depth at which `mismatch` was recorded.
    cdef readonly tuple mismatch  # The deepest failure; see the class docstring.
    cdef public bint has_exceeded_step_limit  # Stays set until the caller resets it.

    cpdef dict match(self, Mrs expected, list order, Mrs actual)
    cdef bint _match_predications(self, int depth) except -1
    cdef bint _match_predication(self, Predication expected, Predication actual, int depth) except -1
    cdef bint _match_links(self, list expected, list actual, int link_index, list used_indices, int depth) except -1
    cdef bint _match_link(self, tuple expected, tuple actual, bint is_icons, int depth) except -1
    cdef bint _bind(self, str expected, str actual, int depth) except -1
    cdef tuple _find_difference(self, str expected, str actual)
    cdef void _undo(self, int trail_size)
    cdef bint _record_mismatch(self, int depth, tuple mismatch) except -1


cpdef list sort_by_connectivity(Mrs mrs)
