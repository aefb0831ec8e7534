# cython: boundscheck=False, infer_types=True
"""An expanded template: one structure that lists the mother and then a slot for each terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.costs import ABSENT, CostTable
from cython.cimports.ebl_nlg.chart.derivation import Derivation
from cython.cimports.ebl_nlg.generation.input_semantics import InputSemantics
from cython.cimports.ebl_nlg.generation.words import Inflector
from cython.cimports.ebl_nlg.grammar.signs import Rule
from cython.cimports.ebl_nlg.semantics.mrs import Predication
from cython.cimports.ebl_nlg.semantics.patterns import VariableCondition
from cython.cimports.ebl_nlg.structures.cells import NOTHING
from cython.cimports.ebl_nlg.structures.lists import ListReader

from ebl_nlg.ebl.application.expansion import TERMINAL, TemplateRecord
from ebl_nlg.generation.alignment import Alignment
from ebl_nlg.semantics.patterns import COMPATIBLE

Nodes: TypeAlias = list[Any]
Structures: TypeAlias = list[bytes]


class Macro:
    """A template that is ready for matching. `TemplateRecord` describes the fields."""

    if TYPE_CHECKING:
        conditions: list[tuple[int, str, VariableCondition]]
        rules: list[Any]  # Each is a `Rule` or None; Cython's loop variables allow both.
        variants: dict[tuple[Any, ...], "Macro | None"]

    def __init__(
        self, record: TemplateRecord, rules: list[Any], conditions: dict[bytes, Any]
    ) -> None:
        """`conditions` is shared among macros, so that each one caches its results once."""
        self.name, self.count = record["name"], record["count"]
        self.structure, self.relations = record["structure"], record["relations"]
        self.steps, self.keys, self.order = record["steps"], record["keys"], record["order"]
        self.vacuous_entries = record["vacuous_entries"]
        self.record = record
        self.rules = [None if step == TERMINAL else rules[step] for step in self.steps]
        self.conditions = []
        for relation_index, role, structure in record["conditions"]:
            if structure not in conditions:
                conditions[structure] = VariableCondition(structure, COMPATIBLE)
            self.conditions.append((relation_index, role, conditions[structure]))
        self.variants = {}

    def replace_steps(self, steps: list[int], structure: bytes, rules: list[Any]) -> "Macro":
        """Return a copy with other `steps`, whose rules must add the same EPs."""
        record = self.record.copy()
        record.update({"steps": steps, "structure": structure, "conditions": []})
        return Macro(record, rules, {})

    def accepts_properties(self, semantics: InputSemantics, alignment: Alignment) -> cython.bint:
        """Return True if the variables of the aligned EPs satisfy `conditions`."""
        condition: VariableCondition
        for relation_index, role, condition in self.conditions:
            predication: Predication = semantics.mrs.predications[alignment[relation_index]]
            variable = predication.arguments.get(role)
            if variable is not None and not condition.accepts(
                semantics.variable_constraints[variable], semantics.unifier
            ):
                return False
        return True

    def build_derivation(
        self, nodes: Nodes, inflector: Inflector, costs: CostTable
    ) -> Derivation | None:
        """Return the tree over the leaves `nodes`, or None if an inflection does not apply."""
        stack: list[Derivation] = []
        terminal_index: cython.int = 0
        rule: Rule
        for rule in self.rules:
            if rule is None:
                stack.append(nodes[terminal_index])
                terminal_index += 1
                continue
            daughters = tuple(stack[-rule.arity :])
            del stack[-rule.arity :]
            first: Derivation = daughters[0]
            words, cost, second_label = first.words, first.cost, ABSENT
            other: Derivation
            for other in daughters[1:]:
                words += other.words
                cost += other.cost
                second_label = other.sign.label if second_label == ABSENT else second_label
            if rule.is_lexical:
                inflected = inflector.select_for(first).inflect(words[0], rule)
                if inflected is None:
                    return None
                words = (inflected,)
            cost += costs.get_local_cost(rule.label, first.sign.label, second_label)
            stack.append(Derivation(rule, daughters, words, cost))
        return stack[0]

    def find_suppletions(self, nodes: Nodes, inflector: Inflector) -> list[tuple[int, str]]:
        """Return (step, rule name) for each suppletive rule that can replace a regular affix."""
        suppletions = []
        terminal_index: cython.int = 0
        suppletive_rules: Sequence[str] = ()
        rule: Rule
        step: cython.int
        for step, rule in enumerate(self.rules):
            if rule is None:
                leaf: Derivation = nodes[terminal_index]
                suppletive_rules = inflector.select_for(leaf).find_suppletive_rules(leaf.words[0])
                terminal_index += 1
            elif suppletive_rules and (rule.has_affix or not rule.is_lexical):
                if rule.has_affix and rule.name not in suppletive_rules:
                    suppletions += [(step, name) for name in suppletive_rules]
                suppletive_rules = ()
        return suppletions

    def fill_slots(self, terminals: Structures, lists: ListReader) -> cython.int:
        """Clear the arena and unify `terminals` into the slots. Return the mother or NOTHING."""
        unifier = lists.unifier
        unifier.clear()
        mother, *slots = lists.read_items(unifier.load(self.structure))
        for terminal_index in self.order:
            if not unifier.unify(slots[terminal_index], unifier.load(terminals[terminal_index])):
                return NOTHING
        return mother
