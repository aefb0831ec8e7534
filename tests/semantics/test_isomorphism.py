import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.isomorphism import MrsGraph

MRS = """[ TOP: h0 INDEX: e2 [ e TENSE: past ] RELS: <
  [ named<0:3> LBL: h4 CARG: "Kim" ARG0: x3 ] [ _see_v_1 LBL: h1 ARG0: e2 ARG1: x3 ARG2: i5 ] >
  HCONS: < h0 qeq h1 > ICONS: < e2 topic x3 > ]"""
ARCS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=6)


def build_graph(arcs):
    eps = " ".join(f"[ p LBL: h9999 ARG1: x{left} ARG2: x{right} ]" for left, right in arcs)
    return MrsGraph(to_mrs(f"[ RELS: < {eps} > ]"))


def build_cycle(start, length):
    return [(start + index, start + (index + 1) % length) for index in range(length)]


def test_names_order_spans_and_predicate_notation_are_ignored():
    other = """[ LTOP: h7 INDEX: e1 [ e TENSE: past ] RELS: <
      [ "_see_v_1_rel" LBL: h0 ARG2: i2 ARG1: x9 ARG0: e1 ] [ named LBL: h3 ARG0: x9 CARG: "Kim" ] >
      HCONS: < h7 qeq h0 > ICONS: < e1 topic x9 > ]"""
    assert len({MrsGraph(to_mrs(MRS)), MrsGraph(to_mrs(other))}) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("past", "pres"),
        ("[ e TENSE: past ]", ""),
        ("Kim", "kim"),
        ("i5", "u5"),
        ("i5", "x3"),
        (" ARG2: i5", ""),
        ("h4", "h1"),
        ("qeq h1", "qeq h4"),
        ("qeq", "lheq"),
        ("topic", "focus"),
        ("e2 topic x3", "x3 topic e2"),
        ("TOP: h0", "TOP: h1"),
        ("_see_v_1", "_see_v_2"),
    ],
)
def test_each_part_of_an_mrs_is_significant(old, new):
    assert MrsGraph(to_mrs(MRS)) != MrsGraph(to_mrs(MRS.replace(old, new)))


@given(ARCS, st.permutations(range(5)), st.integers(0, 4))
def test_equality_agrees_with_exhaustive_search(arcs, names, first_target):
    other = [(names[left], names[right]) for left, right in arcs]
    other[0] = other[0][0], first_target
    expected = any(
        sorted((mapping[left], mapping[right]) for left, right in arcs) == sorted(other)
        for mapping in itertools.permutations(range(5))
    )
    assert (build_graph(arcs) == build_graph(other[::-1])) == expected


def test_graphs_that_colour_refinement_cannot_distinguish():
    triangles, hexagon = build_cycle(0, 3) + build_cycle(3, 3), build_cycle(10, 6)
    assert hash(build_graph(triangles)) == hash(build_graph(hexagon))
    assert build_graph(triangles) != build_graph(hexagon)
    assert build_graph(triangles + hexagon) == build_graph(hexagon + triangles)


def test_many_interchangeable_eps_need_no_exhaustive_search():
    arcs = [(0, index) for index in range(1, 40)]
    assert build_graph(arcs) == build_graph(arcs[::-1])
