"""Phrase pairs of messages and responses, selected by Fisher's exact test (Ritter et al. 2011).

A message and its response have no word alignment. So every phrase of one is paired with every
phrase of the other, and the pairs that co-occur significantly more often than chance are kept.
"""

from typing import Any, Self

import attrs
import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.special import gammaln

from ebl_nlg.ranking.overlap import hash_ngrams
from ebl_nlg.ranking.sentences import (
    END,
    EncodedSentences,
    EncodedTriples,
    FloatArray,
    IntArray,
    compute_offsets,
    compute_segment_ids,
)

MAX_PHRASE_LENGTH = 4
PAIR_FEATURES = ("forward", "backward", "Fisher", "Jaccard", "length")

_MIN_PAIR_COUNT = 2
_MAX_TARGETS_PER_SOURCE = 12
_MAX_LOG_P_VALUE = np.log(0.05)
_BLOCK_OCCURRENCES = 500_000  # Source phrase occurrences per block of counts; bounds memory use.
_TAIL_TERMS = 40


@attrs.frozen(eq=False)
class PhraseTable:
    sources: IntArray  # Sorted hashes, one for each pair.
    targets: IntArray  # A row of words for each pair, padded with `END`.
    features: FloatArray  # A row of `PAIR_FEATURES` for each pair.

    @classmethod
    def train(cls, triples: EncodedTriples) -> Self:
        sources, source_words, in_messages = _extract_phrases(triples.message)
        _, target_words, in_responses = _extract_phrases(triples.response)
        source, target, joint, fisher = _find_associated_pairs(in_messages.T.tocsr(), in_responses)
        left, right = source_words[source], target_words[target]
        features = [
            np.log(joint / in_messages.sum(axis=0)[source]),
            np.log(joint / in_responses.sum(axis=0)[target]),
            np.log(-fisher),  # The log probability itself grows with the corpus.
            _compute_jaccard_distance(left, right),
            -np.abs((left != END).sum(axis=1) - (right != END).sum(axis=1)),
        ]
        return cls(sources[source], right.astype(np.int32), np.column_stack(features).astype("f"))


def compute_log_fisher(
    joint: FloatArray, left: FloatArray, right: FloatArray, total: int
) -> FloatArray:
    """Return the log p-value of `joint` or more co-occurrences, where `joint` exceeds its mean.

    `left` and `right` are the marginal counts among `total` pairs.
    """

    neither = total - left - right + joint
    margins = sum(gammaln(count + 1) for count in (left, right, total - left, total - right))
    cells = sum(
        gammaln(count + 1) for count in (joint, left - joint, right - joint, neither, total)
    )
    term, tail = np.ones(len(joint)), np.ones(len(joint))
    for step in range(_TAIL_TERMS):
        term *= (left - joint - step) * (right - joint - step)
        term /= (joint + step + 1) * (neither + step + 1)
        tail += term
    log_p_values: FloatArray = margins - cells + np.log(tail)
    return log_p_values


def _extract_phrases(sentences: EncodedSentences) -> tuple[IntArray, IntArray, Any]:
    """Return the recurring phrases' hashes and words, and a 0/1 matrix of sentences by phrases."""

    hashes, starts = zip(*hash_ngrams(sentences), strict=True)
    lengths = (
        compute_segment_ids(compute_offsets([len(order_hashes) for order_hashes in hashes])) + 1
    )
    positions = np.concatenate(starts)
    keys, first, phrase = np.unique(np.concatenate(hashes), return_index=True, return_inverse=True)
    entries = np.ones(len(positions), bool), (sentences.segment_ids[positions], phrase)
    matrix = csr_array(entries, shape=(len(sentences), len(keys))).astype(np.float32)
    selected = np.flatnonzero(matrix.sum(axis=0) >= _MIN_PAIR_COUNT)
    first, steps = first[selected], np.arange(MAX_PHRASE_LENGTH)
    words = sentences.tokens.take(positions[first, None] + steps, mode="clip")
    return keys[selected], words * (steps < lengths[first, None]), matrix[:, selected]


def _find_associated_pairs(
    by_source: Any, in_responses: Any
) -> tuple[IntArray, IntArray, FloatArray, FloatArray]:
    """Return the best pairs, ordered by source: the two phrases, their count and Fisher's log p."""
    total = in_responses.shape[0]
    left, right = by_source.sum(axis=1).astype(float), in_responses.sum(axis=0).astype(float)
    cuts = np.flatnonzero(np.diff(np.cumsum(left) // _BLOCK_OCCURRENCES)) + 1
    blocks = []
    for rows in np.split(np.arange(len(left)), cuts):
        counts = (by_source[rows] @ in_responses).tocoo()
        is_frequent = counts.data >= _MIN_PAIR_COUNT
        source, target, joint = (
            rows[counts.row[is_frequent]],
            counts.col[is_frequent],
            counts.data[is_frequent],
        )
        # A cheap form of the likelihood ratio finds the few pairs that are worth the exact test.
        ratio = np.maximum(joint * total / (left[source] * right[target]), 1)
        approximate_scores = joint * (np.log(ratio) - 1 + 1 / ratio)
        selected = _select_top_per_group(source, approximate_scores, 3 * _MAX_TARGETS_PER_SOURCE)
        selected = selected[approximate_scores[selected] > 0]
        source, target, joint = source[selected], target[selected], joint[selected].astype(float)
        fisher = compute_log_fisher(joint, left[source], right[target], total)
        selected = _select_top_per_group(source, -fisher, _MAX_TARGETS_PER_SOURCE)
        selected = selected[fisher[selected] < _MAX_LOG_P_VALUE]
        blocks.append((source[selected], target[selected], joint[selected], fisher[selected]))
    source, target, joint, fisher = map(np.concatenate, zip(*blocks, strict=True))
    return source, target, joint, fisher


def _select_top_per_group(groups: IntArray, scores: FloatArray, count: int) -> IntArray:
    """Return the indices of the `count` highest positive `scores` in each run of `groups`."""
    order = np.argsort(groups + 1 / (2 + np.maximum(scores, 0)), kind="stable")
    is_excess = np.zeros(len(groups), bool)
    is_excess[count:] = groups[count:] == groups[:-count]
    return order[~is_excess]


def _compute_jaccard_distance(left: IntArray, right: IntArray) -> FloatArray:
    def count_distinct_words(words: IntArray) -> IntArray:
        words = np.sort(words, axis=1)
        sizes: IntArray = (np.diff(words, axis=1, prepend=END) != 0).sum(axis=1)
        return sizes

    union = count_distinct_words(np.hstack([left, right]))
    return 1 - (count_distinct_words(left) + count_distinct_words(right) - union) / union
