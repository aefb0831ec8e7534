# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Copying a feature structure from the unifier's arena into a standalone cell array."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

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
    dereference,
    get_label,
    get_tag,
    get_value,
    make_cell,
    set_content,
)
from cython.cimports.ebl_nlg.structures.copying import ANYWHERE, AT_ROOT
from cython.cimports.ebl_nlg.structures.signature import Signature
from cython.cimports.libc.string import memset


class Restrictor:
    """The features that a copy omits, either at the root only or at any depth."""

    if TYPE_CHECKING:
        feature_flags: list[int]

    def __init__(self, at_root: Iterable[int] = (), anywhere: Iterable[int] = ()) -> None:
        for feature in at_root:
            self.feature_flags[feature] |= AT_ROOT
        for feature in anywhere:
            self.feature_flags[feature] |= ANYWHERE


class Copier:
    """Copies structures into `cells`. The first `size` cells hold the latest copy."""

    if TYPE_CHECKING:
        has_overflowed: cython.pointer[cython.bint]
        copy_count: int
        size: int

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.cells = cython.cast(cython.p_int, PyMem_Malloc(2 * 4 * ARENA_CELLS))
        if self.cells is cython.NULL:
            raise MemoryError
        self.scratch = self.cells + ARENA_CELLS

    def __dealloc__(self) -> None:
        PyMem_Free(self.cells)

    def copy(self, root: cython.p_int, restrictor: Restrictor) -> cython.bint:
        """Copy the structure at `root` to `cells`. Return False if it is cyclic or too deep.

        The source cells are overwritten, so the caller must clear the arena afterwards.
        """
        self.copy_count += 1
        root = dereference(root)
        if get_tag(root[0]) == ATOM:
            self.cells[0] = make_cell(ATOM, 0, get_value(root[0]))
            self.size = 1
            return True
        self.feature_flags = restrictor.feature_flags
        self.size = 0
        return self._copy_node(root, AT_ROOT | ANYWHERE, 0) != NOTHING

    def _copy_node(
        self, node: cython.p_int, drop_mask: cython.int, depth: cython.int
    ) -> cython.int:
        """Copy `node` and return its offset in `cells`, or NOTHING on failure.

        Each source cell becomes a MARK that holds the offset of its copy. For each omitted arc, an
        unreachable MARK follows the node's arcs, which saves a pass to count them.
        """
        if depth >= DEPTH_LIMIT:
            self.has_overflowed[0] = True
            return NOTHING
        cells, feature_flags = self.cells, self.feature_flags
        header, node_offset = node[0], self.size
        last_arc: cython.p_int = node + get_label(header)
        self.size += 1 + get_label(header)
        cells[node_offset] = MARK  # In progress: a second visit indicates a cycle.
        set_content(node, MARK, node_offset)
        arc_offset = node_offset
        arc: cython.p_int = node
        while arc != last_arc:
            arc += 1
            label_bits: cython.int = arc[0] & LABEL_BITS
            if feature_flags[label_bits >> 2] & drop_mask:
                cells[arc_offset + 1 + (last_arc - arc)] = MARK
                continue
            arc_offset += 1
            value = dereference(arc)
            if get_tag(value[0]) == ATOM:
                cells[arc_offset] = value[0] & ~LABEL_BITS | label_bits
                set_content(value, MARK, arc_offset)
                continue
            if get_tag(value[0]) == NODE:
                target = self._copy_node(value, ANYWHERE, depth + 1)
                if target == NOTHING:
                    return NOTHING
            else:
                target = get_value(value[0])
                if cells[target] == MARK:
                    return NOTHING
            cells[arc_offset] = make_cell(LINK, 0, target - arc_offset) | label_bits
        cells[node_offset] = make_cell(NODE, arc_offset - node_offset, get_value(header))
        return node_offset

    def compact(self) -> cython.void:
        """Remove the arcs and nodes of `cells` that hold only default values."""
        cells, size, offsets = self.cells, self.size, self.scratch
        memset(offsets, 0, 4 * size)
        offset: cython.int
        for offset in range(size):
            if get_tag(cells[offset]) == LINK:
                offsets[offset + get_value(cells[offset])] += 1
        self._drop_defaults(offsets)
        new_size: cython.int = 0
        for offset in range(size):
            offsets[offset] = new_size
            new_size += cells[offset] != MARK
        for offset in range(size):
            cell = cells[offset]
            if get_tag(cell) == LINK:
                cell = make_cell(
                    LINK, get_label(cell), offsets[offset + get_value(cell)] - offsets[offset]
                )
            cells[offsets[offset]] = cell
        self.size = new_size

    def _drop_defaults(self, reference_counts: cython.p_int) -> cython.void:
        """Replace the redundant cells of `cells` with MARKs, children before parents."""
        cells, default_values = self.cells, self.signature.default_values
        arc_count: cython.int = 0
        offset: cython.int
        for offset in range(self.size - 1, -1, -1):
            cell = cells[offset]
            if get_tag(cell) == NODE:
                cells[offset] = make_cell(NODE, arc_count, get_value(cell))
                arc_count = 0
                continue
            if get_tag(cell) == LINK and get_value(cell) > 0:
                target = offset + get_value(cell)
                if cells[target] & (LABEL_BITS | 3) == NODE and reference_counts[target] == 1:
                    cell = cells[offset] = make_cell(
                        ATOM, get_label(cell), get_value(cells[target])
                    )
                    cells[target] = MARK
            if (
                offset
                and not reference_counts[offset]
                and cell & ~LABEL_BITS == default_values[get_label(cell)] << 12
            ):
                cells[offset] = MARK
            else:
                arc_count += cell != MARK
