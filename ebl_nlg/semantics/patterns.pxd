cimport cython

from ebl_nlg.semantics.mrs cimport Mrs, Predication
from ebl_nlg.semantics.variables cimport VariableConstraint, VariableMapper
from ebl_nlg.structures.unifier cimport Unifier


@cython.final
cdef class VariableCondition:
    cdef readonly bytes structure  # The feature structure that the variable must unify with.
    cdef int strictness  # COMPATIBLE, SUBSUMES or EQUALS.
    cdef int condition_id  # Equal for equal structures; NOTHING until the first `accepts`.

    cdef bint accepts(self, VariableConstraint constraint, Unifier unifier) except -1


@cython.final
cdef class RelationPattern:
    cdef readonly str predicate  # A name or a regular expression; None matches any.
    cdef readonly str constant  # The required CARG, or None.
    cdef readonly int predicate_slot  # The slot that binds the predicate, or -1.
    cdef readonly int constant_slot  # The slot that binds CARG, or -1.
    cdef readonly tuple roles  # (role, slot) pairs, including LBL.
    cdef readonly bint is_copy  # Whether an output relation copies the input relation at its index.
    cdef readonly int type  # The id of the relation's type.
    cdef readonly str symbol  # The SimpleMRS text of `predicate`, or None.


@cython.final
cdef class Pattern:
    cdef readonly list relations  # `RelationPattern` objects.
    cdef readonly tuple hcons  # (high slot, relation, low slot) triples.
    cdef readonly int top  # The slot of the top handle, or -1.
    cdef readonly int index  # The slot of the index, or -1.


@cython.final
cdef class Match:
    cdef readonly list bindings  # The value of each slot, or None.
    cdef readonly list predications  # The EP that each relation matched.
    cdef readonly list hcons  # The handle constraints matched.


@cython.final
cdef class TransferRule:
    cdef readonly str name  # The TDL identifier.
    cdef readonly Pattern match_pattern  # INPUT followed by CONTEXT.
    cdef readonly int input_size  # How many relations of `match_pattern` are from INPUT.
    cdef readonly int input_hcons  # How many of its handle constraints are from INPUT.
    cdef readonly Pattern filter  # A match is rejected if this also matches.
    cdef readonly Pattern output  # Replaces what INPUT matched.
    cdef readonly list conditions  # A `VariableCondition` or None for each slot.
    cdef readonly tuple new_variables  # (slot, sort, properties) for variables that OUTPUT may add.
    cdef readonly tuple overwrites  # (slot, new values by internal path) pairs; "" is the sort.
    cdef readonly bint optional  # The value of FLAGS.OPTIONAL.
    cdef readonly bytes structure  # The rule's own feature structure.
    cdef readonly tuple variable_paths  # The paths of the rule's variables in `structure`.


@cython.final
cdef class PatternMatcher:
    cdef object interface  # The grammar's `SemanticInterface`.
    cdef Unifier unifier  # Tests variable conditions.
    cdef VariableMapper variables  # Applies the VPM.
    cdef dict predicate_cache  # The results of `matches_predicate`.
    cdef dict sort_equality_cache  # Whether two type ids have the same external sort.
    cdef Mrs mrs  # The MRS to match against.
    cdef dict constraints  # By variable name; None if the variable is unrealisable.
    cdef dict skolems  # Skolem ids by variable name, or None.
    cdef list pattern_sets  # By EP: the patterns that match its predicate. `set_mrs` resets it.
    cdef TransferRule rule  # The rule being matched.
    cdef list matches  # The results of the current search.
    cdef int max_count  # The search stops at this many matches.
    cdef public object should_stop  # Polled during the search, or None. `set_mrs` resets it.

    cpdef set_mrs(self, Mrs mrs, dict constraints=*, dict skolems=*)
    cpdef list find_matches(self, TransferRule rule, int max_count, int anchor=*, Predication predication=*)
    cdef bint can_anchor(self, TransferRule rule, int anchor, Predication predication) except -1
    cpdef bint matches_predicate(self, str pattern, str predicate) except -1
    cdef bint matches_ep(self, str pattern, int ep_index) except -1
    cdef bint _search(self, Pattern pattern, int depth, Match match, Match outer) except -1
    cdef bint _search_hcons(self, Pattern pattern, int depth, Match match, Match outer) except -1
    cdef bint _accept_match(self, Match match, Match outer) except -1
    cdef bint _bind_relation(self, RelationPattern relation, Predication predication, list bindings) except -1
    cdef bint _has_compatible_type(self, RelationPattern relation, Predication predication) except -1
    cdef bint _satisfies_condition(self, int slot, str value) except -1
    cdef bint _bind(self, int slot, str value, list bindings) except -1
