cimport cython

from ebl_nlg.semantics.mrs cimport Mrs, Predication
from ebl_nlg.semantics.variables cimport VariableMapper
from ebl_nlg.structures.lists cimport ListReader
from ebl_nlg.structures.unifier cimport Unifier


@cython.final
cdef class MrsExtractor:
    cdef readonly object geometry  # The grammar's `Geometry`.
    cdef Unifier unifier  # Owns the arena that signs are read from.
    cdef ListReader lists  # Reads RELS, HCONS and ICONS.
    cdef VariableMapper variables  # Applies the VPM.
    cdef dict roles_by_type  # The results of `get_roles`, by type id.
    cdef dict predicate_names  # The results of `read_predicate`, by type id or string.
    cdef bint has_semantic_interface  # Whether the grammar declares a SEM-I.
    cdef dict variable_names  # Cached names, by (sort, index).
    # Feature and type ids, copied from `geometry` for fast access.
    cdef int predicate_feature
    cdef int label_feature
    cdef int constant_feature
    cdef int variable_type
    # The state of the latest `extract`.
    cdef dict names_by_node  # Variable names, by node id.
    cdef dict properties  # External properties, by variable name.
    cdef readonly dict positions  # Arena offsets, by variable name.

    cpdef Mrs extract(self, int sign)
    cpdef tuple get_roles(self, int relation)
    cpdef str read_predicate_name(self, int relation)
    cpdef tuple read_predicate(self, int relation)
    cpdef str read_constant(self, int relation)
    cdef Predication _read_predication(self, int relation)
    cdef str _read_variable(self, int position)
    cdef str _create_name(self, str sort)
    cdef list _read_constraints(self, int semantics, tuple path, int left, int right)
    cdef list _read_items(self, int semantics, tuple path)
