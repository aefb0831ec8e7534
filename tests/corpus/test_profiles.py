import gzip

import pytest
from delphin import itsdb

from ebl_nlg.corpus import Item, lines, read_corpus, read_items, read_sentences
from ebl_nlg.corpus.profiles import ProfileResult, ProfileRow, write_profile
from ebl_nlg.errors import EblError, InputError, Location

LOCATION = Location("test")
ROWS = [
    ProfileRow(
        Item(10, LOCATION, text="a@b\\"),
        (ProfileResult("A", "[ a ]", "(a)"), ProfileResult("B", "[ b ]")),
    ),
    ProfileRow(Item("x", LOCATION, text="none"), error="no parse"),
    ProfileRow(Item(30, LOCATION, text="c"), (ProfileResult("C", "[ c\n]"),), 2.4),
]


@pytest.fixture
def profile(tmp_path):
    write_profile(tmp_path / "profile", ROWS)
    return tmp_path / "profile"


def add_table(profile, name, columns, rows):
    with (profile / "relations").open("a") as relations:
        relations.write(f"\n{name}:\n" + "".join(f"  {column} :integer\n" for column in columns))
    (profile / name).write_text(rows)


def test_written_profile_opens_in_pydelphin(profile):
    suite = itsdb.TestSuite(profile)
    actual = [
        (response["i-id"], [result["surface"] for result in response.results()])
        for response in suite.processed_items()
    ]
    assert actual == [(10, ["A", "B"]), (11, []), (30, ["C"])]
    assert suite["item"][1]["i-comment"] == "x"


def test_item_has_its_first_result_and_two_previous_items_as_context(profile):
    first, second, third = read_items(profile)
    assert (first.id, first.text, first.mrs, first.derivation) == (10, "a@b\\", "[ a ]", "(a)")
    assert "no accepted MRS" in second.error
    assert (third.mrs, third.context) == ("[ c\n]", ("a@b\\", "none"))


def test_latest_treebank_annotation_selects_the_result(profile):
    add_table(profile, "tree", ["parse-id", "t-version", "t-active"], "10@1@1\n10@2@1\n30@1@0\n")
    add_table(profile, "preference", ["parse-id", "t-version", "result-id"], "10@2@1\n10@1@0\n")
    assert [item.mrs for item in read_items(profile)] == ["[ b ]", None, None]


def test_order_of_results_and_line_ends_do_not_matter(profile):
    rows = (profile / "result").read_bytes().splitlines()
    (profile / "result").write_bytes(b"\r\n".join(reversed(rows)))
    assert [item.mrs for item in read_items(profile)] == ["[ a ]", None, "[ c\n]"]


@pytest.mark.parametrize("reader", [read_corpus, read_sentences])
def test_profile_without_results_gives_sentences(profile, reader):
    (profile / "result").unlink()
    actual = [(item.text, item.error) for item in reader(profile)]
    assert actual == [("a@b\\", None), ("none", None), ("c", None)]


def test_corrupt_profile_error_names_the_table(profile, tmp_path):
    (profile / "result").write_text("10@0\n")
    with pytest.raises(InputError, match="result:1: the row has 2 fields"):
        list(read_items(profile))
    (profile / "result").rename(profile / "result.gz")
    with pytest.raises(InputError, match="result: cannot read the table"):
        list(read_items(profile))
    with pytest.raises(InputError, match="not a profile"):
        list(read_items(tmp_path))


def test_duplicate_parse_id_invalidates_only_the_second_item(profile):
    rows = (profile / "parse").read_text()
    (profile / "parse").write_text(rows.replace("30@0@30", "10@0@30"))
    assert [item.mrs for item in read_items(profile)] == ["[ a ]", None, None]


def test_schema_may_have_bom_comments_and_untyped_columns(profile):
    schema = (profile / "relations").read_text().replace("i-wf :integer", "i-wf # A comment.")
    (profile / "relations").write_text(f"\ufeff{schema}", encoding="utf-8", newline="\r\n")
    assert [item.mrs for item in read_items(profile)] == ["[ a ]", None, "[ c\n]"]


def test_overlong_numeric_id_is_read_as_a_string(profile):
    (profile / "item").write_text(f"{'9' * 5000}@Hi@1@1@\n")
    assert [item.id for item in read_sentences(profile)] == ["9" * 5000]


def test_line_length_limit_applies_to_compressed_tables(profile, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_CHARACTERS", 200)
    (profile / "result").unlink()
    (profile / "result.gz").write_bytes(gzip.compress(b"a" * 1000))
    with pytest.raises(InputError, match="result:1: the line is longer than the limit"):
        list(read_items(profile))


def test_existing_profile_is_never_overwritten(profile):
    with pytest.raises(EblError, match="not an empty directory"):
        write_profile(profile, [])
    assert len(list(read_items(profile))) == 3


def test_profile_can_be_written_to_an_empty_directory(tmp_path):
    write_profile(tmp_path, ROWS)
    assert len(list(read_items(tmp_path))) == 3


def test_gold_profile_agrees_with_pydelphin(shared):
    directory = shared / "erg" / "treebanks" / "mrs"
    assert [(item.id, item.mrs, item.derivation) for item in read_items(directory)] == [
        (response["i-id"], response.result(0)["mrs"], response.result(0)["derivation"])
        for response in itsdb.TestSuite(directory).processed_items()
    ]
