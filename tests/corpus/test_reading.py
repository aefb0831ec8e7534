import gzip
import io
import json
import os
import sys

import pytest
from delphin.codecs import dmrx, mrsjson, mrx, simpledmrs, simplemrs
from delphin.dmrs import from_mrs

from ebl_nlg.corpus import lines, read_corpus, read_items, read_sentences
from ebl_nlg.errors import InputError
from ebl_nlg.semantics.formats import to_mrs

CONSTANTS = ["a", "] [ TOP: {;", 'c"']
TEXTS = A, B, C = [
    '[ <0:1> "s" TOP: h0 INDEX: x2 RELS: < [ named LBL: h1 ARG0: x2 [ x NUM: sg ] '
    f"CARG: {json.dumps(name)} ] > HCONS: < h0 qeq h1 > ]"
    for name in CONSTANTS
]
MRSS = [simplemrs.decode(text) for text in TEXTS]
INDENTED = [simplemrs.encode(mrs, indent=True) for mrs in MRSS]
RECORDS = [json.dumps({"mrs": text}) for text in TEXTS]


@pytest.fixture
def read_content(tmp_path):
    def read_content(content, reader=read_items):
        path = tmp_path / "input"
        path.write_bytes(content.encode(errors="surrogateescape"))
        return list(reader(path))

    return read_content


def decode_constants(items):
    """Return the constant of each item's MRS, or None where it cannot be read."""
    constants = []
    for item in items:
        try:
            constants.append(None if item.error else to_mrs(item.mrs).predications[0].constant)
        except InputError:
            constants.append(None)
    return constants


FILES = {
    "one per line": "\n".join(TEXTS),
    "all on one line": " ".join(TEXTS),
    "indented": "\n".join(INDENTED),
    "one token per line": "\n".join(TEXTS).replace("RELS: < [ ", "\nRELS:\n<\n[\n"),
    "comments": f"; [\n# ]\n\n{A} ; [\n{B} # [\n" + C.replace("RELS", "; ]\n# ]\nRELS"),
    "Windows": "\ufeff" + "\n".join(INDENTED).replace("\n", "\r\n"),
    "JSON Lines": "\n\n".join(RECORDS),
    "joined JSON": "".join(RECORDS),
    "JSON objects": "\n".join(json.dumps({"mrs": mrsjson.to_dict(mrs)}) for mrs in MRSS),
    "indented JSON": "\n".join(mrsjson.encode(mrs, indent=True) for mrs in MRSS),
    "JSON array": mrsjson.dumps(MRSS),
    "indented JSON array": mrsjson.dumps(MRSS, indent=True),
    "spaced JSON array": mrsjson.dumps(MRSS, indent=True).replace("\n", "\n \n"),
    "MRX": mrx.dumps(MRSS),
    "indented MRX": '<?xml version="1.0"?>\n<!--\n<mrs> -->\n' + mrx.dumps(MRSS, indent=True),
    "DMRX": dmrx.dumps(map(from_mrs, MRSS), indent=True),
}


@pytest.mark.parametrize("reader", [read_items, read_corpus])
@pytest.mark.parametrize("layout", FILES)
def test_every_layout_gives_the_same_items(read_content, layout, reader):
    items = read_content(FILES[layout], reader)
    assert decode_constants(items) == CONSTANTS
    assert [item.id for item in items] == [1, 2, 3]


@pytest.mark.parametrize("indent", [True, False])
def test_simpledmrs_files_are_read(read_content, indent):
    assert decode_constants(
        read_content(simpledmrs.dumps([from_mrs(MRSS[0])] * 2, indent=indent))
    ) == ["a", "a"]


