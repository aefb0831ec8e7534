"""Applying English inflection and pronunciation to the generic words of an English grammar."""

import functools
from collections.abc import Iterator
from typing import override

from ebl_nlg.english import inflection, pronunciation
from ebl_nlg.generation.generics.morphology import Paradigm, compute_rule_tags
from ebl_nlg.generation.generics.spelling import Lexeme, Speller
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.generation.lookup import LexicalLookup
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.unknown_words import UnknownWord
from ebl_nlg.structures.copying import Restrictor

# Nearly all English words with these initials start with a vowel and a consonant, respectively.
_VOWEL_INITIAL, _CONSONANT_INITIAL = "a", "b"


class EnglishSpeller(Speller):
    """Identifies the grammar's rules and entries by how they spell common English words."""

    def __init__(self, grammar: Grammar) -> None:
        super().__init__(grammar)
        self._lookup = LexicalLookup(grammar, Restrictor())
        self._get_rule_tags = functools.cache(functools.partial(compute_rule_tags, grammar))
        self._get_graded_entries = functools.cache(self._find_graded_entries)

    @override
    def get_fallback_entries(self) -> list[Entry]:
        lexicon, blocked = self._grammar.lexicon, self._grammar.blocked_entries
        return [
            lexicon.get_entry(entry_id)
            for entry_id in lexicon.generics
            if lexicon.names[entry_id] not in blocked
        ]

    @override
    def spell_constant(self, entry: Entry, relation_index: int, constant: str) -> Lexeme:
        if constant[-1].isdigit() and self._is_ordinal(entry.relations[relation_index][0]):
            constant = inflection.add_ordinal_suffix(constant)
        words = tuple(constant.split(" "))
        get_form = functools.partial(inflection.inflect_name, words[-1])
        paradigm = Paradigm(self._get_rule_tags("n"), words[-1], len(words) - 1, get_form)
        return Lexeme(entry, relation_index, words, paradigm)

    @override
    def spell_word(
        self, word: UnknownWord, entries: list[tuple[Entry, str]], semantics: InputSemantics
    ) -> Iterator[Lexeme]:
        *modifiers, head = word.form.split(" ")
        graded = (
            list(self._spell_graded_forms(word, semantics)) if word.part_of_speech == "a" else []
        )
        yield from graded
        if word.is_inflected and (graded or word.tag not in inflection.GRADED_FORMS):
            lemma = inflection.lemmatise_word(head, word.tag)
            get_form = functools.partial(inflection.reinflect_word, head, word.tag)
        else:  # A comparative keeps its suffix if no EP of the input can express the degree.
            lemma, get_form = head, functools.partial(inflection.inflect_word, head)
        words = (*modifiers, lemma, *word.particle.split())
        for entry, part_of_speech in entries:
            rules = self._get_rule_tags(part_of_speech)
            paradigm = Paradigm(rules, lemma, len(modifiers), functools.cache(get_form))
            yield Lexeme(entry, 0, words, paradigm)

    @override
    def get_model_initial(
        self, lexeme: Lexeme, is_constant: bool, semantics: InputSemantics
    ) -> str:
        if not self._has_indefinite_article(semantics):
            return ""
        is_vowel = pronunciation.starts_with_vowel_sound(" ".join(lexeme.words))
        return _VOWEL_INITIAL if is_vowel else _CONSONANT_INITIAL

    @override
    def _get_particle(self, part_of_speech: str, sense: str | None) -> str:
        return sense if part_of_speech == "v" and sense in inflection.PARTICLES else ""

    def _has_indefinite_article(self, semantics: InputSemantics) -> bool:
        return any(
            not pronunciation.INDEFINITE_ARTICLES.isdisjoint(entry.words[-1:])
            for predication in semantics.mrs.predications
            for key in self._lookup.get_predicate_keys(predication.predicate)
            for entry in self._lookup.get_indexed_entries(key)
        )

    def _is_ordinal(self, predicate: str) -> bool:
        entries = self._lookup.get_indexed_entries((predicate, inflection.NUMERAL_CONSTANT))
        forms = {" ".join(entry.words) for entry in entries}
        return bool(forms & inflection.ORDINAL_FORMS) and not forms & inflection.CARDINAL_FORMS

    def _spell_graded_forms(self, word: UnknownWord, semantics: InputSemantics) -> Iterator[Lexeme]:
        """Yield the comparatives and superlatives of `word` whose degree EP is in `semantics`."""
        if word.is_inflected:
            tags = [word.tag]
        elif inflection.is_compared_by_suffix(word.form) and not word.tag.startswith("R"):
            tags = ["JJR", "JJS"]
        else:
            return
        predicates = {
            key
            for ep in semantics.mrs.predications
            for key in self._lookup.get_predicate_keys(ep.predicate)
        }
        for tag in tags:
            for entry, index in self._get_graded_entries(tag):
                if entry.relations[1 - index][0] in predicates:
                    form = (
                        word.form if word.is_inflected else inflection.inflect_word(word.form, tag)
                    )
                    yield Lexeme(entry, index, (form,))

    def _find_graded_entries(self, tag: str) -> list[tuple[Entry, int]]:
        """Return the entries that can realise any word with `tag`, each with its key relation.

        They are the parser's generic entries for `tag`, and those of one common word.
        """
        lexicon = self._grammar.lexicon
        entry_ids = lexicon.ids_by_first_word.get(inflection.GRADED_FORMS[tag], ())
        common = [entry for entry in map(lexicon.get_entry, entry_ids) if len(entry.words) == 1]
        generic = [entry for entry in self.get_fallback_entries() if self._read_tag(entry) == tag]
        return [
            (entry, int(entry.relations[1][0].startswith("_")))
            for entry in (*generic, *common)
            if len(entry.relations) == 2
        ]

    def _read_tag(self, entry: Entry) -> str | None:
        """Return the tag that `entry` requires of its token."""
        context, config = self._grammar.context, self._grammar.config
        unifier, signature = context.unifier, context.signature
        unifier.clear()
        position = unifier.load(entry.structure)
        for key in ("lexicon-tokens-path", "token-postags-path"):
            position = unifier.find_path(
                position, signature.resolve_path(config.get_feature_path(key))
            )
            position = unifier.find_path(position, (context.lists.first_feature,))
        return signature.get_string(unifier.get_type(position)) if position >= 0 else None
