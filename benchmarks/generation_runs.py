"""Timing ebl-nlg and ACE on rows of inputs, in CPU time with input and output included."""

import contextlib
import gc
import hashlib
import itertools
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import attrs

from ebl_nlg import Generator, load_grammar, read_items
from ebl_nlg.tools.profile.ace import WARM_UP, AceProcess, compile_with_ace
from ebl_nlg.tools.profile.text import format_table
from tests.reference_answers import is_beyond_ace, read_set

COMMAND = [sys.executable, str(Path(__file__).resolve().parents[1] / "cli.py")]
COUNTS = ("unifications", "copies", "passive edges", "active edges")

# A child's peak memory starts from its parent's, so a small intermediate process starts it.
_MEASURING_SCRIPT = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status) not in (0, 1))
"""


class Run(NamedTuple):
    row: dict
    ms: float
    status: str
    strings: list
    route: str
    phases: dict
    is_beyond_ace: bool


class CommandUsage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


@attrs.define
class Benchmark:
    data_directory: Path
    work_directory: Path
    ace_path: str | None
    sets: tuple
    step: int
    timeout: float
    reuses: tuple
    max_differences: int
    counts: Counter = attrs.Factory(Counter)  # From the latest `run_generator` call.

    def read_rows(self, name):
        return read_set(name, self.data_directory, self.work_directory, self.step)

    def select_sets(self, names):
        return [name for name in names if name in self.sets]

    def run_generator(self, rows, n, subgrammar=None, **settings):
        """Return a `Run` for each of `rows`, using new generators with empty caches."""
        self.counts, runs = Counter(), []
        # Keep garbage collection of this script's own rows out of the measured time.
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        for config, group in _group_by_grammar(rows):
            generator = Generator(
                load_grammar(config), subgrammar, **{"timeout": self.timeout} | settings
            )
            generator.generate(WARM_UP)
            before = _read_operation_counts(generator)
            runs += self._time_rows(generator, group, n)
            self.counts += _read_operation_counts(generator) - before
        return runs

    def _time_rows(self, generator, rows, n):
        items = read_items(self.write_inputs(rows))
        with open(os.devnull, "w", encoding="utf-8") as sink:
            for row in rows:
                start = time.thread_time()
                result = generator.generate(next(items).mrs, n, context=row.get("context", ()))
                sink.write("\n".join(result.strings) + "\n")
                ms = 1000 * (time.thread_time() - start)
                fields = result.status, result.strings, result.route, result.phases
                yield Run(row, ms, *fields, is_beyond_ace(row, result))

    def write_inputs(self, rows):
        path = self.work_directory / f"inputs-{os.getpid()}.mrs"
        path.write_text("".join(f"{row['mrs']}\n" for row in rows), encoding="utf-8")
        return path

    def time_ace(self, rows, n):
        """Return ACE's milliseconds for each of `rows`, or NaN if `ace_path` is None."""
        if self.ace_path is None:
            return [float("nan")] * len(rows)
        return self._measure_with_ace(
            rows, ["-1"] * (n == 1), lambda ace, mrs: ace.generate(mrs).ms
        )

    def collect_ace_counts(self, rows):
        """Sum ACE's operation counts. This pass is untimed: ACE also prints trees and MRSs."""
        if self.ace_path is None:
            return Counter()
        return sum(
            map(Counter, self._measure_with_ace(rows, ["--tsdb-stdout"], _measure_ace_counts)),
            Counter(),
        )

    def _measure_with_ace(self, rows, arguments, measure):
        cache_key = repr(([row["name"] for row in rows], arguments))
        cache_path = self.work_directory / f"ace-{_compute_digest(cache_key)}.json"
        if "ace" in self.reuses and cache_path.exists():
            return json.loads(cache_path.read_text())
        measurements = []
        for config, group in _group_by_grammar(rows):
            with contextlib.closing(
                AceProcess(self.ace_path, self.compile_ace_image(config), arguments)
            ) as ace:
                measurements += [measure(ace, row["mrs"]) for row in group]
        cache_path.write_text(json.dumps(measurements))
        return measurements

    def compile_ace_image(self, config):
        image = self.work_directory / f"{_compute_digest(load_grammar(config).fingerprint)}.dat"
        if not image.exists():
            compile_with_ace(self.ace_path, str(config), str(image))
        return str(image)


def _measure_ace_counts(ace, mrs):
    """Return ACE's counts for `mrs`. Its unification and copy counters are cumulative."""
    if not ace.last_line:
        ace.generate(WARM_UP)
    before = _parse_counts(ace.last_line)
    ace.generate(mrs)
    after = _parse_counts(ace.last_line)
    counts = [after[key] - before[key] for key in ("unifications", "copies")]
    return dict(zip(COUNTS, (*counts, after["pedges"], after["aedges"]), strict=True))


def _parse_counts(line):
    pairs = re.findall(r"\(:(pedges|aedges|copies|unifications) \. (-?\d+)\)", line)
    return {key: int(value) for key, value in pairs}


def _group_by_grammar(rows):
    groups = itertools.groupby(rows, lambda row: row["config"])
    return [(config, list(group)) for config, group in groups]


def _read_operation_counts(generator):
    chart = generator.realiser.chart_counters
    counts = *generator.grammar.get_operation_counts(), chart.passive_count, chart.active_count
    return Counter(dict(zip(COUNTS, counts, strict=True)))


def _compute_digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def measure_command(command, **environment):
    """Run `command`, and return its wall time, CPU time and peak memory."""
    process = subprocess.run(
        [sys.executable, "-c", _MEASURING_SCRIPT, *map(str, command)],
        capture_output=True,
        text=True,
        env=os.environ | {"LC_ALL": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": ""} | environment,
        check=False,
    )
    if process.returncode or "Traceback" in process.stderr:  # A crash also exits with 1.
        raise RuntimeError(f"{command} failed:\n{process.stderr}")
    return CommandUsage(*map(float, process.stdout.split()))


def time_first_string(benchmark, row, *arguments):
    """Return the median wall time of `generate` on `row` alone, with a warm cache."""
    command = [*COMMAND, "generate", benchmark.write_inputs([row]), *arguments]
    return sorted(measure_command(command).wall for _ in range(5))[2]


def sum_milliseconds(runs):
    return sum(run.ms for run in runs)


def format_ratio(numerator, denominator):
    return f"{numerator / denominator:,.2f}x".replace("nanx", "-") if denominator else "-"


def format_percentage(count, total_count):
    return f"{count / total_count:.1%}" if total_count else "-"


def print_table(header, rows):
    def format_cell(value):
        return f"{value:,.1f}".replace("nan", "-") if isinstance(value, float) else str(value)

    if rows:
        print(
            f"\n{format_table([[*map(format_cell, row)] for row in (header, *rows)])}", flush=True
        )
