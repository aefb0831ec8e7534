import json
from pathlib import Path

import attrs
import pytest
from click.testing import CliRunner

from ebl_nlg import EblError, compare_parse_runs, read_parse_run, read_run, read_test_suite
from ebl_nlg.commands.main import group
from ebl_nlg.corpus.suites import get_judgement
from ebl_nlg.tools.compare.parse_runs import ParsedItem
from tests.toys import build_intransitive_mrs, write_toy

HEN, FOX = build_intransitive_mrs("hen"), build_intransitive_mrs("fox")
GRAMMARS = {
    "old": {},
    "ambiguous": {"lexicon": 'hen2 := noun & [ ORTH < "hen" >, KEY.PRED "_hen_n_2" ].'},
    "lax": {"lexicon": 'saw2 := intransitive & [ ORTH < "saw" >, KEY.PRED "_see_v_2" ].'},
    "plural": {"types": 'name := word & [ CAT np, KEY [ PRED "named", ARG0.NUM plural ] ].'},
}


@pytest.fixture
def run_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, additions in GRAMMARS.items():
        write_toy(tmp_path / name, **additions)
    Path("suite.txt").write_text("Hen slept\nKim slept\n* Fox saw\nLimit slept\n", "utf-8")

    def invoke_command(line, status):
        result = CliRunner().invoke(group, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout

    return invoke_command


def build_run(*mrss, **fields):
    return [attrs.evolve(ParsedItem("1", "Hen slept", True, len(mrss), mrss), **fields)]


def write_foreign_profile(directory, item_rows, parse_rows=()):
    directory.mkdir()
    schema = "item:\n i-id\n i-input\n i-wf\n\nparse:\n parse-id\n i-id\n readings\n error\n"
    for name, rows in (("relations", [schema]), ("item", item_rows), ("parse", parse_rows)):
        (directory / name).write_text("\n".join(rows), "utf-8")
    return directory


def test_equal_grammars_print_only_the_summary(run_command):
    assert run_command("compare old old suite.txt", 0).splitlines() == [
        "coverage: 2/3 (66.7%) -> 2/3 (66.7%)",
        "overgeneration: 0/1 (0.0%) -> 0/1 (0.0%)",
        "items: 4; unchanged: 4; number of readings changed: 0; MRS changed: 0; "
        "not fully compared: 0",
    ]


def test_new_overgeneration_is_a_regression_and_its_removal_is_not(run_command):
    output = run_command("compare old lax suite.txt --allow-gains", 1)
    assert output.startswith("3: *Fox saw\n  readings 0 -> 1; overgeneration gained\n+ [ TOP")
    assert "overgeneration: 0/1 (0.0%) -> 1/1 (100.0%)" in output
    run_command("compare lax old suite.txt", 1)
    run_command("compare lax old suite.txt --allow-gains", 0)


def test_lost_reading_is_a_regression_and_a_gained_one_is_not(run_command):
    output = run_command("compare old ambiguous suite.txt --allow-gains --json", 0)
    change, summary = map(json.loads, output.splitlines())
    assert (change["old_count"], change["new_count"], change["lost"]) == (1, 2, [])
    assert summary["summary"]["new"]["covered_count"] == 2
    run_command("compare ambiguous old suite.txt --allow-gains", 1)


def test_changed_mrs_is_shown_with_the_triples_that_differ(run_command):
    assert run_command("compare old plural suite.txt", 1).splitlines()[:4] == [
        "2: Kim slept",
        "  readings 1 -> 1; MRS changed",
        '  only old: named("Kim") NUM sg',
        '  only new: named("Kim") NUM pl',
    ]


@pytest.mark.parametrize("grammar", ["ambiguous", "lax", "plural"])
def test_profiles_give_the_same_report_as_their_grammars(run_command, grammar):
    run_command("parse suite.txt -g old --all --profile before", 1)
    run_command(f"parse suite.txt -g {grammar} --all --profile after", 1)
    expected = run_command(f"compare old {grammar} suite.txt", 1)
    assert run_command("compare before after", 1) == expected
    assert run_command(f"compare old {grammar} before --parse", 1) == expected
    Path("before/result").write_text("", "utf-8")  # It is now a skeleton.
    assert run_command(f"compare old {grammar} before", 1) == expected
    run_command("compare after after", 0)
    with pytest.raises(EblError, match="a run of parsing"):
        next(read_run("after"))


def test_saved_runs_without_every_reading_do_not_compare_equal(run_command):
    run_command("parse suite.txt -g ambiguous --profile first", 1)
    assert "1 of 2 MRSs are stored" in run_command("compare first first --allow-gains", 1)
    for name, option in (("first.jsonl", ""), ("all.jsonl", "--all")):
        Path(name).write_text(run_command(f"parse suite.txt -g old --json {option}", 1), "utf-8")
    assert "parse with --all" in run_command("compare all.jsonl first.jsonl", 1)
    run_command("compare all.jsonl all.jsonl", 0)


def test_sentence_over_a_limit_does_not_compare_equal(run_command):
    Path("long.txt").write_text("hen " * 200, "utf-8")
    assert "readings ? -> ?; old run: " in run_command("compare old old suite.txt long.txt", 1)
    with pytest.raises(EblError, match=r"nothing was compared: item 1: .* limit"):
        run_command("compare old old long.txt", 2)
    with pytest.raises(EblError, match=r"nothing was compared: item 1: .* limit"):
        run_command("compare old old suite.txt --megabytes 0.00001 --parse", 2)


def test_interrupted_run_loses_no_reading_but_may_regress():
    comparison = compare_parse_runs(build_run(HEN), build_run(FOX, interruption="timeout"))
    (change,) = comparison.changes
    assert (change.lost, change.gained, change.new_count) == ((), (FOX,), None)
    assert change.may_regress


def test_duplicate_readings_are_counted():
    renamed = HEN.replace("x3", "x9")
    assert not compare_parse_runs(build_run(HEN, FOX), build_run(FOX, renamed)).changes
    (change,) = compare_parse_runs(build_run(HEN, HEN, FOX), build_run(renamed, FOX, FOX)).changes
    assert (change.lost, change.gained) == ((HEN,), (FOX,))


@pytest.mark.parametrize(
    ("new", "doubt"),
    [
        (build_run(HEN, text="Fox slept"), "another sentence"),
        (build_run("[ TOP: ]"), "cannot be read"),
        (build_run(HEN) * 2, "only the new run"),
    ],
)
def test_item_that_cannot_be_compared_is_reported(new, doubt):
    (change,) = compare_parse_runs(build_run(HEN), new).changes
    assert doubt in change.doubt


def test_runs_without_a_common_item_raise():
    with pytest.raises(EblError, match="no item is in both runs"):
        compare_parse_runs(build_run(HEN), build_run(HEN, id="2"))


def test_only_a_known_error_in_a_profile_means_no_reading(tmp_path):
    errors = ["0@", "0@post-reduction lexical gap", "0@ran out of RAM", "-1@"]
    profile = write_foreign_profile(
        tmp_path / "profile",
        [f"{item_id}@a@1" for item_id in range(5)],
        [f"{item_id}@{item_id}@{error}" for item_id, error in enumerate(errors)],
    )
    assert [bool(item.doubt) for item in read_parse_run(profile)] == [0, 0, 1, 1, 1]


def test_judgement_comes_from_i_wf_or_an_asterisk(tmp_path):
    rows = ["1@a@1", "2@b@0", "3@c@2", "4@*d@1", "5@* e@1", "6@* f@0"]
    items = read_test_suite(write_foreign_profile(tmp_path / "profile", rows))
    assert {item.text: get_judgement(item) for item in items} == {
        "a": True,
        "b": False,
        "c": None,
        "d": False,
        "* e": True,
        "f": False,
    }
