import json
import re

import pytest
from click.testing import CliRunner
from delphin import itsdb, tsdb

from ebl_nlg.commands.main import group
from ebl_nlg.corpus import read_corpus
from ebl_nlg.export import parse_records
from ebl_nlg.files import get_bundled_directory
from tests.parsing_toys import AMBIGUOUS, SYNONYMS
from tests.toys import write_toy


@pytest.fixture
def run_command(tmp_path, monkeypatch):
    """Return a function that runs a command with the toy grammar on a file of `lines`."""
    monkeypatch.chdir(tmp_path)
    lexicon = AMBIGUOUS["lexicon"] + SYNONYMS["lexicon"]
    config = write_toy(tmp_path / "toy", **AMBIGUOUS | {"lexicon": lexicon})

    def invoke_command(command, *lines):
        (tmp_path / "in.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
        return CliRunner().invoke(group, [*command.split(), "in.txt", "-g", str(config)])

    return invoke_command


def test_each_sentence_gets_one_line_and_failure_does_not_abort_batch(run_command):
    result = run_command("parse", "Kim slept", "", "Kim ran", "hens slept")
    assert [line[:6] for line in result.stdout.splitlines()] == ["[ TOP:", "", "[ TOP:"]
    assert result.stderr == "in.txt:3: the lexicon does not cover 'ran'\n"
    assert result.exit_code == 1


@pytest.mark.parametrize("jobs", [1, 2])
def test_json_has_a_record_for_each_sentence(run_command, jobs):
    lines = "Kim near Kim near Kim slept", "Kim ran", "a " * 200
    records = map(
        json.loads, run_command(f"parse --json --all -j {jobs}", *lines).stdout.splitlines()
    )
    assert [
        (record["id"], record["status"], record["readings"], len(record["mrs"]))
        for record in records
    ] == [
        (1, "ok", 2, 2),
        (2, "none", 0, 0),
        (3, "error", 0, 0),
    ]


@pytest.mark.parametrize(
    "flags", ["--profile out", "-o out --sentences -f simplemrs -f derivation"]
)
def test_output_is_readable_as_corpus_with_texts_and_derivations(run_command, flags):
    assert run_command(f"parse {flags}", "Kim slept", "hens saw Kim").exit_code == 0
    items = list(read_corpus("out"))
    assert [item.text for item in items] == ["Kim slept", "hens saw Kim"]
    assert "_see_v_1" in items[1].mrs
    assert "head-object" in items[1].derivation


def test_output_file_is_preserved_if_a_sentence_has_no_reading(run_command, tmp_path):
    (tmp_path / "out").write_text("previous content")
    assert run_command("parse -o out", "Kim slept", "Kim ran").exit_code == 1
    assert (tmp_path / "out").read_text() == "previous content"


def test_sentences_train_a_subgrammar_that_guides_parsing(run_command):
    trained = run_command("train", "Kim slept", "Kim ran")
    assert "Learned from 1 of 2" in trained.stdout
    assert "in.txt:2: skipped: cannot parse the sentence: the lexicon does not" in trained.stderr
    assert (
        json.loads(run_command("parse -s in.ebl --json", "Kim slept").stdout)["route"] == "learned"
    )


def test_paraphrases_of_each_sentence_end_with_empty_line(run_command):
    result = run_command("paraphrase", "Kim slept", "Kim saw Kim")
    assert sorted(result.stdout.split("\n")) == ["", "", "", "Kim dozed", "Kim napped"]
    assert result.stderr == "in.txt:2: the grammar has no other realisation of this sentence\n"
    assert (
        len(json.loads(run_command("paraphrase -n 1 --json", "Kim slept").stdout)["strings"]) == 1
    )


def test_choose_option_requires_a_terminal(run_command):
    result = run_command("train --choose", "Kim slept")
    assert result.exit_code == 2
    assert "must be a terminal" in result.stderr


@pytest.mark.parametrize("name", ["corpus", "unseen"])
def test_bundled_mrs_files_are_a_current_snapshot_of_parser_output(name):
    corpora = get_bundled_directory("corpora")
    choices = corpora / f"{name}.txt.choices"
    result = CliRunner().invoke(group, ["parse", f"{corpora / name}.txt", f"--choices={choices}"])
    # The bundled files omit quotes and unknown spans, to be easier to read.
    actual = re.sub(r'"(\S+)"<-1:-1>|<-1:-1>', r"\1", result.stdout)
    assert actual == (corpora / f"{name}.mrs").read_text(encoding="utf-8")


def test_parallel_output_equals_serial_output(run_command):
    lines = ["Kim near Kim near Kim slept", "Kim ran", "hens saw Kim"] * 30
    serial, parallel = (
        run_command(f"parse --all -f simplemrs -f derivation -j {jobs}", *lines) for jobs in (1, 2)
    )
    assert (serial.stdout, serial.stderr) == (parallel.stdout, parallel.stderr)
    assert serial.stdout.count("TOP:") == 90


@pytest.mark.parametrize(
    ("output_path", "message"), [("in.txt", "not overwritten"), ("a/b", "no such directory")]
)
def test_invalid_output_path_is_rejected(run_command, tmp_path, output_path, message):
    assert message in str(run_command(f"parse -o {output_path}", "Kim slept").exception)
    assert (tmp_path / "in.txt").read_text("utf-8-sig") == "Kim slept"


def test_profile_keeps_item_fields_and_counts_all_readings(run_command, tmp_path, monkeypatch):
    columns = {"i-id": 7, "i-origin": "a@b", "i-input": "", "i-wf": 0, "i-comment": "odd"}
    columns["i-input"] = "Kim near hen near fox near hen slept"
    (tmp_path / "source").mkdir()
    relations = "item:\n" + "".join(f"  {name} :string\n" for name in columns)
    (tmp_path / "source" / "relations").write_text(relations)
    (tmp_path / "source" / "item").write_text(tsdb.join([*map(str, columns.values())]) + "\n")

    assert run_command("parse source --profile all").exit_code == 0
    suite = itsdb.TestSuite(tmp_path / "all")
    assert {name: suite["item"][0][name] for name in columns} == columns
    assert (suite["parse"][0]["readings"], suite["parse"][0]["comment"]) == (5, None)
    assert len(suite["result"]) == 1

    monkeypatch.setattr(parse_records, "_MAX_COUNTED_READINGS", 3)
    run_command("parse source --profile truncated")
    (row,) = itsdb.TestSuite(tmp_path / "truncated")["parse"]
    assert row["readings"] == 3
    assert "lower bound" in row["comment"]
