"""Parsing compared with ACE: readings and CPU time.

python benchmarks/parsing.py readings DATA --matrix DIRECTORY
python benchmarks/parsing.py grammars DATA --ace ace --work DIRECTORY
python benchmarks/parsing.py training DATA DIRECTORY
python benchmarks/parsing.py speed DATA --ace ace --image erg.dat --subgrammar DIRECTORY/gold.ebl
"""

import gc
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import attrs
import click

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ebl_nlg import Generator, Parser, Trainer, files, load_grammar, load_subgrammar
from ebl_nlg.corpus import read_corpus, read_sentences
from ebl_nlg.grammar.grammar import get_bundled_config
from ebl_nlg.tools.profile.ace import compile_with_ace
from tests.reference_answers import (
    LARGER_SETS,
    OTHER_GRAMMARS,
    compare_parse_rows,
    compare_with_gold,
    count_round_trips,
    read_parse_rows,
    read_profile_sentences,
    unpack_larger_grammars,
)

DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
WARM_UP = "zzz"  # No lexicon has it, so it only makes a parser finish loading.


def time_ace(ace, image, sentences, *flags):
    """Return ACE's CPU seconds for `sentences`, without its start-up time."""

    def time_process(lines):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            [ace, "-g", image, *flags],
            input="".join(f"{line}\n" for line in lines).encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"LC_ALL": "C.UTF-8"},
            check=False,
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return time_process([WARM_UP, *sentences]) - time_process([WARM_UP])


def time_parser(parser, sentences, n, with_derivations=True):
    """Return the CPU seconds and status counts, including output formatting, as for ACE."""
    parser.parse(WARM_UP)
    gc.collect()
    gc.freeze()  # As the commands do, so that no collection traverses the grammar.
    start, outcomes = time.process_time(), Counter()
    for sentence in sentences:
        result = parser.parse(sentence, n)
        outcomes[result.status, result.route] += 1
        for reading in result.readings:
            reading.simplemrs(), with_derivations and reading.udf()
    seconds = time.process_time() - start
    gc.unfreeze()
    return seconds, {" by ".join(key): count for key, count in outcomes.items()}


def compare_speed(ace, image, config, sentences, is_best_only, run_count):
    """Return the median CPU seconds of ACE and of a newly loaded parser, in alternating runs."""
    n, flags = (1, ["-1", "-T"]) if is_best_only else (None, [])
    runs = [
        (
            time_ace(ace, image, sentences, *flags),
            time_parser(Parser(load_grammar(config)), sentences, n, not is_best_only)[0],
        )
        for _ in range(run_count)
    ]
    return map(statistics.median, zip(*runs, strict=True))


@click.group()
def main():
    pass


@main.command()
@click.argument("data_directory", metavar="DATA", type=DIRECTORY)
@click.option("--matrix", type=DIRECTORY, help="The unpacked Matrix set.")
@click.option("--larger", type=DIRECTORY, help="The unpacked grammars/larger.tar.xz.")
def readings(data_directory, matrix, larger):
    """Compare with ACE's recorded readings."""
    if matrix:
        paths = sorted(matrix.glob("*/parse.jsonl"))
        print(
            "Matrix",
            dict(
                sum(
                    (compare_parse_rows(path.parent, read_parse_rows(path)) for path in paths),
                    Counter(),
                )
            ),
        )
    for path in sorted(larger.glob("*/parse.jsonl")) if larger else ():
        print(path.parent.name, dict(compare_parse_rows(path.parent, read_parse_rows(path))))
    for name, directory in OTHER_GRAMMARS.items():
        rows = read_parse_rows(data_directory / "grammars" / name / "parse.jsonl")
        print(name, dict(compare_parse_rows(data_directory / "grammars" / directory, rows)))
    for name in ("mrs", "csli"):
        print("ERG", name, dict(compare_with_gold(data_directory / "erg", name)))
    suite = read_profile_sentences(data_directory / "erg" / "treebanks" / "mrs")
    print(f"The bundled grammar regenerates {count_round_trips(suite)} of {len(suite)}")


