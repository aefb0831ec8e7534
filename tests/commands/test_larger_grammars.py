"""A sample of five larger grammars through the commands, against ACE's recorded results."""

import pytest

from tests.commands.executable import parse_records, run_command, write_lines
from tests.reference_answers import (
    LARGER_SETS,
    filter_by_status,
    matches_ace_strings,
    read_generation_rows,
    read_parse_rows,
    unpack_larger_grammars,
)

SAMPLE_SIZE = 6
# ACE ignores the lines of Jacy's block list that name several entries, and so generates these.
BLOCKED_WORDS = ("君達", "君たち", "ござ")


@pytest.fixture(scope="module")
def grammars_directory(shared, tmp_path_factory):
    return unpack_larger_grammars(shared, tmp_path_factory.mktemp("larger"))


def sample_rows(rows):
    """Return up to `SAMPLE_SIZE` evenly spaced rows of the shorter half of `rows`."""
    shorter = sorted(rows, key=lambda row: len(row["text"]))[: len(rows) // 2 + 1]
    return shorter[:: 1 + len(shorter) // SAMPLE_SIZE]


def is_comparable(row):
    return not any(word in string for string in row["ace"] or () for word in BLOCKED_WORDS)


@pytest.mark.parametrize("name", LARGER_SETS)
def test_commands_agree_with_ace(grammars_directory, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    directory = grammars_directory / name
    parse_rows = sample_rows(read_parse_rows(directory / "parse.jsonl"))
    expected_counts = [row["readings"] for row in parse_rows]
    write_lines("in.txt", *(row["text"] for row in parse_rows))
    parses = run_command(
        f"parse in.txt --all --json -g {directory}", status=int(0 in expected_counts)
    )
    assert [parse["readings"] for parse in parse_records(parses)] == expected_counts

    rows = sample_rows(
        list(filter(is_comparable, filter_by_status(read_generation_rows(directory), "ok")))
    )
    write_lines("in.mrs", *(row["mrs"] for row in rows))
    chart_results = parse_records(run_command(f"generate in.mrs --all --json -g {directory}"))
    for row, result in zip(rows, chart_results, strict=True):
        assert matches_ace_strings(row, result["strings"]), row["name"]

    [training] = parse_records(run_command(f"train in.mrs --json -g {directory}"))
    assert training["learned"] == len(rows)
    ebl_results = parse_records(run_command("generate in.mrs -s in.ebl -n 20 --json"))
    for ebl_result, chart_result in zip(ebl_results, chart_results, strict=True):
        assert set() < set(ebl_result["strings"]) <= set(chart_result["strings"])

    [report] = parse_records(run_command("profile in.mrs -s in.ebl --json"))
    assert report["realised"] == {"ebl": len(rows), "chart": len(rows)}
