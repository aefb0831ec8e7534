"""Generation compared with ACE: all tables of speed and agreement, from one run.

\b
    python benchmarks/generation.py --data DATA --ace ace
    python benchmarks/generation.py --data DATA --ace ace --sets vm31 -k 10 ebl wording

Without TABLES it prints them all. ERG figures are for ERG 2025 with a stand-in lexicon.
"""

import sys
import tempfile
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import generation_chart, generation_ebl, generation_interfaces, generation_scale
from benchmarks.generation_runs import Benchmark
from ebl_nlg.commands.options import split_names
from tests.reference_answers import SETS

TABLES = {
    "agreement": generation_chart.report_agreement,
    "all": generation_chart.report_all_strings,
    "first": generation_chart.report_first_string,
    "counts": generation_chart.report_operation_counts,
    "ebl": generation_ebl.report_speed,
    "small": generation_ebl.report_small_corpora,
    "hard": generation_ebl.report_hard_inputs,
    "strict": generation_ebl.report_strict_coverage,
    "wording": generation_ebl.report_wording,
    "retrieval": generation_ebl.report_retrieval,
    "start": generation_ebl.report_startup,
    "bundled": generation_ebl.report_bundled_grammar,
    "loading": generation_scale.report_loading,
    "memory": generation_scale.report_memory,
    "jobs": generation_scale.report_jobs,
    "stream": generation_scale.report_streaming,
    "interfaces": generation_interfaces.report_interfaces,
}
DIRECTORY = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
@click.option(
    "--data",
    "data_directory",
    type=DIRECTORY,
    required=True,
    help="The grammars, treebanks and ACE's results.",
)
@click.option("--ace", metavar="PATH", help="ACE's executable. Without it, its columns are empty.")
@click.option("--sets", multiple=True, callback=split_names, help=f"Some of: {' '.join(SETS)}.")
@click.option("-k", "step", default=1, help="Take every k-th row, or Matrix grammar.")
@click.option("--timeout", default=10.0, show_default=True, help="Our timeout in seconds.")
@click.option(
    "--work",
    "work_directory",
    type=DIRECTORY,
    help="Store ACE's images, its times and the subgrammars here.",
)
@click.option(
    "--reuse",
    type=click.Choice(["ace", "training"]),
    multiple=True,
    help="While tuning, take ACE's times or the subgrammars from an earlier run with this --work.",
)
@click.option(
    "--show",
    "max_differences",
    default=0,
    help="List up to this many rows of a set that differ from ACE.",
)
def main(tables, data_directory, ace, sets, step, timeout, work_directory, reuse, max_differences):
    if unknown := set(sets) - set(SETS):
        raise click.UsageError(f"there is no set named {', '.join(sorted(unknown))}")
    print("CPU time on one core; without loading, unless a table states otherwise.")
    print("ERG 2025 with a stand-in lexicon.")
    if step > 1 or reuse:
        print(
            f"A sample of 1 in {step}. Taken from an earlier run: {', '.join(reuse) or 'nothing'}."
        )
    with tempfile.TemporaryDirectory() as temporary_directory:
        work_directory = work_directory or Path(temporary_directory)
        work_directory.mkdir(parents=True, exist_ok=True)
        benchmark = Benchmark(
            data_directory, work_directory, ace, sets or SETS, step, timeout, reuse, max_differences
        )
        for name in tables or TABLES:
            TABLES[name](benchmark)


if __name__ == "__main__":
    main()
