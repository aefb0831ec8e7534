# cython: language_level=3, infer_types=True
"""Building the MRS that results from one match of a transfer rule."""

import functools
import itertools
from typing import Any

import cython
from cython.cimports.ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort
from cython.cimports.ebl_nlg.semantics.patterns import Match, RelationPattern, TransferRule
from cython.cimports.ebl_nlg.semantics.renaming import add_variable, rename_variables

from ebl_nlg.semantics.mrs import Properties
from ebl_nlg.semantics.patterns import LABEL
from ebl_nlg.semantics.variables import SortAndProperties, VariableMapper
from ebl_nlg.structures.unifier import Unifier

_SORT = ""  # The path at which a rule overwrites the sort of a variable.
_MAX_CACHE_SIZE = 20_000


class RuleApplier:
    """With `adds_defaults`, a variable gets the unconstrained properties of its type in a rule.

    That is unsafe under a VPM, which may map an unconstrained value back to a more specific one.
    """

    def __init__(self, unifier: Unifier, variables: VariableMapper, adds_defaults: bool) -> None:
        self._adds_defaults = adds_defaults
        self.interface = variables.mapping.interface
        self._unifier, self._variables = unifier, variables
        self._specialise = functools.lru_cache(_MAX_CACHE_SIZE)(self._specialise_uncached)

    def apply_rule(self, rule: TransferRule, match: Match, mrs: Mrs) -> Mrs:
        """Return `mrs` with the OUTPUT of `rule` in place of what its INPUT matched.

        A variable that OUTPUT uses is unified with the rule's constraints on it, and then gets the
        values that OUTPUT overwrites. `mrs` is not modified. Clears the arena.
        """
        output = rule.output
        consumed = match.predications[: rule.input_size]
        bindings = list(match.bindings)
        use_counts = _count_output_slots(rule)
        _bind_copied_roles(rule, consumed, use_counts, bindings)
        variables = dict(mrs.variables)
        output_slots = {*use_counts, output.top, output.index}
        for slot, sort, properties in rule.new_variables:
            if bindings[slot] is None and slot in use_counts:
                bindings[slot] = add_variable(sort, properties, variables)
        renaming = self._update_variables(rule, match, output_slots, bindings, variables)
        # The two sides of a qeq that matched one slot become one variable.
        for slot, name in _list_matched_variables(rule, match):
            if slot in output_slots and name != bindings[slot]:
                renaming[name] = renaming.get(bindings[slot], bindings[slot])
        symbols = {ep.predicate: ep.symbol for ep in match.predications}
        added = [
            _build_predication(relation, bindings, original, symbols)
            for relation, original in itertools.zip_longest(output.relations, consumed)
            if relation
        ]
        hcons = [link for link in mrs.hcons if link not in match.hcons[: rule.input_hcons]]
        result = Mrs(
            (output.top >= 0 and bindings[output.top]) or mrs.top,
            (output.index >= 0 and bindings[output.index]) or mrs.index,
            [ep for ep in mrs.predications if ep not in consumed] + added,
            variables,
            hcons + [(bindings[high], name, bindings[low]) for high, name, low in output.hcons],
            mrs.icons,
        )
        return rename_variables(result, renaming, variables) if renaming else result

    def _update_variables(
        self,
        rule: TransferRule,
        match: Match,
        output_slots: set[int],
        bindings: list[Any],
        variables: dict[str, Properties],
    ) -> dict[str, str]:
        """Update `variables`, and return the new name of each variable whose sort changes."""
        values: dict[str, SortAndProperties] = {}

        def get_value(name: str) -> SortAndProperties:
            return values.get(name) or (get_variable_sort(name), variables[name])

        for slot in sorted(output_slots - {-1}):
            if (name := match.bindings[slot]) and (condition := rule.conditions[slot]):
                values[name] = self._specialise(get_value(name), condition.structure)
        for slot, changes in rule.overwrites:
            if name := bindings[slot]:
                values[name] = self._overwrite(get_value(name), changes)
        renaming = {}
        for name, (sort, properties) in values.items():
            if sort == get_variable_sort(name):
                variables[name] = properties
            else:
                renaming[name] = add_variable(sort, properties, variables)
        return renaming

    def _specialise_uncached(self, value: SortAndProperties, condition: bytes) -> SortAndProperties:
        """Return `value` with the information that unification with `condition` adds to it."""
        unifier, variables = self._unifier, self._variables
        structure = variables.get_constraint(*value).structure
        unifier.clear()
        old_sort, old_properties = variables.read_variable(unifier.load(structure))
        offset = unifier.load(structure)
        if not unifier.unify(offset, unifier.load(condition)):
            return value
        sort, properties = variables.read_variable(offset)
        updated = dict(value[1]) | dict(set(properties) - set(old_properties))
        if self._adds_defaults:
            names = dict(variables.read_variable(unifier.load(condition))[1])
            updated |= {
                name: text for name, text in properties if name in names or sort != old_sort
            }
        return value[0] if sort == old_sort else sort, tuple(sorted(updated.items()))

    def _overwrite(self, value: SortAndProperties, changes: dict[str, str]) -> SortAndProperties:
        sort, properties = value
        if _SORT in changes:
            sort = self._variables.get_external_sort(self.interface.types.get_type(changes[_SORT]))
        if property_changes := {path: changes[path] for path in changes.keys() - {_SORT}}:
            return self._variables.overwrite((sort, properties), property_changes)
        return sort, properties


