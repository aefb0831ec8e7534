import pytest

from ebl_nlg import EblError, compare_runs, read_run
from ebl_nlg.tools.compare.generation import Change, RunItem
from tests.toys import TOY_DIRECTORY


def build_run(*strings, has_reached_limit=False):
    return [
        RunItem(str(index), frozenset(texts), has_reached_limit)
        for index, texts in enumerate(strings)
    ]


def test_only_differing_items_are_reported():
    changes = compare_runs(build_run("ab", "cd"), build_run("ba", "ce"))
    assert list(changes) == [Change("1", ("e",), ("d",))]


def test_truncated_run_reports_possible_loss_but_no_lost_strings():
    (change,) = compare_runs(build_run("ab"), build_run("ac", has_reached_limit=True))
    assert (change.gained, change.lost, change.may_lose) == (("c",), (), True)


def test_item_missing_from_new_run_is_reported():
    (change,) = compare_runs(build_run("a", "b"), build_run("a"))
    assert (change.id, change.lost) == ("1", ("b",))


def test_read_run_accepts_bom_and_crlf_and_locates_invalid_line(tmp_path):
    path = tmp_path / "run.jsonl"
    path.write_bytes('{"id": 1, "strings": ["é"]}\r\n\r\n{"id": 2}\r\n'.encode("utf-8-sig"))
    items = read_run(path)
    assert next(items) == RunItem("1", frozenset("é"))
    with pytest.raises(EblError, match=r"run\.jsonl:3"):
        next(items)


def test_read_run_accepts_an_indented_array_with_float_ids(tmp_path):
    path = tmp_path / "run.json"
    path.write_text('[\n {\n  "id": 1.0,\n  "strings": ["a"]\n },\n {"id": 2, "strings": []}\n]\n')
    assert list(read_run(path)) == [RunItem("1", frozenset("a")), RunItem("2", frozenset())]


def test_read_run_rejects_grammar_directory():
    with pytest.raises(EblError, match="give a suite"):
        next(read_run(TOY_DIRECTORY))


def test_read_run_rejects_invalid_utf8(tmp_path):
    path = tmp_path / "run.jsonl"
    path.write_bytes('{"id": 1, "strings": ["é"]}'.encode("latin-1"))
    with pytest.raises(EblError, match=r"run\.jsonl:1: byte 0xe9"):
        next(read_run(path))
