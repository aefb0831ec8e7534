"""Comparing a generated string with the example, and applying its changes to the example's text.

Sentences are aligned by their words, with one marker character for each slot. Letter case, spacing
and punctuation come from the example, since a grammar need not preserve them.
"""

import itertools
import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from ebl_nlg.text.letters import fold_case

MARKERS = "".join(map(chr, range(0xFDD0, 0xFDF0)))  # Unicode noncharacters.
MARKER = re.compile(f"[{MARKERS}]")

_WORD = re.compile(rf"([\w{MARKERS}]+(?:['’]\w+|(?<=[s{MARKERS}])['’])*)")
_CONTRACTION = re.compile(r"\w'\w")
_CONTRACTION_COST = 2


class Change(NamedTuple):
    """A run of words, and those that replace it. Either may be empty. Both are case-folded."""

    old: tuple[str, ...]
    new: tuple[str, ...]

    @property
    def cost(self) -> int:
        """The number of words that change, plus a penalty for each new contraction."""
        old_count, new_count = (len(_CONTRACTION.findall(" ".join(words))) for words in self)
        return max(map(len, self)) + _CONTRACTION_COST * max(0, new_count - old_count)


class _Token(NamedTuple):
    """A word with the punctuation that opens it, and the punctuation and space that follow it."""

    before: str
    word: str
    after: str


class Wording:
    """A sentence as `words`. `gaps` has the text before each word, and that after the last."""

    def __init__(self, text: str) -> None:
        parts = _WORD.split(text)
        self.text, self.gaps, self.words = text, parts[::2], parts[1::2]
        self.keys = tuple(fold_case(word).replace("’", "'") for word in self.words)

    def find_changes(self, generated: Wording, ignored: Collection[Change] = ()) -> list[Change]:
        """Return the changes from this sentence to `generated`, except those in `ignored`."""
        changes = (change for change, _, _ in self._align(generated, ignored))
        return [change for change in changes if change.old != change.new and change not in ignored]

    def apply_changes(self, generated: Wording, ignored: Collection[Change]) -> str:
        """Return this text with each change of words in `generated` that is not in `ignored`."""
        own_tokens, new_tokens = self._split_tokens(), generated._split_tokens()
        tokens: list[_Token] = []
        for change, old, new in self._align(generated, ignored):
            replaced = own_tokens[old]
            if change.old == change.new or change in ignored:
                if old.start == 0 and change.old == change.new and "." not in replaced[0].after:
                    word = _copy_initial(generated.words[new.start], replaced[0].word)  # Not "Mr."
                    replaced[0] = replaced[0]._replace(word=word)
                tokens += replaced
                continue
            added = [
                _Token("", self._copy_apostrophes(word), "-" if after.strip() == "-" else " ")
                for _, word, after in new_tokens[new]
            ]
            if replaced and added:
                added[0] = added[0]._replace(before=replaced[0].before)
                added[-1] = added[-1]._replace(after=replaced[-1].after)
            elif replaced and tokens:  # A comma after a deleted word stays.
                tokens[-1] = tokens[-1]._replace(
                    after=tokens[-1].after.rstrip() + replaced[-1].after
                )
            tokens += added
        return "".join(map("".join, tokens)).rstrip() + self.gaps[-1]

    def _split_tokens(self) -> list[_Token]:
        """Divide each gap between its two words, at its last space. Omit the final gap."""
        parts = [("", self.gaps[0])]
        for gap in self.gaps[1:-1]:
            closing, space, opening = gap.rpartition(" ")
            parts.append((closing + space, opening) if space else (gap, ""))
        parts.append((" ", ""))
        pairs = itertools.pairwise(parts)
        return [_Token(a[1], word, b[0]) for word, (a, b) in zip(self.words, pairs, strict=False)]

    def _align(
        self, generated: Wording, known: Collection[Change]
    ) -> Iterator[tuple[Change, slice, slice]]:
        """Yield each change with its positions: a `known` one, one word, or else the whole run."""
        matcher = SequenceMatcher(None, self.keys, generated.keys, autojunk=False)
        for _, old, old_end, new, new_end in matcher.get_opcodes():
            while old < old_end or new < new_end:
                change = _split_change(
                    Change(self.keys[old:old_end], generated.keys[new:new_end]), known
                )
                next_old, next_new = old + len(change.old), new + len(change.new)
                yield change, slice(old, next_old), slice(new, next_new)
                old, new = next_old, next_new

    def _copy_apostrophes(self, word: str) -> str:
        return word.replace("'", "’") if "’" in self.text else word


def _split_change(run: Change, known: Collection[Change]) -> Change:
    """Return the first part of `run` that can be applied on its own."""
    for old, new in known:
        if (run.old[: len(old)], run.new[: len(new)]) == (old, new):
            return Change(old, new)
        if (run.old[-len(old) :], run.new[-len(new) :]) == (old, new):
            return _split_change(Change(run.old[: -len(old)], run.new[: -len(new)]), known)
    return Change(run.old[:1], run.new[:1]) if len(run.old) == len(run.new) else run


def _copy_initial(source: str, word: str) -> str:
    """Return `word` with the first letter of `source`, unless `word` has an inner capital."""
    return source[0] + word[1:] if word[1:] == word[1:].lower() else word
