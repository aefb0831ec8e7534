"""Minimum risk training (Smith and Eisner 2006): a smooth version of MERT's objective.

The statistics of each list's top candidate are replaced by their expectation under the softmax of
the scores. The metric is then differentiable, and has none of the narrow optima that MERT overfits.
"""

import numpy as np
lazy from scipy.optimize import minimize

from ebl_nlg.ranking.mert import Metric, NBestBatch, compute_feature_spreads
from ebl_nlg.ranking.sentences import FloatArray

_L2_PENALTY = 1e-4
_MIN_SPREAD = 2.0  # Otherwise the rarest features would be the least regularised.
_MAX_ITERATIONS = 30
_FINITE_DIFFERENCE_STEP = 1e-3  # Relative. It also smooths the metric's kinks.
_MIN_LOG_PROBABILITY = -30.0  # Below this, float32 products are subnormal and slow.


def minimise_risk(batch: NBestBatch, weights: FloatArray, metric: Metric) -> FloatArray:
    """Maximise the log of `metric` of the expected statistics, regularised towards `weights`.

    `metric` must be positive.
    """

    scale = 1 / np.maximum(compute_feature_spreads(batch.features, batch.offsets), _MIN_SPREAD)
    starts, lengths = batch.offsets[:-1], np.diff(batch.offsets)
    centred = batch.features - batch.features[starts].repeat(lengths, axis=0)
    features = np.asfortranarray(centred * scale, np.float32)
    statistics = np.asfortranarray(batch.statistics, np.float32)

    def compute_loss(delta: FloatArray) -> tuple[float, FloatArray]:
        scores = features @ (weights / scale + delta).astype(np.float32)
        scores -= np.maximum.reduceat(scores, starts).repeat(lengths)
        probabilities = np.exp(np.maximum(scores, _MIN_LOG_PROBABILITY))
        probabilities /= np.add.reduceat(probabilities, starts).repeat(lengths)
        value, metric_gradient = _differentiate_log_metric(
            metric, (probabilities @ statistics).astype(np.float64)
        )
        gains = statistics @ metric_gradient.astype(np.float32)
        gains -= np.add.reduceat(probabilities * gains, starts).repeat(lengths)
        return _L2_PENALTY / 2 * float(delta @ delta) - value, _L2_PENALTY * delta - (
            probabilities * gains
        ) @ features

    options = {"maxiter": _MAX_ITERATIONS, "ftol": 1e-5}
    delta = minimize(
        compute_loss, np.zeros(len(weights)), jac=True, method="L-BFGS-B", options=options
    ).x
    tuned_weights: FloatArray = weights + delta * scale
    return tuned_weights


def _differentiate_log_metric(metric: Metric, totals: FloatArray) -> tuple[float, FloatArray]:
    steps = _FINITE_DIFFERENCE_STEP * totals + 1e-9
    above, below = (np.log(metric(totals + sign * np.diag(steps))) for sign in (1, -1))
    return float(np.log(metric(totals))), (above - below) / (2 * steps)
