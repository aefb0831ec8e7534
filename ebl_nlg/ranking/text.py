"""Tokenisation and normalisation for any script, without a grammar."""

import re

from ebl_nlg.text.letters import normalise_text

_PUNCTUATION = r"!-/:-@\[-`{-~¡«»¿،؛؟।॥\u2010-\u205e\u3001-\u3003\u3008-\u301f！（），．：；？"
# Kana and Han, where a character counts as a word.
_UNSPACED_SCRIPTS = r"\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"[^\s{_PUNCTUATION}{_UNSPACED_SCRIPTS}]+"
_TOKEN = re.compile(rf"{_LETTERS}(?:'{_LETTERS})*|\S")
_PUNCTUATION_MARK = re.compile(rf"[{_PUNCTUATION}]")


def tokenise(text: str) -> list[str]:
    """Return the words and punctuation marks of `text` in NFC, preserving letter case."""
    return _TOKEN.findall(normalise_text(text).replace("’", "'"))


def remove_punctuation(tokens: list[str]) -> tuple[str, ...]:
    return tuple(token for token in tokens if token.isalnum() or not _PUNCTUATION_MARK.match(token))


def extract_words(text: str) -> tuple[str, ...]:
    """Return the words of `text` in lower case, without punctuation."""
    return remove_punctuation(tokenise(text.lower()))


def normalise_wording(text: str) -> str:
    """Return `text` in lower case, without spaces and punctuation."""
    return "".join(extract_words(text)).replace("'", "")


def normalise_punctuated_wording(text: str) -> str:
    """Return `text` in lower case, without spaces."""
    return "".join(tokenise(text.lower()))


def compute_word_shape(word: str) -> str:
    """Return the orthographic class of `word`: numeric, capitalised, or its last letter."""
    if word[0].isdigit():
        return "<0>" + word.lstrip("0123456789")[-2:]
    return "<A>" if word[0].isupper() else "<a>" + word[3:][-1:]
