cimport cython

from ebl_nlg.structures.signature cimport Signature

cdef enum:
    FIRST_VERTEX = 0


cpdef bytes replace_types(bytes structure, dict replacements)


@cython.final
cdef class Token:
    cdef bytes structure
    cdef dict strings  # Maps the string ids in `structure` to their text; None unless persisted.
    cdef dict strings_by_path  # The mapper's cache of the string at each path.
    cdef bytearray slot_matches  # The mapper's cache: UNTESTED, MATCH or MISMATCH for each slot.

    cpdef Token persist_strings(self, Signature signature)
    cpdef bytes get_structure(self, Signature signature)


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class LatticeItem:
    cdef readonly Token token
    cdef readonly int start  # A vertex id.
    cdef readonly int end  # A vertex id.


cpdef LatticeItem make_item(Token token, int start, int end)


@cython.final
cdef class Lattice:
    cdef readonly list items  # LatticeItems.
    cdef readonly int last_vertex  # The vertex at which complete paths end.
    cdef int vertex_count  # Also the id of the next new vertex.
    cdef list reachable_rows  # The cache of `has_path`, by start. Set to None when `items` changes.

    cdef int add_vertex(self) noexcept
    cdef bint has_path(self, int start, int end) except -1
    cdef bytearray _find_reachable(self, int start)
    cpdef list find_path(self)


cpdef Lattice build_linear_lattice(list tokens)
