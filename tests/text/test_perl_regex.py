import re

import pytest

from ebl_nlg.text.perl_regex import compile_regex, find_required_text


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"[\x{2018}-\x{2019}]\x41\x{1F600}", "a’A😀", "’A😀"),
        (r"\Qf.x\E+", "fox f.xx", "f.xx"),
        (r"\Q(a", "(a", "(a"),
        (r"\e\cA\0101", "\x1b\x01A", "\x1b\x01A"),
        (r"(o)\g1", "foox", "oo"),
        (r"(a)(?:b)(c)\g{-1}\g-2", "abcca", "abcca"),
        (r"(?<n>o)\k<n>(?'m'x)\k{m}\k'n'", "fooxxo", "ooxxo"),
        (r"(a)\10", "aa0", "aa0"),
        (r"\h+", "a \t\u3000\nb", " \t\u3000"),
        (r"\H\v", " a\n", "a\n"),
        (r"\u\l+\d", "abÉté1", "Été1"),
        (r"\d", "\u06612", "2"),
        (r"\s", "\xa0 ", " "),
        (r"\<a\w\>", "bac abc ad", "ad"),
        (r"[[:<:]]a.", "bac ad", "ad"),
        (r"[[:upper:][:digit:]_]+", "aÉ1_b", "É1_"),
        (r"[^[:alpha:]\s]+", "é 1-a", "1-"),
        (r"[[:^alpha:]]", "é1", "1"),
        (r"[[:punct:]]+", "a$“+b", "$“+"),
        (r"[\w-]+", " a-b.", "a-b"),
        (r"[][a&&]+", "x[]&a", "[]&a"),
        (r"[\<\'[.hyphen.]]+", "a<'-", "<'-"),
        (r"\p{Lu}\p{L}\P{alpha}", "aÉÉ1", "ÉÉ1"),
        (r"a{e}", "b a{e}", "a{e}"),
        (r"a{ 1, 2 }", "aaa", "aa"),
        (r"\y(?#[)\_", "y_", "y_"),
        (r"a(?i)b", "AB aB", "aB"),
        (r"a\z", "a\n", None),
        ("e\u0301", "\xe9", "\xe9"),
    ],
)
def test_perl_syntax_matches(pattern, text, expected):
    match = compile_regex(pattern).search(text)
    assert (match and match[0]) == expected


def test_caret_is_disabled_without_matches_start():
    assert compile_regex("^a|[^a]", matches_start=False).search("ab")[0] == "b"


@pytest.mark.parametrize(
    "pattern", ["(a", "[a", "a\\", r"\x{110000}", r"\xz", r"\2", r"\g{-1}", "[[:nope:]]", "[z-a]"]
)
def test_a_malformed_pattern_raises_value_error(pattern):
    with pytest.raises(ValueError, match="invalid regular expression"):
        compile_regex(pattern)


@pytest.mark.parametrize(
    ("pattern", "expected", "matching_text"),
    [
        (" hen ", " hen ", "a hen "),
        (r"(A)(.+)-a\2", "-a", "Ax-ax"),
        (" [Ss]ebuah ", "ebuah ", " sebuah "),
        ("foxes?", "foxe", "foxe"),
        ("abc{0,2}d", "ab", "abd"),
        ("ab*c+de", "de", "acde"),
        (".[_-]about(-[^_]+)?(?:_rel|$)", "about", "v_about"),
        ("((a)|b)?_n", "_n", "_n"),
        ("[[:alpha:]]x", "x", "ax"),
        ("(?:a|bcd)e", "e", "ae"),
        ("a(?!bcd)", "a", "a"),
        ("(?<n>abc)?d", "d", "d"),
        ("hen|fox", "", "fox"),
        ("(?i)hen", "", "HEN"),
        ("ab(?#comment)?", "", "a"),
        (r"\Q(\Ea|b", "", "b"),
        (r"\x41\.", "", "A."),
        ("e\u0301", "é", "é"),
    ],
)
def test_required_text_occurs_in_every_match(pattern, expected, matching_text):
    assert find_required_text(pattern) == expected
    assert expected in compile_regex(pattern).search(matching_text)[0]


@pytest.mark.parametrize(
    ("pattern", "uses_re"), [(r"[ \t\.]\d+\s(?:a|b)$", True), (r"\w", False), (r"(?<=a+)b", False)]
)
def test_only_portable_patterns_are_compiled_by_re(pattern, uses_re):
    assert isinstance(compile_regex(pattern), re.Pattern) == uses_re
