# cython: boundscheck=False, infer_types=True
"""Prototypes: the structures of lexical entries without their own strings.

Most entries differ from many others only in their orthography, predicates and constants, so an
image stores a few prototypes, and an entry is built by copying one. In a prototype, the id
`first_id + n` stands for the entry's string at index `n`. Lower ids are those of types and rules.
"""

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.ebl_nlg.structures.cells import (
    LINK,
    get_cell_count,
    get_cells,
    get_tag,
    get_value,
    set_content,
)
from cython.cimports.ebl_nlg.structures.signature import Signature


def build_prototype(
    structure: bytes, signature: Signature, first_id: cython.int
) -> tuple[bytes, list[str]]:
    """Return the prototype of `structure`, and the strings that it abstracts over."""
    placeholders: dict[int, int] = {}
    prototype = _copy_structure(structure)
    cells = get_cells(prototype)
    offset: cython.int
    for offset in range(get_cell_count(prototype)):
        if get_value(cells[offset]) >= first_id and get_tag(cells[offset]) != LINK:
            string_id = get_value(cells[offset])
            placeholder = placeholders.setdefault(string_id, first_id + len(placeholders))
            set_content(cells + offset, get_tag(cells[offset]), placeholder)
    return prototype, [signature.strings[old - signature.first_string_id] for old in placeholders]


def instantiate_prototype(
    prototype: bytes, strings: list[str], signature: Signature, first_id: cython.int
) -> bytes:
    """Return the structure that `build_prototype` split into `prototype` and `strings`."""
    structure = _copy_structure(prototype)
    cells = get_cells(structure)
    offset: cython.int
    for offset in range(get_cell_count(structure)):
        if get_value(cells[offset]) >= first_id and get_tag(cells[offset]) != LINK:
            string_id = signature.intern_string(strings[get_value(cells[offset]) - first_id])
            set_content(cells + offset, get_tag(cells[offset]), string_id)
    return structure


@cython.cfunc
def _copy_structure(structure: bytes) -> bytes:
    """Return a new object, whose cells may be modified until it is shared."""
    copy: bytes = PyBytes_FromStringAndSize(structure, len(structure))
    return copy
