"""Maximum-likelihood training of log-linear weights (Velldal and Oepen 2005)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
lazy from scipy.optimize import Bounds, minimize
lazy from scipy.sparse import csr_array

from ebl_nlg.ranking.sentences import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_offsets,
    compute_segment_ids,
)

_MAX_ITERATIONS = 100


def fit_log_linear_weights(
    features: Any,
    offsets: IntArray,
    targets: Sequence[tuple[BoolArray, float]],
    prior: FloatArray,
    precision: float,
) -> FloatArray:
    """Fit weights for the dense or sparse matrix `features`, whose lists start at `offsets`.

    Each of `targets` is a mask of at least one correct candidate per list, and the weight of its
    loss term. The Gaussian prior has mean `prior` and the given `precision`. A weight whose prior
    is positive is constrained to be non-negative.
    """

    segment_ids = compute_segment_ids(offsets)

    def compute_softmax(scores: FloatArray) -> tuple[float, FloatArray]:
        max_scores = np.maximum.reduceat(scores, offsets[:-1])
        exponentials = np.exp(scores - max_scores[segment_ids])
        totals = np.add.reduceat(exponentials, offsets[:-1])
        return float((np.log(totals) + max_scores).sum()), exponentials / totals[segment_ids]

    def compute_loss(weights: FloatArray) -> tuple[float, FloatArray]:
        scores = features @ weights
        log_partition, expected = compute_softmax(scores)
        total, d_scores = (
            precision / 2 * float(((weights - prior) ** 2).sum()),
            np.zeros(len(scores)),
        )
        for is_target, target_weight in targets:
            target_log_partition, observed = compute_softmax(np.where(is_target, scores, -np.inf))
            total += target_weight * (log_partition - target_log_partition)
            d_scores += target_weight * (expected - observed)
        return total, features.T @ d_scores + precision * (weights - prior)

    if not len(prior) or not len(segment_ids):
        return prior
    options = {"maxiter": _MAX_ITERATIONS, "ftol": 1e-6}
    bounds = Bounds(np.where(prior > 0, 0, -np.inf)) if prior.any() else None
    result = minimize(
        compute_loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    weights: FloatArray = result.x
    return weights


def build_sparse_matrix(lists: Sequence[Sequence[Mapping[str, float]]]) -> tuple[Any, list[str]]:
    """Return a matrix with a row for each candidate in `lists`, and the names of its columns.

    A feature with the same value throughout a list is omitted from that list's rows.
    """

    columns: dict[str, int] = {}
    indices, values, lengths = [], [], []
    for rows in lists:
        common = set(rows[0].items()).intersection(*(row.items() for row in rows))
        for row in rows:
            distinguishing = [item for item in row.items() if item not in common]
            indices += [columns.setdefault(name, len(columns)) for name, _ in distinguishing]
            values += [value for _, value in distinguishing]
            lengths.append(len(distinguishing))
    entries = np.array(values, np.float64), np.array(indices, np.int64), compute_offsets(lengths)
    return csr_array(entries, shape=(len(lengths), len(columns))), list(columns)
