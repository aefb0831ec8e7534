cimport cython


@cython.final
cdef class Predication:
    cdef public str predicate  # Normalised: lower case, without quotes or `_rel`.
    cdef public str label  # The handle in LBL.
    cdef public dict arguments  # Variable names, by upper-case role.
    cdef public str constant  # The value of CARG, or None.
    cdef public str symbol  # `predicate` as SimpleMRS text, with any quotes, capitals and `_rel`.
    cdef public tuple other_constants  # Sorted (role, string) pairs, without CARG.


@cython.final
cdef class Mrs:
    cdef public str top  # The top handle, or None.
    cdef public str index  # The variable in INDEX, or None.
    cdef public list predications  # The EPs, as `Predication` objects.
    cdef public dict variables  # Sorted (PROPERTY, value) pairs, by variable name.
    cdef public list hcons  # (high, relation, low) triples.
    cdef public list icons  # (left, relation, right) triples.


cpdef str get_variable_sort(str name)
cpdef str normalise_predicate(str text)
