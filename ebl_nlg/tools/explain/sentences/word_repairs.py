"""The words that a stem would give if one of its lexical rules ignored a clash."""

from collections.abc import Iterator

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parsing.chart_parser import ChartParser, Sentence
from ebl_nlg.parsing.inflection import Word
from ebl_nlg.parsing.lookup import Stem
from ebl_nlg.parsing.morphological_analysis import MorphologicalAnalyser
from ebl_nlg.tools.explain.sentences.repairs import RepairBuilder

_MAX_INPUTS_PER_FORM = 40
_MAX_REPAIRS_PER_STEM = 300


class WordRepairer:
    def __init__(self, grammar: Grammar, parser: ChartParser, builder: RepairBuilder) -> None:
        self._parser, self._builder = parser, builder
        self._analyser = MorphologicalAnalyser(grammar)
        self._unaffixed_rules = [
            rule for rule in grammar.rules if rule.is_lexical and not rule.has_affix
        ]

    def repair_stem(
        self, stem: Stem, limiter: ResourceLimiter, max_failures: int = 1, max_repairs: int = 1
    ) -> Iterator[Word]:
        """Yield the words of `stem` with up to `max_repairs` repairs of `max_failures` each."""
        start, end = stem.tokens[0].start, stem.tokens[-1].end
        leaf = Derivation(stem.entry, (), (stem.forms,), 0, stem.structure)
        leaf.tokens = stem.tokens
        bases = [leaf]
        for _ in range(max_repairs):
            repaired = [
                mother
                for base in bases
                for mother in self._repair_next_rule(stem, base, limiter, max_failures)
            ]
            bases = sorted(repaired, key=lambda node: node.cost)[:_MAX_REPAIRS_PER_STEM]
            for base in bases:
                for node in self._inflect(stem, base, stem.tokens[-1].form, limiter):
                    yield Word(node, start, end)

    def _repair_next_rule(
        self, stem: Stem, base: Derivation, limiter: ResourceLimiter, max_failures: int
    ) -> Iterator[Derivation]:
        """Yield each repair of a rule that follows `base`, directly or after valid rules."""
        for form, forms_by_rule in self._analyser.analyse(
            stem.tokens[-1].form
        ).derived_forms.items():
            if base.words[0][-1] not in self._analyser.analyse(form).derived_forms:
                continue
            steps = {rule: [form] for rule in self._unaffixed_rules} | forms_by_rule
            for node in self._inflect(stem, base, form, limiter)[:_MAX_INPUTS_PER_FORM]:
                for rule, derived_forms in steps.items():
                    for derived_form in derived_forms:
                        words = ((*stem.forms[:-1], derived_form),)
                        yield from self._builder.apply_leniently(
                            rule, rule.structure, (node,), 0, max_failures, words
                        )

    def _inflect(
        self, stem: Stem, base: Derivation, form: str, limiter: ResourceLimiter
    ) -> list[Derivation]:
        """Return the derivations that valid lexical rules build on `base` to spell `form`."""
        if limiter.check_limits():
            return []
        tokens = (*stem.tokens[:-1], stem.tokens[-1]._replace(form=form))
        substitute = Stem(stem.entry, base.structure, base.words[0], tokens)
        words = self._parser.build_words(Sentence([], [substitute], 0), limiter)
        return [_replace_leaf(word.derivation, base) for word in words]


def _replace_leaf(word: Derivation, base: Derivation) -> Derivation:
    if not word.daughters:
        return base
    daughter = _replace_leaf(word.daughters[0], base)
    return Derivation(word.sign, (daughter,), word.words, daughter.cost + 1, word.structure)
