"""The orthography of a generic word under a grammar's lexical rules."""

from collections.abc import Callable
from typing import NamedTuple

from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.morphology import Morphology, Words
lazy from ebl_nlg.english import inflection

_PROBE = "a"


class RuleTags(NamedTuple):
    """The Penn Treebank tag of each English inflectional rule for one part of speech.

    `irregular_plural_rules` have no pattern of their own, and apply only to listed stems.
    """

    tags: dict[str, str]
    irregular_plural_rules: tuple[str, ...]


class Paradigm(NamedTuple):
    """`get_form` maps a tag to a form of `lemma`, which is the word at `head_index`."""

    rules: RuleTags
    lemma: str
    head_index: int
    get_form: Callable[[str], str]


def compute_rule_tags(grammar: Grammar, part_of_speech: str) -> RuleTags:
    """Identify the rules of an English `grammar` by their effect on a few common words."""
    morphology = grammar.morphology
    tags_by_form = inflection.REGULAR_FORMS.get(part_of_speech, {})
    singular, plural = inflection.IRREGULAR_PLURAL
    tags, irregular_plural_rules = {}, []
    for rule in morphology.affixes:
        form = morphology.build_regular_form(inflection.REGULAR_LEMMA, rule)
        if rule in grammar.blocked_rules:
            continue
        if form in tags_by_form:
            is_past = any(
                morphology.get_irregular_form(lemma, rule) == past
                for lemma, past in inflection.IRREGULAR_PASTS
            )
            tags[rule] = "VBD" if is_past else tags_by_form[form]
        elif part_of_speech == "n" and morphology.get_irregular_form(singular, rule) == plural:
            tags[rule] = "NNS"
            irregular_plural_rules.append(rule)
    return RuleTags(tags, tuple(irregular_plural_rules))


class GenericMorphology:
    """A `Morphology` for one generic word. Its `paradigm`, if any, overrides the grammar's."""

    def __init__(self, morphology: Morphology, paradigm: Paradigm | None) -> None:
        self._morphology = morphology
        self._paradigm = paradigm

    def inflect(self, words: Words, rule: str, keeps_case: bool = False) -> Words | None:
        """Return the spelling of `words` after `rule`, or None if `rule` does not apply."""
        paradigm = self._paradigm
        if paradigm and rule in paradigm.rules.tags:
            index = paradigm.head_index
            if words[index].endswith(paradigm.lemma):  # It may have a derivational prefix.
                irregular_rules = self.find_suppletive_rules(paradigm.lemma)
                if irregular_rules and rule not in irregular_rules:
                    return None
                if not irregular_rules and rule in paradigm.rules.irregular_plural_rules:
                    return None
                prefix = words[index].removesuffix(paradigm.lemma)
                form = prefix + paradigm.get_form(paradigm.rules.tags[rule])
                return (*words[:index], form, *words[index + 1 :])
        return self._morphology.inflect(words, rule, keeps_case) or self._punctuate(words, rule)

    def find_suppletive_rules(self, stem: str) -> list[str]:
        """Return the rules that apply to `stem` in place of a regular affix."""
        if self._paradigm is None:
            return self._morphology.find_suppletive_rules(stem)
        rules = self._paradigm.rules.irregular_plural_rules
        return list(rules) if rules and not self._paradigm.get_form("NNS").endswith("s") else []

    def _punctuate(self, words: Words, rule: str) -> Words | None:
        """Attach a punctuation mark next to a character that the letter set of `rule` lacks.

        A word that already ends in the mark, such as an abbreviation, does not get it twice.
        """
        before, probe, after = (self._morphology.build_regular_form(_PROBE, rule) or "").partition(
            _PROBE
        )
        if not probe or any(map(str.isalnum, before + after)):
            return None
        first, *rest = words
        *initial, last = before + first, *rest
        return (*initial, last.removesuffix(after) + after)
