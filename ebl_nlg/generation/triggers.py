# cython: boundscheck=False, infer_types=True
"""Select the semantically vacuous entries for an input by the grammar's trigger rules.

Each rule is indexed under the predicate of one of its relations, its anchor. A rule is tried only
if an input EP matches the anchor in its predicate and its variable constraints.
"""

from typing import TYPE_CHECKING, TypeAlias

import cython
from cython.cimports.ebl_nlg.generation.input_semantics import InputSemantics
from cython.cimports.ebl_nlg.grammar.signs import Entry
from cython.cimports.ebl_nlg.semantics.mrs import Predication
from cython.cimports.ebl_nlg.semantics.patterns import Match, TransferRule
from cython.cimports.ebl_nlg.structures.cells import NOTHING

from ebl_nlg.grammar.core import TRIGGERS
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.predicate_patterns import PredicatePatterns, estimate_generality

Constraints: TypeAlias = list[bytes | None]
Structures: TypeAlias = list[bytes]
Anchor: TypeAlias = tuple[str, int, int]  # An entry name, a rule id and a relation index.
# A rule id, the index of its anchor relation, and the EP that matches it.
EntryAnchors: TypeAlias = list[tuple[int, int, Predication | None]]
AnchorsByEntry: TypeAlias = dict[str, EntryAnchors]

_MAX_MATCHES = 200
_MAX_CACHED_SIGNATURES = 20_000


