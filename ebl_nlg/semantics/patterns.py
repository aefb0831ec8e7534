# cython: boundscheck=False, infer_types=True
"""Matching MRS transfer rules (Oepen 2008, "The Transfer Formalism") against an MRS.

Transfer, trigger, fix-up, clean-up and idiom rules all match here. A rule's variables are numbered
slots; -1 stands for a value that the rule does not constrain.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort
from cython.cimports.ebl_nlg.semantics.variables import VariableConstraint, VariableMapper
from cython.cimports.ebl_nlg.structures.cells import NOTHING, get_cells, get_value
from cython.cimports.ebl_nlg.structures.signature import Signature, glb
from cython.cimports.ebl_nlg.structures.unifier import Unifier

from ebl_nlg.semantics.interface import SemanticInterface
from ebl_nlg.semantics.predicate_patterns import matches_predicate
from ebl_nlg.semantics.variables import UnrealisableError

Bindings: TypeAlias = list[Any]
Constraints: TypeAlias = dict[str, VariableConstraint] | None
Skolems: TypeAlias = dict[str, int] | None

# The strictness that FLAGS sets for a variable, as ACE interprets it. Without a flag, the variable
# must unify if the EP has the role; with SUBSUME, the role must also be present; with EQUAL, the
# sort must also be equal. Sorts are compared after the VPM, so a subtype that a property implies
# makes no difference.
COMPATIBLE, SUBSUMES, EQUALS = 0, 1, 2
LABEL, CONSTANT = "LBL", "CARG"

_MAX_CACHE_SIZE = 100_000
# Typed copies, since each use of a module's Python constant is a dictionary look-up.
_LABEL = cython.declare(str, LABEL)
_COMPATIBLE = cython.declare(cython.int, COMPATIBLE)
_EQUALS = cython.declare(cython.int, EQUALS)
# The values in `VariableConstraint.condition_results`.
_UNTESTED = cython.declare(cython.uchar, 0)
_REJECTED = cython.declare(cython.uchar, 1)
_ACCEPTED = cython.declare(cython.uchar, 2)


@cython.cfunc
def _narrow_to_role(signature: Signature, type_id: cython.int, role: str) -> cython.int:
    """Return the GLB of `type_id` and the type that introduces `role`, if one does."""
    feature: cython.int = signature.feature_ids.get(role, NOTHING)
    if type_id == NOTHING or feature == NOTHING:
        return type_id
    return glb(signature, type_id, signature.introducing_types[feature])


class VariableCondition:
    """The feature structure and strictness that a rule requires of one variable."""

    def __init__(self, structure: bytes, strictness: cython.int) -> None:
        self.structure = structure
        self.strictness = strictness
        self.condition_id = NOTHING

    def accepts(self, constraint: VariableConstraint, unifier: Unifier) -> cython.bint:
        """Return True if `structure` unifies with `constraint`, which caches the result."""
        if self.condition_id == NOTHING:
            condition_ids = constraint.condition_ids
            self.condition_id = condition_ids.setdefault(self.structure, len(condition_ids))
        results = constraint.condition_results
        if self.condition_id >= len(results):
            results.extend(bytes(len(constraint.condition_ids) - len(results)))
        if results[self.condition_id] == _UNTESTED:
            is_unifiable = unifier.are_unifiable(self.structure, constraint.structure)
            results[self.condition_id] = _ACCEPTED if is_unifiable else _REJECTED
        is_accepted: cython.bint = results[self.condition_id] == _ACCEPTED
        return is_accepted


class RelationPattern:
    """The pattern for one predication. `roles` pairs each role, the label too, with a slot."""

    def __init__(self, record: Any) -> None:
        self.predicate, self.predicate_slot, self.constant, self.constant_slot = record[:4]
        self.roles, self.is_copy, self.type, self.symbol = record[4:]


class Pattern:
    def __init__(self, record: Any) -> None:
        relations, self.hcons, self.top, self.index = record
        self.relations = [RelationPattern(relation) for relation in relations]


class TransferRule:
    """A transfer rule, built from a `record` of `grammar.transfer`.

    `match_pattern` is the rule's INPUT followed by its CONTEXT.
    """

    def __init__(self, record: Any) -> None:
        self.name = record["name"]
        self.match_pattern = Pattern(record["match"])
        self.input_size, self.input_hcons = record["input_sizes"]
        self.filter = Pattern(record["filter"])
        self.output = Pattern(record["output"])
        self.conditions = [
            condition and VariableCondition(*condition) for condition in record["conditions"]
        ]
        self.new_variables = record["new_variables"]
        self.overwrites = record["overwrites"]
        self.optional = record["optional"]
        self.structure = record["structure"]
        self.variable_paths = record["variable_paths"]


@cython.no_gc
@cython.cclass
class Match:
    """The value of each slot, and the predications and qeqs matched, in the pattern's order."""

    def __init__(self, bindings: Bindings, predications: list[Any], hcons: list[Any]) -> None:
        self.bindings = bindings
        self.predications = predications
        self.hcons = hcons


