"""Spelling a constant or an unknown word by the grammar's own rules, in any language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ebl_nlg.generation.generics.morphology import Paradigm
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.morphology import Words
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.unknown_words import UnknownWord

_SURFACE_PREDICATE = re.compile(r"_(?P<form>[^_]+)_(?P<pos>[a-z])(?:_(?P<sense>.*))?")


class Lexeme(NamedTuple):
    """An entry, the index of its relation for the EP, and the words that replace its spelling."""

    entry: Entry
    relation_index: int
    words: Words
    paradigm: Paradigm | None = None


class Speller:
    """The language-independent behaviour, which `EnglishSpeller` overrides."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar

    def invent_word(self, predicate: str) -> UnknownWord | None:
        """Return the word that a surface `predicate`, `_form_pos_sense`, names."""
        match = _SURFACE_PREDICATE.fullmatch(predicate)
        if match is None:
            return None
        form = match["form"].replace("+", " ")
        particle = self._get_particle(match["pos"], match["sense"])
        return UnknownWord(form, match["pos"], particle=particle)

    def get_fallback_entries(self) -> list[Entry]:
        """Return the entries to try for a constant that no configured generic entry takes."""
        return []

    def spell_constant(self, entry: Entry, relation_index: int, constant: str) -> Lexeme:
        return Lexeme(entry, relation_index, tuple(constant.split(" ")))

    def spell_word(
        self, word: UnknownWord, entries: list[tuple[Entry, str]], semantics: InputSemantics
    ) -> Iterator[Lexeme]:
        """Yield a lexeme for each of `entries`, which come with their parts of speech."""
        stem = self._find_stem(word.form) if word.is_inflected else word.form
        for entry, _ in entries:
            yield Lexeme(entry, 0, tuple(stem.split(" ")))

    def get_model_initial(
        self, lexeme: Lexeme, is_constant: bool, semantics: InputSemantics
    ) -> str:
        """Return the initial letter of the entries whose onset `lexeme` shares, or ""."""
        return "" if is_constant else lexeme.words[0][:1].lower()

    def _get_particle(self, part_of_speech: str, sense: str | None) -> str:
        return ""

    def _find_stem(self, form: str) -> str:
        """Return the shortest stem that an orthographemic rule turns into `form`."""
        morphology = self._grammar.morphology
        stems = [
            stem
            for rule, stem in morphology.find_regular_stems(form)
            if morphology.build_regular_form(stem, rule) == form and form.startswith(stem[0])
            if rule not in self._grammar.blocked_rules
        ]
        return min(stems, key=len, default=form)
