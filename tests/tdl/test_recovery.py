"""Statements that TdlRFC rejects and ACE accepts."""

import pytest

from ebl_nlg.errors import GrammarError


def list_definitions(reader):
    return [
        (status, definition.name, definition.parents, definition.constraints, definition.affix)
        for status, definitions in reader.definitions.items()
        for definition in definitions
    ]


@pytest.mark.parametrize(
    ("text", "equivalent"),
    [
        ("a := b & [ F c, ].", "a := b & [ F c ]."),
        (
            "a := [ , F <! c !>,, G < d . #e >, H < f, ... > ].",
            "a := [ F <! c !>, G < d . #e >, H < f, ... > ].",
        ),
        ('a := [ F < "b" "c" > ].', r'a := [ F < "b\" \"c" > ].'),
        ("a := [ F ^b$ G c ].", "a := [ F ^b$, G c ]."),
        ('a := b & "Old; docstring." [ F c ].', "a := b & [ F c ]."),
        ('a := b & "Old docstring.".', "a := b."),
        ('a := """x;\ny.\n""" b & [ F c, ]. ; z', "a := b & [ F c ]."),
        ("%suffix (* s)\na := b.", "a := %suffix (* s) b."),
        ("a :=\n%suffix ( s) (x )\nb.", "a := %suffix (* s) (x *) b."),
        ("a := [ F <! b ! > ].", "a := [ F <! b !> ]."),
        ("% A comment.\na := b.", "a := b."),
        ("no semicolon\na := b.", "no_semicolon_a := b."),
        ("A sentence.\na := b.", "a := b."),
        (".\na := b.", "a := b."),
        ("a = b.", ""),
        (
            ":begin :instance :status rule x.\na := b.\n:end.",
            ":begin :instance :status rule.\na := b.\n:end :instance.",
        ),
    ],
)
def test_statement_is_read_as_in_ace_with_a_warning(read_tdl, text, equivalent):
    reader = read_tdl(f"first := t.\n{text}\nlast := t.")
    assert reader.warnings
    assert list_definitions(reader) == list_definitions(
        read_tdl(f"first := t.\n{equivalent}\nlast := t.")
    )


@pytest.mark.parametrize("character", "'|/()%$=!:#")
def test_name_may_contain_any_character(read_tdl, character):
    name = f"ma{character}o"
    reader = read_tdl(f"{name} := t.\nu := {name} & [ F {name} ].")
    first, second = reader.definitions["type"]
    assert (first.name, second.parents, second.constraints[0][2]) == (name, (name,), name)
    assert len(reader.warnings) == 2


def test_list_with_a_trailing_comma_has_a_further_item(read_tdl):
    [definition] = read_tdl("a := [ F < b, > ].").definitions["type"]
    [expected] = read_tdl("a := [ F < b, c > ].").definitions["type"]
    assert definition.constraints == expected.constraints[:3]


@pytest.mark.parametrize(
    "text",
    [
        "b := [ F < c ].\nd := e.",
        'b := [ F "c ].\nd := e.',
        "#| b\nd := e.",
        "|#\nd := e.",
        "b := c",
        ":include b.\nd := e.",
    ],
)
def test_unterminated_statement_ends_the_file(read_tdl, text):
    reader = read_tdl(f"a := t.\n{text}")
    assert [definition.name for definition in reader.definitions["type"]] == ["a"]
    assert "the file is ignored from line 2 on" in reader.warnings[0]


@pytest.mark.parametrize(
    "text", ["a := b\nc := d.", "a := [ F b\n G c ].", "a := b & .", "a := [ F ]."]
)
def test_statement_that_ace_rejects_is_an_error_only_under_an_essential_status(read_tdl, text):
    with pytest.raises(GrammarError):
        read_tdl(text)
    reader = read_tdl(f":begin :instance.\n{text}\nroot := t.\n:end :instance.")
    assert [definition.name for definition in reader.definitions[""]] == ["root"]
    assert "the statement is ignored" in reader.warnings[0]


@pytest.mark.parametrize("path", ["F ; a.b\n .G", "F #| a.b |# . #| c |# G"])
def test_comment_is_allowed_within_a_path(read_tdl, path):
    reader = read_tdl(f"a := [ {path} b ].")
    assert (reader.definitions["type"][0].constraints[0][0], reader.warnings) == (("F", "G"), [])


def test_letter_set_may_span_lines(read_tdl):
    assert read_tdl("%(letter-set (!c fg\nx))").letter_sets == {"!c": "fgx"}


@pytest.mark.parametrize(
    "text",
    ["a := b & & c.", "a := [ F b c ].", "a := .", "a := b.\na :+ [ F ].", "a := [ F ].\na :+ b."],
)
def test_syntax_error_is_a_warning_if_the_name_is_defined_again(read_tdl, text):
    reader = read_tdl(f'{text}\n:include "later".', later="A := valid.")
    assert reader.definitions["type"][-1].parents == ("valid",)
    [warning] = reader.warnings
    assert warning.endswith("a later definition replaces the statement")


@pytest.mark.parametrize(
    "text",
    [
        "a := b.\na := [ F ].",
        "first := t.\na := [ F ].\na :+ b.",
        "a := [ G ].\na := [ F ].",
        "first := t.\na := [ F ].\n:begin :instance.\na := b.\n:end :instance.",
    ],
)
def test_syntax_error_in_the_last_definition_of_a_name_is_an_error(read_tdl, text):
    with pytest.raises(GrammarError, match=r"main\.tdl:2:\d+: expected .* after 'F'"):
        read_tdl(text)


def test_file_that_is_included_twice_does_not_hide_its_syntax_error(read_tdl):
    with pytest.raises(GrammarError, match=r"other\.tdl:1"):
        read_tdl(':include "other".\n:include "other".', other="a := [ F ].")


@pytest.mark.parametrize("status", ["type", "instance"])
def test_name_with_spaces_refers_to_the_type_that_is_defined_with_them(read_tdl, status):
    text = f":begin :{status}.\na := my type & [ F < My Type > ].\n:end :{status}.\nmy type := t."
    reader = read_tdl(text)
    assert any("it is read as the type 'my_type'" in warning for warning in reader.warnings)
    expected = read_tdl(text.replace("y type", "y_type").replace("y Type", "y_type"))
    assert list_definitions(reader) == list_definitions(expected)
