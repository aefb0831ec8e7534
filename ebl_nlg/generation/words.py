# cython: boundscheck=False, infer_types=True
"""Apply lexical and orthographemic rules to lexical edges, up to a fixed point.

Words are *variants* if they differ only in what the restrictor hides, such as their spelling. Rich
morphology multiplies them, so a search takes a few of each, and more only if it needs more results.
"""

from typing import TYPE_CHECKING, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.bitsets import (
    covers_equal,
    covers_overlap,
    has_bit,
    unite_covers,
)
from cython.cimports.ebl_nlg.chart.costs import ABSENT, CostTable
from cython.cimports.ebl_nlg.chart.derivation import Derivation, InitialEdge
from cython.cimports.ebl_nlg.chart.edges import CompiledRule
from cython.cimports.ebl_nlg.chart.limits import ResourceLimiter
from cython.cimports.ebl_nlg.chart.productions import Production
from cython.cimports.ebl_nlg.grammar.signs import Rule
from cython.cimports.ebl_nlg.structures.cells import get_cells
from cython.cimports.ebl_nlg.structures.copying import Restrictor
from cython.cimports.ebl_nlg.structures.paths import PATH_LIMIT, PathSet, passes_quick_check

from ebl_nlg.chart.options import PruningPolicy, Shortcuts
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.morphology import Morphology, Words
from ebl_nlg.structures.quickcheck import QuickCheck

Edges: TypeAlias = list[InitialEdge]
Productions: TypeAlias = list[Production]

OVERREGULAR_COST = 1000.0  # More than any other difference between two derivations.

_MAX_CHAIN_LENGTH = cython.declare(cython.int, 40)
_MAX_WORDS = 20_000
_MAX_UNCHECKED_WORDS = 200  # Fewer words of one chain length are not compared for variants.
_MAX_CACHED_FORMS = 20_000


class Inflector:
    """A cache in front of a grammar's `Morphology`."""

    if TYPE_CHECKING:
        form_cache: dict[tuple[Words, Rule], Words | None]
        suppletion_cache: dict[Words, tuple[str, ...]]

    def __init__(self, morphology: Morphology) -> None:
        self.morphology = morphology
        self.form_cache, self.suppletion_cache = {}, {}

    def select_for(self, word: Derivation) -> "Inflector":
        """Return the inflector of the generic word at the bottom of `word`, or else this one."""
        while word.daughters:
            word = word.daughters[0]
        return self if word.generic_word is None else word.generic_word.inflector

    def inflect(self, words: Words, rule: Rule) -> Words | None:
        """Return the orthography of `words` after `rule`, or None if `rule` does not apply."""
        key = words, rule
        if key not in self.form_cache:
            if len(self.form_cache) > _MAX_CACHED_FORMS:
                self.form_cache.clear()
            self.form_cache[key] = self.morphology.inflect(words, rule.name)
        return self.form_cache[key]

    def find_suppletive_rules(self, words: Words) -> tuple[str, ...]:
        """Return the names of the rules that apply to `words` in place of a regular affix."""
        rules = self.suppletion_cache.get(words)
        if rules is None:
            if len(self.suppletion_cache) > _MAX_CACHED_FORMS:
                self.suppletion_cache.clear()
            rule_names = self.morphology.find_suppletive_rules(words[-1]) if words else ()
            rules = self.suppletion_cache[words] = tuple(rule_names)
        return rules


