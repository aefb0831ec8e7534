# cython: language_level=3, infer_types=True
"""MRS isomorphism, by colour refinement and individualisation (McKay and Piperno 2014).

It needs no grammar. Variable names, the order of EPs and constraints, and spans are ignored.
"""

from collections import Counter
from collections.abc import Hashable
from typing import TypeAlias

import cython
from cython.cimports.ebl_nlg.semantics.mrs import Mrs, get_variable_sort

_Colouring: TypeAlias = list[int]  # By the index of the variable.
_Hyperedge: TypeAlias = tuple[Hashable, tuple[tuple[str, str], ...]]  # A label, (role, variable)s.

_MAX_SEARCH_STEPS = 5000


class MrsGraph:
    """An MRS as a hashable value that equals the graph of each isomorphic MRS.

    Equality is verified with an explicit bijection of variables. Two graphs are unequal if none is
    found in `_MAX_SEARCH_STEPS`. The hash is valid only in the process that computed it.
    """

    def __init__(self, mrs: Mrs) -> None:
        indices: dict[str, int] = {}
        # Each edge has its label with its roles, the hash of those, and its variables' indices.
        self._edges: list[tuple[Hashable, int, list[int]]] = []
        for label, roles in _list_hyperedges(mrs):
            key = label, tuple([role for role, _ in roles])
            variables = [indices.setdefault(name, len(indices)) for _, name in roles]
            self._edges.append((key, hash(key), variables))
        self._colours = self._refine_colours([0] * len(indices))
        self._hash = hash(tuple(sorted(self._colours)))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MrsGraph) and self._hash == other._hash and self._maps_onto(other)

    def _maps_onto(self, other: "MrsGraph") -> bool:
        # Each state has both colourings, and the variable to individualise in each.
        stack = [(self._colours, -1, other._colours, -1)]
        for _ in range(_MAX_SEARCH_STEPS):
            if not stack:
                break
            colours, variable, other_colours, other_variable = stack.pop()
            colours = self._individualise(colours, variable)
            other_colours = other._individualise(other_colours, other_variable)
            class_sizes = Counter(colours)
            if class_sizes != Counter(other_colours):
                continue
            if ambiguous := [
                index for index, colour in enumerate(colours) if class_sizes[colour] > 1
            ]:
                stack += [
                    (colours, ambiguous[0], other_colours, index)
                    for index, colour in enumerate(other_colours)
                    if colour == colours[ambiguous[0]]
                ]
            elif self._rename_edges(colours) == other._rename_edges(other_colours):
                return True
        return False

    def _individualise(self, colours: _Colouring, variable: int) -> _Colouring:
        """Give `variable`, unless it is -1, a colour of its own, and refine the result."""
        if variable < 0:
            return colours
        return self._refine_colours([*colours[:variable], 0, *colours[variable + 1 :]])

    def _refine_colours(self, colours: _Colouring) -> _Colouring:
        """Split the classes of `colours` by their variables' edges, until none can be split."""
        class_count = len(set(colours))
        edge_colour: cython.uint
        while True:
            refined = [_mix_hash(colour, 0) for colour in colours]
            for _, key_hash, variables in self._edges:
                edge_colour = key_hash & 0xFFFFFFFF
                for variable in variables:
                    edge_colour = _mix_hash(edge_colour, colours[variable])
                for variable in variables:  # Each role adds another value.
                    edge_colour = _mix_hash(edge_colour, 0)
                    refined[variable] = edge_colour + cython.cast(cython.uint, refined[variable])
            previous_count, class_count = class_count, len(set(refined))
            if class_count <= previous_count:
                return refined
            colours = refined

    def _rename_edges(self, colours: _Colouring) -> Counter[Hashable]:
        return Counter(
            [(key, *[colours[index] for index in variables]) for key, _, variables in self._edges]
        )


@cython.cfunc
def _mix_hash(first: cython.ulonglong, second: cython.ulonglong) -> cython.uint:
    """Return a 32-bit hash of two 32-bit values, by multiplicative hashing and one xorshift."""
    multiplier: cython.ulonglong = 0x9E3779B97F4A7C15
    mixed: cython.ulonglong = ((first << 32 | second) + 1) * multiplier
    return (mixed ^ mixed >> 29) * multiplier >> 32


def _list_hyperedges(mrs: Mrs) -> list[_Hyperedge]:
    edges: list[_Hyperedge] = [
        (
            (ep.predicate, ep.constant, ep.other_constants),
            (("LBL", ep.label), *sorted(ep.arguments.items())),
        )
        for ep in mrs.predications
    ]
    edges += [
        ((kind, relation), (("left", left), ("right", right)))
        for kind, constraints in (("HCONS", mrs.hcons), ("ICONS", mrs.icons))
        for left, relation, right in constraints
    ]
    hook = ("TOP", mrs.top), ("INDEX", mrs.index)
    edges += [(role, ((role, variable),)) for role, variable in hook if variable]
    return edges + [
        ((get_variable_sort(variable), mrs.variables.get(variable, ())), (("self", variable),))
        for variable in {variable for _, roles in edges for _, variable in roles}
    ]
