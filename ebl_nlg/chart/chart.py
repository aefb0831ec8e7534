# cython: boundscheck=False, infer_types=True
"""A bottom-up chart that builds a packed forest (Kay 1996, "Chart Generation").

The chart starts from initial edges and applies phrasal rules to edges with disjoint covers. A
subclass assigns the index keys that determine which edges can combine, and filters new edges.

A binary rule is *deferred* until an edge unifies with its non-key daughter. Until then it builds no
active edges, most of which would otherwise wait for a phrase that the input does not have.
"""

from typing import TYPE_CHECKING, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.bitsets import (
    covers_equal,
    covers_overlap,
    find_skolems,
    has_bit,
    unite_covers,
)
from cython.cimports.ebl_nlg.chart.costs import ABSENT, UNKNOWN
from cython.cimports.ebl_nlg.chart.derivation import InitialEdge
from cython.cimports.ebl_nlg.chart.edges import (
    DAUGHTER_LIMIT,
    NO_KEY,
    ON_AGENDA,
    PROCESSED,
    ActiveEdge,
    Bucket,
    CompiledRule,
    PackedNode,
    PassiveEdge,
)
from cython.cimports.ebl_nlg.chart.indexing import Agenda, EdgeIndex
from cython.cimports.ebl_nlg.chart.limits import ArenaAllocator, ResourceLimiter
from cython.cimports.ebl_nlg.chart.packing import Packer
from cython.cimports.ebl_nlg.chart.probes import ProbeSet, intersect_mask, masks_overlap
from cython.cimports.ebl_nlg.chart.productions import Production
from cython.cimports.ebl_nlg.grammar.signs import Rule
from cython.cimports.ebl_nlg.structures.cells import NOTHING, get_cell_count, get_cells
from cython.cimports.ebl_nlg.structures.copying import Restrictor
from cython.cimports.ebl_nlg.structures.paths import QuickCheckConstraint, passes_quick_check
from cython.cimports.libc.string import memcpy, memset

from ebl_nlg.chart.options import PruningPolicy, Shortcuts
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.structures.quickcheck import QuickCheck

Productions: TypeAlias = list[Production]
OptionalPolicy: TypeAlias = PruningPolicy | None

_FILL_USAGE_THRESHOLD = 0.85
_MAX_CHAIN_DEPTH = cython.declare(cython.int, 24)
# The limit on semantically vacuous words added to one cover, if each enlarges the structure.
_MAX_VACUOUS_WORDS = cython.declare(cython.int, 8)
_FAILURE_SAMPLING_INTERVAL = cython.declare(cython.int, 4)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _get_daughter_index(
    compiled_rule: cython.pointer[CompiledRule], step: cython.int
) -> cython.int:
    """Return the daughter to fill at `step`: the key, then rightwards, then leftwards."""
    index: cython.int = compiled_rule.key_daughter + step
    arity: cython.int = compiled_rule.arity
    return index if index < arity else arity - 1 - step


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _passes_probes(
    active: cython.pointer[ActiveEdge], edge: cython.pointer[PassiveEdge]
) -> cython.bint:
    return not masks_overlap(cython.address(active.requirements), cython.address(edge.conflicts))


