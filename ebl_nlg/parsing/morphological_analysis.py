# cython: boundscheck=False, infer_types=True
"""Apply orthographemic rules in reverse, to find the possible stems of a word."""

from typing import TYPE_CHECKING, Any

import cython

from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.parsing.tokens import PositionedToken
from ebl_nlg.text.letters import fold_case

_DEFAULT_MAX_AFFIXES = 7
_MAX_FORMS = cython.declare(cython.int, 5000)
_MAX_CACHED_ANALYSES = cython.declare(cython.int, 20_000)


class Analysis:
    """`derived_forms` maps each underlying form of `word` to the forms that each rule derives."""

    if TYPE_CHECKING:
        derived_forms: dict[str, dict[Rule, list[str]]]

    def __init__(self, word: str) -> None:
        self.word, self.derived_forms, self.is_complete = word, {word: {}}, True


class MorphologicalAnalyser:
    """Analyses case-folded words, and caches the results."""

    def __init__(self, grammar: Grammar) -> None:
        self.morphology = morphology = grammar.morphology
        limit = grammar.config.get_word("ortho-max-rules")
        self.max_affix_count = int(limit) if limit.isdecimal() else _DEFAULT_MAX_AFFIXES
        self.rules_by_name = grammar.rules_by_name
        self.irregular_sources: dict[str, list[tuple[Rule, str]]] = {}
        self.irregular_rule_names = set()
        for stem, forms in morphology.irregular_forms_by_stem.items():
            for name, form in forms:
                if name in self.rules_by_name:
                    source = self.rules_by_name[name], fold_case(stem)
                    sources = self.irregular_sources.setdefault(fold_case(form), [])
                    sources += () if source in sources else (source,)
                    self.irregular_rule_names.add(name)
        self.analyses: dict[str, Analysis] = {}

    def analyse(self, word: str) -> Analysis:
        analysis = self.analyses.get(word)
        if analysis is None:
            if len(self.analyses) > _MAX_CACHED_ANALYSES:
                self.analyses.clear()
            analysis = self.analyses[word] = self._build_analysis(fold_case(word))
        return analysis

    def analyse_token(self, token: PositionedToken) -> Analysis:
        """Analyse the form of `token`, unless it is a stem that comes with its own rules."""
        return self.analyse(token.form) if token.rules is None else Analysis(fold_case(token.form))

    def has_irregular_form(self, stem: str, rule_name: str) -> cython.bint:
        """Return True if `stem` has an irregular form that blocks the rule's regular form."""
        return (
            rule_name in self.irregular_rule_names
            and (stem in self.morphology.irregular_forms_by_stem or not stem.isascii())
            and self.morphology.get_irregular_form(stem, rule_name) is not None
        )

    def _build_analysis(self, word: str) -> Analysis:
        analysis = Analysis(word)
        steps, frontier = analysis.derived_forms, [word]
        rule: Any
        depth = 0
        while frontier and depth < self.max_affix_count:
            new_stems = []
            for form in frontier:
                if len(steps) > _MAX_FORMS:
                    analysis.is_complete = False
                    return analysis
                for rule, stem in self._find_sources(form):
                    forms_by_rule = steps.get(stem)
                    if forms_by_rule is None:
                        steps[stem] = {rule: [form]}
                        new_stems.append(stem)
                    else:
                        forms_by_rule.setdefault(rule, []).append(form)
            frontier, depth = new_stems, depth + 1
        return analysis

    def _find_sources(self, form: str) -> list[tuple[Rule, str]]:
        """Return each distinct rule and stem from which one step derives `form`."""
        irregular = self.irregular_sources.get(form, ())
        sources = list(irregular)
        for name, stem in self.morphology.reverse_subrules.apply_all(form):
            source = self.rules_by_name[name], stem
            if source not in irregular and not self.has_irregular_form(stem, name):
                sources.append(source)
        return sources
