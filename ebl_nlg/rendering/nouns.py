"""The singular and plural of a noun that is given in either number, and may have several words."""

import functools
import re
from typing import NamedTuple

import regex

from ebl_nlg.english import inflection

# The head is the last word before these: "box of nails", "cable (USB)", "chair, oak".
_POSTMODIFIER = re.compile(r"\s+(?:of|for|with|without|in|on|from|by|per|-|–)\s|\s*[(\[]|,\s")
_LAST_WORD = regex.compile(r"(?r)(?<![\w-])[\w-]*[\p{Latin}\d]\Z")
_MAX_CACHED_NOUNS = 4096


class NounForms(NamedTuple):
    singular: str
    plural: str
    is_given_as_plural: bool

    def get_form(self, is_plural: bool) -> str:
        return self.plural if is_plural else self.singular


@functools.lru_cache(_MAX_CACHED_NOUNS)
def inflect_noun(text: str) -> NounForms:
    """Return the forms of `text`. Only a head that ends in a Latin letter or a digit changes."""
    match = _find_head(text)
    if match is None:
        return NounForms(text, text, False)
    before, head, after = text[: match.start()], match[0], text[match.end() :]
    if head.isupper() or head[-1].isdecimal():  # "GPS", "A4"
        return NounForms(text, before + inflection.inflect_name(head, "NNS") + after, False)
    lemma = inflection.lemmatise_word(head, "NNS")
    if lemma != head and _could_be_singular(head.rpartition("-")[2]):
        return NounForms(text, text, False)
    if lemma != head:
        return NounForms(before + lemma + after, text, True)
    return NounForms(text, before + inflection.inflect_word(head, "NNS") + after, False)


def could_be_noun(text: str) -> bool:
    """Return False if the dictionary has the head of `text`, but not as a noun."""
    match = _find_head(text)
    parts_of_speech = inflection.get_parts_of_speech(match[0]) if match else ()
    return not parts_of_speech or "NOUN" in parts_of_speech


def is_common_plural(word: str) -> bool:
    """Return True if the dictionary has `word`, in lower case, as a regular plural."""
    return (
        word.endswith("s")
        and "NOUN" in inflection.get_parts_of_speech(word)
        and inflect_noun(word.lower()).is_given_as_plural
    )


def _could_be_singular(word: str) -> bool:
    """Return True if `word` only looks like a plural, as "Lexus" and "Mercedes" do."""
    is_name = word[0].isupper() and not word[:-1].isupper()
    return (is_name or word.endswith(("us", "is"))) and not inflection.get_parts_of_speech(word)


def _find_head(text: str) -> regex.Match[str] | None:
    postmodifier = _POSTMODIFIER.search(text, 1)
    return _LAST_WORD.search(text[: postmodifier.start()] if postmodifier else text)
