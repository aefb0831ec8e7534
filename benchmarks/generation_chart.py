"""Chart generation compared with ACE: strings, time and operation counts."""

from benchmarks.generation_runs import (
    COUNTS,
    format_percentage,
    format_ratio,
    print_table,
    sum_milliseconds,
)
from ebl_nlg.semantics.simplemrs import decode
from ebl_nlg.tools.profile.report import SIZES, get_size_class
from tests.reference_answers import filter_by_status, filter_comparable, matches_ace_strings

_MIN_AGREEMENT = {"INDRA": "98%", "abui": "98%"}


def report_agreement(benchmark):
    lines = []
    for name in benchmark.sets:
        runs = benchmark.run_generator(filter_comparable(benchmark.read_rows(name)), None)
        compared = [run for run in runs if not run.is_beyond_ace]
        different = [run for run in compared if not matches_ace_strings(run.row, run.strings)]
        for run in different[: benchmark.max_differences]:
            expected, actual = set(run.row["ace"] or ()), set(run.strings)
            print(f"{run.row['name']} ({run.status}): {run.row['text']}")
            print(f"  missing {sorted(expected - actual)[:3]}")
            print(f"  extra {sorted(actual - expected)[:3]}")
        same_count, exempt_count = len(compared) - len(different), len(runs) - len(compared)
        target = _MIN_AGREEMENT.get(name, "99%")
        lines.append(
            [
                name,
                len(compared),
                same_count,
                format_percentage(same_count, len(compared)),
                target,
                exempt_count,
            ]
        )
    print_table(
        ["Same strings as ACE", "rows", "same", "share", "target", "only by additions"], lines
    )


def report_all_strings(benchmark):
    _report_speed(benchmark, None, "Chart, all strings")


def report_first_string(benchmark):
    _report_speed(benchmark, 1, "Chart, one string")


def _report_speed(benchmark, n, title):
    lines, sizes = [], []
    for name in benchmark.sets:
        rows = filter_by_status(benchmark.read_rows(name), "ok")
        runs, ace_times = benchmark.run_generator(rows, n), benchmark.time_ace(rows, n)
        failure_count = sum(run.status != "ok" for run in runs)
        total_ms = sum_milliseconds(runs)
        lines.append(
            [
                name,
                len(rows),
                failure_count,
                total_ms,
                sum(ace_times),
                format_ratio(sum(ace_times), total_ms),
                "" if n is None else "15x" if name == "vm31" else "4x",
            ]
        )
        sizes.append([name, *format_speedups_by_size(runs, ace_times)])
    print_table([title, "rows", "not ok", "our ms", "ACE ms", "speed-up", "target"], lines)
    print_table(["Speed-up (rows) by EPs", *SIZES], sizes)


def format_speedups_by_size(runs, ace_times):
    sizes = [get_size_class(len(decode(run.row["mrs"]).predications)) for run in runs]
    for size in SIZES:
        indices = [index for index, size_class in enumerate(sizes) if size_class == size]
        speedup = format_ratio(
            sum(ace_times[index] for index in indices), sum(runs[index].ms for index in indices)
        )
        yield f"{speedup} ({len(indices)})" if indices else "-"


def report_operation_counts(benchmark):
    lines = []
    for name in benchmark.sets:
        rows = filter_by_status(benchmark.read_rows(name), "ok")
        benchmark.run_generator(rows, None)
        ace_counts = benchmark.collect_ace_counts(rows)
        cells = [
            f"{benchmark.counts[counter_name]:,} / {ace_counts[counter_name]:,}"
            for counter_name in COUNTS
        ]
        lines.append([name, len(rows), *cells])
    print_table(["Work for all strings, ours / ACE's", "rows", *COUNTS], lines)
