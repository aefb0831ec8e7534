"""Turning one noun phrase of an MRS into a coordination, and back."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

from ebl_nlg.rendering.conventions import load_conventions
from ebl_nlg.rendering.graph import MrsGraph
from ebl_nlg.semantics.mrs import Predication, get_variable_sort


class Attachment(NamedTuple):
    """Where the determiner and modifiers of a noun phrase go when it becomes a list.

    If `is_shared`, they apply to the whole list. Otherwise they stay with the first item, except
    for `moved_modifiers`, the indices of those that go with the last.
    """

    is_shared: bool
    moved_modifiers: tuple[int, ...] = ()


def list_attachments(graph: MrsGraph, head: Predication, can_share: bool) -> Iterator[Attachment]:
    """Yield the attachments for a list in place of `head`. A grammar may realise only some."""
    if get_variable_sort(head.arguments.get("ARG0", "")) != "x":
        return
    if can_share:
        yield Attachment(True)
    # Modifiers that follow the noun go with the last item. Their EPs mostly follow its EP too.
    indices = tuple(range(len(_find_modifiers(graph, head))))
    suffixes = [indices[start:] for start in range(len(indices), -1, -1)]
    for moved in dict.fromkeys([*suffixes, *zip(indices)]):
        yield Attachment(False, moved)


def expand_list(
    graph: MrsGraph,
    head: Predication,
    are_plural: list[bool],
    conjunction: str,
    attachment: Attachment,
) -> list[Predication]:
    """Coordinate `head` with copies of it, one for each of `are_plural`. Return them all."""
    conventions = load_conventions()
    variable, label = head.arguments["ARG0"], head.label
    quantifier, modifiers = graph.find_quantifier(variable), _find_modifiers(graph, head)
    heads = [head, *(_copy_head(graph, head) for _ in are_plural[1:])]
    for item, is_plural in zip(heads[1:], are_plural[1:], strict=True):
        # A name needs its own quantifier, and so does a singular noun: "a chair and an apple".
        is_repeated = head.constant is not None or not (
            attachment.is_shared or is_plural or modifiers
        )
        predicate = quantifier.predicate if quantifier and is_repeated else None
        predicate = predicate or conventions.implicit_quantifier
        graph.add_quantifier(predicate, item.arguments["ARG0"], item.label)

    # The first item gets a new variable and label, and the list keeps those of the noun phrase.
    first = {
        variable: graph.create_variable("x", graph.properties[variable]),
        label: graph.create_variable("h"),
    }
    if attachment.is_shared:
        graph.rename_variables(first, [head])
        graph.add_quantifier(conventions.implicit_quantifier, first[variable], first[label])
    else:
        moved = [modifiers[index] for index in attachment.moved_modifiers]
        retained_eps = [ep for ep in (head, quantifier, *modifiers) if ep and ep not in moved]
        last = {variable: heads[-1].arguments["ARG0"], label: heads[-1].label}
        graph.rename_variables(first, retained_eps)
        graph.rename_variables(last, moved)
        graph.add_quantifier(conventions.implicit_quantifier, variable, label)

    # With "or", the verb keeps the agreement that it has in the example.
    graph.properties[variable] = {"PERS": "3", "NUM": "pl"} if conjunction == "and" else {}
    for item in heads[:-2]:
        rest = graph.create_variable("x")
        left = item.arguments["ARG0"]
        graph.add_ep(conventions.implicit_conjunction, label, ARG0=variable, ARG1=left, ARG2=rest)
        variable, label = rest, graph.create_variable("h")
        graph.add_quantifier(conventions.implicit_quantifier, variable, label)
    left, right = (item.arguments["ARG0"] for item in heads[-2:])
    graph.add_ep(conventions.conjunctions[conjunction], label, ARG0=variable, ARG1=left, ARG2=right)
    return heads


def collapse_list(graph: MrsGraph, first: Predication, last: Predication) -> bool:
    """Replace the coordination of `first` and `last` by `first`. Return False if there is none."""
    conventions = load_conventions()
    left, right = first.arguments["ARG0"], last.arguments["ARG0"]
    for conjunction in graph.eps:
        arguments = conjunction.arguments
        is_conjunction = conjunction.predicate in conventions.conjunctions.values()
        if is_conjunction and (arguments.get("ARG1"), arguments.get("ARG2")) == (left, right):
            break
    else:
        return False
    outer = graph.find_quantifier(arguments["ARG0"])
    is_shared = outer is not None and outer.predicate != conventions.implicit_quantifier
    redundant = graph.find_quantifier(left) if is_shared else outer
    for ep in (conjunction, last, graph.find_quantifier(right), redundant):
        graph.remove_ep(ep)
    names = {arguments["ARG0"]: left, right: left}
    graph.rename_variables(
        names | dict.fromkeys((conjunction.label, last.label), first.label), graph.eps
    )
    return True


def _find_modifiers(graph: MrsGraph, head: Predication) -> list[Predication]:
    """Return the other EPs in the restriction of the variable of `head`."""
    return [ep for ep in graph.eps if ep.label == head.label and ep is not head]


def _copy_head(graph: MrsGraph, head: Predication) -> Predication:
    item = copy.copy(head)
    item.label = graph.create_variable("h")
    item.arguments = {"ARG0": graph.create_variable("x", graph.properties[head.arguments["ARG0"]])}
    graph.eps.append(item)
    return item
