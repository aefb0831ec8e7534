"""The inputs and outputs of a ranker."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs

from ebl_nlg.text.letters import normalise_text


class SearchScores(NamedTuple):
    """How the search that found a candidate ordered it. Lower values are better."""

    position: int  # In the search's order, from 0.
    cost: float  # Of the derivation under the search's model, minus that of the first one.
    default_cost: float  # Of the derivation under the preferences that need no training.


@attrs.frozen
class Candidate:
    """A string with `features` of its derivation, such as rule counts.

    `symbols` is the derivation as a sequence of node labels. `search` is used only if every
    candidate of a list has it.
    """

    text: str
    features: Mapping[str, float] = attrs.Factory(dict)
    symbols: tuple[str, ...] = ()
    search: SearchScores | None = None


def has_search_scores(candidates: Sequence[Candidate]) -> bool:
    return all(candidate.search is not None for candidate in candidates)


def sort_candidates(candidates: Sequence[Candidate | str]) -> tuple[Candidate, ...]:
    """Wrap plain strings and sort by text, so that the order of `candidates` has no effect."""
    wrapped = (Candidate(item) if isinstance(item, str) else item for item in candidates)
    return tuple(sorted(wrapped, key=lambda candidate: normalise_text(candidate.text)))


@attrs.frozen
class Example:
    """A reference `text`, the generator's `candidates` for it, and the preceding turns.

    An example without candidates still trains the language models. `symbols` is the derivation of
    `text`, if it is known.
    """

    text: str
    candidates: tuple[Candidate, ...] = attrs.field(default=(), converter=sort_candidates)
    context: Sequence[str] = ()
    symbols: tuple[str, ...] = ()


@attrs.frozen
class Scored:
    """A string, its score, and the feature values that the score is a weighted sum of."""

    text: str
    score: float
    features: Mapping[str, float]


def has_context(turns: Sequence[str]) -> bool:
    return any(map(str.strip, get_last_two_turns(turns)))


def get_last_two_turns(turns: Sequence[str]) -> tuple[str, str]:
    """Return the context and the message: the last two of `turns`, padded with empty strings."""
    if isinstance(turns, str):
        turns = [turns]
    context, message = ["", "", *turns][-2:]
    return context, message
