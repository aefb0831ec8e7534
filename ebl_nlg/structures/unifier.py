# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Quasi-destructive unification of typed feature structures.

As in Tomabechi (1991, "Quasi-Destructive Graph Unification"), changes are temporary and only a
success is copied. Here the temporary state is an arena: structures, which are flat (`cells.pxd`),
are loaded into it with one memcpy each, unified in place, and stored from it as new structures. So
the originals are never written to, and a failure needs no undoing. Type constraints are shared by
all the structures that have not added to them, and are expanded only where a type narrows.

Methods that take positions (arena offsets) are for Python; the position -1 denotes a failure, and
every method propagates it. Methods that take pointers are for the other compiled modules.
"""

from typing import TYPE_CHECKING, TypeAlias

import cython
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.ebl_nlg.structures.cells import (
    ARENA_CELLS,
    ATOM,
    DEPTH_LIMIT,
    LABEL_BITS,
    LINK,
    MARK,
    NODE,
    NOTHING,
    TOP,
    dereference,
    find_arc,
    get_cell_count,
    get_cells,
    get_label,
    get_tag,
    get_value,
    link,
    make_cell,
    set_content,
)
from cython.cimports.ebl_nlg.structures.copying import Copier, Restrictor
from cython.cimports.ebl_nlg.structures.signature import Signature, glb
from cython.cimports.libc.string import memcmp, memcpy

from ebl_nlg.errors import GrammarError

FeaturePath: TypeAlias = tuple[int, ...]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _has_features(node: cython.p_int, other: cython.p_int) -> cython.bint:
    """Return True if `node` has each feature of the node `other`, which has no more arcs."""
    last_arc: cython.p_int = other + get_label(other[0])
    spare_count: cython.int = get_label(node[0]) - get_label(other[0])
    while other != last_arc:
        node, other = node + 1, other + 1
        while (node[0] ^ other[0]) & LABEL_BITS:
            if not spare_count:
                return False
            node += 1
            spare_count -= 1
    return True


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _unify_values(
    unifier: Unifier,  # noqa: F821
    a: cython.p_int,
    b: cython.p_int,
    depth: cython.int,
) -> cython.bint:
    """Unify the values of the arcs `a` and `b`.

    This has a single call site, so that the C compiler inlines it into the loop over the arcs.
    """
    a, b = dereference(a), dereference(b)
    if a == b:
        return True
    if get_tag(b[0]) == ATOM:
        a, b = b, a
    type_a, type_b = get_value(a[0]), get_value(b[0])
    type = type_a if type_a == type_b else glb(unifier.signature, type_a, type_b)
    if get_tag(a[0]) == ATOM and type == type_b:
        link(a, b)
        return True
    if type == NOTHING:
        unifier.failure_types[0], unifier.failure_types[1] = type_a, type_b
        unifier.failure_depth = depth
        return False
    if get_tag(a[0]) == ATOM:
        link(a, b)
        set_content(b, get_tag(b[0]), type)
        return get_tag(b[0]) == ATOM or unifier._apply_constraint(b, type, type_b, type_b, depth)
    if not unifier._merge_nodes(a, b, type, depth):
        return False
    return type in (type_a, type_b) or unifier._apply_constraint(b, type, type_a, type_b, depth)


class Unifier:
    """An arena and the operations on it. Not thread-safe.

    `has_overflowed` is set when an operation fails because the arena is full or `DEPTH_LIMIT` is
    reached. It stays set until the caller resets it.
    """

    if TYPE_CHECKING:
        has_overflowed: bool
        failure_path: list[int]
        failure_types: list[int]

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.arena = cython.cast(cython.p_int, PyMem_Malloc(4 * ARENA_CELLS))
        if self.arena is cython.NULL:
            raise MemoryError
        self.copier = Copier(signature)
        self.copier.has_overflowed = cython.address(self.has_overflowed)
        self.top = self.arena
        self.empty_restrictor = Restrictor()
        self.unexpanded_type = NOTHING
        self.unification_count = self.failure_count = 0

    def __dealloc__(self) -> None:
        PyMem_Free(self.arena)

    @property
    def copy_count(self) -> int:
        return self.copier.copy_count

    # The arena

    def _allocate_cells(self, size: cython.int) -> cython.p_int:
        if self.top + size > self.arena + ARENA_CELLS:
            self.has_overflowed = True
            return cython.NULL
        self.top += size
        return self.top - size

    def load_cells(self, cells: cython.p_int, size: cython.int) -> cython.p_int:
        """Copy `size` cells into the arena. Return their address, or NULL if it is full."""
        destination = self._allocate_cells(size)
        if destination:
            memcpy(destination, cells, 4 * size)
        return destination

    def _load_constraint(self, type: cython.int) -> cython.p_int:
        """Copy the constraint of `type` into the arena. Return NULL if it is not expanded yet."""
        constraint = self.signature.constraints + type
        if constraint.cells is cython.NULL:
            self.unexpanded_type = type
            return cython.NULL
        return self.load_cells(constraint.cells, constraint.size)

    # Unification

    def unify_cells(self, a: cython.p_int, b: cython.p_int) -> cython.bint:
        """Unify the arena cells `a` and `b`. After a failure, the arena must be cleared."""
        self.unification_count += 1
        self.failure_depth = 0
        if a and b and self._unify(a, b, 0):
            return True
        self.failure_count += 1
        return False

    def _unify(self, a: cython.p_int, b: cython.p_int, depth: cython.int) -> cython.bint:
        """Unify `a` and `b` as the values of the only arc of two temporary nodes."""
        nodes = self._allocate_cells(4)
        if nodes is cython.NULL:
            return False
        nodes[0] = nodes[2] = make_cell(NODE, 1, TOP)
        nodes[1] = make_cell(LINK, 0, cython.cast(cython.int, a - nodes) - 1)
        nodes[3] = make_cell(LINK, 0, cython.cast(cython.int, b - nodes) - 3)
        return self._merge_nodes(nodes, nodes + 2, TOP, depth - 1)

    def _merge_nodes(
        self, a: cython.p_int, b: cython.p_int, type: cython.int, depth: cython.int
    ) -> cython.bint:
        """Merge the nodes `a` and `b` into one of `type`, and unify their common features."""
        if depth >= DEPTH_LIMIT:
            self.has_overflowed = True
            return False
        last_a, last_b = a + get_label(a[0]), b + get_label(b[0])
        merged, other = b, a
        if get_label(a[0]) > get_label(b[0]):
            merged, other = a, b
        if not _has_features(merged, other):
            merged = self._unite_arcs(a, b)
            if merged is cython.NULL:
                return False
            link(a, merged)
            other = b
        link(other, merged)
        set_content(merged, NODE, type)
        a, b = a + 1, b + 1
        while a <= last_a and b <= last_b:
            if (a[0] ^ b[0]) & LABEL_BITS:
                is_a_first: cython.bint = a[0] & LABEL_BITS < b[0] & LABEL_BITS
                a, b = a + is_a_first, b + 1 - is_a_first
            elif _unify_values(self, a, b, depth + 1):
                a, b = a + 1, b + 1
            else:
                if depth >= 0:
                    self.failure_path[depth] = get_label(a[0])
                return False
        return True

    def _unite_arcs(self, a: cython.p_int, b: cython.p_int) -> cython.p_int:
        """Return a new node whose arcs link to those of `a` and `b`, or NULL."""
        count_a, count_b = get_label(a[0]), get_label(b[0])
        node = self._allocate_cells(1 + count_a + count_b)
        if node is cython.NULL:
            return cython.NULL
        arc_a: cython.p_int = a + 1
        arc_b: cython.p_int = b + 1
        arc: cython.p_int = node + 1
        while arc_a <= a + count_a or arc_b <= b + count_b:
            feature_a: cython.int = arc_a[0] & LABEL_BITS if arc_a <= a + count_a else LABEL_BITS
            feature_b: cython.int = arc_b[0] & LABEL_BITS if arc_b <= b + count_b else LABEL_BITS
            arc[0] = min(feature_a, feature_b)
            link(arc, arc_b if feature_b <= feature_a else arc_a)
            arc += 1
            arc_a += feature_a <= feature_b
            arc_b += feature_b <= feature_a
        count = cython.cast(cython.int, arc - node - 1)
        self.top = arc
        node[0] = make_cell(NODE, count, 0)
        return node

    def _apply_constraint(
        self,
        node: cython.p_int,
        type: cython.int,
        old_type_a: cython.int,
        old_type_b: cython.int,
        depth: cython.int,
    ) -> cython.bint:
        """Unify `node` with the constraint of `type`, unless an old type had the same one."""
        if type >= self.signature.type_count:
            return True
        constraints = self.signature.constraints
        shape = constraints[type].shape
        if constraints[type].cells and (
            shape == 0
            or shape == constraints[old_type_a].shape
            or shape == constraints[old_type_b].shape
        ):
            return True
        constraint = self._load_constraint(type)
        return constraint is not cython.NULL and self._unify(constraint, node, depth)

    # Traversal

    def expand_node(self, cell: cython.p_int) -> cython.p_int:
        """Return the NODE for `cell`, replacing an ATOM with a copy of its type's constraint."""
        cell = dereference(cell)
        if get_tag(cell[0]) == NODE:
            return cell
        type = get_value(cell[0])
        node = self._load_constraint(
            type if type < self.signature.type_count else self.signature.string_type
        )
        if node:
            node[0] = make_cell(NODE, get_label(node[0]), type)
            link(cell, node)
        return node

    def follow_feature(self, cell: cython.p_int, feature: cython.int) -> cython.p_int:
        """Return the value of `feature`, narrowing the type of `cell` if necessary, or NULL."""
        if cell is cython.NULL or feature == NOTHING:
            return cython.NULL
        cell = dereference(cell)
        arc = find_arc(cell, feature) if get_tag(cell[0]) == NODE else cython.NULL
        if arc:
            return arc
        introducer = self.signature.introducing_types[feature]
        type = get_value(cell[0])
        if glb(self.signature, type, introducer) != type:
            introducer_atom = make_cell(ATOM, 0, introducer)
            if not self.unify_cells(self.load_cells(cython.address(introducer_atom), 1), cell):
                return cython.NULL
        node = self.expand_node(cell)
        if node is cython.NULL:
            return cython.NULL
        arc = find_arc(node, feature)
        if arc:
            return arc
        extension = self._allocate_cells(2)
        if extension is cython.NULL:
            return cython.NULL
        extension[0] = make_cell(NODE, 1, get_value(node[0]))
        extension[1] = make_cell(ATOM, feature, self.signature.default_values[feature])
        return (
            extension + 1
            if self._merge_nodes(extension, node, get_value(node[0]), 0)
            else cython.NULL
        )

    # Subsumption

    def subsumes_cells(
        self,
        general: cython.p_int,
        general_size: cython.int,
        specific: cython.p_int,
        specific_size: cython.int,
    ) -> cython.bint:
        """Return True if the stored structure `general` subsumes `specific`. Clears the arena."""
        self.clear()
        if general_size == specific_size and not memcmp(general, specific, 4 * general_size):
            return True
        general, specific = (
            self.load_cells(general, general_size),
            self.load_cells(specific, specific_size),
        )
        return specific is not cython.NULL and self._check_subsumption(general, specific, 0)

    def _check_subsumption(
        self, general: cython.p_int, specific: cython.p_int, depth: cython.int
    ) -> cython.bint:
        """Compare recursively. Each matched cell of `general` becomes a MARK for its match."""
        general, specific = dereference(general), dereference(specific)
        cell = general[0]
        if get_tag(cell) == MARK:
            is_coreferent: cython.bint = dereference(self.arena + get_value(cell)) == specific
            return is_coreferent
        type = get_value(specific[0])
        if glb(self.signature, get_value(cell), type) != type or depth >= DEPTH_LIMIT:
            return False
        set_content(general, MARK, self._get_position(specific))
        if get_tag(cell) == ATOM:
            return True
        general_index: cython.int
        specific_index: cython.int = 1
        for general_index in range(1, get_label(cell) + 1):
            feature = get_label(general[general_index])
            specific = dereference(specific)
            arc_count: cython.int = get_label(specific[0]) if get_tag(specific[0]) == NODE else 0
            while specific_index < arc_count and get_label(specific[specific_index]) < feature:
                specific_index += 1
            if specific_index <= arc_count and get_label(specific[specific_index]) == feature:
                value = specific + specific_index
            else:
                value = self.follow_feature(specific, feature)
            if value is cython.NULL or not self._check_subsumption(
                general + general_index, value, depth + 1
            ):
                return False
        return True

    # Operations on positions

    def _get_position(self, cell: cython.p_int) -> cython.int:
        return cython.cast(cython.int, cell - self.arena) if cell else NOTHING

    def clear(self) -> cython.void:
        self.top = self.arena

    def load(self, structure: bytes) -> cython.int:
        return self._get_position(self.load_cells(get_cells(structure), get_cell_count(structure)))

    def create_atom(self, type: cython.int) -> cython.int:
        """Return the position of a new structure of `type`."""
        cell = make_cell(ATOM, 0, type)
        return self._get_position(self.load_cells(cython.address(cell), 1))

    def begin_type(self, type: cython.int) -> cython.int:
        """Return the position of a node of `type` without arcs, for building its constraint."""
        cell = make_cell(NODE, 0, type)
        return self._get_position(self.load_cells(cython.address(cell), 1))

    def inherit(self, position: cython.int, parent: cython.int) -> cython.bint:
        """Unify the constraint of the supertype `parent` with a node from `begin_type`."""
        return self.unify_cells(self._load_constraint(parent), self.arena + position)

    def unify(self, a: cython.int, b: cython.int) -> cython.bint:
        return a != NOTHING and b != NOTHING and self.unify_cells(self.arena + a, self.arena + b)

    def narrow(self, position: cython.int, type: cython.int) -> cython.bint:
        """Unify the value at `position` with `type`. Return False on failure."""
        return self.unify(self.create_atom(type), position)

    def get_value(self, position: cython.int, feature: cython.int) -> cython.int:
        """Return the value of `feature`, narrowing the type at `position` if necessary."""
        if position == NOTHING:
            return NOTHING
        return self._get_position(self.follow_feature(self.arena + position, feature))

    def create_path(self, position: cython.int, path: FeaturePath) -> cython.int:
        """Return the value of `path`, narrowing the types along it if necessary."""
        for feature in path:
            position = self.get_value(position, feature)
        return position

    def find_path(self, position: cython.int, path: FeaturePath | None) -> cython.int:
        """Return the value of `path`, or -1 if a type along it lacks the next feature."""
        if path is None:
            return NOTHING
        for feature in path:
            if position == NOTHING or not self.signature.has_feature(
                self.get_type(position), feature
            ):
                return NOTHING
            position = self.get_value(position, feature)
        return position

    def get_type(self, position: cython.int) -> cython.int:
        return NOTHING if position == NOTHING else get_value(dereference(self.arena + position)[0])

    def get_node_id(self, position: cython.int) -> cython.int:
        """Return an id shared by coreferent positions, valid until one is unified or traversed."""
        return (
            NOTHING
            if position == NOTHING
            else self._get_position(dereference(self.arena + position))
        )

    def overwrite(self, position: cython.int, type: cython.int) -> None:
        """Replace the value at `position`, and at all coreferent positions, with `type`."""
        if position != NOTHING:
            set_content(dereference(self.arena + position), ATOM, type)

    def remove_features(self, position: cython.int, features: FeaturePath) -> cython.int:
        """Return a new node that shares the values of the node at `position`, except `features`."""
        node = self.expand_node(self.arena + position) if position != NOTHING else cython.NULL
        new_node = self._allocate_cells(1 + get_label(node[0])) if node else cython.NULL
        if new_node is cython.NULL:
            return NOTHING
        arc_count: cython.int = 0
        arc_index: cython.int
        for arc_index in range(1, get_label(node[0]) + 1):
            if get_label(node[arc_index]) not in features:
                arc_count += 1
                new_node[arc_count] = node[arc_index]
                link(new_node + arc_count, node + arc_index)
        new_node[0] = make_cell(NODE, arc_count, get_value(node[0]))
        return self._get_position(new_node)

    def list_arcs(self, position: cython.int) -> list[tuple[int, int]]:
        """Return the (feature, position) pairs at `position`, omitting unconstrained features."""
        node = self.expand_node(self.arena + position) if position != NOTHING else cython.NULL
        arc_count: cython.int = get_label(node[0]) if node else 0
        return [
            (get_label(node[arc_index]), self._get_position(node + arc_index))
            for arc_index in range(1, arc_count + 1)
        ]

    def store(self, position: cython.int, restrictor: Restrictor | None = None) -> bytes | None:
        """Return a copy of the structure at `position`, or None on failure. Clears the arena."""
        if restrictor is None:
            restrictor = self.empty_restrictor
        is_copied = position != NOTHING and self.copier.copy(self.arena + position, restrictor)
        self.clear()
        if not is_copied:
            return None
        self.copier.compact()
        structure: bytes = cython.cast(cython.p_char, self.copier.cells)[: 4 * self.copier.size]
        return structure

    def store_uncompacted(self, position: cython.int, restrictor: Restrictor) -> bytes | None:
        """Like `store`, for a structure with few uses: twice as fast, but not in canonical form."""
        is_copied = position != NOTHING and self.copier.copy(self.arena + position, restrictor)
        self.clear()
        if not is_copied:
            return None
        structure: bytes = cython.cast(cython.p_char, self.copier.cells)[: 4 * self.copier.size]
        return structure

    def store_acyclic(self, position: cython.int, restrictor: Restrictor | None = None) -> bytes:
        """Like `store`, but raise `GrammarError` if the structure is cyclic or too large."""
        structure = self.store(position, restrictor)
        if structure is None:
            raise GrammarError("a feature structure is cyclic or exceeds the size limit")
        return structure

    def restrict(self, structure: bytes, restrictor: Restrictor) -> bytes:
        """Return `structure` without the features of `restrictor`. Clears the arena."""
        self.clear()
        return self.store_acyclic(self.load(structure), restrictor)

    def are_unifiable(self, a: bytes, b: bytes) -> cython.bint:
        """Return True if `a` and `b` unify. Clears the arena and leaves the result at offset 0."""
        self.clear()
        position = self.load(a)
        return self.unify(position, self.load(b))

    def subsumes(self, general: bytes, specific: bytes) -> cython.bint:
        """Return True if `specific` has all the information of `general`. Clears the arena."""
        return self.subsumes_cells(
            get_cells(general),
            get_cell_count(general),
            get_cells(specific),
            get_cell_count(specific),
        )

    def get_last_failure(self) -> tuple[tuple[int, ...], int, int]:
        """Return the path and the two incompatible types of the last failed unification."""
        path = tuple([self.failure_path[depth] for depth in range(self.failure_depth)])
        return path, self.failure_types[0], self.failure_types[1]
