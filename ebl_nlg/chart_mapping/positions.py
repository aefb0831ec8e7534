"""A rule's positional constraints, such as `I1<I2, O1@I1, O1@I2`.

`<` means "immediately precedes" and `<<` "precedes". `@` means "covers" between matched items, and
gives an output its span. `^` and `$` are the start and the end of the lattice. A *point* is an
index into the vertices of a match: `2 * n` is the start of matched item n and `2 * n + 1` its end.
The lattice's start and end follow, then the new vertices.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

type Relation = tuple[str, str, str]

_OPERATOR = re.compile(r"(<<|>>|[<>@])")


class Condition(NamedTuple):
    """Requires two points to be the same vertex or, with `allows_gap`, connected by a path."""

    first: int
    second: int
    allows_gap: bool = False


class Positions(NamedTuple):
    conditions: list[Condition]
    outputs: list[tuple[int, int]]  # The points where each output starts and ends.
    new_vertex_count: int


def read_positions(text: str, matched: list[str], outputs: list[str]) -> Positions:
    """Parse `text` over the item names in `matched` and `outputs`. Raise ValueError if invalid."""
    starts = {name: 2 * index for index, name in enumerate(matched)} | {"$": 2 * len(matched) + 1}
    ends = {name: 2 * index + 1 for index, name in enumerate(matched)} | {"^": 2 * len(matched)}
    relations = list(_parse_relations(text, {*starts, *ends, *outputs}))
    conditions = []
    for left, operator, right in relations:
        if left not in outputs and right not in outputs:
            if operator == "@":
                conditions.append(Condition(starts[left], starts[right], True))
                conditions.append(Condition(ends[right], ends[left], True))
            else:
                conditions.append(Condition(ends[left], starts[right], operator == "<<"))

    sorted_names = sorted(matched, key=lambda name: len(_find_predecessors(name, relations)))
    anchors = {
        output: [
            name
            for name in sorted_names
            if {(output, "@", name), (name, "@", output)} & {*relations}
        ]
        for output in outputs
    }
    for output in outputs:
        spanned = (
            anchors[output] or [name for name in sorted_names if name[0] == "I"] or sorted_names
        )
        starts[output], ends[output] = starts[spanned[0]], ends[spanned[-1]]
    first_new_point = point = 2 * len(matched) + 2
    for left, _, right in (relation for relation in relations if relation[1] == "<"):
        if left in outputs and right in outputs:
            if not anchors[left] or not anchors[right] or {*anchors[left]} & {*anchors[right]}:
                ends[left] = starts[right] = point
                point += 1
        elif left in outputs:
            ends[left] = starts[right]
        elif right in outputs:
            starts[right] = ends[left]
    return Positions(
        conditions, [(starts[output], ends[output]) for output in outputs], point - first_new_point
    )


def _parse_relations(text: str, names: set[str]) -> Iterator[Relation]:
    for clause in filter(None, "".join(text.upper().split()).split(",")):
        fields = _OPERATOR.split(clause)
        if len(fields) < 3 or not names.issuperset(fields[::2]):
            raise ValueError(
                f"the position constraint '{clause}' does not relate items of the rule"
            )
        for left, operator, right in zip(fields[:-1:2], fields[1::2], fields[2::2], strict=True):
            if ">" in operator:
                left, operator, right = right, operator.replace(">", "<"), left
            if left == "$" or right == "^" or (operator == "@" and {left, right} & {"^", "$"}):
                raise ValueError(
                    f"the position constraint '{clause}' refers to a point outside the lattice"
                )
            yield left, operator, right


def _find_predecessors(name: str, relations: list[Relation]) -> list[str]:
    """Return `name` and all items that transitively precede it in `relations`."""
    predecessors = [name]
    for successor in predecessors:
        predecessors += [
            left
            for left, operator, right in relations
            if operator != "@" and right == successor and left not in predecessors
        ]
    return predecessors
