cimport cython

from ebl_nlg.generation.alignment cimport Aligner
from ebl_nlg.chart.derivation cimport Derivation, InitialEdge
from ebl_nlg.generation.input_semantics cimport InputSemantics
from ebl_nlg.grammar.signs cimport Rule, Sign, SignReader
from ebl_nlg.structures.copying cimport Restrictor
from ebl_nlg.structures.unifier cimport Unifier


@cython.final
cdef class LexicalLookup:
    cdef readonly object grammar
    cdef Unifier unifier
    cdef SignReader reader
    cdef Restrictor restrictor                # Applied to each specialised structure.
    cdef dict rules_by_predicate              # Rules with EPs, by their first predicate.
    cdef dict entry_ids_by_key                # The lexicon's index.
    cdef frozenset hierarchical_predicates    # Those with a subtype or supertype.
    cdef set string_predicates                # Strings that have the name of a type.
    cdef dict keys_by_predicate               # The cache of `get_predicate_keys`.
    cdef dict entries_by_key                  # The cache of `get_indexed_entries`.
    cdef Aligner aligner
    cdef InputSemantics semantics             # The current input.
    cdef dict ep_indices_by_key               # By predicate of a sign: the EPs that it matches.
    cdef dict alignment_cache                 # The results of `find_alignments` for the input.
    cdef object constant_coverage             # The bit set of the EPs with a constant.
    cdef readonly object matched              # The bit set of the EPs that a sign may cover.

    cpdef set_input(self, InputSemantics semantics)
    cpdef list find_entries(self)
    cpdef list find_rules(self)
    cpdef list find_alignments(self, tuple relations)
    cpdef list build_edges(self, Derivation derivation, tuple relations)
    cpdef list build_productions(self, Rule rule)
    cdef int load_specialised(self, bytes structure, bint is_rule, tuple alignment) except -2
    cpdef bytes specialise(self, bytes structure, bint is_rule, tuple alignment)
    cpdef tuple get_predicate_keys(self, str predicate)
    cpdef tuple get_indexed_entries(self, object key)
    cdef list _get_candidate_eps(self, tuple relation)
    cpdef bint matches_input(self, Sign sign) except -1
