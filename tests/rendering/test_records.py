import pytest

from ebl_nlg import EblError
from ebl_nlg.rendering.records import read_records


@pytest.fixture
def read_text(tmp_path):
    def read(text):
        (tmp_path / "records").write_bytes(text.encode(errors="surrogateescape"))
        return list(read_records(tmp_path / "records", ["due_date", "who"], ["who"]))

    return read


@pytest.mark.parametrize(
    "text",
    [
        'who,due_date\n"A;B",x\n',
        '\ufeffWho;Note;Due Date\r\n"A;B";1,5;x\r\n;;\r\n',
        "Orders for June\n\ndue-date\twho\nx\tA;B\ndue-date\twho\n",
        '\n{"due_date": "x", "who": ["A", "B"]}\n',
        '[\n {"due_date": "x",\n  "who": ["A", "B"]}\n]\n',
    ],
)
def test_each_layout_gives_the_same_record(read_text, text):
    [record] = read_text(text)
    assert (record.fields, record.error) == ({"due_date": "x", "who": ["A", "B"]}, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,due_date\nA,x,y\nB,z\n", "the row has 3 fields, but the header has 2"),
        ('who,due_date\n"A"B,x\nB,z\n', "invalid CSV"),
        ("who,due_date\nA\udce9,x\nB,z\n", "byte 0xe9 is not UTF-8"),
        ('\n{"who": A}\n{"due_date": "z"}\n', "invalid JSON"),
    ],
)
def test_invalid_record_does_not_end_the_file(read_text, text, message):
    invalid, valid = read_text(text)
    assert message in invalid.error
    assert (invalid.location.line, valid.number, valid.fields["due_date"]) == (2, 2, "z")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,day\nA,x\n", "records:1: .* no column for the slot 'due_date'; .* 'who', 'day'"),
        ("who,Who,due_date\n", "2 columns for the slot 'who'"),
    ],
)
def test_header_needs_one_column_for_each_slot(read_text, text, message):
    with pytest.raises(EblError, match=message):
        read_text(text)
