cimport cython

from ebl_nlg.chart.costs cimport CostTable
from ebl_nlg.chart.derivation cimport Derivation
from ebl_nlg.generation.input_semantics cimport InputSemantics
from ebl_nlg.generation.words cimport Inflector
from ebl_nlg.structures.lists cimport ListReader


@cython.final
cdef class Macro:
    cdef object record  # The `TemplateRecord`, which documents the next eight fields.
    cdef readonly str name
    cdef readonly int count
    cdef readonly bytes structure
    cdef readonly tuple relations
    cdef readonly list steps
    cdef readonly list keys
    cdef readonly list order
    cdef readonly list vacuous_entries
    cdef readonly list conditions  # (index in `relations`, role, `VariableCondition`)
    cdef readonly dict variants  # By suppletions, the macro with those rules, or None if invalid.
    cdef list rules  # For each step, its `Rule`, or None for a terminal.

    cpdef bint accepts_properties(self, InputSemantics semantics, tuple alignment) except -1
    cpdef Derivation build_derivation(self, list nodes, Inflector inflector, CostTable costs)
    cpdef list find_suppletions(self, list nodes, Inflector inflector)
    cpdef int fill_slots(self, list terminals, ListReader lists) except -2
