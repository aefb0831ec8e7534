cimport cython

from ebl_nlg.chart.derivation cimport Derivation
from ebl_nlg.chart.limits cimport ArenaAllocator, ResourceLimiter
from ebl_nlg.chart.pair_check cimport PairCheck
from ebl_nlg.ebl.beam.edges cimport BeamEdge, BeamRule, SlotEntry
from ebl_nlg.ebl.beam.graph cimport InputGraph
from ebl_nlg.ebl.beam.slot_filter cimport SlotFilter
from ebl_nlg.generation.generation_chart cimport GenerationChart
from ebl_nlg.generation.lookup cimport LexicalLookup
from ebl_nlg.grammar.signs cimport Rule, SignReader
from ebl_nlg.structures.copying cimport Restrictor
from ebl_nlg.structures.paths cimport PathSet
from ebl_nlg.structures.unifier cimport Unifier


@cython.final
cdef class EdgeBuilder:
    cdef GenerationChart chart       # For its accessibility filter and counters.
    cdef Restrictor restrictor       # For a mother.
    cdef Restrictor rule_restrictor  # For a rule or a word: it keeps the daughters.
    cdef InputGraph graph
    cdef LexicalLookup lookup
    cdef Unifier unifier
    cdef SignReader reader
    cdef PathSet paths               # Fixed, unlike the chart's, since the features depend on them.
    cdef PairCheck pair_check
    cdef ArenaAllocator allocator    # For the current input.
    cdef ArenaAllocator rule_allocator  # For `plain_rules`.
    cdef BeamRule* plain_rules       # The list of rules without EPs.
    cdef SlotFilter slot_filter      # For `plain_rules`.
    cdef BeamRule* rules             # Those with EPs of the current input, and then `plain_rules`.
    cdef int vacuous_word_count      # Of the current input.
    cdef list derivations            # Of the current input's words and template instances.
    cdef list alignments             # For each of `derivations`.

    cdef int start(self, ResourceLimiter limiter) except -1
    cdef BeamRule* add_rule(self, Rule rule, tuple alignment) except? NULL
    cdef BeamEdge* create_initial_edge(self, Derivation derivation, tuple alignment, int anchor) except? NULL
    cdef BeamEdge* create_step(self, BeamRule* rule, BeamEdge* left, BeamEdge* right) except NULL
    cdef BeamEdge* replace_last_leaf(self, BeamEdge* edge, object transform) except? NULL
    cdef bint unify_daughters(self, BeamRule* rule, BeamEdge* left, BeamEdge* right) noexcept
    cdef bint build_step(self, BeamEdge* edge) except -1
    cdef SlotEntry* find_slots(self, BeamEdge* edge) except? NULL
    cdef SlotEntry* add_slots(self, BeamEdge* edge, BeamRule* rule, SlotEntry* entries) except? NULL
    cdef SlotEntry* _prepend_entry(self, BeamEdge* edge, BeamRule* rule, int position, SlotEntry* entries) except NULL
    cdef bint has_vacuous_cycle(self, BeamEdge* edge) except -1
    cdef bint _subsumes(self, BeamEdge* general, BeamEdge* specific) except -1
    cdef Derivation build_derivation(self, BeamEdge* edge)
    cdef BeamRule* _compile_rule(self, Rule rule, bytes structure, ArenaAllocator allocator) except NULL
    cdef BeamEdge* _allocate_edge(self) except NULL
    cdef bint _finish_edge(self, BeamEdge* edge, int* cells, int size) except -1
