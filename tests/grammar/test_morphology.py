import unicodedata

import pytest

from ebl_nlg.grammar.morphology import Morphology

RULES = r"""
%(letter-set (!c bdgnpt))
%(letter-set (!v aeiou))
%(wild-card (?w aeiou))
past-form := %suffix (* ed) (e ed) (!cy !cied) (!v!c !v!c!ced) unary.
negative := %prefix (* un) (p imp) unary.
undoubled := %suffix (!c!c !c) unary.
two-vowels := %suffix (?w?w ?w-?w) unary.
exclaimed := %suffix (* \!) unary.
unmarked := unary.
"""
IRREGULAR = """"
; A comment.
went PAST-FORM go
goed past-form go
best unmarked good
zoo undoubled ox
"
"""


@pytest.fixture
def morphology(toy):
    return toy(inflection=RULES, irregs=IRREGULAR).morphology


@pytest.mark.parametrize(
    ("stem", "rule", "form"),
    [
        ("walk", "past-form", "walked"),
        ("bake", "past-form", "baked"),
        ("copy", "past-form", "copied"),
        ("stop", "past-form", "stopped"),
        ("Über", "past-form", "Übered"),
        ("kind", "negative", "unkind"),
        ("pure", "negative", "impure"),
        ("egg", "undoubled", "eg"),
        ("end", "undoubled", None),
        ("boa", "two-vowels", "bo-a"),
        ("hey", "exclaimed", "hey!"),
        ("fine", "unmarked", "fine"),
        ("fire walk", "past-form", "fire walked"),
        ("kind hearted", "negative", "unkind hearted"),
    ],
)
def test_the_last_matching_pattern_produces_the_form(morphology, stem, rule, form):
    assert morphology.inflect(tuple(stem.split()), rule) == (form and tuple(form.split()))


@pytest.mark.parametrize(
    ("stem", "rule", "form"),
    [
        ("go", "past-form", "went"),
        ("Go", "past-form", "Goed"),
        ("good", "unmarked", "best"),
        ("ox", "undoubled", "zoo"),
    ],
)
def test_the_first_irregular_form_replaces_the_regular(morphology, stem, rule, form):
    assert morphology.inflect((stem,), rule) == (form,)


def test_analysis_accepts_every_pattern_that_matches(morphology):
    stems = {stem for rule, stem in morphology.find_regular_stems("stopped") if rule == "past-form"}
    assert stems == {"stopp", "stoppe", "stop"}


def test_rule_names_in_the_table_get_the_configured_suffix(toy):
    grammar = toy(config="irregular-form-rule-suffix := -noun.", irregs="mice plural mouse")
    assert grammar.morphology.inflect(("mouse",), "plural-noun") == ("mice",)


def test_a_short_row_gives_a_warning_and_other_rows_keep_their_location(toy):
    grammar = toy(irregs="mice mouse\nlice Plural-Noun louse")
    row = grammar.irregular_forms[-1]
    assert row[:4] == ("lice", "plural-noun", "louse", "Plural-Noun")
    (warning,) = grammar.warnings
    assert warning.startswith(f"{row.file}:{row.line - 1}: expected a form, a rule and a stem")


def test_literal_letters_match_only_lower_case_and_letter_sets_match_both(morphology):
    forms = [morphology.build_regular_form(stem, "past-form") for stem in ("COPY", "COPy")]
    assert forms == ["COPYed", "COPied"]


def test_a_letter_set_distinguishes_dotted_and_dotless_i():
    morphology = Morphology({"r": ("suffix", (("!f", "!fler"),))}, {"!f": "ei"}, {})
    forms = [morphology.build_regular_form(stem, "r") for stem in ("kedi", "KEDİ", "kapı")]
    assert forms == ["kediler", "KEDİler", None]


@pytest.mark.parametrize("rule_form", ["NFC", "NFD"])
@pytest.mark.parametrize("stem_form", ["NFC", "NFD"])
def test_patterns_match_canonically_equivalent_words(rule_form, stem_form):
    pair = unicodedata.normalize(rule_form, "ú"), unicodedata.normalize(rule_form, "üé")
    morphology = Morphology({"r": ("suffix", (pair,))}, {}, {})
    form = morphology.build_regular_form(unicodedata.normalize(stem_form, "ñú"), "r")
    assert unicodedata.normalize("NFC", form) == "ñüé"
    assert morphology.find_regular_stems("ñüé") == [("r", "ñú")]


def test_a_combining_suffix_is_removed_from_a_composed_word():
    morphology = Morphology({"r": ("suffix", (("", "\u0301"),))}, {}, {})
    assert morphology.find_regular_stems("b\xe1") == [("r", "ba")]
