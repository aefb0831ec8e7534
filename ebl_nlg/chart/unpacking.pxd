cimport cython

from ebl_nlg.chart.limits cimport ResourceLimiter
from ebl_nlg.chart.chart cimport Chart
from ebl_nlg.chart.costs cimport CostTable
from ebl_nlg.chart.derivation cimport Derivation, DerivationReconstructor
from ebl_nlg.chart.edges cimport PackedNodeGroup, PassiveEdge, PackedNode


@cython.final
cdef class Stream:
    cdef PackedNodeGroup* group
    cdef list results  # The valid derivations found so far; None until first use.
    cdef list candidates  # A heap of candidate tuples.
    cdef set seen_keys  # The (structure, words) pairs of `results`, if deduplicating.


@cython.final
cdef class Unpacker:
    cdef Chart chart
    cdef ResourceLimiter limiter
    cdef DerivationReconstructor reconstructor
    cdef CostTable costs  # None if each rule costs 1.
    cdef CostTable width_costs  # By rule and the cover size of its first daughter, or None.
    cdef bint deduplicates
    cdef bint ignores_words
    cdef object accepts  # A predicate on derivations, or None.
    cdef list streams  # Indexed by `PackedNodeGroup.stream_index`.
    cdef Stream root_stream  # Holds the candidates that have the full cover.
    cdef long long serial  # A counter that breaks ties between candidates.

    cpdef Derivation unpack_next(self)
    cdef bint _unifies_with_root(self, PassiveEdge* edge, list roots) except -1
    cdef PackedNodeGroup* _get_groups(self, PassiveEdge* edge) except NULL
    cdef float _compute_min_cost(self, PackedNode* packed_node) except? -1
    cdef float _get_local_cost(self, int rule_label, int first_label, int second_label) except? -1
    cdef float _get_width_cost(self, PackedNode* packed_node) except? -1
    cdef Stream _get_stream(self, PackedNodeGroup* group)
    cdef _initialise_stream(self, Stream stream)
    cdef _add_candidates(self, Stream stream, PackedNode* packed_node, tuple daughter_streams, double cost)
    cdef Derivation _get_derivation(self, Stream stream, int rank)
    cdef tuple _pop_candidate(self, Stream stream)
    cdef _add_if_valid(self, Stream stream, Derivation derivation)