class TriggerIndex:
    if TYPE_CHECKING:
        rules: list[TransferRule | None]
        anchors_by_pattern: dict[str | None, list[Anchor]]
        unanchored_rules: list[Anchor]
        entry_cache: dict[str, Entry]
        anchor_cache: dict[tuple[object, ...], list[Anchor]]
        semantics: InputSemantics | None
        pattern_sets: list[frozenset[str | None]]
        anchors_by_entry: AnchorsByEntry | None
        rules_by_entry: dict[str, list[tuple[int, int, str | None]]]

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.matcher = grammar.context.pattern_matcher
        self.unifier = grammar.context.unifier
        self.records = grammar.image.load_value(TRIGGERS)
        self.rules = [None] * len(self.records)
        self.anchors_by_pattern, self.rules_by_entry, self.unanchored_rules = {}, {}, []
        self.entry_cache, self.anchor_cache, self.constants = {}, {}, set()
        names = grammar.lexicon.names
        self.entry_ids = {
            names[entry_id]: entry_id
            for entry_id in grammar.lexicon.vacuous_entry_ids
            if names[entry_id] not in grammar.blocked_entries
        }
        for rule_id, record in enumerate(self.records):
            patterns = [relation[0] for relation in record["match"][0]]
            if record["trigger"] not in self.entry_ids:
                continue
            for relation in (*record["match"][0], *record["filter"][0]):
                self.anchors_by_pattern.setdefault(relation[0], [])
                self.constants.add(relation[2])
            if patterns:
                pattern = min(patterns, key=estimate_generality)
                anchored = record["trigger"], rule_id, patterns.index(pattern)
                self.anchors_by_pattern.setdefault(pattern, []).append(anchored)
                self.rules_by_entry.setdefault(anchored[0], []).append((*anchored[1:], pattern))
            else:
                self.unanchored_rules.append((record["trigger"], rule_id, NOTHING))
        self.find_patterns = PredicatePatterns(
            self.anchors_by_pattern, grammar.context.interface
        ).find_matching

    def find_candidate_entries(self, semantics: InputSemantics) -> list[Entry]:
        """Return the entries for which an EP of `semantics` anchors a trigger rule."""
        return [self.get_entry(name) for name in sorted(self._find_anchors(semantics))]

    def find_matching_rules(self, semantics: InputSemantics) -> list[tuple[int, str]]:
        """Return the id and the entry name of each rule that matches `semantics`."""
        matching_rules = {}
        for entry, anchors in self._find_anchors(semantics).items():
            for rule_id, anchor, predication in anchors:
                if self.matcher.find_matches(self._get_rule(rule_id), 1, anchor, predication):
                    matching_rules[rule_id] = entry
        return list(matching_rules.items())

    def find_anchored_entries(self, semantics: InputSemantics) -> list[tuple[Entry, int]]:
        """Return each triggered entry, with the index of each EP that anchors one of its rules."""
        predications, anchored = semantics.mrs.predications, {}
        for name, anchors in self._find_anchors(semantics).items():
            for rule_id, anchor, predication in anchors:
                key = name, 0 if predication is None else predications.index(predication)
                rule = self._get_rule(rule_id)
                if key not in anchored and self.matcher.find_matches(rule, 1, anchor, predication):
                    anchored[key] = self.get_entry(name)
        return [(entry, ep_index) for (_, ep_index), entry in anchored.items()]

    def get_equivalence_key(self, predication: Predication) -> tuple[object, ...]:
        """Return a key that is equal for predicates and constants that match the same rules."""
        constant = predication.constant if predication.constant in self.constants else None
        return self.find_patterns(predication.predicate), constant

    def get_entry(self, name: str) -> Entry:
        if name not in self.entry_cache:
            self.entry_cache[name] = self.grammar.lexicon.get_entry(self.entry_ids[name])
        return self.entry_cache[name]

    def build_structures(self, semantics: InputSemantics, entry: Entry) -> Structures:
        """Return the structure of `entry` unified with each most general trigger constraint."""
        unifier = self.unifier
        structures = []
        for constraint in self._collect_constraints(semantics, entry.name):
            if constraint is None:
                return [entry.structure]
            unifier.clear()
            root = unifier.load(entry.structure)
            if unifier.unify(root, unifier.load(constraint)):
                structures.append(unifier.store(root))
        return [structure for structure in structures if structure is not None]

    def _collect_constraints(self, semantics: InputSemantics, entry: str) -> Constraints:
        """Return a constraint for each triggered copy of `entry`, or [None] if unconstrained."""
        constraints = []
        for rule_id, anchor, predication in self._find_entry_anchors(semantics, entry):
            rule = self._get_rule(rule_id)
            max_count = 1 if rule.structure is None else _MAX_MATCHES
            for match in self.matcher.find_matches(rule, max_count, anchor, predication):
                if rule.structure is None:
                    return [None]
                constraints.append(self._build_constraint(semantics, rule, match))
        return self._filter_most_general(constraints)

    def _set_input(self, semantics: InputSemantics) -> object:
        """Give `semantics` to the matcher, with the patterns that match each of its predicates."""
        if semantics is not self.semantics:
            self.pattern_sets = [
                self.find_patterns(cython.cast(Predication, predication).predicate)
                for predication in semantics.mrs.predications
            ]
            self.semantics, self.anchors_by_entry = semantics, None
        self.matcher.set_mrs(semantics.mrs, semantics.variable_constraints, semantics.skolems)
        self.matcher.pattern_sets = self.pattern_sets
        return None

    def _find_entry_anchors(self, semantics: InputSemantics, entry: str) -> EntryAnchors:
        """Return what `_find_anchors` has for `entry`, without testing other entries' rules."""
        self._set_input(semantics)
        if self.anchors_by_entry is not None:
            return self.anchors_by_entry.get(entry, [])
        anchors: EntryAnchors = [
            (rule_id, anchor, None)
            for name, rule_id, anchor in self.unanchored_rules
            if name == entry
        ]
        rules: list[tuple[int, int, str | None]] = self.rules_by_entry.get(entry, [])
        ep_index: cython.int
        for ep_index in range(len(self.pattern_sets)):
            predication = semantics.mrs.predications[ep_index]
            for rule_id, anchor, pattern in rules:
                if self.matcher.matches_ep(pattern, ep_index) and self.matcher.can_anchor(
                    self._get_rule(rule_id), anchor, predication
                ):
                    anchors.append((rule_id, anchor, predication))
        return anchors

    def _find_anchors(self, semantics: InputSemantics) -> AnchorsByEntry:
        """Give `semantics` to the matcher, and return the anchors of the rules in it."""
        self._set_input(semantics)
        if self.anchors_by_entry is None:
            anchors_by_entry: AnchorsByEntry = {}
            for predication in [None, *semantics.mrs.predications]:
                rules = (
                    self.unanchored_rules
                    if predication is None
                    else self._get_ep_anchors(semantics, predication)
                )
                for entry, rule_id, anchor in rules:
                    anchors_by_entry.setdefault(entry, []).append((rule_id, anchor, predication))
            self.anchors_by_entry = anchors_by_entry
        return self.anchors_by_entry

    def _get_ep_anchors(self, semantics: InputSemantics, predication: Predication) -> list[Anchor]:
        """Return the anchor of each rule that `predication` can anchor."""
        patterns = self.find_patterns(predication.predicate)
        signature = patterns, semantics.describe_arguments(predication)
        rules = self.anchor_cache.get(signature)
        if rules is None:
            if len(self.anchor_cache) > _MAX_CACHED_SIGNATURES:
                self.anchor_cache.clear()
            rules = self.anchor_cache[signature] = [
                (entry, rule_id, anchor)
                for entry, rule_id, anchor in sorted(
                    [item for pattern in patterns for item in self.anchors_by_pattern[pattern]]
                )
                if self.matcher.can_anchor(self._get_rule(rule_id), anchor, predication)
            ]
        return rules

    def _get_rule(self, rule_id: cython.int) -> TransferRule:
        rule = self.rules[rule_id]
        if rule is None:
            rule = self.rules[rule_id] = TransferRule(self.records[rule_id])
        return rule

    def _build_constraint(
        self, semantics: InputSemantics, rule: TransferRule, match: Match
    ) -> bytes | None:
        """Return the TRIGGER-CONSTRAINT of `rule`, with its variables bound as in `match`."""
        unifier = self.unifier
        root = semantics.load_structure(rule.structure)
        for slot, path in enumerate(rule.variable_paths):
            name = match.bindings[slot]
            if (
                path
                and name is not None
                and not semantics.bind_variable(unifier.find_path(root, path), name)
            ):
                return None
        path = unifier.signature.resolve_path(("FLAGS", "TRIGGER-CONSTRAINT"))
        return unifier.store(unifier.find_path(root, path))

    def _filter_most_general(self, constraints: Constraints) -> Constraints:
        """Return the distinct `constraints` that no other one subsumes."""
        general: list[bytes] = []
        for new in dict.fromkeys(constraints):
            if new is not None and not any([self.unifier.subsumes(old, new) for old in general]):
                general = [old for old in general if not self.unifier.subsumes(new, old)] + [new]
        return [*general]
