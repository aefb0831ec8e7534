# cython: boundscheck=False, wraparound=False, infer_types=True
"""A bottom-up beam search in which a rule application is scored first, and unified only if chosen.

The agenda is ordered by width and then by cost. Each rule slot lists its plausible daughters, so a
new edge meets only edges that fit the other slot. Nothing is packed: an edge is one derivation,
and of phrases with equal structures only the first is used until more are requested.

The search runs in passes with ever wider thresholds. What a pass prunes is deferred to the first
pass that admits it, and all edges are kept, so a wider pass resumes instead of restarting.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.ebl_nlg.chart.bitsets import (
    count_covered,
    cover_from_int,
    covers_equal,
    covers_overlap,
    make_cover,
    make_singleton_cover,
    unite_covers,
)
from cython.cimports.ebl_nlg.chart.costs import ABSENT, CostTable
from cython.cimports.ebl_nlg.chart.derivation import Derivation
from cython.cimports.ebl_nlg.chart.indexing import Agenda
from cython.cimports.ebl_nlg.chart.limits import ResourceLimiter
from cython.cimports.ebl_nlg.ebl.beam.builder import EdgeBuilder
from cython.cimports.ebl_nlg.ebl.beam.edges import (
    ROOT_TEST,
    UNBUILT,
    BeamEdge,
    BeamRule,
    SlotEntry,
    can_combine,
    get_slot_output,
    get_step_output,
)
from cython.cimports.ebl_nlg.ebl.beam.features import extract_pair_features, set_rule_feature
from cython.cimports.ebl_nlg.ebl.beam.search import EdgeGroup, Thresholds
from cython.cimports.ebl_nlg.ebl.beam.weights import (
    Features,
    WeightTable,
    compute_cost,
    sum_weights,
)
from cython.cimports.ebl_nlg.structures.cells import get_cell_count, get_cells
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memcmp, memset

from ebl_nlg.ebl.beam.passes import BeamPass

_PAIRS_PER_STEP = cython.declare(cython.uint, 32)  # They take about as long as one unification.
_COST_PER_EP = cython.declare(cython.float, 1)  # See `BeamPass.max_edge_cost`.


class BeamSearch:
    if TYPE_CHECKING:
        thresholds: list[Thresholds]
        deferred_edges: list[cython.pointer[BeamEdge]]
        deferred_slots: list[cython.pointer[SlotEntry]]

    def __init__(
        self,
        builder: EdgeBuilder,
        table: WeightTable,
        passes: Sequence[BeamPass],
        licence: CostTable | None = None,
    ) -> None:
        self.builder, self.graph, self.table, self.licence = builder, builder.graph, table, licence
        self.agenda = Agenda(builder.allocator)
        self.root_label = len(builder.chart.rules)
        self.pass_count = len(passes)
        for index, beam_pass in enumerate(passes):
            self.thresholds[index] = Thresholds(
                beam_pass.max_slot_cost,
                beam_pass.max_step_cost,
                beam_pass.max_edge_cost,
                beam_pass.group_beam_width,
                beam_pass.max_group_size,
            )

    def start(self, limiter: ResourceLimiter, final_rules: Any, max_steps: cython.int) -> object:
        """Begin a search for the input that the graph has read. Call `widen` next."""
        self.limiter, self.final_rules, self.pass_index = limiter, final_rules, -1
        self.joined_cover = make_cover(0, 0)
        self.duplicates, self.withholds_duplicates = cython.NULL, True
        self.remaining_steps, self.pair_count, self.has_phrases = max_steps, 0, False
        self.withheld_cover, self.open_cover = make_cover(0, 0), make_cover(~0, ~0)
        self.group_count = 2 * (self.graph.node_count + 1) ** 2
        self.builder.start(limiter)
        self.agenda.reset()
        memset(self.deferred_edges, 0, cython.sizeof(self.deferred_edges))
        memset(self.deferred_slots, 0, cython.sizeof(self.deferred_slots))
        size = cython.sizeof(EdgeGroup) * self.group_count
        memory = memset(self.builder.allocator.allocate(size), 0, size)
        self.groups = cython.cast(cython.pointer[EdgeGroup], memory)
        return None

    @property
    def is_exhausted(self) -> bool:
        """True if the search has used up its steps, its time or its memory."""
        return self.remaining_steps <= 0 or self.limiter.is_exhausted

    def withhold_words(self, coverage: int) -> None:
        """Defer to the second pass the words that cover an EP in the bit set `coverage`."""
        self.withheld_cover = cover_from_int(coverage)

    def widen(self) -> object:
        """Go on to the next pass, and take up what was deferred to it."""
        self.pass_index += 1
        edge: cython.pointer[BeamEdge] = self.deferred_edges[self.pass_index]
        while edge:
            self.push_edge(edge)
            edge = edge.next
        entry: cython.pointer[SlotEntry] = self.deferred_slots[self.pass_index]
        while entry and self.remaining_steps > 0:
            following: cython.pointer[SlotEntry] = entry.next
            self._fill_slot(entry)
            entry = following
        return None

    def release_duplicates(self) -> bool:
        """Put the withheld duplicates on the agenda, and withhold no more. Return False if none.

        A duplicate has the EPs and the structure of an earlier phrase, so it leads to no new
        structure. It matters only for further strings, or if a derivation fails verification.
        """
        self.withholds_duplicates = False
        has_duplicates = self.duplicates is not cython.NULL
        while self.duplicates:
            self.push_edge(self.duplicates)
            self.duplicates = self.duplicates.next
        return has_duplicates

    def find_next(self) -> Derivation | None:
        """Return this pass's next derivation of the whole input that unifies with a root."""
        while self.agenda.count and self.remaining_steps > 0 and not self.limiter.check_limits():
            edge = cython.cast(cython.pointer[BeamEdge], self.agenda.pop())
            if edge.passive.state != ROOT_TEST:
                self._process_edge(edge)
            elif self._unifies_with_root(edge.daughters[0]) and not self.builder.has_vacuous_cycle(
                edge.daughters[0]
            ):
                self.latest_result, self.latest_cost = edge.daughters[0], edge.passive.cost
                return self.builder.build_derivation(self.latest_result)
        return None

    def sort_final_rules(self, rules: Sequence[Any]) -> list[Any]:
        """Return the sentence-final `rules`, the likeliest for the latest result first."""
        return self._sort_rules(self.latest_result, rules)

    def _sort_rules(self, edge: cython.pointer[BeamEdge], rules: Any) -> list[Any]:
        set_rule_feature(self.graph, edge, cython.NULL)
        scored = [
            (-self._compute_logit(edge, get_slot_output(rule.label, 0)), index)
            for index, rule in enumerate(rules)
        ]
        return [rules[index] for _, index in sorted(scored)]

    def is_final_rule_likely(self, rule: Any) -> bool:
        """Return True if the latest result more probably has the sentence-final `rule` than not."""
        return self._compute_logit(self.latest_result, get_slot_output(rule.label, 0)) > 0

    def push_edge(self, edge: cython.pointer[BeamEdge]) -> cython.int:
        return self.agenda.push(cython.address(edge.passive))

    def apply_new_rule(self, rule: cython.pointer[BeamRule]) -> cython.int:
        """Try a new `rule` on the edges that have been expanded."""
        index: cython.int
        for index in range(self.group_count if self.pass_index else 0):
            edge: cython.pointer[BeamEdge] = self.groups[index].edges
            while edge:
                self._score_slots(self.builder.add_slots(edge, rule, cython.NULL))
                edge = edge.next
        return 0

    def _process_edge(self, edge: cython.pointer[BeamEdge]) -> cython.int:
        """Build and expand `edge`, or defer it if its group has enough better edges."""
        group_index = edge.head * (self.graph.node_count + 1) + edge.width
        parity = count_covered(edge.vacuous_words) & 1
        group: cython.pointer[EdgeGroup] = self.groups + 2 * group_index + parity
        pass_index = self._find_group_pass(edge, group)
        extent = edge.passive.cover if edge.width else make_singleton_cover(edge.head)
        if not covers_overlap(extent, self.open_cover):
            pass_index = max(pass_index, self.pass_index + 1)
        if pass_index == self.pass_index and edge.passive.state == UNBUILT:
            self.remaining_steps -= 1
            if not self.builder.build_step(edge):
                return 0
        if pass_index > self.pass_index:
            self._defer_edge(edge, pass_index)
            return 0
        if self.withholds_duplicates and not edge.is_word and self._has_equal_edge(edge, group):
            edge.next, self.duplicates = self.duplicates, edge
            return 0
        self.has_phrases |= not edge.is_word and edge.rule is cython.NULL
        if not edge.is_word:
            group.min_cost = (
                min(group.min_cost, edge.passive.cost) if group.size else edge.passive.cost
            )
            group.size += 1
        edge.next, group.edges = group.edges, edge
        return self._expand_edge(edge)

    def _has_equal_edge(
        self, edge: cython.pointer[BeamEdge], group: cython.pointer[EdgeGroup]
    ) -> cython.bint:
        other: cython.pointer[BeamEdge] = group.edges
        while other:
            if (
                other.signature == edge.signature
                and covers_equal(other.passive.cover, edge.passive.cover)
                and other.passive.size == edge.passive.size
                and memcmp(other.passive.cells, edge.passive.cells, 4 * edge.passive.size) == 0
            ):
                return True
            other = other.next
        return False

    def _find_group_pass(
        self, edge: cython.pointer[BeamEdge], group: cython.pointer[EdgeGroup]
    ) -> cython.int:
        """Return the first pass, from this one on, whose beam has room for `edge` in `group`."""
        pass_index = self.pass_index
        if edge.is_word:  # The hypertagger prunes the words.
            return max(pass_index, covers_overlap(edge.passive.cover, self.withheld_cover))
        if not group.size:
            return pass_index
        while pass_index < self.pass_count and (
            edge.passive.cost > group.min_cost + self.thresholds[pass_index].group_beam_width
            or group.size >= self.thresholds[pass_index].max_group_size
        ):
            pass_index += 1
        return pass_index

    def _expand_edge(self, edge: cython.pointer[BeamEdge]) -> cython.int:
        self._score_slots(self.builder.find_slots(edge))
        if edge.width == self.graph.node_count:
            memory = self.builder.allocator.allocate(cython.sizeof(BeamEdge))
            test = cython.cast(cython.pointer[BeamEdge], memory)
            test.passive, test.daughters[0] = edge.passive, edge
            set_rule_feature(self.graph, edge, cython.NULL)
            logit = self._compute_logit(edge, get_slot_output(self.root_label, 0))
            test.passive.state, test.passive.cost = (
                ROOT_TEST,
                edge.passive.cost + compute_cost(logit),
            )
            self.push_edge(test)
        elif covers_overlap(edge.passive.cover, self.joined_cover):
            self._end_sentence(edge)
        return 0

    def _end_sentence(self, edge: cython.pointer[BeamEdge]) -> cython.int:
        """If `edge` may be a complete part of a run-on sentence, add it with a final rule too."""
        closure = unite_covers(edge.passive.cover, self.joined_cover)
        if not covers_equal(unite_covers(closure, edge.related), closure):
            return 0
        for rule in self._sort_rules(edge, self.final_rules.rules):
            self.remaining_steps -= 1
            transform = partial(self.final_rules.build_variant, rule)
            if variant := self.builder.replace_last_leaf(edge, transform):
                return self.push_edge(variant)
        return 0

    def _score_slots(self, entries: cython.pointer[SlotEntry]) -> cython.int:
        """Apply the slot model to each of `entries`, and use or defer it."""
        while entries:
            entry: cython.pointer[SlotEntry] = entries
            entries, rule = entry.next, entry.rule
            if rule.cost == INFINITY:
                continue
            set_rule_feature(self.graph, entry.edge, rule)
            logit = self._compute_logit(entry.edge, get_slot_output(rule.label, entry.position))
            cost = compute_cost(logit)
            if rule.arity == 1:
                self._schedule_step(rule, entry.edge, cython.NULL, cost)
                continue
            pass_index = self.pass_index
            while pass_index < self.pass_count and cost > self.thresholds[pass_index].max_slot_cost:
                pass_index += 1
            if pass_index == self.pass_index:
                self._fill_slot(entry)
            elif pass_index < self.pass_count:
                entry.next, self.deferred_slots[pass_index] = self.deferred_slots[pass_index], entry
        return 0

    def _fill_slot(self, entry: cython.pointer[SlotEntry]) -> cython.int:
        """List `entry` under its slot of a binary rule, and pair it with those of the other."""
        rule, position = entry.rule, entry.position
        set_rule_feature(self.graph, entry.edge, rule)
        entry.logit = self._compute_logit(entry.edge, get_step_output(rule.label, position))
        entry.next, rule.slots[position].entries = rule.slots[position].entries, entry
        partner: cython.pointer[SlotEntry] = rule.slots[1 - position].entries
        while partner:
            if can_combine(entry, partner):
                self._score_pair(partner if position else entry, entry if position else partner)
            partner = partner.next
        return 0

    def _score_pair(
        self, left: cython.pointer[SlotEntry], right: cython.pointer[SlotEntry]
    ) -> cython.int:
        rule = left.rule
        self.pair_count += 1
        self.remaining_steps -= self.pair_count % _PAIRS_PER_STEP == 0
        if not self.builder.pair_check.accepts(
            rule.label, left.edge.pair_types, right.edge.pair_types
        ):
            return 0
        features = cython.declare(Features)
        extract_pair_features(self.graph, rule, left.edge, right.edge, cython.address(features))
        logit = sum_weights(self.table, features.hashes, features.count, rule.label)
        cost = compute_cost(logit + left.logit + right.logit)
        return self._schedule_step(rule, left.edge, right.edge, cost)

    def _schedule_step(
        self,
        rule: cython.pointer[BeamRule],
        left: cython.pointer[BeamEdge],
        right: cython.pointer[BeamEdge],
        cost: cython.float,
    ) -> cython.int:
        pass_index = self.pass_index
        edge_cost = cost + rule.cost + _compute_excess(left) + _compute_excess(right)
        edge_cost -= _COST_PER_EP * count_covered(rule.cover)
        while pass_index < self.pass_count and (
            cost > self.thresholds[pass_index].max_step_cost
            or edge_cost > self.thresholds[pass_index].max_edge_cost
        ):
            pass_index += 1
        if pass_index == self.pass_count:
            return 0
        second_label = right.passive.label if right else ABSENT
        if self.licence is not None and self.licence.get_local_cost(
            rule.label, left.passive.label, second_label
        ):
            return 0
        edge = self.builder.create_step(rule, left, right)
        edge.passive.cost += cost
        if pass_index == self.pass_index:
            return self.push_edge(edge)
        self._defer_edge(edge, pass_index)
        return 0

    def _defer_edge(self, edge: cython.pointer[BeamEdge], pass_index: cython.int) -> cython.void:
        if pass_index < self.pass_count:
            edge.next, self.deferred_edges[pass_index] = self.deferred_edges[pass_index], edge

    def _compute_logit(self, edge: cython.pointer[BeamEdge], output: cython.uint) -> cython.float:
        return sum_weights(self.table, edge.features.hashes, edge.features.count, output)

    def _unifies_with_root(self, edge: cython.pointer[BeamEdge]) -> cython.bint:
        unifier = self.builder.unifier
        root: bytes
        for root in self.final_rules.relaxed_roots:
            unifier.clear()
            loaded = unifier.load_cells(get_cells(root), get_cell_count(root))
            if unifier.unify_cells(
                loaded, unifier.load_cells(edge.passive.cells, edge.passive.size)
            ):
                return True
        return False


@cython.cfunc
@cython.exceptval(check=False)
def _compute_excess(edge: cython.pointer[BeamEdge]) -> cython.float:
    return edge.passive.cost - _COST_PER_EP * edge.width if edge else 0
