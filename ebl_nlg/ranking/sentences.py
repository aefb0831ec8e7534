"""Sentences as flat arrays of word ids, and the vocabulary that assigns the ids."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray

type IntArray = NDArray[np.integer[Any]]
type FloatArray = NDArray[np.floating[Any]]
type BoolArray = NDArray[np.bool_]

END = 0
UNKNOWN = 1


def compute_offsets(lengths: IntArray | Sequence[int]) -> IntArray:
    """Return the start of each of the concatenated segments of `lengths`, then the total length."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    offsets.cumsum(out=offsets)
    return offsets


def compute_segment_ids(offsets: IntArray) -> IntArray:
    """Return, for each element, the index of the segment of `offsets` that contains it."""
    return np.arange(len(offsets) - 1).repeat(offsets[1:] - offsets[:-1])


def expand_ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """Return the concatenation of `range(start, start + length)` for `starts` and `lengths`."""
    offsets = compute_offsets(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def find_sorted(table: IntArray, keys: IntArray) -> tuple[IntArray, BoolArray]:
    """Return each key's index in the sorted, non-empty `table`, and whether it is present."""
    indices = np.minimum(np.searchsorted(table, keys), len(table) - 1)
    return indices, table[indices] == keys


@attrs.frozen(eq=False)
class EncodedSentences:
    """Concatenated sentences. Each ends with `END`, which is also the next one's start symbol."""

    tokens: IntArray
    offsets: IntArray

    @classmethod
    def from_lists(cls, sentences: Sequence[Sequence[int]]) -> Self:
        offsets = compute_offsets([len(sentence) + 1 for sentence in sentences])
        flat = chain.from_iterable((*sentence, END) for sentence in sentences)
        return cls(np.fromiter(flat, np.int64, int(offsets[-1])), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> IntArray:
        return self.tokens[self.offsets[index] : self.offsets[index + 1] - 1]

    @property
    def lengths(self) -> IntArray:
        """The token count of each sentence, including `END`."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def segment_ids(self) -> IntArray:
        return compute_segment_ids(self.offsets)

    @property
    def positions(self) -> IntArray:
        """Each token's index within its sentence."""
        return np.arange(len(self.tokens)) - np.repeat(self.offsets[:-1], self.lengths)

    def take(self, indices: IntArray) -> EncodedSentences:
        starts = self.offsets[indices]
        lengths = self.offsets[indices + 1] - starts
        return EncodedSentences(
            self.tokens[expand_ranges(starts, lengths)], compute_offsets(lengths)
        )

    def limit_vocabulary(self, vocabulary_size: int) -> EncodedSentences:
        """Replace word ids of `vocabulary_size` or more with `UNKNOWN`."""
        tokens = np.where(self.tokens < vocabulary_size, self.tokens, UNKNOWN)
        return EncodedSentences(tokens, self.offsets)

    def sum_by_sentence(self, values: FloatArray) -> FloatArray:
        """Sum `values`, which has an element or a row for each token, over each sentence."""
        return np.add.reduceat(values, self.offsets[:-1])


@attrs.frozen(eq=False)
class EncodedTriples:
    """Responses, each with the preceding turn (`message`) and the one before that (`context`)."""

    context: EncodedSentences
    message: EncodedSentences
    response: EncodedSentences

    def __len__(self) -> int:
        return len(self.response)

    def take(self, indices: IntArray) -> EncodedTriples:
        parts = (self.context, self.message, self.response)
        return EncodedTriples(*(part.take(indices) for part in parts))

    def iter_batches(self, batch_size: int) -> Iterator[EncodedTriples]:
        for start in range(0, len(self), batch_size):
            yield self.take(np.arange(start, min(start + batch_size, len(self))))


class Vocabulary:
    """Word ids in order of descending frequency, so that a model can use a prefix of them.

    An unseen word gets a hashed id beyond the vocabulary, so it still matches itself.
    """

    def __init__(self, words: Sequence[str], repeated_count: int) -> None:
        self.words = list(words)
        self.repeated_count = repeated_count  # Words with lower ids occur at least twice.
        self._ids = {word: word_id for word_id, word in enumerate(words) if word_id > UNKNOWN}

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sequence[str]]) -> Self:
        counts = Counter(chain.from_iterable(sentences))
        words = sorted(counts, key=lambda word: (-counts[word], word))
        repeated_count = sum(count > 1 for count in counts.values())
        return cls(["</s>", "<unk>", *words], repeated_count + 2)

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, sentences: Iterable[Sequence[str]]) -> EncodedSentences:
        get_id = self._ids.get
        return EncodedSentences.from_lists(
            [[get_id(w) or self._hash_unseen_word(w) for w in words] for words in sentences]
        )

    def _hash_unseen_word(self, word: str) -> int:
        return len(self.words) + zlib.crc32(word.encode(errors="replace"))

    def to_record(self) -> dict[str, Any]:
        return {"words": self.words, "repeated": self.repeated_count}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(record["words"], record["repeated"])
