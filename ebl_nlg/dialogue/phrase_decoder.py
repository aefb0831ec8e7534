"""A phrase-based stack decoder from message to response (Koehn et al. 2003), vectorised by stack.

A stack holds the hypotheses that cover the same number of message words. A phrase starts at most
`_DISTORTION_LIMIT` words after the first uncovered word, so every hypothesis can be completed.
"""

from typing import Any, Self

import attrs
import numpy as np

from ebl_nlg.dialogue.candidates import CandidateList, Query
from ebl_nlg.dialogue.phrase_table import MAX_PHRASE_LENGTH, PAIR_FEATURES, PhraseTable
from ebl_nlg.dialogue.retrieval import select_top_indices
from ebl_nlg.ranking.ngram import NgramModel
from ebl_nlg.ranking.overlap import hash_ngrams
from ebl_nlg.ranking.sentences import (
    END,
    EncodedSentences,
    EncodedTriples,
    FloatArray,
    IntArray,
    compute_offsets,
    expand_ranges,
)
from ebl_nlg.ranking.storage import is_index_array, require_consistent

DECODER_FEATURES = (*PAIR_FEATURES, "phrases", "words", "distortion", "language model")
_INITIAL_WEIGHTS = (0.3, 0.1, 0.3, 0.0, 0.0, -0.5, 0.9, -0.2, 0.5)
_WORDS, _DISTORTION, _LANGUAGE_MODEL = -3, -2, -1

_MAX_MESSAGE_WORDS = 30  # A longer message is truncated from the start.
_DISTORTION_LIMIT = 3
_BEAM_SIZE = 150
_EXPANSION_FACTOR = 2  # Extensions that the language model scores, per hypothesis that is kept.
_COPY_FEATURES = (-5.0, -5.0, 0.0, 0.0, 0.0)  # Pair features of a word that is copied unchanged.


@attrs.frozen(eq=False)
class _TranslationOptions:
    """The phrase pairs whose source phrase occurs in one message."""

    starts: IntArray
    lengths: IntArray
    targets: IntArray
    features: FloatArray


@attrs.frozen(eq=False)
class _Stack:
    covered: IntArray  # A bit for each word of the message.
    ends: IntArray  # Where the last phrase ended in the message.
    words: IntArray  # The response so far, last word first, padded with `END`.
    features: FloatArray

    def take(self, rows: IntArray) -> _Stack:
        return _Stack(self.covered[rows], self.ends[rows], self.words[rows], self.features[rows])

    @classmethod
    def concatenate(cls, stacks: list[_Stack]) -> Self:
        parts = zip(*(attrs.astuple(stack, recurse=False) for stack in stacks), strict=True)
        return cls(*map(np.concatenate, parts))


