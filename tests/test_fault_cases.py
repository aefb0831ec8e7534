"""The rows of faults/cases.jsonl about generation and `check`, run as commands."""

import json
import shutil

import pytest

from tests.commands.executable import start_command
from tests.grammar_edits import apply_edits


def prepare_grammar(case, shared, directory):
    """Return the command-line option for the grammar of `case`, after any edits to a copy."""
    if case["grammar"] == "bundled":
        return ""
    if case["grammar"] == "erg":
        return f"-g {shared / 'erg' / 'grammar'}"
    shutil.copytree(shared / "mistakes" / "grammar", directory, copy_function=shutil.copyfile)
    apply_edits(directory, case.get("edits", ()))
    return f"-g {directory}"


@pytest.mark.parametrize("area", ["correctness", "check", "bundled-grammar", "controlled-language"])
def test_each_case_gives_the_expected_output(area, shared, tmp_path, subtests):
    """The ERG is compiled at most once: later commands map its cached image."""
    rows = (shared / "faults" / "cases.jsonl").read_text("utf-8").splitlines()
    cases = [case for case in map(json.loads, rows) if case.get("area") == area]
    assert cases
    for index, case in enumerate(cases):
        with subtests.test(case["name"]):
            option = prepare_grammar(case, shared, tmp_path / f"grammar{index}")
            with start_command(" ".join([*case["command"], option])) as process:
                stdout, stderr = process.communicate(case["input"] + "\n", timeout=120)
            lines, output = stdout.splitlines(), stdout + stderr
            if "first" in case:
                assert lines[:1] == [case["first"]], stderr
            assert set(case.get("include", ())) <= set(lines), stderr
            assert set(case.get("exclude", ())).isdisjoint(lines)
            assert all(text in output for text in case.get("names", ())), output
            assert not any(text in output for text in ["Traceback", *case.get("never", ())]), output
