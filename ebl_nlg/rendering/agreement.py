"""Agreement in number that English grammars do not enforce: predicate nouns, and "it"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ebl_nlg.rendering.conventions import load_conventions
from ebl_nlg.rendering.graph import MrsGraph, set_predicate
from ebl_nlg.semantics.mrs import Predication, get_variable_sort

_NUMBERS = ("sg", "pl")


class Agreement(NamedTuple):
    """`variable` has the number of the slot at `slot_index`.

    If `is_indefinite`, it has "a" in the singular and no determiner in the plural.
    """

    slot_index: int
    variable: str
    is_indefinite: bool


def find_agreements(
    graph: MrsGraph, slot_index: int, variable: str, is_plural: bool
) -> Iterator[Agreement]:
    """Yield an agreement for each noun or pronoun that has the number of `variable`."""
    conventions = load_conventions()
    for noun in _find_predicate_nouns(graph, variable):
        own_variable = noun.arguments["ARG0"]
        quantifier = graph.find_quantifier(own_variable)
        if quantifier is None or graph.properties[own_variable].get("NUM") != _NUMBERS[is_plural]:
            continue
        is_bare = quantifier.predicate == conventions.implicit_quantifier
        if is_plural or not is_bare:  # A mass noun has no plural.
            is_indefinite = is_bare or quantifier.predicate == conventions.indefinite_article
            yield Agreement(slot_index, own_variable, is_indefinite)
    for pronoun in _find_neuter_anaphors(graph, variable):
        yield Agreement(slot_index, pronoun.arguments["ARG0"], False)


def set_indefinite_determiner(graph: MrsGraph, variable: str, is_plural: bool) -> None:
    conventions = load_conventions()
    if quantifier := graph.find_quantifier(variable):
        plural, singular = conventions.implicit_quantifier, conventions.indefinite_article
        set_predicate(quantifier, plural if is_plural else singular)


def is_noun(ep: Predication) -> bool:
    pattern = load_conventions().noun_predicate_pattern
    return "ARG0" in ep.arguments and re.search(pattern, ep.predicate) is not None


def _find_predicate_nouns(graph: MrsGraph, subject: str) -> Iterator[Predication]:
    """Yield the nouns that are predicated of `subject`, except those that a numeral counts."""
    conventions = load_conventions()
    counted = {
        ep.arguments.get("ARG1")
        for ep in graph.eps
        if ep.predicate in conventions.counting_predicates
    }
    complements = {
        ep.arguments.get("ARG2")
        for ep in graph.eps
        if re.search(conventions.predicative_pattern, ep.predicate)
        and _resolve_subject(graph, ep.arguments.get("ARG1", "")) == subject
    }
    return (ep for ep in graph.eps if is_noun(ep) and ep.arguments["ARG0"] in complements - counted)


def _resolve_subject(graph: MrsGraph, variable: str) -> str:
    """Return `variable`, or if it is an event, the last of its arguments that is an instance."""
    if get_variable_sort(variable) != "e":
        return variable
    instances = [
        name
        for ep in graph.eps
        if ep.arguments.get("ARG0") == variable
        for _, name in sorted(ep.arguments.items())
        if get_variable_sort(name) == "x"
    ]
    return instances[-1] if instances else variable


def _find_neuter_anaphors(graph: MrsGraph, antecedent: str) -> Iterator[Predication]:
    """Yield each "it" or "its" before which the only singular noun is that of `antecedent`.

    In the antecedent's own clause, "it" refers to something else: "add the chair to it".
    """
    singular_nouns = set()
    for ep in graph.eps:
        variable = ep.arguments.get("ARG0", "")
        properties = graph.properties.get(variable, {})
        if is_noun(ep) and properties.get("NUM") == "sg":
            singular_nouns.add(variable)
        elif (
            ep.predicate == load_conventions().pronoun
            and properties.get("GEND") == "n"
            and singular_nouns == {antecedent}
            and _find_events(graph, variable).isdisjoint(_find_events(graph, antecedent))
        ):
            yield ep


def _find_events(graph: MrsGraph, variable: str) -> set[str]:
    """Return the events of which `variable` is an argument, directly or through a preposition."""
    return {
        name
        for ep in graph.eps
        if variable in ep.arguments.values()
        for name in ep.arguments.values()
        if get_variable_sort(name) == "e"
    }
