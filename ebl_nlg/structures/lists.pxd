cimport cython

from ebl_nlg.structures.unifier cimport Unifier


@cython.final
cdef class ListReader:
    cdef Unifier unifier
    cdef readonly int first_feature  # The ids of FIRST, REST, LIST and LAST; NOTHING if undefined.
    cdef readonly int rest_feature
    cdef readonly int list_feature
    cdef readonly int last_feature

    cpdef list read_items(self, int position, int end=*)
    cpdef list read_wrapped_items(self, int position)
    cpdef tuple get_wrapper_path(self, tuple path)
    cdef int _get_existing_value(self, int position, int feature) noexcept