class Chart:
    if TYPE_CHECKING:
        passive_count: int
        packed_count: int
        active_count: int
        unsampled_failure_count: int
        new_types: list[int]
        loaded_active_edge: cython.pointer[ActiveEdge]
        initial_edges: list[InitialEdge]

    def __init__(
        self,
        grammar: Grammar,
        restrictor: Restrictor,
        quick_check: QuickCheck,
        shortcuts: Shortcuts,
    ) -> None:
        self.rules = grammar.rules
        self.unifier = grammar.context.unifier
        self.signature = self.unifier.signature
        self.reader = grammar.reader
        self.restrictor = restrictor
        self.quick_check = quick_check
        self.uses_packing = shortcuts.packing
        self.uses_rule_filter = shortcuts.rule_filter
        self.uses_quick_check = shortcuts.quick_check
        self.all_slots = b"\xff" * (len(self.rules[0].fillable_slots) if self.rules else 8)
        self.new_fillable_slots = bytearray(self.all_slots)
        self.rule_counts_buffer = bytearray(16 * len(self.rules))
        self.rule_counts = cython.cast(
            cython.p_longlong, cython.cast(cython.p_char, self.rule_counts_buffer)
        )
        self.probes = ProbeSet(self.signature)
        self.allocator = ArenaAllocator()
        self.edge_index = EdgeIndex(self.allocator)
        self.agenda = Agenda(self.allocator)
        self.packer = Packer(self.unifier, restrictor, len(self.all_slots) // 8)

    def start(
        self, productions: Productions, limiter: ResourceLimiter, policy: OptionalPolicy = None
    ) -> object:
        """Reset the chart for a search with `productions`, pruned by `policy` if it is given."""
        self.limiter = limiter
        self.allocator.reset(limiter)
        self.edge_index.reset()
        self.agenda.reset()
        self.initial_edges = []
        self.packer.has_cut_cycle = False
        self.packer.recursive_rule = NOTHING
        self.pruning_costs = self.costs = None
        if policy is not None:
            self.pruning_costs, self.max_local_cost = policy.pruning_costs, policy.max_local_cost
            self.costs, self.beam = policy.costs, policy.beam
        self.paths = self.quick_check.paths
        self.probes.activate_learned_probes()
        self.packer.path_count = self.paths.size * self.uses_quick_check
        self.packer.requires_same_label = policy is not None
        self.productions = productions
        self.rule_count = len(productions)
        compiled_rules = self.allocator.allocate(
            (1 + self.rule_count) * cython.sizeof(CompiledRule)
        )
        self.compiled_rules = cython.cast(cython.pointer[CompiledRule], compiled_rules)
        rule_index: cython.int
        for rule_index in range(self.rule_count):
            production: Production = productions[rule_index]
            compiled_rule: cython.pointer[CompiledRule] = self.compiled_rules + rule_index
            compiled_rule[0] = production.get_compiled_rule(self.paths, self.reader)[0]
            compiled_rule.constraint_count *= self.uses_quick_check
            self.probes.read_requirements(
                compiled_rule.constraints,
                compiled_rule.constraint_count,
                cython.address(compiled_rule.requirements),
            )
            compiled_rule.is_deferred = compiled_rule.arity == 2 and self.uses_rule_filter
            compiled_rule.partner_constraint_count *= self.uses_quick_check
            self.probes.read_requirements(
                compiled_rule.partner_constraints,
                compiled_rule.partner_constraint_count,
                cython.address(compiled_rule.partner_requirements),
            )
        return None

    def add(self, initial_edge: InitialEdge) -> object:
        """Add `initial_edge` to the chart, unless `is_viable` rejects it."""
        sign = initial_edge.derivation.sign
        packed_node = PackedNode(cython.NULL, sign.label, len(self.initial_edges), 0, cython.NULL)
        self.initial_edges.append(initial_edge)
        edge = cython.declare(PassiveEdge)
        edge.cost = 0 if self.costs is None else initial_edge.derivation.cost
        edge.depth = edge.vacuous_word_count = 0
        if self._load_initial_edge(initial_edge, cython.address(edge)):
            fillable_slots = (
                cython.cast(Rule, sign).fillable_slots if isinstance(sign, Rule) else self.all_slots
            )
            slot_words = cython.cast(cython.p_ulonglong, get_cells(fillable_slots))
            self._add_passive_edge(cython.address(edge), slot_words, cython.address(packed_node))
        return None

    def _load_initial_edge(
        self, initial_edge: InitialEdge, edge: cython.pointer[PassiveEdge]
    ) -> cython.bint:
        """Set the cover and structure of `edge` from `initial_edge`. Return True if viable."""
        edge.cover = initial_edge.cover
        edge.cells, edge.size = (
            get_cells(initial_edge.structure),
            get_cell_count(initial_edge.structure),
        )
        find_skolems(
            cython.address(edge.accessible_skolems),
            edge.cells,
            edge.size,
            self.signature.type_count,
        )
        return self.is_viable(edge)

    def fill(self) -> object:
        """Process the agenda until it is empty or resource use exceeds `_FILL_USAGE_THRESHOLD`.

        The remaining time and memory are reserved for unpacking.
        """
        self.limiter.set_usage_threshold(_FILL_USAGE_THRESHOLD)
        while self.agenda.count and not self.limiter.check_limits():
            if self.limiter.is_nearly_exhausted and not self.agenda.is_widest_first:
                self.agenda.reorder_widest_first()
            edge: cython.pointer[PassiveEdge] = self.agenda.pop()
            if edge.state != ON_AGENDA:
                continue
            edge.state = PROCESSED
            if self.costs is None or edge.cost <= edge.bucket.min_cost + self.beam:
                self._process_edge(edge)
        self.limiter.set_usage_threshold(1)
        if self.packer.recursive_rule != NOTHING:
            self.limiter.record_rule_cycle(self.rules[self.packer.recursive_rule].name)
        if self.unifier.has_overflowed:
            self.unifier.has_overflowed = False
            self.limiter.record_limit("a feature structure exceeded the size limit")
        return None

    @property
    def has_cut_cycle(self) -> bool:
        """True if this search cut an unbounded repetition of semantically vacuous words."""
        return self.packer.has_cut_cycle

    def get_rule_counts(self) -> list[tuple[int, int]]:
        """Return each rule's unification count and passive edge count, over all searches."""
        return [
            (self.rule_counts[2 * rule_index], self.rule_counts[2 * rule_index + 1])
            for rule_index in range(len(self.rules))
        ]

    # Hooks for subclasses

    def set_keys(self, edge: cython.pointer[PassiveEdge]) -> cython.void:
        """Set the one or two index keys under which active edges find `edge`."""
        edge.keys[0], edge.keys[1] = NO_KEY, NOTHING

    def get_active_key(self, active: cython.pointer[ActiveEdge]) -> cython.int:
        """Return the index key of the next daughter of `active`."""
        return NO_KEY

    def is_viable(self, edge: cython.pointer[PassiveEdge]) -> cython.bint:
        """Return False to discard a new `edge`. Only its cover and structure are set."""
        return True

    # Combining edges

    def _process_edge(self, edge: cython.pointer[PassiveEdge]) -> cython.int:
        """Index `edge`, combine it with active edges, and try it as each rule's key daughter."""
        max_serial = self.active_count
        key_index: cython.int
        for key_index in range(2):
            if edge.keys[key_index] != NOTHING:
                bucket: cython.pointer[Bucket] = self.edge_index.get_bucket(
                    edge.cover, edge.keys[key_index]
                )
                self.edge_index.append(cython.address(bucket.passives), edge)
                intersect_mask(cython.address(bucket.conflicts), cython.address(edge.conflicts))
        key: cython.int
        for key in range(self.edge_index.key_count):
            if key in (NO_KEY, edge.keys[0], edge.keys[1]) or edge.keys[0] == NO_KEY:
                self._combine_with_actives(edge, self.edge_index.buckets_by_key[key], max_serial)
        rule_index: cython.int
        for rule_index in range(self.rule_count):
            compiled_rule: cython.pointer[CompiledRule] = self.compiled_rules + rule_index
            if (
                compiled_rule.is_deferred
                and not masks_overlap(
                    cython.address(compiled_rule.partner_requirements),
                    cython.address(edge.conflicts),
                )
                and self._is_partner(compiled_rule, edge)
            ):
                self._activate_rule(compiled_rule)
            if (
                not masks_overlap(
                    cython.address(compiled_rule.requirements), cython.address(edge.conflicts)
                )
                and has_bit(edge.fillable_slots, compiled_rule.key_slot)
                and not covers_overlap(compiled_rule.cover, edge.cover)
                and self._passes_quick_check(
                    compiled_rule.constraints, compiled_rule.constraint_count, edge
                )
                and self._passes_pruning(compiled_rule, edge, cython.NULL)
            ):
                if compiled_rule.is_deferred:
                    self.edge_index.append(cython.address(compiled_rule.deferred_edges), edge)
                else:
                    self._fill_daughter(compiled_rule, cython.NULL, edge)
        return 0

    def _is_partner(
        self, compiled_rule: cython.pointer[CompiledRule], edge: cython.pointer[PassiveEdge]
    ) -> cython.bint:
        """Return True if `edge` unifies with the non-key daughter of the binary `compiled_rule`.

        The quick check alone would make the order of edges depend on what it has learned.
        """
        daughter_index: cython.int = 1 - compiled_rule.key_daughter
        slot: cython.int = compiled_rule.key_slot - compiled_rule.key_daughter + daughter_index
        if not (
            has_bit(edge.fillable_slots, slot)
            and not covers_overlap(compiled_rule.cover, edge.cover)
            and self._passes_quick_check(
                compiled_rule.partner_constraints, compiled_rule.partner_constraint_count, edge
            )
        ):
            return False
        unifier = self.unifier
        unifier.clear()
        unifier.load_cells(compiled_rule.cells, compiled_rule.size)
        offset = self.reader.get_daughter(0, daughter_index)
        if offset != NOTHING and unifier.unify_cells(
            unifier.arena + offset, unifier.load_cells(edge.cells, edge.size)
        ):
            return True
        self._record_failure()
        return False

    def _activate_rule(self, compiled_rule: cython.pointer[CompiledRule]) -> cython.int:
        compiled_rule.is_deferred = False
        index: cython.int
        for index in range(compiled_rule.deferred_edges.count):
            edge = cython.cast(
                cython.pointer[PassiveEdge], compiled_rule.deferred_edges.items[index]
            )
            self._fill_daughter(compiled_rule, cython.NULL, edge)
        return 0

    def _record_failure(self) -> cython.int:
        """Pass a sample of the unification failures to the quick check."""
        self.unsampled_failure_count += 1
        if self.unsampled_failure_count >= _FAILURE_SAMPLING_INTERVAL:
            self.unsampled_failure_count = 0
            self.quick_check.record_failure()
        return 0

    def _combine_with_actives(
        self,
        edge: cython.pointer[PassiveEdge],
        bucket: cython.pointer[Bucket],
        max_serial: cython.longlong,
    ) -> cython.int:
        """Combine `edge` with the active edges of `bucket` and of later buckets with its key.

        Skip active edges newer than `max_serial`: they were combined with `edge` on creation.
        """
        index: cython.int
        while bucket:
            if not covers_overlap(bucket.cover, edge.cover) and not masks_overlap(
                cython.address(bucket.requirements), cython.address(edge.conflicts)
            ):
                for index in range(bucket.actives.count):
                    active = cython.cast(cython.pointer[ActiveEdge], bucket.actives.items[index])
                    if (
                        _passes_probes(active, edge)
                        and active.serial <= max_serial
                        and self._passes_filters(active, edge)
                    ):
                        self._fill_daughter(active.compiled_rule, active, edge)
            bucket = bucket.next_with_key
        return 0

    def _combine_with_passives(
        self, active: cython.pointer[ActiveEdge], bucket: cython.pointer[Bucket]
    ) -> cython.int:
        index: cython.int
        while bucket:
            if not covers_overlap(bucket.cover, active.cover) and not masks_overlap(
                cython.address(active.requirements), cython.address(bucket.conflicts)
            ):
                for index in range(bucket.passives.count):
                    edge = cython.cast(cython.pointer[PassiveEdge], bucket.passives.items[index])
                    if _passes_probes(active, edge) and self._passes_filters(active, edge):
                        self._fill_daughter(active.compiled_rule, active, edge)
            bucket = bucket.next_with_key
        return 0

    def _passes_filters(
        self, active: cython.pointer[ActiveEdge], edge: cython.pointer[PassiveEdge]
    ) -> cython.bint:
        return (
            has_bit(edge.fillable_slots, active.slot)
            and self._passes_quick_check(active.constraints, active.constraint_count, edge)
            and self._passes_pruning(active.compiled_rule, active.daughter, edge)
        )

    def _passes_quick_check(
        self,
        constraints: cython.pointer[QuickCheckConstraint],
        count: cython.int,
        edge: cython.pointer[PassiveEdge],
    ) -> cython.bint:
        if passes_quick_check(self.signature, constraints, count, edge.types):
            return True
        self.probes.record_failure(constraints, count, edge.types)
        return False

    def _passes_pruning(
        self,
        compiled_rule: cython.pointer[CompiledRule],
        key_edge: cython.pointer[PassiveEdge],
        other_edge: cython.pointer[PassiveEdge],
    ) -> cython.bint:
        if self.pruning_costs is None:
            return True
        first_label, second_label = key_edge.label, other_edge.label if other_edge else UNKNOWN
        if compiled_rule.arity == 1:
            second_label = ABSENT
        elif compiled_rule.arity > 2:
            first_label = second_label = UNKNOWN  # `_build_mother` checks the actual labels.
        elif compiled_rule.key_daughter:
            first_label, second_label = second_label, first_label
        return self._is_within_cost_limit(compiled_rule.label, first_label, second_label)

    def _is_within_cost_limit(
        self, rule_label: cython.int, first_label: cython.int, second_label: cython.int
    ) -> cython.bint:
        return (
            self.pruning_costs is None
            or self.pruning_costs.get_local_cost(rule_label, first_label, second_label)
            <= self.max_local_cost
        )

    # Applying rules

    def _fill_daughter(
        self,
        compiled_rule: cython.pointer[CompiledRule],
        active: cython.pointer[ActiveEdge],
        edge: cython.pointer[PassiveEdge],
    ) -> cython.int:
        """Fill the next daughter of `active` with `edge`; the key daughter if `active` is NULL."""
        if self.limiter.check_limits():
            return 0
        is_last = compiled_rule.arity == 1 + (active.filled_daughter_count if active else 0)
        self.rule_counts[2 * compiled_rule.label] += 1
        if not self._unify_daughter(compiled_rule, active, edge):
            return self._record_failure()
        return (
            self._build_mother(compiled_rule, active, edge)
            if is_last
            else self._add_active_edge(compiled_rule, active, edge)
        )

    def _unify_daughter(
        self,
        compiled_rule: cython.pointer[CompiledRule],
        active: cython.pointer[ActiveEdge],
        edge: cython.pointer[PassiveEdge],
    ) -> cython.bint:
        """Unify `edge` with the next daughter, leaving the rule's structure at arena offset 0."""
        unifier = self.unifier
        if active is cython.NULL:
            unifier.clear()
            unifier.load_cells(compiled_rule.cells, compiled_rule.size)
            offset = self.reader.get_daughter(0, compiled_rule.key_daughter)
        else:
            if active.cells:
                unifier.clear()
                unifier.load_cells(active.cells, active.size)
            else:
                if active != self.loaded_active_edge:
                    self._unify_daughter(compiled_rule, active.previous, active.daughter)
                active.next_daughter_offset = self.reader.get_daughter(
                    0, active.next_daughter_index
                )
                active.size = unifier.top - unifier.arena
                active.cells = self.allocator.copy_cells(unifier.arena, active.size)
            offset = active.next_daughter_offset
        self.loaded_active_edge = cython.NULL
        return offset != NOTHING and unifier.unify_cells(
            unifier.arena + offset, unifier.load_cells(edge.cells, edge.size)
        )

    def _add_active_edge(
        self,
        compiled_rule: cython.pointer[CompiledRule],
        previous: cython.pointer[ActiveEdge],
        edge: cython.pointer[PassiveEdge],
    ) -> cython.int:
        """Create an active edge from the structure in the arena, and combine it with passives."""
        memory = self.allocator.allocate(
            cython.sizeof(ActiveEdge) + (1 + self.paths.size) * cython.sizeof(QuickCheckConstraint)
        )
        active = cython.cast(cython.pointer[ActiveEdge], memory)
        active.compiled_rule, active.previous, active.daughter = compiled_rule, previous, edge
        active.cover = unite_covers(previous.cover if previous else compiled_rule.cover, edge.cover)
        active.filled_daughter_count = 1 + (previous.filled_daughter_count if previous else 0)
        active.next_daughter_index = _get_daughter_index(
            compiled_rule, active.filled_daughter_count
        )
        active.slot = (
            compiled_rule.key_slot - compiled_rule.key_daughter + active.next_daughter_index
        )
        active.cells = cython.NULL
        active.constraints = cython.cast(cython.pointer[QuickCheckConstraint], active + 1)
        offset = self.reader.get_daughter(0, active.next_daughter_index)
        if offset == NOTHING:
            return 0
        active.constraint_count = self.paths.read_constraints(
            self.unifier.arena + offset, active.constraints
        )
        self.active_count += 1
        active.serial = self.active_count
        self.loaded_active_edge = active
        active_key = self.get_active_key(active)
        active.constraint_count *= self.uses_quick_check
        self.probes.read_requirements(
            active.constraints, active.constraint_count, cython.address(active.requirements)
        )
        bucket: cython.pointer[Bucket] = self.edge_index.get_bucket(active.cover, active_key)
        self.edge_index.append(cython.address(bucket.actives), active)
        intersect_mask(cython.address(bucket.requirements), cython.address(active.requirements))
        key: cython.int
        for key in range(self.edge_index.key_count):
            if key in (NO_KEY, active_key) or active_key == NO_KEY:
                self._combine_with_passives(active, self.edge_index.buckets_by_key[key])
        self.loaded_active_edge = cython.NULL
        return 0

    def _build_mother(
        self,
        compiled_rule: cython.pointer[CompiledRule],
        active: cython.pointer[ActiveEdge],
        daughter: cython.pointer[PassiveEdge],
    ) -> cython.int:
        """Create a passive edge from the structure in the arena. `daughter` was filled last."""
        copier = self.unifier.copier
        if not copier.copy(self.unifier.arena, self.restrictor):
            return 0
        edge = cython.declare(PassiveEdge)
        edge.cover = unite_covers(active.cover if active else compiled_rule.cover, daughter.cover)
        edge.cost = edge.depth = edge.vacuous_word_count = 0
        daughters = cython.declare(cython.pointer[PassiveEdge][DAUGHTER_LIMIT])
        step: cython.int
        for step in range(compiled_rule.arity - 1, -1, -1):
            daughters[_get_daughter_index(compiled_rule, step)] = daughter
            edge.cost += daughter.cost
            if covers_equal(daughter.cover, edge.cover):
                edge.depth = max(edge.depth, daughter.depth + 1)
                edge.vacuous_word_count = max(
                    edge.vacuous_word_count, daughter.vacuous_word_count + (compiled_rule.arity > 1)
                )
            if active:
                daughter, active = active.daughter, active.previous
        first_skolem = self.signature.type_count
        find_skolems(
            cython.address(edge.accessible_skolems), copier.cells, copier.size, first_skolem
        )
        if not self.is_viable(cython.address(edge)):
            return 0
        if edge.vacuous_word_count > _MAX_VACUOUS_WORDS:
            self.packer.has_cut_cycle = True
            return 0
        if edge.depth > _MAX_CHAIN_DEPTH:
            self.packer.recursive_rule = compiled_rule.label
            return 0
        first_label = daughters[0].label
        second_label = daughters[1].label if compiled_rule.arity > 1 else ABSENT
        if compiled_rule.arity > 2 and not self._is_within_cost_limit(
            compiled_rule.label, first_label, second_label
        ):
            return 0
        if self.costs is not None:
            edge.cost += self.costs.get_local_cost(compiled_rule.label, first_label, second_label)
        self.rule_counts[2 * compiled_rule.label + 1] += 1
        # `Copier.compact` is skipped: it costs more than it saves over an edge's few uses.
        edge.cells, edge.size = copier.cells, copier.size
        packed_node = PackedNode(
            cython.NULL,
            compiled_rule.label,
            NOTHING,
            compiled_rule.arity,
            cython.address(daughters[0]),
        )
        return self._add_passive_edge(
            cython.address(edge), compiled_rule.fillable_slots, cython.address(packed_node)
        )

    def _add_passive_edge(
        self,
        edge: cython.pointer[PassiveEdge],
        fillable_slots: cython.p_ulonglong,
        packed_node: cython.pointer[PackedNode],
    ) -> cython.int:
        """Pack `edge` into an existing edge, or else store it and push it onto the agenda.

        The arguments may point to the caller's stack, so they are copied.
        """
        allocator = self.allocator
        daughters_size = packed_node.arity * cython.sizeof(cython.p_void)
        edge.packed_nodes = cython.cast(
            cython.pointer[PackedNode],
            allocator.allocate(cython.sizeof(PackedNode) + daughters_size),
        )
        edge.packed_nodes[0] = packed_node[0]
        edge.packed_nodes.daughters = cython.cast(
            cython.pointer[cython.pointer[PassiveEdge]], edge.packed_nodes + 1
        )
        if packed_node.arity:
            memcpy(edge.packed_nodes.daughters, packed_node.daughters, daughters_size)
        slots_size = len(self.new_fillable_slots)
        edge.fillable_slots = cython.cast(
            cython.p_ulonglong, cython.cast(cython.p_char, self.new_fillable_slots)
        )
        if self.uses_rule_filter:
            memcpy(edge.fillable_slots, fillable_slots, slots_size)
        else:
            memset(edge.fillable_slots, 0xFF, slots_size)
        edge.label, edge.state = packed_node.label, ON_AGENDA
        edge.visit_mark, edge.groups = 0, cython.NULL
        edge.types = self.new_types
        self.paths.read_types(edge.cells, edge.types)
        self.probes.read_conflicts(edge.types, self.paths, cython.address(edge.conflicts))
        self.set_keys(edge)
        edge.bucket = self.edge_index.get_bucket(edge.cover, edge.keys[0])
        edge.bucket.min_cost = min(edge.bucket.min_cost, edge.cost)

        host: cython.pointer[PassiveEdge] = (
            self.packer.pack(edge) if self.uses_packing else cython.NULL
        )
        if host:
            self.packed_count += 1
            if edge.cost < host.cost and host.state == ON_AGENDA:
                host.cost = edge.cost
                self.agenda.push(host)
            return 0
        self.passive_count += 1
        stored_edge = cython.cast(
            cython.pointer[PassiveEdge], allocator.allocate(cython.sizeof(PassiveEdge))
        )
        stored_edge[0] = edge[0]
        stored_edge.fillable_slots = cython.cast(
            cython.p_ulonglong,
            allocator.copy_cells(cython.cast(cython.p_int, edge.fillable_slots), slots_size // 4),
        )
        stored_edge.types = allocator.copy_cells(edge.types, self.paths.size + 1)
        if packed_node.arity:
            stored_edge.cells = allocator.copy_cells(edge.cells, edge.size)
        self.edge_index.append(cython.address(stored_edge.bucket.hosts), stored_edge)
        return self.agenda.push(stored_edge)
