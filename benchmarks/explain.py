"""Measure the accuracy and speed of `explain`.

    python benchmarks/explain.py DATA [cases] [mutations] [matrix] [vm31] [ecpa]

cases: the reference error cases, each with the names that its explanation must contain.
mutations: ERG inputs that generate, each made to fail by one random mutation. A hit is a first
finding whose culprits identify that mutation.
matrix, vm31, ecpa: the rows for which ACE has no string. A cause is specific if it is confirmed: it
excludes every string, or correcting it produced a string. Times are CPU times.
"""

import argparse
import itertools
import json
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.explain_mutations import MUTATIONS
from ebl_nlg import Explainer, Generator, load_grammar
from ebl_nlg.semantics import simplemrs
from tests.reference_answers import filter_by_status, get_erg_config, read_set

PARTS = ("cases", "mutations", "matrix", "vm31", "ecpa")


def time_explanation(explainer, mrs_or_text):
    start_time = time.process_time()
    return explainer.explain(mrs_or_text), time.process_time() - start_time


def format_durations(durations):
    return f"median {1000 * statistics.median(durations):.0f} ms, maximum {max(durations):.1f} s"


def measure_cases(options):
    directory = options.data / "mistakes"
    explainer = Explainer(Generator(load_grammar(directory / "grammar")))
    rows = [
        json.loads(line) for line in (directory / "cases.jsonl").read_text("utf-8").splitlines()
    ]
    texts = [str(explainer.explain(row["mrs"])) for row in rows]
    named_count = sum(
        all(name in text for name in row["explain_names"])
        and text.startswith("generates") == bool(row["strings"])
        for row, text in zip(rows, texts, strict=True)
    )
    max_line_count = max(len(text.splitlines()) for text in texts)
    print(f"cases: {named_count} of {len(rows)} named, in at most {max_line_count} lines")


def generate_mutated_inputs(options, generator):
    rng = random.Random(options.seed)
    rows = [row for name in ("vm31", "ecpa") for row in read_set(name, options.data, options.work)]
    rows = filter_by_status(rows, "ok")
    for mutate in itertools.islice(itertools.cycle(MUTATIONS), options.count):
        while True:
            mrs = simplemrs.decode(rng.choice(rows)["mrs"])
            try:
                mutated, culprit_sets = mutate(mrs, rng, generator.grammar)
            except IndexError, ValueError:  # The mutation does not apply to this MRS.
                continue
            text = simplemrs.encode(mutated)
            if generator.generate(text).status in ("none", "error"):
                yield mutate.__name__, text, culprit_sets
                break


def measure_mutations(options):
    generator = Generator(load_grammar(get_erg_config(options.data)), timeout=options.timeout)
    explainer = Explainer(generator, options.timeout)
    hits = Counter()
    totals = Counter()
    durations = []
    fix_count = 0
    for mutation, mrs, culprit_sets in generate_mutated_inputs(options, generator):
        explanation, elapsed = time_explanation(explainer, mrs)
        culprits = {name for finding in explanation.findings[:1] for name in finding.culprits}
        is_hit = any(group <= culprits for group in culprit_sets)
        hits[mutation] += is_hit
        totals[mutation] += 1
        fix_count += explanation.fix is not None
        durations.append(elapsed)
        if options.verbose and not is_hit:
            print(f"-- {mutation} {culprit_sets} {elapsed:.1f} s\n{explanation}", flush=True)
    print(
        f"mutations: {hits.total()} of {totals.total()} named first, {fix_count} fixed; "
        f"{format_durations(durations)}"
    )
    for mutation, total in totals.items():
        print(f"  {mutation.replace('_', ' ')}: {hits[mutation]} of {total}")


def measure_failures(set_name, options):
    rows = filter_by_status(read_set(set_name, options.data, options.work), "none")[:: options.step]
    stages = Counter()
    durations = []
    fragments = Counter()
    for config, group in itertools.groupby(rows, lambda row: row["config"]):
        explainer = Explainer(Generator(load_grammar(config)), options.timeout)
        for row in group:
            explanation, elapsed = time_explanation(explainer, row["mrs"])
            causes = [finding.stage for finding in explanation.findings if finding.confirmed]
            stage = "generates" if explanation.status == "ok" else next(iter(causes), "unconfirmed")
            stages[stage] += 1
            durations.append(elapsed)
            if "frag" in row.get("gold_root", ""):
                fragments["roots" in causes] += 1
            if options.verbose and stage == "unconfirmed":
                print(f"-- {row['name']} {row['text']} {elapsed:.1f} s\n{explanation}", flush=True)
    failure_count = len(rows) - stages["generates"]
    confirmed_count = failure_count - stages["unconfirmed"]
    print(
        f"{set_name}: {confirmed_count} of {failure_count} get a specific cause; "
        f"{format_durations(durations)}"
    )
    print("  " + ", ".join(f"{stage} {count}" for stage, count in stages.most_common()))
    if fragments:
        print(f"  a root is named for {fragments[True]} of {fragments.total()} fragments")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--work", type=Path, help="the directory for the unpacked Matrix set")
    parser.add_argument("--count", type=int, default=200, help="the number of mutated inputs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--step", type=int, default=1, help="take every n-th failing row")
    parser.add_argument("--timeout", type=float, default=20)
    parser.add_argument("-v", "--verbose", action="store_true", help="show each miss")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        options.work = options.work or Path(directory)
        for part in options.parts:
            if part in ("cases", "mutations"):
                (measure_cases if part == "cases" else measure_mutations)(options)
            else:
                measure_failures(part, options)


if __name__ == "__main__":
    main()
