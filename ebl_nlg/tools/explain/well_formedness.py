"""Deviations of an MRS from the well-formedness conditions of Copestake et al. (2005).

Some grammars deviate too, so each finding is a hypothesis until one of its edits generates.
"""

import itertools
from collections.abc import Iterator

from ebl_nlg.generation.failure_reasons import format_list
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.mrs import get_variable_sort
from ebl_nlg.tools.explain import edits
from ebl_nlg.tools.explain.edits import BODY, INTRINSIC, RESTRICTION, format_predication
from ebl_nlg.tools.explain.findings import Finding
from ebl_nlg.tools.explain.graph import MrsGraph

_MAX_EDITS = 4


def propose_hypotheses(graph: MrsGraph, grammar: Grammar) -> Iterator[Finding]:
    """Yield a finding for each well-formedness violation in `graph`, most probable cause first."""
    yield from _find_duplicate_arg0s(graph)
    yield from _find_invalid_qeqs(graph)
    yield from _find_missing_qeqs(graph)
    yield from _find_dangling_arguments(graph)
    yield from _find_misattached_quantifiers(graph)
    yield from _find_unbound_variables(graph, grammar)
    yield from _find_unreachable_labels(graph)
    yield from _find_wrong_index(graph)
    yield from _find_unused_nouns(graph)
    yield from find_disconnected_eps(graph)


def find_disconnected_eps(graph: MrsGraph) -> Iterator[Finding]:
    """Yield a finding for each group of EPs that shares no variable with the other EPs."""
    for eps in graph.find_disconnected_parts():
        variables = dict.fromkeys(
            name
            for ep in eps
            for role, name in ep.arguments.items()
            if role not in (RESTRICTION, BODY)
        ) or {eps[0].label: None}
        predicates = [format_predication(ep) for ep in eps]
        message = (
            f"{format_list(predicates)} {'is' if len(eps) == 1 else 'are'} disconnected: "
            f"no other EP has {format_list(list(variables))}"
        )
        culprits = (*(ep.predicate for ep in eps), *variables)
        yield Finding("input", message, culprits, [edits.drop_predications(graph.mrs, eps)])


def list_quantifiers(grammar: Grammar) -> list[str]:
    """Return the quantifiers of rules, most frequent first, then of entries, shortest first."""
    from_rules = [
        predicate
        for rule in grammar.rules
        for predicate, _, roles in rule.relations
        if RESTRICTION in dict(roles)
    ]
    from_entries = [name for name in grammar.lexicon.predicates if name.endswith("_q")]
    from_rules.sort(key=from_rules.count, reverse=True)
    return list(
        dict.fromkeys([*from_rules, *sorted(from_entries, key=lambda name: (len(name), name))])
    )


def _find_duplicate_arg0s(graph: MrsGraph) -> Iterator[Finding]:
    for group in (graph.quantifiers, graph.non_quantifiers):
        for first, second in itertools.combinations(group, 2):
            variable = first.arguments.get(INTRINSIC)
            if variable and variable == second.arguments.get(INTRINSIC):
                duplicates = "quantifiers" if group is graph.quantifiers else "EPs with it as ARG0"
                message = (
                    f"{variable} has two {duplicates}: "
                    f"{format_predication(first)} and {format_predication(second)}"
                )
                candidate_edits = [
                    edits.set_role(graph.mrs, ep, INTRINSIC, name)
                    for ep in (first, second)
                    if group is graph.quantifiers
                    for lower in graph.get_predications_under(ep.arguments[RESTRICTION])
                    if (name := lower.arguments.get(INTRINSIC, variable)) != variable
                ]
                candidate_edits += [edits.drop_predication(graph.mrs, ep) for ep in (second, first)]
                culprits = variable, first.predicate, second.predicate
                yield Finding("input", message, culprits, candidate_edits)


