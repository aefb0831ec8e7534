"""Predicates that a parser creates for out-of-vocabulary words: `_form/TAG_u_unknown`."""

import copy
import re
from typing import NamedTuple

from ebl_nlg.lazy_patterns import compile_lazily
from ebl_nlg.semantics.mrs import Mrs, Predication, format_symbol, strip_symbol

_UNKNOWN_PREDICATE = compile_lazily(r"_(?P<form>.+?)(?:/(?P<tag>[^/_]+))?_u_unknown", re.IGNORECASE)
# The tags are the Penn Treebank's.
_PART_OF_SPEECH = frozendict(N="n", F="n", V="v", J="a", R="a")
_INFLECTED_TAGS = frozenset({"NNS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS"})


class UnknownWord(NamedTuple):
    form: str
    part_of_speech: str | None  # The letter that an ordinary predicate would have.
    tag: str = ""  # In upper case.
    particle: str = ""  # A word that follows `form` and is not inflected.

    @property
    def is_inflected(self) -> bool:
        return self.tag in _INFLECTED_TAGS


def parse_unknown_word(predicate: str) -> UnknownWord | None:
    match = _UNKNOWN_PREDICATE.fullmatch(predicate)
    if match is None:
        return None
    tag = (match["tag"] or "").upper().replace("NNPS", "NNS")
    return UnknownWord(match["form"], _PART_OF_SPEECH.get(tag[:1]), tag)


def get_cased_predicate(predication: Predication) -> str:
    """Return the predicate in its original letter case, unless it was all in upper case."""
    name = strip_symbol(predication.symbol)
    return name.lower() if name.isupper() else name


def restore_letter_case(mrs: Mrs, sentence: str) -> Mrs:
    """Return `mrs` with each unknown word in the letter case that it has in `sentence`.

    A parser writes such words in lower case. A capital that only starts `sentence` is not restored.
    """
    restored = copy.copy(mrs)
    restored.predications = [_restore_symbol(ep, sentence) for ep in mrs.predications]
    return restored


def _restore_symbol(predication: Predication, sentence: str) -> Predication:
    word = parse_unknown_word(predication.predicate)
    match = word and re.search(rf"(?<!\w){re.escape(word.form)}(?!\w)", sentence, re.IGNORECASE)
    if not (word and match):
        return predication
    is_first_word = not any(map(str.isalnum, sentence[: match.start()]))
    if is_first_word and match[0] == word.form.capitalize():
        return predication
    restored = copy.copy(predication)
    restored.symbol = format_symbol(predication.predicate.replace(word.form, match[0], 1))
    return restored
