"""Selecting the generic entries for an EP, and instantiating them with its predicate and words."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, cast

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.generation.generics.onsets import OnsetSpecialiser
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.generation.words import Inflector
from ebl_nlg.grammar import conventions
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.morphology import Morphology
from ebl_nlg.grammar.signs import Entry, RelationSignatures
from ebl_nlg.semantics.mrs import Predication, get_variable_sort
from ebl_nlg.semantics.unknown_words import get_cased_predicate, parse_unknown_word
from ebl_nlg.structures.copying import Restrictor
lazy from ebl_nlg.generation.generics.english import EnglishSpeller
lazy from ebl_nlg.generation.generics.morphology import GenericMorphology
lazy from ebl_nlg.generation.generics.spelling import Lexeme, Speller


class GenericWord(NamedTuple):
    """The state of a generic leaf. Leaves that differ in `initial` may unify differently."""

    inflector: Inflector
    initial: str


class GenericEntries:
    """With `invents_words`, any predicate that shows a part of speech can become a word."""

    _replaces_constants = False

    def __init__(self, grammar: Grammar, invents_words: bool) -> None:
        self._grammar = grammar
        self._invents_words = invents_words
        self._onsets = OnsetSpecialiser(grammar)
        self._constant_entries = self._find_entries(
            grammar.config.get_words("generic-les-for-semantic-index")
        )
        words = " ".join(grammar.config.get_words("generic-les-by-part-of-speech")).split()
        self._by_part_of_speech = [
            (entry, part_of_speech)
            for name, part_of_speech in zip(words[::2], words[1::2], strict=False)
            for entry in self._find_entries((name,))
            if entry.relations
        ]

    def instantiate(
        self, predication: Predication, semantics: InputSemantics
    ) -> Iterator[tuple[Derivation, RelationSignatures]]:
        """Yield a node and its relations for each generic entry that matches `predication`."""
        is_constant = predication.constant is not None
        if is_constant:
            lexemes = self._select_for_constant(predication)
        else:
            lexemes = self._select_for_word(predication, semantics)
        for lexeme in lexemes:
            initial = self._speller.get_model_initial(lexeme, is_constant, semantics)
            structure = self._build_structure(lexeme, initial, predication, semantics)
            if structure is not None:
                node = Derivation(lexeme.entry, (), (lexeme.words,), 0, structure)
                morphology = GenericMorphology(self._grammar.morphology, lexeme.paradigm)
                node.generic_word = GenericWord(Inflector(cast(Morphology, morphology)), initial)
                relations, index = list(lexeme.entry.relations), lexeme.relation_index
                relations[index] = predication.predicate, predication.constant, relations[index][2]
                yield node, tuple(relations)

    @cached_property
    def _speller(self) -> Speller:
        if conventions.is_english(self._grammar):
            return EnglishSpeller(self._grammar)
        return Speller(self._grammar)

    def _find_entries(self, names: tuple[str, ...]) -> list[Entry]:
        lexicon = self._grammar.lexicon
        generic_ids = {lexicon.names[entry_id]: entry_id for entry_id in lexicon.generics}
        entry_ids = [
            generic_ids.get(name.lower()) or lexicon.ids_by_name.get(name.lower()) for name in names
        ]
        return [lexicon.get_entry(entry_id) for entry_id in entry_ids if entry_id is not None]

    def _select_for_constant(self, predication: Predication) -> list[Lexeme]:
        constant = (predication.constant or "").strip()
        if not (self._constant_entries and constant):
            return []
        matches = _find_relations(self._constant_entries, predication) or _find_relations(
            self._speller.get_fallback_entries(), predication
        )
        return [self._speller.spell_constant(entry, index, constant) for entry, index in matches]

    def _select_for_word(self, predication: Predication, semantics: InputSemantics) -> list[Lexeme]:
        if not self._by_part_of_speech:
            return []
        predicate = get_cased_predicate(predication)
        word = parse_unknown_word(predicate)
        if word is None and self._invents_words:
            word = self._speller.invent_word(predicate)
        if word is None or not all(word.form.split(" ")):
            return []
        entries = [
            pair for pair in self._by_part_of_speech if word.part_of_speech in (pair[1], None)
        ]
        return list(self._speller.spell_word(word, entries, semantics)) if entries else []

    def _build_structure(
        self, lexeme: Lexeme, initial: str, predication: Predication, semantics: InputSemantics
    ) -> bytes | None:
        context = self._grammar.context
        unifier, signature, geometry = context.unifier, context.signature, context.settings.geometry
        entry = lexeme.entry
        structure = self._onsets.get_structure(entry, initial) if initial else entry.structure
        is_noun = (entry, "n") in self._by_part_of_speech
        properties = self._build_inherent_properties(predication, semantics) if is_noun else None
        unifier.clear()
        root = unifier.load(structure)
        relation = self._grammar.reader.find_relations(root, False)[lexeme.relation_index]
        if predication.constant is not None:
            constant = signature.intern_temporary_string(predication.constant)
            position = unifier.get_value(relation, geometry.constant)
            if entry.relations[lexeme.relation_index][1] is not None and self._replaces_constants:
                unifier.overwrite(position, constant)
            elif not unifier.narrow(position, constant):
                return None
        else:
            predicate = signature.intern_temporary_string(predication.predicate)
            unifier.overwrite(unifier.get_value(relation, geometry.predicate), predicate)
        index = unifier.find_path(relation, signature.resolve_path(("ARG0",)))
        if properties and index >= 0 and not unifier.unify(index, unifier.load(properties)):
            return None
        return unifier.store(root)

    def _build_inherent_properties(
        self, predication: Predication, semantics: InputSemantics
    ) -> bytes | None:
        """Return a variable with those properties of the input that a noun's entry would state.

        Any other property must come from a rule or another word. If the entry stated it, the
        final comparison would find it in every result, whether or not the string expresses it.
        """
        name = predication.arguments.get("ARG0")
        if name is None:
            return None
        context, inherent = self._grammar.context, conventions.get_inherent_noun_properties()
        properties = tuple(pair for pair in semantics.mrs.variables[name] if pair[0] in inherent)
        constraint = context.variables.get_constraint(get_variable_sort(name), properties)
        without_skolem = Restrictor(anywhere=(context.settings.geometry.skolem,))
        return context.unifier.restrict(constraint.structure, without_skolem)


def _find_relations(entries: list[Entry], predication: Predication) -> list[tuple[Entry, int]]:
    return [
        (entry, index)
        for entry in entries
        for index, relation in enumerate(entry.relations)
        if relation[0] == predication.predicate
    ]
