"""The expected forms are model-labelled."""

import pytest

from ebl_nlg.english.inflection import (
    add_ordinal_suffix,
    inflect_name,
    inflect_word,
    lemmatise_word,
)


@pytest.mark.parametrize(
    ("tag", "pairs"),
    [
        ("VBD", "frob:frobbed pilot:piloted blicket:blicketed defer:deferred gossip:gossiped"),
        ("VBD", "reblog:reblogged regrok:regrokked photoshop:photoshopped tarmac:tarmacked"),
        ("VBD", "resend:resent outswim:outswam co-write:co-wrote speedrun:speedran precut:precut"),
        ("VBD", "google:googled vape:vaped blorgify:blorgified quux:quuxed behave:behaved"),
        ("VBN", "overeat:overeaten miswrite:miswritten unsee:unseen frob:frobbed"),
        ("VBG", "vlog:vlogging retie:retying canoe:canoeing glamp:glamping google:googling"),
        ("VBZ", "blorch:blorches redo:redoes frobify:frobifies quiz:quizzes"),
        ("NNS", "stepchild:stepchildren fisherwoman:fisherwomen blorkman:blorkmen ox:oxen"),
        ("NNS", "human:humans talisman:talismans mongoose:mongooses ottoman:ottomans"),
        ("NNS", "mother-in-law:mothers-in-law passer-by:passers-by swordfish:swordfish"),
        ("NNS", "criterion:criteria metathesis:metatheses superhero:superheroes blicky:blickies"),
        ("NNS", "iPad:iPads PDF:PDFs Blorkman:Blorkmen smartwatch:smartwatches"),
        ("JJR", "snug:snugger glorpy:glorpier good:better wide:wider"),
        ("JJS", "frob:frobbest glorpy:glorpiest"),
    ],
)
def test_a_lemma_and_its_form_are_derived_from_each_other(tag, pairs):
    lemmas, forms = zip(*(pair.split(":") for pair in pairs.split()), strict=True)
    assert tuple(inflect_word(lemma, tag) for lemma in lemmas) == forms
    assert tuple(lemmatise_word(form, tag) for form in forms) == lemmas


def test_an_irregular_plural_is_not_inflected_again():
    assert inflect_word("fisherwomen", "NNS") == "fisherwomen"


def test_ordinal_suffix_depends_on_last_two_digits():
    numbers = ["104", "111", "112", "22", "101", "1,003", "23rd"]
    expected = ["104th", "111th", "112th", "22nd", "101st", "1,003rd", "23rd"]
    assert [add_ordinal_suffix(number) for number in numbers] == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [("M500s", "M500s"), ("PCs", "PCs"), ("M500", "M500s"), ("Jones", "Joneses")]
    + [(name, name) for name in ("Soviets", "Democrats", "Yankees", "Sandinistas", "eBooks")],
)
def test_plural_suffix_is_not_added_to_a_plural_code(name, expected):
    assert inflect_name(name, "NNS") == expected
