cimport cython

from ebl_nlg.structures.paths cimport PathSet
from ebl_nlg.structures.unifier cimport Unifier


@cython.final
cdef class VariableConstraint:
    cdef readonly str sort  # The external sort, such as "x".
    cdef readonly tuple properties  # Sorted external (PROPERTY, value) pairs.
    cdef readonly int type  # The id of the internal type for `sort`.
    cdef readonly bytes structure  # The variable as a stored feature structure.
    cdef int skolem_cell  # The offset of the skolem constant in `structure`.
    cdef readonly VariableConstraint pinned  # A stricter constraint (see the docstring), or None.
    cdef dict condition_ids  # By the structure of a `VariableCondition`; shared in a grammar.
    cdef bytearray condition_results  # By condition id; see `VariableCondition.accepts`.

    cpdef int load(self, Unifier unifier, int skolem) noexcept


@cython.final
cdef class VariableMapper:
    cdef readonly object mapping  # The grammar's `PropertyMapping`.
    cdef object interface  # The grammar's `SemanticInterface`.
    cdef Unifier unifier  # Owns the arena in which variables are built and read.
    cdef int skolem_feature  # The id of the feature that holds a skolem constant.
    cdef int variable_type  # The id of the supertype of all variables.
    cdef dict paths  # Feature ids, by the dotted name of an internal path.
    cdef dict source_paths  # The internal path of each property that has only one.
    cdef PathSet path_set  # All prefixes of `paths`.
    cdef dict condition_ids  # Shared by all the constraints.
    cdef dict constraint_cache  # The results of `get_constraint`.
    cdef dict variable_cache  # The results of `read_variable`, by the types at `path_set`.

    cpdef VariableConstraint get_constraint(self, str sort, tuple properties)
    cpdef tuple read_variable(self, int position)
