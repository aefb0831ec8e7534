cimport cython

from ebl_nlg.generation.input_semantics cimport InputSemantics
from ebl_nlg.grammar.signs cimport Entry
from ebl_nlg.semantics.mrs cimport Predication
from ebl_nlg.semantics.patterns cimport Match, PatternMatcher, TransferRule
from ebl_nlg.structures.unifier cimport Unifier


@cython.final
cdef class TriggerIndex:
    cdef object grammar
    cdef PatternMatcher matcher
    cdef Unifier unifier
    cdef list records               # By rule id: the stored form of the rule.
    cdef list rules                 # By rule id: the `TransferRule`, or None before its first use.
    cdef dict anchors_by_pattern    # By predicate pattern: the rules that it anchors.
    cdef dict rules_by_entry        # By entry name: each anchored rule's id, anchor and pattern.
    cdef list unanchored_rules      # The rules without relations, which are always tried.
    cdef dict entry_ids             # By name: the vacuous entries that are not blocked.
    cdef dict entry_cache           # The cache of `get_entry`.
    cdef dict anchor_cache          # The cache of `_get_ep_anchors`.
    cdef InputSemantics semantics   # The current input.
    cdef list pattern_sets          # By its EPs: the patterns that match the predicate.
    cdef dict anchors_by_entry      # Its result of `_find_anchors`, or None.
    cdef set constants              # The constants that the rules mention.
    cdef object find_patterns       # Maps a predicate to the patterns that match it.

    cpdef Entry get_entry(self, str name)
    cpdef list build_structures(self, InputSemantics semantics, Entry entry)
    cpdef list find_candidate_entries(self, InputSemantics semantics)
    cdef list _collect_constraints(self, InputSemantics semantics, str entry)
    cdef _set_input(self, InputSemantics semantics)
    cdef list _find_entry_anchors(self, InputSemantics semantics, str entry)
    cdef dict _find_anchors(self, InputSemantics semantics)
    cdef list _get_ep_anchors(self, InputSemantics semantics, Predication predication)
    cdef TransferRule _get_rule(self, int rule_id)
    cdef bytes _build_constraint(self, InputSemantics semantics, TransferRule rule, Match match)
    cdef list _filter_most_general(self, list constraints)
