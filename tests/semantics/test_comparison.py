import pytest
from hypothesis import given
from hypothesis import strategies as st

from ebl_nlg.grammar.grammar import load_grammar
from ebl_nlg.semantics.comparison import sort_by_connectivity
from ebl_nlg.semantics.simplemrs import decode
from tests.toys import TOY_DIRECTORY, build_mrs

BASE = """[ TOP: h0 INDEX: e2 [ e TENSE: past ] RELS: <
  [ q LBL: h4 ARG0: x3 RSTR: h5 ] [ named LBL: h6 ARG0: x3 CARG: "Kim" ]
  [ see LBL: h1 ARG0: e2 ARG1: x3 ARG2: x7 ] [ hen LBL: h8 ARG0: x7 ] >
  HCONS: < h0 qeq h1 h5 qeq h6 > ICONS: < e2 np x3 > ]"""


@pytest.fixture(scope="module")
def find_mismatch():
    """Return a function that gives the mismatch type of two MRSs, or None if they match."""
    matcher = load_grammar(TOY_DIRECTORY).context.mrs_matcher

    def compare(expected, actual):
        expected = decode(expected)
        mapping = matcher.match(expected, sort_by_connectivity(expected), decode(actual))
        return matcher.mismatch[0] if mapping is None else None

    return compare


def edit_base(old, new):
    assert old in BASE
    return BASE.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new", "mismatch_type"),
    [
        ("TENSE: past", "TENSE: tense", "property"),
        ("[ e TENSE: past ]", "", "property"),
        ("x7", "i7", "sort"),
        (" ARG2: x7", "", "role"),
        (" h5 qeq h6", "", "hcons"),
        ("e2 np x3", "", "icons"),
        (' CARG: "Kim"', "", "predication"),
    ],
)
def test_result_may_be_more_specific_than_input_but_not_less(
    find_mismatch, old, new, mismatch_type
):
    assert find_mismatch(edit_base(old, new), BASE) is None
    assert find_mismatch(BASE, edit_base(old, new)) == mismatch_type


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ARG1: x3 ARG2: x7", "ARG1: x7 ARG2: x3"),
        ("x7", "x3"),
        ("h8", "h1"),
        ('"Kim"', '"kim"'),
        ("hen", "fox"),
        ("past", "present"),
        ("[ hen LBL: h8 ARG0: x7 ]", ""),
        ("h5 qeq h6", "h5 qeq h8"),
        ("h0 qeq h1", "h0 qeq h8"),
        ("h5 qeq h6", "h5 outscopes h6"),
        ("e2 np x3", "e2 np x7"),
        ("e2 np x3", "e2 vp x3"),
        ("INDEX: e2", "INDEX: e9"),
    ],
)
def test_different_mrs_matches_in_neither_direction(find_mismatch, old, new):
    assert find_mismatch(BASE, edit_base(old, new))
    assert find_mismatch(edit_base(old, new), BASE)


def test_a_missing_index_is_not_compared(find_mismatch):
    without_index = edit_base("INDEX: e2 [ e TENSE: past ]", "")
    assert find_mismatch(without_index, BASE) is None


def test_each_icons_needs_its_own_match_of_a_compatible_type(find_mismatch):
    assert find_mismatch(BASE, edit_base("e2 np x3", "e2 category x3")) is None
    assert find_mismatch(edit_base("e2 np x3", "e2 np x3 e2 category x3"), BASE) == "icons"


def build_chain_mrs(variable_ids, order):
    links = [f"of LBL: h1 ARG0: x{variable_ids[i]} ARG1: x{variable_ids[i + 1]}" for i in order]
    return build_mrs("be LBL: h1 ARG0: e2", *links)


@given(st.permutations(range(10, 41)), st.permutations(range(30)))
def test_order_and_numbering_do_not_matter_however_often_a_predicate_repeats(
    find_mismatch, variable_ids, order
):
    assert (
        find_mismatch(
            build_chain_mrs(variable_ids, order), build_chain_mrs(range(10, 41), range(30))
        )
        is None
    )
    assert find_mismatch(
        build_chain_mrs([*variable_ids[:-1], variable_ids[5]], order),
        build_chain_mrs(range(10, 41), range(30)),
    )
