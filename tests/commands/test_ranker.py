import json
from pathlib import Path

import pytest

from ebl_nlg.files import get_bundled_directory
from tests.commands.executable import parse_records, run_command, write_lines

LINES = (
    (get_bundled_directory("corpora") / "dialogues.jsonl").read_text(encoding="utf-8").splitlines()
)
DATIVE_ITEM = json.loads(LINES[1])
TO_KIM, KIM_FIRST = "Tom handed the schedule to Kim.", "Tom handed Kim the schedule."


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("ranker")
    write_lines(directory / "corpus.jsonl", "{broken", *LINES[100:400])
    write_lines(directory / "more.txt", "Kim sleeps.")
    options = f"--text {directory}/more.txt --epochs 2 -o {directory}/model"
    process = run_command(f"ranker train {directory}/corpus.jsonl {options}")
    assert process.stdout.startswith("Learned from 300 of 301 items.")
    assert "corpus.jsonl:1: skipped" in process.stderr
    return directory / "model"


def build_input(turn):
    return json.dumps(DATIVE_ITEM | {"context": [turn]})


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_input_is_ranked_with_its_own_context(model, jobs):
    inputs = build_input("Who did Tom hand the schedule to?"), build_input("What did Tom hand Kim?")
    process = run_command(f"generate --ranker {model} -j {jobs}", *inputs)
    assert process.stdout.splitlines() == [TO_KIM, KIM_FIRST]


def test_context_option_overrides_input_context_and_json_lists_features(model):
    line = f"generate --ranker {model} --all --json --context Kim?"
    first, second = parse_records(
        run_command(line, build_input("The schedule?"), DATIVE_ITEM["mrs"])
    )
    assert first["scores"] == second["scores"] == sorted(first["scores"], reverse=True)
    assert [features["message 1-grams"] for features in first["features"]] == [1, 1]
    assert first["features"][0].keys() >= {"DCGM-II", "derivation", "extra text"}


def test_evaluation_compares_systems_and_counts_skipped_items(model):
    process = run_command(f"ranker evaluate - -m {model} --json", *LINES[:60], DATIVE_ITEM["mrs"])
    (report,) = parse_records(process)
    accuracy = {row["system"]: row["wording"]["value"] for row in report["rows"]}
    assert (report["items"], report["left_out"]) == (60, 1)
    assert accuracy["all together"] > accuracy["all together, given no context"] + 10
    assert "left out: the item has no text" in process.stderr


def test_invalid_arguments_are_rejected_before_any_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines("corpus.txt", "Kim sleeps.")
    assert (
        "not overwritten" in run_command("ranker train corpus.txt -o corpus.txt", status=2).stderr
    )
    assert Path("corpus.txt").read_text(encoding="utf-8") == "Kim sleeps.\n"
    assert "corpus.txt" in run_command("generate --ranker corpus.txt", status=2).stderr
    assert "needs --ranker" in run_command("generate --context Hello", status=2).stderr


def test_a_corpus_without_text_writes_nothing(tmp_path):
    process = run_command(f"ranker train - -o {tmp_path}/model", DATIVE_ITEM["mrs"], status=2)
    assert "no text to learn from" in process.stderr
    assert not (tmp_path / "model").exists()
