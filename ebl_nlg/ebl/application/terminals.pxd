cimport cython

from ebl_nlg.chart.derivation cimport Derivation
from ebl_nlg.generation.input_semantics cimport InputSemantics
from ebl_nlg.generation.lookup cimport LexicalLookup
from ebl_nlg.semantics.mrs cimport Predication


@cython.final
cdef class TerminalCandidate:
    cdef readonly Derivation node  # The leaf.
    cdef Predication predication  # None for a semantically vacuous entry.
    cdef readonly object equivalence_class  # Compared by identity. None until it is assigned.
    cdef readonly bint has_other_strings  # The entry has a string that is not abstracted.
    cdef readonly tuple strings  # The strings that `equivalence_class` abstracts over.


@cython.final
cdef class TerminalLookup:
    cdef object realiser
    cdef object abstraction
    cdef LexicalLookup lookup
    cdef object entry_cost  # A function from an entry to its cost.
    cdef dict candidate_cache  # The results of `find_candidates`, by the EP's description.
    cdef dict vacuous_candidates  # By entry name; None if the entry is undefined.
    cdef dict equivalence_classes  # A unique object for each class key.

    cpdef dict find_candidates(self, InputSemantics semantics, int ep_index)
    cpdef assign_equivalence_class(self, TerminalCandidate candidate)
    cpdef TerminalCandidate get_vacuous_candidate(self, str name)
