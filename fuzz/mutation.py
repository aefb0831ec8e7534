"""Mutating text by tokens and lines, which reaches more code than mutating bytes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from random import Random

import atheris

_TOKEN = re.compile(rb'"[^"\s]*"|[#:]?[\w*+-]+|:[=+<]|<!|!>|\s+|.', re.DOTALL)
_SPECIAL_CHARACTERS = "\ufeff \xa0 \u2028 \x85 \r \0 \\ ² ٣ İ ß 𝄞 \\ud800 \\u0000"
_BOUNDARY_VALUES = b'null true [] {} "" 0 -1 0.5 1e999 NaN 65536 4294967296 ' + b"9" * 5000
_SPECIAL_TOKENS = [*_SPECIAL_CHARACTERS.encode().split(b" "), *_BOUNDARY_VALUES.split(), b"\xff"]


def mutate_bytes(data: bytes) -> bytes:
    return atheris.Mutate(data, len(data) + 100)


def _classify_token(token: bytes) -> tuple[bytes, bool, bool, bool]:
    return token[:1].strip(bytes(range(65, 123)) + b"0123456789"), *(
        test() for test in (token.isupper, token.isdigit, token[-1:].isdigit)
    )


class TextMutator:
    """Mutates text with the tokens and lines of `samples`, and with `words`."""

    def __init__(self, samples: Iterable[bytes], words: Iterable[bytes] = ()) -> None:
        samples = list(samples)
        self._lines = [line for sample in samples for line in sample.splitlines(keepends=True)]
        self._tokens = sorted(
            {token for sample in samples for token in _TOKEN.findall(sample)} | {*words}
        )
        self._tokens_by_class = defaultdict(list)
        for token in self._tokens:
            self._tokens_by_class[_classify_token(token)].append(token)

    def mutate(self, data: bytes, rng: Random) -> bytes:
        mutation = rng.choice(
            [self.replace_word, self.replace_word, self._mutate_tokens, self._mutate_lines]
        )
        return mutate_bytes(data) if rng.random() < 0.2 else mutation(data, rng)

    def replace_word(self, data: bytes, rng: Random) -> bytes:
        """Replace one word of `data` with another of its class, which usually preserves syntax."""
        words = [match for match in _TOKEN.finditer(data) if re.search(rb"\w", match[0])]
        if not words:
            return data
        old = rng.choice(words)
        local_words = [
            word[0] for word in words if _classify_token(word[0]) == _classify_token(old[0])
        ]
        new = rng.choice(
            rng.choice([local_words, self._tokens_by_class[_classify_token(old[0])] or local_words])
        )
        return data[: old.start()] + new + data[old.end() :]

    def _mutate_lines(self, data: bytes, rng: Random) -> bytes:
        return _splice_parts(data.splitlines(keepends=True), self._lines, rng, [2])

    def _mutate_tokens(self, data: bytes, rng: Random) -> bytes:
        replacements = rng.choice([self._tokens, _SPECIAL_TOKENS])
        return _splice_parts(_TOKEN.findall(data), replacements, rng, [2, 2, 2, 3, 20, 1200])


def _splice_parts(
    parts: list[bytes], replacements: list[bytes], rng: Random, repeat_counts: list[int]
) -> bytes:
    """Delete, repeat, replace or prefix a few adjacent `parts`, and return them joined."""
    start = rng.randint(0, len(parts))
    end = start + rng.choice([1, 1, 1, 2, 3, 8])
    old, new = parts[start:end], [rng.choice(replacements)]
    parts[start:end] = rng.choice([[], old * rng.choice(repeat_counts), new, new + old])
    return b"".join(parts)
