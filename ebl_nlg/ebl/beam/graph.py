# cython: boundscheck=False, wraparound=False, infer_types=True
"""The input MRS as a dependency graph (Copestake 2009), which is all that the models see of it.

A variable stands for the EP that has it as ARG0, quantifiers aside. A handle stands for the EP at
its label that modifies no other. The EP order is canonical, and no variable name is read.
"""

import zlib
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.ebl_nlg.chart.bitsets import (
    Cover,
    cover_from_int,
    make_cover,
    make_singleton_cover,
    unite_covers,
)
from cython.cimports.ebl_nlg.ebl.beam.graph import (
    ARC_LIMIT,
    ARGUMENT_LIMIT,
    Arc,
    Argument,
    Node,
    pop_lowest,
)
from cython.cimports.ebl_nlg.ebl.beam.weights import hash_text, mix
from cython.cimports.ebl_nlg.generation.input_semantics import InputSemantics
from cython.cimports.ebl_nlg.semantics.mrs import Predication
from cython.cimports.ebl_nlg.structures.cells import NOTHING, SKOLEM_LIMIT
from cython.cimports.libc.string import memset

_MAX_CACHED_CONSTRAINTS = 20_000
_MAX_SCOPE_DEPTH = cython.declare(cython.int, 3)
_UNREACHED = cython.declare(cython.int, 1000)


