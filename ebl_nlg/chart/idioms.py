"""The idiom check: an idiomatic predicate must occur with the rest of its idiom."""

from functools import cached_property, lru_cache

from ebl_nlg.chart.derivation import Derivation, DerivationReconstructor
from ebl_nlg.grammar.core import IDIOMS
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.patterns import TransferRule
from ebl_nlg.semantics.predicate_patterns import PredicatePatterns

_IDIOMATIC_SUFFIXES = ("_i", "-i")  # The convention for such senses in DELPH-IN grammars.
_MAX_MATCHES = 50
_RULE_CACHE_SIZE = 10_000


class IdiomChecker:
    def __init__(self, grammar: Grammar, reconstructor: DerivationReconstructor) -> None:
        self._grammar, self._reconstructor = grammar, reconstructor
        self._get_rules = lru_cache(_RULE_CACHE_SIZE)(self._build_rules)
        self._is_enabled = bool(grammar.config.get_words(IDIOMS))
        self._non_idiom_roots = grammar.get_roots(grammar.config.get_words("non-idiom-root"))

    @cached_property
    def _records(self) -> dict[str | None, list[object]]:
        """The records of the idiom rules, by the predicate of their first relation."""
        records: dict[str | None, list[object]] = {}
        for record in self._grammar.image.load_value(IDIOMS):
            for first_relation in record["match"][0][:1]:
                records.setdefault(first_relation[0], []).append(record)
        return records

    @cached_property
    def _patterns(self) -> PredicatePatterns:
        return PredicatePatterns(self._records, self._grammar.context.interface)

    def _build_rules(self, predicate: str) -> list[TransferRule]:
        """Return the idiom rules whose first relation matches `predicate`."""
        patterns = self._patterns.find_matching(predicate)
        return [TransferRule(record) for pattern in patterns for record in self._records[pattern]]

    def find_unlicensed_predicates(self, mrs: Mrs, derivation: Derivation) -> list[str]:
        """Return the idiomatic predicates of `mrs` that no idiom rule matches. Clears the arena.

        Return an empty list if `derivation` unifies with the root for non-idioms.
        """
        if not self._is_enabled:
            return []
        unlicensed = [ep for ep in mrs.predications if ep.predicate.endswith(_IDIOMATIC_SUFFIXES)]
        if not unlicensed or (
            self._reconstructor.build_structure(derivation)
            and self._matches_non_idiom_root(derivation.structure)
        ):
            return []
        matcher = self._grammar.context.pattern_matcher
        matcher.set_mrs(mrs)
        for rule in {*self._get_rules(ep.predicate) for ep in mrs.predications}:
            for match in matcher.find_matches(rule, _MAX_MATCHES):
                unlicensed = [ep for ep in unlicensed if ep not in match.predications]
        return [ep.predicate for ep in unlicensed]

    def build_notes(self, mrs: Mrs, derivation: Derivation) -> tuple[str, ...]:
        """Return a warning if `mrs` has an incomplete idiom. Generation still realises it."""
        predicates = self.find_unlicensed_predicates(mrs, derivation)
        return (
            (f"no idiom of the grammar accounts for {', '.join(predicates)}",) if predicates else ()
        )

    def _matches_non_idiom_root(self, structure: bytes) -> bool:
        are_unifiable = self._grammar.context.unifier.are_unifiable
        return any(are_unifiable(root.structure, structure) for root in self._non_idiom_roots)