@main.command()
@click.argument("data_directory", metavar="DATA", type=DIRECTORY)
@click.option("--ace", required=True, help="ACE's executable.")
@click.option("--image", required=True, help="The ERG, compiled by ACE.")
@click.option("--subgrammar", required=True, help="Trained on the treebanks vm6 and vm13.")
@click.option("--step", default=10, help="Take every STEPth sentence of vm31.")
@click.option("--csli-step", default=1, help="The same, for csli.")
def speed(data_directory, ace, image, subgrammar, step, csli_step):
    """Time both parsers on the ERG."""
    grammar, treebanks = (
        load_grammar(data_directory / "erg" / "grammar"),
        data_directory / "erg" / "treebanks",
    )
    csli = read_profile_sentences(treebanks / "csli", csli_step)
    vm31 = read_profile_sentences(treebanks / "vm31", step)
    for name, sentences, n in (("csli", csli, None), ("vm31", vm31, 100), ("vm31", vm31, 1)):
        ace_seconds = time_ace(ace, image, sentences, *([f"-n{n}"] if n else []))
        our_seconds, outcomes = time_parser(Parser(grammar), sentences, n)
        ratio = our_seconds / ace_seconds
        print(f"{name}, {n or 'all'}: {our_seconds:.1f} s / ACE {ace_seconds:.1f} s = {ratio:.2f}")
        print(f"  {outcomes}")
    our_seconds, outcomes = time_parser(Parser(grammar, load_subgrammar(subgrammar)), vm31, 1)
    ratio = our_seconds / ace_seconds
    print(f"vm31, 1, with the subgrammar: {our_seconds:.1f} s = {ratio:.2f}\n  {outcomes}")


@main.command()
@click.argument("data_directory", metavar="DATA", type=DIRECTORY)
@click.argument("names", nargs=-1)
@click.option("--ace", required=True, help="ACE's executable.")
@click.option("--work", "work_directory", type=DIRECTORY, required=True, help="For ACE's images.")
@click.option("--runs", "run_count", default=3, help="Report the median of this many runs.")
def grammars(data_directory, names, ace, work_directory, run_count):
    """Time both parsers on the larger grammars, INDRA, Abui and the bundled one, or on NAMES."""
    larger = unpack_larger_grammars(data_directory, work_directory)
    directories = {name: larger / name for name in LARGER_SETS} | {
        name: data_directory / "grammars" / name for name in ("INDRA", "abui")
    }
    print(
        "| Grammar | Sentences | Output | ACE, ms | ebl-nlg, ms | Times ACE |\n" + "|---" * 6 + "|"
    )
    for name in names or [*directories, "bundled"]:
        if name == "bundled":
            config = get_bundled_config()
            corpus = files.get_bundled_directory("corpora") / "corpus.txt"
            sentences = [item.text for item in read_sentences(corpus)]
        else:
            config = directories[name] / "ace" / "config.tdl"
            sentences = [row["text"] for row in read_parse_rows(directories[name] / "parse.jsonl")]
        image = work_directory / f"{name}.dat"
        if name == "bundled" or not image.exists():
            compile_with_ace(ace, str(config), str(image))
        for output, is_best_only in (("Best MRS", True), ("All MRSs and derivations", False)):
            ace_ms, our_ms = (
                1000 * seconds / len(sentences)
                for seconds in compare_speed(ace, image, config, sentences, is_best_only, run_count)
            )
            times = f"{ace_ms:.2f} | {our_ms:.2f} | {ace_ms / our_ms:.1f}"
            print(f"| {name} | {len(sentences)} | {output} | {times} |", flush=True)


@main.command()
@click.argument("data_directory", metavar="DATA", type=DIRECTORY)
@click.argument("directory", type=DIRECTORY)
@click.option("--step", default=1, help="Generate from every STEPth MRS of vm31.")
def training(data_directory, directory, step):
    """Train on gold trees and on unparsed sentences, into DIRECTORY; time generation with each."""
    grammar = load_grammar(data_directory / "erg" / "grammar")
    profiles = [data_directory / "erg" / "treebanks" / name for name in ("vm6", "vm13")]
    gold = [item for profile in profiles for item in read_corpus(profile) if item.mrs]
    unparsed = [attrs.evolve(item, mrs=None, derivation=None) for item in gold]
    rows = map(
        json.loads, (data_directory / "erg" / "answers" / "vm31.jsonl").read_bytes().splitlines()
    )
    mrs_inputs = [row["mrs"] for row in rows if row["status"] == "ok"][::step]
    chart_seconds = time_generator(Generator(grammar), mrs_inputs)
    print(f"plain chart: {len(mrs_inputs)} inputs in {chart_seconds:.1f} s")
    for name, items in (("gold", gold), ("unparsed", unparsed)):
        path, start = directory / f"{name}.ebl", time.process_time()
        if not path.exists():
            trainer = Trainer(grammar)
            for item in items:
                trainer.add(item)
            trainer.subgrammar().save(path)
            print(
                f"{name}: {trainer.learned} of {len(items)} in {time.process_time() - start:.0f} s"
            )
        seconds = time_generator(Generator(grammar, load_subgrammar(path)), mrs_inputs)
        print(f"{name}: {seconds:.1f} s, a speed-up of {chart_seconds / seconds:.1f}")


def time_generator(generator, mrs_inputs):
    start = time.process_time()
    for mrs in mrs_inputs:
        generator.generate(mrs)
    return time.process_time() - start


if __name__ == "__main__":
    main()
