"""Orthographemic rules: affix patterns and tables of irregular forms."""

import contextlib
from collections.abc import Mapping
from functools import cached_property

from ebl_nlg.grammar.affixes import Subrule, SubruleIndex, compile_subrule
from ebl_nlg.tdl.definitions import Affix
from ebl_nlg.text.letters import normalise_text

type Words = tuple[str, ...]


class Morphology:
    """Applies and reverses the orthographemic changes of a grammar's rules."""

    def __init__(
        self,
        affixes: Mapping[str, Affix],
        letter_sets: Mapping[str, str],
        irregular_forms_by_stem: Mapping[str, tuple[tuple[str, str], ...]],
    ) -> None:
        """`irregular_forms_by_stem` has each NFC stem's (rule, form) pairs, in table order."""
        self.affixes = affixes
        self.letter_sets = letter_sets
        self.irregular_forms_by_stem = irregular_forms_by_stem
        self._subrules: dict[tuple[str, bool, bool], list[Subrule]] = {}

    def inflect(self, words: Words, rule: str, keeps_case: bool = False) -> Words | None:
        """Return `words` as `rule` inflects them, or None if no pattern of `rule` matches.

        With `keeps_case`, an affix has the letter case that the rule's definition gives it.
        """
        affix = self.affixes.get(rule)
        if not words:
            return None if affix else words
        index = 0 if affix and affix[0] == "prefix" else len(words) - 1
        form = self.get_irregular_form(words[index], rule)
        if form is None:
            if affix is None:
                return words
            form = self.build_regular_form(words[index], rule, keeps_case)
        return None if form is None else (*words[:index], form, *words[index + 1 :])

    def get_irregular_form(self, stem: str, rule: str) -> str | None:
        """Return the first form that the table gives `stem` for `rule`. Letter case matters."""
        for listed_rule, form in self.irregular_forms_by_stem.get(normalise_text(stem), ()):
            if listed_rule == rule:
                return form
        return None

    def build_regular_form(self, word: str, rule: str, keeps_case: bool = False) -> str | None:
        """Apply the last subrule of `rule` that matches `word`. Return None if none matches."""
        for subrule in self._get_subrules(rule, False, keeps_case):
            if (form := subrule.apply(word)) is not None:
                return form
        return None

    def find_regular_stems(self, word: str) -> list[tuple[str, str]]:
        """Return each (rule, stem) pair from which an affix pattern could produce `word`."""
        return self.reverse_subrules.apply_all(word)

    @cached_property
    def reverse_subrules(self) -> SubruleIndex:
        """The subrules of every rule, from form to stem."""
        return SubruleIndex(
            [(rule, subrule) for rule in self.affixes for subrule in self._get_subrules(rule, True)]
        )

    def find_suppletive_rules(self, stem: str) -> list[str]:
        """Return the affixing rules that apply to `stem` only through an irregular form."""
        return [
            rule
            for rule, _ in self.irregular_forms_by_stem.get(normalise_text(stem), ())
            if rule in self.affixes and self.build_regular_form(stem, rule) is None
        ]

    def _get_subrules(
        self, rule: str, is_reversed: bool, keeps_case: bool = False
    ) -> list[Subrule]:
        """Return the subrules of `rule`, last first; from form to stem if `is_reversed`."""
        key = rule, is_reversed, keeps_case
        if key not in self._subrules:
            side, pairs = self.affixes[rule]
            compiled = self._subrules[key] = []
            for match, replacement in reversed(pairs):
                sides = (replacement, match) if is_reversed else (match, replacement)
                with contextlib.suppress(KeyError):  # A change that drops a letter has no reverse.
                    compiled.append(
                        compile_subrule(*sides, side == "prefix", self.letter_sets, keeps_case)
                    )
        return self._subrules[key]
