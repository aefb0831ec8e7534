# cython: boundscheck=False, wraparound=False, infer_types=True
"""The training examples of the rule-application models, from one correct derivation.

Its steps are the positive examples. The negative ones are all other steps among its own edges
that pass the filters, whether or not they unify, so the models also learn to avoid failures.
"""

from collections.abc import Sequence
from typing import Any

import cython
from cython.cimports.ebl_nlg.chart.limits import ResourceLimiter
from cython.cimports.ebl_nlg.ebl.beam.builder import EdgeBuilder
from cython.cimports.ebl_nlg.ebl.beam.edges import (
    BeamEdge,
    BeamRule,
    SlotEntry,
    can_combine,
    get_slot_output,
    get_step_output,
)
from cython.cimports.ebl_nlg.ebl.beam.features import extract_pair_features, set_rule_feature
from cython.cimports.ebl_nlg.ebl.beam.forms import FormBuilder, Stem, WordForm
from cython.cimports.ebl_nlg.ebl.beam.weights import ExampleSet, Features

from ebl_nlg.ebl.beam.gold_trees import GoldSentence, GoldWord
from ebl_nlg.grammar.signs import Rule


@cython.final
@cython.cclass
class StepExampleCollector:
    builder: EdgeBuilder
    forms: FormBuilder
    examples: ExampleSet
    final_rules: Sequence[Rule]
    edges: cython.pointer[BeamEdge]  # The list of the current derivation's edges, the top first.

    def __init__(
        self,
        builder: EdgeBuilder,
        forms: FormBuilder,
        examples: ExampleSet,
        final_rules: Sequence[Rule],
    ) -> None:
        self.builder, self.forms = builder, forms
        self.examples, self.final_rules = examples, final_rules

    def add_examples(self, sentence: GoldSentence) -> bool:
        """Add the examples of `sentence`, or return False if the search cannot build its tree."""
        tree, final_rule = sentence.tree, sentence.final_rule
        self.builder.start(ResourceLimiter())
        self.edges = cython.NULL
        top = self._build_edge(tree)
        if top is cython.NULL:
            return False
        edge: cython.pointer[BeamEdge] = self.edges
        while edge:
            self._add_slot_examples(edge)
            edge = edge.next
        rule: cython.pointer[BeamRule] = self.builder.rules
        while rule:
            self._add_pair_examples(rule)
            rule = rule.next
        offset = self._store_features(top, cython.NULL)
        for candidate in self.final_rules:
            output = get_slot_output(candidate.label, 0)
            self.examples.add_term(offset, top.features.count, output, candidate is final_rule)
        return True

    @cython.cfunc
    def _build_edge(self, node: Any) -> cython.pointer[BeamEdge]:
        edge = self._build_word(node) if isinstance(node, GoldWord) else self._build_phrase(node)
        if edge:
            edge.next, self.edges = self.edges, edge
        return edge

    @cython.cfunc
    def _build_word(self, word: Any) -> cython.pointer[BeamEdge]:
        stem: Stem = self.forms.get_stem(word.entry, word.entry.structure)
        forms = self.forms.get_forms(stem, self.forms.chain_ids[word.chain])
        if not forms:
            return cython.NULL
        form: WordForm = forms[len(forms) - 1]
        return self.builder.create_initial_edge(form.derivation, word.alignment, word.anchor)

    @cython.cfunc
    def _build_phrase(self, phrase: Any) -> cython.pointer[BeamEdge]:
        if len(phrase.daughters) > 2:
            return cython.NULL
        left = self._build_edge(phrase.daughters[0])
        right = self._build_edge(phrase.daughters[1]) if phrase.rule.arity == 2 else cython.NULL
        if left is cython.NULL or (phrase.rule.arity == 2 and right is cython.NULL):
            return cython.NULL
        rule: cython.pointer[BeamRule] = self.builder.plain_rules
        while rule is not cython.NULL and rule.label != phrase.rule.label:
            rule = rule.next
        if phrase.alignment:
            rule = self.builder.add_rule(phrase.rule, phrase.alignment)
        if rule is cython.NULL:
            return cython.NULL
        edge = self.builder.create_step(rule, left, right)
        return edge if self.builder.build_step(edge) else cython.NULL

    @cython.cfunc
    def _add_slot_examples(self, edge: cython.pointer[BeamEdge]) -> cython.int:
        entries = self.builder.find_slots(edge)
        plain_offset, count = self._store_features(edge, cython.NULL), edge.features.count
        mother = self._find_mother(edge)
        if edge.width == self.builder.graph.node_count:
            output = get_slot_output(len(self.builder.chart.rules), 0)
            self.examples.add_term(plain_offset, count, output, mother is cython.NULL)
        while entries:
            entry: cython.pointer[SlotEntry] = entries
            entries, rule, position = entry.next, entry.rule, entry.position
            is_correct: cython.bint = (
                mother is not cython.NULL
                and mother.rule == rule
                and mother.daughters[position] == edge
            )
            offset = self._store_features(edge, rule) if rule.head >= 0 else plain_offset
            self.examples.add_term(offset, count, get_slot_output(rule.label, position), is_correct)
            entry.feature_offset = offset
            entry.next, rule.slots[position].entries = rule.slots[position].entries, entry
        return 0

    @cython.cfunc
    def _add_pair_examples(self, rule: cython.pointer[BeamRule]) -> cython.int:
        left: cython.pointer[SlotEntry] = rule.slots[0].entries
        while left:
            right: cython.pointer[SlotEntry] = rule.slots[1].entries
            while right:
                if can_combine(left, right):
                    self._add_pair_example(left, right)
                right = right.next
            left = left.next
        return 0

    @cython.cfunc
    def _add_pair_example(
        self, left: cython.pointer[SlotEntry], right: cython.pointer[SlotEntry]
    ) -> cython.int:
        rule, mother, examples = left.rule, self._find_mother(left.edge), self.examples
        is_correct: cython.bint = (
            mother is not cython.NULL and mother.rule == rule and mother.daughters[1] == right.edge
        )
        features = cython.declare(Features)
        pointer = cython.address(features)
        extract_pair_features(self.builder.graph, rule, left.edge, right.edge, pointer)
        left_output, right_output = get_step_output(rule.label, 0), get_step_output(rule.label, 1)
        examples.add_term(left.feature_offset, left.edge.features.count, left_output, -1)
        examples.add_term(right.feature_offset, right.edge.features.count, right_output, -1)
        return examples.add_term(
            examples.add_features(pointer), features.count, rule.label, is_correct
        )

    @cython.cfunc
    def _store_features(
        self, edge: cython.pointer[BeamEdge], rule: cython.pointer[BeamRule]
    ) -> cython.int:
        set_rule_feature(self.builder.graph, edge, rule)
        return self.examples.add_features(edge.features)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _find_mother(self, daughter: cython.pointer[BeamEdge]) -> cython.pointer[BeamEdge]:
        edge: cython.pointer[BeamEdge] = self.edges
        while edge and edge.daughters[0] != daughter and edge.daughters[1] != daughter:
            edge = edge.next
        return edge
