"""Closing a type hierarchy under greatest lower bounds.

Each type is encoded as the set of its descendants (Aït-Kaci et al. 1989, "Efficient Implementation
of Lattice Operations"). If the intersection of two codes is no type's code, a type is added.
"""

from collections.abc import Iterator, Mapping, Sequence

import attrs
import networkx

from ebl_nlg.errors import GrammarError
from ebl_nlg.structures.signature import MAX_TYPES


class CycleError(ValueError):
    """The types in `names` form an inheritance cycle."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(" < ".join([*names, names[0]]))
        self.names = names


@attrs.frozen
class Hierarchy:
    """A bounded-complete hierarchy, numbered so that a type comes before its subtypes."""

    names: list[str]
    parents: list[tuple[int, ...]]  # For an added type, its nearest declared supertypes.
    descendants: bytes  # For each type, a bit set of itself and its subtypes, padded to 64 bits.


def close_hierarchy(top: str, parents: Mapping[str, Sequence[str]]) -> Hierarchy:
    """Return the hierarchy of `parents` under `top`, with missing greatest lower bounds added."""
    _validate_type_count(len(parents))
    names = _sort_topologically(top, parents)
    type_ids = {name: type_id for type_id, name in enumerate(names)}
    parent_ids = [tuple(type_ids[parent] for parent in parents.get(name, ())) for name in names]
    codes = _propagate_to_ancestors([1 << type_id for type_id in range(len(names))], parent_ids)
    glbs = _find_missing_glbs(codes, parent_ids)

    ancestors = [1 << type_id for type_id in range(len(names))]
    for type_id, direct_parents in enumerate(parent_ids):
        for parent in direct_parents:
            ancestors[type_id] |= ancestors[parent]
    parent_ids += [_find_nearest_supertypes(code, codes, ancestors) for code in glbs]
    codes += glbs
    names += _generate_glb_names(len(glbs), type_ids)

    order = sorted(range(len(codes)), key=lambda type_id: -codes[type_id].bit_count())
    new_ids = {type_id: new_id for new_id, type_id in enumerate(order)}
    rows = _propagate_to_ancestors(
        [1 << new_ids[type_id] for type_id in range(len(codes))], parent_ids
    )
    rows_by_code = dict(zip(codes, rows, strict=True))
    for code, (first, second) in glbs.items():
        rows_by_code[code] = rows_by_code[first] & rows_by_code[second]
    row_bytes = (len(codes) + 63) // 64 * 8
    return Hierarchy(
        [names[type_id] for type_id in order],
        [tuple(new_ids[parent] for parent in parent_ids[type_id]) for type_id in order],
        b"".join(rows_by_code[codes[type_id]].to_bytes(row_bytes, "little") for type_id in order),
    )


def _validate_type_count(type_count: int) -> None:
    if type_count > MAX_TYPES:
        raise GrammarError(
            f"the hierarchy has at least {type_count:,} types including greatest lower bounds, "
            f"which exceeds the limit of {MAX_TYPES:,}"
        )


def _sort_topologically(top: str, parents: Mapping[str, Sequence[str]]) -> list[str]:
    graph = networkx.DiGraph()
    graph.add_node(top)
    graph.add_edges_from(
        (parent, name) for name, direct_parents in parents.items() for parent in direct_parents
    )
    try:
        return list(networkx.topological_sort(graph))
    except networkx.NetworkXUnfeasible:
        raise CycleError([edge[0] for edge in reversed(networkx.find_cycle(graph))]) from None


def _propagate_to_ancestors(bit_sets: list[int], parent_ids: list[tuple[int, ...]]) -> list[int]:
    """Merge each type's bit set into those of its ancestors, in place, and return `bit_sets`."""
    for type_id in reversed(range(len(bit_sets))):
        for parent in parent_ids[type_id]:
            bit_sets[parent] |= bit_sets[type_id]
    return bit_sets


def _find_missing_glbs(
    codes: list[int], parent_ids: list[tuple[int, ...]]
) -> dict[int, tuple[int, int]]:
    """Map each intersection that is no type's code to two codes that produce it."""
    child_counts = [0] * len(codes)
    multi_parent_types = 0
    for type_id, direct_parents in enumerate(parent_ids):
        multi_parent_types |= (len(direct_parents) > 1) << type_id
        for parent in direct_parents:
            child_counts[parent] += 1
    # A new GLB requires types with several children and a descendant with several parents.
    branching = [
        code
        for type_id, code in enumerate(codes)
        if child_counts[type_id] > 1 and code & multi_parent_types
    ]

    known_codes = set(codes)
    glbs: dict[int, tuple[int, int]] = {}
    # Every GLB is an intersection of declared types, taken in order. So each code is intersected
    # only with the candidates that overlapped the code from which it was derived.
    pending = [(code, branching[index + 1 :]) for index, code in enumerate(branching)]
    while pending:
        _validate_type_count(len(known_codes))
        code, candidates = pending.pop()
        overlapping = [other for other in candidates if 0 != code & other != code]
        for index, other in enumerate(overlapping):
            intersection = code & other
            if intersection not in known_codes:
                known_codes.add(intersection)
                glbs[intersection] = code, other
                pending.append((intersection, overlapping[:index] + overlapping[index + 1 :]))
    return glbs


def _find_nearest_supertypes(code: int, codes: list[int], ancestors: list[int]) -> tuple[int, ...]:
    """Return the ids of the most specific declared types whose codes include `code`."""
    subtype_id = (code & -code).bit_length() - 1
    nearest = []
    remaining = ancestors[subtype_id]
    while remaining:
        type_id = remaining.bit_length() - 1
        if codes[type_id] & code == code:
            nearest.append(type_id)
            remaining &= ~ancestors[type_id]
        else:
            remaining ^= 1 << type_id
    return tuple(nearest)


def _generate_glb_names(count: int, declared_names: Mapping[str, int]) -> Iterator[str]:
    suffix = 0
    for _ in range(count):
        suffix += 1
        while f"glbtype{suffix}" in declared_names:
            suffix += 1
        yield f"glbtype{suffix}"
