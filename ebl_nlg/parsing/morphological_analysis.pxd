cimport cython


@cython.final
cdef class Analysis:
    cdef readonly str word  # Case-folded.
    cdef readonly dict derived_forms
    cdef readonly bint is_complete  # False if the limit on forms was reached.


@cython.final
cdef class MorphologicalAnalyser:
    cdef object morphology  # The grammar's `Morphology`.
    cdef readonly object max_affix_count  # The setting `ortho-max-rules`, which may be any integer.
    cdef dict rules_by_name
    cdef dict irregular_sources  # Maps an irregular form to its (rule, stem) pairs.
    cdef set irregular_rule_names  # The rules that have an irregular form.
    cdef dict analyses  # By word.

    cpdef Analysis analyse(self, str word)
    cpdef Analysis analyse_token(self, object token)
    cdef bint has_irregular_form(self, str stem, str rule_name) except -1
    cdef Analysis _build_analysis(self, str word)
    cdef list _find_sources(self, str form)
