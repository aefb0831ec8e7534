"""Build a packed forest from the lexical candidates of an input, and unpack it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from ebl_nlg.chart.costs import UNKNOWN_LABEL
from ebl_nlg.chart.derivation import Derivation, DerivationReconstructor, InitialEdge
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.chart.options import PruningPolicy, ScoringModel, Shortcuts
from ebl_nlg.chart.productions import Production
from ebl_nlg.chart.rescoring import rescore
from ebl_nlg.chart.unpacking import Unpacker
from ebl_nlg.errors import StaleInputError
from ebl_nlg.generation.candidates import LexicalCandidates
from ebl_nlg.generation.generation_chart import GenerationChart
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.generation.preferences import DefaultPreferences
from ebl_nlg.generation.root_features import RootFeatureFilter
from ebl_nlg.generation.root_icons import RootIconsFilter
from ebl_nlg.generation.words import WordBuilder
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.structures.copying import Restrictor
lazy from ebl_nlg.chart.inspection import EdgeRecord, list_covers, list_edges, list_structures

type DerivationFilter = Callable[[Derivation], bool]
type _RuleSelection = tuple[set[Rule], list[Production], list[Production]]

_MAX_CACHED_SELECTIONS = 16
_VARIANT_FACTOR = 8  # The initial limit on a word's variants, and its growth in each wider forest.


class ForestBuilder:
    """Owns the chart, whose memory is reused: building a forest invalidates the previous one.

    `deduplicates` is passed to each `Unpacker`.
    """

    def __init__(
        self,
        grammar: Grammar,
        roots: list[Instance],
        restrictor: Restrictor,
        shortcuts: Shortcuts,
        deduplicates: bool = True,
    ) -> None:
        self.grammar, self._roots, self.deduplicates = grammar, roots, deduplicates
        self.chart = chart = GenerationChart(grammar, shortcuts)
        self.word_builder = WordBuilder(grammar, chart.restrictor, chart.quick_check, shortcuts)
        self.reconstructor = DerivationReconstructor(grammar)
        self.icons = RootIconsFilter(grammar, roots)
        self.forest_serial = 0
        self._selections: dict[tuple[PruningPolicy | None, bool], _RuleSelection] = {}
        self._productions_without_eps = [
            Production(rule, grammar.context.unifier.restrict(rule.structure, restrictor))
            for rule in grammar.rules
            if not rule.relations and rule.name not in grammar.blocked_rules
        ]

    @cached_property
    def root_features(self) -> RootFeatureFilter:
        return RootFeatureFilter(self.grammar, self._roots)

    @cached_property
    def preferences(self) -> DefaultPreferences:
        return DefaultPreferences(self.grammar)

    def find_excluded_rules(self) -> set[Rule]:
        """Return the phrasal rules that can be in no derivation which a root accepts."""
        return self.icons.excluded_rules | self.root_features.excluded_rules

    def prepare_chart(self, semantics: InputSemantics) -> None:
        """Set up the chart's filters for `semantics`, once for all of its forests."""
        self.chart.quick_check.revise_if_due()
        self.chart.set_input(semantics)

    def build_forest(
        self,
        candidates: LexicalCandidates,
        limiter: ResourceLimiter,
        policy: PruningPolicy | None,
        derivation_filter: DerivationFilter | None,
        max_variants: int = _VARIANT_FACTOR,
    ) -> PackedForest:
        """Fill the chart. `GenerationTask.build_forest` describes the parameters."""
        self.forest_serial += 1
        semantics, model = candidates.semantics, candidates.model
        allowed_rules, lexical, phrasal = self._select_rules(policy, semantics.uses_lookahead)
        productions_with_eps = [
            production
            for rule in candidates.rules
            if rule in allowed_rules
            for production in candidates.get_productions(rule)
        ]
        for production in productions_with_eps:
            (lexical if production.rule.is_lexical else phrasal).append(production)
        lexical_edges = candidates.build_lexical_edges(policy)
        if not _can_cover(semantics, lexical_edges, productions_with_eps):
            lexical_edges = []
        words = self.word_builder.apply_lexical_rules(
            lexical_edges, lexical, limiter, model.costs, policy, max_variants
        )
        if limiter.limit:
            words = _drop_recursive_vacuous_words(words)
        if derivation_filter is not None:
            words = [word for word in words if derivation_filter(word.derivation)]
        if semantics.uses_lookahead and self.root_features.has_shared_features:
            words = [word for word in words if self.root_features.accepts(word.structure)]
        self.chart.start(phrasal, limiter, policy)
        self.chart.add_initial_edges(words, self.reconstructor, candidates.lookup)
        self.chart.fill()
        forest = PackedForest(self, semantics.full_coverage, model)
        if self.word_builder.has_omitted_variants:
            arguments = candidates, limiter, policy, derivation_filter
            forest.build_wider = partial(
                self.build_forest, *arguments, max_variants * _VARIANT_FACTOR
            )
        return forest

    def _select_rules(self, policy: PruningPolicy | None, uses_lookahead: bool) -> _RuleSelection:
        """Return the allowed rules, and new lists of the lexical and phrasal ones without EPs."""
        if (policy, uses_lookahead) not in self._selections:
            if len(self._selections) > _MAX_CACHED_SELECTIONS:
                self._selections.clear()
            rules = {rule for rule in self.grammar.rules if _is_allowed(rule, policy)}
            if uses_lookahead:
                rules -= self.find_excluded_rules()
            productions = [
                production
                for production in self._productions_without_eps
                if production.rule in rules
            ]
            self._selections[policy, uses_lookahead] = (
                rules,
                [production for production in productions if production.rule.is_lexical],
                [production for production in productions if not production.rule.is_lexical],
            )
        rules, lexical, phrasal = self._selections[policy, uses_lookahead]
        return rules, list(lexical), list(phrasal)


