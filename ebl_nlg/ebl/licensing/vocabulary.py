"""A closed vocabulary: the content words of training, and a user's list."""

import re
from collections.abc import Iterable
from typing import cast

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.ebl.templates import Template
from ebl_nlg.grammar.conventions import get_controlled_language_setting
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.text.letters import fold_case, normalise_text

_WORD_PATTERN = re.compile(r"\w+(?:[-'’]\w+)*")


def split_words(text: str) -> list[str]:
    """Return the case-folded words of `text`, without punctuation."""
    return _WORD_PATTERN.findall(fold_case(normalise_text(text)))


class ClosedVocabulary:
    """The stems of `templates`, each in its part of speech, and `words` in any part of speech.

    Names, numbers and function words are always in the vocabulary.
    """

    def __init__(
        self, grammar: Grammar, templates: Iterable[Template], words: Iterable[str]
    ) -> None:
        self._pattern = re.compile(get_controlled_language_setting("content-predicate-pattern"))
        self._affix_rules = [rule for rule in grammar.rules if rule.has_affix]
        setting = " ".join(grammar.config.get_words("generic-les-by-part-of-speech"))
        self._generic_names = set(setting.lower().split()[::2])
        self._listed_stems = {tuple(split_words(word)) for word in words}
        # A treebank tree may have the entries of other words, in place of undefined ones.
        uses = [*template.uses for template in templates if template.kind != "treebank"]
        entries = map(grammar.lexicon.find_entry, {name for use in uses for name in use.entries})
        self._trained_keys = {key for e in filter(None, entries) for key in self._list_keys(e)}
        # A template does not store the stem of a generic entry, so it is looked up in the text.
        self._generic_forms = {
            word
            for use in uses
            if not self._generic_names.isdisjoint(use.entries)
            for word in split_words(use.text)
        }
        self._is_allowed_by_entry: dict[Entry, bool] = {}

    def contains_leaf(self, leaf: Derivation) -> bool:
        entry = cast(Entry, leaf.sign)
        if leaf.generic_word is not None and entry.name in self._generic_names:
            return self._is_listed(leaf) or not self._generic_forms.isdisjoint(
                self._list_generic_forms(leaf)
            )
        if entry not in self._is_allowed_by_entry:
            keys = self._list_keys(entry)
            self._is_allowed_by_entry[entry] = (
                entry.is_generic
                or self._is_listed(leaf)
                or not keys
                or not self._trained_keys.isdisjoint(keys)
            )
        return self._is_allowed_by_entry[entry]

    def _is_listed(self, leaf: Derivation) -> bool:
        return tuple(split_words(" ".join(leaf.words[0]))) in self._listed_stems

    def _list_keys(self, entry: Entry) -> list[tuple[str, str | None]]:
        """Return the stem of `entry` with the part of speech of each content predicate."""
        stem = fold_case(" ".join(entry.words))
        matches = (self._pattern.match(relation[0]) for relation in entry.relations)
        return [(stem, match["pos"]) for match in matches if match]

    def _list_generic_forms(self, leaf: Derivation) -> list[str]:
        stem, inflector = leaf.words[0], leaf.generic_word.inflector
        forms = [stem, *(inflector.inflect(stem, rule) for rule in self._affix_rules)]
        return [fold_case(" ".join(form)) for form in forms if form]
