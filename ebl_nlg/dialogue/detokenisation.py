"""Truecasing and detokenisation of generated tokens."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from ebl_nlg.dialogue.triples import tokenise

_SPACE_AT_PUNCTUATION = re.compile(r" (?=[.,;:!?%)\]])|(?<=[(\[$#]) ")
_SPACED_NUMBER_SEPARATOR = re.compile(r"(?<=\d) ([-:/]) (?=\d)")
_SENTENCE_START = re.compile(r"(?:^|[.!?] )\w")


def learn_truecasing(texts: Iterable[str]) -> dict[str, str]:
    """Map each word that is usually capitalised mid-sentence in `texts` to that spelling."""
    counts: Counter[str] = Counter()
    for tokens in map(tokenise, texts):
        counts.update(token for previous, token in pairwise(tokens) if previous not in ".!?")
    most_frequent = {token.lower(): token for token, _ in reversed(counts.most_common())}
    return {word: token for word, token in most_frequent.items() if word != token}


def detokenise(words: Sequence[str], spellings: Mapping[str, str]) -> str:
    text = " ".join(spellings.get(word, word) for word in words)
    text = _SPACE_AT_PUNCTUATION.sub("", _SPACED_NUMBER_SEPARATOR.sub(r"\1", text))
    return _SENTENCE_START.sub(lambda start: start[0].upper(), text)
