"""Minimum error rate training with exact line search (Och 2003).

Along a direction in weight space, each candidate's score is a linear function. A list's top
candidate changes only at the breakpoints of the upper envelope of those lines, so the metric is
piecewise constant.
"""

from collections.abc import Callable

import attrs
import numpy as np

from ebl_nlg.ranking.sentences import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_offsets,
    compute_segment_ids,
    expand_ranges,
)

type Metric = Callable[[FloatArray], FloatArray]

_MIN_INTERVAL = 1e-7  # An improvement on a narrower interval is a rounding error.
_LAST_INTERVAL_MARGIN = 0.1


@attrs.frozen(eq=False)
class NBestBatch:
    """Concatenated non-empty candidate lists. Each candidate has a row in both matrices."""

    features: FloatArray
    statistics: FloatArray
    offsets: IntArray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, indices: IntArray) -> NBestBatch:
        lengths = np.diff(self.offsets)[indices]
        rows = expand_ranges(self.offsets[indices], lengths)
        return NBestBatch(self.features[rows], self.statistics[rows], compute_offsets(lengths))

    def select_statistics(self, weights: FloatArray) -> FloatArray:
        """Return the statistics of each list's top candidate under `weights`."""
        top_indices = argmax_by_segment(self.features @ weights, compute_segment_ids(self.offsets))
        return self.statistics[top_indices].astype(np.float64)


def compute_accuracy(statistics: FloatArray) -> FloatArray:
    """Return the percentage correct, where each row of `statistics` is (correct, total)."""
    return 100 * statistics[..., 0] / statistics[..., 1]


def argmax_by_segment(scores: FloatArray, segment_ids: IntArray) -> IntArray:
    """Return the first index of the maximum of `scores` in each run of equal `segment_ids`."""
    starts = np.flatnonzero(_mark_segment_starts(segment_ids))
    max_scores = np.repeat(np.maximum.reduceat(scores, starts), np.diff(starts, append=len(scores)))
    indices = np.flatnonzero(scores == max_scores)
    return indices[_mark_segment_starts(segment_ids[indices])]


def run_line_search(
    batch: NBestBatch, weights: FloatArray, direction: FloatArray, metric: Metric
) -> tuple[float, float]:
    """Return the non-negative step along `direction` that maximises `metric`, and that maximum."""
    intercepts, slopes = batch.features @ weights, batch.features @ direction
    segment_ids = compute_segment_ids(batch.offsets)
    top_indices = argmax_by_segment(intercepts, segment_ids)
    initial_statistics = batch.statistics[top_indices].sum(axis=0, keepdims=True, dtype=np.float64)
    steps, changes = [np.zeros(1)], [initial_statistics]
    last_breakpoints = np.zeros(len(batch))
    steeper: IntArray = np.arange(len(intercepts))
    while len(steeper := steeper[slopes[steeper] > slopes[top_indices[segment_ids[steeper]]]]):
        current_tops = top_indices[segment_ids[steeper]]
        crossings = (intercepts[current_tops] - intercepts[steeper]) / (
            slopes[steeper] - slopes[current_tops]
        )
        earliest = argmax_by_segment(-crossings, segment_ids[steeper])
        changed_lists = segment_ids[steeper[earliest]]
        # Rounding must not move a list's breakpoint before its previous one.
        last_breakpoints[changed_lists] = np.maximum(
            last_breakpoints[changed_lists], crossings[earliest]
        )
        steps.append(last_breakpoints[changed_lists])
        changes.append(
            batch.statistics[steeper[earliest]] - batch.statistics[current_tops[earliest]]
        )
        top_indices[changed_lists] = steeper[earliest]
    breakpoints = np.concatenate(steps)
    order = np.argsort(breakpoints, kind="stable")
    lower_bounds = breakpoints[order]
    upper_bounds = np.append(
        lower_bounds[1:], lower_bounds[-1] * (1 + _LAST_INTERVAL_MARGIN) + _LAST_INTERVAL_MARGIN
    )
    values = metric(np.cumsum(np.concatenate(changes)[order], axis=0))
    best = np.argmax(
        np.where(upper_bounds - lower_bounds > _MIN_INTERVAL * (1 + lower_bounds), values, -np.inf)
    )
    return float(lower_bounds[best] + upper_bounds[best]) / 2, float(values[best])


def run_mert(
    batch: NBestBatch,
    weights: FloatArray,
    metric: Metric,
    *,
    max_rounds: int = 3,
    min_gain: float = 1e-6,
) -> FloatArray:
    """Optimise `weights` by line searches along each axis and as many seeded random directions.

    Stop after `max_rounds`, or a round without improvement. A step that improves `metric` by less
    than `min_gain` is not taken, since it would fit noise.
    """
    rng = np.random.default_rng(0)
    spread = compute_feature_spreads(batch.features, batch.offsets)
    axes = np.eye(len(weights))[spread > 0]
    scale = 1 / np.where(spread > 0, spread, np.inf)
    best_value = float(metric(batch.select_statistics(weights).sum(axis=0)))
    for _ in range(max_rounds):
        previous_value = best_value
        for direction in np.vstack([axes, rng.normal(size=axes.shape)]) * scale:
            for signed_direction in (direction, -direction):
                step, value = run_line_search(batch, weights, signed_direction, metric)
                if value >= best_value + min_gain:
                    weights, best_value = weights + step * signed_direction, value
        if best_value == previous_value:
            break
    return weights


def compute_feature_spreads(features: FloatArray, offsets: IntArray) -> FloatArray:
    """Return each feature's root-mean-square difference from its list's first candidate."""
    differences = features - features[offsets[:-1]][compute_segment_ids(offsets)]
    spread: FloatArray = np.sqrt(np.mean(differences**2, axis=0))
    return np.where(spread > _MIN_INTERVAL, spread, 0)


def _mark_segment_starts(segment_ids: IntArray) -> BoolArray:
    starts = np.ones(len(segment_ids), bool)
    starts[1:] = segment_ids[1:] != segment_ids[:-1]
    return starts
