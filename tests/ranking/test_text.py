import pytest

from ebl_nlg.ranking.text import extract_words, normalise_wording
from ebl_nlg.ranking.views import ViewExtractor


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Well, it’s 3 o'clock!", ("well", "it's", "3", "o'clock")),
        ("'Cafe\u0301'", ("café",)),
        ("猫 追狗。", ("猫", "追", "狗")),
        ("बिल्ली सोती है।", ("बिल्ली", "सोती", "है")),
        (" ... ", ()),
    ],
)
def test_words_are_extracted_in_any_script(text, words):
    assert extract_words(text) == words


def test_wording_ignores_case_spaces_and_punctuation():
    assert (
        normalise_wording("Any time, at 4 P.M.")
        == normalise_wording("anytime at 4 pm")
        != normalise_wording("at 4 pm anytime")
    )


def test_question_gets_a_prefix_token_and_rare_words_get_shapes():
    views = ViewExtractor(frozenset({"is"})).extract_views("Is Kim 21st?")
    assert views.shapes == ("<?>", "is", "<A>", "<0>st")
