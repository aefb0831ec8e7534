"""How often a ranker puts the source's wording first, and its speed compared with ACE's.

\b
    python benchmarks/wording.py --data DATA --ace ace --work DIR

Inputs have no spans, their EPs are shuffled and their variables renumbered. The subgrammars and
rankers are trained by the commands, unless DIR already holds them.
"""

import sys
import tempfile
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.generation_ebl import TRAINING_SECTIONS, train_subgrammar_once
from benchmarks.generation_runs import (
    COMMAND,
    Benchmark,
    format_percentage,
    format_ratio,
    measure_command,
    print_table,
    sum_milliseconds,
)
from benchmarks.wording_inputs import has_wording_choice, normalise_letters, shuffle_mrs
from ebl_nlg import Generator, load_grammar, load_ranker, load_subgrammar
from ebl_nlg.api.derivation_features import build_candidates
from ebl_nlg.ranking import Example, evaluate
from tests.reference_answers import (
    filter_by_status,
    get_erg_config,
    read_set,
)

TARGETS = {"vm31": ("82%", "86%", "20x"), "ecpa": ("78%", "", "")}
DIRECTORY = click.Path(file_okay=False, resolve_path=True, path_type=Path)


def train_ranker_once(benchmark, name, texts):
    path = benchmark.work_directory / f"{name}.ranker"
    if not path.exists():
        corpora = [
            benchmark.data_directory / "erg" / "treebanks" / section
            for section in TRAINING_SECTIONS[name]
        ]
        options = ["-s", train_subgrammar_once(benchmark, name), "-o", path]
        options += [f"--text={text}" for text in texts]
        usage = measure_command([*COMMAND, "ranker", "train", *corpora, *options])
        print_table(["Training a ranker", "CPU s", "peak MB"], [[name, usage.cpu, usage.megabytes]])
    return path


def read_wording_rows(benchmark, name):
    """Return the rows for which ACE has several wordings, one of which is the source sentence."""
    rows = filter(
        has_wording_choice, read_set(name, benchmark.data_directory, benchmark.work_directory)
    )
    return [row | {"mrs": shuffle_mrs(row["mrs"])} for row in rows]


def report_all_strings(benchmark, name, subgrammar, ranker):
    generator = Generator(
        load_grammar(get_erg_config(benchmark.data_directory)),
        subgrammar,
        timeout=benchmark.timeout,
    )
    rows, examples = read_wording_rows(benchmark, name), []
    for row in rows:
        result = generator.generate(row["mrs"], None)
        candidates = build_candidates(result.strings, result.derivations)
        examples.append(Example(row["text"], candidates, row.get("context", ())))
    target = f"target {TARGETS[name][0]}" if subgrammar else "no subgrammar"
    print(f"\n{name}: {len(rows)} rows, among all of the chart's strings ({target})\n")
    print(evaluate(ranker, examples), flush=True)


def report_first_string(benchmark, name, subgrammar, ranker):
    rows = read_wording_rows(benchmark, name)
    sample = filter_by_status(
        read_set(name, benchmark.data_directory, benchmark.work_directory), "ok"
    )[:: benchmark.step]
    ace_ms = float(sum(benchmark.time_ace(sample, 1)))
    lines = []
    for label, selected_subgrammar, selected_ranker, has_context in (
        ("plain chart", None, None, False),
        ("subgrammar", subgrammar, None, False),
        ("subgrammar and ranker, no context", subgrammar, ranker, False),
        ("subgrammar and ranker", subgrammar, ranker, True),
    ):
        runs, timed_runs = (
            benchmark.run_generator(
                [row if has_context else row | {"context": ()} for row in selected_rows],
                1,
                selected_subgrammar,
                ranker=selected_ranker,
            )
            for selected_rows in (rows, sample)
        )
        match_count = sum(
            normalise_letters("".join(run.strings)) == normalise_letters(run.row["text"])
            for run in runs
        )
        our_ms = float(sum_milliseconds(timed_runs))
        time_cells = [len(sample), our_ms, ace_ms, format_ratio(ace_ms, our_ms)]
        lines.append([label, len(rows), format_percentage(match_count, len(rows)), *time_cells])
    lines.append(["target", "", TARGETS[name][1], "", "", "", TARGETS[name][2]])
    header = ["rows", "source first", "rows timed", "ms", "ACE ms", "over ACE"]
    print_table([f"One string on {name}", *header], lines)


def report_without_subgrammar(benchmark, name, _subgrammar, ranker):
    report_all_strings(benchmark, name, None, ranker)


TABLES = {
    "all": report_all_strings,
    "first": report_first_string,
    "plain": report_without_subgrammar,
}


@click.command(help=__doc__)
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
@click.option(
    "--data",
    "data_directory",
    type=DIRECTORY,
    required=True,
    help="The grammar, treebanks and ACE's results.",
)
@click.option("--ace", metavar="PATH", help="ACE's executable. Without it, its columns are empty.")
@click.option("--set", "sets", multiple=True, type=click.Choice(list(TRAINING_SECTIONS)))
@click.option("--text", "texts", multiple=True, help="More text for `ranker train`.")
@click.option("-k", "step", default=10, show_default=True, help="Time every k-th realised row.")
@click.option("--timeout", default=60.0, show_default=True, help="Our timeout in seconds.")
@click.option(
    "--work",
    "work_directory",
    type=DIRECTORY,
    help="Keep ACE's image, the subgrammars and rankers here.",
)
def main(tables, data_directory, ace, sets, texts, step, timeout, work_directory):
    print("CPU time on one core, without loading. ERG 2025 with a stand-in lexicon.")
    with tempfile.TemporaryDirectory() as temporary_directory:
        work_directory = work_directory or Path(temporary_directory)
        work_directory.mkdir(parents=True, exist_ok=True)
        benchmark = Benchmark(
            data_directory, work_directory, ace, sets, step, timeout, ("training",), 0
        )
        for name in sets or TRAINING_SECTIONS:
            subgrammar = load_subgrammar(train_subgrammar_once(benchmark, name))
            ranker = load_ranker(train_ranker_once(benchmark, name, texts))
            for table in tables or TABLES:
                TABLES[table](benchmark, name, subgrammar, ranker)


if __name__ == "__main__":
    main()
