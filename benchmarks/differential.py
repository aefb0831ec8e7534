"""Loading edited grammars with ebl-nlg and ACE, and comparing their parses and strings.

python benchmarks/differential.py --ace ace --data DATA --matrix DIRECTORY --count 2000

In the outcome `no-results`, ACE gives no result for any input of a task that we decline to start.
Each case is one random edit to one grammar, and depends only on the seed and its index. A case that
is neither `same` nor `ace-rejects` is printed as JSON, and the counts go to standard error.
The exit status is 1 if ACE loads a grammar that ebl-nlg rejects.
"""

import difflib
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import click

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.differential_edits import CONFIG, EDIT_WEIGHTS
from ebl_nlg import EblError, Generator, Parser, load_grammar
from ebl_nlg.grammar.sources import read_sources
from ebl_nlg.tdl.definitions import TYPE

DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
MATRIX_GRAMMARS = ("German", "adj-cop_agr", "case-nom-acc-adp")
MINI_SENTENCES = ("the fox yawn", "the foxs chase the hen", "the foxen yawn", "the yawn fox")
HEAD_TYPES = "head-types.tdl"
SENTENCE_COUNT = 4
TIMEOUT = 3


class BaseGrammar(NamedTuple):
    name: str
    files: dict[str, str]  # The text of each file, by relative path.
    sentences: list[str]
    mrses: list[str]


class Results(NamedTuple):
    reading_counts: list[int] | None  # For each sentence; None if the parser failed to run.
    strings: list[list[str]] | None  # For each MRS; None if the generator failed to run.


class Ace:
    def __init__(self, executable, directory):
        self._executable = executable
        self._image = directory / "grammar.dat"

    def compile_grammar(self, config):
        """Return whether ACE compiles `config`."""
        self._image.unlink(missing_ok=True)
        process = self._run(["-g", config, "-G", self._image], [])
        return process is not None and process.returncode == 0 and self._image.exists()

    def process_lines(self, lines, *flags):
        """Return the lines of output for each input, or None if ACE crashes or times out."""
        process = self._run(["-g", self._image, *flags], lines)
        if process is None or (
            b"NOTE: parsed" not in process.stderr and b"NOTE: generated" not in process.stderr
        ):
            return None
        separator = "\n" if "-e" in flags else "\n\n"
        blocks = re.findall(f"((?:.+\n)*){separator}", process.stdout.decode(errors="replace"))
        return [block.splitlines() for block in blocks] if len(blocks) == len(lines) else None

    def compute_results(self, base):
        parses, strings = self.process_lines(base.sentences), self.process_lines(base.mrses, "-e")
        return Results(
            parses and [sum(line.startswith("[") for line in lines) for lines in parses],
            strings and [sorted(set(lines)) for lines in strings],
        )

    def _run(self, arguments, lines):
        try:
            return subprocess.run(
                [self._executable, *arguments],
                input="".join(f"{line}\n" for line in lines).encode(),
                capture_output=True,
                env=os.environ | {"LC_ALL": "C.UTF-8"},
                timeout=TIMEOUT * 3,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return None


def compute_results(grammar, base):
    """Return our results, and the messages of the errors that prevented any."""
    reading_counts, strings, errors = None, None, []
    try:
        parser = Parser(grammar, timeout=TIMEOUT)
        reading_counts = [len(parser.parse(text, None).readings) for text in base.sentences]
    except EblError as error:
        errors.append(str(error))
    try:
        generator = Generator(grammar, timeout=TIMEOUT)
        strings = [sorted(set(generator.generate(mrs, None).strings)) for mrs in base.mrses]
    except EblError as error:
        errors.append(str(error))
    return Results(reading_counts, strings), errors


def write_files(files, directory):
    shutil.rmtree(directory, ignore_errors=True)
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, "utf-8", "surrogateescape")
    return directory / CONFIG


def find_unused_types(directory, external_names):
    """Return the types that no instance mentions, inherits from or may get by unification."""
    sources, signature = read_sources(directory / CONFIG), load_grammar(directory).context.signature
    types = sources.definitions.pop("type")
    used = {word for words in sources.config.entries.values() for word in words} | external_names
    pending = [definition for group in sources.definitions.values() for definition in group]
    while pending:
        for definition in pending:
            used.update(definition.parents)
            for path, kind, value in definition.constraints:
                introducers = (
                    signature.get_introduction(feature)[0]
                    for feature in signature.resolve_path(path)
                )
                used.update(
                    map(signature.format_type, introducers), [value] if kind == TYPE else []
                )
        type_ids = [signature.type_ids[name] for name in used if name in signature.type_ids]
        glb_ids = set(
            itertools.starmap(signature.compute_glb, itertools.combinations(type_ids, 2))
        ) - {-1}
        used.update(map(signature.format_type, glb_ids))
        pending = [definition for definition in types if definition.name in used]
        types = [definition for definition in types if definition.name not in used]
    return types


def remove_definitions(files, definitions, directory):
    for definition in reversed(definitions):
        name = os.path.relpath(definition.file, directory)
        lines = files[name].split("\n")
        remainder = "\n".join(lines[definition.line - 1 :])
        statement = re.match(
            r'(?:"""[\s\S]*?"""|;.*|[\s\S])*?\.[ \t]*(?:;.*)?$', remainder, re.MULTILINE
        )
        files[name] = "\n".join([*lines[: definition.line - 1], remainder[statement.end() :]])


