"""Invented words, each of which represents all the values of one word class."""

from itertools import product

from ebl_nlg.rendering.slots import Slot, SlotKind, Word, WordClass

SINGULAR_NUMBERS = ("1", "-1")
MAX_LIST_LENGTH = 3  # The first item, one of the middle items, and the last.

_SYLLABLES = tuple(map("".join, product("bdfgklmnprstvz", "aeiouyw")))


def build_placeholder(slot: Slot, kind: SlotKind, word_class: WordClass, serial: int) -> Word:
    """Return a word of `kind` and `word_class` for `slot`, which is different for each `serial`."""
    if kind is SlotKind.NUMBER:
        return Word(str((801 if word_class.starts_with_vowel else 701) + serial), word_class)
    stem = ("azor" if word_class.starts_with_vowel else "zor") + f"{_SYLLABLES[serial]}q"
    if kind is not SlotKind.NOUN:
        text = stem.capitalize() + ("as" if word_class.ends_with_s else "ak")
    elif not word_class.is_plural:
        text = stem + ("ass" if word_class.ends_with_s else "ak")
    else:
        text = stem + ("men" if slot.precedes_apostrophe and not word_class.ends_with_s else "aks")
    return Word(text, word_class)
