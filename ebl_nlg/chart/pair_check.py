# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""A quick check between the two daughters of a binary rule. It saves work and changes no result.

The ordinary quick check compares a daughter with the rule alone, so it misses what one daughter
requires of the other. A chart learns that from an active edge. A search without active edges can
use the rule's coreferences instead: if the rule identifies the path `l` of the left daughter with
the path `r` of the right one, the types at `l.s` and `r.s` must have a GLB, for any suffix `s`.
"""

from array import array
from collections.abc import Collection

import cython
from cython.cimports.ebl_nlg.chart.pair_check import SlotPair
from cython.cimports.ebl_nlg.structures.cells import (
    NODE,
    NOTHING,
    dereference,
    find_arc,
    get_label,
    get_tag,
)
from cython.cimports.ebl_nlg.structures.paths import PATH_LIMIT, TRIE_NODE_LIMIT, PathSet
from cython.cimports.ebl_nlg.structures.signature import glb
from cython.cimports.ebl_nlg.structures.unifier import Unifier

from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.structures.unifier import FeaturePath


class PairCheck:
    """Covers the pairs of which one is in `check_paths`, for each rule that generation may use."""

    def __init__(self, grammar: Grammar, check_paths: Collection[FeaturePath]) -> None:
        self.signature = grammar.context.signature
        slots: dict[FeaturePath, int] = {}
        prefixes: set[FeaturePath] = set()
        pair_slots: list[int] = []
        starts = [0]
        for rule in grammar.rules:
            is_used = rule.arity == 2 and rule.name not in grammar.blocked_rules
            for pair in dict.fromkeys(
                _find_path_pairs(grammar, rule, check_paths) if is_used else ()
            ):
                if _add_path(pair[0], slots, prefixes) and _add_path(pair[1], slots, prefixes):
                    pair_slots += slots[pair[0]], slots[pair[1]]
            starts.append(len(pair_slots) // 2)
        self.paths = PathSet(self.signature, slots)
        self.starts, self.pair_buffer = array("i", starts), bytearray(array("i", pair_slots))
        self.pairs = cython.cast(
            cython.pointer[SlotPair], cython.cast(cython.p_char, self.pair_buffer)
        )

    def accepts(
        self, label: cython.int, left_types: cython.p_int, right_types: cython.p_int
    ) -> cython.bint:
        """Return False if the rule `label` cannot have daughters with these type vectors.

        The failing pair moves towards the front, so that later calls test it earlier.
        """
        signature, pairs = self.signature, self.pairs + self.starts[label]
        i: cython.int
        for i in range(self.starts[label + 1] - self.starts[label]):
            if glb(signature, left_types[pairs[i].left], right_types[pairs[i].right]) == NOTHING:
                pairs[i], pairs[i >> 1] = pairs[i >> 1], pairs[i]
                return False
        return True


def _add_path(path: FeaturePath, slots: dict[FeaturePath, int], prefixes: set[FeaturePath]) -> bool:
    """Give `path` a slot if the limits of a `PathSet` allow it. Return True if it has one."""
    if (
        path not in slots
        and len(slots) < PATH_LIMIT
        and len(prefixes) + len(path) < TRIE_NODE_LIMIT
    ):
        slots[path] = len(slots)
        prefixes.update([path[:end] for end in range(len(path) + 1)])
    return path in slots


def _find_path_pairs(
    grammar: Grammar, rule: Rule, check_paths: Collection[FeaturePath]
) -> list[tuple[FeaturePath, FeaturePath]]:
    """Return the (left, right) paths that `rule` identifies, where one is in `check_paths`."""
    unifier: Unifier = grammar.context.unifier
    unifier.clear()
    root = unifier.load(rule.structure)
    daughters = [grammar.reader.get_daughter(root, index) for index in range(2)]
    pairs = []
    for side in range(0 if NOTHING in daughters else 2):
        sister_paths = _find_shortest_paths(unifier, daughters[1 - side])
        for path in check_paths:
            sister_path = _translate_path(unifier, daughters[side], path, sister_paths)
            if sister_path is not None:
                pairs.append((sister_path, path) if side else (path, sister_path))
    return pairs


@cython.cfunc
def _find_shortest_paths(unifier: Unifier, root: cython.int) -> dict[int, FeaturePath]:
    """Return a path for the arena offset of each node that explicit arcs reach from `root`."""
    queue = [unifier.get_node_id(root)]
    paths: dict[int, FeaturePath] = {queue[0]: ()}
    offset: cython.int
    index: cython.int
    for offset in queue:
        node: cython.p_int = unifier.arena + offset
        for index in range(1, 1 + get_label(node[0]) if get_tag(node[0]) == NODE else 0):
            target = unifier.get_node_id(offset + index)
            if target not in paths:
                paths[target] = (*paths[offset], get_label(node[index]))
                queue.append(target)
    return paths


@cython.cfunc
def _translate_path(
    unifier: Unifier, root: cython.int, path: FeaturePath, sister_paths: dict[int, FeaturePath]
) -> FeaturePath | None:
    """Return the sister's path to the value of `path` from `root`, or None if it is not shared."""
    node = dereference(unifier.arena + root)
    index: cython.int
    for index in range(len(path)):
        arc = find_arc(node, path[index]) if get_tag(node[0]) == NODE else cython.NULL
        if arc is cython.NULL:
            return None
        node = dereference(arc)
        prefix = sister_paths.get(node - unifier.arena)
        if prefix is not None:
            return prefix + path[index + 1 :]
    return None
