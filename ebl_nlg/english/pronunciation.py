"""Whether a word starts with a vowel sound, which selects the indefinite article."""

import functools
import re
import unicodedata
from contextlib import closing
lazy import sqlite3

lazy import gruut_lang_en

INDEFINITE_ARTICLES = frozenset({"a", "an"})

_VOWEL_PHONEME = re.compile(r"[ˈˌ]?[aeiouæɑɔəɚɛɪʊʌ]")
_LETTERS_WITH_VOWEL_NAME = frozenset("aefhilmnorsx")
# The other initial letters always have the same kind of sound, so they need no dictionary.
_AMBIGUOUS_INITIALS = frozenset("ehouxy")
_FIRST_SEGMENT = re.compile(r"\d+(?:,\d{3})*|[a-z](?=[A-Z])|[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_PRONOUNCEABLE_START = re.compile(
    r"(?:[bcfgps]l|[bcdfgpt]r|[cprstw]h|s?qu|[dt]w|s(?:c?h|[cpt])[lmnr]?|s[kmnw]|[^aeiou])?"
    r"(?!aa)[aeiouy]"
)
_MAX_INITIALISM_LENGTH = 3
_SHORT_ACRONYMS = frozenset({"fat", "hud", "lan", "mac", "nas", "ram", "rom", "sim", "sku"})
_MIN_BASE_LENGTH = 4


def starts_with_vowel_sound(text: str) -> bool:
    """Return True if `text`, a word, name, abbreviation or number, takes "an" and not "a"."""
    decomposed = unicodedata.normalize("NFD", text)
    unaccented = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    match = _FIRST_SEGMENT.search(unaccented)
    if match is None or re.match(r"[-−.]\d", text):  # "minus 8", "point 8"
        return False
    segment = match[0]
    if segment[0].isdigit():
        return _number_starts_with_vowel(segment)
    if re.match(r"[A-Z]['’][^\W\d]{2}", unaccented):  # "O'Brien", "L'Oréal"
        return segment in "AEIO"
    if _is_spelled_out(segment):
        return segment[0].lower() in _LETTERS_WITH_VOWEL_NAME
    return _word_starts_with_vowel(segment.lower())


def _number_starts_with_vowel(number: str) -> bool:
    """Four digits without a comma are read in pairs, as "eighteen hundred"."""
    digits = number.replace(",", "")
    leading_pair = len(digits) % 3 == 2 or len(number) == 4
    return digits.startswith("8") or (leading_pair and digits.startswith(("11", "18")))


def _is_spelled_out(segment: str) -> bool:
    """Return True if `segment` is read letter by letter, as "FBI" is and "NASA" is not."""
    word = segment.lower()
    if len(word) == 1:
        return True
    if segment.isupper() and len(word) <= _MAX_INITIALISM_LENGTH:
        return word not in _SHORT_ACRONYMS
    if _PRONOUNCEABLE_START.match(word) or word[0] in "aeiou" or segment[:2].istitle():
        return False
    return segment.isupper() or word not in _load_onsets(word[0])


def _word_starts_with_vowel(word: str) -> bool:
    """A word that is not in the dictionary follows those with the longest common prefix."""
    if word[0] not in _AMBIGUOUS_INITIALS:
        return word[0] in "aeio"
    onsets = _load_onsets(word[0])
    if word in onsets:
        return onsets[word]
    if word.startswith("un") and _is_base_word(word[2:]):
        return True
    if word.startswith("uni") and _is_base_word(word[3:]):
        return False
    if re.match(r"u[^aeiou]{2}|y[^aeiou]", word):  # "ugli", "yttrium"
        return True
    if re.fullmatch(r"un[aeiou].{,2}|u[^aeiounp][aeiouy].*", word):  # "unary", "uvula"
        return False
    neighbours = list(onsets)
    for length in range(2, len(word) + 1):
        if not (closer := [known for known in neighbours if known.startswith(word[:length])]):
            break
        neighbours = closer
    return 2 * sum(onsets[known] for known in neighbours) > len(neighbours)


def _is_base_word(word: str) -> bool:
    return len(word) >= _MIN_BASE_LENGTH and word in _load_onsets(word[0])


@functools.cache
def _load_onsets(initial: str) -> dict[str, bool]:
    """Return, for each dictionary word with `initial`, whether its first phoneme is a vowel."""
    uri = (gruut_lang_en.get_lang_dir() / "lexicon.db").as_uri() + "?immutable=1"
    query = "SELECT word, phonemes FROM word_phonemes WHERE word GLOB ? AND pron_order = 0"
    with closing(sqlite3.connect(uri, uri=True)) as database:
        rows = database.execute(query, (f"{initial}*",))
        return {word: bool(_VOWEL_PHONEME.match(phonemes)) for word, phonemes in rows}
