"""Decoding responses from the neural model, by sampling or by beam search.

The output layer dominates the cost of a step, so decoding is restricted to a shortlist of words.
"""

from collections.abc import Callable

import numpy as np

from ebl_nlg.dialogue.candidates import CandidateList, Query
from ebl_nlg.dialogue.retrieval import select_top_indices
from ebl_nlg.ranking.neural.losses import apply_softmax
from ebl_nlg.ranking.neural.model import NeuralModel
from ebl_nlg.ranking.neural.settings import MODEL_NAMES
from ebl_nlg.ranking.sentences import END, UNKNOWN, EncodedSentences, FloatArray, IntArray

# Maps prefix masses and next-word probabilities to prefix indices, word indices and new masses.
type _SelectExpansions = Callable[[FloatArray, FloatArray], tuple[IntArray, IntArray, FloatArray]]

SHORTLIST_SIZE = 300

_MAX_RESPONSE_WORDS = 50
_BEAM_SIZE = 320
# Prune a prefix whose likely next word is not in the shortlist, instead of forcing another word.
_MIN_WORD_LOG_PROBABILITY, _MIN_END_LOG_PROBABILITY = np.log(0.002), np.log(0.02)
_STOP_MASS_RATIO = 1e-4  # Stop when the active prefixes have this fraction of the finished mass.


def sample_responses(
    model: NeuralModel, query: Query, words: IntArray, count: int
) -> CandidateList:
    """Draw `count` responses with a fixed seed. A response's vote is its number of draws."""
    rng = np.random.default_rng(0)

    def select_expansions(
        draws: FloatArray, probabilities: FloatArray
    ) -> tuple[IntArray, IntArray, FloatArray]:
        width = probabilities.shape[1]
        rows = np.arange(len(draws)).repeat(draws.astype(int))
        bounds = probabilities.cumsum(axis=1, out=probabilities)
        drawn = rng.random(len(rows), np.float32) * bounds[rows, -1]
        columns = (bounds[rows] > drawn[:, None]).argmax(axis=1)
        cells, votes = np.unique(rows * width + columns, return_counts=True)
        return cells // width, cells % width, votes.astype(np.float32)

    return _decode(model, query, words, select_expansions, count)


def run_beam_search(model: NeuralModel, query: Query, words: IntArray, count: int) -> CandidateList:
    """Return the `count` most probable responses found. Their votes are their probabilities."""

    def select_expansions(
        masses: FloatArray, probabilities: FloatArray
    ) -> tuple[IntArray, IntArray, FloatArray]:
        joint = (masses[:, None] * probabilities).ravel()
        possible = np.flatnonzero(joint)
        cells = possible[select_top_indices(joint[possible], _BEAM_SIZE)]
        return cells // probabilities.shape[1], cells % probabilities.shape[1], joint[cells]

    return _decode(model, query, words, select_expansions, count)


def _decode(
    model: NeuralModel,
    query: Query,
    shortlist: IntArray,
    select_expansions: _SelectExpansions,
    count: int,
) -> CandidateList:
    allowed_words = np.concatenate([shortlist, query.context.tokens, query.message.tokens])
    words = np.unique(allowed_words[(allowed_words < model.size) & (allowed_words != UNKNOWN)])
    output, bias = model.weights["output"][words].T, model.weights["output bias"][words]
    thresholds = np.full(len(words), _MIN_WORD_LOG_PROBABILITY, np.float32)
    thresholds[words == END] = _MIN_END_LOG_PROBABILITY
    (states, context_vectors), _ = model.encode(query.context, query.message)
    prefixes: IntArray = np.full((1, 1), END)
    masses: FloatArray = np.array([float(count)])
    scores: FloatArray = np.zeros(1)
    finished: list[list[int]] = []
    votes: list[float] = []
    finished_scores: list[float] = []
    while masses.sum() > _STOP_MASS_RATIO * sum(votes) and prefixes.shape[1] <= _MAX_RESPONSE_WORDS:
        states = model.advance(model.embed_inputs(prefixes[:, -1], context_vectors), states)
        log_probabilities = states @ output
        log_probabilities += bias
        if not model.self_normalised:
            log_probabilities -= apply_softmax(log_probabilities.copy())[:, None]
        allowed = log_probabilities >= thresholds
        rows, columns, masses = select_expansions(masses, np.exp(log_probabilities) * allowed)
        scores, is_allowed = scores[rows] + log_probabilities[rows, columns], allowed[rows, columns]
        is_finished = is_allowed & (words[columns] == END)
        if prefixes.shape[1] > 1:
            finished += prefixes[rows[is_finished], 1:].tolist()
            votes += masses[is_finished].tolist()
            finished_scores += scores[is_finished].tolist()
        is_active = is_allowed & ~is_finished
        rows, columns, masses, scores = (
            rows[is_active],
            columns[is_active],
            masses[is_active],
            scores[is_active],
        )
        states, prefixes = states[rows], np.column_stack([prefixes[rows], words[columns]])
    best = select_top_indices(np.array(votes), count)
    # A self-normalised model's score is the sum of its logits, so it is not recomputed.
    features = (
        {MODEL_NAMES[model.kind]: np.array(finished_scores)[best]} if model.self_normalised else {}
    )
    return CandidateList(
        EncodedSentences.from_lists(finished).take(best), features, votes=np.array(votes)[best]
    )
