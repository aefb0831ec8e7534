"""Plain-text formatting of a profile report."""

from collections.abc import Mapping, Sequence

from ebl_nlg.tools.profile.report import Report, Times

_BAR_WIDTH = 20
_GENERATOR_NAMES = frozendict(ebl="EBL", chart="the plain chart", ace="ACE")


def format_report(report: Report) -> str:
    total = report.total
    has_ace = total.ace_ms is not None
    realised = [
        f"{count:,} with {_GENERATOR_NAMES[name]}" for name, count in report.realised.items()
    ]
    lines = [
        f"Hit rate: {report.hit_rate:.1%} ({total.hits:,} of {total.items:,} inputs were realised "
        "by a whole template)",
        f"Inputs with a string: {', '.join(realised)}",
        *(
            f"{count:,} reached a limit with {_GENERATOR_NAMES[name]}, whose true time is longer"
            for name, count in report.cut_short.items()
            if count
        ),
    ]
    sections = [
        "\n".join(lines),
        _format_times("CPU time", {"on hits": report.on_hits, "total": total}, has_ace),
        _format_times("By pass", {"first pass": total, "warm pass": report.warm}, has_ace),
        _format_times("By route", report.by_route, has_ace),
        _format_times("By size in EPs", report.by_size, has_ace),
        _format_phases(report),
        _format_training_steps(report),
    ]
    return "\n\n".join(sections)


def format_table(rows: Sequence[Sequence[str]]) -> str:
    """Return `rows` as columns: the first left-aligned, the others right-aligned."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)]
        ).rstrip()
        for row in rows
    )


def format_milliseconds(ms: float | None) -> str:
    return "-" if ms is None else f"{ms:,.0f}" if ms >= 100 else f"{ms:.2f}"


def format_ratio(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:,.1f}x"


def _format_times(title: str, groups: Mapping[str, Times], has_ace: bool) -> str:
    rows = [[title, "inputs", "hits", "EBL ms", "chart ms", "speed-up", "ACE ms", "over ACE"]]
    for name, times in groups.items():
        cells = (
            format_milliseconds(times.ebl_ms),
            format_milliseconds(times.chart_ms),
            format_ratio(times.speedup),
        )
        ace_cells = format_milliseconds(times.ace_ms), format_ratio(times.speedup_over_ace)
        rows.append([f"  {name}", f"{times.items:,}", f"{times.hits:,}", *cells, *ace_cells])
    return format_table([row if has_ace else row[:-2] for row in rows])


def _format_phases(report: Report) -> str:
    total_ms = report.total.ebl_ms or 1.0
    rows = [
        [f"  {phase}", format_milliseconds(ms), f"{ms / total_ms:.0%}", _format_bar(ms / total_ms)]
        for phase, ms in report.by_phase.items()
    ]
    return format_table([["By phase", "EBL ms", "share", ""], *rows])


def _format_training_steps(report: Report) -> str:
    max_speedup = max(step.speedup or 0.0 for step in report.by_training) or 1.0
    rows = [
        [
            f"  {step.trained_on:,}",
            f"{step.templates:,}",
            f"{step.hit_rate:.0%}",
            f"{step.coverage:.0%}",
            _format_bar(step.coverage),
            format_ratio(step.speedup),
            _format_bar((step.speedup or 0.0) / max_speedup),
        ]
        for step in report.by_training
    ]
    heading = ["By items trained on", "templates", "hits", "coverage", "", "speed-up", ""]
    legend = "  Coverage is the fraction of inputs realised without the plain chart."
    return f"{format_table([heading, *rows])}\n{legend}"


def _format_bar(fraction: float) -> str:
    return ("█" * round(fraction * _BAR_WIDTH)).ljust(_BAR_WIDTH)
