"""Proposal of trigger rules for semantically vacuous entries that a corpus needs."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import attrs

from ebl_nlg.api.parser import Parser
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.chart.udf import iterate_udf_nodes
from ebl_nlg.corpus import Item
from ebl_nlg.errors import EblError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.mrs import Mrs, get_variable_sort, normalise_predicate, quote_string
from ebl_nlg.semantics.variables import UnrealisableError
from ebl_nlg.semantics.vpm import EXTERNAL

_PARSE_TIMEOUT = 10.0

# A rule's condition: (predicate,) or (sort of an ARG0, property name, property value).
type Condition = tuple[str, ...]


class _Example(NamedTuple):
    conditions: frozenset[Condition]
    vacuous_entries: frozenset[str]  # Used in the item's derivation.
    untriggered: frozenset[str]  # The `vacuous_entries` that no trigger rule adds.


@attrs.frozen
class Proposal:
    """A trigger rule for `entry`, in TDL.

    `needed` counts the matching items that lack a trigger for the entry, and `idle` the matching
    items that do not use the entry.
    """

    entry: str
    tdl: str
    needed: int
    idle: int

    def __str__(self) -> str:
        counts = f"Items that need it: {self.needed}. Others that it matches: {self.idle}."
        return f"; {counts}\n{self.tdl}"


class TriggerProposer:
    """Induces trigger rules from gold derivations, or from the best parse of an item's text.

    `skipped` holds one message for each item that could not be used.
    """

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._realiser = Realiser(grammar)
        lexicon = grammar.lexicon
        self._vacuous_entries = {
            lexicon.names[entry_id] for entry_id in lexicon.vacuous_entry_ids
        } - grammar.blocked_entries
        self.skipped: list[str] = []

    def proposals(self, items: Iterable[Item]) -> list[Proposal]:
        """Return rules that trigger every vacuous entry that the derivations of `items` use."""
        examples = []
        with self._grammar.lock:
            for item in items:
                try:
                    examples.append(self._build_example(item))
                except (EblError, UnrealisableError) as error:
                    self.skipped.append(f"{item.location}: {error}")
            entry_names = sorted(
                {entry_name for example in examples for entry_name in example.untriggered}
            )
            return [
                proposal
                for entry_name in entry_names
                for proposal in self._propose_rules(entry_name, examples)
            ]

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self._grammar, timeout=_PARSE_TIMEOUT)

    def _build_example(self, item: Item) -> _Example:
        mrs, sign_names = self._analyse_item(item)
        task = self._realiser.start_task(mrs, ResourceLimiter())
        # Lexical lookup resolves the predicates to the grammar's spelling.
        semantics = task.candidates.semantics
        triggered = self._realiser.find_triggered_entries(mrs)
        conditions: set[Condition] = {(ep.predicate,) for ep in semantics.mrs.predications}
        for ep in semantics.mrs.predications:
            variable = ep.arguments.get("ARG0", ep.label)
            conditions.update(
                (get_variable_sort(variable), *pair) for pair in semantics.mrs.variables[variable]
            )
        vacuous_entries = frozenset(self._vacuous_entries.intersection(sign_names))
        return _Example(frozenset(conditions), vacuous_entries, vacuous_entries - triggered)

    def _analyse_item(self, item: Item) -> tuple[Mrs, list[str]]:
        """Return the MRS of `item` and the names of the signs in its derivation."""
        if item.error is None and item.derivation and item.mrs:
            return to_mrs(item.mrs), [
                node.name for node in iterate_udf_nodes(item.derivation) if node
            ]
        if item.error is not None or not item.text:
            raise EblError(item.error or "the item has neither a derivation nor a sentence")
        result = self._parser.parse(item.text)
        if not result.readings:
            raise EblError(str(result.reason))
        best = result.readings[0]
        return best.mrs, [node.sign.name for node in best.derivation.nodes()]

    def _propose_rules(self, entry_name: str, examples: list[_Example]) -> list[Proposal]:
        """Cover the examples that need `entry_name` greedily, by the most selective condition."""
        uncovered = [
            example
            for example in examples
            if entry_name in example.untriggered and example.conditions
        ]
        negative_counts = Counter(
            condition
            for other in examples
            if entry_name not in other.vacuous_entries
            for condition in other.conditions
        )
        proposals: list[Proposal] = []
        while uncovered:
            positive_counts = Counter(
                condition for example in uncovered for condition in example.conditions
            )
            condition = max(
                sorted(positive_counts),
                key=lambda condition: (
                    positive_counts[condition] ** 2
                    / (positive_counts[condition] + negative_counts[condition])
                ),
            )
            uncovered = [example for example in uncovered if condition not in example.conditions]
            tdl = self._format_rule(
                f"{entry_name}_proposed_{len(proposals) + 1}", entry_name, condition
            )
            proposals.append(
                Proposal(entry_name, tdl, positive_counts[condition], negative_counts[condition])
            )
        return proposals

    def _format_rule(self, name: str, entry_name: str, condition: Condition) -> str:
        signature = self._grammar.context.signature
        if "CONTEXT" not in signature.feature_ids:
            raise EblError("trigger rules need a type with the feature CONTEXT, and there is none")
        rule_type = signature.format_type(
            signature.get_introduction(signature.feature_ids["CONTEXT"])[0]
        )
        return (
            f"{name} := {rule_type} &\n"
            f"  [ CONTEXT.RELS.LIST < [ {self._format_condition(condition)} ] >,\n"
            f"    FLAGS.TRIGGER {quote_string(entry_name)} ]."
        )

    def _format_condition(self, condition: Condition) -> str:
        context = self._grammar.context
        if len(condition) == 1:
            strings = [
                string
                for string in context.signature.strings
                if normalise_predicate(string) == condition[0]
            ]
            type_id = context.interface.predicates.get_type(condition[0])
            if type_id >= 0 and not strings:
                return f"PRED {context.signature.format_type(type_id)}"
            return f"PRED {quote_string(max(strings, key=len, default=condition[0]))}"
        sort, name, value = condition
        mapping = context.variables.mapping
        internal = mapping.map_properties(sort, {name: value}, EXTERNAL)
        values = ", ".join(f"{path} {type_name}" for path, type_name in internal.items())
        return f"ARG0 {mapping.map_sort(sort, EXTERNAL)}" + (f" & [ {values} ]" if values else "")