def _find_invalid_qeqs(graph: MrsGraph) -> Iterator[Finding]:
    mrs = graph.mrs
    for link in mrs.hcons:
        high, relation, low = link
        targets = graph.eps_by_label.get(low, ())
        if all(RESTRICTION in ep.arguments for ep in targets):
            new_links = [(high, relation, label) for label in graph.find_label_candidates(high)]
            cause = f"{low} is the label of {'a quantifier' if targets else 'no EP'}"
            culprit = low
        elif high != mrs.top and not graph.use_counts[high]:
            new_links = [(hole, relation, low) for hole in _list_unconstrained_holes(graph)]
            cause = f"{high} is neither the top nor an argument"
            culprit = high
        else:
            continue
        candidate_edits = [
            edits.set_link(mrs, link, new_link) for new_link in (*new_links[:_MAX_EDITS], None)
        ]
        yield Finding("input", f"in {' '.join(link)}, {cause}", (culprit,), candidate_edits)


def _list_unconstrained_holes(graph: MrsGraph) -> list[str]:
    handles = [graph.mrs.top, *(name for _, role, name in graph.arguments if role != BODY)]
    return [
        name
        for name in dict.fromkeys(handles)
        if name and get_variable_sort(name) == "h"
        if name not in graph.qeq_targets and name not in graph.eps_by_label
    ]


def _find_missing_qeqs(graph: MrsGraph) -> Iterator[Finding]:
    for hole in _list_unconstrained_holes(graph):
        labels = graph.find_label_candidates(hole)[:_MAX_EDITS]
        description = (
            f"the top, {hole}," if hole == graph.mrs.top else graph.describe_variable(hole)
        )
        target = f", such as {graph.describe_variable(labels[0])}" if labels else ""
        candidate_edits = [
            edits.set_link(graph.mrs, None, (hole, "qeq", label)) for label in labels
        ]
        yield Finding(
            "input", f"no qeq ties {description} to a label{target}", (hole,), candidate_edits
        )


def _find_dangling_arguments(graph: MrsGraph) -> Iterator[Finding]:
    for ep, role, name in graph.arguments:
        sort = get_variable_sort(name)
        if (
            sort in ("x", "e")
            and name not in graph.eps_by_arg0
            and name not in graph.bound_variables
        ):
            candidates = graph.find_argument_candidates(ep, sort)[:_MAX_EDITS]
            candidate_edits = [
                edits.set_role(graph.mrs, ep, role, candidate) for candidate in (*candidates, None)
            ]
            message = (
                f"the {role} of {format_predication(ep)} is {name}, which is the ARG0 of no EP"
            )
            yield Finding("input", message, (ep.predicate, role, name), candidate_edits)


def _find_misattached_quantifiers(graph: MrsGraph) -> Iterator[Finding]:
    mrs = graph.mrs
    for ep in graph.quantifiers:
        variable = ep.arguments.get(INTRINSIC, "nothing")
        hole = ep.arguments[RESTRICTION]
        nouns = graph.eps_by_arg0.get(variable, [])
        restriction = graph.get_predications_under(hole)
        restriction_variables = [lower.arguments.get(INTRINSIC) for lower in restriction]
        candidate_edits = [
            edits.set_role(mrs, ep, INTRINSIC, name)
            for name in restriction_variables
            if name and name[0] == "x"
        ]
        if not nouns:
            candidate_edits += [
                edits.set_role(mrs, noun, INTRINSIC, variable) for noun in restriction
            ]
            message = f"{format_predication(ep)} binds {variable}, which is the ARG0 of no other EP"
            yield Finding("input", message, (ep.predicate, variable), candidate_edits)
        elif variable not in restriction_variables and hole in graph.qeq_targets:
            low, label = graph.qeq_targets[hole], nouns[0].label
            link = next(link for link in mrs.hcons if link[0] == hole)
            candidate_edits = [edits.set_link(mrs, link, (hole, link[1], label))]
            candidate_edits.insert(
                label not in graph.unreachable_labels or not restriction,
                edits.set_label(mrs, nouns[0], low),
            )
            message = (
                f"the RSTR of {format_predication(ep)}, {hole}, "
                f"leads to {graph.describe_variable(low)}, "
                f"but the noun of {variable} has the label {graph.describe_variable(label)}"
            )
            yield Finding("input", message, (ep.predicate, hole, low, label), candidate_edits)


