"""A one-line reason why an input has no realisation, from the state of the failed search.

Failures are common in real inputs, so this module runs no further search. `tools.explain` does.
"""

import bisect
import functools
from collections.abc import Iterator

from ebl_nlg.generation.task import GenerationTask
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.mrs import Predication
from ebl_nlg.semantics.vpm import EXTERNAL
from ebl_nlg.text.suggestions import find_similar_names

_LETTERS = "abcdefghijklmnopqrstuvwxyz_+-12"
_NEIGHBOUR_COUNT = 6
_MAX_EDITED_LENGTH = 60
_MAX_LISTED_NAMES = 4


def describe_failure(task: GenerationTask) -> str:
    """Return the reason why `task` has yielded no realisation."""
    grammar, semantics = task.grammar, task.semantics
    for predication in task.candidates.unmatched_eps:
        return describe_unmatched(predication, grammar)
    property_names = grammar.context.variables.mapping.get_property_names(EXTERNAL)
    for variable, properties in semantics.original.variables.items():
        for name, _ in properties:
            if name not in property_names:
                return f"{variable} has {name}, which is none of the grammar's properties"
    coverages = task.forest.get_coverages() if task.forest else set()
    if semantics.full_coverage in coverages:
        return "a phrase covers every EP, but it unifies with no root or has a different MRS"
    max_coverage = max(coverages, key=lambda cover: (cover.bit_count(), cover), default=0)
    uncovered = sorted(
        ep.predicate
        for ep_index, ep in enumerate(semantics.mrs.predications)
        if ~max_coverage >> ep_index & 1
    )
    if not uncovered:
        return "the MRS has no predications"
    return f"the largest phrase that the grammar builds leaves out {format_list(uncovered)}"


def describe_unmatched(predication: Predication, grammar: Grammar) -> str:
    """Return the reason why no entry of `grammar` covers `predication`."""
    predicate = predication.predicate
    if predicate in grammar.lexicon.predicates:
        constant = predication.constant
        with_constant = "" if constant is None else f' with the constant "{constant}"'
        return f"no entry that generation may use realises {predicate}{with_constant} here"
    similar = find_similar_predicates(predicate, grammar)[:3]
    nearest = f". Nearest: {', '.join(similar)}" if similar else ""
    return f"no entry has the predicate {predicate}{nearest}"


def format_list(names: list[str], max_count: int = _MAX_LISTED_NAMES) -> str:
    """Join the first `max_count` of `names` with commas, and append the count of the others."""
    suffix = f" and {len(names) - max_count} more" if len(names) > max_count else ""
    return ", ".join(names[:max_count]) + suffix


def find_similar_predicates(predicate: str, grammar: Grammar) -> list[str]:
    """Return the predicates of the lexicon that resemble `predicate`, most similar first.

    The candidates are those at edit distance 1 and the neighbours in alphabetical order.
    """
    known = grammar.lexicon.predicates
    sorted_predicates = _sort_predicates(known)
    index = bisect.bisect(sorted_predicates, predicate)
    candidates = known.intersection(_generate_single_edits(predicate[:_MAX_EDITED_LENGTH])).union(
        sorted_predicates[max(0, index - _NEIGHBOUR_COUNT) : index + _NEIGHBOUR_COUNT]
    )
    similar = find_similar_names(predicate, candidates, max_count=2 * _NEIGHBOUR_COUNT)
    lemma = predicate.split("_")[:3]
    return sorted(similar, key=lambda other: other.split("_")[:3] != lemma)


@functools.lru_cache(maxsize=2)
def _sort_predicates(predicates: frozenset[str]) -> list[str]:
    return sorted(predicates)


def _generate_single_edits(word: str) -> Iterator[str]:
    """Yield `word` with one deletion, transposition, insertion or substitution."""
    for index in range(len(word) + 1):
        prefix, suffix = word[:index], word[index:]
        yield prefix + suffix[1:]
        yield prefix + suffix[1::-1] + suffix[2:]
        for letter in _LETTERS:
            yield prefix + letter + suffix
            yield prefix + letter + suffix[1:]