@cython.cfunc
def _count_output_slots(rule: TransferRule) -> dict[int, int]:
    """Return the number of occurrences of each slot in the relations and qeqs of OUTPUT."""
    slots = [slot for relation in rule.output.relations for _, slot in relation.roles]
    slots += [slot for high, _, low in rule.output.hcons for slot in (high, low)]
    return {slot: slots.count(slot) for slot in slots}


@cython.cfunc
def _get_argument(ep: Predication, role: str) -> str | None:
    argument: str | None = ep.label if role == LABEL else ep.arguments.get(role)
    return argument


def _bind_copied_roles(
    rule: TransferRule, consumed: list[Predication], use_counts: dict[int, int], bindings: list[Any]
) -> None:
    """Bind each role that a `+copy+` constrains, but does not replace, to its original value."""
    for relation, original in zip(rule.output.relations, consumed, strict=False):
        for role, slot in relation.roles if relation.is_copy else ():
            if bindings[slot] is None and use_counts[slot] == 1:
                bindings[slot] = _get_argument(original, role)


@cython.cfunc
def _list_matched_variables(rule: TransferRule, match: Match) -> list[tuple[int, str]]:
    """Return a slot and a variable for each occurrence of a variable in `match`."""
    pattern, pairs = rule.match_pattern, []
    for relation, ep in zip(pattern.relations, match.predications, strict=True):
        for role, slot in relation.roles:
            if name := _get_argument(ep, role):
                pairs.append((slot, name))
    for (high_slot, _, low_slot), (high, _, low) in zip(pattern.hcons, match.hcons, strict=True):
        pairs += (high_slot, high), (low_slot, low)
    return pairs


def _build_predication(
    relation: RelationPattern,
    bindings: list[str],
    original: Predication | None,
    symbols: dict[str, str],
) -> Predication:
    """Return the EP for the output `relation`, based on `original` if the relation is a copy.

    `symbols` has the SimpleMRS text of each matched predicate.
    """
    base = original if relation.is_copy and original is not None else Predication("", "", {})
    roles = {LABEL: base.label, **base.arguments}
    roles |= {role: bindings[slot] for role, slot in relation.roles if bindings[slot] is not None}
    shared_predicate = relation.predicate_slot >= 0 and bindings[relation.predicate_slot]
    shared_constant = relation.constant_slot >= 0 and bindings[relation.constant_slot]
    return Predication(
        shared_predicate or relation.predicate or base.predicate,
        roles.pop(LABEL),
        roles,
        shared_constant or relation.constant or base.constant,
        symbols[shared_predicate] if shared_predicate else relation.symbol or base.symbol,
        base.other_constants,
    )
