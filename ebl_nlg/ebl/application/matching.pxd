cimport cython

from ebl_nlg.generation.validation cimport RealisationValidator
from ebl_nlg.generation.alignment cimport Aligner
from ebl_nlg.chart.limits cimport ResourceLimiter
from ebl_nlg.chart.costs cimport CostTable
from ebl_nlg.chart.derivation cimport Derivation
from ebl_nlg.generation.input_semantics cimport InputSemantics
from ebl_nlg.generation.lookup cimport LexicalLookup
from ebl_nlg.generation.triggers cimport TriggerIndex
from ebl_nlg.generation.words cimport Inflector
from ebl_nlg.ebl.application.macros cimport Macro
from ebl_nlg.ebl.application.terminals cimport TerminalLookup
from ebl_nlg.structures.lists cimport ListReader


@cython.final
cdef class TemplateMatcher:
    cdef object store
    cdef object realiser
    cdef object timer
    cdef TerminalLookup terminal_lookup
    cdef Aligner aligner
    cdef LexicalLookup lookup
    cdef TriggerIndex triggers
    cdef RealisationValidator validator
    cdef Inflector inflector
    cdef CostTable costs  # The scoring model's cost of each local tree.
    cdef ListReader lists
    cdef dict macros  # By template index; each is loaded on first use.
    cdef dict conditions  # `VariableCondition`s by structure, shared among the macros.
    cdef dict acceptance_cache  # Results of `_validate_instance`, by `_build_cache_key`.
    cdef bint rewrites_mrs  # If True, `acceptance_cache` is not filled.
    cdef InputSemantics semantics  # The current input.
    cdef list candidates_by_ep  # For each of its EPs, the `TerminalCandidate`s by symbol.
    cdef dict ep_indices_by_symbol  # Its EPs that have each symbol.

    cpdef list match_phrases(
        self, InputSemantics semantics, ResourceLimiter limiter, object is_plausible
    )
    cdef _set_input(self, InputSemantics semantics)
    cdef list _retrieve_templates(self, bint is_whole)
    cdef Macro _get_macro(self, object template_index)
    cdef list _find_alignments(self, Macro macro)
    cdef object _enumerate_assignments(self, Macro macro, tuple alignment)
    cdef Derivation _instantiate_sentence(
        self, Macro macro, tuple alignment, tuple candidates, ResourceLimiter limiter
    )
    cdef list _list_variants(self, Macro macro, list nodes)
    cdef tuple _build_cache_key(self, Macro macro, tuple alignment, tuple candidates)
    cdef bint _validate_instance(self, Macro macro, tuple alignment, list nodes) except -1
    cdef list _build_mothers(self, Macro macro, list nodes)
