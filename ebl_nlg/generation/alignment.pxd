cimport cython

from ebl_nlg.generation.input_semantics cimport InputSemantics
from ebl_nlg.semantics.mrs cimport Predication

cdef enum:
    COINDEX_LIMIT = 1024


@cython.final
cdef class Aligner:
    cdef InputSemantics semantics   # The input of the current search.
    cdef tuple relations            # The `RelationSignature` of each relation.
    cdef list choices               # For each relation, the indices of the EPs that it may take.
    cdef list chosen                # The EP of each relation so far.
    cdef list alignments            # The complete alignments.
    cdef list equivalence_classes   # By EP; empty until the search has proved to be long.
    cdef int max_count              # The search stops at this many alignments.
    cdef long long step_count       # EPs tried in the current search.
    cdef long long max_steps        # The search stops after this many steps; 0 means no limit.
    cdef readonly bint is_truncated  # Whether `max_steps` stopped the latest search.
    cdef int skolems[COINDEX_LIMIT]  # By coindex: 1 + the skolem that it is bound to, or 0.
    cdef int trail[COINDEX_LIMIT]    # The bound coindices, in the order of binding.
    cdef int trail_size                   # The number of items in `trail`.

    cpdef list find_alignments(self, InputSemantics semantics, tuple relations, list choices, int max_count=*)
    cdef bint _extend_alignment(self) except -1
    cdef bint _count_step(self) except -1
    cdef list _compute_equivalence_classes(self)
    cdef bint _bind_roles(self, tuple roles, Predication predication) except -1
    cdef void _undo_bindings(self, int trail_size) noexcept


cpdef object compute_cover(object alignment)
