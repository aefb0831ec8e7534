"""`format-1.model` was trained on 24 lines of corpora/dialogues.jsonl. Never regenerate it."""

from pathlib import Path

import pytest

from ebl_nlg.dialogue import Responder
from ebl_nlg.errors import StoredFileError
from ebl_nlg.files import get_bundled_directory
from ebl_nlg.ranking import storage

FORMAT_1_PATH = Path(__file__).with_name("format-1.model")
CONTEXT = ["One more thing.", "Who did Tom hand the schedule to?"]


@pytest.mark.parametrize(
    ("source", "text", "score"),
    [
        ("retrieval", "Tom handed the schedule to Kim.", 91.3178),
        ("ir", "Tom handed the schedule to Kim.", 53.4323),
        ("mt", "Please did Tom the schedule to Kim.", 124.2331),
        ("beam", "I'll check the proposal.", 7.7425),
    ],
)
def test_format_1_model_gives_the_recorded_responses(source, text, score):
    [best] = Responder.load(FORMAT_1_PATH).respond(CONTEXT, source=source, candidate_count=50)
    assert (best.text, best.score) == (text, pytest.approx(score, abs=1e-2))


def test_unsorted_phrase_table_is_rejected_on_load(tmp_path):
    record = storage.load_record(FORMAT_1_PATH, "dialogue model", dict)
    record["decoder"]["table"]["sources"][-1] = 1
    storage.save_record(tmp_path / "model", "dialogue model", record)
    with pytest.raises(StoredFileError, match="its phrases are inconsistent"):
        Responder.load(tmp_path / "model")


def test_dialogue_corpus_is_rejected_as_a_model():
    with pytest.raises(StoredFileError, match="not a dialogue model file"):
        Responder.load(get_bundled_directory("corpora") / "dialogues.jsonl")


@pytest.mark.parametrize(
    "path",
    [
        "retriever/answers",
        "retriever/responses/tokens",
        "retriever/responses/offsets",
        "retriever/messages/indices",
        "retriever/contexts/data",
        "retriever/neighbours/points",
        "decoder/table/targets",
        "decoder/weights",
    ],
)
@pytest.mark.parametrize(
    "corrupt", [lambda a: a[:-1], lambda a: a.astype("U2")], ids=["cut", "text"]
)
def test_inconsistent_array_is_rejected_on_load(tmp_path, path, corrupt):
    record = part = storage.load_record(FORMAT_1_PATH, "dialogue model", dict)
    *parents, name = path.split("/")
    for parent in parents:
        part = part[parent]
    part[name] = corrupt(part[name])
    storage.save_record(tmp_path / "model", "dialogue model", record)
    with pytest.raises(StoredFileError, match="content is not that of a dialogue model"):
        Responder.load(tmp_path / "model")
