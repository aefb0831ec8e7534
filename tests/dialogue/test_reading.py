import bz2
import gzip
import lzma
from functools import partial

import pytest

from ebl_nlg.dialogue import Triple, extract_triples, read_dialogues, read_nbest
from ebl_nlg.dialogue.corpus import Corpus
from ebl_nlg.errors import InputError

LINES = '{"turns": ["Hi.", "Café?", "Yes."]}\nHi.\tTea?\tNo.\n'
DIALOGUES = [["Hi.", "Café?", "Yes."], ["Hi.", "Tea?", "No."]]


def read_data(tmp_path, data, reader=read_dialogues):
    (tmp_path / "file").write_bytes(data)
    errors = []
    result = reader(tmp_path / "file", errors.append)
    return result, [(error.location.line, error.message) for error in errors]


@pytest.mark.parametrize(
    "compress",
    [bytes, gzip.compress, lzma.compress, bz2.compress, partial(bz2.compress, compresslevel=1)],
)
def test_both_formats_are_read_compressed_or_not(tmp_path, compress):
    assert read_data(tmp_path, compress(LINES.encode())) == (DIALOGUES, [])


def test_bom_crlf_and_header_are_accepted(tmp_path):
    text = "Context\tMessage\tResponse\n\n" + LINES + "\t\t\n"
    assert read_data(tmp_path, text.replace("\n", "\r\n").encode("utf-8-sig")) == (DIALOGUES, [])


def test_header_sets_the_column_order(tmp_path):
    data = b'message\tresponse\tcontext\n"Say ""hi"""\tHi then\tNow\n'
    assert read_data(tmp_path, data * 2) == ([["Now", 'Say "hi"', "Hi then"]] * 2, [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"turns": ["Alone."]}', "at least 2 turns, got 1"),
        (b'{"turns": ["Hi.", ', "not JSON"),
        (b"Just words", "expected a JSON object or 3 tab-separated columns, got 1"),
        (b'{"text": "Hi."}', 'needs "turns"'),
        (b'["Hi.", "Hello."]', "not an object"),
        (b'{"turns": ["Caf\xe9?", "Yes."]}', "turn 1 is not valid UTF-8"),
        (b"a\tb\tc\td", "3 tab-separated columns, got 4"),
    ],
)
def test_invalid_line_is_reported_and_skipped(tmp_path, line, cause):
    dialogues, [(line_number, message)] = read_data(tmp_path, b"\n" + line + b"\n" + LINES.encode())
    assert (dialogues, line_number) == (DIALOGUES, 2)
    assert cause in message


def test_empty_turn_is_reported_and_adjacent_turns_are_not_joined(tmp_path):
    dialogues, errors = read_data(tmp_path, b'{"turns": ["a", "b", " ", "d", "e"]}')
    assert errors == [(1, "turn 3 is empty")]
    assert extract_triples(dialogues, include_openings=True) == [
        Triple("", "a", "b"),
        Triple("", "d", "e"),
    ]


def test_truncated_archive_is_rejected(tmp_path):
    with pytest.raises(InputError, match="cannot decompress"):
        read_data(tmp_path, lzma.compress(LINES.encode())[:-9])


def test_decompressed_size_above_the_limit_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr("ebl_nlg.dialogue.reading._MAX_DECOMPRESSED_BYTES", 1000)
    with pytest.raises(InputError, match="exceeds the limit of 1,000 bytes"):
        read_data(tmp_path, lzma.compress(LINES.encode() * 100))


def test_an_item_with_context_and_text_is_a_dialogue(tmp_path):
    data = b'{"context": ["Hi.", "Tea?"], "text": "No.", "mrs": "[ ]"}'
    assert read_data(tmp_path, data) == (DIALOGUES[1:], [])


@pytest.mark.parametrize(("list_id", "value"), [("9" * 5000, 1), (0, 1e308)], ids=["list", "value"])
def test_nbest_line_with_out_of_range_number_is_skipped(tmp_path, list_id, value):
    data = f"{list_id} ||| a ||| F= {value}\n1 ||| b ||| F= 1".encode()
    lists, errors = read_data(tmp_path, data, read_nbest)
    assert (list(lists), [line for line, _ in errors]) == ([1], [1])


def test_the_filter_keeps_triples_with_a_bigram_seen_more_than_three_times():
    dialogues = [["good day", "x"]] * 4 + [["rare pair", "y"]] * 3
    actual = Corpus.from_dialogues(dialogues, frequent_bigram=True).triples
    assert actual == [Triple("", "good day", "x")] * 4


def test_moses_lists_are_read_with_their_features(tmp_path):
    data = b"0 ||| it &apos;s ok ||| LM0= -3.5 TM0= -1 -2 ||| -9\n1 ||| no ||| LM0= x ||| 0\n"
    lists, errors = read_data(tmp_path, data, read_nbest)
    [candidate] = lists.pop(0)
    assert candidate.text == "it 's ok"
    assert candidate.features == {"n-best LM0 0": -3.5, "n-best TM0 0": -1, "n-best TM0 1": -2}
    assert (lists, errors) == ({}, [(2, "the feature value 'x' is not a number within ±1e+12")])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Hi.\nThere."\tTea?\t"No,\r\n\r\nthanks."\n', [["Hi. There.", "Tea?", "No, thanks."]]),
        ('a\tb\t"c\n{d}"\n', [["a", "b", "c {d}"]]),
        ('"a\tb"\tc\td\n', [["a b", "c", "d"]]),
        ('"Hi" then\tb\tc\n', [['"Hi" then', "b", "c"]]),
        ('"a\tb\tc\nd\te\tf\n', [['"a', "b", "c"], ["d", "e", "f"]]),
        ('a\tb\t"c\nd\te\tf"\n', [["a", "b", '"c'], ["d", "e", 'f"']]),
        (
            "id\tcontext\tmessage\tresponse\tRemarks\n1\ta\tb\tc\tok\n2\td\te\tf",
            [[*"abc"], [*"def"]],
        ),
        ("a\tb\tCafe\u0301\n", [["a", "b", "Caf\u00e9"]]),
    ],
    ids=[
        "quoted newline",
        "quoted newline before a brace",
        "quoted tab",
        "literal quotes",
        "unclosed quote",
        "quote closed in the next row",
        "extra columns",
        "decomposed accent",
    ],
)
def test_tab_separated_rows_are_read(tmp_path, text, expected):
    assert read_data(tmp_path, text.encode()) == (expected, [])


def test_line_numbers_count_the_lines_of_a_multiline_row(tmp_path):
    _, [(line_number, _)] = read_data(tmp_path, b'"a\nb"\tc\td\ninvalid\n')
    assert line_number == 3


@pytest.mark.parametrize("reader", [read_dialogues, read_nbest])
@pytest.mark.parametrize("data", [b"", b"context\tmessage\tresponse\n", b"a,b,c\n", b"a\t\tc\n"])
def test_file_without_a_valid_record_is_rejected(tmp_path, data, reader):
    with pytest.raises(InputError, match="the file has no valid"):
        read_data(tmp_path, data, reader)


def test_utf16_is_rejected(tmp_path):
    with pytest.raises(InputError, match="not UTF-8"):
        read_data(tmp_path, LINES.encode("utf-16"))
