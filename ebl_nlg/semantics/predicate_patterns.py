"""Matching the predicates and regular expressions of transfer rules against MRS predicates."""

import functools
from collections.abc import Collection

from ebl_nlg.semantics.interface import SemanticInterface
from ebl_nlg.semantics.unknown_words import parse_unknown_word
from ebl_nlg.text.perl_regex import find_required_text
from ebl_nlg.text.timed_regex import TimedRegex

REGEX_PREFIX = "~"

_MAX_CACHED_PREDICATES = 50_000
_compile_cached = functools.cache(TimedRegex)


def matches_predicate(pattern: str | None, predicate: str, interface: SemanticInterface) -> bool:
    if pattern is None or pattern == predicate:
        return True
    if pattern.startswith(REGEX_PREFIX):
        return (
            _compile_cached(pattern[1:]).search(_format_for_regex(predicate, interface)) is not None
        )
    return interface.predicates.are_comparable(pattern, predicate)


def _format_for_regex(predicate: str, interface: SemanticInterface) -> str:
    """Return the text of `predicate` that regular expressions are matched against.

    An unknown word includes its part of speech, on which the triggers of its auxiliaries depend.
    """
    if (word := parse_unknown_word(predicate)) and word.part_of_speech:
        predicate = f"_{word.form}_{word.part_of_speech}_unknown"
    return predicate if interface.is_declared else f"{predicate}_rel"


def estimate_generality(pattern: str | None) -> int:
    """Return 0 if `pattern` is a name, 1 for a regular expression, and 2 for the wildcard None."""
    return 2 if pattern is None else pattern.startswith(REGEX_PREFIX)


class PredicatePatterns:
    """An index of patterns. `find_matching(predicate)` returns all that match `predicate`."""

    def __init__(self, patterns: Collection[str | None], interface: SemanticInterface) -> None:
        self._interface = interface
        self._names = {
            pattern for pattern in patterns if pattern and not estimate_generality(pattern)
        }
        self._hierarchical_names = frozenset(interface.predicates.filter_hierarchical(self._names))
        self._wildcards = [None] if None in patterns else []
        self._regexes = [
            (pattern, find_required_text(pattern[1:]))
            for pattern in patterns
            if pattern and estimate_generality(pattern)
        ]
        self.find_matching = functools.lru_cache(_MAX_CACHED_PREDICATES)(self._compute_matching)

    def _compute_matching(self, predicate: str) -> frozenset[str | None]:
        text = _format_for_regex(predicate, self._interface)
        regexes = [
            pattern
            for pattern, required_text in self._regexes
            if required_text in text and _compile_cached(pattern[1:]).search(text)
        ]
        comparable = self._interface.predicates.find_comparable(predicate, self._hierarchical_names)
        return frozenset([*self._wildcards, *regexes, *comparable, *self._names & {predicate}])
