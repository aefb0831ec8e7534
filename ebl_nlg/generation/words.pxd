cimport cython

from ebl_nlg.chart.limits cimport ResourceLimiter
from ebl_nlg.chart.costs cimport CostTable
from ebl_nlg.chart.derivation cimport Derivation, InitialEdge
from ebl_nlg.chart.productions cimport Production
from ebl_nlg.grammar.signs cimport Rule, SignReader
from ebl_nlg.structures.copying cimport Restrictor
from ebl_nlg.structures.unifier cimport Unifier


@cython.final
cdef class Inflector:
    cdef object morphology
    cdef dict form_cache          # The cache of `inflect`.
    cdef dict suppletion_cache    # The cache of `find_suppletive_rules`.

    cpdef Inflector select_for(self, Derivation word)
    cpdef tuple inflect(self, tuple words, Rule rule)
    cpdef tuple find_suppletive_rules(self, tuple words)


@cython.final
cdef class WordBuilder:
    cdef Unifier unifier
    cdef SignReader reader
    cdef Restrictor restrictor          # Applied to each derived word.
    cdef object quick_check             # The chart's `QuickCheck`.
    cdef bint uses_quick_check
    cdef bint uses_rule_filter
    cdef ResourceLimiter limiter        # The limits of the current search.
    cdef CostTable costs                # Orders derivations; if None, each rule costs 1.
    cdef CostTable pruning_costs        # None if the search is not pruned.
    cdef float max_local_cost           # A rule with a higher pruning cost is not applied.
    cdef readonly bint has_omitted_variants  # Whether `max_variants` excluded a word.
    cdef readonly Inflector inflector   # For all words except generic ones.

    cpdef list apply_lexical_rules(self, list lexical_edges, list productions, ResourceLimiter limiter, CostTable costs, object policy, int max_variants)
    cdef list _limit_variants(self, list words, int max_variants)
    cdef InitialEdge _apply_rule(self, Production production, InitialEdge word)
    cdef bint _is_cyclic(self, InitialEdge word) except -1
    cdef list _derive_words(self, InitialEdge word, list productions)
    cdef bint _is_allowed(self, int rule, int daughter) except -1
