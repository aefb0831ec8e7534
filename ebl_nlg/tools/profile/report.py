"""Profile measurements, aggregated by route, phase, input size and training set size."""

import bisect
from collections.abc import Callable, Sequence
from typing import Any, get_args

import attrs

from ebl_nlg.ebl.application.phases import PHASES, Route

NO_STRING = "no string"
OTHER_PHASES = "reading and other"

_SIZE_LIMITS = (4, 8, 12, 16, 24)  # In EPs.
SIZES = (
    *(f"{low + 1}-{high}" for low, high in zip((0, *_SIZE_LIMITS), _SIZE_LIMITS, strict=False)),
    f"{_SIZE_LIMITS[-1] + 1}+",
)


def get_size_class(size: int) -> str:
    """Return the element of `SIZES` for an input with `size` EPs."""
    return SIZES[bisect.bisect_left(_SIZE_LIMITS, size)]


@attrs.frozen
class Timing:
    """The result and time of one generator for one input.

    `templates` names the templates of the first string. `rule_work` maps each rule to its counts of
    unifications and edges. `ms` includes the first use of each word; `warm_ms` is the time of a
    second call for the same input, or None if it was not measured.
    """

    status: str
    ms: float
    strings: list[str]
    route: str = "chart"
    phases: dict[str, float] = attrs.Factory(dict)
    reason: str | None = None
    templates: list[str] = attrs.Factory(list)
    rule_work: dict[str, tuple[int, int]] = attrs.Factory(dict)
    warm_ms: float | None = None

    @property
    def outcome(self) -> str:
        """The route that gave a string, or `NO_STRING`."""
        return self.route if self.strings else NO_STRING


@attrs.frozen
class Row:
    """The timings of one input with `size` EPs."""

    id: int | float | str
    size: int
    ebl: Timing
    chart: Timing
    ace: Timing | None = None


@attrs.frozen
class Times:
    """Totals over `items` inputs. `hits` counts those that a whole template realised."""

    items: int
    hits: int
    ebl_ms: float
    chart_ms: float
    speedup: float | None
    ace_ms: float | None
    speedup_over_ace: float | None


@attrs.frozen
class TrainingStep:
    """Results for one training set size.

    `coverage` is the fraction of inputs realised without the plain chart.
    """

    trained_on: int
    templates: int
    hit_rate: float
    coverage: float
    ebl_ms: float
    speedup: float | None


@attrs.frozen
class RuleCost:
    """The unifications that a phrasal rule tried on all inputs, and the edges that it built."""

    rule: str
    chart_unifications: int
    chart_edges: int
    ebl_unifications: int
    ebl_edges: int


