cimport cython

from ebl_nlg.semantics.mrs cimport Mrs, Predication
from ebl_nlg.semantics.variables cimport VariableConstraint
from ebl_nlg.structures.unifier cimport Unifier


@cython.final
cdef class InputSemantics:
    cdef readonly Mrs original                # The MRS that a result must realise.
    cdef readonly Mrs mrs                     # `original` after fix-up, with sorted EPs.
    cdef readonly dict variable_constraints   # By variable name: its sort and properties.
    cdef readonly dict skolems                # By variable name: its skolem id.
    cdef readonly object full_coverage        # The bit set of all EPs of `mrs`.
    cdef readonly bint uses_lookahead         # Whether the lookahead filter is on.
    cdef Unifier unifier
    cdef object context                       # The `GrammarContext`.
    cdef object case_variants                 # Those of the context's `SemanticInterface`.
    cdef object get_predicate_type            # Its function from a predicate to a type id.
    cdef dict variable_positions              # By variable name: its position in the arena.
    cdef list matching_order                  # None until `get_matching_order` is called.
    cdef int label_feature                    # The feature ids of a relation's label,
    cdef int predicate_feature                # predicate
    cdef int constant_feature                 # and constant (`NOTHING` if there is none).

    cpdef list get_matching_order(self)
    cpdef int load_structure(self, bytes structure) except -2
    cpdef bint specialise(self, int relation, Predication predication) except -1
    cpdef bint bind_variable(self, int position, str variable) except -1
    cdef bint _unify_variable(self, int position, str variable, bint uses_lookahead) except -1
    cdef bint _narrow_predicate(self, int relation, str predicate) except -1
    cdef _skolemise(self)
