"""An n-gram model with interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1998).

Each order has two sorted tables. A history's key combines the id of its suffix with its earliest
word; an n-gram's key combines the id of its history with its last word.
"""

from typing import Any, Self

import attrs
import numpy as np

from ebl_nlg.ranking.sentences import (
    END,
    UNKNOWN,
    EncodedSentences,
    FloatArray,
    IntArray,
    find_sorted,
)
from ebl_nlg.ranking.storage import require_consistent


@attrs.frozen(eq=False)
class _OrderTables:
    """The tables of one n-gram order. The field names are keys in stored files."""

    histories: IntArray
    reserved: FloatArray  # Each history's interpolation weight for the next lower order.
    grams: IntArray
    discounted: FloatArray


@attrs.frozen(eq=False)
class NgramModel:
    """Word ids of `size` or more are mapped to `UNKNOWN`."""

    size: int
    orders: tuple[_OrderTables, ...]

    @classmethod
    def train(cls, sentences: EncodedSentences, size: int, order: int = 3) -> Self:
        sentences = sentences.limit_vocabulary(size)
        preceding = build_histories(sentences, order - 1)
        history_ids = np.zeros(len(sentences.tokens), np.int64)
        tables = []
        for length in range(order):
            keys = history_ids * size + (preceding[:, length - 1] if length else 0)
            histories, history_ids = np.unique(keys, return_inverse=True)
            grams, ngram_ids = np.unique(history_ids * size + sentences.tokens, return_inverse=True)
            tables.append((histories, grams, ngram_ids))
        orders = []
        counted_tokens = np.arange(len(history_ids))
        for histories, grams, ngram_ids in reversed(tables):
            orders.append(
                _smooth_counts(histories, grams, np.bincount(ngram_ids[counted_tokens]), size)
            )
            # The next lower order uses continuation counts: one token for each distinct n-gram.
            counted_tokens = np.empty(len(grams), np.int64)
            counted_tokens[ngram_ids] = np.arange(len(ngram_ids))
        return cls(size, tuple(reversed(orders)))

    def compute_log_probabilities(self, preceding: IntArray, words: IntArray) -> FloatArray:
        """Return the log probability of each of `words` after its row of `preceding`.

        A row lists the nearest word first.
        """
        preceding = np.where(preceding < self.size, preceding, UNKNOWN)
        words = np.where(words < self.size, words, UNKNOWN)
        probability: FloatArray = np.full(len(words), 1 / self.size)
        history_ids: IntArray = np.zeros(len(words), np.int64)
        is_seen_history = np.ones(len(words), bool)
        for length, order in enumerate(self.orders):
            if length:
                keys = history_ids * self.size + preceding[:, length - 1]
                history_ids, is_present = find_sorted(order.histories, keys)
                is_seen_history &= is_present
            ngram_ids, is_present = find_sorted(order.grams, history_ids * self.size + words)
            interpolated = (
                order.discounted[ngram_ids] * is_present + order.reserved[history_ids] * probability
            )
            probability = np.where(is_seen_history, interpolated, probability)
        return np.log(probability)

    def score(self, sentences: EncodedSentences) -> FloatArray:
        """Return each sentence's log probability."""
        preceding = build_histories(sentences, len(self.orders) - 1)
        return sentences.sum_by_sentence(
            self.compute_log_probabilities(preceding, sentences.tokens)
        )

    def compute_perplexity(self, sentences: EncodedSentences) -> float:
        return float(np.exp(-self.score(sentences).sum() / len(sentences.tokens)))

    def to_record(self) -> dict[str, Any]:
        return attrs.asdict(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        orders = tuple(_OrderTables(**order) for order in record["orders"])
        for order in orders:
            for keys, values in (order.histories, order.reserved), (order.grams, order.discounted):
                require_consistent(
                    keys.shape == values.shape == (len(keys),) != (0,), "n-gram tables"
                )
        return cls(int(record["size"]), orders)


def build_histories(sentences: EncodedSentences, length: int) -> IntArray:
    """Return the `length` words before each token, nearest first and padded with `END`."""
    preceding = np.full((len(sentences.tokens), length), END)
    shifted = sentences.tokens
    for distance in range(length):
        preceding[1:, distance] = shifted[:-1] * (sentences.tokens[:-1] != END)
        shifted = preceding[:, distance]
    return preceding


def _smooth_counts(
    histories: IntArray, grams: IntArray, counts: IntArray, size: int
) -> _OrderTables:
    discounts = _estimate_discounts(counts)[np.minimum(counts, 3) - 1]
    history_ids = grams // size
    totals = np.bincount(history_ids, counts)
    reserved = np.bincount(history_ids, discounts) / totals
    discounted = (counts - discounts) / totals[history_ids]
    return _OrderTables(
        histories, reserved.astype(np.float32), grams, discounted.astype(np.float32)
    )


def _estimate_discounts(counts: IntArray) -> FloatArray:
    """Estimate the discounts for counts of 1, 2 and more. The clipping is for tiny corpora."""
    count_of_counts = np.bincount(np.minimum(counts, 5), minlength=6)[1:5] + 1.0
    count = np.arange(1.0, 4.0)
    ratio = count_of_counts[0] / (count_of_counts[0] + 2 * count_of_counts[1])
    discounts: FloatArray = count - (count + 1) * ratio * count_of_counts[1:] / count_of_counts[:-1]
    return np.clip(discounts, 0.2 * count, 0.95 * count)
