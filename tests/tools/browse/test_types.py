import json

import pytest

from ebl_nlg import Browser, EblError, load_grammar
from ebl_nlg.tools.browse.avm import Avm
from tests.toys import write_toy

TYPES = '''left := *top*. right := *top*.
first := left & right. second := left & right. third := first & left.
pair := """
    Two values.
      Indented, with a dot.
    """ *top* & ; """A comment."""
  [ ONE #same & thing, TWO #same, NAME "a. string", NEXT.REST list, OTHER hook ].
pair :+ """An \\"addendum\\".""".
legacy := *top* & "The older syntax.". next := *top* & [ NEXT list ].
pair :+ next.'''


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    return Browser(load_grammar(write_toy(tmp_path_factory.mktemp("types"), types=TYPES)))


def test_type_has_location_addenda_and_docstrings(browser):
    pair = browser.describe_type("PAIR")
    assert pair.location.file.endswith("types.tdl")
    assert [location.line - pair.location.line for location in pair.addenda] == [5, 7]
    assert pair.docstring == 'Two values.\n  Indented, with a dot.\n\nAn "addendum".'
    assert browser.describe_type("legacy").docstring == "The older syntax."
    assert browser.describe_type("second").docstring == ""
    assert json.loads(json.dumps(pair.as_record()))["location"] == str(pair.location)


def test_neighbours_are_immediate_and_skip_glb_types(browser):
    assert browser.describe_type("left").subtypes == ("first", "second")
    assert browser.describe_type("first").supertypes == ("left", "right")
    assert browser.describe_type("third").supertypes == ("first",)
    assert browser.describe_type("*top*").supertypes == ()


def test_glb_is_declared_added_or_absent(browser):
    assert browser.compute_glb("right", "third") == "third"
    assert browser.compute_glb("first", "second") is None
    glb = browser.describe_type(browser.compute_glb("left", "right"))
    assert (glb.location, glb.supertypes) == (None, ("left", "right"))
    assert glb.subtypes == ("first", "second")
    with pytest.raises(EblError, match=r"no type 'rigt'.*right"):
        browser.compute_glb("left", "rigt")


def test_full_avm_has_coreference_tags_and_unconstrained_features(browser):
    features = browser.describe_type("pair").avm.features
    assert features["ONE"] == Avm("thing", {"INSTLOC": Avm("string"), "NUM": Avm("number")}, 1)
    assert features["TWO"] == Avm("thing", tag=1, is_reference=True)
    assert features["NAME"] == Avm('"a. string"')
    assert features["OTHER"].features["LTOP"] == Avm("handle", {"INSTLOC": Avm("string")})
    assert browser.describe_type("pair", "ONE.NUM").avm == Avm("number")


def test_instance_omits_unconstrained_features_unless_full(browser):
    (brief,), (full,) = (browser.find_structures("hen", full=full) for full in (False, True))
    assert set(full.avm.features) - set(brief.avm.features) == {"SUBJ", "OBJ", "C-CONT", "ARGS"}


def test_type_of_a_grammar_edited_after_loading_raises(tmp_path):
    browser = Browser(load_grammar(write_toy(tmp_path)))
    write_toy(tmp_path, types="extra := *top*.")
    with pytest.raises(EblError, match=r"types\.tdl: this file has changed"):
        browser.describe_type("sign")
