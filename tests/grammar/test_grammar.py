"""Loading grammars: the structure that each TDL construct builds, and the error messages."""

import re

import pytest

from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.grammar import load_grammar
from tests.toys import TOY_DIRECTORY, write_toy

BOX = "box := *top* & [ A *top*, B *top*, C *top* ].\n"
APPEND_LISTS = """
copying := list & [ COPY list, TAIL list ].
copying-cons := copying & cons &
  [ FIRST #first, REST copying & [ COPY #rest, TAIL #tail ], COPY < #first . #rest >, TAIL #tail ].
copying-null := copying & null & [ COPY #tail, TAIL #tail ].
append := box & [ A copying & [ COPY #both, TAIL #second ], B #second, C #both ].
"""


class TypeView:
    """A type's constraint, read by dotted paths."""

    def __init__(self, grammar, name):
        self.unifier, self.signature = grammar.context.unifier, grammar.context.signature
        self.lists = grammar.context.lists
        self.unifier.clear()
        self.root = self.unifier.create_atom(self.signature.type_ids[name])

    def find_offset(self, path):
        return self.unifier.find_path(self.root, self.signature.resolve_path(path.split(".")))

    def __getitem__(self, path):
        return self.signature.format_type(self.unifier.get_type(self.find_offset(path)))

    def are_coreferent(self, first, second):
        offsets = self.find_offset(first), self.find_offset(second)
        return min(offsets) >= 0 and len(set(map(self.unifier.get_node_id, offsets))) == 1

    def read_items(self, path):
        offsets = self.lists.read_wrapped_items(self.find_offset(path))
        return [self.signature.format_type(self.unifier.get_type(item)) for item in offsets]


def test_a_type_inherits_from_all_its_parents(toy):
    grammar = toy(types=BOX + "a := box & [ A + ]. b := box & [ B - ]. t := a & b.")
    view = TypeView(grammar, "t")
    assert (view["A"], view["B"], view["C"]) == ("+", "-", "*top*")
    assert grammar.warnings == []


def test_names_are_case_insensitive_and_strings_preserve_case(toy):
    assert TypeView(toy(types=BOX + 'T := Box & [ a "Hen" ].'), "t")["A"] == '"Hen"'


def test_a_type_may_be_used_before_it_is_defined(toy):
    assert TypeView(toy(types="t := box & [ A u ]. u := box & [ B + ].\n" + BOX), "t")["A.B"] == "+"


def test_an_addendum_adds_parents_and_constraints_for_subtypes_too(toy):
    types = "a := box. t := a. b := box & [ B - ]. a :+ b & [ A + ]. a :+ [ C past ]."
    view = TypeView(toy(types=BOX + types), "t")
    assert (view["A"], view["B"], view["C"]) == ("+", "-", "past")


def test_tags_are_local_to_a_definition_and_to_an_addendum(toy):
    types = "t := box & [ A #x, B #x ]. t :+ [ C [ A #x, B #x ] ]."
    view = TypeView(toy(types=BOX + types), "t")
    assert view.are_coreferent("A", "B")
    assert not view.are_coreferent("A", "C.A")


def test_an_addendum_to_an_entry_applies(toy):
    grammar = toy(lexicon='cat := noun & [ ORTH < "cat" > ]. cat :+ [ KEY.PRED "_cat_n_1" ].')
    assert grammar.lexicon.find_entry("cat").relations[0][0] == "_cat_n_1"


def test_a_redefinition_replaces_the_original_with_a_warning(toy):
    grammar = toy(lexicon='hen := noun & [ ORTH < "fowl" >, KEY.PRED "_hen_n_1" ].')
    assert grammar.lexicon.find_entry("hen").words == ("fowl",)
    [warning] = grammar.warnings
    assert re.search(r"lexicon\.tdl:7.*'hen' is redefined.*lexicon\.tdl:2", warning)


def test_a_feature_narrows_a_value_to_the_type_that_introduces_it(toy):
    assert TypeView(toy(types=BOX + "t := box & [ A.TENSE past ]."), "t")["A"] == "event"


def test_lists_are_closed_open_or_given_a_tail(toy):
    types = "t := box & [ A < +, - >, B < +, ... >, C < + . #tail >, A.REST #tail ]."
    view = TypeView(toy(types=BOX + types), "t")
    assert (view.read_items("A"), view["A.REST.REST"]) == (["+", "-"], "null")
    assert (view.read_items("B"), view["B.REST"]) == (["+"], "list")
    assert view.read_items("C") == ["+", "-"]


