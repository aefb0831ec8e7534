cimport cython

from ebl_nlg.chart.edges cimport CompiledRule
from ebl_nlg.grammar.signs cimport Rule, SignReader
from ebl_nlg.structures.paths cimport PathSet


@cython.final
cdef class Production:
    cdef readonly Rule rule
    cdef readonly bytes structure  # Owns the memory of `compiled_rule.cells`.
    cdef CompiledRule compiled_rule
    cdef PathSet prepared_paths  # The paths for which `constraints` was computed, or None.
    cdef bytearray constraints  # Owns the memory of the constraints of `compiled_rule`.

    cdef CompiledRule* get_compiled_rule(self, PathSet paths, SignReader reader) except NULL
