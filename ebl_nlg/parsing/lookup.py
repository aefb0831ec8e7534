# cython: boundscheck=False, infer_types=True
"""Find the lexical entries that match the tokens of a sentence."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import cython
from cython.cimports.ebl_nlg.grammar.signs import Entry
from cython.cimports.ebl_nlg.parsing.morphological_analysis import Analysis, MorphologicalAnalyser
from cython.cimports.ebl_nlg.structures.lists import ListReader
from cython.cimports.ebl_nlg.structures.unifier import Unifier

from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parsing.tokens import PositionedToken, resolve_token_path

TokenSequence: TypeAlias = tuple[PositionedToken, ...]


class Stem(NamedTuple):
    """An entry unified with its `tokens`. `forms` is its orthography before any affix."""

    entry: Entry
    structure: bytes
    forms: tuple[str, ...]
    tokens: TokenSequence


@cython.final
@cython.cclass
class StemFinder:
    lexicon: Any
    unifier: Unifier
    lists: ListReader
    analyser: MorphologicalAnalyser
    null_type: cython.int
    list_path: Any
    last_path: Any
    generics: list[tuple[Entry, bytes]]  # Each generic entry, with its constraint on a token.
    tokens_by_start: dict[int, list[tuple[PositionedToken, Analysis]]]  # Of the current sentence.

    def __init__(self, grammar: Grammar, analyser: MorphologicalAnalyser) -> None:
        self.lexicon = grammar.lexicon
        self.unifier, self.lists = grammar.context.unifier, grammar.context.lists
        self.analyser = analyser
        self.null_type = grammar.context.null_type
        self.list_path = self.last_path = None
        if grammar.config.get_flag("token-mapping"):
            self.list_path = resolve_token_path(grammar, "lexicon-tokens-path")
            self.last_path = resolve_token_path(grammar, "lexicon-last-token-path")
        entries = map(self.lexicon.get_entry, self.lexicon.generics if self.list_path else ())
        self.generics = [(entry, self._get_token_constraint(entry)) for entry in entries]

    def is_known(self, word: str) -> bool:
        """Return True if `word` is a form of a single-word entry."""
        by_spelling, later_words = self.lexicon.ids_by_first_word, self.lexicon.remaining_words
        for form in self.analyser.analyse(word).derived_forms:
            for entry_id in by_spelling.get(form, ()):
                if entry_id not in later_words:
                    return True
        return False

    def find_stems(self, tokens: Sequence[PositionedToken]) -> list[Stem]:
        """Return a stem for each native or generic entry that matches a sequence of `tokens`."""
        analysed_tokens = [(token, self.analyser.analyse_token(token)) for token in tokens]
        self.tokens_by_start = {}
        for pair in analysed_tokens:
            self.tokens_by_start.setdefault(pair[0].start, []).append(pair)
        by_spelling, later_words = self.lexicon.ids_by_first_word, self.lexicon.remaining_words
        stems: list[Stem] = []
        analysis: Analysis
        for token, analysis in analysed_tokens:
            sequence = (token,)
            for form in analysis.derived_forms:
                for entry_id in by_spelling.get(form, ()):
                    self._add_stems(entry_id, form, later_words.get(entry_id, ()), sequence, stems)
            self._add_generic_stems(sequence, analysis, stems)
        return stems

    @cython.cfunc
    def _add_stems(
        self,
        entry_id: object,
        first_word: str,
        later_words: tuple[str, ...],
        sequence: tuple[Any, ...],
        stems: list[Stem],
    ) -> object:
        """Add a stem for each extension of `sequence` by `later_words`, the last maybe affixed."""
        index = len(sequence) - 1
        if index == len(later_words):
            entry = self.lexicon.get_entry(entry_id)
            structure = self._unify_tokens(entry, sequence)
            if structure is not None:
                fields = entry, structure, (first_word, *later_words), sequence
                stems.append(tuple.__new__(Stem, fields))
            return None
        word, is_last = later_words[index], index + 1 == len(later_words)
        analysis: Analysis
        for token, analysis in self.tokens_by_start.get(sequence[index].end, ()):
            if word == analysis.word or (is_last and word in analysis.derived_forms):
                self._add_stems(entry_id, first_word, later_words, (*sequence, token), stems)
        return None

    @cython.cfunc
    def _add_generic_stems(
        self, sequence: tuple[Any, ...], analysis: Analysis, stems: list[Stem]
    ) -> object:
        """Add a stem for each form in `analysis` and generic entry that takes the one token."""
        token_structure: bytes = sequence[0].structure
        for entry, constraint in self.generics:
            if self.unifier.are_unifiable(constraint, token_structure):
                structure = self._unify_tokens(entry, sequence)
                for form in () if structure is None else analysis.derived_forms:
                    stems.append(tuple.__new__(Stem, (entry, structure, (form,), sequence)))
        return None

    @cython.cfunc
    def _get_token_constraint(self, entry: Entry) -> bytes:
        unifier = self.unifier
        unifier.clear()
        tokens = unifier.create_path(unifier.load(entry.structure), self.list_path)
        return unifier.store(unifier.get_value(tokens, self.lists.first_feature)) or entry.structure

    @cython.cfunc
    def _unify_tokens(self, entry: Entry, sequence: tuple[Any, ...]) -> bytes | None:
        if not self.list_path:
            return entry.structure
        unifier, lists = self.unifier, self.lists
        unifier.clear()
        root = unifier.load(entry.structure)
        position = last = unifier.create_path(root, self.list_path)
        for token in sequence:
            last = unifier.load(token.structure)
            if not unifier.unify(unifier.get_value(position, lists.first_feature), last):
                return None
            position = unifier.get_value(position, lists.rest_feature)
        if not unifier.narrow(position, self.null_type):
            return None
        if self.last_path and not unifier.unify(unifier.create_path(root, self.last_path), last):
            return None
        return unifier.store_uncompacted(root, unifier.empty_restrictor)
