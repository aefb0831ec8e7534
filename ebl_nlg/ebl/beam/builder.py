# cython: boundscheck=False, wraparound=False, infer_types=True
"""Building the beam search's edges. The search and its training share these steps."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.bitsets import (
    COVER_LIMIT,
    Cover,
    count_covered,
    cover_from_int,
    covers_equal,
    covers_overlap,
    find_skolems,
    has_bit,
    make_singleton_cover,
    unite_covers,
)
from cython.cimports.ebl_nlg.chart.derivation import Derivation
from cython.cimports.ebl_nlg.chart.limits import ArenaAllocator, ResourceLimiter
from cython.cimports.ebl_nlg.chart.pair_check import PairCheck
from cython.cimports.ebl_nlg.ebl.beam.edges import (
    BUILT,
    UNBUILT,
    BeamEdge,
    BeamRule,
    RuleSlot,
    SlotEntry,
)
from cython.cimports.ebl_nlg.ebl.beam.features import compute_word_tag, extract_edge_features
from cython.cimports.ebl_nlg.ebl.beam.graph import InputGraph
from cython.cimports.ebl_nlg.ebl.beam.slot_filter import SlotFilter
from cython.cimports.ebl_nlg.ebl.beam.weights import Features, mix
from cython.cimports.ebl_nlg.generation.alignment import compute_cover
from cython.cimports.ebl_nlg.generation.generation_chart import GenerationChart
from cython.cimports.ebl_nlg.generation.lookup import LexicalLookup
from cython.cimports.ebl_nlg.grammar.signs import Rule
from cython.cimports.ebl_nlg.structures.cells import NOTHING, get_cell_count, get_cells
from cython.cimports.ebl_nlg.structures.copying import Restrictor
from cython.cimports.ebl_nlg.structures.paths import QuickCheckConstraint, passes_quick_check
from cython.cimports.ebl_nlg.structures.signature import lowest_bit
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memset

Indices: TypeAlias = tuple[int, ...]


class EdgeBuilder:
    """`rules` are the unary and binary phrasal rules without EPs.

    Those in `excluded_rules` get an infinite cost. They stay listed, since features depend on that.
    """

    if TYPE_CHECKING:
        plain_rules: cython.pointer[BeamRule]
        derivations: list[Derivation]
        alignments: list[Indices]

    def __init__(
        self,
        chart: GenerationChart,
        graph: InputGraph,
        lookup: LexicalLookup,
        rules: Iterable[Rule],
        restrictor: Restrictor,
        rule_restrictor: Restrictor,
        excluded_rules: Collection[Rule],
    ) -> None:
        self.chart, self.graph, self.paths = chart, graph, chart.quick_check.initial_paths
        self.unifier, self.reader = chart.unifier, chart.reader
        self.pair_check = PairCheck(lookup.grammar, self.paths.paths)
        self.allocator, self.rule_allocator = ArenaAllocator(), ArenaAllocator()
        self.rule_allocator.reset(ResourceLimiter())
        self.lookup, self.restrictor, self.rule_restrictor = lookup, restrictor, rule_restrictor
        for rule in rules:
            structure = self.unifier.restrict(rule.structure, rule_restrictor)
            compiled = self._compile_rule(rule, structure, self.rule_allocator)
            compiled.cost = INFINITY if rule in excluded_rules else 0
            compiled.next, self.plain_rules = self.plain_rules, compiled
        self.slot_filter = SlotFilter(self.paths, self.rule_allocator)
        self.slot_filter.set_rules(self.plain_rules, len(chart.all_slots) // 8)

    def start(self, limiter: ResourceLimiter) -> cython.int:
        """Discard the edges and rules of the previous input."""
        self.allocator.reset(limiter)
        self.derivations, self.alignments, self.vacuous_word_count = [], [], 0
        self.rules = self.plain_rules
        rule: cython.pointer[BeamRule] = self.rules
        while rule:
            rule.slots[0].entries = rule.slots[1].entries = cython.NULL
            rule = rule.next
        return 0

    def add_rule(self, rule: Rule, alignment: Indices) -> cython.pointer[BeamRule]:
        """Add `rule` for the EPs in `alignment`, or return NULL if they do not unify with it."""
        root = self.lookup.load_specialised(rule.structure, True, alignment)
        structure = self.unifier.store(root, self.rule_restrictor)
        if structure is None:
            return cython.NULL
        compiled = self._compile_rule(rule, structure, self.allocator)
        compiled.cover = cover_from_int(compute_cover(alignment))
        compiled.head = self.graph.find_head(compiled.cover)
        compiled.related = self.graph.find_related(compiled.cover)
        compiled.next, self.rules = self.rules, compiled
        return compiled

    def create_initial_edge(
        self, derivation: Derivation, alignment: Indices, anchor: cython.int
    ) -> cython.pointer[BeamEdge]:
        """Return the edge of a word or a template instance, or NULL if it can be in no result.

        `anchor` is the head if `alignment` is empty. For a phrase, the caller sets `head_word`.
        """
        copier = self.unifier.copier
        root = self.lookup.load_specialised(derivation.structure, False, alignment)
        if root == NOTHING or not copier.copy(self.unifier.arena + root, self.rule_restrictor):
            return cython.NULL
        cover: Cover = cover_from_int(compute_cover(alignment))
        edge = self._allocate_edge()
        edge.passive.cover, edge.passive.label = cover, derivation.sign.label
        edge.is_word = derivation.is_word
        edge.width = count_covered(cover)
        edge.head = self.graph.find_head(cover) if edge.width else anchor
        edge.related = self.graph.find_related(unite_covers(cover, make_singleton_cover(edge.head)))
        if derivation.daughters:
            slots = get_cells(cython.cast(Rule, derivation.sign).fillable_slots)
        else:
            slots = get_cells(self.chart.all_slots)
        edge.passive.fillable_slots = cython.cast(cython.p_ulonglong, slots)
        edge.derivation_index = len(self.derivations)
        self.derivations.append(derivation)
        self.alignments.append(alignment)
        edge.first_word = edge.head_word = compute_word_tag(_find_outer_word(derivation, 0))
        edge.last_word = compute_word_tag(_find_outer_word(derivation, -1))
        if not edge.width:
            edge.vacuous_words = make_singleton_cover(self.vacuous_word_count % COVER_LIMIT)
            self.vacuous_word_count += 1
        return edge if self._finish_edge(edge, copier.cells, copier.size) else cython.NULL

    def create_step(
        self,
        rule: cython.pointer[BeamRule],
        left: cython.pointer[BeamEdge],
        right: cython.pointer[BeamEdge],
    ) -> cython.pointer[BeamEdge]:
        """Return an UNBUILT edge whose cost is that of its parts. `right` is NULL if unary."""
        edge = self._allocate_edge()
        edge.rule, edge.passive.label, edge.passive.state = rule, rule.label, UNBUILT
        edge.daughters[0], edge.daughters[1] = left, right
        edge.passive.cover = unite_covers(rule.cover, left.passive.cover)
        edge.passive.cost = rule.cost + left.passive.cost
        edge.passive.fillable_slots = rule.fillable_slots
        edge.related = unite_covers(rule.related, left.related)
        edge.vacuous_words, edge.first_word, edge.last_word = (
            left.vacuous_words,
            left.first_word,
            left.last_word,
        )
        head: cython.pointer[BeamEdge] = left
        if right:
            edge.passive.cover = unite_covers(edge.passive.cover, right.passive.cover)
            edge.passive.cost += right.passive.cost
            edge.related = unite_covers(edge.related, right.related)
            edge.vacuous_words = unite_covers(left.vacuous_words, right.vacuous_words)
            edge.last_word = right.last_word
            if _compute_head_rank(self.graph, right) < _compute_head_rank(self.graph, left):
                head = right
        edge.width, edge.head_word = count_covered(edge.passive.cover), head.head_word
        edge.head = self.graph.find_head(edge.passive.cover) if edge.width else head.head
        return edge

    def replace_last_leaf(
        self, edge: cython.pointer[BeamEdge], transform: Callable[[Derivation], Derivation | None]
    ) -> cython.pointer[BeamEdge]:
        """Return `edge` rebuilt, at the same cost, after `transform` of its last word or instance.

        Return NULL if `transform` returns None, or on a unification failure.
        """
        result: cython.pointer[BeamEdge] = cython.NULL
        if edge.rule is cython.NULL:
            index: cython.int = edge.derivation_index
            if (leaf := transform(self.derivations[index])) is not None:
                result = self.create_initial_edge(leaf, self.alignments[index], edge.head)
        elif last := self.replace_last_leaf(edge.daughters[edge.rule.arity - 1], transform):
            if edge.daughters[1]:
                result = self.create_step(edge.rule, edge.daughters[0], last)
            else:
                result = self.create_step(edge.rule, last, cython.NULL)
            result = result if self.build_step(result) else cython.NULL
        if result:
            result.passive.cost, result.vacuous_words = edge.passive.cost, edge.vacuous_words
            result.head_word = edge.head_word
        return result

    def unify_daughters(
        self,
        rule: cython.pointer[BeamRule],
        left: cython.pointer[BeamEdge],
        right: cython.pointer[BeamEdge],
    ) -> cython.bint:
        """Leave the rule, unified with its daughters, at the start of the arena."""
        unifier = self.unifier
        unifier.clear()
        unifier.load_cells(rule.cells, rule.size)
        self.chart.rule_counts[2 * rule.label] += 1
        position: cython.int
        for position in range(rule.arity):
            daughter: cython.pointer[BeamEdge] = right if position else left
            offset = self.reader.get_daughter(0, position)
            cells = unifier.load_cells(daughter.passive.cells, daughter.passive.size)
            if offset == NOTHING or not unifier.unify_cells(unifier.arena + offset, cells):
                return False
        return True

    def build_step(self, edge: cython.pointer[BeamEdge]) -> cython.bint:
        """Unify an UNBUILT `edge`. Return False if that fails, or if it can be in no result."""
        copier = self.unifier.copier
        if not self.unify_daughters(edge.rule, edge.daughters[0], edge.daughters[1]):
            return False
        if not copier.copy(self.unifier.arena, self.restrictor):
            return False
        self.chart.rule_counts[2 * edge.rule.label + 1] += 1
        return self._finish_edge(edge, copier.cells, copier.size)

    def find_slots(self, edge: cython.pointer[BeamEdge]) -> cython.pointer[SlotEntry]:
        """Set the features of `edge`, and return the list of the slots that it may fill."""
        entries: cython.pointer[SlotEntry] = cython.NULL
        rule: cython.pointer[BeamRule] = self.rules
        while rule != self.plain_rules:
            entries = self.add_slots(edge, rule, entries)
            rule = rule.next
        category: cython.uint = 0
        slots = self.slot_filter.find_slots(cython.address(edge.passive))
        i: cython.int
        for i in range(self.slot_filter.word_count):
            while slots[i]:
                slot = 64 * i + lowest_bit(slots[i])
                slots[i] &= slots[i] - 1
                rule, category = self.slot_filter.rules_by_slot[slot], mix(category, slot)
                entries = self._prepend_entry(edge, rule, slot - rule.slots[0].filter_slot, entries)
        memory = self.allocator.allocate(cython.sizeof(Features))
        edge.features = cython.cast(cython.pointer[Features], memory)
        extract_edge_features(self.graph, edge, category)
        memory = self.allocator.allocate(4 * self.pair_check.paths.size)
        edge.pair_types = cython.cast(cython.p_int, memory)
        self.pair_check.paths.read_types(edge.passive.cells, edge.pair_types)
        return entries

    def add_slots(
        self,
        edge: cython.pointer[BeamEdge],
        rule: cython.pointer[BeamRule],
        entries: cython.pointer[SlotEntry],
    ) -> cython.pointer[SlotEntry]:
        """Prepend to `entries` the slots of `rule` in which `edge` passes the filters."""
        if rule.head != NOTHING and (
            covers_overlap(rule.cover, edge.passive.cover)
            or (rule.arity == 1 and not covers_overlap(rule.cover, edge.related))
        ):
            return entries
        position: cython.int
        for position in range(rule.arity):
            slot: cython.pointer[RuleSlot] = rule.slots + position
            if has_bit(edge.passive.fillable_slots, slot.filter_slot) and passes_quick_check(
                self.unifier.signature, slot.constraints, slot.constraint_count, edge.passive.types
            ):
                entries = self._prepend_entry(edge, rule, position, entries)
        return entries

    def _prepend_entry(
        self,
        edge: cython.pointer[BeamEdge],
        rule: cython.pointer[BeamRule],
        position: cython.int,
        entries: cython.pointer[SlotEntry],
    ) -> cython.pointer[SlotEntry]:
        memory = self.allocator.allocate(cython.sizeof(SlotEntry))
        entry = cython.cast(cython.pointer[SlotEntry], memory)
        entry[0] = SlotEntry(entries, edge.passive.cover, edge.related, edge, rule, position, 0, 0)
        return entry

    def has_vacuous_cycle(self, edge: cython.pointer[BeamEdge]) -> cython.bint:
        """Return True if a phrase under `edge` only adds empty words to one that subsumes it.

        Such words could be added without bound. The chart omits them, and so must the beam.
        """
        if edge is cython.NULL or edge.rule is cython.NULL:
            return False
        part: cython.pointer[BeamEdge] = _find_equal_daughter(edge)
        while part:
            if not covers_equal(part.vacuous_words, edge.vacuous_words) and self._subsumes(
                part, edge
            ):
                return True
            part = _find_equal_daughter(part)
        return self.has_vacuous_cycle(edge.daughters[0]) or self.has_vacuous_cycle(
            edge.daughters[1]
        )

    def _subsumes(
        self, general: cython.pointer[BeamEdge], specific: cython.pointer[BeamEdge]
    ) -> cython.bint:
        """Test subsumption under the chart's restrictor, as packing does."""
        unifier = self.unifier
        i: cython.int
        for i in range(self.paths.size):
            if not unifier.signature.subsumes(general.passive.types[i], specific.passive.types[i]):
                return False
        first, second = general.passive, specific.passive
        structures = [
            unifier.restrict(structure, self.chart.restrictor)
            for structure in (
                cython.cast(cython.p_char, first.cells)[: 4 * first.size],
                cython.cast(cython.p_char, second.cells)[: 4 * second.size],
            )
        ]
        return unifier.subsumes(structures[0], structures[1])

    def build_derivation(self, edge: cython.pointer[BeamEdge]) -> Derivation:
        if edge.rule is cython.NULL:
            index: cython.int = edge.derivation_index
            return self.derivations[index]
        left = self.build_derivation(edge.daughters[0])
        daughters: tuple[Derivation, ...] = (left,)
        words = left.words
        if edge.daughters[1]:
            right = self.build_derivation(edge.daughters[1])
            daughters, words = (left, right), words + right.words
        return Derivation(self.chart.rules[edge.rule.label], daughters, words, edge.passive.cost)

    def _compile_rule(
        self, rule: Rule, structure: bytes, allocator: ArenaAllocator
    ) -> cython.pointer[BeamRule]:
        compiled = cython.cast(
            cython.pointer[BeamRule], allocator.allocate(cython.sizeof(BeamRule))
        )
        memset(compiled, 0, cython.sizeof(BeamRule))
        compiled.size = get_cell_count(structure)
        compiled.cells = allocator.copy_cells(get_cells(structure), compiled.size)
        compiled.label, compiled.arity, compiled.head = rule.label, rule.arity, NOTHING
        compiled.fillable_slots = cython.cast(cython.p_ulonglong, get_cells(rule.fillable_slots))
        self.unifier.clear()
        root = self.unifier.load(structure)
        position: cython.int
        for position in range(rule.arity):
            slot: cython.pointer[RuleSlot] = compiled.slots + position
            memory = allocator.allocate((1 + self.paths.size) * cython.sizeof(QuickCheckConstraint))
            slot.filter_slot = rule.first_slot + position
            slot.constraints = cython.cast(cython.pointer[QuickCheckConstraint], memory)
            daughter = self.unifier.arena + max(self.reader.get_daughter(root, position), 0)
            slot.constraint_count = self.paths.read_constraints(daughter, slot.constraints)
        return compiled

    def _allocate_edge(self) -> cython.pointer[BeamEdge]:
        memory = self.allocator.allocate(cython.sizeof(BeamEdge))
        return cython.cast(cython.pointer[BeamEdge], memset(memory, 0, cython.sizeof(BeamEdge)))

    def _finish_edge(
        self, edge: cython.pointer[BeamEdge], cells: cython.p_int, size: cython.int
    ) -> cython.bint:
        """Give `edge` a copy of the structure, unless the accessibility filter rejects it."""
        passive = cython.address(edge.passive)
        first_skolem = self.unifier.signature.type_count
        find_skolems(cython.address(passive.accessible_skolems), cells, size, first_skolem)
        if not self.chart.is_viable(passive):
            return False
        self.chart.passive_count += 1
        passive.cells, passive.size = self.allocator.copy_cells(cells, size), size
        passive.types = cython.cast(cython.p_int, self.allocator.allocate(4 * self.paths.size + 4))
        self.paths.read_types(passive.cells, passive.types)
        passive.state = BUILT
        i: cython.int
        for i in range(self.paths.size):
            edge.signature = 31 * edge.signature + passive.types[i]
        return True


@cython.cfunc
@cython.exceptval(check=False)
def _compute_head_rank(graph: InputGraph, edge: cython.pointer[BeamEdge]) -> cython.int:
    """Of two sisters, the one with the lower rank gives their mother its head word."""
    return graph.nodes[edge.head].depth if edge.width else 1 << 20


@cython.cfunc
@cython.exceptval(check=False)
def _find_equal_daughter(edge: cython.pointer[BeamEdge]) -> cython.pointer[BeamEdge]:
    """Return a daughter that covers all the EPs of `edge`, or NULL."""
    position: cython.int
    for position in range(2):
        daughter: cython.pointer[BeamEdge] = edge.daughters[position]
        if daughter and daughter.width == edge.width:
            return daughter
    return cython.NULL


@cython.cfunc
def _find_outer_word(derivation: Derivation, side: cython.int) -> Derivation:
    """Return the first word of `derivation` if `side` is 0, or the last if it is -1."""
    while derivation.daughters and not cython.cast(Rule, derivation.sign).is_lexical:
        derivation = derivation.daughters[len(derivation.daughters) - 1 if side else 0]
    return derivation
