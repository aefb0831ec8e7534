cimport cython

from ebl_nlg.structures.cells cimport FEATURE_LIMIT
from ebl_nlg.structures.signature cimport Signature

# Flags for where a Restrictor omits a feature.
cdef enum:
    AT_ROOT = 1
    ANYWHERE = 2


@cython.final
cdef class Restrictor:
    cdef unsigned char feature_flags[FEATURE_LIMIT]  # AT_ROOT and ANYWHERE flags, by feature id.


@cython.final
cdef class Copier:
    cdef Signature signature
    cdef int* cells  # The output buffer.
    cdef int size  # The number of cells in the latest copy.
    cdef int* scratch  # Working memory for `compact`.
    cdef unsigned char* feature_flags  # The flags of the current restrictor.
    cdef bint* has_overflowed  # Points to `Unifier.has_overflowed`.
    cdef readonly long long copy_count  # The number of calls of `copy`.

    cdef bint copy(self, int* root, Restrictor restrictor) noexcept
    cdef int _copy_node(self, int* node, int drop_mask, int depth) noexcept
    cdef void compact(self) noexcept
    cdef void _drop_defaults(self, int* reference_counts) noexcept
