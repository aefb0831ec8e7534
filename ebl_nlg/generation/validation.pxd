cimport cython

from ebl_nlg.chart.roots cimport RootChecker
from ebl_nlg.generation.input_semantics cimport InputSemantics
from ebl_nlg.semantics.comparison cimport MrsMatcher


@cython.final
cdef class RealisationValidator(RootChecker):
    cdef MrsMatcher matcher  # Compares the MRS of a result with the input.

    cpdef bint accepts(self, InputSemantics semantics, bytes structure) except -1
    cdef bint _unify_with_input(self, InputSemantics semantics, dict mapping, bytes root) except -1
