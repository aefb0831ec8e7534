cimport cython

from ebl_nlg.chart.derivation cimport Derivation
from ebl_nlg.grammar.signs cimport Entry


@cython.final
cdef class WordForm:
    cdef readonly Derivation derivation   # With its structure built.
    cdef readonly tuple relations         # The signatures of the entry's and the rules' relations.


@cython.final
cdef class Stem:
    cdef readonly Derivation leaf
    cdef dict forms                       # The result of `FormBuilder.get_forms`, by chain id.


@cython.final
cdef class FormBuilder:
    cdef readonly object chains             # The chains of lexical rules, by chain id.
    cdef readonly dict chain_ids            # By chain.
    cdef readonly dict chain_ids_by_label
    cdef object _grammar
    cdef object _inflector
    cdef object _reconstructor
    cdef object _restrictor                 # For the mother of a lexical rule.
    cdef dict _stems                        # By entry and structure.
    cdef object _is_admissible              # If not None, a form's structure must pass this test.

    cpdef Stem get_stem(self, Entry entry, bytes structure)
    cpdef tuple get_chain_ids(self, label)
    cpdef list get_forms(self, Stem stem, chain_id)
