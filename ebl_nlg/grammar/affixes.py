# cython: boundscheck=False, infer_types=True
"""The patterns of `%prefix` and `%suffix` rules, and an index of them by their letters."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

import cython

from ebl_nlg.text.letters import normalise_text, to_lower_case, to_upper_case

Parts: TypeAlias = tuple[str | int, ...]

_LETTER = re.compile(r"\\(.)|([!?].)|(.)", re.DOTALL)
_MAX_CACHED_LETTER_SETS = 1000


@cython.final
@cython.cclass
class Subrule:
    """One rewrite at the start or end of a word.

    `pattern` has the allowed letters at each position, or the position that the letter must repeat.
    `replacement` has letters and such positions, which count from 1.
    `normal_form` is the Unicode form that the pattern is written in, if that affects matching.
    """

    pattern: tuple[Any, ...]
    replacement: tuple[Any, ...]
    is_prefix: cython.bint
    normal_form: Any

    def __init__(
        self, pattern: Parts, replacement: Parts, is_prefix: bool, normal_form: str | None
    ) -> None:
        self.pattern, self.replacement = pattern, replacement
        self.is_prefix, self.normal_form = is_prefix, normal_form

    @cython.ccall
    def apply(self, word: str) -> str | None:
        """Return `word` rewritten, or None if the pattern does not match."""
        form = self._rewrite(word)
        if form is None and self.normal_form and not word.isascii():
            return self._rewrite(unicodedata.normalize(self.normal_form, word))
        return form

    @cython.cfunc
    def _rewrite(self, word: str) -> str | None:
        size = len(self.pattern)
        if len(word) < size:
            return None
        start = 0 if self.is_prefix else len(word) - size
        for index in range(size):
            allowed = self.pattern[index]
            letter: cython.Py_UCS4 = word[start + index]
            if isinstance(allowed, str):
                if letter not in cython.cast(str, allowed):
                    return None
            elif letter != word[start + allowed - 1]:
                return None
        form = word[:start]
        for part in self.replacement:
            form += part if isinstance(part, str) else word[start + part - 1 : start + part]
        return form + word[start + size :]


@cython.final
@cython.cclass
class _TrieNode:
    """`entries` has a (rank, rule name, subrule) for each pattern whose literal part ends here."""

    children: dict[str, Any]
    entries: list[tuple[int, str, Subrule]]

    def __init__(self) -> None:
        self.children, self.entries = {}, []


@cython.final
@cython.cclass
class SubruleIndex:
    """Named subrules, in tries over the literal letters at the outer end of their patterns."""

    prefix_trie: _TrieNode
    suffix_trie: _TrieNode
    normal_forms: set[Any]

    def __init__(self, subrules: list[tuple[str, Subrule]]) -> None:
        self.prefix_trie, self.suffix_trie, self.normal_forms = _TrieNode(), _TrieNode(), set()
        subrule: Subrule
        for rank, (name, subrule) in enumerate(subrules):
            node: _TrieNode = self.prefix_trie if subrule.is_prefix else self.suffix_trie
            for allowed in subrule.pattern if subrule.is_prefix else subrule.pattern[::-1]:
                if not isinstance(allowed, str) or len(allowed) != 1:
                    break
                node = node.children.setdefault(allowed, _TrieNode())
            node.entries.append((rank, name, subrule))
            if subrule.normal_form:
                self.normal_forms.add(subrule.normal_form)

    def apply_all(self, word: str) -> list[tuple[str, str]]:
        """Return each distinct name and non-empty result, in NFC, in the order of the subrules."""
        entries = self._find_entries(word)
        for normal_form in () if word.isascii() else self.normal_forms:
            if not unicodedata.is_normalized(normal_form, word):
                entries += self._find_entries(unicodedata.normalize(normal_form, word))
        entries.sort()
        results = []
        subrule: Subrule
        for _, name, subrule in entries:
            form = subrule.apply(word)
            if form:
                result = name, form if form.isascii() else normalise_text(form)
                if result not in results:
                    results.append(result)
        return results

    @cython.cfunc
    def _find_entries(self, word: str) -> list[tuple[int, str, Subrule]]:
        entries = []
        is_prefix: cython.bint
        for is_prefix in (True, False):
            node: _TrieNode = self.prefix_trie if is_prefix else self.suffix_trie
            entries += node.entries
            for index in range(len(word)):
                child = node.children.get(word[index if is_prefix else len(word) - 1 - index])
                if child is None:
                    break
                node = child
                entries += node.entries
        return entries


@lru_cache(_MAX_CACHED_LETTER_SETS)
def _detect_normal_form(letters: str) -> str | None:
    if not all([unicodedata.is_normalized("NFD", letter) for letter in letters]):
        return "NFC"
    has_jamo = any(["\u1100" <= letter <= "\u11ff" for letter in letters])
    return "NFD" if has_jamo or any(map(unicodedata.combining, letters)) else None


def compile_subrule(
    match: str,
    replacement: str,
    is_prefix: bool,
    letter_sets: Mapping[str, str],
    keeps_case: bool = False,
) -> Subrule:
    """Compile the affix pattern `(match replacement)`.

    Raise `KeyError` for a variable that is not in `letter_sets`, or that `match` does not bind.

    As in ACE, literal letters are lower-cased, and only letter sets match capitals. With
    `keeps_case`, the letters of `replacement` are not lower-cased.
    """
    groups: dict[str, int] = {}  # The position of each variable, from 1.
    pattern: list[str | int] = []
    for letter, variable in scan_letters(match, letter_sets):
        if variable in groups:
            pattern.append(groups[variable])
        elif variable:
            pattern.append(_add_capitals(letter_sets[variable]))
            groups[variable if variable[0] == "!" else f"{variable}{len(groups)}"] = len(pattern)
        else:
            pattern += to_lower_case(letter)
    normal_forms = {_detect_normal_form(part) for part in pattern if isinstance(part, str)}
    wild_card_groups = iter([position for name, position in groups.items() if name[0] == "?"])
    parts = [
        (letter if keeps_case else to_lower_case(letter))
        or groups.get(variable)
        or next(wild_card_groups, None)
        or groups[variable]
        for letter, variable in scan_letters(replacement, letter_sets)
    ]
    normal_form = "NFC" if "NFC" in normal_forms else "NFD" if "NFD" in normal_forms else None
    return Subrule(tuple(pattern), tuple(parts), is_prefix, normal_form)


@lru_cache(_MAX_CACHED_LETTER_SETS)
def _add_capitals(letters: str) -> str:
    """Return every character whose lower case is the lower case of one of `letters`."""
    lower_case = to_lower_case(letters)
    capitals = to_upper_case(lower_case) + "İ"
    return lower_case + "".join(
        [capital for capital in capitals if to_lower_case(capital) in lower_case]
    )


def scan_letters(pattern: str, letter_sets: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield (letter, "") or ("", variable). A `?` that names no wild card is just a letter."""
    for escaped, variable, literal in _LETTER.findall(pattern):
        if variable.startswith("?") and variable not in letter_sets:
            yield from ((letter, "") for letter in variable)
        else:
            yield escaped or literal, variable
