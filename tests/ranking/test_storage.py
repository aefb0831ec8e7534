"""`format-1.ranker` was trained on 16 items of corpora/dialogues.jsonl. Never regenerate it."""

from pathlib import Path

import attrs
import pytest

from ebl_nlg.errors import StoredFileError
from ebl_nlg.files import read_versioned, write_versioned
from ebl_nlg.ranking import Candidate, Ranker, SearchScores, storage

FORMAT_1_PATH = Path(__file__).with_name("format-1.ranker")
WORDINGS = [
    Candidate(
        "Tom handed Kim the schedule.",
        {"starts head-complement 0 hand_v_np_np": 1},
        ("rule head-complement", "entry hand_v_np_np"),
    ),
    "Tom handed the schedule to Kim.",
]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (
            "What did Tom hand Kim?",
            {"Tom handed the schedule to Kim.": -9.9287, "Tom handed Kim the schedule.": -11.0838},
        ),
        (
            "Who did Tom hand the schedule to?",
            {"Tom handed the schedule to Kim.": -7.5693, "Tom handed Kim the schedule.": -11.5948},
        ),
    ],
)
def test_format_1_ranker_gives_the_recorded_scores(question, expected):
    ranked = Ranker.load(FORMAT_1_PATH).rank(WORDINGS, ["Hello.", question])
    assert {scored.text: scored.score for scored in ranked} == pytest.approx(expected, abs=1e-3)


def test_ranker_without_rescoring_weights_ignores_search_scores():
    ranker, candidates = Ranker.load(FORMAT_1_PATH), [WORDINGS[0], Candidate(WORDINGS[1])]
    searched = [attrs.evolve(c, search=SearchScores(i, i, i)) for i, c in enumerate(candidates)]
    expected, actual = ([s.score for s in ranker.rank(inputs)] for inputs in (candidates, searched))
    assert actual == expected


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[:5000] + b"?" + data[5001:], "corrupt"),
        (lambda data: data.partition(b"\n")[2], "not a ranker file"),
        (lambda data: b"", "empty"),
    ],
)
def test_corrupt_file_is_rejected_with_the_cause(tmp_path, corrupt, cause):
    (tmp_path / "model").write_bytes(corrupt(FORMAT_1_PATH.read_bytes()))
    with pytest.raises(StoredFileError, match=f"model: .*{cause}"):
        Ranker.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("kind", "version", "end", "cause"),
    [
        ("ranker", 2, None, "newer format 2"),
        ("dialogue model", 1, None, "a dialogue model file, not a ranker file"),
        ("ranker", 1, 5000, "content is not that of a ranker"),
    ],
)
def test_file_of_another_kind_or_version_is_rejected(tmp_path, kind, version, end, cause):
    write_versioned(
        tmp_path / "model", kind, version, read_versioned(FORMAT_1_PATH, "ranker", 1)[1][:end]
    )
    with pytest.raises(StoredFileError, match=cause):
        Ranker.load(tmp_path / "model")


def test_inconsistent_array_shapes_are_rejected_on_load(tmp_path):
    record = storage.load_record(FORMAT_1_PATH, "ranker", dict)
    weights = record["models"]["neural"][0]["weights"]
    weights["recurrent"] = weights["recurrent"][1:]
    storage.save_record(tmp_path / "model", "ranker", record)
    with pytest.raises(StoredFileError, match="content is not that of a ranker"):
        Ranker.load(tmp_path / "model")
