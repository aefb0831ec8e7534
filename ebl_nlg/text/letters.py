"""Unicode normalisation and case mapping. As in ACE, each character is mapped on its own."""

import unicodedata

# Lower-case letters that had no capital before Unicode 16. Orthographies use them without case.
_UNICASE_LETTERS = frozenset("ƛɤꟓꟕ")


def normalise_text(text: str) -> str:
    """Return `text` in NFC, the form in which all text is compared."""
    return unicodedata.normalize("NFC", text)


def fold_case(text: str) -> str:
    """Return the key under which `text` is compared without case: lower case, in NFC."""
    if text.isascii():
        return text.lower()
    return normalise_text(to_lower_case(normalise_text(text)))


def to_lower_case(text: str) -> str:
    """Like `str.lower`, but "İ" maps to one character, and "Σ" does not depend on its context."""
    return text.replace("İ", "i").replace("Σ", "σ").lower()


def to_upper_case(text: str) -> str:
    """Like `str.upper`, but a letter with no single-character capital, such as "ß", is kept."""
    return text.upper() if text.isascii() else "".join(map(_get_capital, text))


def _get_capital(letter: str) -> str:
    if letter in _UNICASE_LETTERS:
        return letter
    return next((mapped for mapped in (letter.upper(), letter.title()) if len(mapped) == 1), letter)
