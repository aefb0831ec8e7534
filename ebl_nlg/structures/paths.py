# cython: boundscheck=False, initializedcheck=False, infer_types=True
"""Reading the types on a fixed set of paths, for the quick check.

Kiefer et al. (1999, "A Bag of Useful Techniques for Efficient and Robust Parsing"): most
unifications fail on a few paths, and comparing two vectors of types is far cheaper than unifying.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import cython
from cython.cimports.ebl_nlg.structures.cells import (
    ATOM,
    NOTHING,
    TOP,
    dereference,
    get_cells,
    get_label,
    get_tag,
    get_value,
)
from cython.cimports.ebl_nlg.structures.paths import (
    PATH_LIMIT,
    TRIE_NODE_LIMIT,
    PathTrieNode,
    QuickCheckConstraint,
)
from cython.cimports.ebl_nlg.structures.signature import Signature, glb
from cython.cimports.ebl_nlg.structures.unifier import Unifier
from cython.cimports.libc.string import memcpy


class PathSet:
    """Feature paths, stored as a trie so that one traversal reads all their types.

    A path that a structure does not constrain yields the default value of its last feature.
    """

    if TYPE_CHECKING:
        trie_nodes: cython.pointer[PathTrieNode]
        default_types: list[int]

    def __init__(self, signature: Signature, paths: Iterable[tuple[int, ...]]) -> None:
        self.signature = signature
        self.paths = tuple(paths)
        self.size = len(self.paths)
        prefixes = {path[:end] for path in self.paths for end in range(len(path) + 1)} | {()}
        if self.size > PATH_LIMIT:
            raise ValueError(f"{self.size} quick-check paths exceed the limit of {PATH_LIMIT}")
        if len(prefixes) > TRIE_NODE_LIMIT:
            raise ValueError(f"{len(prefixes)} path prefixes exceed the limit of {TRIE_NODE_LIMIT}")
        slots = {path: slot for slot, path in enumerate(self.paths)}
        # Sorting by length first makes the children of a node contiguous and ordered by feature.
        sorted_prefixes = [path for _, path in sorted([(len(path), path) for path in prefixes])]
        node_indices = {path: node_index for node_index, path in enumerate(sorted_prefixes)}
        for node_index, path in enumerate(sorted_prefixes):
            feature = path[-1] if path else NOTHING
            self.trie_nodes[node_index] = PathTrieNode(
                feature, slots.get(path, NOTHING), TRIE_NODE_LIMIT, 0
            )
            if path:
                parent = self.trie_nodes + cython.cast(cython.int, node_indices[path[:-1]])
                parent.first_child = min(parent.first_child, node_index)
                parent.last_child = node_index
        for slot, path in enumerate(self.paths):
            self.default_types[slot] = signature.default_values[path[-1]] if path else TOP

    def read_types(self, root: cython.p_int, types: cython.p_int) -> cython.void:
        """Write the type at each path of the structure at `root` to `types`."""
        memcpy(types, self.default_types, 4 * self.size)
        root = dereference(root)
        if self.trie_nodes[0].slot != NOTHING:
            types[self.trie_nodes[0].slot] = get_value(root[0])
        if self.trie_nodes[0].last_child:
            self._read_subtree(root, self.trie_nodes, types)

    def read_constraints(
        self, root: cython.p_int, constraints: cython.pointer[QuickCheckConstraint]
    ) -> cython.int:
        """Write the paths with non-default types to `constraints`, and return their count."""
        types = cython.declare(cython.int[PATH_LIMIT])  # type: ignore[valid-type]
        self.read_types(root, types)
        count: cython.int = 0
        slot: cython.int
        for slot in range(self.size):
            constraints[count] = QuickCheckConstraint(slot, types[slot])
            count += types[slot] != self.default_types[slot]
        return count

    def _read_subtree(
        self, cell: cython.p_int, trie_node: cython.pointer[PathTrieNode], types: cython.p_int
    ) -> cython.void:
        """Write the types below `trie_node`, which has children. `cell` is not a LINK."""
        if get_tag(cell[0]) == ATOM:
            if get_value(cell[0]) >= self.signature.type_count:
                return
            cell = self.signature.constraints[get_value(cell[0])].cells
        arc: cython.p_int = cell + 1
        last_arc: cython.p_int = cell + get_label(cell[0])
        child: cython.pointer[PathTrieNode] = self.trie_nodes + trie_node.first_child
        last_child: cython.pointer[PathTrieNode] = self.trie_nodes + trie_node.last_child
        while arc <= last_arc:
            feature = get_label(arc[0])
            while child.feature <= feature:
                if child.feature == feature:
                    value = dereference(arc)
                    if child.slot != NOTHING:
                        types[child.slot] = get_value(value[0])
                    if child.last_child:
                        self._read_subtree(value, child, types)
                if child == last_child:
                    return
                child += 1
            arc += 1

    def read_structure_types(self, structure: bytes) -> bytes:
        types = cython.declare(cython.int[PATH_LIMIT])  # type: ignore[valid-type]
        self.read_types(get_cells(structure), types)
        vector: bytes = cython.cast(cython.p_char, types)[: 4 * self.size]
        return vector

    def read_arena_types(self, unifier: Unifier, position: cython.int) -> bytes:
        types = cython.declare(cython.int[PATH_LIMIT])  # type: ignore[valid-type]
        self.read_types(unifier.arena + position, types)
        vector: bytes = cython.cast(cython.p_char, types)[: 4 * self.size]
        return vector

    def are_compatible(self, a: bytes, b: bytes) -> bool:
        """Return True if the type vectors `a` and `b` have a GLB at every path."""
        types_a, types_b = get_cells(a), get_cells(b)
        slot: cython.int
        for slot in range(self.size):
            if glb(self.signature, types_a[slot], types_b[slot]) == NOTHING:
                return False
        return True
