"""The phrases that a rule would build if it ignored a clash, or the order of its daughters."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.parsing.inflection import Word
from ebl_nlg.structures.paths import PathSet
from ebl_nlg.tools.explain.sentences.repairs import REORDERING_COST, Repair, RepairBuilder


class _PartialRule(NamedTuple):
    """A rule's `structure`, unified with the daughters `before` and `after` one empty slot."""

    structure: bytes
    before: tuple[Word, ...]
    after: tuple[Word, ...]


class PhraseRepairer:
    """Combines `edges`, which are words or phrases. Sets of edges are bit sets of their indices."""

    def __init__(
        self, grammar: Grammar, builder: RepairBuilder, edges: Sequence[Word], length: int
    ) -> None:
        self._grammar, self._builder, self._edges, self._length = grammar, builder, edges, length
        self._unifier = grammar.context.unifier
        self._paths = PathSet(grammar.context.signature, grammar.quick_check_paths)
        self._all_edges = (1 << len(edges)) - 1
        self._by_start, self._by_end = defaultdict[int, int](int), defaultdict[int, int](int)
        self._by_type = [defaultdict[int, int](int) for _ in grammar.quick_check_paths]
        self._clashing: dict[tuple[int, int], int] = {}  # By quick-check path index and type.
        for index, edge in enumerate(edges):
            self._by_start[edge.start] |= 1 << index
            self._by_end[edge.end] |= 1 << index
            vector = array("i", self._paths.read_structure_types(edge.derivation.structure))
            for edges_by_type, type_id in zip(self._by_type, vector, strict=True):
                edges_by_type[type_id] |= 1 << index

    def repair_rules(self, limiter: ResourceLimiter, max_failures: int = 1) -> Iterator[Word]:
        """Yield the repairs of every syntactic rule with up to `max_failures` in one daughter."""
        fragment_only, spanning_only = (
            {name.lower() for name in self._grammar.config.get_words(key)}
            for key in ("fragment-only-rules", "spanning-only-rules")
        )
        for rule in self._grammar.rules:
            if rule.is_lexical or rule.name in fragment_only:
                continue
            for index in range(rule.arity):
                for partial in self._fill_other_slots(rule, index):
                    if limiter.check_limits():
                        return
                    for phrase in self._fill_last_slot(rule, index, partial, max_failures):
                        is_spanning = (phrase.start, phrase.end) == (0, self._length)
                        if is_spanning or rule.name not in spanning_only:
                            yield phrase

    def _fill_other_slots(self, rule: Rule, empty_index: int) -> list[_PartialRule]:
        partials = [_PartialRule(rule.structure, (), ())]
        for index in range(rule.arity):
            if index == empty_index:
                continue
            is_before = index < empty_index
            extended = []
            for partial in partials:
                neighbours = partial.before if is_before else partial.after
                candidates = self._by_start[neighbours[-1].end] if neighbours else self._all_edges
                candidates &= ~self._count_clashes(rule, index, partial.structure, 0)[0]
                for edge in self._list_edges(candidates):
                    if structure := self._unifier.store(self._unify(rule, index, partial, edge)):
                        edges = (*neighbours, edge)
                        sides = (edges, ()) if is_before else (partial.before, edges)
                        extended.append(_PartialRule(structure, *sides))
            partials = extended
        return partials

    def _fill_last_slot(
        self, rule: Rule, index: int, partial: _PartialRule, max_failures: int
    ) -> Iterator[Word]:
        structure, before, after = partial
        # One discarded value can be on two quick-check paths.
        clashing = self._count_clashes(rule, index, structure, max_failures + 1)
        candidates = self._all_edges & ~clashing[-1]
        candidates &= self._by_start[before[-1].end] if before else candidates
        candidates &= self._by_end[after[0].start] if after else candidates
        for edge in self._list_edges(candidates):
            edges = (*before, edge, *after)
            daughters = tuple(member.derivation for member in edges)
            for node in self._builder.apply_leniently(
                rule, structure, daughters, index, max_failures
            ):
                yield Word(node, edges[0].start, edges[-1].end)
        if rule.arity == 2 and before:
            for edge in self._list_edges(self._by_end[before[0].start] & ~clashing[0]):
                if reordered := self._reorder(rule, partial, edge):
                    yield Word(reordered, edge.start, before[0].end)

    def _reorder(self, rule: Rule, partial: _PartialRule, edge: Word) -> Derivation | None:
        restrictor = self._grammar.context.settings.mother_restrictor
        mother = self._unifier.store(self._unify(rule, 1, partial, edge), restrictor)
        daughters = partial.before[0].derivation, edge.derivation
        repair = Repair(rule, daughters, (), REORDERING_COST, rule.name)
        return self._builder.build_node(repair, mother) if mother else None

    def _unify(self, rule: Rule, index: int, partial: _PartialRule, edge: Word) -> int:
        """Return the arena offset of `partial` with `edge` as its daughter `index`, or -1."""
        unifier = self._unifier
        unifier.clear()
        root: int = unifier.load(partial.structure)
        slot = unifier.create_path(root, self._builder.slot_paths[rule][index])
        return root if unifier.unify(slot, unifier.load(edge.derivation.structure)) else -1

    def _count_clashes(self, rule: Rule, index: int, structure: bytes, max_count: int) -> list[int]:
        """Return, for each n to `max_count`, the edges with over n quick-check clashes."""
        unifier = self._unifier
        unifier.clear()
        slot = unifier.create_path(unifier.load(structure), self._builder.slot_paths[rule][index])
        counts = [0] * (max_count + 1)
        for key in enumerate(array("i", self._paths.read_arena_types(unifier, slot))):
            if key not in self._clashing:
                self._clashing[key] = sum(
                    edges
                    for type_id, edges in self._by_type[key[0]].items()
                    if unifier.signature.compute_glb(type_id, key[1]) < 0
                )
            if clashing := self._clashing[key]:
                for count in range(max_count, 0, -1):
                    counts[count] |= counts[count - 1] & clashing
                counts[0] |= clashing
        return counts

    def _list_edges(self, bits: int) -> Iterator[Word]:
        while bits:
            yield self._edges[(bits & -bits).bit_length() - 1]
            bits &= bits - 1