class PackedForest:
    """The edges of one search. Its methods raise `StaleInputError` once the chart is reused.

    `has_cycle` is True if the grammar can repeat a semantically vacuous word without bound.
    `restrictor` is the one that was applied to the edges' structures. `build_wider` is None unless
    variants of words were omitted; it then builds a forest with more of them.
    """

    def __init__(
        self, builder: ForestBuilder, full_coverage: int, model: ScoringModel | None
    ) -> None:
        self._builder, self._full_coverage, self._model = builder, full_coverage, model
        self._serials = builder.grammar.context.input_serial, builder.forest_serial
        self.build_wider: Callable[[], PackedForest] | None = None
        self.has_cycle: bool = builder.chart.has_cut_cycle
        self.restrictor: Restrictor = builder.chart.restrictor

    def unpack_derivations(
        self, roots: list[bytes], derivation_filter: DerivationFilter | None = None
    ) -> Iterator[Derivation]:
        """Yield the derivations of the whole input from edges that unify with one of `roots`.

        The lowest cost comes first. A subtree that fails `derivation_filter` is never used.
        """
        derivations = self._unpack(self._full_coverage, roots, self._model, derivation_filter)
        return (derivation for _, derivation in rescore(derivations, self._model))

    def unpack_distinct_structures(self, roots: list[bytes]) -> Iterator[Derivation]:
        """As `unpack_derivations`, but with only the cheapest subtree for each structure."""
        return self._unpack(self._full_coverage, roots, self._model, None, ignores_words=True)

    def find_useful_structures(self, roots: list[bytes], is_valid: DerivationFilter) -> set[bytes]:
        """Return the structures of all the nodes of the derivations that pass `is_valid`.

        `is_valid` must depend only on a derivation's structure, so only distinct ones are unpacked.
        """
        daughters_by_mother: defaultdict[bytes | None, set[bytes]] = defaultdict(set)

        def record_daughters(node: Derivation) -> bool:
            mother = self._builder.reconstructor.build_structure(node)
            daughters_by_mother[mother].update(daughter.structure for daughter in node.daughters)
            return True

        distinct = self._unpack(self._full_coverage, roots, None, record_daughters, True)
        pending = [derivation.structure for derivation in distinct if is_valid(derivation)]
        structures = set(pending)
        while pending:
            new_structures = daughters_by_mother[pending.pop()] - structures
            structures |= new_structures
            pending += new_structures
        return structures

    def unpack_phrase(self, coverage: int) -> Derivation | None:
        """Return the smallest derivation of exactly the EPs in the bit set `coverage`."""
        unifier = self._builder.grammar.context.unifier
        unifier.clear()
        top_structure = unifier.store(unifier.create_atom(0)) or b""
        return next(self._unpack(coverage, [top_structure], None, None), None)

    def get_coverages(self) -> set[int]:
        """Return the bit set of EPs of each passive edge."""
        return list_covers(self._get_chart())

    def list_edges(self) -> dict[int, EdgeRecord]:
        """Return the passive edges by key. Call this before any unpacking."""
        return list_edges(self._get_chart())

    def get_edge_structures(self, coverage: int) -> list[bytes]:
        """Return the restricted structures of the passive edges with this `coverage`."""
        return list_structures(self._get_chart(), coverage)

    def compute_quick_check_vector(self, structure: bytes) -> bytes:
        """Return the types of `structure` at the chart's quick-check paths."""
        vector: bytes = self._get_chart().quick_check.paths.read_structure_types(structure)
        return vector

    def _unpack(
        self,
        coverage: int,
        roots: list[bytes],
        model: ScoringModel | None,
        derivation_filter: DerivationFilter | None,
        ignores_words: bool = False,
    ) -> Iterator[Derivation]:
        chart, reconstructor = self._get_chart(), self._builder.reconstructor
        deduplicates = self._builder.deduplicates
        costs, width_costs = (model.costs, model.width_costs) if model else (None, None)
        unpacker = Unpacker(
            chart,
            reconstructor,
            coverage,
            roots,
            costs,
            deduplicates,
            derivation_filter,
            width_costs,
            ignores_words,
        )
        while (derivation := unpacker.unpack_next()) is not None:
            yield derivation
            self._get_chart()  # The caller may have reused the chart in the meantime.

    def _get_chart(self) -> GenerationChart:
        builder = self._builder
        if self._serials != (builder.grammar.context.input_serial, builder.forest_serial):
            raise StaleInputError("this forest is stale: a later input or search has started")
        return builder.chart


