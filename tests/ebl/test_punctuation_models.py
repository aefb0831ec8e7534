"""The models of commas, numerals and quotation marks, on trees with stub entries."""

from types import SimpleNamespace

import pytest

from ebl_nlg.ebl.robust.commas import learn_comma_weights, predict_commas
from ebl_nlg.ebl.robust.numerals import learn_numeral_weights, write_numerals
from ebl_nlg.ebl.robust.phrases import Phrase
from ebl_nlg.ebl.robust.quotes import add_quotation_marks, learn_quotation_weights, select_quotation

COMMA_LABEL = 7
GRAMMAR = SimpleNamespace(
    rules=[SimpleNamespace(label=COMMA_LABEL, name="comma")],
    morphology=SimpleNamespace(inflect=lambda words, name: (words[0] + ",",)),
)
DIGITS_BY_WORD = {"six": "6", "ten": "10", "nine": "9"}


def build_tree(node, start=0):
    """`node` is a word, or a rule's name and its daughters. A word may end with a comma."""
    if isinstance(node, str):
        word = node.strip(",.")
        relations = [("card", DIGITS_BY_WORD.get(word), ())]
        word_type = "number" if word in DIGITS_BY_WORD else "word"
        entry = SimpleNamespace(
            name=word, type=word_type, words=(word,), relations=relations, is_generic=False
        )
        return Phrase("", start, start + 1, (entry,), chain=(COMMA_LABEL,) * node.endswith(","))
    rule, left, right = node
    left = build_tree(left, start)
    right = build_tree(right, left.end)
    return Phrase(rule, start, right.end, left.entries + right.entries, (left, right))


def split_words(text):
    return tuple((word,) for word in text.split())


@pytest.fixture(scope="module")
def comma_weights():
    trees = [build_tree(("adjunct", f"a{n},", ("subject", f"s{n}", f"v{n}"))) for n in range(300)]
    return learn_comma_weights(trees, GRAMMAR)


@pytest.mark.parametrize(
    "text", ["Today Kim left.", "Today, Kim left.", "Today Kim, left.", "Today, Kim left,"]
)
def test_commas_are_placed_by_rule_around_unseen_words(comma_weights, text):
    tree = build_tree(("adjunct", "Today", ("subject", "Kim", "left")))
    assert predict_commas(tree, split_words(text), comma_weights) == split_words("Today, Kim left.")


def test_comma_is_not_added_after_other_punctuation(comma_weights):
    tree = build_tree(("adjunct", "Note", ("subject", "Kim", "left")))
    words = split_words("Note: Kim left.")
    assert predict_commas(tree, words, comma_weights) == words


def test_corpus_with_few_commas_changes_no_comma():
    tree = build_tree(("adjunct", "Today,", ("subject", "Kim", "left")))
    words = split_words("Today Kim, left.")
    assert predict_commas(tree, words, learn_comma_weights([tree] * 10, GRAMMAR)) == words


@pytest.mark.parametrize(("noun", "expected"), [("percent", "9,"), ("cats", "nine,")])
def test_digits_are_chosen_by_context_for_an_unseen_number(noun, expected):
    sentences = [
        (build_tree(("count", word, unit)), f"{digits if unit == 'percent' else word} {unit}")
        for word, digits in (("six", "6"), ("ten", "10"))
        for unit in ("percent", "cats")
    ]
    weights = learn_numeral_weights(sentences * 20)
    words = write_numerals(build_tree(("count", "nine", noun)), (("nine,",), (noun,)), weights)
    assert words == ((expected,), (noun,))


def build_clause_tree(rule, text):
    first, second, third, subject, verb = text.split()
    clause = "subject", first, ("object", second, third)
    return build_tree((rule, clause, ("subject", subject, verb)))


@pytest.fixture(scope="module")
def quotation_weights():
    sentences = [
        (build_clause_tree("filler", "we like cats he said"), '"We like cats," he said.'),
        (build_clause_tree("adjunct", "after the war he left"), "After the war he left."),
    ]
    return learn_quotation_weights(sentences * 60)


def test_reported_clause_is_quoted_with_its_comma(quotation_weights):
    text = "Dogs chase hens, she said."
    phrase = select_quotation(build_clause_tree("filler", text), quotation_weights)
    assert add_quotation_marks(text, phrase, split_words(text)) == '"Dogs chase hens," she said.'


def test_adjunct_is_not_quoted(quotation_weights):
    tree = build_clause_tree("adjunct", "before the rain she left")
    assert select_quotation(tree, quotation_weights) is None


def test_text_with_quotation_marks_gets_no_more():
    text = "Dogs chase “hens,” she said."
    phrase = build_clause_tree("filler", text).daughters[0]
    assert add_quotation_marks(text, phrase, split_words(text)) == text