@pytest.mark.parametrize("texts", [TEXTS, INDENTED], ids=["one line", "indented"])
@pytest.mark.parametrize(
    "corrupt",
    [
        lambda text: text[:-1],
        lambda text: text[1:],
        lambda text: text + " ]",
        lambda text: text[:40],
        lambda text: text.replace("[ named", "named"),
        lambda text: text.replace("sg ]", "sg"),
        lambda text: text.replace("sg ]", "sg ] ] ]"),
        lambda text: text.replace('"a"', '"a'),
        lambda text: text.replace('"a"', '"\udce9"'),
        lambda text: "not an MRS",
    ],
)
def test_malformed_mrs_yields_one_error_item(read_content, texts, corrupt):
    malformed = corrupt(texts[0])
    twice = f"{malformed}\n\n{malformed}" if "\n" in malformed else f"{malformed}\n{malformed}"
    items = read_content("\n".join([malformed, texts[1], twice, texts[2], malformed]))
    assert decode_constants(items) == [None, CONSTANTS[1], None, None, CONSTANTS[2], None]


def test_unclosed_mrs_names_the_bracket_and_its_line(read_content):
    first, second = read_content(f"\n{A[:-1]}\n{B}")
    assert (first.location.line, second.location.line) == (2, 3)
    assert "never closed" in first.error
    assert "']'" in first.error


def test_brackets_in_an_unknown_word_are_not_counted(read_content):
    text = A.replace("named", '_["/nn_u_unknown<0:2>')
    assert decode_constants(read_content(f"{text}\n{text.replace('_[', '_]')}")) == ["a", "a"]


def test_parser_output_gives_each_reading_its_sentence(read_content):
    items = read_content(f"SENT: A [ b.\n{A} ;  (1 x)\n{B} ; (2 y)\nNOTE: 2\n\n\nSKIP: c\n\n{C}")
    actual = [(item.text, item.derivation) for item in items]
    assert actual == [("A [ b.", "(1 x)"), ("A [ b.", "(2 y)"), (None, None)]


def test_probability_lines_are_skipped(read_content):
    assert (
        decode_constants(
            read_content(f"SENT: A.\nprobability = 0.75\n{A}\nprobability = 0.25\n{B}")
        )
        == CONSTANTS[:2]
    )


def test_json_record_gives_its_id_text_and_context(read_content):
    [item] = read_content(
        json.dumps({"id": "k", "mrs": A, "text": "A.", "context": ["Hi"], "x": 1})
    )
    assert (item.id, item.mrs, item.text, item.context) == ("k", A, "A.", ("Hi",))


@pytest.mark.parametrize(
    "line",
    [
        RECORDS[0][:-1],
        RECORDS[0][:30],
        '{"id": 1,',
        "{}",
        "[1, 2",
        "null",
        '{"mrs": 3}',
        '{"text": "no MRS"}',
        '{"mrs": "[ ]", "id": NaN}',
        '{"mrs": "[ ]", "context": "a"}',
        '{"mrs": "[ ]", "text": "\\ud800"}',
        '{"mrs": ' + "[" * 5000 + "}",
    ],
    ids=range(12),
)
def test_malformed_json_line_yields_one_error_item(read_content, line):
    items = read_content("\n".join([line, RECORDS[1], line]))
    assert [item.error is None for item in items] == [False, True, False]


def test_truncated_document_reports_missing_delimiter(read_content):
    assert "never closed" in read_content(FILES["MRX"][:-20])[-1].error
    assert "']'" in read_content(FILES["JSON array"][:-1])[-1].error


def test_overlong_line_yields_one_error_item(read_content, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_CHARACTERS", 200)
    items = read_content(f"{A * 9}\n{B}")
    assert decode_constants(items) == [None, CONSTANTS[1]]
    assert "limit" in items[0].error


@pytest.mark.parametrize("reader", [read_sentences, read_corpus])
def test_sentences_are_the_lines_that_are_not_blank(read_content, reader):
    items = read_content("\ufeff[Laughs] Kim slept. \r\n\r\n<b> won\n\udce9\n", reader)
    assert [(item.text, item.mrs) for item in items[:2]] == [
        ("[Laughs] Kim slept.", None),
        ("<b> won", None),
    ]
    assert (items[2].id, items[2].location.line) == (3, 4)
    assert "UTF-8" in items[2].error


def test_missing_file_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="absent: cannot read the file: no such file"):
        list(read_items(tmp_path / "absent"))


