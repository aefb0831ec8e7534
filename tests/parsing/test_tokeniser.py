import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from ebl_nlg import load_grammar
from ebl_nlg.errors import GrammarError
from ebl_nlg.parsing.tokeniser import Tokeniser
from tests.toys import write_toy


@pytest.fixture
def load_repp_grammar(tmp_path):
    """Write REPP files, of which `main` is the preprocessor, and load the grammar."""
    config = write_toy(tmp_path, config="preprocessor := main.rpp.")

    def load(**texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.rpp").write_text(text, encoding="utf-8")
        return load_grammar(config)

    return load


def tokenise_to_strings(grammar, sentence):
    return [form.text for form in Tokeniser(grammar).tokenise(sentence)]


def test_each_word_spans_its_own_characters(shared):
    sentence = "Abrams, Browne and the dog's cat arrived."
    forms = Tokeniser(load_grammar(shared / "erg" / "grammar")).tokenise(sentence)
    spans = [sentence[form.start : form.end] for form in forms]
    assert spans == ["Abrams", ",", "Browne", "and", "the", "dog", "'s", "cat", "arrived", "."]


def test_an_included_file_is_part_of_the_compiled_grammar(load_repp_grammar, tmp_path):
    before = load_repp_grammar(main="<outer.rpp\n", outer="<inner.rpp \r\n", inner="\ufeff!a\t\tb")
    after = load_repp_grammar(inner="!a\t\tc")
    (tmp_path / "inner.rpp").unlink()
    assert (tokenise_to_strings(before, "a x"), tokenise_to_strings(after, "a x")) == (
        ["b", "x"],
        ["c", "x"],
    )
    assert before.fingerprint != after.fingerprint


def test_a_missing_included_file_gives_a_warning_until_it_appears(load_repp_grammar):
    (warning,) = load_repp_grammar(main="<later.rpp\n").warnings
    assert regex.search(r"main\.rpp:1: cannot include .*later\.rpp", warning)
    assert tokenise_to_strings(load_repp_grammar(later="!a\t\tb"), "a") == ["b"]


def test_a_warning_names_the_line_of_the_included_file(load_repp_grammar):
    (warning,) = load_repp_grammar(main="<inner.rpp\n", inner=";\n\n!(\tb\n").warnings
    assert "inner.rpp:3: invalid regular expression (" in warning


@pytest.mark.parametrize(
    "rules", ["#1\n!a\t\taa\n#\n>1", "#1\n!(a)(b)\t\t\\2\\1\n!^(.)(.+)$\t\t\\2\\1\n#\n>1", ">main"]
)
def test_nonterminating_rules_fail_the_sentence(load_repp_grammar, rules):
    with pytest.raises(GrammarError, match=r"main\.rpp:\d: .*does not terminate"):
        tokenise_to_strings(load_repp_grammar(main=rules), "xyaz")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (":[(", "unterminated"),
        ("!(a)\t\\2", "refers to group 2"),
        ("!a b", "needs a tab after its pattern, in '!a b'"),
        ("!\tb", "has no operand"),
        (">3", "#3 is not defined"),
        (">3 ", "trailing space"),
        ("#", "closes no group"),
        ("#x", "expected a group number"),
        ("#1", "has no closing"),
        ("+a\tb", "not a REPP operator"),
        ("<main.rpp", "the includes form a cycle"),
    ],
)
def test_an_invalid_line_gives_a_warning_and_other_rules_apply(load_repp_grammar, line, cause):
    grammar = load_repp_grammar(main=f"!x\ty\n{line}\n")
    (warning,) = grammar.warnings
    assert regex.search(rf"main\.rpp:2: .*{cause}", warning)
    assert tokenise_to_strings(grammar, "xa z") == ["ya", "z"]


