"""N-gram overlap, vectorised over a candidate list: CMM features, BLEU and consensus."""

from collections.abc import Iterator

import numpy as np

from ebl_nlg.ranking.sentences import END, EncodedSentences, FloatArray, IntArray

MAX_ORDER = 4
CMM_NAMES = tuple(f"{turn} {n}-grams" for turn in ("context", "message") for n in (1, 2, 3, 4))

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class NgramCounts:
    """Each sentence's distinct n-grams of one to four words, as 64-bit hashes, with counts."""

    def __init__(self, sentences: EncodedSentences) -> None:
        self.lengths = sentences.lengths - 1
        segment_ids = sentences.segment_ids
        self.orders = [
            _count_by_segment(keys, segment_ids[starts]) for keys, starts in hash_ngrams(sentences)
        ]

    def count_matches(self, references: EncodedSentences) -> FloatArray:
        """Count each sentence's n-grams, clipped to the maximum count in any of `references`."""
        columns = []
        for (keys, segment_ids, counts), (reference_keys, _, reference_counts) in zip(
            self.orders, NgramCounts(references).orders, strict=True
        ):
            limits = np.zeros(len(keys), np.int64)
            starts = np.searchsorted(keys, reference_keys)
            stops = np.searchsorted(keys, reference_keys, "right")
            # The highest limit is written last.
            for index in np.argsort(reference_counts).tolist():
                limits[starts[index] : stops[index]] = reference_counts[index]
            columns.append(self._sum_by_sentence(segment_ids, np.minimum(counts, limits)))
        return np.column_stack(columns)

    def count_cmm_matches(self, context: EncodedSentences, message: EncodedSentences) -> FloatArray:
        """Return the eight context and message matches of Sordoni et al. (2015, section 5.3)."""
        return np.hstack([self.count_matches(context), self.count_matches(message)])

    def compute_consensus(self, probabilities: FloatArray) -> FloatArray:
        """Return the expected matches with a reference drawn from this list by `probabilities`."""
        columns = []
        for keys, segment_ids, _ in self.orders:
            ngram_ids = np.cumsum(np.diff(keys, prepend=keys[:1]) != 0)
            ngram_probabilities = np.bincount(ngram_ids, probabilities[segment_ids])
            columns.append(self._sum_by_sentence(segment_ids, ngram_probabilities[ngram_ids]))
        return np.column_stack(columns)

    def compute_bleu_statistics(self, references: EncodedSentences) -> FloatArray:
        """Return a row per sentence: 4 match counts, 4 totals, the closest reference length."""
        reference_lengths = np.sort(references.lengths - 1)
        closest_lengths = reference_lengths[
            np.abs(reference_lengths - self.lengths[:, None]).argmin(axis=1)
        ]
        totals = np.maximum(self.lengths[:, None] - np.arange(MAX_ORDER), 0)
        return np.column_stack([self.count_matches(references), totals, closest_lengths])

    def _sum_by_sentence(self, segment_ids: IntArray, values: IntArray | FloatArray) -> FloatArray:
        return np.bincount(segment_ids, values, len(self.lengths)).astype(np.float64)


def compute_bleu(statistics: FloatArray, smoothing: float = 0.0) -> FloatArray:
    """Return BLEU, from 0 to 100, for each row of summed statistics (Papineni et al. 2002)."""
    matches = statistics[..., :MAX_ORDER] + smoothing
    totals = statistics[..., MAX_ORDER : 2 * MAX_ORDER] + smoothing
    precision = np.prod(matches / np.maximum(totals, 1e-9), axis=-1) ** (1 / MAX_ORDER)
    log_brevity_penalty = 1 - statistics[..., -1] / np.maximum(statistics[..., MAX_ORDER], 1e-9)
    scores: FloatArray = 100 * precision * np.exp(np.minimum(log_brevity_penalty, 0))
    return scores


def hash_ngrams(sentences: EncodedSentences) -> Iterator[tuple[IntArray, IntArray]]:
    """Yield the hashes and start indices of the n-grams of each order from 1 to `MAX_ORDER`."""
    words = sentences.tokens.astype(np.uint64)
    keys, is_within_sentence = words, words != END
    for length in range(1, MAX_ORDER + 1):
        yield keys[is_within_sentence], is_within_sentence.nonzero()[0]
        keys = keys[:-1] * _HASH_MULTIPLIER + words[length:]
        is_within_sentence = is_within_sentence[:-1] & (words[length:] != END)


def _count_by_segment(keys: IntArray, segment_ids: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    order = np.argsort(keys, kind="stable")
    keys, segment_ids = keys[order], segment_ids[order]
    is_boundary = np.ones(len(keys) + 1, bool)
    is_boundary[1:-1] = (keys[1:] != keys[:-1]) | (segment_ids[1:] != segment_ids[:-1])
    bounds = np.flatnonzero(is_boundary)
    return keys[bounds[:-1]], segment_ids[bounds[:-1]], bounds[1:] - bounds[:-1]
