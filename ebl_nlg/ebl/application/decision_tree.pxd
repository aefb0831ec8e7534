cimport cython


@cython.final
cdef class DecisionTree:
    cdef readonly dict root  # The trie for each number of EPs.
    # The state of the current call of `retrieve`.
    cdef list symbols  # The input's symbols, sorted.
    cdef dict ep_indices_by_symbol  # The input's EPs that have each symbol.
    cdef list template_indices  # The result so far.

    cpdef add(self, list symbols, int template_index)
    cpdef list retrieve(self, dict ep_indices_by_symbol, int ep_count, bint is_whole)
    cdef _collect_templates(self, dict node, str last_symbol, int repeat_count)