class WordBuilder:
    def __init__(
        self,
        grammar: Grammar,
        restrictor: Restrictor,
        quick_check: QuickCheck,
        shortcuts: Shortcuts,
    ) -> None:
        self.unifier = grammar.context.unifier
        self.reader = grammar.reader
        self.restrictor = restrictor
        self.quick_check = quick_check
        self.uses_quick_check, self.uses_rule_filter = shortcuts.quick_check, shortcuts.rule_filter
        self.inflector = Inflector(grammar.morphology)

    def apply_lexical_rules(
        self,
        lexical_edges: Edges,
        productions: Productions,
        limiter: ResourceLimiter,
        costs: CostTable | None,
        policy: PruningPolicy | None,
        max_variants: cython.int,
    ) -> Edges:
        """Return `lexical_edges` and the words that `productions` derive, pruned by `policy`.

        Variants beyond the `max_variants` cheapest may be omitted; see `has_omitted_variants`.
        """
        self.has_omitted_variants = False
        self.costs, self.limiter, self.pruning_costs = costs, limiter, None
        if policy is not None:
            self.pruning_costs, self.max_local_cost = policy.pruning_costs, policy.max_local_cost
        words, frontier = list(lexical_edges), lexical_edges
        for _ in range(_MAX_CHAIN_LENGTH):
            start = len(words)
            for word in frontier:
                if len(words) <= _MAX_WORDS and not limiter.check_limits():
                    words += self._derive_words(word, productions)
            frontier = words[start:]
            if not frontier or len(words) > _MAX_WORDS:
                break
            if len(frontier) > _MAX_UNCHECKED_WORDS:
                words[start:] = frontier = self._limit_variants(frontier, max_variants)
        if frontier and not limiter.is_exhausted:
            _record_truncation(frontier[-1].derivation, limiter)
        return words

    def _limit_variants(self, words: Edges, max_variants: cython.int) -> Edges:
        """Return `words` in order, with at most the `max_variants` cheapest of each's variants."""
        variants: dict[tuple[object, ...], list[tuple[float, int]]] = {}
        word: InitialEdge
        for index, word in enumerate(words):
            key = word.derivation.sign, word.structure, word.coverage
            variants.setdefault(key, []).append((word.derivation.cost, index))
        indices = [
            index for group in variants.values() for _, index in sorted(group)[:max_variants]
        ]
        self.has_omitted_variants |= len(indices) < len(words)
        return [words[index] for index in sorted(indices)]

    def _derive_words(self, word: InitialEdge, productions: Productions) -> Edges:
        """Return the result of each of `productions` that applies to `word`."""
        sign, signature = word.derivation.sign, self.unifier.signature
        paths: PathSet = self.quick_check.paths
        types = cython.declare(cython.int[PATH_LIMIT])  # type: ignore[valid-type]
        paths.read_types(get_cells(word.structure), types)
        fillable_slots: cython.p_ulonglong = cython.NULL
        if self.uses_rule_filter and isinstance(sign, Rule):
            fillable_slots = cython.cast(
                cython.p_ulonglong, get_cells(cython.cast(Rule, sign).fillable_slots)
            )
        inflector = self.inflector.select_for(word.derivation)
        suppletive_rules = inflector.find_suppletive_rules(word.derivation.words[0])
        derived_words = []
        production: Production
        for production in productions:
            compiled_rule: cython.pointer[CompiledRule] = production.get_compiled_rule(
                paths, self.reader
            )
            if (
                (not fillable_slots or has_bit(fillable_slots, compiled_rule.key_slot))
                and not covers_overlap(compiled_rule.cover, word.cover)
                and passes_quick_check(
                    signature,
                    compiled_rule.constraints,
                    compiled_rule.constraint_count * self.uses_quick_check,
                    types,
                )
                and (
                    production.rule.name in suppletive_rules
                    or self._is_allowed(compiled_rule.label, sign.label)
                )
            ):
                result = self._apply_rule(production, word)
                if result is not None and not self._is_cyclic(result):
                    derived_words.append(result)
                    self.limiter.charge_memory(len(result.structure))
        if suppletive_rules:
            _penalise_regular_forms(
                [cython.cast(InitialEdge, edge).derivation for edge in derived_words],
                suppletive_rules,
            )
        return derived_words

    def _is_allowed(self, rule: cython.int, daughter: cython.int) -> cython.bint:
        return (
            self.pruning_costs is None
            or self.pruning_costs.get_local_cost(rule, daughter, ABSENT) <= self.max_local_cost
        )

    def _apply_rule(self, production: Production, word: InitialEdge) -> InitialEdge | None:
        unifier, daughter = self.unifier, word.derivation
        orthography = self.inflector.select_for(daughter).inflect(
            daughter.words[0], production.rule
        )
        if orthography is None:
            return None
        unifier.clear()
        root = unifier.load(production.structure)
        if not unifier.unify(self.reader.get_daughter(root, 0), unifier.load(word.structure)):
            self.quick_check.record_failure()
            return None
        structure = unifier.store_uncompacted(root, self.restrictor)
        if structure is None:
            return None
        label = production.rule.label
        cost = (
            1.0
            if self.costs is None
            else self.costs.get_local_cost(label, daughter.sign.label, ABSENT)
        )
        result: InitialEdge = InitialEdge.__new__(InitialEdge)
        result.derivation = Derivation(
            production.rule, (daughter,), (orthography,), daughter.cost + cost
        )
        result.structure, result.source = structure, word
        result.cover = unite_covers(word.cover, production.compiled_rule.cover)
        return result

    def _is_cyclic(self, word: InitialEdge) -> cython.bint:
        """Return True if the rule of `word` has applied earlier in its chain to the same effect."""
        rule, ancestor = word.derivation.sign, word.source
        while ancestor is not None and covers_equal(ancestor.cover, word.cover):
            if ancestor.derivation.sign is rule and self.unifier.subsumes(
                ancestor.structure, word.structure
            ):
                self.limiter.record_rule_cycle(rule.name)
                return True
            ancestor = ancestor.source
        return False


def _record_truncation(last: Derivation, limiter: ResourceLimiter) -> None:
    """Record in `limiter` why rule application stopped at the derivation `last`."""
    chain = [node.sign for node in last.nodes()]
    repeated = [sign for sign in chain if chain.count(sign) > 1]
    if repeated:
        limiter.record_rule_cycle(repeated[0].name)
    else:
        limiter.record_limit(f"the lexical rules make more than {_MAX_WORDS:,} forms of the words")


def _penalise_regular_forms(siblings: list[Derivation], suppletive_rules: tuple[str, ...]) -> None:
    """Add `OVERREGULAR_COST` to regularly affixed `siblings` if one has a suppletive rule."""
    if any([node.sign.name in suppletive_rules for node in siblings]):
        for node in siblings:
            if cython.cast(Rule, node.sign).has_affix and node.sign.name not in suppletive_rules:
                node.cost += OVERREGULAR_COST
