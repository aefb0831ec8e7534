import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ebl_nlg import EblError
from ebl_nlg.api.readings import FORMATS
from ebl_nlg.commands.main import group
from tests.tools.additions import PARTICLE
from tests.toys import build_intransitive_mrs, write_toy

SYNONYM = 'chicken := noun & [ ORTH < "chicken" >, KEY.PRED "_hen_n_1" ].'


@pytest.fixture
def run_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_toy(tmp_path / "old")
    write_toy(tmp_path / "new", lexicon=SYNONYM)
    Path("in.mrs").write_text(
        "\n".join([build_intransitive_mrs(), "[ TOP: ]", build_intransitive_mrs("foxx")]), "utf-8"
    )

    def invoke_command(line, status):
        result = CliRunner().invoke(group, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke_command


def test_explain_continues_after_invalid_item(run_command):
    lines = run_command("explain in.mrs -g old", 1).stdout.splitlines()
    assert lines[0] == 'in.mrs:1: generates "Hen slept"'
    assert lines[-1] == '  fix: change _foxx_n_1 to _fox_n_1. That generates "Fox slept"'
    records = map(json.loads, run_command("explain in.mrs -g old --json", 1).stdout.splitlines())
    assert [record["status"] for record in records] == ["ok", "error", "none"]


def test_explain_sentences_reports_each_line(run_command):
    Path("in.txt").write_text("hen slept\nslept hen\n")
    output = run_command("explain --sentences in.txt -g old", 1).stdout
    assert output.startswith("in.txt:1: 1 reading\n")
    assert 'in.txt:2: no parse. The largest constituents are "slept" (slept), "hen"' in output
    lines = run_command("explain --sentences in.txt -g old --json", 1).stdout.splitlines()
    assert [json.loads(line)["status"] for line in lines] == ["ok", "none"]
    assert "explain --sentences" in run_command("parse in.txt -g old", 1).stderr
    assert "not to --sentences" in run_command("explain --sentences in.txt --fixed", 2).stderr


def test_generate_reports_near_misses_separately_from_strings(run_command):
    text_result = run_command("generate in.mrs -g old --near-misses", 1)
    assert text_result.stdout == "Hen slept\n\n\n"
    assert 'near miss: "Fox slept" does not realise: _foxx_n_1' in text_result.stderr
    last_record = json.loads(
        run_command("generate in.mrs -g old --near-misses --json", 1).stdout.splitlines()[2]
    )
    assert last_record["strings"] == []
    assert last_record["near_misses"] == [{"text": "Fox slept", "unsaid": ["_foxx_n_1"]}]


def test_check_fails_until_a_problem_is_fixed_or_ignored(run_command, tmp_path):
    write_toy(tmp_path / "untriggered", **PARTICLE)
    assert run_command("check old", 0).stdout == ""
    assert (
        "lexicon.tdl:7:1: warning: 'it' has no EPs" in run_command("check -g untriggered", 1).stdout
    )
    run_command("check untriggered --ignore no-trigger", 0)
    Path("corpus.txt").write_text("it rained\n", "utf-8")
    write_toy(
        tmp_path / "fixed",
        **PARTICLE,
        triggers=run_command("check untriggered --triggers corpus.txt", 1).stdout,
    )
    run_command("check fixed", 0)


def test_check_abridges_only_a_long_list_of_one_kind(run_command, tmp_path):
    entries = [f'um{index} := empty-word & [ ORTH < "um" > ].' for index in range(11)]
    write_toy(
        tmp_path / "noisy", lexicon="\n".join([*entries, 'dog := noun & [ ORTH < "dog" > ].'])
    )
    lines = run_command("check noisy", 1).stdout.splitlines()
    assert [line.split()[-1] for line in lines] == ["[no-trigger]"] * 4 + ["[no-predicate]"]
    assert "and 8 more" in lines[3]
    for option in ("--verbose", "--json"):
        assert len(run_command(f"check noisy {option}", 1).stdout.splitlines()) == 12


def test_trigger_proposal_rejects_corpus_without_sentences_or_derivations(run_command):
    with pytest.raises(EblError, match="needs a treebank or sentences"):
        run_command("check old --triggers in.mrs", 2)


def test_lookup_continues_after_unknown_word(run_command):
    result = run_command("lookup foxx hens -g old", 1)
    assert "Nearest: fox" in result.stderr
    assert result.stdout.startswith('hen "hen": noun')


def test_lookup_shows_types_and_their_glb(run_command):
    output = run_command("lookup verb -g old", 0).stdout
    assert "supertypes: word\n  subtypes: intransitive transitive\n" in output
    assert run_command("lookup --glb sign verb -g old", 0).stdout == output
    assert "no common subtype" in run_command("lookup --glb noun verb -g old", 1).stdout
    record = json.loads(run_command("lookup --type noun --path CAT --json -g old", 0).stdout)
    assert record["avm"] == {"type": "n", "features": {}, "tag": None, "is_reference": False}
    run_command("lookup --glb noun -g old", 2)


@pytest.mark.parametrize("format_name", FORMATS)
def test_indent_changes_only_whitespace_and_its_output_can_be_replaced(run_command, format_name):
    Path("in.txt").write_text("Kim slept\n", "utf-8")
    line = f"parse in.txt -g old -f {format_name}"
    for _ in range(2):
        run_command(f"{line} --indent -o out", 0)
    indented = Path("out").read_text("utf-8")
    assert "\n  " in indented
    assert "".join(indented.split()) == "".join(run_command(line, 0).stdout.split())


def test_generate_and_lookup_indent_their_output(run_command):
    lines = run_command("generate in.mrs -g old --indent", 1).stdout.splitlines()
    assert [len(line) - len(line.lstrip()) for line in lines[:5]] == [0, 2, 4, 6, 4]
    assert "\n    RELS: < [ " in run_command("lookup hen -g old --indent", 0).stdout


def test_compare_prints_only_differences_between_grammars(run_command):
    assert run_command("compare old old in.mrs", 0).stdout == ""
    assert run_command("compare old new in.mrs", 1).stdout == "1:\n+ Chicken slept\n"
    run_command("compare old new in.mrs --allow-gains", 0)
    assert run_command("compare new old in.mrs --allow-gains", 1).stdout == "1:\n- Chicken slept\n"


def test_compare_accepts_saved_runs_and_profiles(run_command):
    Path("old.jsonl").write_text(
        run_command("generate in.mrs -g old --all --json", 1).stdout, "utf-8"
    )
    run_command("generate in.mrs -g new --all --profile after", 1)
    assert run_command("compare old.jsonl after", 1).stdout == "1:\n+ Chicken slept\n"


def test_a_predicate_called_limit_does_not_hide_a_loss_in_a_profile(run_command, tmp_path):
    write_toy(
        tmp_path / "rich", lexicon='limit := noun & [ ORTH < "limit" >, KEY.PRED "_limit_n_1" ].'
    )
    Path("in.mrs").write_text(build_intransitive_mrs("limit"), "utf-8")
    run_command("generate in.mrs -g rich --profile before", 0)
    run_command("generate in.mrs -g old --profile after", 1)
    assert run_command("compare before after", 1).stdout == "1:\n- Limit slept\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare old new errors.jsonl", "no item is a readable MRS"),
        ("compare old new in.mrs --parse", "nothing was compared"),
        ("compare old new empty", "no items to compare"),
        ("compare empty empty", "no item is in both runs"),
        ("compare empty errors.jsonl --allow-gains", "no item is in both runs"),
        ("compare errors.jsonl errors.jsonl", "no item is a readable MRS"),
        ("compare errors errors", "no item is a readable MRS"),
        ("explain -g old --expect Hen", "no items to explain"),
        ("dialogue references check header.csv", "no row has a valid reference"),
        ("check old --triggers empty", "needs a treebank or sentences"),
    ],
)
def test_check_that_compared_nothing_fails(run_command, line, message):
    Path("empty").touch()
    Path("header.csv").write_text("id,candidate,rating\n", "utf-8")
    Path("sentences.txt").write_text("Hen slept\n", "utf-8")
    Path("errors.jsonl").write_text(
        run_command("generate sentences.txt -g old --json", 1).stdout, "utf-8"
    )
    run_command("generate sentences.txt -g old --profile errors", 1)
    with pytest.raises(EblError, match=message):
        run_command(line, 2)


def test_runs_without_all_strings_do_not_compare_equal(run_command):
    Path("first.jsonl").write_text(run_command("generate in.mrs -g new --json", 1).stdout, "utf-8")
    Path("all.jsonl").write_text(
        run_command("generate in.mrs -g new --all --json", 1).stdout, "utf-8"
    )
    expected = "1: the old and the new run may lack strings; generate with --all\n"
    assert run_command("compare first.jsonl first.jsonl", 1).stdout == expected
    run_command("compare first.jsonl all.jsonl --allow-gains", 1)
    run_command("compare all.jsonl all.jsonl", 0)
    run_command("generate in.mrs -g new --profile first", 1)
    assert run_command("compare first first", 1).stdout == expected


def test_runs_with_all_strings_of_a_subgrammar_compare_equal(run_command):
    run_command("train in.mrs -g old", 0)
    output = run_command("generate in.mrs -s in.ebl --mode strict --all --json", 1).stdout
    Path("strict.jsonl").write_text(output, "utf-8")
    run_command("compare strict.jsonl strict.jsonl", 0)


def test_check_names_the_default_grammar(run_command):
    assert "Checking the bundled grammar" in run_command("check", 0).stderr
