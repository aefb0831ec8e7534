cimport cython

from ebl_nlg.chart.bitsets cimport Cover
from ebl_nlg.chart.derivation cimport Derivation
from ebl_nlg.ebl.beam.builder cimport EdgeBuilder
from ebl_nlg.ebl.beam.forms cimport Stem, WordForm
from ebl_nlg.ebl.beam.search cimport BeamSearch
from ebl_nlg.ebl.beam.tagger cimport Candidate, Hypertagger
from ebl_nlg.generation.input_semantics cimport InputSemantics
from ebl_nlg.generation.triggers cimport TriggerIndex
from ebl_nlg.grammar.signs cimport Entry, Rule


@cython.final
cdef class CandidateLoader:
    cdef InputSemantics semantics
    cdef Hypertagger tagger
    cdef BeamSearch search
    cdef EdgeBuilder builder
    cdef TriggerIndex triggers
    cdef object excluded_rules
    cdef object joining_labels     # See `Inventory`.
    cdef bint allows_untriggered_words
    cdef dict triggered_stems      # By semantically empty entry.
    cdef dict head_words           # By template instance, set by `score_phrase`.

    cpdef load_candidates(self, float beam_width, float max_vacuous_cost)
    cdef bint _load_candidate(self, Candidate* candidate) except -1
    cdef bint _load_rule(self, Candidate* candidate, Rule rule, tuple alignment) except -1
    cdef bint _load_word(self, Candidate* candidate, Stem stem, tuple alignment) except -1
    cdef bint _load_form(self, Candidate* candidate, WordForm form, tuple alignment) except -1
    cdef list _get_triggered_stems(self, Entry entry)
    cdef Candidate* _find_word_candidate(self, Derivation word, Cover cover) except? NULL
