"""Bootstrap confidence intervals for a metric over summed statistics (Koehn 2004)."""

import attrs
import numpy as np

from ebl_nlg.ranking.mert import Metric
from ebl_nlg.ranking.sentences import FloatArray

_RESAMPLE_COUNT = 1000


@attrs.frozen
class Estimate:
    """A measured value and its 95% confidence interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".1f"
        return f"{self.value:{spec}} ({self.low:{spec}}–{self.high:{spec}})"


def compute_bootstrap_estimate(statistics: FloatArray, metric: Metric) -> Estimate:
    """Return `metric` of the summed rows of `statistics`, with an interval from resampling them.

    The seed is fixed, so all systems are compared on the same resamples.
    """
    rng = np.random.default_rng(0)
    row_count = len(statistics)
    resamples = (
        np.bincount(rng.integers(row_count, size=row_count), None, row_count)
        for _ in range(_RESAMPLE_COUNT)
    )
    low, high = np.percentile(
        metric(np.array([row_counts @ statistics for row_counts in resamples])), [2.5, 97.5]
    )
    return Estimate(float(metric(statistics.sum(axis=0))), float(low), float(high))


def format_markdown_table(rows: list[list[str]]) -> str:
    """Format `rows`, of which the first is the header, as a Markdown table with aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    all_rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(
        f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |" for row in all_rows
    )
