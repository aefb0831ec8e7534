"""Parsing on the chart, from a sentence to its readings."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from ebl_nlg.chart.costs import ABSENT_LABEL, ROOT_LABEL, UNKNOWN_LABEL, CostTable
from ebl_nlg.chart.derivation import Derivation, DerivationReconstructor
from ebl_nlg.chart.idioms import IdiomChecker
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.chart.options import PruningPolicy, ScoringModel, Shortcuts
from ebl_nlg.chart.productions import Production
from ebl_nlg.chart.rescoring import rescore
from ebl_nlg.chart.roots import RootChecker
from ebl_nlg.chart.unpacking import Unpacker
from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.parsing.filtering import ChartDependencies, LexicalFilter
from ebl_nlg.parsing.inflection import Word, WordFinder
from ebl_nlg.parsing.input_tokens import InputFormat
from ebl_nlg.parsing.lookup import Stem, StemFinder
from ebl_nlg.parsing.morphological_analysis import MorphologicalAnalyser
from ebl_nlg.parsing.parsing_chart import ParsingChart, compute_span_cover
from ebl_nlg.parsing.spans import Span, SpanReader
from ebl_nlg.parsing.tokens import PositionedToken, TokenLatticeBuilder
from ebl_nlg.semantics.mrs import Mrs

_COST_PER_ROOT_RANK = 10.0


class Sentence(NamedTuple):
    """The tokens and stems of an input, shared by its searches. Valid until the next input."""

    tokens: list[PositionedToken]
    stems: list[Stem]
    length: int

    def find_uncovered(self, words: Sequence[Word]) -> list[str]:
        """Return the text of the tokens at positions that none of `words` covers."""
        covered = {position for span in {word[1:] for word in words} for position in range(*span)}
        if len(covered) == self.length:
            return []
        uncovered = [
            token for token in self.tokens if covered.isdisjoint(range(token.start, token.end))
        ]
        return list(
            dict.fromkeys(
                token.source_text for token in sorted(uncovered, key=lambda token: token.start)
            )
        )


class Parse(NamedTuple):
    derivation: Derivation
    cost: float
    root: str
    mrs: Mrs
    spans: tuple[Span, ...]


class ChartParser:
    """The stages of parsing for one grammar. It works on one input at a time.

    `roots` replaces the grammar's parsing roots. Without a `model`, readings of the earlier roots
    come first, and of those the smaller trees.
    """

    def __init__(
        self,
        grammar: Grammar,
        roots: Sequence[str] = (),
        model: ScoringModel | None = None,
        shortcuts: Shortcuts | None = None,
        input_format: InputFormat = "text",
    ) -> None:
        self._roots = grammar.get_roots(roots or grammar.config.get_words("parsing-roots"))
        if not self._roots:
            message = "the setting 'parsing-roots' is missing"
            raise GrammarError(message, grammar.config.get_location("parsing-roots"))
        if model is None and len({root.name for root in self._roots}) > 1:
            model = ScoringModel(
                CostTable(_count_rules), lambda _: 0.0, self._compute_root_cost, min_correction=0.0
            )
        self._unifier, self._model = grammar.context.unifier, model
        self._context = grammar.context
        self.chart = ParsingChart(grammar, shortcuts or Shortcuts())
        self._reconstructor = DerivationReconstructor(grammar)
        self._root_checker = RootChecker(grammar, [root.structure for root in self._roots])
        analyser = MorphologicalAnalyser(grammar)
        self._stem_finder = StemFinder(grammar, analyser)
        self.tokens = TokenLatticeBuilder(grammar, self._stem_finder.is_known, input_format)
        self._word_finder = WordFinder(grammar, analyser, model)
        self._filter = LexicalFilter(grammar)
        self._dependencies = ChartDependencies(grammar)
        self._idioms = IdiomChecker(grammar, self._reconstructor)
        self._span_reader = SpanReader(grammar)
        fragment_rules = {name.lower() for name in grammar.config.get_words("fragment-only-rules")}
        self._productions = [
            Production(rule, self._unifier.restrict(rule.structure, self.chart.rule_restrictor))
            for rule in grammar.rules
            if not rule.is_lexical and rule.name not in fragment_rules
        ]

    def read_sentence(self, text: str, limiter: ResourceLimiter) -> Sentence:
        """Tokenise `text` and look up its stems. Raise `InputError` if it is too long."""
        self._context.start_input()
        self._reconstructor.clear_cache()
        tokens = self.tokens.build_tokens(text, limiter)
        stems = self._stem_finder.find_stems(tokens)
        if self._dependencies.precede_lexical_rules:
            stems = list(
                compress(stems, self._dependencies.check_signs([stem.structure for stem in stems]))
            )
        return Sentence(tokens, stems, max((token.end for token in tokens), default=0))

    def build_words(self, sentence: Sentence, limiter: ResourceLimiter) -> list[Word]:
        """Return the words that lexical rules derive from the stems of `sentence`."""
        return self._word_finder.build_words(sentence.stems, limiter)

    def filter_words(
        self, sentence: Sentence, words: list[Word], limiter: ResourceLimiter
    ) -> list[Word]:
        """Return the `words` that pass lexical filtering and the chart dependencies."""
        words = self._filter.filter_words(words, sentence.length, limiter)
        if self._dependencies.precede_lexical_rules:
            return words
        signs = [word.derivation.structure for word in words]
        return list(compress(words, self._dependencies.check_signs(signs)))

    def find_parses(
        self,
        sentence: Sentence,
        words: list[Word],
        limiter: ResourceLimiter,
        policy: PruningPolicy | None = None,
    ) -> Iterator[Parse]:
        """Yield the readings of `sentence` that consist of `words`, lowest cost first."""
        self.fill_chart(sentence, words, limiter, policy)
        root_checker, costs = self._root_checker, self._model.costs if self._model else None
        full_coverage = compute_span_cover(0, sentence.length)
        unpacker = Unpacker(
            self.chart, self._reconstructor, full_coverage, root_checker.roots, costs, False
        )
        for cost, derivation in rescore(iter(unpacker.unpack_next, None), self._model):
            root_index = root_checker.find_compatible_root(derivation.structure)
            if root_index >= 0:
                mrs = root_checker.extract_mrs(derivation.structure)
                spans = self._span_reader.read_spans(mrs)
                if not self._idioms.find_unlicensed_predicates(mrs, derivation):
                    yield Parse(derivation, cost, self._roots[root_index].name, mrs, spans)

    def fill_chart(
        self,
        sentence: Sentence,
        words: list[Word],
        limiter: ResourceLimiter,
        policy: PruningPolicy | None,
    ) -> None:
        """Fill `chart` from `words`, without unpacking it."""
        chart, productions = self.chart, self._productions
        chart.quick_check.revise_if_due()
        if policy is not None:
            words = [word for word in words if _is_allowed(word.derivation, policy)]
            productions = [
                production
                for production in productions
                if policy.pruning_costs.get_local_cost(
                    production.rule.label, UNKNOWN_LABEL, UNKNOWN_LABEL
                )
                <= policy.max_local_cost
            ]
        chart.set_input_length(sentence.length)
        chart.start(productions, limiter, policy)
        chart.add_words(words)
        chart.fill()

    def _compute_root_cost(self, derivation: Derivation) -> float:
        root_index = self._root_checker.find_compatible_root(derivation.structure)
        return _COST_PER_ROOT_RANK * (root_index if root_index >= 0 else len(self._roots))


def _count_rules(rule: int, _first: int, _second: int) -> float:
    return float(rule != ROOT_LABEL)


def _is_allowed(word: Derivation, policy: PruningPolicy) -> bool:
    """Return True if `policy` allows each rule of `word`. Affixes in the input always pass."""
    return all(
        policy.pruning_costs.get_local_cost(
            node.sign.label, node.daughters[0].sign.label, ABSENT_LABEL
        )
        <= policy.max_local_cost
        for node in word.nodes()
        if isinstance(node.sign, Rule) and not node.sign.has_affix
    )
