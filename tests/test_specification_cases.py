"""Grammar files that the DELPH-IN specifications allow: each row of specification-cases.jsonl."""

import json
import shutil

from ebl_nlg import Generator, Parser, load_grammar
from tests.grammar_edits import apply_edits


def test_each_specification_case_gives_the_expected_results(shared, tmp_path, subtests):
    lines = (shared / "faults" / "specification-cases.jsonl").read_text("utf-8").splitlines()
    assert lines
    for case in map(json.loads, lines):
        with subtests.test(case["name"]):
            directory = tmp_path / case["name"]
            shutil.copytree(
                shared / "mistakes" / "grammar", directory, copy_function=shutil.copyfile
            )
            apply_edits(directory, case["edits"])
            grammar = load_grammar(directory)
            for row in case["parse"]:
                assert len(Parser(grammar).parse(row["text"], None).readings) == row["readings"]
            for row in case.get("generate", ()):
                strings = Generator(grammar).generate(row["mrs"], None).strings
                assert set(row["include"]) <= set(strings)
