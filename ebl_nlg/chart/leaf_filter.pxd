cimport cython

from ebl_nlg.chart.probes cimport ProbeMask
from ebl_nlg.structures.copying cimport Restrictor
from ebl_nlg.structures.signature cimport Signature

ctypedef struct MaskEntry:
    ProbeMask mask
    bint is_computed


@cython.final
cdef class LeafFilter:
    cdef Signature signature
    cdef Restrictor restrictor
    cdef bytearray type_masks  # A `MaskEntry` for each type; None until first use.

    cdef int read_mask(self, int* cells, int size, ProbeMask* mask) except -1
    cdef ProbeMask* _get_node_mask(self, int* cells, int offset, MaskEntry* entries) except NULL
    cdef int _add_value(self, ProbeMask* mask, int feature, ProbeMask* value_mask) except -1
    cdef ProbeMask* _get_type_mask(self, int type) except NULL
    cdef bint _is_leaf(self, int type) noexcept