@pytest.mark.parametrize("reader", [read_items, read_corpus, read_sentences])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("prefix", ["", "\ufeff", "\ufeff\n"])
def test_utf16_file_raises_one_error_that_names_the_encoding(tmp_path, reader, encoding, prefix):
    (tmp_path / "input").write_text(prefix + "\n".join(TEXTS), encoding=encoding)
    with pytest.raises(InputError, match=r"input:1: this is not UTF-8 text.*UTF-16"):
        next(reader(tmp_path / "input"))


def test_gzip_file_raises_one_error_that_names_compression(tmp_path):
    (tmp_path / "input").write_bytes(gzip.compress(A.encode()))
    with pytest.raises(InputError, match=r"input:1: .*compressed"):
        next(read_items(tmp_path / "input"))


def test_zero_byte_in_the_first_line_invalidates_only_that_item(read_content):
    assert decode_constants(read_content(f"a\0b\n{B}")) == [None, CONSTANTS[1]]


def test_line_protocol_on_standard_input_is_not_rejected_for_its_encoding(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\xff\xfe\nb\n")))
    with lines.open_lines("-", lf_only=True) as reader:
        assert list(reader) == ["\udcff\udcfe\n", "b\n"]


def test_on_standard_input_only_a_line_feed_ends_a_sentence(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"a\rb\x0cc\r\nd\n")))
    assert [item.text for item in read_sentences("-")] == ["a\rb\x0cc", "d"]


@pytest.mark.parametrize("text", [A, INDENTED[0], RECORDS[0], mrx.encode(MRSS[0])], ids=range(4))
def test_item_from_a_pipe_is_yielded_without_reading_ahead(text, monkeypatch):
    class Pipe(io.FileIO):
        def readinto(self, buffer):
            count = super().readinto(buffer)
            assert count is not None, "the reader would have blocked"
            return count

    read_descriptor, write_descriptor = os.pipe()
    os.set_blocking(read_descriptor, False)
    with io.TextIOWrapper(io.BufferedReader(Pipe(read_descriptor))) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        items = read_items("-")
        for _ in range(2):
            os.write(write_descriptor, f"{text}\n".encode())
            assert decode_constants([next(items)]) == ["a"]
        os.close(write_descriptor)
        assert list(items) == []
        assert not stdin.closed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[ TOP: h0 " + "[ " * 50_000, "never closed"),
        ('{"mrs": ' + '{"a": ' * 50_000 + "1" + "}" * 50_001, "too deeply nested"),
        ("<mrs>" + "<ep>" * 50_000 + "</ep>" * 50_000 + "</mrs>", "cannot read the MRS"),
        ("[ RELS: < " + "[ a LBL: h1 ] " * 501 + "> ]", "limit of 500 EPs"),
        (
            "[ HCONS: < " + "".join(f"h1 [ A{index}: b ] qeq h2 " for index in range(101)) + "> ]",
            "of 100",
        ),
        ("[ TOP: h0" + " " * 1_000_000 + "]", "limit of 1,000,000"),
    ],
    ids=["brackets", "JSON", "XML", "EPs", "properties", "characters"],
)
def test_item_above_depth_or_size_limit_yields_one_error_item(read_content, text, cause):
    malformed, valid = read_content(f"{text}\n{B}")
    assert decode_constants([valid]) == [CONSTANTS[1]]
    if malformed.error is None:
        with pytest.raises(InputError, match=cause):
            to_mrs(malformed.mrs)
    else:
        assert cause in malformed.error


def test_mrs_corpus_is_detected_whichever_section_comes_first(read_content):
    [item] = read_content("[ HCONS: < > RELS: < > ]", read_corpus)
    assert item.mrs