class PatternMatcher:
    def __init__(
        self, unifier: Unifier, interface: SemanticInterface, variables: VariableMapper
    ) -> None:
        self.unifier = unifier
        self.interface = interface
        self.variables = variables
        self.predicate_cache: dict[tuple[str, str], bool] = {}
        self.sort_equality_cache: dict[tuple[int, int], bool] = {}

    def set_mrs(self, mrs: Mrs, constraints: Constraints = None, skolems: Skolems = None) -> object:
        """Set the `mrs` to match against. Compute the `constraints` of its variables if None.

        Variables that have the same value in `skolems`, as the sides of a qeq do, count as equal.
        """
        self.mrs = mrs
        self.constraints: Mapping[str, VariableConstraint | None] = constraints or {}
        self.skolems = skolems
        self.pattern_sets: list[frozenset[str | None]] | None = None
        self.should_stop: Callable[[], bool] | None = None
        if constraints is None:
            computed: dict[str, VariableConstraint | None] = {}
            self.constraints = computed
            for name, properties in mrs.variables.items():
                try:
                    computed[name] = self.variables.get_constraint(
                        get_variable_sort(name), properties
                    )
                except UnrealisableError:
                    computed[name] = None
        return None

    def find_matches(
        self,
        rule: TransferRule,
        max_count: cython.int,
        anchor: cython.int = NOTHING,
        predication: Predication | None = None,
    ) -> list[Match]:
        """Return up to `max_count` matches of `rule`.

        If `anchor` is given, the relation at that index must match `predication`.
        """
        self.rule, self.max_count = rule, max_count
        self.matches: list[Match] = []
        bindings = [None] * len(rule.conditions)
        predications: list[Any] = [None] * len(rule.match_pattern.relations)
        if anchor != NOTHING and predication is not None:
            if not self._bind_relation(rule.match_pattern.relations[anchor], predication, bindings):
                return self.matches
            predications[anchor] = predication
        if self._bind(rule.match_pattern.top, self.mrs.top, bindings) and self._bind(
            rule.match_pattern.index, self.mrs.index, bindings
        ):
            self._search(rule.match_pattern, 0, Match(bindings, predications, []), None)
        return self.matches

    def can_anchor(
        self, rule: TransferRule, anchor: cython.int, predication: Predication
    ) -> cython.bint:
        """Return whether `predication` meets the variable conditions of relation `anchor`."""
        self.rule = rule
        relation: RelationPattern = rule.match_pattern.relations[anchor]
        role: str
        for role, slot in relation.roles:
            name = predication.label if role == _LABEL else predication.arguments.get(role)
            if not self._satisfies_condition(slot, name):
                return False
        return True

    def matches_predicate(self, pattern: str | None, predicate: str) -> cython.bint:
        """Return whether `pattern`, a predicate or a regular expression, matches `predicate`."""
        if pattern is None or pattern == predicate:
            return True
        key = pattern, predicate
        is_match = self.predicate_cache.get(key)
        if is_match is None:
            if len(self.predicate_cache) > _MAX_CACHE_SIZE:
                self.predicate_cache.clear()
            is_match = self.predicate_cache[key] = matches_predicate(
                pattern, predicate, self.interface
            )
        return is_match

    def matches_ep(self, pattern: str | None, ep_index: cython.int) -> cython.bint:
        if self.pattern_sets is not None:
            return pattern in cython.cast(frozenset, self.pattern_sets[ep_index])
        predication: Predication = self.mrs.predications[ep_index]
        return self.matches_predicate(pattern, predication.predicate)

    def _search(
        self, pattern: Pattern, depth: cython.int, match: Match, outer: Match | None
    ) -> cython.bint:
        """Extend `match` from the relation at index `depth`, and return True to stop the search.

        If `outer` is not None, `pattern` is the FILTER that is being tested against that match.
        """
        if self.should_stop is not None and self.should_stop():
            return True
        if depth == len(pattern.relations):
            return self._search_hcons(pattern, 0, match, outer)
        if match.predications[depth] is not None:
            return self._search(pattern, depth + 1, match, outer)
        relation: RelationPattern = pattern.relations[depth]
        saved_bindings = match.bindings
        should_stop = False
        ep_index: cython.int
        for ep_index in range(len(self.mrs.predications)):
            if not self.matches_ep(relation.predicate, ep_index):
                continue
            predication: Predication = self.mrs.predications[ep_index]
            if predication in match.predications or (
                outer is not None and predication in outer.predications
            ):
                continue
            match.bindings = list(saved_bindings)
            match.predications[depth] = predication
            if self._bind_relation(relation, predication, match.bindings):
                should_stop = self._search(pattern, depth + 1, match, outer)
            match.predications[depth] = None
            if should_stop:
                break
        match.bindings = saved_bindings
        return should_stop

    def _search_hcons(
        self, pattern: Pattern, depth: cython.int, match: Match, outer: Match | None
    ) -> cython.bint:
        if depth == len(pattern.hcons):
            return self._accept_match(match, outer)
        high, _, low = pattern.hcons[depth]
        for link in self.mrs.hcons:
            if link in match.hcons or (outer is not None and link in outer.hcons):
                continue
            bindings = list(match.bindings)
            if not self._bind(high, link[0], bindings):
                continue
            extended = Match(bindings, match.predications, [*match.hcons, link])
            if self._bind(low, link[2], bindings) and self._search_hcons(
                pattern, depth + 1, extended, outer
            ):
                return True
        return False

    def _accept_match(self, match: Match, outer: Match | None) -> cython.bint:
        if outer is not None:
            return True
        condition: VariableCondition
        for slot, condition in enumerate(self.rule.conditions):
            if (
                condition is not None
                and condition.strictness != _COMPATIBLE
                and match.bindings[slot] is None
            ):
                return False  # As in ACE, even if FILTER would bind the slot.
        filter_pattern = self.rule.filter
        if filter_pattern.relations or filter_pattern.hcons:
            filter_match = Match(list(match.bindings), [None] * len(filter_pattern.relations), [])
            if self._search(filter_pattern, 0, filter_match, match):
                return False
        self.matches.append(Match(list(match.bindings), list(match.predications), match.hcons))
        return len(self.matches) >= self.max_count

    def _bind_relation(
        self, relation: RelationPattern, predication: Predication, bindings: Bindings
    ) -> cython.bint:
        if relation.constant is not None and relation.constant != predication.constant:
            return False
        role: str
        for role, slot in relation.roles:
            name = predication.label if role == _LABEL else predication.arguments.get(role)
            if not self._bind(slot, name, bindings):
                return False
        return (
            self._bind(relation.predicate_slot, predication.predicate, bindings)
            and self._bind(relation.constant_slot, predication.constant, bindings)
            and self._has_compatible_type(relation, predication)
        )

    def _has_compatible_type(
        self, relation: RelationPattern, predication: Predication
    ) -> cython.bint:
        """Return whether the type that the roles of `predication` imply unifies with `relation`.

        Return True if no type has all those roles.
        """
        signature: Signature = self.unifier.signature
        type_id: cython.int = 0
        for role in predication.arguments:
            type_id = _narrow_to_role(signature, type_id, role)
        if predication.constant is not None:
            type_id = _narrow_to_role(signature, type_id, CONSTANT)
        return type_id == NOTHING or glb(signature, type_id, relation.type) != NOTHING

    def _bind(self, slot: cython.int, value: str | None, bindings: Bindings) -> cython.bint:
        if slot == NOTHING or value is None:
            return self._satisfies_condition(slot, value)
        if bindings[slot] is not None:
            return bindings[slot] == value or (
                self.rule.conditions[slot] is not None
                and self.skolems is not None
                and self.skolems[bindings[slot]] == self.skolems[value]
            )
        bindings[slot] = value
        return self._satisfies_condition(slot, value)

    def _satisfies_condition(self, slot: cython.int, value: str | None) -> cython.bint:
        if slot == NOTHING:
            return True
        condition: VariableCondition = self.rule.conditions[slot]
        if condition is None:
            return True
        if value is None:
            is_optional: cython.bint = condition.strictness == _COMPATIBLE
            return is_optional
        constraint: VariableConstraint | None = self.constraints[value]
        if constraint is None or not condition.accepts(constraint, self.unifier):
            return False
        if condition.strictness != _EQUALS:
            return True
        rule_type = get_value(get_cells(condition.structure)[0])
        key = rule_type, constraint.type
        is_equal = self.sort_equality_cache.get(key)
        if is_equal is None:
            get_sort = self.variables.get_external_sort
            is_equal = self.sort_equality_cache[key] = get_sort(rule_type) == get_sort(
                constraint.type
            )
        return is_equal
