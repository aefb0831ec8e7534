"""Measure the accuracy and speed of `explain --sentences` on the Matrix set.

    python benchmarks/explain_sentences.py DATA [ungrammatical] [broken] --step 8 --offset 4

ungrammatical: the sentences for which ACE has no reading.
broken: sentences that parse, after a random edit of one definition that leaves them no reading.

A cause is specific if the first finding names a lost token, or a rule or root with either the
order that it needs or a clash whose two values both have a definition. It is confirmed if it alone
excludes every reading, or if the sentence has an analysis without it. Times are CPU times, and
include reading the TDL for a grammar's first clash, but not loading the grammar.
"""

import argparse
import contextlib
import json
import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.explain import format_durations, time_explanation
from benchmarks.explain_edits import KINDS, EditProposer, TextEdit
from ebl_nlg import EblError, Parser, SentenceExplainer, load_grammar
from tests.reference_answers import read_parse_rows, unpack_matrix_grammars

PARTS = ("ungrammatical", "broken")
_MAX_SENTENCES = 12
_MAX_PROPOSALS = 200
_MAX_COMPILATIONS = 8  # For each grammar and kind of edit.


class Scores:
    def __init__(self):
        self.counts = Counter()
        self.durations = []

    def add(self, duration, **outcomes):
        self.durations.append(duration)
        self.counts.update({name: int(outcome) for name, outcome in outcomes.items()})

    def __str__(self):
        total = len(self.durations)
        shares = (
            f"{name.replace('_', ' ')} {count} ({count / total:.0%})"
            for name, count in self.counts.items()
        )
        return f"{total} sentences: {', '.join(shares)}; {format_durations(self.durations)}"


def assess_cause(explanation):
    finding = explanation.findings[0]
    values = [value for clash in finding.clashes for value in (clash.expected, clash.actual)]
    is_specific = (
        all(value.origins for value in values)
        if finding.sign
        else finding.stage in ("tokenising", "lexicon")
    )
    return {"specific": is_specific, "and_confirmed": is_specific and finding.confirmed}


def list_named_definitions(text):
    return set(re.findall(r"(\S+) \([^()]+:\d+\)", text))


def measure_ungrammatical(directories, options):
    scores = Scores()
    for directory in directories:
        rows = [row for row in read_parse_rows(directory / "parse.jsonl") if not row["readings"]]
        explainer = SentenceExplainer(load_grammar(directory), timeout=options.timeout)
        for row in rows:
            explanation, duration = time_explanation(explainer, row["text"])
            if explanation.status != "ok":
                outcomes = assess_cause(explanation)
                scores.add(duration, **outcomes)
                if options.verbose and not all(outcomes.values()):
                    print(f"-- {directory.name} {row['text']} {duration:.2f} s\n{explanation}")
    print(f"ungrammatical: {scores}")


def find_breaking_edits(directory, seed):
    """Yield up to one edit of each kind, with a sentence that it leaves without a reading."""
    rng, grammar = random.Random(f"{seed} {directory.name}"), load_grammar(directory)
    proposer, parser = EditProposer(grammar, rng), Parser(grammar)
    texts = [row["text"] for row in read_parse_rows(directory / "parse.jsonl") if row["readings"]]
    texts = rng.sample(texts, min(len(texts), _MAX_SENTENCES))
    for kind in KINDS if texts else ():
        edits = {}
        for text in rng.choices(texts, k=_MAX_PROPOSALS):
            for reading in parser.parse(text).readings if len(edits) < _MAX_COMPILATIONS else ():
                if edit := proposer.propose_edit(kind, reading):
                    edits[edit] = None
        for edit in edits:
            with apply_edit(directory, edit), contextlib.suppress(EblError):
                edited = load_grammar(directory)
                edited_parser = Parser(edited, timeout=1)
                lost = [text for text in texts if edited_parser.parse(text).status == "none"]
                if lost and len(edited.warnings) == len(grammar.warnings):
                    yield edit, rng.choice(lost)
                    break


def load_breaking_edits(directory, seed):
    """Return the result of `find_breaking_edits`, stored in `directory` since it is slow."""
    path = directory / f"edits-{seed}.json"
    if not path.exists():
        path.write_text(json.dumps(list(find_breaking_edits(directory, seed))))
    return [(TextEdit(*fields), text) for fields, text in json.loads(path.read_text())]


@contextlib.contextmanager
def apply_edit(directory, edit):
    path = directory / edit.file_name
    original = path.read_text("utf-8")
    path.write_text(edit.apply(original), "utf-8")
    try:
        yield
    finally:
        path.write_text(original, "utf-8")


def measure_broken(directories, options):
    scores, named_counts = defaultdict(Scores), []
    for source in directories:
        directory = shutil.copytree(
            source, options.work / "edited" / source.name, dirs_exist_ok=True
        )
        for edit, text in load_breaking_edits(directory, options.seed):
            with apply_edit(directory, edit):
                explainer = SentenceExplainer(load_grammar(directory), timeout=options.timeout)
                explanation, duration = time_explanation(explainer, text)
            named = list_named_definitions(str(explanation))
            named_first = list_named_definitions(str(explanation).partition("\nor ")[0])
            named_counts.append(len(named))
            outcomes = assess_cause(explanation)
            outcomes |= {"named": edit.name in named, "named_first": edit.name in named_first}
            for label in ("broken", f"  {edit.kind}"):
                scores[label].add(duration, **outcomes)
            if options.verbose and not outcomes["named_first"]:
                print(f"-- {source.name} {text} {duration:.2f} s {edit}\n{explanation}", flush=True)
    for label, label_scores in scores.items():
        print(f"{label}: {label_scores}")
    print(
        f"  an explanation names {sum(named_counts) / len(named_counts):.1f} definitions on average"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--work", type=Path, help="the directory for the unpacked Matrix set")
    parser.add_argument("--step", type=int, default=1, help="take every n-th grammar")
    parser.add_argument("--offset", type=int, default=0, help="the index of the first grammar")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=20)
    parser.add_argument("-v", "--verbose", action="store_true", help="show each miss")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        options.work = options.work or Path(directory)
        directories = unpack_matrix_grammars(options.data, options.work)
        for part in options.parts:
            measure = measure_broken if part == "broken" else measure_ungrammatical
            measure(directories[options.offset :: options.step], options)


if __name__ == "__main__":
    main()
