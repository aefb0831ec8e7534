import pytest

from ebl_nlg import Browser, EblError, Generator, load_grammar
from ebl_nlg.tools.browse.examples import interleave_quantifiers
from tests.toys import write_toy


@pytest.fixture(scope="module")
def english_grammar():
    return load_grammar()


@pytest.mark.parametrize("query", ["goose", "GEESE", "_goose_n_1", '"_goose_n_1_rel"'])
def test_lookup_matches_inflected_form_or_predicate(toy, query):
    (description,) = Browser(toy()).lookup(query)
    assert (description.name, description.location.line) == ("goose", 4)
    assert description.predications == ("_goose_n_1 ARG0: x",)
    assert description.properties == {"NUM": ["sg", "pl"]}


def test_lookup_lists_only_compatible_property_values(toy):
    (description,) = Browser(toy()).lookup("named")
    assert (description.name, description.properties) == ("kim", {"NUM": ["sg"]})


@pytest.mark.parametrize("word", ["meeting", "Kim", "she", "the", "big", "quickly", "give", "in"])
def test_example_mrs_generates_string_containing_word(english_grammar, word):
    description = next(Browser(english_grammar).lookup(word))
    assert word.lower() in description.text.lower()
    assert description.text in Generator(english_grammar).generate(description.mrs, None).strings


def test_examples_omit_question_particles_that_make_the_chart_intractable(zhong):
    browser = Browser(zhong)
    examples = [next(browser.lookup(word)).text for word in ("问题", "朋友")]
    assert examples == ["问题 沉浮 了 。", "朋友 沉浮 了 。"]


def test_structure_includes_inherited_values_and_coreferences(toy):
    browser = Browser(toy())
    assert "CAT np" in browser.structure("name")
    assert "TENSE past" in browser.structure("SLEPT", "KEY.ARG0")
    rule = browser.structure("subject-head")
    assert rule.count("#1") == 2
    assert "rules.tdl:1" in rule


def test_unknown_name_or_path_raises_with_suggestions(toy):
    browser = Browser(toy())
    with pytest.raises(EblError, match="Nearest: subject-head"):
        browser.structure("subject-hed")
    with pytest.raises(EblError, match=r"no feature CONTT\. Nearest: CONT"):
        browser.structure("hen", "CONTT")
    with pytest.raises(EblError, match=r"no feature SYNSEM\. It has .*CAT, CONT"):
        browser.structure("hen", "SYNSEM")
    assert browser.similar("gooze") == ["goose"]


def test_lookup_finds_entries_that_inherit_predicate(toy):
    definitions = """kim :+ [ KEY.PRED "named" ].
        lee := name & [ ORTH < "Lee" >, KEY.CARG "Lee" ].
        sam := name & [ ORTH < "Sam" >, KEY.CARG "Sam" ]."""
    descriptions = Browser(toy(lexicon=definitions)).lookup("named", examples=False)
    assert [entry.name for entry in descriptions] == ["kim", "lee", "sam"]


def test_structure_does_not_require_generation_roots(tmp_path):
    config = write_toy(tmp_path)
    config.write_text(config.read_text().replace("generation-roots := root.", ""))
    assert "CAT np" in Browser(load_grammar(config)).structure("name")


def test_interleave_quantifiers_alternates_entries_and_rules():
    assert interleave_quantifiers(["exist_q", "_a_q", "_b_q", "_c_q"]) == [
        "_a_q",
        "exist_q",
        "_b_q",
        "_c_q",
    ]