def test_a_difference_list_ends_at_its_last(toy):
    view = TypeView(toy(types=BOX + "t := box & [ A <! +, - !>, B <! !>, A.LAST < past > ]."), "t")
    assert view.read_items("A") == ["+", "-"]
    assert view.are_coreferent("B.LIST", "B.LAST")


def test_append_lists_work_through_type_constraints_alone(toy):
    grammar = toy(types=BOX + APPEND_LISTS + "t := append & [ A < +, -, + >, B < past > ].")
    assert TypeView(grammar, "t").read_items("C") == ["+", "-", "+", "past"]


def test_a_glb_type_has_the_constraints_of_both_parents(toy):
    types = "a := box & [ A + ]. b := box & [ B - ]. c := a & b. d := a & b."
    view = TypeView(toy(types=BOX + types + " t := box & [ C a & b ]."), "t")
    assert (view["C"][:7], view["C.A"], view["C.B"]) == ("glbtype", "+", "-")


def test_one_feature_from_two_unrelated_types_is_a_warning(toy):
    [warning] = toy(types="a := *top* & [ F + ]. b := *top* & [ F - ].").warnings
    assert "F is introduced by both" in warning


def test_a_directory_resolves_to_its_config(tmp_path):
    write_toy(tmp_path / "toy")
    assert load_grammar(tmp_path / "toy").lexicon.find_entry("hen").words == ("hen",)


def test_the_fingerprint_depends_on_content_and_not_on_the_directory(toy):
    assert toy().fingerprint == toy().fingerprint != toy(types="t := *top*.").fingerprint


ENTRY = 'cat := noun & [ ORTH < "cat" >, KEY.PRED "_cat_n_1"'


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("types", "t := sign & [ CAT s .", r"\]"),
        ("types", "t := sgin.", "supertype 'sgin' of 't' is not defined. Nearest: sign"),
        ("types", "t := sign & [ CAT catgory ].", "'catgory' is not defined. Nearest: category"),
        ("types", "t := sign & [ CONT.HOKO hook ].", "feature HOKO. Nearest: HOOK"),
        ("types", "t := sign & [ CAT.TENSE past ].", "CAT, 'category' cannot have .* TENSE"),
        ("types", "t := noun & [ CAT v ].", r"at CAT, 'n' \(from noun, .*types.tdl:15\).*'v'"),
        ("types", "t := noun & intransitive.", "cannot build type 't'.*clashes"),
        ("types", "t := u. u := t.", "the type hierarchy has a cycle"),
        ("types", "t := *top* & [ F t & [ F t ] ].", "is recursive: 't' needs 't'"),
        ("types", "t := cons & [ FIRST #x, FIRST.REST #x ].", "cycle"),
        ("types", "t :+ [ CAT s ].", "addendum to 't' comes before"),
        ("lexicon", ENTRY + ", CAT v ].", "cannot build entry 'cat'.*at CAT, 'n'.*'v'"),
        ("lexicon", ENTRY + ", CATT n ].", "no type introduces the feature CATT"),
        ("lexicon", 'cat := nuon & [ ORTH < "cat" > ].', "'nuon' is not defined"),
        ("semi", "past present <> past", "expected 1 value"),
        ("semi", "past = past", "expected 'FEATURES : PROPERTIES'"),
        ("config", "orth-path := STEM.", "'orth-path' names the feature STEM"),
    ],
)
def test_an_error_reports_file_line_and_cause(toy, file, text, cause):
    original = next(TOY_DIRECTORY.glob(f"{file}.*"))
    line = original.read_text().count("\n") + 1
    with pytest.raises(GrammarError) as raised:
        toy(**{file: text})
    assert re.match(rf"(?s)\S*{original.name}:{line}\b.*({cause})", str(raised.value))


def test_one_run_reports_every_invalid_entry(toy):
    with pytest.raises(GrammarError) as raised:
        toy(lexicon="\n".join(f"w{index} := noun & [ CAT v ]." for index in range(12)))
    assert len(raised.value.diagnostics) == 12
    assert str(raised.value).endswith("and 2 more")


def test_the_dependants_of_an_invalid_type_are_not_reported(toy):
    with pytest.raises(GrammarError) as raised:
        toy(types="t := noun & [ CAT v ]. u := t. w := *top* & [ F t ].")
    assert len(raised.value.diagnostics) == 1


@pytest.mark.parametrize("name", ["lexicon.tdl", "absent.tdl", "."])
def test_a_path_that_is_not_a_config_is_rejected(tmp_path, name):
    write_toy(tmp_path).unlink()
    with pytest.raises(GrammarError):
        load_grammar(tmp_path / name)
