# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""A grammar's types, features, strings and type constraints, indexed by id.

Type ids cover the hierarchy's types, then the skolem constants, then the strings. Skolem constants
and strings are leaves under the string type. A string gets its id when it is first interned.
"""

from array import array
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.cpython.mem import PyMem_Calloc, PyMem_Free
from cython.cimports.ebl_nlg.structures.cells import (
    FEATURE_LIMIT,
    NOTHING,
    SKOLEM_LIMIT,
    VALUE_LIMIT,
    get_cell_count,
    get_cells,
    get_label,
)
from cython.cimports.ebl_nlg.structures.signature import (
    GLB_CACHE_BITS,
    GlbCacheEntry,
    TypeConstraint,
    lowest_bit,
)

from ebl_nlg.errors import GrammarError
from ebl_nlg.text.letters import normalise_text

MAX_TYPES = 65_535


class Signature:
    """The part of a grammar that the unifier needs."""

    if TYPE_CHECKING:
        introducing_types: list[int]
        default_values: list[int]

    def __init__(
        self, names: list[str], descendants: Any, features: list[str], string_type: cython.int
    ) -> None:
        """`descendants` is a buffer with the layout of `Hierarchy.descendants`."""
        if len(names) > MAX_TYPES or len(features) > FEATURE_LIMIT:
            raise GrammarError(
                f"the grammar has {len(names)} types and {len(features)} features; "
                f"the limits are {MAX_TYPES} and {FEATURE_LIMIT}"
            )
        self.type_names = names
        self.type_ids = dict(zip(names, range(len(names)), strict=True))
        self.feature_names = features
        self.feature_ids = dict(zip(features, range(len(features)), strict=True))
        self.type_count = len(names)
        self.string_type = string_type
        self.first_string_id = self.type_count + SKOLEM_LIMIT
        self.strings: list[str] = []
        self.string_ids: dict[str, int] = {}
        self.temporary_string_ids: set[int] = set()
        self.free_string_ids: list[int] = []
        self.descendants = descendants
        self.row_words = (self.type_count + 63) // 64
        self.constraint_buffers: list[object] = []
        self.shape_ids = {b"": 0}
        self.glb_cache = cython.cast(
            cython.pointer[GlbCacheEntry],
            PyMem_Calloc(1 << GLB_CACHE_BITS, cython.sizeof(GlbCacheEntry)),
        )
        self.constraints = cython.cast(
            cython.pointer[TypeConstraint],
            PyMem_Calloc(self.type_count, cython.sizeof(TypeConstraint)),
        )
        if self.glb_cache is cython.NULL or self.constraints is cython.NULL:
            raise MemoryError

    def __dealloc__(self) -> None:
        PyMem_Free(self.glb_cache)
        PyMem_Free(self.constraints)

    @cython.exceptval(check=False)
    def search_glb(self, a: cython.int, b: cython.int) -> cython.int:
        """Return the first common subtype of `a` and `b`, or NOTHING. Requires `a < b`."""
        if b >= self.type_count:
            return b if a < self.type_count and self.is_subtype(self.string_type, a) else NOTHING
        rows = cython.cast(cython.p_ulonglong, cython.address(self.descendants[0]))
        subtypes_a = rows + a * self.row_words
        subtypes_b = rows + b * self.row_words
        word_index: cython.int
        for word_index in range(b >> 6, self.row_words):
            if subtypes_a[word_index] & subtypes_b[word_index]:
                return word_index * 64 + lowest_bit(subtypes_a[word_index] & subtypes_b[word_index])
        return NOTHING

    @cython.exceptval(check=False)
    def is_subtype(self, specific: cython.int, general: cython.int) -> cython.bint:
        byte: cython.uchar = self.descendants[general * self.row_words * 8 + (specific >> 3)]
        return (byte >> (specific & 7) & 1) != 0

    def compute_glb(self, a: cython.int, b: cython.int) -> cython.int:
        """Return the greatest lower bound of `a` and `b`, or -1 if they have none."""
        return a if a == b else self.search_glb(min(a, b), max(a, b))

    def subsumes(self, general: cython.int, specific: cython.int) -> cython.bint:
        if general >= self.type_count:
            return general == specific
        return self.is_subtype(
            specific if specific < self.type_count else self.string_type, general
        )

    def has_feature(self, type: cython.int, feature: cython.int) -> cython.bint:
        if type == NOTHING or feature == NOTHING:
            return False
        return self.subsumes(self.introducing_types[feature], type)

    def intern_string(self, text: str) -> cython.int:
        """Return the id of `text`, valid for the lifetime of the signature."""
        string_id = self.string_ids.get(_get_string_key(text))
        if string_id is None:
            return self._allocate_string_id(text)
        if string_id in self.temporary_string_ids:
            # The grammar's form of the string replaces the input's equivalent form.
            self.temporary_string_ids.remove(string_id)
            self.strings[string_id - self.first_string_id] = text
        return string_id

    def intern_temporary_string(self, text: str) -> cython.int:
        """Return the id of `text`, valid until `release_temporary_strings` is called."""
        string_id = self.string_ids.get(_get_string_key(text))
        if string_id is None:
            string_id = self._allocate_string_id(text)
            self.temporary_string_ids.add(string_id)
        return string_id

    def release_temporary_strings(self) -> object:
        """Free the ids of all temporary strings, so that memory use is bounded over many inputs."""
        while self.temporary_string_ids:
            string_id = self.temporary_string_ids.pop()
            del self.string_ids[_get_string_key(self.strings[string_id - self.first_string_id])]
            self.free_string_ids.append(string_id)
        return None

    def _allocate_string_id(self, text: str) -> cython.int:
        if self.free_string_ids:
            string_id = self.free_string_ids.pop()
            self.strings[string_id - self.first_string_id] = text
        else:
            string_id = self.first_string_id + len(self.strings)
            if string_id >= VALUE_LIMIT:
                raise GrammarError(f"more than {len(self.strings)} distinct strings are in use")
            self.strings.append(text)
        self.string_ids[_get_string_key(text)] = string_id
        return string_id

    def get_string(self, type: cython.int) -> str | None:
        """Return the text of `type` if it is a string, else None."""
        return self.strings[type - self.first_string_id] if type >= self.first_string_id else None

    def format_type(self, type: cython.int) -> str:
        """Return `type` in TDL notation."""
        if type < self.type_count:
            return self.type_names[type]
        if type < self.first_string_id:
            return f'"variable-{type - self.type_count}"'
        return f'"{self.get_string(type)}"'

    def resolve_path(self, features: Iterable[str]) -> tuple[int, ...] | None:
        """Return the ids of the feature names in `features`, or None if one is undefined."""
        path = tuple([self.feature_ids.get(feature, NOTHING) for feature in features])
        return None if NOTHING in path else path

    def set_introduction(self, feature: cython.int, type: cython.int, default: cython.int) -> None:
        """Record the `type` that introduces `feature`, and its most general value `default`."""
        self.introducing_types[feature] = type
        self.default_values[feature] = default

    def get_introduction(self, feature: cython.int) -> tuple[int, int]:
        return self.introducing_types[feature], self.default_values[feature]

    def set_constraint(self, type: cython.int, structure: bytes) -> None:
        self.constraint_buffers.append(structure)
        cells = get_cells(structure)
        arcs = structure[4:] if get_label(cells[0]) and get_cell_count(structure) > 1 else b""
        shape = self.shape_ids.setdefault(arcs, len(self.shape_ids))
        self.constraints[type] = TypeConstraint(cells, get_cell_count(structure), shape)

    def export_constraints(self) -> tuple[bytes, bytes]:
        """Return the concatenated type constraints, and an index of their sizes and shapes."""
        index = array("i")
        chunks = []
        type: cython.int
        for type in range(self.type_count):
            constraint = self.constraints[type]
            index.extend((constraint.size, constraint.shape))
            chunks.append(cython.cast(cython.p_char, constraint.cells)[: 4 * constraint.size])
        return b"".join(chunks), index.tobytes()

    def import_constraints(self, buffer: Any, index: bytes) -> None:
        """Use the output of `export_constraints` in place, without copying `buffer`."""
        view: cython.const[cython.uchar][::1] = buffer  # type: ignore[valid-type]
        self.constraint_buffers.append(buffer)
        cells = cython.cast(cython.p_int, cython.address(view[0]))
        fields = get_cells(index)
        type: cython.int
        for type in range(self.type_count):
            self.constraints[type] = TypeConstraint(cells, fields[2 * type], fields[2 * type + 1])
            cells += fields[2 * type]


@cython.cfunc
def _get_string_key(text: str) -> str:
    """Return a key that is equal for canonically equivalent strings."""
    return text if text.isascii() else normalise_text(text)
