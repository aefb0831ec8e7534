"""Feature values that depend on how a word starts, such as the onset that selects an article."""

import functools
from collections import Counter

from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.structures.unifier import FeaturePath
from ebl_nlg.tdl.definitions import TYPE

_MAX_SAMPLE_SIZE = 40


class OnsetSpecialiser:
    """Gives an entry the values that most entries with some initial letter state."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._get_majority_values = functools.lru_cache(self._compute_majority_values)
        self.get_structure = functools.lru_cache(self._build_structure)

    def _build_structure(self, entry: Entry, initial: str) -> bytes:
        """Overwrite the values, since a generic entry may have one that unifies with any other.

        A value that would change the entry's relations is skipped.
        """
        unifier = self._grammar.context.unifier
        structure: bytes = entry.structure
        relations = self._store_relations(structure)
        for path, type in self._get_majority_values(initial):
            unifier.clear()
            root = unifier.load(structure)
            unifier.overwrite(unifier.find_path(root, path), type)
            specialised = unifier.store(root)
            if specialised and self._store_relations(specialised) == relations:
                structure = specialised
        return structure

    def _store_relations(self, structure: bytes) -> bytes | None:
        context = self._grammar.context
        unifier = context.unifier
        unifier.clear()
        position = unifier.find_path(unifier.load(structure), context.settings.entry_relations_path)
        return unifier.store(position)

    def _compute_majority_values(self, initial: str) -> list[tuple[FeaturePath | None, int]]:
        lexicon, signature = self._grammar.lexicon, self._grammar.context.signature
        entry_ids = [
            ids[0] for word, ids in lexicon.ids_by_first_word.items() if word[:1] == initial
        ]
        sample = entry_ids[:: 1 + len(entry_ids) // _MAX_SAMPLE_SIZE]
        counts = Counter(
            (path, value)
            for entry_id in sample
            for path, kind, value in lexicon.get_definitions(entry_id)[0].constraints
            if kind == TYPE and path and value
        )
        return [
            (signature.resolve_path(path), signature.type_ids[value])
            for (path, value), count in counts.items()
            if 2 * count > len(sample)
        ]
