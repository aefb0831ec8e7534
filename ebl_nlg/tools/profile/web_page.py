"""Rendering of a profile report as one self-contained HTML page."""

import base64
import hashlib
import os
from collections import Counter
from statistics import fmean, median

lazy import jinja2

from ebl_nlg import files
from ebl_nlg.api.drawing import TREE_STYLE, render_template
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.tools.profile import plots
from ebl_nlg.tools.profile.plots import Plot, Series
from ebl_nlg.tools.profile.report import Report, Row, get_size_class
from ebl_nlg.tools.profile.text import format_milliseconds, format_ratio

_GENERATOR_NAMES = frozendict(chart="Plain chart", ace="ACE", ebl="EBL")
_MAX_DOTS = 600  # For each generator.
_MAX_SLOWEST_ROWS = 10

OUTPUT_KIND = files.OutputKind(
    "a page that `profile` wrote",
    rb"(?s)\s*<!doctype html>.*Content-Security-Policy.*<title>Profile of ",
)


def write_page(path: str, report: Report, grammar: Grammar, subgrammar: Subgrammar) -> None:
    page = render_report(report, grammar, subgrammar)
    files.write_output(path, OUTPUT_KIND, page.encode(errors="backslashreplace"))


def render_report(report: Report, grammar: Grammar, subgrammar: Subgrammar) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ebl_nlg.tools.profile", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "ms": format_milliseconds,
        "ratio": format_ratio,
        "number": "{:,}".format,
        "percent": "{:.0%}".format,
        "basename": os.path.basename,
    }
    script = environment.get_template("search.js").render()
    return environment.get_template("profile.html").render(
        report=report,
        grammar=grammar,
        names=_GENERATOR_NAMES,
        layout=plots,
        by_size=_plot_time_by_size(report.rows),
        coverage=_plot_coverage(report),
        speedup=_plot_speedup(report),
        slowest=sorted(report.rows, key=lambda row: -row.ebl.ms)[:_MAX_SLOWEST_ROWS],
        templates=subgrammar.templates,
        use_counts=Counter(name for row in report.rows for name in row.ebl.templates),
        render_template=render_template,
        tree_style=TREE_STYLE,
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _plot_time_by_size(rows: list[Row]) -> Plot:
    rows_by_size_class: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: row.size):
        rows_by_size_class.setdefault(get_size_class(row.size), []).append(row)
    sample = rows[:: 1 + len(rows) // _MAX_DOTS]
    series = []
    for key, name in _GENERATOR_NAMES.items():
        if getattr(rows[0], key) is not None:
            line = [
                (fmean(row.size for row in group), median(getattr(row, key).ms for row in group))
                for group in rows_by_size_class.values()
            ]
            dots = [(row.size, getattr(row, key).ms) for row in sample]
            series.append(Series(name, key, line, dots))
    times = [ms for item in series for _, ms in (*item.line, *item.dots)]
    return plots.build_plot(
        series,
        plots.build_linear_axis(max(row.size for row in rows)),
        plots.build_logarithmic_axis(times),
    )


def _plot_coverage(report: Report) -> Plot:
    steps = report.by_training
    series = [
        Series(
            "Without the plain chart",
            "ebl",
            [(step.trained_on, 100 * step.coverage) for step in steps],
        ),
        Series(
            "By a whole template",
            "whole",
            [(step.trained_on, 100 * step.hit_rate) for step in steps],
        ),
    ]
    return plots.build_plot(
        series, plots.build_linear_axis(steps[-1].trained_on), plots.build_linear_axis(100, "%")
    )


def _plot_speedup(report: Report) -> Plot:
    line = [(step.trained_on, step.speedup or 0.0) for step in report.by_training]
    y_axis = plots.build_linear_axis(max(speedup for _, speedup in line), "x", min_step=0.5)
    return plots.build_plot(
        [Series("Over the plain chart", "ebl", line)], plots.build_linear_axis(line[-1][0]), y_axis
    )
