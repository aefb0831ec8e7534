# cython: boundscheck=False, infer_types=True
"""Apply lexical rules to a stem, with only those affixes that produce the input token.

A rule is tried only if it passes the rule filter and the quick check, and if its result either
spells the token or can, by the rule filter, go on to take an affix that the token has.
"""

from typing import Any, NamedTuple

import cython
from cython.cimports.ebl_nlg.chart.bitsets import has_bit
from cython.cimports.ebl_nlg.chart.costs import ABSENT, CostTable
from cython.cimports.ebl_nlg.chart.derivation import Derivation
from cython.cimports.ebl_nlg.chart.edges import CompiledRule
from cython.cimports.ebl_nlg.chart.limits import ResourceLimiter
from cython.cimports.ebl_nlg.chart.productions import Production
from cython.cimports.ebl_nlg.grammar.signs import Rule, SignReader
from cython.cimports.ebl_nlg.parsing.morphological_analysis import Analysis, MorphologicalAnalyser
from cython.cimports.ebl_nlg.structures.cells import get_cells
from cython.cimports.ebl_nlg.structures.copying import Restrictor
from cython.cimports.ebl_nlg.structures.paths import PATH_LIMIT, PathSet, passes_quick_check
from cython.cimports.ebl_nlg.structures.unifier import Unifier

from ebl_nlg.chart.options import ScoringModel
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parsing.lookup import Stem
from ebl_nlg.structures.quickcheck import QuickCheck

_MAX_CHAIN_LENGTH = cython.declare(cython.int, 40)
_FAILURE_SAMPLING_INTERVAL = cython.declare(cython.uint, 3)
_NO_STEPS: dict[Rule, list[str]] = {}


class Word(NamedTuple):
    """An entry with its lexical rules, between the positions `start` and `end`."""

    derivation: Derivation
    start: int
    end: int


@cython.cfunc
@cython.inline
def _has_slot(slots: bytes, rule: Rule) -> cython.bint:
    """Return True if the bit set `slots` has the daughter of the lexical `rule`."""
    return has_bit(cython.cast(cython.p_ulonglong, get_cells(slots)), rule.first_slot)


@cython.final
@cython.cclass
class _LexicalRule:
    """`reachable_slots` has the slots that the mother can fill, at once or after `plain_rules`."""

    rule: Rule
    production: Production
    is_prefix: cython.bint
    reachable_slots: bytes

    def __init__(self, rule: Rule, is_prefix: bool, plain_rules: list[Rule]) -> None:
        self.rule, self.production, self.is_prefix = (
            rule,
            Production(rule, rule.structure),
            is_prefix,
        )
        reached, remaining = [rule], plain_rules
        slots = 0
        source: Rule
        while reached:
            source = reached.pop()
            slots |= int.from_bytes(source.fillable_slots, "little")
            reached += [other for other in remaining if _has_slot(source.fillable_slots, other)]
            remaining = [
                other for other in remaining if not _has_slot(source.fillable_slots, other)
            ]
        self.reachable_slots = slots.to_bytes(len(rule.fillable_slots), "little")


