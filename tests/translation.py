"""The translation pipeline of the shared data: parse, transfer and generate, as ACE's commands.

The benchmark imports this module too.
"""

import functools
import json
import random
import re
import subprocess
from collections import defaultdict

from tests.reference_answers import are_isomorphic_lists, filter_comparable, unpack_archive

STAGES = ("parse", "transfer", "generate")
STAGE_FLAGS = {"parse": ["-T"], "transfer": [], "generate": ["-e", "--disable-subsumption-test"]}
_END_MARKERS = {"parse": "\n\n", "transfer": "\n", "generate": "\n"}
_VERB_RULE_TYPE = """
dictionary-verb := monotonic_mtr &
  [ INPUT.RELS < [ LBL #label, ARG0 #event, ARG1 #subject, ARG2 #object ] >,
    OUTPUT.RELS < [ LBL #label, ARG0 #event, ARG1 #subject, ARG2 #object ] > ].
"""


def unpack_translation(data_directory, work_directory):
    return unpack_archive(data_directory / "translation.tar.xz", work_directory / "translation")


def read_rows_by_pair(directory):
    """Return the comparable rows of ACE's results, by source and target language."""
    lines = (directory / "answers.jsonl").read_text(encoding="utf-8").splitlines()
    rows_by_pair = defaultdict(list)
    for row in filter_comparable(map(json.loads, lines)):
        rows_by_pair[row["from"], row["to"]].append(row)
    return rows_by_pair


def get_configs(directory, source, target):
    """Return the config of each stage for translating from `source` to `target`."""
    names = (f"grammars/{source}", f"tm/{target}", f"grammars/{target}")
    return [directory / name / "ace" / "config.tdl" for name in names]


def write_dictionary(directory, word_count, copy_count=5):
    """Replace the rules of one transfer grammar with a dictionary of `word_count` source words.

    Half are nouns and half are verbs, and every fifth has an optional second translation. Return
    the config, the number of rules, and `copy_count` copies of each parsed MRS with random words.
    """
    rules = [
        f"{part}{index}{target} := {type_name} & [ "
        f'INPUT.RELS < [ PRED "_s{index}_{part}_rel" ] >, '
        f'OUTPUT.RELS < [ PRED "_{target}{index}_{part}_rel" ] >{flags} ].'
        for index in range(word_count // 2)
        for part, type_name in (("n", "noun_mtr"), ("v", "dictionary-verb"))
        for target, flags in (("u", ", FLAGS.OPTIONAL +"), ("t", ""))[index % 5 > 0 :]
    ]
    grammar_directory = directory / "tm" / "sje"
    (grammar_directory / "acm.mtr").write_text("\n".join(rules), encoding="utf-8")
    with (grammar_directory / "types.tdl").open("a", encoding="utf-8") as stream:
        stream.write(_VERB_RULE_TYPE)
    choose_index = functools.partial(random.Random(0).randrange, word_count // 2)
    inputs = [
        re.sub(r'"_[^"_]+_([nv])_rel"', lambda match: f'"_s{choose_index()}_{match[1]}_rel"', mrs)
        for rows in read_rows_by_pair(directory).values()
        for row in rows
        for mrs in row["parsed"] * copy_count
    ]
    return grammar_directory / "ace" / "config.tdl", len(rules), inputs


def run_stage(command, stage, inputs_by_row):
    """Run `command` on all of `inputs_by_row`, and return the output lines of each row."""
    process = subprocess.run(
        [*command, *STAGE_FLAGS[stage]],
        input="".join(f"{text}\n" for texts in inputs_by_row for text in texts),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    responses = iter(re.findall(rf"((?:.+\n)*){_END_MARKERS[stage]}", process.stdout))
    return [
        [
            line
            for _ in texts
            for line in next(responses).splitlines()
            if not line.startswith(("SENT: ", "SKIP: "))
        ]
        for texts in inputs_by_row
    ]


def find_differences(commands, rows):
    """Run the pipeline of three `commands`, and return (stage, text) for each result not ACE's."""
    outputs, differences = [[row["text"]] for row in rows], []
    for command, stage, key in zip(commands, STAGES, ("parsed", "transferred", "ace"), strict=True):
        outputs = run_stage(command, stage, outputs)
        for row, actual in zip(rows, outputs, strict=True):
            is_equal = (
                sorted(set(actual)) == row[key]
                if stage == "generate"
                else are_isomorphic_lists(actual, row[key])
            )
            differences += [] if is_equal else [(stage, row["text"])]
    return differences
