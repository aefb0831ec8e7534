"""Type abstraction: the classes of entries that are interchangeable in a template.

A class only selects candidates: each filled template is unified and validated. The result of that
validation is reused for other entries with the same `get_equivalence_class`.

Soundness. Entries of one equivalence class have the same definition except for private strings,
which no type or rule mentions. Unification compares such strings only for equality, so a
one-to-one renaming of them changes no result. The cache key in `application.matching` therefore
records which of the private strings of a template's entries, and of the input's predicates and
constants, are equal.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ebl_nlg.errors import EblError
from ebl_nlg.generation.constants import is_private_string
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.mrs import normalise_predicate
from ebl_nlg.tdl import definitions as tdl
from ebl_nlg.text.suggestions import format_suggestions

# The prefix of a class symbol, which distinguishes it from every predicate.
_CLASS_PREFIX = " "


class EquivalenceClass(NamedTuple):
    class_id: int
    has_other_strings: bool  # The definition has a string that is not abstracted.
    strings: tuple[str, ...]  # Each abstracted string, as written and as a predicate.


def validate_upper_bounds(grammar: Grammar, upper_bounds: Sequence[str]) -> None:
    """Raise `EblError` unless each of `upper_bounds` is a type or a predicate with subtypes."""
    predicates = grammar.context.interface.predicates
    for bound in upper_bounds:
        is_type = predicates.get_type(bound.lower()) >= 0
        if not is_type and not predicates.filter_hierarchical([normalise_predicate(bound)]):
            suggestions = format_suggestions(bound, grammar.context.signature.type_ids)
            raise EblError(f"the upper bound '{bound}' is not a type of the grammar{suggestions}")


class TypeAbstraction:
    """Maps entries to their upper bounds and their equivalence classes.

    An entry's upper bound is its lexical type, unless one of `upper_bounds` is a supertype of the
    entry, of its key relation, or of that relation's predicate.
    """

    def __init__(self, grammar: Grammar, upper_bounds: Sequence[str]) -> None:
        self._grammar = grammar
        self._orthography_path = grammar.config.get_feature_path("orth-path")
        self._upper_bounds = [bound.lower() for bound in upper_bounds]
        self._equivalence_classes: dict[Entry, EquivalenceClass] = {}
        self._class_ids: dict[object, int] = {}

    def get_key_relation(self, entry: Entry) -> int:
        """Return the index of the relation that `entry` is indexed by, which templates abstract."""
        lexicon = self._grammar.lexicon
        for index, (predicate, constant, _) in enumerate(entry.relations[1:], 1):
            key = predicate if constant is None else (predicate, constant)
            if lexicon.get_entry_id(entry) in lexicon.ids_by_predicate.get(key, ()):
                return index
        return 0

    def get_symbol(self, entry: Entry) -> str:
        """Return the decision tree's symbol for the class of `entry`."""
        return _CLASS_PREFIX + (self._find_upper_bound(entry) or entry.type)

    def get_slot_type(self, entry: Entry) -> int:
        """Return a common supertype of all entries in the class of `entry`."""
        signature = self._grammar.context.signature
        entry_type, bound = signature.type_ids[entry.type], self._find_upper_bound(entry)
        bound_type = entry_type if bound is None else signature.type_ids.get(bound, 0)
        return int(bound_type if signature.subsumes(bound_type, entry_type) else 0)

    def get_equivalence_class(self, entry: Entry) -> EquivalenceClass:
        """Return the equivalence class of `entry`.

        Its members differ only in private strings: orthography, key predicate and key constant.
        """
        if entry not in self._equivalence_classes:
            lexicon = self._grammar.lexicon
            key_signature = (
                entry.relations[self.get_key_relation(entry)] if entry.relations else ("", None)
            )
            key: list[object] = []
            strings: list[str] = []
            has_other_strings = False
            for definition in lexicon.get_definitions(lexicon.get_entry_id(entry)):
                key.append(definition.parents)
                for path, kind, value in definition.constraints:
                    if kind == tdl.STRING and self._is_abstracted(path, value, key_signature):
                        key.append((path, kind))
                        strings += value, normalise_predicate(value)
                    else:
                        key.append((path, kind, value))
                        has_other_strings |= kind == tdl.STRING
            class_id = self._class_ids.setdefault(tuple(key), len(self._class_ids))
            self._equivalence_classes[entry] = EquivalenceClass(
                class_id, has_other_strings, tuple(strings)
            )
        return self._equivalence_classes[entry]

    def is_private(self, text: str) -> bool:
        """Return True if no type or rule mentions `text`."""
        return is_private_string(self._grammar, text)

    def _is_abstracted(
        self, path: tuple[str, ...], text: str, key_signature: tuple[object, ...]
    ) -> bool:
        is_key_string = normalise_predicate(text) == key_signature[0] or text == key_signature[1]
        return (
            is_key_string or path[: len(self._orthography_path)] == self._orthography_path
        ) and self.is_private(text)

    def _find_upper_bound(self, entry: Entry) -> str | None:
        if not self._upper_bounds or not entry.relations:
            return None
        context, key = self._grammar.context, self.get_key_relation(entry)
        unifier, signature = context.unifier, context.signature
        unifier.clear()
        relation = self._grammar.reader.find_relations(unifier.load(entry.structure), False)[key]
        types = signature.type_ids[entry.type], unifier.get_type(relation)
        for bound in self._upper_bounds:
            bound_type = signature.type_ids.get(bound, -1)
            if bound_type >= 0 and any(
                signature.subsumes(bound_type, type_id) for type_id in types
            ):
                return bound
            if context.interface.predicates.subsumes(
                normalise_predicate(bound), entry.relations[key][0]
            ):
                return bound
        return None
