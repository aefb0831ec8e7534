"""The two training losses. Each returns its sum over the tokens, and the gradient of the states."""

import attrs
import numpy as np

from ebl_nlg.ranking.neural.layers import Gradients, Weights
from ebl_nlg.ranking.sentences import FloatArray, IntArray

_MAX_EXPONENT = 60.0  # Keeps float32 finite.


@attrs.frozen(eq=False)
class NoiseSample:
    """The noise words that all the tokens of one batch share."""

    words: IntArray
    counts: FloatArray
    log_expected_counts: FloatArray  # For every word id, the log of its expected count in a sample.


def compute_logits(weights: Weights, states: FloatArray) -> FloatArray:
    scores: FloatArray = states @ weights["output"].T
    scores += weights["output bias"]
    return scores


def compute_word_logits(weights: Weights, states: FloatArray, words: IntArray) -> FloatArray:
    """Return the logit of `words[i]` in `states[i]`, for each `i`."""
    scores: FloatArray = np.einsum("ij,ij->i", states, weights["output"].take(words, 0))
    return scores + weights["output bias"][words]


def apply_softmax(scores: FloatArray) -> FloatArray:
    """Convert each row of `scores` to probabilities in place, and return the log normalisers."""
    max_scores = scores.max(axis=1, keepdims=True)
    scores -= max_scores
    totals = np.exp(scores, out=scores).sum(axis=1, keepdims=True)
    scores /= totals
    normalisers: FloatArray = np.log(totals) + max_scores
    return normalisers[:, 0]


def compute_softmax_loss(
    weights: Weights, states: FloatArray, targets: IntArray, gradients: Gradients
) -> tuple[float, FloatArray]:
    d_scores = compute_logits(weights, states)
    target_indices = np.arange(len(targets)), targets
    target_scores = d_scores[target_indices]
    loss = (apply_softmax(d_scores) - target_scores).sum()
    d_scores[target_indices] -= 1
    words = np.arange(d_scores.shape[1])
    gradients.add_rows("output", words, d_scores.T @ states)
    gradients.add_rows("output bias", words, d_scores.sum(axis=0))
    return float(loss), d_scores @ weights["output"]


def compute_nce_loss(
    weights: Weights,
    states: FloatArray,
    targets: IntArray,
    noise: NoiseSample,
    gradients: Gradients,
) -> tuple[float, FloatArray]:
    """Compute the NCE loss (Gutmann and Hyvärinen 2010), with the normaliser fixed at 1."""
    log_odds = compute_word_logits(weights, states, targets) - noise.log_expected_counts[targets]
    surprisal = np.logaddexp(0, -log_odds)
    d_log_odds = np.expm1(-surprisal)

    noise_rows = weights["output"][noise.words]
    ratios = states @ noise_rows.T
    ratios += weights["output bias"][noise.words] - noise.log_expected_counts[noise.words]
    np.exp(np.minimum(ratios, _MAX_EXPONENT, out=ratios), out=ratios)
    totals = ratios + 1
    d_noise = np.divide(ratios, totals, out=ratios)
    d_noise *= noise.counts
    loss = surprisal.sum() + (np.log(totals, out=totals) @ noise.counts).sum()

    gradients.add_rows("output", targets, states * d_log_odds[:, None])
    gradients.add_rows("output", noise.words, d_noise.T @ states)
    gradients.add_rows("output bias", targets, d_log_odds)
    gradients.add_rows("output bias", noise.words, d_noise.sum(axis=0))
    d_states = weights["output"][targets]
    d_states *= d_log_odds[:, None]
    d_states += d_noise @ noise_rows
    return float(loss), d_states
