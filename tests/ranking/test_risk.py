import numpy as np

from ebl_nlg.ranking.mert import NBestBatch, compute_accuracy
from ebl_nlg.ranking.risk import minimise_risk
from ebl_nlg.ranking.sentences import compute_offsets

TRUE_WEIGHTS = np.array([1, -2, 0.5, 0, 0, 0])


def build_noisy_batch(seed):
    """The last feature is constant within each list."""
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(300, 10, 6)) * [2, 2, 2, 2, 20, 0] + 1000
    scores = features @ TRUE_WEIGHTS + rng.normal(size=(300, 10))
    is_correct = (scores == scores.max(axis=1, keepdims=True)).ravel()
    statistics = np.column_stack([is_correct, np.ones(len(is_correct))])
    return NBestBatch(features.reshape(-1, 6), statistics, compute_offsets([10] * 300))


def test_weights_tuned_on_noisy_data_generalise():
    start = np.array([0, 0.3, 0, 0, 0, 7.0])
    weights = minimise_risk(build_noisy_batch(0), start, compute_accuracy)
    test_batch = build_noisy_batch(1)
    before, after, best = (
        compute_accuracy(test_batch.select_statistics(candidate_weights).sum(axis=0))
        for candidate_weights in (start, weights, TRUE_WEIGHTS)
    )
    assert before < 5
    assert after > best - 4
    assert weights[-1] == start[-1]