@attrs.frozen
class Report:
    """`rows` is never empty. `errors` has a message for each unreadable input, which has no row."""

    rows: list[Row]
    by_training: list[TrainingStep]
    errors: list[str]

    @property
    def total(self) -> Times:
        return sum_times(self.rows)

    @property
    def warm(self) -> Times:
        """Like `total`, which is the first pass, but with every word already built."""
        return sum_times(
            [
                Row(row.id, row.size, _select_warm(row.ebl), _select_warm(row.chart), row.ace)
                for row in self.rows
            ]
        )

    @property
    def on_hits(self) -> Times:
        return sum_times([row for row in self.rows if row.ebl.outcome == "template"])

    @property
    def hit_rate(self) -> float:
        return self.total.hits / len(self.rows)

    @property
    def by_route(self) -> dict[str, Times]:
        routes = (*get_args(Route.__value__), NO_STRING)
        return _sum_by_key(routes, [(row.ebl.outcome, row) for row in self.rows])

    @property
    def by_size(self) -> dict[str, Times]:
        return _sum_by_key(SIZES, [(get_size_class(row.size), row) for row in self.rows])

    @property
    def by_phase(self) -> dict[str, float]:
        """Wall-clock milliseconds per phase, scaled down if they exceed the CPU time."""
        phase_ms = dict.fromkeys(PHASES, 0.0)
        for timing in (row.ebl for row in self.rows):
            scale = min(1.0, _compute_ratio(timing.ms, sum(timing.phases.values())) or 0.0)
            for phase, ms in timing.phases.items():
                phase_ms[phase] = phase_ms.get(phase, 0.0) + scale * ms
        return phase_ms | {OTHER_PHASES: max(0.0, self.total.ebl_ms - sum(phase_ms.values()))}

    @property
    def by_rule(self) -> list[RuleCost]:
        """The cost of each rule, in descending order of unifications on the unpruned chart."""
        counts_by_rule: dict[str, list[int]] = {}
        for row in self.rows:
            for column, timing in ((0, row.chart), (2, row.ebl)):
                for rule, (unifications, edges) in timing.rule_work.items():
                    counts = counts_by_rule.setdefault(rule, [0, 0, 0, 0])
                    counts[column] += unifications
                    counts[column + 1] += edges
        costs = [RuleCost(rule, *counts) for rule, counts in counts_by_rule.items()]
        return sorted(costs, key=lambda cost: -cost.chart_unifications)

    @property
    def realised(self) -> dict[str, int]:
        """The number of inputs with a string, for each generator."""
        return self._count_timings(lambda timing: bool(timing.strings))

    @property
    def cut_short(self) -> dict[str, int]:
        """The number of inputs at a limit, for each generator. Its time is then a lower bound."""
        return self._count_timings(lambda timing: timing.status == "limit")

    def _count_timings(self, predicate: Callable[[Timing], bool]) -> dict[str, int]:
        names = ("ebl", "chart", "ace") if self.rows[0].ace else ("ebl", "chart")
        return {name: sum(predicate(getattr(row, name)) for row in self.rows) for name in names}

    def as_record(self) -> dict[str, Any]:
        return {
            "items": len(self.rows),
            "hits": self.total.hits,
            "hit_rate": self.hit_rate,
            "on_hits": attrs.asdict(self.on_hits),
            "total": attrs.asdict(self.total),
            "warm": attrs.asdict(self.warm),
            "by_route": {route: attrs.asdict(times) for route, times in self.by_route.items()},
            "by_phase": self.by_phase,
            "by_size": {size: attrs.asdict(times) for size, times in self.by_size.items()},
            "by_rule": [attrs.asdict(cost) for cost in self.by_rule],
            "realised": self.realised,
            "cut_short": self.cut_short,
        } | attrs.asdict(self, filter=attrs.filters.exclude("rule_work"))


def sum_times(rows: Sequence[Row]) -> Times:
    ebl_ms = sum(row.ebl.ms for row in rows)
    chart_ms = sum(row.chart.ms for row in rows)
    ace_ms = sum(row.ace.ms for row in rows if row.ace) if rows and rows[0].ace else None
    hits = sum(row.ebl.outcome == "template" for row in rows)
    return Times(
        len(rows),
        hits,
        ebl_ms,
        chart_ms,
        _compute_ratio(chart_ms, ebl_ms),
        ace_ms,
        _compute_ratio(ace_ms, ebl_ms),
    )


def build_training_step(
    trained_on: int, template_count: int, ebl_timings: list[Timing], chart_timings: list[Timing]
) -> TrainingStep:
    outcomes = [timing.outcome for timing in ebl_timings]
    ms = sum(timing.ms for timing in ebl_timings)
    hit_rate = outcomes.count("template") / len(ebl_timings)
    coverage = 1 - (outcomes.count("chart") + outcomes.count(NO_STRING)) / len(ebl_timings)
    speedup = _compute_ratio(sum(timing.ms for timing in chart_timings), ms)
    return TrainingStep(trained_on, template_count, hit_rate, coverage, ms, speedup)


def _select_warm(timing: Timing) -> Timing:
    return timing if timing.warm_ms is None else attrs.evolve(timing, ms=timing.warm_ms)


def _sum_by_key(keys: Sequence[str], keyed_rows: list[tuple[str, Row]]) -> dict[str, Times]:
    groups = {key: [row for row_key, row in keyed_rows if row_key == key] for key in keys}
    return {key: sum_times(rows) for key, rows in groups.items() if rows}


def _compute_ratio(numerator: float | None, denominator: float) -> float | None:
    return numerator / denominator if numerator is not None and denominator else None