@cython.final
@cython.cclass
class WordFinder:
    """Derives words from stems. The leaf of each derivation has its `tokens` set."""

    model: Any
    costs: CostTable | None
    reader: SignReader
    mother_restrictor: Restrictor
    analyser: MorphologicalAnalyser
    failure_count: cython.ulonglong
    rules: list[_LexicalRule]
    quick_check: Any
    paths: PathSet
    # For the current stem: its first and last token, and the rules that its tokens name.
    first: Analysis
    last: Analysis
    required_rules: list[Rule]

    def __init__(
        self,
        grammar: Grammar,
        analyser: MorphologicalAnalyser,
        model: ScoringModel | None,
    ) -> None:
        self.model, self.costs = model, model.costs if model else None
        self.reader = grammar.reader
        self.mother_restrictor = grammar.context.settings.mother_restrictor
        self.analyser = analyser
        rules = [rule for rule in grammar.rules if rule.is_lexical]
        plain_rules = [rule for rule in rules if not rule.has_affix]
        affixes = grammar.morphology.affixes
        self.rules = [
            _LexicalRule(rule, rule.has_affix and affixes[rule.name][0] == "prefix", plain_rules)
            for rule in rules
        ]
        self.quick_check = QuickCheck(grammar.context.unifier, grammar.quick_check_paths)

    def build_words(self, stems: list[Stem], limiter: ResourceLimiter) -> list[Word]:
        """Return each word derived from one of `stems` whose orthography matches its tokens."""
        self.quick_check.revise_if_due()
        self.paths = self.quick_check.paths
        words: list[Word] = []
        current_tokens = None
        for entry, structure, forms, tokens in stems:
            if tokens is not current_tokens:
                current_tokens = tokens
                self._read_tokens(tokens, limiter)
            cost = 0.0 if self.model is None else self.model.entry_cost(entry)
            leaf: Derivation = Derivation(entry, (), (forms,), cost, structure)
            leaf.tokens = tokens
            self._add_words(leaf, words, limiter)
        return words

    @cython.cfunc
    def _read_tokens(self, tokens: tuple[Any, ...], limiter: ResourceLimiter) -> object:
        self.first = self.analyser.analyse_token(tokens[0])
        self.last = self.analyser.analyse_token(tokens[len(tokens) - 1])
        if not (self.first.is_complete and self.last.is_complete):
            limiter.record_limit(f"'{self.last.word}' has too many morphological analyses")
        self.required_rules = [rule for token in tokens for rule in token.rules or ()]
        return None

    @cython.cfunc
    def _add_words(self, leaf: Derivation, words: list[Word], limiter: ResourceLimiter) -> object:
        """Append the words that are derived from `leaf` to `words`, shortest derivation first."""
        start, end = leaf.tokens[0].start, leaf.tokens[len(leaf.tokens) - 1].end
        frontier = [(leaf, 0)]
        node: Derivation
        affix_count: cython.int
        for _ in range(_MAX_CHAIN_LENGTH):
            mothers: list[tuple[Derivation, int]] = []
            for node, affix_count in frontier:
                if affix_count >= len(self.required_rules) and self._spells_tokens(node.words[0]):
                    words.append(tuple.__new__(Word, (node, start, end)))
                if limiter.charge_memory(len(node.structure)) and not limiter.check_limits():
                    self._add_mothers(node, affix_count, mothers)
            if not mothers:
                return None
            frontier = mothers
        limiter.record_rule_cycle(frontier[-1][0].sign.name)
        return None

    @cython.cfunc
    def _spells_tokens(self, forms: tuple[str, ...]) -> cython.bint:
        return forms[0] == self.first.word and forms[len(forms) - 1] == self.last.word

    @cython.cfunc
    def _add_mothers(
        self, node: Derivation, affix_count: cython.int, mothers: list[tuple[Derivation, int]]
    ) -> object:
        """Append the result of each rule that applies to `node`, with its affix count.

        A prefix attaches to the first of several words, and any other change to the last. The
        `required_rules` apply in order, and change no form.
        """
        forms: tuple[str, ...] = node.words[0]
        head, tail = forms[0], forms[len(forms) - 1]
        first_steps = last_steps = _NO_STEPS
        if affix_count < len(self.required_rules):
            first_steps = {self.required_rules[affix_count]: [head]}
            last_steps = {self.required_rules[affix_count]: [tail]}
        elif affix_count < self.analyser.max_affix_count:
            first_steps, last_steps = self.first.derived_forms[head], self.last.derived_forms[tail]
        slots = cython.cast(Rule, node.sign).fillable_slots if node.daughters else None
        types = cython.declare(cython.int[PATH_LIMIT])  # type: ignore[valid-type]
        self.paths.read_types(get_cells(node.structure), types)
        candidate: _LexicalRule
        for candidate in self.rules:
            rule: Rule = candidate.rule
            if slots is not None and not _has_slot(slots, rule):
                continue
            steps: dict[Rule, list[str]] = first_steps if candidate.is_prefix else last_steps
            changed_forms = steps.get(rule) if steps else None
            if (changed_forms is None and rule.has_affix) or not self._passes_quick_check(
                candidate, types
            ):
                continue
            if changed_forms is None:
                results = [] if self.analyser.has_irregular_form(tail, rule.name) else [forms]
            elif candidate.is_prefix:
                results = [(form, *forms[1:]) for form in changed_forms]
            else:
                results = [(*forms[:-1], form) for form in changed_forms]
            results = [result for result in results if self._may_spell_tokens(result, candidate)]
            if results:
                self._apply_rule(
                    rule, node, results, affix_count + (changed_forms is not None), mothers
                )
        return None

    @cython.cfunc
    def _passes_quick_check(self, candidate: _LexicalRule, types: cython.p_int) -> cython.bint:
        compiled_rule: cython.pointer[CompiledRule] = candidate.production.get_compiled_rule(
            self.paths, self.reader
        )
        return passes_quick_check(
            self.paths.signature, compiled_rule.constraints, compiled_rule.constraint_count, types
        )

    @cython.cfunc
    def _may_spell_tokens(self, forms: tuple[str, ...], source: _LexicalRule) -> cython.bint:
        """Return False if `forms`, as a result of `source`, needs an affix that it cannot take."""
        if self.required_rules or self._spells_tokens(forms):
            return True
        steps: dict[Rule, list[str]]
        for steps in (
            self.first.derived_forms[forms[0]],
            self.last.derived_forms[forms[len(forms) - 1]],
        ):
            for rule in steps:
                if _has_slot(source.reachable_slots, rule):
                    return True
        return False

    @cython.cfunc
    def _apply_rule(
        self,
        rule: Rule,
        node: Derivation,
        results: list[tuple[str, ...]],
        affix_count: cython.int,
        mothers: list[tuple[Derivation, int]],
    ) -> object:
        """If `rule` unifies with `node`, append a mother with each of the forms in `results`."""
        unifier: Unifier = self.reader.unifier
        unifier.clear()
        mother = unifier.load(rule.structure)
        if not unifier.unify(self.reader.get_daughter(mother, 0), unifier.load(node.structure)):
            self.failure_count += 1
            if self.failure_count % _FAILURE_SAMPLING_INTERVAL == 0:
                self.quick_check.record_failure()
            return None
        structure = unifier.store_uncompacted(mother, self.mother_restrictor)
        if structure is None:
            return None
        cost = node.cost + (
            1.0
            if self.costs is None
            else self.costs.get_local_cost(rule.label, node.sign.label, ABSENT)
        )
        for forms in results:
            mothers.append((Derivation(rule, (node,), (forms,), cost, structure), affix_count))
        return None
