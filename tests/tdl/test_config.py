import pytest

from ebl_nlg.errors import GrammarError
from ebl_nlg.tdl.config import read_config
from ebl_nlg.tdl.reader import TdlReader


@pytest.fixture
def load_config(tmp_path):
    def load_config(text, reader=None):
        (tmp_path / "config.tdl").write_text(text, encoding="utf-8")
        return read_config(tmp_path / "config.tdl", reader or TdlReader())

    return load_config


def test_values_are_words_paths_flags_and_files(load_config, tmp_path):
    config = load_config(
        '; note\nPath := a b ; c.\n d\n.\nfiles := ../irregs.tab "my qc.tdl" x.tdl.\n'
        'on := YES. off := disabled. übertag := "A B" "c;". empty := . on:=t.'
    )
    assert config.get_feature_path("path") == ("A", "B", "D")
    assert config.get_feature_path("absent", "rels list") == ("RELS", "LIST")
    assert config.get_files("files") == (
        tmp_path.parent / "irregs.tab",
        tmp_path / "my qc.tdl",
        tmp_path / "x.tdl",
    )
    assert [config.get_flag(key, True) for key in ("on", "off", "absent")] == [True, False, True]
    assert (config.get_words("übertag"), config.get_words("empty")) == (("A B", "c;"), ())
    assert (config.get_word("on"), config.get_word("absent", "x")) == ("t", "x")
    assert config.get_location("files").line == 5


def test_tdl_blocks_are_passed_to_the_reader(load_config, tmp_path):
    (tmp_path / "mtr.tdl").write_text("rule := top.")
    reader = TdlReader()
    config = load_config(
        'a := b.\n:begin :type.\n:include "mtr".\nt := [ F.G < x . y > ].\n:end :type.\nc := d.',
        reader,
    )
    assert list(config.entries) == ["a", "c"]
    assert [(definition.name, definition.line) for definition in reader.definitions["type"]] == [
        ("rule", 1),
        ("t", 4),
    ]


def test_blocks_for_other_processors_are_skipped(load_config):
    config = load_config(
        "a := 1. b := 1. :begin :config ace. a := 2. :end :config.\n"
        ':begin :config lkb. b := 3. :begin :type. :include "absent". :end :type. :end :config.'
    )
    assert config.entries == {"a": ("2",), "b": ("1",)}


def test_settings_can_be_included(load_config, tmp_path):
    (tmp_path / "common.tdl").write_text("a := 1. b := 1.")
    assert load_config(':include "common".\nb := 2.').entries == {"a": ("1",), "b": ("2",)}


@pytest.mark.parametrize(
    ("text", "cause", "expected"),
    [
        ("\na := b\nc := d.", ":2:1: the final '.' of 'a' is missing, so 'c'", {"a": ("b",)}),
        ("a := b.\nc := d", ":2:1: the final '.' of 'c' is missing", {"a": ("b",)}),
        ("a := := b.", "':=' is repeated after 'a'", {"a": ("b",)}),
        ("a b.\nc := d.", "expected ':=' after 'a'", {"c": ("d",)}),
        ('a := "b.\nc := "d".', ":1:6: this string is not closed", {}),
        ("a := b.\n.\nc := d.", ":2:1: this '.' ends no setting", {"a": ("b",), "c": ("d",)}),
        ("a := b.\n:begin :type.", "has no ':end", {"a": ("b",)}),
        (":begin :config ace.\na := b.", "has no ':end'", {"a": ("b",)}),
        ("a := b.\n:end :type.", "has no ':begin'", {"a": ("b",)}),
        (':include "absent".\na := b.', "there is no file", {"a": ("b",)}),
    ],
)
def test_syntax_error_is_a_warning_with_its_location(load_config, text, cause, expected):
    reader = TdlReader()
    assert load_config(text, reader).entries == expected
    [warning] = reader.warnings
    assert cause in warning


def test_include_cycle_is_rejected(load_config):
    with pytest.raises(GrammarError, match="cycle"):
        load_config(':include "config".')


def test_line_that_starts_with_a_percent_sign_is_skipped(load_config):
    assert load_config("% note\na := b.").entries == {"a": ("b",)}
