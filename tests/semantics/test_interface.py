import pytest

from ebl_nlg import Generator
from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.grammar import load_grammar
from tests.toys import build_intransitive_mrs, write_toy

INTERFACE = """
variables:
  u.
  i < u.
  h < u.
  e < i : TENSE tense.
  x < i : NUM number.

properties:
  number.
  sg < number.
  pl < number.
  past.

include: Parts/More.smi
"""
INCLUDED = """
predicates:  ; A comment.
  _bird_n_1 < _animal_n_1 & _food_n_1.
  _hen_n_1 < _bird_n_1 : ARG0 x { NUM number }, [ ARG1 i ].
  _GOOSE_n_1_rel < _bird_n_1.
  _fox_n_1 < _animal_n_1.
  _fox_n_1 : ARG0 x.
  _bantam_n_1 < _hen_n_1.
"""


@pytest.fixture
def load_with_include(tmp_path):
    def load_with_include(included_text=INCLUDED):
        config = write_toy(tmp_path, config="semantic-interface-2016 := toy.smi.")
        (tmp_path / "toy.smi").write_text(INTERFACE)
        (tmp_path / "Parts").mkdir()
        (tmp_path / "Parts" / "More.smi").write_text(included_text)
        return load_grammar(config)

    return load_with_include


def test_subsumption_follows_every_parent_upwards_only(load_with_include):
    predicates = load_with_include().context.interface.predicates
    assert predicates.subsumes("_animal_n_1", "_hen_n_1")
    assert predicates.subsumes("_food_n_1", "_goose_n_1")
    assert not predicates.subsumes("_hen_n_1", "_bird_n_1")
    assert not predicates.are_comparable("_food_n_1", "_fox_n_1")


@pytest.mark.parametrize(
    ("word", "number", "expected"),
    [
        ("bird", "pl", ["Geese slept", "Hens slept"]),
        ("animal", "sg", ["Fox slept", "Goose slept", "Hen slept"]),
        ("hen", "number", ["Hen slept", "Hens slept"]),
        ("bantam", "sg", []),
    ],
)
def test_a_result_may_be_more_specific_than_its_input_but_not_less(
    load_with_include, word, number, expected
):
    assert (
        sorted(
            Generator(load_with_include())
            .generate(build_intransitive_mrs(word, number), None)
            .strings
        )
        == expected
    )


def test_without_an_interface_predicates_are_ordered_as_types(toy):
    grammar = toy(
        types="_pet_n_1_rel := predsort. _cat_n_1_rel := _pet_n_1_rel.",
        lexicon='cat := noun & [ ORTH < "cat" >, KEY.PRED _cat_n_1_rel ].',
    )
    assert Generator(grammar).generate(build_intransitive_mrs("pet"), None).strings == ["Cat slept"]


def test_syntax_error_is_reported_with_its_location(load_with_include):
    with pytest.raises(GrammarError, match=r"More\.smi:2: expected"):
        load_with_include("predicates:\n  _hen_n_1 < _bird_n_1\n")


def test_an_include_that_is_missing_is_reported(load_with_include):
    with pytest.raises(GrammarError, match=r"absent\.smi"):
        load_with_include("include: absent.smi\n")


@pytest.mark.parametrize("name", ["absent.smi", "a\0b", ""])
def test_an_include_that_names_no_file_is_reported_at_its_line(load_with_include, name):
    with pytest.raises(GrammarError, match=r"More\.smi:2: cannot include"):
        load_with_include(f"\ninclude: {name}")


def test_later_definition_replaces_parents_across_includes(load_with_include, tmp_path):
    (tmp_path / "earlier.smi").write_text("predicates:\n _hen_n_1 < _a.\n _fox_n_1 < _a.\n")
    text = "predicates:\n _fox_n_1 < _b.\ninclude: ../earlier.smi\n _hen_n_1 < _b.\n _hen_n_1.\n"
    predicates = load_with_include(text).context.interface.predicates
    assert predicates.find_comparable("_hen_n_1", frozenset({"_a", "_b"})) == ["_b"]
    assert predicates.find_comparable("_fox_n_1", frozenset({"_a", "_b"})) == ["_a"]


@pytest.mark.parametrize(
    "text",
    [
        "predicates :\n _hen_n_1 < _bird_n_1.",
        "include : ../birds.smi",
        "include: ../birds",
        "predicates:\n _a. _hen_n_1<_a&_bird_n_1.",
        "predicates:\n _hen_n_1 < _a &\n _bird_n_1 : ARG0 x,\n [ ARG1 i ].",
        "predicates:\n include : ARG0 e.\n roles : ARG0 x.\n _hen_n_1 < _bird_n_1.",
    ],
)
def test_white_space_between_tokens_is_not_significant(load_with_include, tmp_path, text):
    (tmp_path / "birds.smi").write_text("predicates:\n _hen_n_1 < _bird_n_1.")
    assert load_with_include(text).context.interface.predicates.subsumes("_bird_n_1", "_hen_n_1")
