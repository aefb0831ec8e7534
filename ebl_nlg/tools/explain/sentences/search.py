"""The search for near parses: analyses of a whole sentence with the fewest repairs.

Repaired words and phrases go into the ordinary chart, which shows those that lead to a root.
Repairs that overlap exclude each other, so one chart tests all that cover one token position.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ebl_nlg.chart.derivation import Derivation, DerivationReconstructor
from ebl_nlg.chart.inspection import list_covers
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.chart.roots import RootChecker
from ebl_nlg.chart.unpacking import Unpacker
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.parsing.chart_parser import ChartParser, Sentence
from ebl_nlg.parsing.inflection import Word
from ebl_nlg.semantics.mrs import Mrs, get_variable_sort
from ebl_nlg.tools.browse.types import get_type_constraint
from ebl_nlg.tools.explain.graph import MrsGraph
from ebl_nlg.tools.explain.lenient_unification import unify_leniently
from ebl_nlg.tools.explain.sentences.phrase_repairs import PhraseRepairer
from ebl_nlg.tools.explain.sentences.repairs import Repair, RepairBuilder
from ebl_nlg.tools.explain.sentences.word_repairs import WordRepairer

_MAX_ROUNDS = 3
_MAX_REPEATED_CLASHES = 30
_MAX_REPETITION_ROUNDS = 5
_SEARCH_FRACTION = 0.7  # Of the limits. The rest is reserved for the partial repairs.
_MAX_UNPACKED_PER_SPAN = 300
_MAX_EDGES_PER_SPAN = 80
_MAX_REPAIRS_PER_SPAN = 150
_MAX_PARSES_PER_CHART = 30
_MAX_UNARY_MOTHERS = 4
_CHART_MEGABYTES = 24  # For each chart with repairs, which can overgenerate without bound.
_MAX_FAILURES = 6  # In a repair that the search has no alternative to.
_ILL_FORMED_MRS_COST = 40.0
_GENERIC_ENTRY_COST = 20.0
_SKIPPED_RULE_COST = 120.0
# Repairs of two independent clashes are tried only if all else costs more than `_MIN_DOUBLE_COST`.
_MAX_SINGLE_COST = 150.0
_MIN_DOUBLE_COST = 200.0


class NearParse(NamedTuple):
    """An analysis with `repairs`. Unless `is_spanning`, it is only a part of the sentence."""

    cost: float
    repairs: tuple[Repair, ...]
    is_spanning: bool = True


class NearParseSearch:
    """Searches one `sentence`, from its `words`, until `limiter` is exhausted."""

    def __init__(
        self,
        grammar: Grammar,
        parser: ChartParser,
        roots: Sequence[Instance],
        sentence: Sentence,
        words: list[Word],
        limiter: ResourceLimiter,
    ) -> None:
        self._grammar, self._parser, self._roots = grammar, parser, roots
        self._sentence, self._words, self._limiter = sentence, words, limiter
        self._unifier = grammar.context.unifier
        self._builder = RepairBuilder(grammar)
        self._word_repairer = WordRepairer(grammar, parser, self._builder)
        self.root_checker = RootChecker(grammar, [root.structure for root in roots])
        chart_limiter = limiter.create_child()
        next(parser.find_parses(sentence, words, chart_limiter), None)
        self.edges = self._unpack_edges()  # The valid words and phrases, smallest tree first.
        self._unary_mothers: dict[object, list[Derivation]] = {}
        for mother, _, _ in self.edges:
            node = mother
            while len(node.daughters) == 1:
                node = node.daughters[0]
                self._unary_mothers.setdefault(_identify_edge(node), []).append(mother)
        self.spanning_phrases = [
            edge.derivation for edge in self.edges if (edge.start, edge.end) == (0, sentence.length)
        ]

    def find_near_parses(self) -> list[NearParse]:
        """Return the near parses with the fewest repairs, lowest cost first.

        If there is none, return the repairs that give a word to a token without one, or else those
        that join the largest constituents.
        """
        self._limiter.set_usage_threshold(_SEARCH_FRACTION)
        near_parses = list(self._repair_roots(self.edges, 1))
        word_repairs = self._select(self._repair_words(), _MAX_REPAIRS_PER_SPAN)
        edges, repaired = self.edges, word_repairs
        for round_index in range(_MAX_ROUNDS):
            phrases: dict[bool, list[Word]] = {False: [], True: []}
            for phrase in self._repair_phrases(edges, 2):
                repair = self._builder.repairs[phrase.derivation]
                phrases[len(repair.failures) > 1 and repair.cost > _MAX_SINGLE_COST].append(phrase)
            repaired = self._select([*repaired, *phrases[False]], _MAX_REPAIRS_PER_SPAN)
            near_parses += self._parse_separately(repaired)
            if (
                not round_index
                and min(map(_get_cost, near_parses), default=math.inf) > _MAX_SINGLE_COST
            ):
                near_parses += self._repeat_clashes(repaired)
            if min(map(_get_cost, near_parses), default=math.inf) > _MIN_DOUBLE_COST:
                near_parses += self._parse_separately(
                    self._select(phrases[True], _MAX_REPAIRS_PER_SPAN)
                )
            if near_parses or self._limiter.poll_clock():
                break
            near_parses += self._parse(repaired)
            edges = self._unpack_edges() or edges
            near_parses += self._repair_roots(edges, 1)
            if near_parses:
                break
        self._limiter.set_usage_threshold(1.0)
        return sorted(near_parses or self._find_partial_repairs(word_repairs), key=_get_cost)

    def find_root_repair(self) -> NearParse | None:
        """Return the cheapest repair of a root for a valid phrase over the whole sentence."""
        return min(self._repair_roots(self.edges, _MAX_FAILURES), key=_get_cost, default=None)

    def _repeat_clashes(self, repaired: list[Word]) -> Iterator[NearParse]:
        """Yield near parses that repair one clash wherever it occurs, as a wrong definition needs.

        Each round adds the repairs of that clash among the phrases of the previous round.
        """
        groups: dict[object, list[Word]] = {}
        for edge in repaired:
            groups.setdefault(self._builder.list_repairs(edge.derivation)[-1].key, []).append(edge)
        for key, group in itertools.islice(groups.items(), _MAX_REPEATED_CLASHES):
            for _ in range(_MAX_REPETITION_ROUNDS):
                near_parses = list(self._parse(group))
                if near_parses or self._limiter.poll_clock():
                    yield from near_parses
                    break
                edges = self._unpack_edges()
                additions = [
                    phrase
                    for phrase in self._repair_phrases(edges, 1)
                    if self._builder.repairs[phrase.derivation].key == key
                ]
                previous_spans = {edge[1:] for edge in group}
                group = self._select([*group, *additions], _MAX_REPAIRS_PER_SPAN)
                if {edge[1:] for edge in group} == previous_spans:
                    yield from self._repair_roots(edges, 1)
                    break

    def _parse_separately(self, repaired: list[Word]) -> Iterator[NearParse]:
        """Yield the near parses that have exactly one of `repaired`."""
        for group in _group_by_position(repaired):
            yield from self._parse(group)

    def _parse(self, repaired: list[Word]) -> Iterator[NearParse]:
        if self._limiter.poll_clock():
            return
        limiter = self._limiter.create_child(_CHART_MEGABYTES)
        parses = self._parser.find_parses(self._sentence, [*self._words, *repaired], limiter)
        for parse in itertools.islice(parses, _MAX_PARSES_PER_CHART):
            yield self._build_near_parse(parse.derivation, parse.cost, parse.mrs)

    def _build_near_parse(
        self, derivation: Derivation, cost: float, mrs: Mrs, *root_repair: Repair
    ) -> NearParse:
        """Count a repeated clash once, since one definition can cause it in several places."""
        repairs = (*self._builder.list_repairs(derivation), *root_repair)
        distinct_costs = {repair.key: repair.cost for repair in repairs}
        cost += sum(distinct_costs.values()) - sum(repair.cost for repair in repairs)
        graph = MrsGraph(mrs)
        has_unbound_variable = any(
            get_variable_sort(name) == "x" and name not in graph.bound_variables
            for name in graph.eps_by_arg0
        )
        cost += _ILL_FORMED_MRS_COST * (
            bool(graph.find_disconnected_parts()) + has_unbound_variable
        )
        cost += _GENERIC_ENTRY_COST * sum(
            node.sign.is_generic for node in derivation.nodes() if isinstance(node.sign, Entry)
        )
        cost += _SKIPPED_RULE_COST * any(map(self._skips_unary_rule, repairs))
        return NearParse(cost, repairs)

    def _skips_unary_rule(self, repair: Repair) -> bool:
        """Return True if a clash of `repair` disappears once a daughter undergoes a valid rule.

        Such a clash, as with an uninflected stem, is the grammar working as intended.
        """
        daughters = repair.daughters
        return bool(repair.failures) and any(
            self._builder.resolves_failure(
                repair, (*daughters[:index], mother, *daughters[index + 1 :])
            )
            for index, daughter in enumerate(daughters)
            for mother in self._unary_mothers.get(_identify_edge(daughter), ())[:_MAX_UNARY_MOTHERS]
        )

    def _repair_roots(self, edges: list[Word], max_failures: int) -> Iterator[NearParse]:
        for (derivation, start, end), root in itertools.product(edges, self._roots):
            if (start, end) == (0, self._sentence.length):
                structure = derivation.structure
                failures, offset = unify_leniently(
                    self._unifier, root.structure, (), structure, max_failures=max_failures
                )
                if failures and offset >= 0:
                    repair = self._builder.build_repair(root, (derivation,), 0, failures)
                    mrs = self.root_checker.extract_mrs(structure)
                    yield self._build_near_parse(
                        derivation, derivation.cost + repair.cost, mrs, repair
                    )

    def _repair_words(self) -> list[Word]:
        stems, repair_stem = self._sentence.stems, self._word_repairer.repair_stem
        words = [word for stem in stems for word in repair_stem(stem, self._limiter)]
        for max_repairs in (1, 2):
            covered = _collect_positions([*self._words, *words])
            for stem in stems:
                if stem.tokens[0].start not in covered:
                    words += repair_stem(stem, self._limiter, _MAX_FAILURES, max_repairs)
        return words

    def _repair_phrases(self, edges: list[Word], max_failures: int) -> Iterator[Word]:
        repairer = PhraseRepairer(self._grammar, self._builder, edges, self._sentence.length)
        return repairer.repair_rules(self._limiter, max_failures)

    def _find_partial_repairs(self, word_repairs: list[Word]) -> list[NearParse]:
        covered = _collect_positions(self._words)
        phrases = [word for word in word_repairs if word.start not in covered]
        if not phrases:
            spans = {(edge.start, edge.end) for edge in select_largest(self.edges)}
            largest = [edge for edge in self.edges if (edge.start, edge.end) in spans]
            phrases = [
                phrase
                for phrase in self._repair_phrases(largest, _MAX_FAILURES)
                if len(phrase.derivation.daughters) > 1
            ]
        repair_lists = (self._builder.list_repairs(phrase.derivation) for phrase in phrases)
        return [
            NearParse(sum(repair.cost for repair in repairs), tuple(repairs), False)
            for repairs in repair_lists
        ]

    def _unpack_edges(self) -> list[Word]:
        """Return the distinct phrases of each span of the chart."""
        chart, reconstructor = self._parser.chart, DerivationReconstructor(self._grammar)
        any_root = [get_type_constraint(0, self._grammar)]
        edges = []
        for cover in sorted(list_covers(chart), key=int.bit_count):
            unpacker = Unpacker(chart, reconstructor, cover, any_root, None, False)
            derivations = itertools.islice(iter(unpacker.unpack_next, None), _MAX_UNPACKED_PER_SPAN)
            span = (cover & -cover).bit_length() - 1, cover.bit_length()
            edges += [Word(derivation, *span) for derivation in derivations]
        return self._select(edges, _MAX_EDGES_PER_SPAN)

    def _select(self, edges: Iterable[Word], max_count: int) -> list[Word]:
        """Return the cheapest `max_count` of `edges` in each span, without equivalent ones."""
        selected: dict[object, Word] = {}
        counts = Counter[tuple[int, int]]()
        for edge in sorted(edges, key=lambda edge: edge.derivation.cost):
            derivation, span = edge.derivation, (edge.start, edge.end)
            if counts[span] < max_count:
                structure = self._unifier.restrict(
                    derivation.structure, self._parser.chart.restrictor
                )
                repair_keys = frozenset(
                    repair.key for repair in self._builder.list_repairs(derivation)
                )
                counts[span] += selected.setdefault((span, structure, repair_keys), edge) is edge
        return list(selected.values())


def select_largest(edges: Iterable[Word]) -> list[Word]:
    """Return the widest `edges` that do not overlap, from left to right."""
    largest: list[Word] = []
    for edge in sorted(edges, key=lambda edge: (edge.start - edge.end, edge.derivation.cost)):
        if all(edge.end <= other.start or other.end <= edge.start for other in largest):
            largest.append(edge)
    return sorted(largest, key=lambda edge: edge.start)


def _identify_edge(derivation: Derivation) -> object:
    """Return a value that is equal for copies of a derivation."""
    return derivation.sign, derivation.structure


def _get_cost(near_parse: NearParse) -> float:
    return near_parse.cost


def _collect_positions(edges: Iterable[Word]) -> Counter[int]:
    return Counter(position for edge in edges for position in range(edge.start, edge.end))


def _group_by_position(edges: list[Word]) -> Iterator[list[Word]]:
    """Partition `edges` into groups whose members share a token position, the largest first."""
    while edges:
        ((position, _),) = _collect_positions(edges).most_common(1)
        yield [edge for edge in edges if edge.start <= position < edge.end]
        edges = [edge for edge in edges if not edge.start <= position < edge.end]
