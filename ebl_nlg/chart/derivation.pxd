cimport cython

from ebl_nlg.chart.bitsets cimport Cover
from ebl_nlg.grammar.signs cimport Rule, Sign, SignReader
from ebl_nlg.structures.copying cimport Restrictor
from ebl_nlg.structures.unifier cimport Unifier


@cython.final
cdef class Derivation:
    cdef readonly Sign sign  # The rule or the lexical entry.
    cdef readonly tuple daughters  # Derivations; empty for an entry.
    cdef readonly tuple words  # The inflected words of each entry, left to right.
    cdef public bytes structure  # The full structure; None if not built or if unification failed.
    cdef public double cost  # The model cost of the whole subtree.
    cdef public str template_name  # Set on the top node of a template instance.
    cdef public tuple tokens  # Set on a parsed leaf.
    cdef public object generic_word  # Set on a leaf built from a generic entry.
    cdef bint is_built  # Whether `structure` is final.


@cython.final
cdef class InitialEdge:
    cdef readonly Derivation derivation
    cdef readonly bytes structure  # The restricted structure that the chart uses.
    cdef Cover cover
    cdef InitialEdge source  # For a word built by a lexical rule, the rule's input edge.


@cython.final
cdef class DerivationReconstructor:
    cdef Unifier unifier
    cdef SignReader reader
    cdef Restrictor mother_restrictor
    cdef dict mother_cache  # Maps a rule and its daughters' structures to the mother, or None.
    cdef dict interned_structures  # One object for each distinct structure.
    cdef readonly long long size  # The bytes built since `clear_cache`.

    cpdef clear_cache(self)
    cpdef bytes build_structure(self, Derivation derivation)
    cdef bytes _replay_tree(self, Derivation derivation)
    cdef int _load_mother(self, bytes rule, tuple daughters) except -2
    cpdef bytes apply_rule(self, bytes rule, tuple daughters, Restrictor restrictor)