def _can_cover(
    semantics: InputSemantics, edges: list[InitialEdge], productions: list[Production]
) -> bool:
    coverage = 0
    for edge in edges:
        coverage |= edge.coverage
    for production in productions:
        coverage |= production.coverage
    return bool(coverage == semantics.full_coverage)


def _drop_recursive_vacuous_words(words: list[InitialEdge]) -> list[InitialEdge]:
    """Return `words` without the semantically vacuous ones that have a rule which feeds itself.

    The result is incomplete anyway once such a rule has reached its limit. These words combine
    with each other and with any phrase, so the chart would time out before its first string.
    """
    chains = {
        word: [node.sign for node in word.derivation.nodes()] for word in words if not word.coverage
    }
    recursive_rules = {sign for chain in chains.values() for sign in chain if chain.count(sign) > 1}
    return [word for word in words if recursive_rules.isdisjoint(chains.get(word, ()))]


def _is_allowed(rule: Rule, policy: PruningPolicy | None) -> bool:
    if policy is None:
        return True
    if rule.has_affix:  # A stem may need an orthographemic rule that no other word does.
        return True
    return bool(
        policy.pruning_costs.get_local_cost(rule.label, UNKNOWN_LABEL, UNKNOWN_LABEL)
        <= policy.max_local_cost
    )
