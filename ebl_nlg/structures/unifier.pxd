cimport cython

from ebl_nlg.structures.cells cimport DEPTH_LIMIT
from ebl_nlg.structures.copying cimport Copier, Restrictor
from ebl_nlg.structures.signature cimport Signature


@cython.final
cdef class Unifier:
    cdef readonly Signature signature
    cdef int* arena  # ARENA_CELLS cells of working memory.
    cdef int* top  # The first free cell of `arena`.
    cdef Copier copier
    cdef Restrictor empty_restrictor  # The default restrictor of `store`.
    cdef int failure_path[DEPTH_LIMIT]  # The feature ids that lead to the last failure.
    cdef int failure_depth  # The length of that path.
    cdef int failure_types[2]  # The two incompatible types.
    cdef public bint has_overflowed  # An operation exceeded ARENA_CELLS or DEPTH_LIMIT.
    cdef public int unexpanded_type  # A type whose missing constraint caused a failure, or NOTHING.
    cdef readonly long long unification_count  # The number of calls of `unify_cells`.
    cdef readonly long long failure_count  # The number of those calls that failed.

    cdef int* load_cells(self, int* cells, int size) noexcept
    cdef int* _allocate_cells(self, int size) noexcept
    cdef bint unify_cells(self, int* a, int* b) noexcept
    cdef bint _unify(self, int* a, int* b, int depth) noexcept
    cdef bint _merge_nodes(self, int* a, int* b, int type, int depth) noexcept
    cdef int* _unite_arcs(self, int* a, int* b) noexcept
    cdef bint _apply_constraint(self, int* node, int type, int old_type_a, int old_type_b, int depth) noexcept
    cdef int* _load_constraint(self, int type) noexcept
    cdef int* expand_node(self, int* cell) noexcept
    cdef int* follow_feature(self, int* cell, int feature) noexcept
    cdef bint subsumes_cells(self, int* general, int general_size, int* specific, int specific_size) noexcept
    cdef bint _check_subsumption(self, int* general, int* specific, int depth) noexcept
    cdef int _get_position(self, int* cell) noexcept

    cpdef void clear(self) noexcept
    cpdef int load(self, bytes structure) noexcept
    cpdef int create_atom(self, int type) noexcept
    cpdef int begin_type(self, int type) noexcept
    cpdef bint inherit(self, int position, int parent) noexcept
    cpdef bint unify(self, int a, int b) noexcept
    cpdef bint narrow(self, int position, int type) noexcept
    cpdef int get_value(self, int position, int feature) noexcept
    cpdef int create_path(self, int position, tuple path) except -2
    cpdef int find_path(self, int position, tuple path) except -2
    cpdef int get_type(self, int position) noexcept
    cpdef int get_node_id(self, int position) noexcept
    cpdef list list_arcs(self, int position)
    cpdef bytes store(self, int position, Restrictor restrictor=*)
    cdef bytes store_uncompacted(self, int position, Restrictor restrictor)
    cpdef bint are_unifiable(self, bytes a, bytes b) noexcept
    cpdef bint subsumes(self, bytes general, bytes specific) noexcept
