# cython: boundscheck=False, infer_types=True
"""Tokens, and the lattice that orders them."""

from typing import TYPE_CHECKING, Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart_mapping.lattice import FIRST_VERTEX
from cython.cimports.ebl_nlg.structures.cells import (
    LINK,
    get_cell_count,
    get_cells,
    get_tag,
    get_value,
    set_content,
)
from cython.cimports.ebl_nlg.structures.signature import Signature

Replacements: TypeAlias = dict[int, int]
Tokens: TypeAlias = list["Token"]
LatticeItems: TypeAlias = list["LatticeItem"]


def replace_types(structure: bytes, replacements: Replacements) -> bytes:
    """Return `structure` with types replaced by `replacements`. They must have no constraints."""
    copy = bytearray(structure)
    cells = cython.cast(cython.p_int, cython.cast(cython.p_char, copy))
    min_type: cython.int = min(replacements, default=0)
    offset: cython.int
    for offset in range(get_cell_count(structure)):
        type = get_value(cells[offset])
        if type >= min_type and get_tag(cells[offset]) != LINK and type in replacements:
            set_content(cells + offset, get_tag(cells[offset]), replacements[type])
    return bytes(copy)


class Token:
    """A feature structure, with the match results that one mapper has cached for it."""

    if TYPE_CHECKING:
        strings: dict[int, str]
        strings_by_path: dict[tuple[int, ...], str | None]
        slot_matches: bytearray

    def __init__(self, structure: bytes) -> None:
        self.structure = structure

    def persist_strings(self, signature: Signature) -> "Token":
        """Record the token's strings, so that it stays valid after temporary ids are released."""
        cells = get_cells(self.structure)
        self.strings = {}
        offset: cython.int
        for offset in range(get_cell_count(self.structure)):
            value = get_value(cells[offset])
            if get_tag(cells[offset]) != LINK and value >= signature.first_string_id:
                self.strings[value] = signature.strings[value - signature.first_string_id]
        return self

    def get_structure(self, signature: Signature) -> bytes:
        """Return the structure, with the current ids of any persisted strings."""
        if not self.strings:
            return self.structure
        current_ids = {
            old_id: signature.intern_temporary_string(text) for old_id, text in self.strings.items()
        }
        return replace_types(self.structure, current_ids)


class LatticeItem:
    """A token between two vertices."""

    if TYPE_CHECKING:
        token: Token
        start: int
        end: int


def make_item(token: Token, start: cython.int, end: cython.int) -> LatticeItem:
    item: LatticeItem = LatticeItem.__new__(LatticeItem)
    item.token, item.start, item.end = token, start, end
    return item


class Lattice:
    """Items between vertex 0 and `last_vertex`. Vertex ids imply no order after mapping."""

    if TYPE_CHECKING:
        reachable_rows: Any

    def __init__(self, items: LatticeItems, last_vertex: cython.int) -> None:
        self.items = items
        self.last_vertex = last_vertex
        self.vertex_count = last_vertex + 1

    def add_vertex(self) -> cython.int:
        self.vertex_count += 1
        return self.vertex_count - 1

    def has_path(self, start: cython.int, end: cython.int) -> cython.bint:
        """Return True if a path, possibly empty, leads from vertex `start` to vertex `end`."""
        if self.reachable_rows is None:
            self.reachable_rows = [None] * self.vertex_count
        if self.reachable_rows[start] is None:
            self.reachable_rows[start] = self._find_reachable(start)
        row: bytearray = self.reachable_rows[start]
        return row[end] != 0

    def _find_reachable(self, start: cython.int) -> bytearray:
        """Return a flag for each vertex that a path from `start` leads to."""
        is_reached = bytearray(self.vertex_count)
        is_reached[start] = 1
        has_grown: cython.bint = True
        item: LatticeItem
        while has_grown:
            has_grown = False
            for item in self.items:
                if is_reached[item.start] and not is_reached[item.end]:
                    is_reached[item.end], has_grown = 1, True
        return is_reached

    def find_path(self) -> list[Token]:
        """Return the tokens of one path through the lattice, skipping gaps left by deletions."""
        tokens: list[Token] = []
        vertex: cython.int = FIRST_VERTEX
        next_index: cython.int = 0
        item_count: cython.int = len(self.items)
        while vertex != self.last_vertex and len(tokens) < item_count:
            index: cython.int = next_index
            while (
                index < next_index + item_count
                and cython.cast(LatticeItem, self.items[index % item_count]).start != vertex
            ):
                index += 1
            if index == next_index + item_count and next_index == item_count:
                break
            item: LatticeItem = self.items[index % item_count]
            tokens.append(item.token)
            vertex, next_index = item.end, index % item_count + 1
        return tokens


def build_linear_lattice(tokens: Tokens) -> Lattice:
    """Return a lattice whose only path is `tokens`."""
    lattice: Lattice = Lattice.__new__(Lattice)
    lattice.last_vertex = len(tokens)
    lattice.vertex_count = lattice.last_vertex + 1
    lattice.items = []
    index: cython.int
    for index in range(lattice.last_vertex):
        lattice.items.append(make_item(tokens[index], index, index + 1))
    return lattice
