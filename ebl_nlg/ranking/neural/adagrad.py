"""Adagrad (Duchi et al. 2011) with sparse updates: only the rows of a batch's words change."""

import numpy as np
lazy from scipy.sparse import csc_array

from ebl_nlg.ranking.neural.layers import Gradients, Weights
from ebl_nlg.ranking.neural.settings import NeuralSettings
from ebl_nlg.ranking.sentences import FloatArray, IntArray

_INITIAL_ACCUMULATOR = 0.01  # Prevents a full-size first step for a tiny gradient.


class Adagrad:
    def __init__(self, weights: Weights, settings: NeuralSettings) -> None:
        self.weights = weights
        self.settings = settings
        self.accumulators = {
            name: np.full_like(w, _INITIAL_ACCUMULATOR) for name, w in weights.items()
        }

    def update(self, gradients: Gradients) -> None:
        for name, gradient in gradients.matrices.items():
            rate = self.settings.matrix_rate
            self.weights[name] -= self._compute_step(gradient, self.accumulators[name], rate)
        for name, parts in gradients.rows.items():
            rows, gradient = sum_sparse_rows(parts)
            accumulators = self.accumulators[name][rows]
            self.weights[name][rows] -= self._compute_step(
                gradient, accumulators, self.settings.rate
            )
            self.accumulators[name][rows] = accumulators

    def _compute_step(
        self, gradient: FloatArray, accumulators: FloatArray, rate: float
    ) -> FloatArray:
        np.clip(gradient, -self.settings.clip, self.settings.clip, out=gradient)
        scratch = gradient * gradient
        accumulators += scratch
        gradient /= np.sqrt(accumulators, out=scratch)
        gradient *= rate
        return gradient


def sum_sparse_rows(parts: list[tuple[IntArray, FloatArray]]) -> tuple[IntArray, FloatArray]:
    """Return the distinct row indices in the sparse gradient `parts`, and the sum for each."""

    rows, row_indices = np.unique(np.concatenate([rows for rows, _ in parts]), return_inverse=True)
    sums = []
    for _, values in parts:
        count = len(values)
        if values.ndim == 1:
            sums.append(np.bincount(row_indices[:count], values, len(rows)).astype(values.dtype))
        else:
            entries = np.ones(count, values.dtype), row_indices[:count], np.arange(count + 1)
            sums.append(csc_array(entries, shape=(len(rows), count)) @ values)
        row_indices = row_indices[count:]
    return rows, sum(sums[1:], sums[0])
