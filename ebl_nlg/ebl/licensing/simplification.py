"""Simpler variants of an MRS, one of which a controlled language may have a sentence for."""

import copy
from collections.abc import Iterator

from ebl_nlg.grammar.conventions import get_controlled_language_setting as get_setting
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort


def simplify_mrs(mrs: Mrs, grammar: Grammar) -> Iterator[Mrs]:
    """Yield `mrs` without its ICONS, without one marked property, and without one modifier."""
    if mrs.icons:
        variant = copy.copy(mrs)
        variant.icons = []
        yield variant
    yield from _remove_each_property(mrs, grammar)
    yield from _remove_each_modifier(mrs)


def _remove_each_property(mrs: Mrs, grammar: Grammar) -> Iterator[Mrs]:
    """Remove each property of an event, such as voice or aspect, that the VPM has a default for."""
    get_constraint = grammar.context.variables.get_constraint
    for variable, properties in mrs.variables.items():
        if get_variable_sort(variable) != "e":
            continue
        for removed in properties:
            remaining = tuple(pair for pair in properties if pair != removed)
            old, new = (get_constraint("e", pairs).structure for pairs in (properties, remaining))
            is_marked = not grammar.context.unifier.subsumes(new, old)
            if is_marked and removed[0] != get_setting("tense-property"):
                variant = copy.copy(mrs)
                variant.variables = mrs.variables | {variable: remaining}
                yield variant


def _remove_each_modifier(mrs: Mrs) -> Iterator[Mrs]:
    """Remove each EP that shares another's label, with the EPs that only it connects."""
    for modifier in mrs.predications:
        others = [ep for ep in mrs.predications if ep is not modifier]
        is_head = modifier.arguments.get("ARG0") == mrs.index or "ARG1" not in modifier.arguments
        if is_head or all(ep.label != modifier.label for ep in others):
            continue
        variant = copy.copy(mrs)
        variables = _find_connected_variables(mrs, others)
        variant.predications = [ep for ep in others if ep.label in variables]
        variant.variables = {
            name: mrs.variables[name] for name in mrs.variables if name in variables
        }
        variant.hcons, variant.icons = (
            [link for link in links if {link[0], link[2]} <= variables]
            for links in (mrs.hcons, mrs.icons)
        )
        yield variant


def _find_connected_variables(mrs: Mrs, predications: list[Predication]) -> set[str | None]:
    groups: list[set[str | None]] = [{ep.label, *ep.arguments.values()} for ep in predications]
    groups += [{high, low} for high, _, low in mrs.hcons]
    connected = {mrs.top, mrs.index}
    while adjacent := [group for group in groups if group & connected and group - connected]:
        connected.update(*adjacent)
    return connected
