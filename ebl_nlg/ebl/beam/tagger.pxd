cimport cython

from ebl_nlg.chart.bitsets cimport COVER_LIMIT, Cover
from ebl_nlg.ebl.beam.forms cimport FormBuilder, Stem
from ebl_nlg.ebl.beam.graph cimport InputGraph
from ebl_nlg.ebl.beam.weights cimport Features, WeightTable
from ebl_nlg.generation.lookup cimport LexicalLookup
from ebl_nlg.grammar.signs cimport Entry, Rule, Sign

cdef enum:
    RULE_CHAIN = -1   # The `chain_id` of a phrasal rule that adds EPs.
    # The states of a candidate.
    PENDING = 0
    SELECTED = 1
    FAILED = 2

# An entry under a chain of lexical rules, or a phrasal rule, for particular EPs.
ctypedef struct Candidate:
    Cover cover       # The EPs of the entry or rule itself. Empty for a semantically empty word.
    float cost
    float excess_cost     # Once selected: `cost` above that of the best candidate for its EPs.
    int source_index  # In `Hypertagger.sources`.
    int chain_id
    int anchor        # The EP whose features are scored.
    int state
    # For a semantically empty word, two outputs in the row of its anchor's sort.
    int entry_column
    int pair_column


@cython.final
cdef class Hypertagger:
    cdef InputGraph graph
    cdef LexicalLookup lookup
    cdef WeightTable table                 # None during training.
    cdef FormBuilder forms
    cdef object lexicon
    cdef dict vacuous_words                # By the anchor's sort: (entry id, chain ids) pairs.
    cdef dict vacuous_rows                 # The cache of `_get_vacuous_row`.
    cdef int chain_count
    cdef list chains_with_relations        # (chain id, the set of its rules that add EPs).
    cdef bytearray is_chain_blocked        # By chain id: 1 if the input lacks the chain's EPs.
    cdef Features features[COVER_LIMIT]    # By EP.
    cdef bytearray logit_memory            # Holds `chain_logits` and `vacuous_logits`.
    cdef float* chain_logits               # By EP, then by chain id.
    cdef float* vacuous_logits             # By column, for one EP.
    cdef bytearray candidate_memory        # Holds `candidates`.
    cdef Candidate* candidates
    cdef int candidate_count
    cdef readonly list sources             # (sign, `Stem` or None, alignment) triples.

    cpdef score_candidates(self, list entries, list generic_words, list rules)
    cpdef add_vacuous_word(self, Entry entry, int anchor, float cost)
    cdef list select_candidates(self, float beam_width, float max_vacuous_cost)
    cdef Candidate* find_selected(self, Sign entry, int chain_id, Cover cover) except? NULL
    cdef int _add_rule(self, Rule rule) except -1
    cdef int _add_stem(self, Stem stem, tuple relations) except -1
    cdef int _add_vacuous_words(self, int anchor) except -1
    cdef tuple _get_vacuous_row(self, unsigned int sort)
    cdef Candidate* _append(self, Cover cover, int chain_id, int anchor) except NULL