class InputGraph:
    if TYPE_CHECKING:
        nodes: cython.pointer[Node]
        owners: list[int]
        users: list[Cover]
        property_hashes: list[tuple[int, ...]]
        hashes_by_constraint: dict[object, tuple[int, int, tuple[int, ...]]]

    def __init__(self) -> None:
        self.hashes_by_constraint = {}

    def read(self, semantics: InputSemantics) -> object:
        """Replace the graph with that of `semantics`."""
        mrs = semantics.mrs
        self.node_count, self.property_hashes = len(mrs.predications), []
        memset(self.owners, 0xFF, cython.sizeof(self.owners))
        memset(self.users, 0, SKOLEM_LIMIT * cython.sizeof(Cover))
        index: cython.int
        for index in range(self.node_count):
            self._read_node(index, mrs.predications[index], semantics)
        self._link_variables()
        self._link_handles()
        for left, relation, right in mrs.icons:
            self._mark_status(semantics, left, mix(hash_text(relation), 1))
            self._mark_status(semantics, right, mix(hash_text(relation), 2))
        top = self._mark_status(semantics, mrs.top, 1)
        root = self._mark_status(semantics, mrs.index, 2)
        for index in range(self.node_count):
            self.nodes[index].depth = _UNREACHED
        self._set_depths(root if root != NOTHING else max(top, 0), 0)
        for index in range(self.node_count):
            if self.nodes[index].depth == _UNREACHED:  # No arc shows what joins its component.
                self._set_depths(index, self.node_count)
                self._relate_all(cover_from_int(semantics.full_coverage))
        return None

    def find_owner(self, skolem: cython.int) -> int:
        """Return the index of the EP that the variable with this `skolem` stands for, or -1."""
        return self.owners[skolem]

    def get_sort_hash(self, index: cython.int) -> int:
        sort: cython.uint = self.nodes[index].sort
        return sort

    def find_head_index(self, coverage: int) -> int:
        """Return `find_head` of the bit set `coverage`."""
        return self.find_head(cover_from_int(coverage))

    def find_head(self, cover: Cover) -> cython.int:
        """Return the EP in `cover` that is nearest to the index, or -1 if `cover` is empty."""
        head: cython.int = NOTHING
        index: cython.int
        while (index := pop_lowest(cython.address(cover))) >= 0:
            if head == NOTHING or self.nodes[index].depth < self.nodes[head].depth:
                head = index
        return head

    def find_related(self, cover: Cover) -> Cover:
        """Return the EPs that share a variable with an EP in `cover`."""
        related: Cover = cover
        index: cython.int
        while (index := pop_lowest(cython.address(cover))) >= 0:
            related = unite_covers(related, self.nodes[index].related)
        return related

    def find_arc(self, source: cython.int, target: cython.int) -> cython.uint:
        """Return a hash of the path from `source` to `target`, or 0 if it has over two arcs."""
        if source == target:
            return 1
        node: cython.pointer[Node] = self.nodes + source
        label: cython.uint = 0
        i: cython.int
        j: cython.int
        for i in range(node.arc_count):
            if node.arcs[i].target == target:
                label = node.arcs[i].label
                break
            middle: cython.pointer[Node] = self.nodes + node.arcs[i].target
            for j in range(0 if label else middle.arc_count):
                if middle.arcs[j].target == target:
                    label = mix(mix(node.arcs[i].label, middle.category), middle.arcs[j].label)
        return label

    def _read_node(
        self, index: cython.int, predication: Predication, semantics: InputSemantics
    ) -> cython.int:
        node: cython.pointer[Node] = self.nodes + index
        memset(node, 0, cython.sizeof(Node))
        predicate, arguments = predication.predicate, predication.arguments
        node.predicate = node.sense = node.category = hash_text(predicate)
        lemma_end: cython.Py_ssize_t = predicate.find("_", 1) if predicate[:1] == "_" else -1
        if lemma_end > 0:
            node.sense = hash_text(predicate[lemma_end:])
            node.category = hash_text(predicate[lemma_end : lemma_end + 2])
        node.constant = 0 if predication.constant is None else hash_text(predication.constant)
        node.label_skolem = semantics.skolems[predication.label]
        own_cover = make_singleton_cover(index)
        self.users[node.label_skolem] = unite_covers(self.users[node.label_skolem], own_cover)
        is_quantifier = "RSTR" in arguments
        property_hashes: tuple[int, ...] = ()
        for role, variable in arguments.items():
            skolem: cython.int = semantics.skolems[variable]
            self.users[skolem] = unite_covers(self.users[skolem], own_cover)
            if role == "ARG0":
                hashes = self._hash_constraint(semantics.variable_constraints[variable])
                node.sort, node.properties, property_hashes = hashes
                node.category = mix(node.category, node.sort)
                if not is_quantifier and self.owners[skolem] == NOTHING:
                    self.owners[skolem] = index
            if node.argument_count < ARGUMENT_LIMIT and (role == "ARG0" or not is_quantifier):
                _insert_argument(node, Argument(skolem, hash_text(role)))
        self.property_hashes.append(property_hashes)
        return 0

    def _hash_constraint(self, constraint: Any) -> tuple[int, int, tuple[int, ...]]:
        """Return hashes of a variable's sort, of all its properties, and of each property."""
        hashes = self.hashes_by_constraint.get(constraint)
        if hashes is None:
            if len(self.hashes_by_constraint) > _MAX_CACHED_CONSTRAINTS:
                self.hashes_by_constraint.clear()
            hashes = self.hashes_by_constraint[constraint] = (
                hash_text(constraint.sort),
                zlib.crc32(constraint.structure),
                tuple([hash_text(" ".join(pair)) for pair in constraint.properties]),
            )
        return hashes

    def _link_variables(self) -> cython.void:
        index: cython.int
        i: cython.int
        for index in range(self.node_count):
            node: cython.pointer[Node] = self.nodes + index
            node.related = self.users[node.label_skolem]
            for i in range(node.argument_count):
                argument: Argument = node.arguments[i]
                node.related = unite_covers(node.related, self.users[argument.skolem])
                target = self.owners[argument.skolem]
                if target != NOTHING and target != index:
                    self._add_arcs(index, target, argument.role)
                    node.is_modifier |= self.nodes[target].label_skolem == node.label_skolem

    def _link_handles(self) -> cython.void:
        index: cython.int
        i: cython.int
        for index in range(self.node_count):
            node: cython.pointer[Node] = self.nodes + index
            if not node.is_modifier and self.owners[node.label_skolem] == NOTHING:
                self.owners[node.label_skolem] = index
            elif not node.is_modifier:
                self._add_arcs(index, self.owners[node.label_skolem], 0)
        for index in range(self.node_count):
            node = self.nodes + index
            for i in range(node.argument_count):
                argument: Argument = node.arguments[i]
                target = self.owners[argument.skolem]
                node.frame += mix(argument.role, 0 if target == NOTHING else 1)
                if target != NOTHING and self.nodes[target].label_skolem == argument.skolem:
                    self._add_arcs(index, target, mix(argument.role, 1))
            node.related = unite_covers(node.related, self._find_scope(index, _MAX_SCOPE_DEPTH))

    def _find_scope(self, index: cython.int, max_depth: cython.int) -> Cover:
        """Return the EPs that up to `max_depth` handle arguments lead to from the EP at `index`.

        An auxiliary can be a sister of their arguments, as in "Should Kim have to wait?".
        """
        node: cython.pointer[Node] = self.nodes + index
        scope: Cover = make_cover(0, 0)
        i: cython.int
        for i in range(node.argument_count if max_depth else 0):
            skolem = node.arguments[i].skolem
            target = self.owners[skolem]
            if target != NOTHING and self.nodes[target].label_skolem == skolem:
                scope = unite_covers(scope, make_singleton_cover(target))
                scope = unite_covers(scope, self._find_scope(target, max_depth - 1))
        return scope

    def _add_arcs(self, source: cython.int, target: cython.int, role: cython.uint) -> cython.void:
        """Add an arc from `source` to `target`, and its inverse."""
        first: cython.pointer[Node] = self.nodes + source
        second: cython.pointer[Node] = self.nodes + target
        label = mix(role, first.label_skolem == second.label_skolem)
        if first != second and first.arc_count < ARC_LIMIT and second.arc_count < ARC_LIMIT:
            first.arcs[first.arc_count] = Arc(target, mix(label, 1))
            second.arcs[second.arc_count] = Arc(source, mix(label, 2))
            first.arc_count += 1
            second.arc_count += 1

    def _mark_status(
        self, semantics: InputSemantics, variable: str | None, status: cython.uint
    ) -> cython.int:
        """Add `status` to the EP that `variable` stands for, and return that EP's index or -1."""
        skolem: cython.int = semantics.skolems.get(variable or "", NOTHING)
        owner = NOTHING if skolem == NOTHING else self.owners[skolem]
        if owner != NOTHING:
            self.nodes[owner].status += status
        return owner

    def _relate_all(self, full_cover: Cover) -> cython.void:
        index: cython.int
        for index in range(self.node_count):
            self.nodes[index].related = full_cover

    def _set_depths(self, root: cython.int, root_depth: cython.int) -> cython.void:
        """Set the depths in the connected component of `root`, by breadth-first search."""
        index: cython.int
        i: cython.int
        self.nodes[root].depth = root_depth
        frontier: Cover = make_singleton_cover(root)
        while frontier.low or frontier.high:
            reached: Cover = make_cover(0, 0)
            while (index := pop_lowest(cython.address(frontier))) >= 0:
                node: cython.pointer[Node] = self.nodes + index
                for i in range(node.arc_count):
                    target = node.arcs[i].target
                    if self.nodes[target].depth == _UNREACHED:
                        self.nodes[target].depth = node.depth + 1
                        reached = unite_covers(reached, make_singleton_cover(target))
            frontier = reached


@cython.cfunc
@cython.exceptval(check=False)
def _insert_argument(node: cython.pointer[Node], argument: Argument) -> cython.void:
    """Keep the arguments sorted by role, so that their order in the input has no effect."""
    position: cython.int = node.argument_count
    while position and node.arguments[position - 1].role > argument.role:
        node.arguments[position] = node.arguments[position - 1]
        position -= 1
    node.arguments[position] = argument
    node.argument_count += 1
