import pytest
from hypothesis import given
from hypothesis import strategies as st

from ebl_nlg.errors import GrammarError
from ebl_nlg.tdl.definitions import CONS, DIFF_LIST, LIST, NULL, REGEX, STRING, TAG, TYPE
from ebl_nlg.tdl.parser import parse_statements


@pytest.mark.parametrize(
    ("value", "constraints"),
    [
        ("B & #Tag", [("", TYPE, "b"), ("", TAG, "tag")]),
        (r'"A \"b\" ; c."', [("", STRING, 'A "b" ; c.')]),
        ('""', [("", STRING, "")]),
        ("'sym", [("", STRING, "SYM")]),
        (r"^([$\]]|a$|[[:upper:]])\$$", [("", REGEX, r"^([$\]]|a$|[[:upper:]])\$$")]),
        ("[ ]", [("", TYPE, "")]),
        ("[ g . --+h 3sg, 名 + ]", [("G --+H", TYPE, "3sg"), ("名", TYPE, "+")]),
        ("< >", [("", NULL, "")]),
        ("<...>", [("", LIST, "")]),
        ("< a >", [("", CONS, ""), ("FIRST", TYPE, "a"), ("REST", NULL, "")]),
        ("< a, ... >", [("", CONS, ""), ("FIRST", TYPE, "a"), ("REST", LIST, "")]),
        ("<a.#r>", [("", CONS, ""), ("FIRST", TYPE, "a"), ("REST", TAG, "r")]),
        ("<! !>", [("", DIFF_LIST, ""), ("LIST", TAG, "!1"), ("LAST", TAG, "!1")]),
        (
            "<!a!>",
            [
                ("", DIFF_LIST, ""),
                ("LIST", CONS, ""),
                ("LIST FIRST", TYPE, "a"),
                ("LIST REST", TAG, "!1"),
                ("LAST", TAG, "!1"),
            ],
        ),
    ],
)
def test_value_is_flattened_to_constraints(read_tdl, value, constraints):
    [definition] = read_tdl(f"t := [ f {value} ].").definitions["type"]
    expected = [(("F", *path.split()), kind, text) for path, kind, text in constraints]
    assert list(definition.constraints) == expected


def test_each_diff_list_has_a_distinct_tag(read_tdl):
    [definition] = read_tdl("t := [ F <! !>, G <! !> ].").definitions["type"]
    assert len({value for _, kind, value in definition.constraints if kind == TAG}) == 2


def test_comments_and_docstrings_are_ignored(read_tdl):
    text = '#| a #| b |# c := d. |# ; e\n  T := """ "x" ; y. """ A & [ F b ] & C """z""". u :< t.'
    first, second = read_tdl(text).definitions["type"]
    assert (first.name, first.parents, first.line, first.column) == ("t", ("a", "c"), 2, 3)
    assert (second.parents, second.is_addendum) == (("t",), False)


def test_addendum_may_be_only_a_docstring(read_tdl):
    [definition] = read_tdl('u :+ """only this""".').definitions["type"]
    assert (definition.is_addendum, definition.parents, definition.constraints) == (True, (), ())


def test_letter_sets_are_unescaped_and_affixes_are_not(read_tdl):
    reader = read_tdl(
        '%(letter-set(!. a"#|;\\)\\!))\n%(wild-card (?v ae))\n'
        'r :=\n%suffix (* s) ; plain\n (!.y !.\\!\\)) (x *) (* ;)\n"""doc"""\nrule.'
    )
    assert reader.letter_sets == {"!.": 'a"#|;)!', "?v": "ae"}
    patterns = ("", "s"), ("!.y", "!.\\!\\)"), ("x", ""), ("", ";")
    assert reader.definitions["type"][0].affix == ("suffix", patterns)


@pytest.mark.parametrize(
    ("text", "position", "cause"),
    [
        ("a := b\n\nc := d.", (1, 7), "final '.' is missing before 'c'"),
        ("a := b & [ F c ]\n", (1, 17), "final '.' is missing"),
        ("a := b & [ F [ G c ].\nd := e.", (1, 10), "'[' is not closed"),
        ("a := [ F < b ].", (1, 10), "expected '>' before ']'"),
        ("a := [ F <! b > ].", (1, 10), "expected '!>'"),
        ("a := [ F b ] ].", (1, 14), "no opening bracket"),
        ("a := [ F b\n G c ].", (2, 2), "expected '&', ',' or ']' after 'b'"),
        ("a := [ F b, ].", (1, 13), "expected a feature"),
        ("a := [ F ].", (1, 10), "expected a type"),
        ("a := b & .", (1, 10), "expected a type"),
        ("a := b [ F c ].", (1, 8), "expected '&' or '.'"),
        ("a := .", (1, 1), "expected a type"),
        ("a = b.", (1, 3), "expected ':='"),
        ('a := [ F "b ].\nc := [ F "d" ].', (1, 10), "string is not closed"),
        ('a := [ F "b ].', (1, 10), "string is never closed"),
        ('a := b """ c.', (1, 8), "docstring is never closed"),
        ("a := b.\n#| c", (2, 1), "comment is never closed"),
        ("a := [ F ^b ].", (1, 10), "regular expression"),
        ("%(letter-set (c bd))", (1, 1), "letter set"),
        ("a := %suffix (s) b.", (1, 14), "affix pattern"),
        (":include lexicon.", (1, 10), "double quotes"),
        ("a := " + "[ F " * 2000 + "b" + " ]" * 2000 + ".", (1, 1), "limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_syntax_error_is_reported_at_the_position_of_its_cause(read_tdl, text, position, cause):
    try:
        diagnostic = read_tdl(text).warnings[0]
    except GrammarError as error:
        diagnostic = str(error)
    assert cause in diagnostic
    assert f"main.tdl:{position[0]}:{position[1]}: " in diagnostic


TOKENS = 'a := :+ . , & [ ] < > <! !> ... " """ #| |# #t ^ $ ; \n %suffix ( ) :begin :type'


@given(st.lists(st.sampled_from(TOKENS.split(" ")), max_size=12))
def test_statements_of_arbitrary_text_have_valid_line_numbers(tokens):
    text = " ".join(["t := [ F", *tokens])
    lines = [line for _, line, _, _ in parse_statements(text)]
    assert all(1 <= line <= text.count("\n") + 1 for line in lines)
