"""An index of the lexicon, built from the TDL definitions without expanding the entries."""

from collections import defaultdict
from functools import cached_property

from ebl_nlg.grammar.lexicon import Lexicon
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.mrs import normalise_predicate


class LexiconIndex:
    """`entry_ids_by_parents` groups the entries by their tuple of parent types."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.entry_ids_by_parents: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._entry_ids_by_value: dict[str, list[int]] = defaultdict(list)
        for entry_id in range(len(lexicon.names)):
            definitions = lexicon.get_definitions(entry_id)
            self.entry_ids_by_parents[definitions[0].parents].append(entry_id)
            for definition in definitions:
                for _, _, value in definition.constraints:
                    self._entry_ids_by_value[value].append(entry_id)

    def find_entries(self, predicate: str) -> list[Entry]:
        """Return every entry with `predicate`. `Lexicon` indexes each under only one predicate."""
        get_entry = self._lexicon.get_entry
        entry_ids = set(self._entry_ids_by_predicate.get(predicate, ()))
        for group in self.entry_ids_by_parents.values():
            sampled_ids = group[0], group[-1]
            if any(
                predicate in _get_predicates(get_entry(entry_id)) and entry_id not in entry_ids
                for entry_id in sampled_ids
            ):
                entry_ids.update(group)  # The entries inherit the predicate.
        return [
            entry
            for entry in map(get_entry, sorted(entry_ids))
            if predicate in _get_predicates(entry)
        ]

    @cached_property
    def _entry_ids_by_predicate(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = defaultdict(list)
        for value, entry_ids in self._entry_ids_by_value.items():
            index[normalise_predicate(value)] += entry_ids
        return index


def _get_predicates(entry: Entry) -> set[str]:
    return {relation[0] for relation in entry.relations}
