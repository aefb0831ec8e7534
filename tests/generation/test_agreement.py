"""Compare generation on third-party grammars with ACE's recorded strings."""

import itertools
import json

import pytest

from ebl_nlg import Generator, load_grammar
from ebl_nlg.chart.options import Shortcuts
from ebl_nlg.semantics.simplemrs import decode
from tests.reference_answers import (
    filter_by_status,
    filter_comparable,
    is_beyond_ace,
    matches_ace_strings,
    read_generation_rows,
    read_set,
    unpack_matrix_grammars,
)

MATRIX_PARTS = 8
KNOWN_MATRIX_DIFFERENCES = {
    "char-test-keep-list/generate.jsonl:1",  # ACE prints an escaped backslash twice.
}
KNOWN_ERG_DIFFERENCES = {
    "answers/csli.jsonl:334",  # ACE adds 20 strings, such as "... than am worked by Browne."
    "answers/ecpa.jsonl:528",  # ACE has no string for this input.
}


@pytest.fixture(scope="module")
def work_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("sets")


def generate_rows(rows, **settings):
    for config, group in itertools.groupby(rows, lambda row: row["config"]):
        generator = Generator(load_grammar(config), **settings)
        yield from ((row, generator.generate(row["mrs"], None)) for row in group)


def find_differences(rows):
    """Return the names of the `rows` whose strings differ from ACE's and are not exempt."""
    assert rows
    return {
        row["name"]
        for row, result in generate_rows(rows)
        if not matches_ace_strings(row, result.strings) and not is_beyond_ace(row, result)
    }


@pytest.mark.parametrize("part", range(MATRIX_PARTS))
def test_matrix_strings_equal_ace_except_known_differences(shared, work_directory, part):
    directories = unpack_matrix_grammars(shared, work_directory)[part::MATRIX_PARTS]
    rows = filter_comparable(
        [row for directory in directories for row in read_generation_rows(directory)]
    )
    assert find_differences(rows) <= KNOWN_MATRIX_DIFFERENCES


def test_matrix_derivation_counts_equal_ace(shared, work_directory):
    rows = [
        row
        for row in filter_by_status(read_set("matrix", shared, work_directory), "ok")
        if row["ace"] and len(row["ace"]) < row["n"] and row["name"] not in KNOWN_MATRIX_DIFFERENCES
    ][::20]
    assert len(rows) > 15
    for row, result in generate_rows(rows, all_derivations=True):
        assert (len(result.strings), sorted(set(result.strings))) == (row["n"], row["ace"])


@pytest.mark.parametrize("name", ["abui", "INDRA"])
def test_larger_grammar_strings_equal_ace(shared, work_directory, name):
    rows = filter_comparable(read_set(name, shared, work_directory))
    assert find_differences(rows) == set()


def test_erg_sample_strings_equal_ace_except_known_differences(shared, work_directory):
    steps = {"mrs": 1, "csli": 9, "vm31": 31, "ecpa": 17}
    rows = [
        row for name, step in steps.items() for row in read_set(name, shared, work_directory, step)
    ]
    assert find_differences(filter_comparable(rows)) == KNOWN_ERG_DIFFERENCES


@pytest.mark.parametrize(
    ("name", "step", "max_ep_count"),
    [("matrix", 16, 6), ("abui", 8, 5), ("INDRA", 8, 5), ("mrs", 4, 3), ("vm31", 20, 4)],
)
def test_the_optimisations_change_no_string(shared, work_directory, name, step, max_ep_count):
    rows = filter_by_status(read_set(name, shared, work_directory, step), "ok")
    small_rows = [row for row in rows if len(decode(row["mrs"]).predications) <= max_ep_count]
    baseline_results = generate_rows(small_rows, shortcuts=Shortcuts.none(), megabytes=32)
    pairs = [
        (row["name"], sorted(optimised.strings), sorted(baseline.strings))
        for (row, optimised), (_, baseline) in zip(
            list(generate_rows(small_rows)), baseline_results, strict=True
        )
        if optimised.complete and baseline.complete
    ]
    assert len(pairs) >= max(3, len(small_rows) // 2)
    assert [name for name, optimised, baseline in pairs if optimised != baseline] == []


def test_each_faulty_input_gives_expected_strings_or_a_reason(shared):
    generator = Generator(load_grammar(shared / "mistakes" / "grammar"))
    lines = (shared / "mistakes" / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    assert lines
    for case in map(json.loads, lines):
        result = generator.generate(case["mrs"], None)
        assert sorted(result.strings) == case["strings"], case["id"]
        assert bool(result.reason) != bool(result.strings), case["id"]
