import numpy as np
import pytest

from ebl_nlg.ranking.bootstrap import compute_bootstrap_estimate
from ebl_nlg.ranking.mert import NBestBatch, compute_accuracy, run_line_search, run_mert
from ebl_nlg.ranking.sentences import compute_offsets


def build_batch(features, is_correct, lengths):
    return NBestBatch(
        features, np.column_stack([is_correct, np.ones(len(is_correct))]), compute_offsets(lengths)
    )


def measure_accuracy(batch, weights):
    return compute_accuracy(batch.select_statistics(weights).sum(axis=0))


@pytest.mark.parametrize("seed", range(20))
def test_line_search_matches_grid_search(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, 7, size=8)
    features = rng.integers(-3, 4, size=(lengths.sum(), 2)).astype(float)  # With many ties.
    batch = build_batch(features, rng.random(len(features)) < 0.4, lengths)
    weights, direction = np.eye(2)
    step, value = run_line_search(batch, weights, direction, compute_accuracy)
    # Lines with such small integer coefficients intersect at least 1/36 apart.
    grid_values = [
        measure_accuracy(batch, weights + grid_step * direction)
        for grid_step in np.arange(0.0013, 7, 1 / 60)
    ]
    assert value == max(grid_values) == measure_accuracy(batch, weights + step * direction)


def test_mert_recovers_the_generating_weights():
    features = np.random.default_rng(0).normal(size=(100, 5, 3))
    scores = features @ [1, -2, 0.5]
    is_correct = scores == scores.max(axis=1, keepdims=True)
    batch = build_batch(features.reshape(-1, 3), is_correct.ravel(), [5] * 100)
    start = np.array([0.0, 1.0, 0.0])
    assert measure_accuracy(batch, start) < 10
    assert measure_accuracy(batch, run_mert(batch, start, compute_accuracy)) > 90


def test_bootstrap_interval_has_the_binomial_width():
    actual = compute_bootstrap_estimate(
        np.column_stack([np.arange(400) % 2, np.ones(400)]), compute_accuracy
    )
    assert (actual.low, actual.value, actual.high) == pytest.approx((45.1, 50, 54.9), abs=0.6)
