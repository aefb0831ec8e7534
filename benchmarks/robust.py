"""Measure `robust` mode on the gold MRSs of treebanks: coverage, BLEU, time and faithfulness.

    python benchmarks/robust.py -g erg/ace/config.tdl -s general.ebl treebanks/ws212 treebanks/wsj20

Inputs have no spans, and their EPs and variables are shuffled. References have no markup.
"""

import argparse
import functools
import json
import os
import re
import resource
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import sacrebleu
from faithfulness import print_dropped_words, print_reparsing
from wording_inputs import shuffle_mrs

import ebl_nlg
from ebl_nlg.corpus import read_corpus
from ebl_nlg.export.generation_records import format_derivations
from ebl_nlg.semantics import simplemrs

TIMEOUT = 2  # In CPU seconds. A string that takes longer does not count.
WALL_TIMEOUT = 30  # The generator's own timeout, which a busy machine would shorten.
SIZE_CLASSES = ((1, 9), (10, 16), (17, 23), (24, 34), (35, 45), (46, 128))
# The innermost span of WikiWoods markup: its text, and any arguments after a broken bar.
MARKUP = re.compile(r"⌊(.)([^⌊⌋¦]*?)(?:¦[^⌊⌋]*?)?\1?⌋")


def remove_markup(text):
    while (stripped := MARKUP.sub(r"\2", text)) != text:
        text = stripped
    return " ".join(re.sub(r"⌊.|.⌋", "", text).split())


def read_inputs(profiles, stride):
    items = [item for path in profiles for item in read_corpus(path) if item.mrs and item.text]
    return [(shuffle_mrs(item.mrs), remove_markup(item.text)) for item in items[::stride]]


def generate_rows(generator, inputs):
    for mrs, reference in inputs:
        start_time = time.process_time()
        result = generator.generate(mrs)
        cpu_time = time.process_time() - start_time
        yield {
            "ms": 1000 * cpu_time,
            "ep_count": len(simplemrs.decode(mrs).predications),
            "string": "".join(result.strings[:1]) if cpu_time <= TIMEOUT else "",
            "reference": reference,
            "route": result.route,
            "relaxations": result.relaxations,
            "reason": result.reason,
            "mrs": mrs,
            "derivation": "".join(format_derivations(result, generator)[:1]),
        }


def generate_ace_rows(ace, config, roots, inputs):
    """Yield ACE's first string for each input. Its CPU time includes its start-up.

    ACE's own timeout is in wall time, which a busy machine shortens. So ACE runs without one, and a
    string counts if it took at most `TIMEOUT` of CPU time.
    """
    limit_cpu_time = functools.partial(resource.setrlimit, resource.RLIMIT_CPU, (TIMEOUT, TIMEOUT))
    with tempfile.TemporaryDirectory() as directory:
        image = Path(directory, "grammar.dat")
        subprocess.run([ace, "-g", config, "-G", image], check=True, capture_output=True)
        for mrs, reference in inputs:
            start_time = sum(os.times()[2:4])
            output = subprocess.run(
                [ace, "-g", image, "-e", "-1", "-r", roots],
                input=mrs,
                text=True,
                capture_output=True,
                check=False,
                preexec_fn=limit_cpu_time,
            )
            yield {
                "ms": 1000 * (sum(os.times()[2:4]) - start_time),
                "string": output.stdout.strip().partition("\n")[0],
                "reference": reference,
                "route": "chart",
            }


def print_summary(name, rows):
    def format_share(condition):
        return f"{100 * sum(map(bool, map(condition, rows))) / len(rows):.1f}%"

    strings, references = ([row[key] for row in rows] for key in ("string", "reference"))
    print(
        f"{name}: {len(rows)} inputs",
        f"with a string {format_share(lambda row: row['string'])}",
        f"one derivation {format_share(lambda row: row['string'] and row['route'] != 'fragments')}",
        f"BLEU {sacrebleu.corpus_bleu(strings, [references]).score:.1f}",
        f"exact match {format_share(lambda row: row['string'] == row['reference'])}",
        f"mean CPU time {statistics.fmean(row['ms'] for row in rows):.0f} ms",
        sep="; ",
    )


def print_details(rows):
    for low, high in SIZE_CLASSES:
        if selected := [row for row in rows if low <= row["ep_count"] <= high]:
            print_summary(f"  {low} to {high} EPs", selected)
    kinds = Counter(
        kind
        for row in rows
        for kind in {relaxation.partition(":")[0] for relaxation in row["relaxations"]} or {"none"}
    )
    print("Inputs by relaxation:", ", ".join(f"{kind} {n}" for kind, n in kinds.most_common()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("profiles", nargs="+")
    parser.add_argument("-g", "--grammar", required=True)
    parser.add_argument("-s", "--subgrammar")
    parser.add_argument("--mode", default="robust")
    parser.add_argument("--stride", type=int, default=1, help="Use every Nth input.")
    parser.add_argument("--reparse", type=int, default=0, help="Parse this many relaxed strings.")
    parser.add_argument("--ace", help="The path of ACE, to run it on the same inputs.")
    parser.add_argument("--ace-stride", type=int, default=1)
    parser.add_argument("--output", type=Path, help="Write a JSON line for each input.")
    arguments = parser.parse_args()
    grammar = ebl_nlg.load_grammar(arguments.grammar)
    subgrammar = arguments.subgrammar and ebl_nlg.load_subgrammar(arguments.subgrammar)
    generator = ebl_nlg.Generator(
        grammar, subgrammar, mode=arguments.mode, invent_words=True, timeout=WALL_TIMEOUT
    )
    inputs = read_inputs(arguments.profiles, arguments.stride)
    rows = list(generate_rows(generator, inputs))
    if arguments.output:
        arguments.output.write_text("".join(json.dumps(row) + "\n" for row in rows))
    print_summary(arguments.mode, rows)
    print_details(rows)
    print_dropped_words(rows)
    if arguments.reparse:
        print_reparsing(grammar, subgrammar, rows, arguments.reparse)
    if arguments.ace:
        roots = " ".join(grammar.config.get_words("parsing-roots"))
        sample = inputs[:: arguments.ace_stride]
        print_summary(
            "ACE", list(generate_ace_rows(arguments.ace, arguments.grammar, roots, sample))
        )
        print_summary(f"{arguments.mode}, ACE's inputs", rows[:: arguments.ace_stride])


if __name__ == "__main__":
    main()
