cimport cython

from ebl_nlg.chart.bitsets cimport Cover
from ebl_nlg.chart.costs cimport CostTable
from ebl_nlg.chart.derivation cimport Derivation
from ebl_nlg.chart.indexing cimport Agenda
from ebl_nlg.chart.limits cimport ResourceLimiter
from ebl_nlg.ebl.beam.builder cimport EdgeBuilder
from ebl_nlg.ebl.beam.edges cimport BeamEdge, BeamRule, SlotEntry
from ebl_nlg.ebl.beam.graph cimport InputGraph
from ebl_nlg.ebl.beam.weights cimport WeightTable

cdef enum:
    PASS_LIMIT = 16

# The thresholds of one pass. See `BeamPass`.
ctypedef struct Thresholds:
    float max_slot_cost
    float max_step_cost
    float max_edge_cost
    float group_beam_width
    int max_group_size

# The expanded edges that have one head and one width.
ctypedef struct EdgeGroup:
    float min_cost
    int size
    BeamEdge* edges


@cython.final
cdef class BeamSearch:
    cdef EdgeBuilder builder
    cdef InputGraph graph
    cdef WeightTable table
    cdef Agenda agenda
    cdef ResourceLimiter limiter
    cdef object final_rules                    # A `SentenceFinalRules`.
    cdef int root_label                        # The pseudo-rule above a complete edge.
    cdef CostTable licence                     # If set, only local trees of cost 0 are built.
    cdef Thresholds thresholds[PASS_LIMIT]
    cdef int pass_count
    cdef readonly int remaining_steps          # How many more rule applications may be unified.
    cdef unsigned int pair_count               # The pairs of daughters that have been checked.
    cdef readonly int pass_index               # -1 before the first `widen`.
    cdef BeamEdge* deferred_edges[PASS_LIMIT]  # By the pass that takes them up.
    cdef SlotEntry* deferred_slots[PASS_LIMIT]
    cdef BeamEdge* duplicates                  # See `release_duplicates`.
    cdef bint withholds_duplicates
    cdef EdgeGroup* groups                     # By head, width and parity of the empty words.
    cdef int group_count
    cdef Cover joined_cover                    # The EPs related to the rules that join sentences.
    cdef Cover withheld_cover                  # See `withhold_words`.
    cdef Cover open_cover                      # An edge without one of these EPs waits for a later pass.
    cdef readonly bint has_phrases             # True once a template instance has been expanded.
    cdef BeamEdge* latest_result
    cdef readonly float latest_cost  # Of `latest_result`, including the cost of being the root.

    cpdef start(self, ResourceLimiter limiter, object final_rules, int max_steps)
    cpdef widen(self)
    cpdef Derivation find_next(self)
    cdef int push_edge(self, BeamEdge* edge) except -1
    cdef int apply_new_rule(self, BeamRule* rule) except -1
    cdef int _process_edge(self, BeamEdge* edge) except -1
    cdef bint _has_equal_edge(self, BeamEdge* edge, EdgeGroup* group) noexcept
    cdef int _find_group_pass(self, BeamEdge* edge, EdgeGroup* group) noexcept
    cdef int _expand_edge(self, BeamEdge* edge) except -1
    cdef int _end_sentence(self, BeamEdge* edge) except -1
    cdef list _sort_rules(self, BeamEdge* edge, object rules)
    cdef int _score_slots(self, SlotEntry* entries) except -1
    cdef int _fill_slot(self, SlotEntry* entry) except -1
    cdef int _score_pair(self, SlotEntry* left, SlotEntry* right) except -1
    cdef int _schedule_step(self, BeamRule* rule, BeamEdge* left, BeamEdge* right, float cost) except -1
    cdef void _defer_edge(self, BeamEdge* edge, int pass_index) noexcept
    cdef float _compute_logit(self, BeamEdge* edge, unsigned int output) noexcept
    cdef bint _unifies_with_root(self, BeamEdge* edge) except -1
