"""Spelling suggestions for names that are not defined."""

from collections.abc import Iterable
lazy from difflib import get_close_matches

# Accepts one substitution in three characters (ratio 0.667). Rejects predicates such as
# `_hen_n_1` and `_fox_n_1`, which share only their affixes (0.625).
_MIN_SIMILARITY = 0.65
_MAX_SUGGESTION_SEARCHES = 20


def find_similar_names(name: str, known: Iterable[str], max_count: int = 3) -> list[str]:
    """Return up to `max_count` names in `known` that resemble `name`, most similar first."""
    return get_close_matches(name, known, n=max_count, cutoff=_MIN_SIMILARITY)


def format_suggestions(name: str, known: Iterable[str]) -> str:
    """Return ". Nearest: ..." with the names in `known` that resemble `name`, or "" if none do."""
    similar_names = find_similar_names(name, known)
    return f". Nearest: {', '.join(similar_names)}" if similar_names else ""


class LimitedSuggester:
    """Calls `format_suggestions` for at most `_MAX_SUGGESTION_SEARCHES` distinct names.

    Each search is slow, and one missing file can leave thousands of names undefined.
    """

    def __init__(self, known: Iterable[str]) -> None:
        self._known = known
        self._suggestions: dict[str, str] = {}

    def format_suggestions(self, name: str) -> str:
        if name not in self._suggestions and len(self._suggestions) < _MAX_SUGGESTION_SEARCHES:
            self._suggestions[name] = format_suggestions(name, self._known)
        return self._suggestions.get(name, "")
