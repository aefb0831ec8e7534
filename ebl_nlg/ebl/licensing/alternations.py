"""The signs of a grammar that differ only in number, person or tense, or stand for a referent.

They are found by unification, from the features that the VPM maps to those properties.
"""

import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property

from ebl_nlg.grammar.conventions import get_controlled_language_setting as get_setting
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry, Rule, Sign
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.variables import SortAndProperties
from ebl_nlg.semantics.vpm import EXTERNAL, INTERNAL
from ebl_nlg.structures.copying import Restrictor
from ebl_nlg.structures.unifier import FeaturePath

type Slot = tuple[Rule, int]  # A binary rule, and the index of one of its daughters.

_MAX_FEATURE_DEPTH = 7


class Alternations:
    """Every member may clear the arena."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._unifier = grammar, grammar.context.unifier
        geometry = grammar.context.settings.geometry
        self._index_path = self._subject_path = None
        if geometry.index is not None:
            self._index_path = (*geometry.semantics, *geometry.index)
            subject = self._unifier.signature.resolve_path((get_setting("subject-feature"),))
            self._subject_path = subject and (*self._index_path[:-1], *subject)
        self._rules = [rule for rule in grammar.rules if rule.name not in grammar.blocked_rules]
        self._inflections = [rule for rule in self._rules if self._is_inflection(rule)]

    @cached_property
    def nominal_rules(self) -> list[Rule]:
        """The lexical rules that set the number or person of a word's own variable."""
        return [rule for rule in self._inflections if self._sets_agreement(rule, self._index_path)]

    @cached_property
    def verbal_rules(self) -> list[Rule]:
        """The lexical rules for tense or subject agreement, and for a verb after an auxiliary."""
        finite = [
            rule
            for rule in self._inflections
            if rule not in self.nominal_rules
            and (self._sets_tense(rule) or self._sets_agreement(rule, self._subject_path))
        ]
        return list(dict.fromkeys(finite + self._base_form_rules))

    @cached_property
    def auxiliary_slots(self) -> dict[Entry, list[Slot]]:
        """The semantically vacuous words that express only a tense, with the slots that they fit.

        Such a word has no form for another tense, unlike a copula or a perfect auxiliary.
        """
        lexicon, blocked = self._grammar.lexicon, self._grammar.blocked_entries
        entries = [
            lexicon.get_entry(entry_id)
            for entry_id in lexicon.vacuous_entry_ids
            if lexicon.names[entry_id] not in blocked
        ]
        tensed = {entry: tense for entry in entries if (tense := self._get_tense(entry))}
        inflected_tenses = {self._get_tense(rule) for rule in self._inflections}
        slots = [
            (rule, index)
            for rule in self._rules
            if rule.arity == 2 and not rule.relations
            for index in (0, 1)
        ]
        return {
            entry: [slot for slot in slots if self._takes_complement(entry, slot)]
            for entry, tense in tensed.items()
            if tense not in inflected_tenses
        }

    @cached_property
    def referent_labels(self) -> set[int]:
        """The labels that a noun phrase can have if it is a name or a personal pronoun."""
        lexicon = self._grammar.lexicon
        pronouns = [
            lexicon.get_entry(entry_id)
            for predicate in get_setting("pronoun-predicates")
            for entry_id in lexicon.ids_by_predicate.get(predicate, ())
        ]
        pronouns = list(filter(self._is_pronoun, pronouns))
        return {entry.label for entry in pronouns} | {
            rule.label
            for rule in self._rules
            if rule.arity == 1 and not rule.is_lexical
            if (
                all(relation[0] in get_setting("name-predicates") for relation in rule.relations)
                if rule.relations
                else any(self._apply_rule(rule, entry.structure) for entry in pronouns)
            )
        }

    def may_need_auxiliary(self, mrs: Mrs) -> bool:
        """Return True if a variable of `mrs` may have the tense of one of `auxiliary_slots`."""
        name, values = get_setting("tense-property"), self._grammar.context.interface.values
        return any(
            values.subsumes(value, tense)
            for properties in mrs.variables.values()
            for property_name, value in properties
            if property_name == name
            for tense in self._auxiliary_tenses
        )

    def are_alternants(self, entry: Entry, seen: Entry) -> bool:
        """Return True if `entry` is the word `seen` in another number, person or tense."""
        if self._are_compatible(entry, seen, ()):
            return False
        if self._are_compatible(entry, seen, self._property_features):
            return True
        return (
            self._sets_tense(seen)
            and any(self._are_compatible(entry, rule, ()) for rule in self._base_form_rules)
            and self._are_compatible(entry, seen, self._verb_form_features)
        )

    @cached_property
    def _base_form_rules(self) -> list[Rule]:
        """The lexical rules that make a verb the complement of a tense auxiliary."""
        return [
            rule
            for rule in self._inflections
            if self._follows_auxiliary(rule.structure)
            and not self._follows_auxiliary(self._get_daughter(rule))
        ]

    @cached_property
    def _auxiliary_tenses(self) -> set[str]:
        return set(filter(None, map(self._get_tense, self.auxiliary_slots)))

    @cached_property
    def _property_features(self) -> tuple[int, ...]:
        """The features that hold number, person and tense."""
        names = *get_setting("agreement-properties"), get_setting("tense-property")
        return tuple(self._get_internal_paths(*names).values())

    @cached_property
    def _verb_form_features(self) -> tuple[int, ...]:
        """`_property_features`, and those that keep a finite verb from following an auxiliary."""
        features = self._property_features
        finite = next(filter(self._sets_tense, self._inflections), None)
        while finite is not None and not self._follows_auxiliary(
            self._unifier.restrict(finite.structure, Restrictor(anywhere=features))
        ):
            path = self._unifier.get_last_failure()[0]
            if not path or path[-1] in features:
                break
            features += (path[-1],)
        return features

    def _is_inflection(self, rule: Rule) -> bool:
        """Return True if `rule` is lexical, and changes neither the EPs nor the subject."""
        if not rule.is_lexical or rule.relations:
            return False
        unifier = self._unifier
        unifier.clear()
        root = unifier.load(rule.structure)
        daughter = self._grammar.reader.get_daughter(root, 0)
        for path in filter(None, (self._index_path, self._subject_path)):
            mother_value, daughter_value = (unifier.create_path(n, path) for n in (root, daughter))
            if unifier.get_node_id(mother_value) != unifier.get_node_id(daughter_value):
                return False
        return True

    def _get_tense(self, sign: Sign) -> str | None:
        """Return the tense that `sign` states, on its index or elsewhere outside its lists.

        A rule may state it on a feature that only the entries identify with the index's.
        """
        context, unifier, name = self._grammar.context, self._unifier, get_setting("tense-property")
        skipped = {context.lists.first_feature, context.settings.daughters_feature}
        unifier.clear()
        offsets = [unifier.load(sign.structure)]
        paths = self._get_internal_paths(name)
        for _ in range(_MAX_FEATURE_DEPTH if paths else 0):
            arcs = [arc for n in offsets for arc in unifier.list_arcs(n) if arc[0] not in skipped]
            for (feature, offset), path in itertools.product(arcs, paths):
                if feature == paths[path]:
                    value = {path: unifier.signature.format_type(unifier.get_type(offset))}
                    tense = context.variables.mapping.map_properties("e", value, INTERNAL).get(name)
                    if tense and tense not in get_setting("unspecific-tenses"):
                        return str(tense)
            offsets = [offset for _, offset in arcs]
        return None

    def _sets_tense(self, sign: Sign) -> bool:
        return self._get_tense(sign) is not None

    def _sets_agreement(self, sign: Sign, path: FeaturePath | None) -> bool:
        """Return True if the variable at `path` is referential, and has a number or a person."""
        sort, properties = self._read_variable(sign, path)
        return sort == "x" and any(
            name in get_setting("agreement-properties") for name, _ in properties
        )

    def _read_variable(self, sign: Sign, path: FeaturePath | None) -> SortAndProperties:
        self._unifier.clear()
        offset = self._unifier.find_path(self._unifier.load(sign.structure), path)
        return self._grammar.context.variables.read_variable(offset) if offset >= 0 else ("", ())

    def _get_internal_paths(self, *property_names: str) -> dict[str, int]:
        """Return each path that the VPM maps to one of `property_names`, with its last feature."""
        return {
            text: path[-1]
            for section in self._grammar.context.variables.mapping.sections
            if any(name in property_names for name in section.names[EXTERNAL])
            for text in section.names[INTERNAL]
            if (path := self._unifier.signature.resolve_path(text.split(".")))
        }

    def _is_pronoun(self, entry: Entry) -> bool:
        predicates = get_setting("pronoun-predicates")
        return self._read_variable(entry, self._index_path)[0] == "x" and all(
            relation[0] in predicates for relation in entry.relations
        )

    def _get_daughter(self, rule: Rule) -> bytes:
        self._unifier.clear()
        root = self._unifier.load(rule.structure)
        return self._unifier.store_acyclic(self._grammar.reader.get_daughter(root, 0))

    def _apply_rule(self, rule: Rule, *daughters: bytes | None) -> bool:
        """Return True if `daughters` unify with those of `rule`. None stands for any sign."""
        unifier = self._unifier
        unifier.clear()
        root = unifier.load(rule.structure)
        return all(
            unifier.unify(self._grammar.reader.get_daughter(root, index), unifier.load(daughter))
            for index, daughter in enumerate(daughters)
            if daughter is not None
        )

    def _takes_complement(self, entry: Entry, slot: Slot) -> bool:
        """Return True if, with `entry` in `slot`, both daughters have the same index."""
        rule, index = slot
        if not self._apply_rule(rule, *[None] * index, entry.structure):
            return False
        unifier, reader = self._unifier, self._grammar.reader
        offsets = [unifier.find_path(reader.get_daughter(0, n), self._index_path) for n in (0, 1)]
        return min(offsets) >= 0 and len({unifier.get_node_id(offset) for offset in offsets}) == 1

    def _follows_auxiliary(self, structure: bytes) -> bool:
        return any(
            self._apply_rule(rule, *daughters)
            for rule, daughters in self._list_auxiliary_phrases(structure)
        )

    def _list_auxiliary_phrases(self, complement: bytes) -> Iterator[tuple[Rule, list[bytes]]]:
        for entry, slots in self.auxiliary_slots.items():
            for rule, index in slots:
                daughters = [complement]
                daughters.insert(index, entry.structure)
                yield rule, daughters

    def _are_compatible(self, first: Sign, second: Sign, ignored: Iterable[int]) -> bool:
        """Return True if the signs unify, apart from their types, forms and `ignored`."""
        unifier = self._unifier
        paths = [
            self._grammar.context.settings.orthography_path,
            *(unifier.signature.resolve_path((n,)) for n in get_setting("pronunciation-features")),
        ]
        restrictor = Restrictor(anywhere=(*ignored, *(path[0] for path in paths if path)))
        structures = [unifier.restrict(sign.structure, restrictor) for sign in (first, second)]
        unifier.clear()
        first_arcs, second_arcs = (dict(unifier.list_arcs(unifier.load(s))) for s in structures)
        return all(
            unifier.unify(offset, second_arcs[feature])
            for feature, offset in first_arcs.items()
            if feature in second_arcs
        )