def reduce_head_types(files, directory):
    """Keep only those of the Matrix's 500 disjunctive head types that another file mentions."""
    signature = load_grammar(directory).context.signature
    pattern = r"\+[a-z]+"
    defined = set(re.findall(pattern, files.pop(HEAD_TYPES)))
    mentioned = defined & set(re.findall(pattern, " ".join(files.values())))
    type_ids = {name: signature.type_ids[name] for name in ["head", *sorted(mentioned)]}
    files[HEAD_TYPES] = ""
    for name in sorted(mentioned):
        parents = [
            other
            for other, type_id in type_ids.items()
            if other != name and signature.subsumes(type_id, type_ids[name])
        ]
        files[HEAD_TYPES] += f"{name} := {' & '.join(parents)}.\n"


def read_base_grammar(directory, sentences, ace, work_directory):
    """Read a grammar; its MRSs are ACE's first readings of `sentences`."""
    files = {
        path.relative_to(directory).as_posix(): path.read_text("utf-8")
        for path in sorted(directory.rglob("*.*"))
        if path.suffix != ".jsonl"
    }
    unused_types = find_unused_types(directory, {"string", *files["semi.vpm"].split()})
    remove_definitions(files, unused_types, directory)  # Both compilers are then much faster.
    reduce_head_types(files, directory)
    if not ace.compile_grammar(write_files(files, work_directory)):
        raise click.ClickException(f"ACE does not compile {directory} without its unused types")
    mrses = [lines[1].partition(" ; ")[0] for lines in ace.process_lines(sentences) if lines[1:]]
    base = BaseGrammar(directory.name, files, list(sentences), mrses)
    if not mrses or compute_results(load_grammar(work_directory), base)[0] != ace.compute_results(
        base
    ):
        raise click.ClickException(
            f"the results for {directory} are empty or differ before any edit"
        )
    return base


def apply_random_edit(rng, base):
    """Return the name of an edit, and the files of `base` after it."""
    while True:
        [edit], files = rng.choices([*EDIT_WEIGHTS], [*EDIT_WEIGHTS.values()]), dict(base.files)
        try:
            edit(rng, files)
        except IndexError:
            continue
        if files != base.files:
            return edit.__name__, files


def compare_grammar(config, base, ace):
    """Return the outcome, and the details that explain it."""
    if not ace.compile_grammar(config):
        return "ace-rejects", {}
    try:
        grammar = load_grammar(config)
    except EblError as error:
        return "we-reject", {"errors": [str(error)]}
    expected, (actual, errors) = ace.compute_results(base), compute_results(grammar, base)
    details = {"ace": expected, "ours": actual, "errors": errors, "warnings": grammar.warnings[:3]}
    if actual == expected:
        return "same", details
    pairs = list(zip(expected, actual, strict=True))
    if any(
        ace_result not in (None, our_result) and (our_result or any(ace_result))
        for ace_result, our_result in pairs
    ):
        return "different", details
    return "ace-crashes" if None in expected else "no-results", details


def describe_edit(old_files, new_files):
    return [
        f"{name}: {line}"
        for name in old_files | new_files
        if old_files.get(name) != new_files.get(name)
        for line in difflib.unified_diff(
            old_files.get(name, "").split("\n"), new_files.get(name, "").split("\n"), n=0
        )
        if not line.startswith(("---", "+++", "@@"))
    ][:6]


@click.command(help=__doc__)
@click.option("--ace", "executable", required=True, help="ACE's executable.")
@click.option("--data", type=DIRECTORY, required=True, help="The shared data directory.")
@click.option("--matrix", type=DIRECTORY, help="The unpacked Matrix set, to use some of it too.")
@click.option("--seed", default=0)
@click.option("--start", default=0, help="The index of the first case.")
@click.option("--count", default=200, help="The number of cases.")
def main(executable, data, matrix, seed, start, count):
    counts = Counter()
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        os.environ["EBL_NLG_CACHE"] = str(directory / "cache")
        ace = Ace(executable, directory)
        inputs = {data / "mistakes" / "grammar": MINI_SENTENCES}
        for name in MATRIX_GRAMMARS if matrix else ():
            rows = map(json.loads, (matrix / name / "parse.jsonl").read_bytes().splitlines())
            inputs[matrix / name] = [row["text"] for row in rows if row["readings"]][
                :SENTENCE_COUNT
            ]
        bases = [
            read_base_grammar(path.resolve(), sentences, ace, directory / path.name)
            for path, sentences in inputs.items()
        ]
        for index in range(start, start + count):
            rng = random.Random(f"{seed} {index}")
            base = rng.choice([bases[0], rng.choice(bases)])
            edit, files = apply_random_edit(rng, base)
            outcome, details = compare_grammar(write_files(files, directory / base.name), base, ace)
            counts[outcome] += 1
            if outcome not in ("same", "ace-rejects"):
                case = {"index": index, "outcome": outcome, "grammar": base.name, "edit": edit}
                print(
                    json.dumps(case | {"diff": describe_edit(base.files, files)} | details),
                    flush=True,
                )
    print(dict(counts), file=sys.stderr)
    sys.exit(counts["we-reject"] > 0)


if __name__ == "__main__":
    main()