def _find_unbound_variables(graph: MrsGraph, grammar: Grammar) -> Iterator[Finding]:
    unbound = [
        name
        for name in graph.eps_by_arg0
        if get_variable_sort(name) == "x" and name not in graph.bound_variables
    ]
    quantifiers = list_quantifiers(grammar) if unbound else []
    for name in unbound if quantifiers else ():
        noun = graph.eps_by_arg0[name][0]
        ranked = sorted(quantifiers, key=lambda other: not other.startswith(noun.predicate))
        candidate_edits = [edits.add_quantifier(graph.mrs, noun, other) for other in ranked[:10]]
        message = f"no quantifier binds {graph.describe_variable(name)}"
        yield Finding("input", message, (name, noun.predicate), candidate_edits)


def _find_unreachable_labels(graph: MrsGraph) -> Iterator[Finding]:
    mrs = graph.mrs
    for label in graph.unreachable_labels:
        eps = graph.eps_by_label[label]
        heads = [
            head
            for ep in eps
            for argument in ep.arguments.values()
            for head in graph.eps_by_arg0.get(argument, ())
        ]
        heads += [
            ep
            for ep, _, argument in graph.arguments
            if graph.eps_by_arg0.get(argument, [None])[0] in eps
        ]
        labels = dict.fromkeys(head.label for head in heads if head.label != label)
        candidate_edits = [edits.set_label(mrs, eps[0], other) for other in labels if len(eps) == 1]
        shared_target_links = [
            link for link in mrs.hcons if [*graph.qeq_targets.values()].count(link[2]) > 1
        ]
        top_links = [link for link in mrs.hcons if link[0] == mrs.top]
        candidate_edits += [
            edits.set_link(mrs, link, (*link[:2], label))
            for link in (*shared_target_links, *top_links)
        ]
        message = (
            f"nothing leads to the label {graph.describe_variable(label)}, and no head shares it"
        )
        yield Finding("input", message, (label, eps[0].predicate), candidate_edits)


def _find_wrong_index(graph: MrsGraph) -> Iterator[Finding]:
    index = graph.mrs.index
    candidates = graph.find_index_candidates()
    if (
        index
        and candidates
        and (index not in candidates or (index != candidates[0] and not graph.use_counts[index]))
    ):
        candidate_edits = [edits.set_index(graph.mrs, name) for name in candidates if name != index]
        message = (
            f"INDEX is {graph.describe_variable(index)}, "
            f"but the top leads to {graph.describe_variable(candidates[0])}"
        )
        yield Finding("input", message, ("INDEX", index), candidate_edits[:_MAX_EDITS])


def _find_unused_nouns(graph: MrsGraph) -> Iterator[Finding]:
    for name, (noun, *_) in graph.eps_by_arg0.items():
        modifiers = [
            ep for ep, _, argument in graph.arguments if argument == name and ep.label == noun.label
        ]
        if get_variable_sort(name) == "x" and graph.use_counts[name] == len(modifiers):
            slots = [
                (ep, role, current)
                for ep, role, current in graph.arguments
                if get_variable_sort(current) != "h" and ep.label != noun.label
                if current not in graph.eps_by_arg0 or graph.use_counts[current] > 1
            ]
            slots.sort(key=lambda slot: slot[2] in graph.eps_by_arg0)
            candidate_edits = [
                edits.set_role(graph.mrs, ep, role, name) for ep, role, _ in slots[:8]
            ]
            message = (
                f"{graph.describe_variable(name)} is not an argument of anything outside its phrase"
            )
            yield Finding("input", message, (name, noun.predicate), candidate_edits)
