"""Words that the lexicon lacks, modelled on its entries for similar predicates.

A generic entry has one argument frame. An entry for a predicate with the same part of speech and
sense, such as `_say_v_to` for `_opine_v_to`, has the frame that the input needs. The plain chart
never uses such words: they are for the `robust` mode and for training.
"""

import functools
from collections import Counter
from typing import override

from ebl_nlg.generation.generics.selection import GenericEntries
from ebl_nlg.generation.generics.spelling import Lexeme
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.mrs import Predication
from ebl_nlg.semantics.unknown_words import get_cased_predicate

_MAX_SAMPLE_SIZE = 120  # Of the entries in one class.
_MAX_CONSTANT_SAMPLE_SIZE = 600  # Few entries with a constant are models.
_MAX_MODEL_COUNT = 6  # Of lexical types for one EP.


class BorrowedEntries(GenericEntries):
    """The generic entries, followed by copies of ordinary entries with the EP's own word."""

    _replaces_constants = True

    def __init__(self, grammar: Grammar) -> None:
        super().__init__(grammar, invents_words=True)
        self._get_models = functools.cache(self._find_models)

    @override
    def _select_for_constant(self, predication: Predication) -> list[Lexeme]:
        constant = (predication.constant or "").strip()
        return super()._select_for_constant(predication) + [
            self._speller.spell_constant(entry, index, constant)
            for entry, index in (self._get_models(predication.predicate) if constant else ())
        ]

    @override
    def _select_for_word(self, predication: Predication, semantics: InputSemantics) -> list[Lexeme]:
        lexemes = super()._select_for_word(predication, semantics)
        word = self._speller.invent_word(get_cased_predicate(predication))
        if word is None or word.particle or not all(word.form.split(" ")):
            return lexemes
        models = self._get_models(get_class_name(predication.predicate))
        entries = [(entry, word.part_of_speech or "") for entry, _ in models]
        return [*lexemes, *self._speller.spell_word(word, entries, semantics)]

    @functools.cached_property
    def _entry_ids_by_class(self) -> dict[str, list[int]]:
        entry_ids: dict[str, list[int]] = {}
        for key, ids in self._grammar.lexicon.ids_by_predicate.items():
            if not isinstance(key, str):
                entry_ids.setdefault(key[0], []).extend(ids)
            elif key.startswith("_"):
                entry_ids.setdefault(get_class_name(key), []).extend(ids)
        return entry_ids

    def _find_models(self, class_name: str) -> list[tuple[Entry, int]]:
        """Return an entry of each frequent type in a class, with its relation to replace.

        An entry with a constant is a model only if it has further relations, which generic entries
        lack. Any other entry is one only if it has none.
        """
        lexicon, entry_ids = self._grammar.lexicon, self._entry_ids_by_class.get(class_name, [])
        has_constant = not class_name.startswith("_")
        max_size = _MAX_CONSTANT_SAMPLE_SIZE if has_constant else _MAX_SAMPLE_SIZE
        sample = entry_ids[:: 1 + len(entry_ids) // max_size]
        models: dict[str, tuple[Entry, int]] = {}
        type_counts: Counter[str] = Counter()
        for entry in map(lexicon.get_entry, sample):
            indices = [
                index
                for index, (predicate, constant, _) in enumerate(entry.relations)
                if not has_constant or (predicate == class_name and constant is not None)
            ]
            is_usable = len(entry.words) == 1 and entry.name not in self._grammar.blocked_entries
            if is_usable and len(indices) == 1 and has_constant == (len(entry.relations) > 1):
                models.setdefault(entry.type, (entry, indices[0]))
                type_counts[entry.type] += 1
        max_count = None if has_constant else _MAX_MODEL_COUNT
        return [models[name] for name, _ in type_counts.most_common(max_count)]


def get_class_name(predicate: str) -> str:
    """Return the part of speech and sense of a surface `predicate`: `_v_to` for `_say_v_to`."""
    return "_" + predicate[1:].partition("_")[2]