@pytest.mark.parametrize(
    ("rules", "sentence", "expected"),
    [
        (": ", "a\tb c", ["a\tb", "c"]),
        (":-| ", "ab-cd ef", ["ab", "cd", "ef"]),
        (":-\t; comment", "a-b c", ["a", "b c"]),
        (": \n:-", "a-b c", ["a", "b c"]),
        (": ", "a\xa0b", ["a\xa0b"]),
        ("", "a\xa0b", ["a", "b"]),
        ("!^ *•+\t", "• • a •", ["a", "•"]),
        ("!^a\tb", "aaa", ["baa"]),
        ("!(?<=a)a\tb", "aaaa", ["abab"]),
        ("!(.*)\t<\\1>", "a", ["<a>"]),
        ("!x*\t-", "ab", ["-a-b-"]),
        ("!(a)\t\\100\\0", "a", ["a00a"]),
        ("#1\n!aa\ta\n#\n#2\n>1\n#\n>2", "aaaa", ["aaaa"]),
        ("#1\n#1\n!aa\ta\n#\n>1\n#\n>1", "aaaa", ["a"]),
        ("=fo\n=ox\n!(f)(o)\t\\1 \\2", "fox", ["fox"]),
        ("!\xe9\te", "cafe\u0301", ["cafe"]),
        ("!e\u0301\te", "caf\xe9", ["cafe"]),
    ],
)
def test_repp_rules_produce_expected_tokens(load_repp_grammar, rules, sentence, expected):
    assert tokenise_to_strings(load_repp_grammar(main=rules), sentence) == expected


def test_spans_refer_to_the_sentence_before_normalisation(load_repp_grammar):
    sentence = "n\u0303u\u0301 \u1112\u1161\u11ab b"
    forms = Tokeniser(load_repp_grammar(main="")).tokenise(sentence)
    assert forms == [("\xf1\xfa", 0, 4), ("한", 5, 8), ("b", 9, 10)]


@pytest.mark.parametrize(
    ("rules", "sentence", "sources"),
    [
        ("!(\\w)n't\t\\1 not", "I didn't go", {"I": "I", "did": "did", "not": "n't", "go": "go"}),
        ("!(a+) (b+)\t\\2 \\1", "aa bbb", {"bbb": "bbb", "aa": "aa"}),
        ("!gonna\tgoing to", "gonna be", {"going": "gonna", "to": "gonna", "be": "be"}),
        ("!&amp;\t&\n!<b>\t", "<b>x &amp; y", {"x": "x", "&": "&", "y": "y"}),
        ("!$\t .", "so", {"so": "so", ".": ""}),
    ],
)
def test_rewritten_token_spans_its_source_text(load_repp_grammar, rules, sentence, sources):
    forms = Tokeniser(load_repp_grammar(main=rules)).tokenise(sentence)
    assert [(form.text, sentence[form.start : form.end]) for form in forms] == [*sources.items()]


def test_masked_text_is_neither_changed_nor_split(load_repp_grammar):
    grammar = load_repp_grammar(main="=[\\w.]+@[\\w.]+\\w\n!(\\.)\t \\1 \n!a\tA")
    assert tokenise_to_strings(grammar, "ask a.b@c.d.") == ["Ask", "a.b@c.d", "."]


RULES = r"""!^(.+)$<tab> \1<space>
#1
!([^ ])([.,)]) <tab>\1 \2<space>
! (\()([^ ])<tab> \1 \2
#
>1
!(?P<stem>a+)(b)?'<tab>\g<stem> '\2
! ab <tab> a b<space>
""".replace("<tab>", "\t").replace("<space>", " ")


def test_tokens_equal_those_of_pydelphin(load_repp_grammar, monkeypatch):
    monkeypatch.setattr(regex, "DEFAULT_VERSION", regex.DEFAULT_VERSION)  # The import changes it.
    from delphin.repp import REPP

    tokeniser, reference = Tokeniser(load_repp_grammar(main=RULES)), REPP.from_string(RULES)

    @given(st.text("ab .,()'", max_size=12))
    def assert_same_tokens(sentence):
        expected = [token.form for token in reference.tokenize(sentence).tokens]
        assert [form.text for form in tokeniser.tokenise(sentence)] == expected

    assert_same_tokens()
