from ebl_nlg.chart.bitsets cimport Cover
from ebl_nlg.chart.limits cimport ResourceLimiter, ArenaAllocator
from ebl_nlg.chart.costs cimport CostTable
from ebl_nlg.chart.derivation cimport InitialEdge
from ebl_nlg.chart.edges cimport ActiveEdge, Bucket, PassiveEdge, CompiledRule, PackedNode
from ebl_nlg.chart.packing cimport Packer
from ebl_nlg.chart.probes cimport ProbeSet
from ebl_nlg.chart.indexing cimport Agenda, EdgeIndex
from ebl_nlg.grammar.signs cimport SignReader
from ebl_nlg.structures.paths cimport PATH_LIMIT, PathSet, QuickCheckConstraint
from ebl_nlg.structures.signature cimport Signature
from ebl_nlg.structures.copying cimport Restrictor
from ebl_nlg.structures.unifier cimport Unifier


cdef class Chart:
    cdef readonly list rules  # The grammar's rules, indexed by label.
    cdef readonly object quick_check  # The `QuickCheck` that learns from this chart's failures.
    cdef readonly Restrictor restrictor  # Applied to each mother.
    cdef readonly list initial_edges  # The arguments of `add` in the current search.
    cdef readonly long long passive_count  # The passive edges stored, over all searches.
    cdef readonly long long packed_count  # The passive edges packed on creation, over all searches.
    cdef readonly long long active_count  # The active edges created, over all searches.
    cdef Unifier unifier
    cdef Signature signature
    cdef SignReader reader
    cdef PathSet paths  # The quick-check paths of the current search.
    cdef ProbeSet probes  # A faster filter in front of the quick check.
    cdef ArenaAllocator allocator  # Owns the edges of the current search.
    cdef readonly ResourceLimiter limiter
    cdef EdgeIndex edge_index
    cdef Agenda agenda
    cdef Packer packer
    cdef CostTable pruning_costs  # Local tree costs to compare with `max_local_cost`, or None.
    cdef CostTable costs  # Local tree costs for beam pruning, or None.
    cdef float max_local_cost
    cdef float beam  # The maximum cost difference from the best edge of a bucket.
    cdef list productions  # Own the memory that `compiled_rules` points to.
    cdef CompiledRule* compiled_rules
    cdef int rule_count  # The length of `compiled_rules`.
    cdef bytes all_slots  # A slot bit set with every bit set.
    cdef bytearray new_fillable_slots  # A buffer for the fillable slots of the edge being added.
    cdef bytearray rule_counts_buffer  # Owns the memory of `rule_counts`.
    cdef long long* rule_counts  # For each rule, its unification count and its edge count.
    cdef int new_types[PATH_LIMIT]  # A buffer for the quick-check vector of the edge being added.
    cdef int unsampled_failure_count  # Failures since the last one passed to `quick_check`.
    cdef bint uses_packing
    cdef bint uses_quick_check
    cdef bint uses_rule_filter
    cdef ActiveEdge* loaded_active_edge  # The edge whose structure is in the arena, or NULL.

    cpdef start(self, list productions, ResourceLimiter limiter, object policy=*)
    cpdef add(self, InitialEdge initial_edge)
    cpdef fill(self)
    cdef void set_keys(self, PassiveEdge* edge) noexcept
    cdef int get_active_key(self, ActiveEdge* active) noexcept
    cdef bint is_viable(self, PassiveEdge* edge) noexcept
    cdef bint _load_initial_edge(self, InitialEdge initial_edge, PassiveEdge* edge) except -1
    cdef int _process_edge(self, PassiveEdge* edge) except -1
    cdef bint _is_partner(self, CompiledRule* compiled_rule, PassiveEdge* edge) except -1
    cdef int _activate_rule(self, CompiledRule* compiled_rule) except -1
    cdef int _record_failure(self) except -1
    cdef int _combine_with_actives(self, PassiveEdge* edge, Bucket* bucket, long long max_serial) except -1
    cdef int _combine_with_passives(self, ActiveEdge* active, Bucket* bucket) except -1
    cdef bint _passes_filters(self, ActiveEdge* active, PassiveEdge* edge) except -1
    cdef bint _passes_quick_check(self, QuickCheckConstraint* constraints, int count, PassiveEdge* edge) noexcept
    cdef bint _passes_pruning(self, CompiledRule* compiled_rule, PassiveEdge* key_edge, PassiveEdge* other_edge) except -1
    cdef bint _is_within_cost_limit(self, int rule_label, int first_label, int second_label) except -1
    cdef int _fill_daughter(self, CompiledRule* compiled_rule, ActiveEdge* active, PassiveEdge* edge) except -1
    cdef bint _unify_daughter(self, CompiledRule* compiled_rule, ActiveEdge* active, PassiveEdge* edge) except -1
    cdef int _add_active_edge(self, CompiledRule* compiled_rule, ActiveEdge* previous, PassiveEdge* edge) except -1
    cdef int _build_mother(self, CompiledRule* compiled_rule, ActiveEdge* active, PassiveEdge* daughter) except -1
    cdef int _add_passive_edge(self, PassiveEdge* edge, unsigned long long* fillable_slots, PackedNode* packed_node) except -1
