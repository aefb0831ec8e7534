"""Profiles that PyDelphin fills through `ebl-nlg-ace` and through ACE, compared item by item.

python benchmarks/profiles.py DATA --ace ace --step 25

DATA has matrix.tar.xz and the ERG's treebanks, whose schema the profiles use. Each grammar's
sentences are parsed, and both systems then generate from the first of ACE's readings. A sentence
is omitted if ACE takes over a second on it.
"""

import functools
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import click
from delphin import commands, itsdb

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.isomorphism import MrsGraph
from tests.reference_answers import (
    read_parse_rows,
    unpack_matrix_grammars,
)

_NODE_HEADER = re.compile(r"\(\d+ (\S+) \S+")  # The id, the name and the score.
_TASKS = ("parse", "generate")
_SELECTION_TIMEOUT = 1
_TIMEOUT = 60


def fill_profiles(executable, config, texts, schema, directory, source, timeout):
    """Parse `texts` and generate from the parses in `source`, into profiles in `directory`."""
    directory.mkdir()
    image, sentences = directory / "grammar.dat", directory / "sentences.txt"
    subprocess.run([executable, "-g", config, "-G", image], capture_output=True, check=True)
    sentences.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    with open(os.devnull, "w", encoding="utf-8") as null:
        process = functools.partial(
            commands.process, image, executable=executable, report_progress=False, stderr=null
        )
        commands.mkprof(directory / "parse", source=sentences, schema=schema, quiet=True)
        process(directory / "parse", options=["--timeout", str(timeout)])
        commands.mkprof(directory / "generate", source=source, quiet=True)
        options = ["--timeout", str(timeout)]
        process(directory / "generate", source, generate=True, result_id=0, options=options)


def select_texts(ace, grammar_directory, schema, directory):
    """Return the sentences of a grammar on which ACE does not time out, and how many others."""
    texts = [row["text"] for row in read_parse_rows(grammar_directory / "parse.jsonl")]
    config, source = grammar_directory / "ace" / "config.tdl", directory / "parse"
    fill_profiles(ace, config, texts, schema, directory, source, _SELECTION_TIMEOUT)
    slow_ids = {
        row["i-id"]
        for task in _TASKS
        for row in itsdb.TestSuite(directory / task)["parse"]
        if "timeout" in (row["error"] or "")
    }
    return [
        row["i-input"] for row in itsdb.TestSuite(source)["item"] if row["i-id"] not in slow_ids
    ], len(slow_ids)


def read_results(path):
    """Return each item's bag of results, without node ids, scores and the case of node names."""
    profile, results = itsdb.TestSuite(path), defaultdict(Counter)
    item_ids = {row["parse-id"]: row["i-id"] for row in profile["parse"]}
    for row in profile["result"]:
        tree = _NODE_HEADER.sub(lambda match: f"({match[1].lower()}", row["derivation"])
        results[item_ids[row["parse-id"]]][row["surface"], tree, MrsGraph(to_mrs(row["mrs"]))] += 1
    return results


def compare_profiles(actual_path, expected_path, name):
    """Yield the name of a count for each item, and for each test that the item passes."""
    actual, expected = read_results(actual_path), read_results(expected_path)
    for row in commands.compare(actual_path, expected_path):
        yield "items with results"
        if row["test"] == row["gold"] == 0:
            yield "same in delphin compare"
        if actual[row["id"]] == expected[row["id"]]:
            yield "same strings, trees and MRSs"
        else:
            print(f"{name} {actual_path.name}: {row}")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--ace", required=True, help="The path of ACE's executable.")
@click.option("--executable", default="ebl-nlg-ace", help="The path of ebl-nlg-ace.")
@click.option("--start", default=0, help="The index of the first grammar.")
@click.option("--step", default=25, help="Use every STEP-th grammar.")
def main(data, ace, executable, start, step):
    schema, counts = data / "erg" / "treebanks" / "mrs" / "relations", defaultdict(Counter)
    omitted_count = 0
    with tempfile.TemporaryDirectory() as work_directory:
        grammar_directories = unpack_matrix_grammars(data, Path(work_directory))[start::step]
        for grammar_directory in grammar_directories:
            with tempfile.TemporaryDirectory() as directory:
                expected, actual = Path(directory, "ace"), Path(directory, "ebl-nlg")
                texts, slow_count = select_texts(
                    ace, grammar_directory, schema, Path(directory, "trial")
                )
                omitted_count += slow_count
                config, source = grammar_directory / "ace" / "config.tdl", expected / "parse"
                for program, output in ((ace, expected), (executable, actual)):
                    fill_profiles(program, config, texts, schema, output, source, _TIMEOUT)
                for task in _TASKS:
                    counts[task].update(
                        compare_profiles(actual / task, expected / task, grammar_directory.name)
                    )
    print(f"{len(grammar_directories)} grammars; {omitted_count} sentences omitted")
    for task, task_counts in counts.items():
        print(task, dict(task_counts))


if __name__ == "__main__":
    main()
