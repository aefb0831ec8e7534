import pytest

from ebl_nlg import Item, Parser
from ebl_nlg.errors import Location, StoredFileError
from ebl_nlg.treebanking.choices import Choice, Choices
from ebl_nlg.treebanking.discriminants import CandidateReadings, Discriminant
from ebl_nlg.treebanking.sentences import ReadingSelector
from tests.parsing_toys import AMBIGUOUS

HEADER = '{"kind": "ebl-nlg choices", "version": 1}'
FORMAT_1 = (
    f'{HEADER}\n{{"text": "é", "answers": [["phrase", 0, 3, "", true]], "rejected": false}}\n'
)
CHOICE = Choice({Discriminant("phrase", 0, 3): True})


def test_few_discriminants_select_any_reading(toy):
    readings = Parser(toy(**AMBIGUOUS)).parse("Kim " + "near Kim " * 5 + "slept", None).readings
    candidates = CandidateReadings(readings)
    assert len(readings) == 42
    for expected in readings:
        answers = {}
        while (discriminant := candidates.select_discriminant(answers)) is not None:
            answers[discriminant] = expected in candidates.filter_readings({discriminant: True})
        assert candidates.filter_readings(answers) == [expected]
        assert len(answers) <= 7


def test_file_with_bom_crlf_and_blank_lines_opens(tmp_path):
    path = tmp_path / "choices"
    path.write_bytes(FORMAT_1.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert Choices(path).get("é") == CHOICE


def test_save_preserves_choices_of_other_instance(tmp_path):
    first, second = Choices(tmp_path / "choices"), Choices(tmp_path / "choices")
    first.save({"a": CHOICE})
    second.save({"b": CHOICE})
    assert Choices(tmp_path / "choices").get("a") == CHOICE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Kim slept.", ":1: this is not a file of choices"),
        (HEADER.replace("1", "2"), ":1: these choices are from a later release"),
        (FORMAT_1[:-9], ":2: this line is not a choice"),
        (FORMAT_1.replace("phrase", "tree"), ":2: this line is not a choice"),
    ],
)
def test_corrupt_file_raises_with_line_number(tmp_path, text, message):
    (tmp_path / "choices").write_text(text, encoding="utf-8")
    with pytest.raises(StoredFileError, match=message):
        Choices(tmp_path / "choices")


def test_stale_choice_gives_item_error(toy, tmp_path):
    choices = Choices(tmp_path / "choices")
    choices.save({"Kim slept": Choice({Discriminant("entry", 1, 2, "dozed"): True})})
    item = ReadingSelector(toy(), None, 5).select_chosen(
        Item(1, Location("x"), text="Kim slept"), choices
    )
    assert item.mrs is None
    assert "no reading matches the choice" in item.error


def test_lone_surrogate_round_trips_through_file(tmp_path):
    Choices(tmp_path / "choices").save({"\ud800": Choice({}, rejected=True)})
    assert Choices(tmp_path / "choices").get("\ud800").rejected
