cimport cython

from ebl_nlg.chart.edges cimport Bucket, PassiveEdge, PackedNode
from ebl_nlg.chart.leaf_filter cimport LeafFilter
from ebl_nlg.structures.signature cimport Signature
from ebl_nlg.structures.unifier cimport Unifier


@cython.final
cdef class Packer:
    cdef Unifier unifier
    cdef Signature signature
    cdef LeafFilter leaf_filter
    cdef int path_count  # The number of quick-check paths to compare; 0 disables the test.
    cdef int slot_word_count  # The number of 64-bit words in `fillable_slots`.
    cdef bint requires_same_label  # Set in a pruned search, where costs depend on labels.
    cdef int visit_mark  # Incremented for each traversal by `_is_derived_from`.
    cdef int recursive_rule  # The label of a rule whose recursion was cut, or NOTHING.
    cdef bint has_cut_cycle  # Whether a repetition of semantically vacuous words was cut.

    cdef PassiveEdge* pack(self, PassiveEdge* edge) except? NULL
    cdef int _get_subsumption_directions(self, PassiveEdge* host, PassiveEdge* edge) noexcept
    cdef int _compare_leaf_masks(self, PassiveEdge* host, PassiveEdge* edge) except -1
    cdef bint _has_all_slots(self, PassiveEdge* host, PassiveEdge* edge) noexcept
    cdef bint _is_derived_from(self, PassiveEdge* edge, PassiveEdge* host) noexcept
    cdef void _move_packed_nodes(self, PassiveEdge* source, PassiveEdge* target) noexcept
