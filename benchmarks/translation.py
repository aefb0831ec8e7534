"""The pipeline of parsing, transfer and generation compared with ACE: results and CPU time.

python benchmarks/translation.py results DATA --ace ace
python benchmarks/translation.py speed DATA --ace ace
python benchmarks/translation.py rules DATA --ace ace

DATA has translation.tar.xz. `rules` compares the transfer step alone on a generated bilingual
dictionary. The times need Linux.
"""

import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.reference_answers import are_isomorphic_lists
from tests.translation import (
    STAGE_FLAGS,
    STAGES,
    find_differences,
    get_configs,
    read_rows_by_pair,
    run_stage,
    unpack_translation,
    write_dictionary,
)

_EBL_NLG_ACE = [sys.executable, "-m", "ebl_nlg.commands.ace.main"]
_LOADING_MRS = '[ LTOP: h0 INDEX: e1 RELS: < [ "no_such_rel" LBL: h0 ARG0: e1 ] > HCONS: < > ]'
_LOADING_INPUTS = {"parse": "qqq", "transfer": _LOADING_MRS, "generate": _LOADING_MRS}


def compile_pipelines(data, ace, work_directory):
    """Yield the rows of each language pair, and for each stage the command of each system."""
    directory = unpack_translation(data, work_directory)
    for pair, rows in read_rows_by_pair(directory).items():
        commands = []
        for stage, config in zip(STAGES, get_configs(directory, *pair), strict=True):
            image = work_directory / f"{stage}.dat"
            subprocess.run([ace, "-g", config, "-G", image], capture_output=True, check=True)
            commands.append({"ACE": [ace, "-g", image], "ebl-nlg": [*_EBL_NLG_ACE, "-g", config]})
        yield rows, commands


def time_stage(command, stage, inputs):
    """Return the CPU seconds of a new process for `inputs`, after it has answered a dummy input."""
    with subprocess.Popen(
        [*command, *STAGE_FLAGS[stage]],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
    ) as process:

        def send_input(text):
            print(text, file=process.stdin, flush=True)
            for _ in range(2 if stage == "parse" else 1):
                while process.stdout.readline().strip():
                    pass

        clock_id = ~process.pid << 3 | 2  # What clock_getcpuclockid(3) returns.
        send_input(_LOADING_INPUTS[stage])
        start_time = time.clock_gettime(clock_id)
        for text in inputs:
            send_input(text)
        return time.clock_gettime(clock_id) - start_time


@click.command()
@click.argument("table", type=click.Choice(["results", "speed", "rules"]))
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--ace", required=True, help="The path of ACE's executable.")
@click.option("--runs", default=3, help="Take the median time of this many processes.")
@click.option("--words", default=5000, help="The number of source words in the dictionary.")
@click.option("--copies", default=1, help="In `speed`, send each input this many times.")
@click.option("--stage", "stages", type=click.Choice(STAGES), multiple=True, default=STAGES)
def main(table, data, ace, runs, words, copies, stages):
    with tempfile.TemporaryDirectory() as work_directory:
        if table == "rules":
            print_dictionary_speed(unpack_translation(data, Path(work_directory)), ace, runs, words)
            return
        pipelines = compile_pipelines(data, ace, Path(work_directory))
        if table == "results":
            print_results(pipelines)
        else:
            print_speed(pipelines, runs, copies, stages)


def print_results(pipelines):
    """Print the rows that differ from ACE's record, for each assignment of systems to stages."""
    for rows, commands in pipelines:
        for systems in itertools.product(("ebl-nlg", "ACE"), repeat=len(STAGES)):
            selected = [choices[system] for choices, system in zip(commands, systems, strict=True)]
            differences = find_differences(selected, rows)
            name = f"{rows[0]['from']} to {rows[0]['to']}, {' | '.join(systems)}"
            print(f"{name}: {len(rows)} rows, {len(differences)} differences", *differences)


def print_speed(pipelines, runs, copy_count, stages):
    totals, pairs = Counter(), []
    for rows, commands in pipelines:
        pairs.append(f"{rows[0]['from']} to {rows[0]['to']}")
        inputs_by_stage = [
            [row["text"] for row in rows],
            *([mrs for row in rows for mrs in row[key]] for key in ("parsed", "transferred")),
        ]
        for stage, choices, inputs in zip(STAGES, commands, inputs_by_stage, strict=True):
            inputs *= copy_count
            for system, command in choices.items() if stage in stages else ():
                seconds = statistics.median(time_stage(command, stage, inputs) for _ in range(runs))
                totals.update({(name, system): seconds for name in (stage, pairs[-1], "total")})
    print("| Part | ACE, ms | ebl-nlg, ms | Ratio |\n|---|---|---|---|")
    for name in (*stages, *pairs, "total"):
        ace, ours = 1000 * totals[name, "ACE"], 1000 * totals[name, "ebl-nlg"]
        print(f"| {name} | {ace:.0f} | {ours:.0f} | {ours / ace:.2f} |")


def print_dictionary_speed(directory, ace, runs, word_count):
    config, rule_count, inputs = write_dictionary(directory, word_count)
    image = directory / "dictionary.dat"
    subprocess.run([ace, "-g", config, "-G", image], capture_output=True, check=True)
    commands = [ace, "-g", image], [*_EBL_NLG_ACE, "-g", config]
    expected, actual = (
        run_stage(command, "transfer", [[mrs] for mrs in inputs]) for command in commands
    )
    equal_count = sum(map(are_isomorphic_lists, actual, expected, strict=True))
    print(f"{rule_count} rules, {len(inputs)} inputs, {sum(map(len, expected))} results")
    print(f"{equal_count} inputs have ACE's results")
    ace_ms, our_ms = (
        1000 * statistics.median(time_stage(command, "transfer", inputs) for _ in range(runs))
        for command in commands
    )
    print(f"ACE {ace_ms:.0f} ms, ebl-nlg {our_ms:.0f} ms, ratio {our_ms / ace_ms:.2f}")


if __name__ == "__main__":
    main()
