"""Changing the tense, polarity and sentence force of an MRS's main clause."""

import re
from collections.abc import Iterator
from typing import Literal

from ebl_nlg.api.parser import Parser
from ebl_nlg.errors import PatternError
from ebl_nlg.rendering.conventions import load_conventions
from ebl_nlg.rendering.graph import MrsGraph
from ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort

type Tense = Literal["past", "present", "future"]


def get_force(mrs: Mrs) -> str | None:
    """Return the SF of the index of `mrs`: "prop", "ques" or "comm"."""
    return dict(mrs.variables.get(mrs.index or "", ())).get("SF")


def has_tensed_negation(parser: Parser) -> bool:
    """Return True if the grammar's negation, and not the verb, has the event of its clause."""
    conventions = load_conventions()
    return any(
        ep.predicate == conventions.negation and ep.arguments.get("ARG0") == reading.mrs.index
        for reading in parser.parse(conventions.negative_sentence).readings
        for ep in reading.mrs.predications
    )


def set_tense(mrs: Mrs, tense: Tense) -> Mrs:
    graph = MrsGraph(mrs)
    for event in _find_clause_events(graph):
        graph.properties[event]["TENSE"] = load_conventions().tenses[tense]
    return graph.build_mrs()


def list_questions(mrs: Mrs) -> list[Mrs]:
    """Return the ways to make `mrs` a question: grammars differ in which events show the force."""
    clause_events = _find_clause_events(MrsGraph(mrs))
    index = {mrs.index} if mrs.index and _is_event(mrs.index) else set()
    questions = []
    for events in dict.fromkeys(map(frozenset, (index | clause_events, index, clause_events))):
        graph = MrsGraph(mrs)
        # Before an inverted auxiliary, a fronted modifier is not marked as the focus.
        graph.icons = [constraint for constraint in graph.icons if not _is_event(constraint[2])]
        for event in clause_events | index:
            graph.properties[event].pop("SF", None)
        for event in events:
            graph.properties[event]["SF"] = "ques"
        questions.append(graph.build_mrs())
    return questions


def list_negations(mrs: Mrs, is_tensed: bool) -> list[Mrs]:
    """Return `mrs` with a negation above its verb, and then below it if that is a modal.

    A negative `mrs` is returned unchanged. With `is_tensed`, the upper negation takes over the
    verb's event. The EPs of `mrs` keep their indices.
    """
    graph = MrsGraph(mrs)
    main_eps = list(_iterate_main_eps(graph, graph.top))
    verb = next((ep for ep in main_eps if _is_tensed(graph, ep.arguments.get("ARG0"))), None)
    if verb is None:
        raise PatternError("the pattern has no finite verb to negate")
    complement = graph.find_scoped_eps(verb.arguments.get("ARG1", ""))
    if any(ep.predicate == load_conventions().negation for ep in (*main_eps, *complement)):
        return [mrs]
    event = verb.arguments["ARG0"]
    negations = [_insert_negation(mrs, verb.label, event if is_tensed else None)]
    if is_tensed:  # A word such as "isn't" leaves the verb's own event without properties.
        graph = MrsGraph(negations[0])
        graph.properties[event] = {}
        negations.insert(0, graph.build_mrs())
    return negations + [_insert_negation(mrs, ep.label, None) for ep in complement[:1]]


def _find_clause_events(graph: MrsGraph) -> set[str]:
    variables = [
        graph.index,
        *(ep.arguments.get("ARG0") for ep in _iterate_main_eps(graph, graph.top)),
    ]
    events = {variable for variable in variables if variable and _is_tensed(graph, variable)}
    if not events or any(graph.properties[event].get("SF") == "comm" for event in events):
        raise PatternError("a command or a fragment has no other tense, and no question form")
    return events


def _iterate_main_eps(graph: MrsGraph, handle: str) -> Iterator[Predication]:
    """Yield the EPs of the main clauses below `handle`, through adverbs and conjunctions."""
    conventions = load_conventions()
    for ep in graph.find_scoped_eps(handle):
        yield ep
        if not re.search(conventions.verb_predicate_pattern, ep.predicate):
            is_conjunction = re.search(conventions.conjunction_predicate_pattern, ep.predicate)
            for role in ("ARG1", "ARG2") if is_conjunction else ("ARG1",):
                if role in ep.arguments and ep.arguments[role] != ep.label:
                    yield from _iterate_main_eps(graph, ep.arguments[role])


def _is_event(variable: str) -> bool:
    return get_variable_sort(variable) == "e"


def _is_tensed(graph: MrsGraph, variable: str | None) -> bool:
    return graph.properties.get(variable or "", {}).get("TENSE", "untensed") != "untensed"


def _insert_negation(mrs: Mrs, label: str, clause_event: str | None) -> Mrs:
    """Put a negation above `label`. Its event takes the role of `clause_event`, if there is one."""
    conventions, graph = load_conventions(), MrsGraph(mrs)
    own_label = graph.create_variable("h")
    names = {label: own_label}
    event = graph.create_variable("e", graph.properties[clause_event] if clause_event else {})
    if clause_event:
        graph.properties[clause_event].pop("SF", None)
        graph.icons = [
            (event if left == clause_event and _is_event(right) else left, kind, right)
            for left, kind, right in graph.icons
        ]
        graph.index = event if graph.index == clause_event else graph.index
        names[clause_event] = event
    outside = [
        ep
        for ep in graph.eps
        if re.search(conventions.address_predicate_pattern, ep.predicate)
        or label in ep.arguments.values()
    ]
    graph.rename_variables(names, outside)
    graph.qeqs = {high: own_label if low == label else low for high, low in graph.qeqs.items()}
    graph.add_ep(conventions.negation, own_label, ARG0=event, ARG1=graph.create_hole(label))
    return graph.build_mrs()