@attrs.frozen(eq=False)
class PhraseDecoder:
    table: PhraseTable
    language_model: NgramModel
    weights: FloatArray = attrs.Factory(lambda: np.array(_INITIAL_WEIGHTS))

    @classmethod
    def train(cls, triples: EncodedTriples, vocabulary_size: int) -> Self:
        return cls(PhraseTable.train(triples), NgramModel.train(triples.response, vocabulary_size))

    def generate_candidates(self, query: Query, count: int) -> CandidateList:
        message = query.message[0][-_MAX_MESSAGE_WORDS:]
        options = self._collect_options(message)
        option_scores, future_scores = self._estimate_option_scores(options, len(message))
        zero = np.zeros(1, np.int64)
        words = np.full((1, MAX_PHRASE_LENGTH * (len(message) + 1)), END)
        stacks = [_Stack(zero, zero, words, np.zeros((1, len(DECODER_FEATURES))))]
        for covered_count in range(1, len(message) + 1):
            stack_size = count if covered_count == len(message) else _BEAM_SIZE
            predecessors = _Stack.concatenate(stacks[-MAX_PHRASE_LENGTH:])
            stack = self._extend(
                predecessors,
                covered_count,
                options,
                (option_scores, future_scores),
                _EXPANSION_FACTOR * stack_size,
            )
            if covered_count == len(message):
                end_scores = self.language_model.compute_log_probabilities(
                    stack.words[:, :MAX_PHRASE_LENGTH], np.full_like(stack.ends, END)
                )
                stack.features[:, _LANGUAGE_MODEL] += end_scores
            stacks.append(
                _recombine_and_prune(
                    stack, self._estimate_total_scores(stack, future_scores), stack_size
                )
            )
        return _build_candidate_list(stacks[-1])

    def _collect_options(self, message: IntArray) -> _TranslationOptions:
        starts, lengths, rows = [], [], []
        for length, (keys, positions) in enumerate(
            hash_ngrams(EncodedSentences.from_lists([message.tolist()])), 1
        ):
            first = np.searchsorted(self.table.sources, keys)
            match_counts = np.searchsorted(self.table.sources, keys, "right") - first
            rows.append(expand_ranges(first, match_counts))
            starts.append(positions.repeat(match_counts))
            lengths.append(np.full(match_counts.sum(), length))
        pairs, copied = np.concatenate(rows), np.setdiff1d(np.arange(len(message)), starts[0])
        copies = message[copied, None] * (np.arange(MAX_PHRASE_LENGTH) == 0)
        targets = np.vstack([self.table.targets[pairs], copies])
        features = np.zeros((len(targets), len(DECODER_FEATURES)))
        features[: len(pairs), : len(PAIR_FEATURES)] = self.table.features[pairs]
        features[len(pairs) :, : len(PAIR_FEATURES)] = _COPY_FEATURES
        features[:, len(PAIR_FEATURES)] = 1
        features[:, _WORDS] = (targets != END).sum(axis=1)
        lengths.append(np.ones_like(copied))
        return _TranslationOptions(
            np.concatenate([*starts, copied]), np.concatenate(lengths), targets, features
        )

    def _estimate_option_scores(
        self, options: _TranslationOptions, length: int
    ) -> tuple[FloatArray, FloatArray]:
        """Return each option's context-free score, and the best possible score of each word.

        The former is relative to the latter for the words that the option covers.
        """
        unknown = np.full((len(options.starts), MAX_PHRASE_LENGTH), self.language_model.size)
        _, language_model_scores = self._append_phrases(unknown, options.targets)
        scores = (
            options.features @ self.weights + language_model_scores * self.weights[_LANGUAGE_MODEL]
        )
        future_scores = np.full(length, -np.inf)
        per_word_scores = (scores / options.lengths).repeat(options.lengths)
        np.maximum.at(
            future_scores, expand_ranges(options.starts, options.lengths), per_word_scores
        )
        cumulative_future = np.append(0, future_scores.cumsum())
        ends = options.starts + options.lengths
        return scores - cumulative_future[ends] + cumulative_future[options.starts], future_scores

    def _estimate_total_scores(self, stack: _Stack, future_scores: FloatArray) -> FloatArray:
        estimates: FloatArray = stack.features @ self.weights
        estimates += _mark_uncovered_words(stack, len(future_scores)) @ future_scores
        return estimates

    def _extend(
        self,
        stack: _Stack,
        covered_count: int,
        options: _TranslationOptions,
        score_estimates: tuple[FloatArray, FloatArray],
        count: int,
    ) -> _Stack:
        """Return the best `count` extensions of `stack` that cover `covered_count` words."""
        option_scores, future_scores = score_estimates
        is_uncovered = _mark_uncovered_words(stack, len(future_scores))
        required_lengths, first_uncovered = (
            covered_count - len(future_scores) + is_uncovered.sum(axis=1),
            is_uncovered.argmax(axis=1),
        )
        # Sorted by length and start, the options within the distortion limit are contiguous.
        sort_keys = options.lengths * 2 * _MAX_MESSAGE_WORDS + options.starts
        order = np.argsort(sort_keys, kind="stable")
        lowest_keys = required_lengths * 2 * _MAX_MESSAGE_WORDS + first_uncovered
        first, stop = np.searchsorted(
            sort_keys[order], [lowest_keys, lowest_keys + _DISTORTION_LIMIT + 1]
        )
        rows, option_indices = (
            np.arange(len(first)).repeat(stop - first),
            order[expand_ranges(first, stop - first)],
        )
        bits = (((1 << options.lengths) - 1) << options.starts)[option_indices]
        distortions = np.abs(options.starts[option_indices] - stack.ends[rows])
        scores = (
            self._estimate_total_scores(stack, future_scores)[rows] + option_scores[option_indices]
        )
        scores += distortions * self.weights[_DISTORTION]
        non_overlapping = np.flatnonzero((stack.covered[rows] & bits) == 0)
        best = non_overlapping[select_top_indices(scores[non_overlapping], count)]
        rows, option_indices = rows[best], option_indices[best]
        words, language_model_scores = self._append_phrases(
            stack.words[rows], options.targets[option_indices]
        )
        features = stack.features[rows] + options.features[option_indices]
        features[:, _DISTORTION] += distortions[best]
        features[:, _LANGUAGE_MODEL] += language_model_scores
        ends = (options.starts + options.lengths)[option_indices]
        return _Stack(stack.covered[rows] | bits[best], ends, words, features)

    def _append_phrases(self, words: IntArray, targets: IntArray) -> tuple[IntArray, FloatArray]:
        """Append `targets` to the responses `words`. Also return the phrases' log probabilities."""
        concatenated = np.hstack([targets[:, ::-1], words])
        rows, positions = np.nonzero(targets[:, ::-1] != END)
        histories = concatenated[
            rows[:, None], positions[:, None] + np.arange(1, MAX_PHRASE_LENGTH)
        ]
        log_probabilities = self.language_model.compute_log_probabilities(
            histories, concatenated[rows, positions]
        )
        windows = np.lib.stride_tricks.sliding_window_view(concatenated, words.shape[1], axis=1)
        extended = windows[np.arange(len(words)), (targets == END).sum(axis=1)]
        return extended, np.bincount(rows, log_probabilities, len(words)).astype(np.float64)

    def to_record(self) -> dict[str, Any]:
        return attrs.asdict(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        language_model = NgramModel.from_record(record["language_model"])
        table = PhraseTable(**record["table"])
        require_consistent(
            len(table.sources) == len(table.targets) == len(table.features), "phrase pairs"
        )
        is_sorted = np.all(table.sources[:-1] <= table.sources[1:])
        require_consistent(
            is_sorted and is_index_array(table.targets, language_model.size), "phrases"
        )
        return cls(table, language_model, record["weights"])


def _mark_uncovered_words(stack: _Stack, length: int) -> IntArray:
    return 1 - (stack.covered[:, None] >> np.arange(length) & 1)


def _recombine_and_prune(stack: _Stack, scores: FloatArray, count: int) -> _Stack:
    """Keep the best `count` hypotheses, merging those with the same words and coverage."""
    order = np.argsort(-scores, kind="stable")
    hash_multipliers = np.random.default_rng(0).integers(2**63, size=stack.words.shape[1])
    _, firsts = np.unique(
        (stack.words @ hash_multipliers + stack.covered)[order], return_index=True
    )
    return stack.take(order[np.sort(firsts)[:count]])


def _build_candidate_list(stack: _Stack) -> CandidateList:
    forwards = np.column_stack([stack.words[:, ::-1], np.full_like(stack.ends, END)])
    is_token = forwards != END
    is_token[:, -1] = True
    sentences = EncodedSentences(forwards[is_token], compute_offsets(is_token.sum(axis=1)))
    return CandidateList(sentences, dict(zip(DECODER_FEATURES, stack.features.T, strict=True)))
