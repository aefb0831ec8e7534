import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ebl_nlg.errors import GrammarError
from ebl_nlg.structures.hierarchy import CycleError, close_hierarchy
from ebl_nlg.structures.signature import Signature


@st.composite
def hierarchies(draw):
    """Draw layered hierarchies, which have many pairs without a greatest lower bound."""
    parents, candidate_parents = {}, ["top"]
    for layer in range(draw(st.integers(1, 4))):
        names = [f"t{layer}{index}" for index in range(draw(st.integers(2, 5)))]
        for name in names:
            parents[name] = draw(
                st.lists(st.sampled_from(candidate_parents), min_size=1, unique=True)
            )
        candidate_parents = names + draw(
            st.lists(st.sampled_from(candidate_parents), max_size=2, unique=True)
        )
    return dict(draw(st.permutations(list(parents.items()))))


def build_signature(parents):
    hierarchy = close_hierarchy("top", parents)
    return Signature(hierarchy.names, hierarchy.descendants, [], 0)


def get_ancestors(name, parents):
    return {name}.union(*(get_ancestors(parent, parents) for parent in parents.get(name, ())))


def compute_subtype_sets(signature):
    types = range(signature.type_count)
    return [
        frozenset(subtype for subtype in types if signature.subsumes(type, subtype))
        for type in types
    ]


@settings(max_examples=200)
@given(hierarchies())
def test_types_with_common_subtypes_have_unique_glb(parents):
    signature = build_signature(parents)
    subtypes = compute_subtype_sets(signature)
    for a, b in itertools.product(range(signature.type_count), repeat=2):
        glb = signature.compute_glb(a, b)
        assert subtypes[a] & subtypes[b] == (subtypes[glb] if glb >= 0 else frozenset())


@given(hierarchies())
def test_closure_preserves_subsumption_between_declared_types(parents):
    signature = build_signature(parents)
    for general, specific in itertools.product(["top", *parents], repeat=2):
        actual = signature.subsumes(signature.type_ids[general], signature.type_ids[specific])
        assert actual == (general in get_ancestors(specific, parents))


@settings(max_examples=200)
@given(hierarchies())
def test_closure_adds_only_missing_glb_types(parents):
    declared = ["top", *parents]
    codes = {
        frozenset(subtype for subtype in declared if supertype in get_ancestors(subtype, parents))
        for supertype in declared
    }
    while missing := {a & b for a in codes for b in codes} - codes - {frozenset()}:
        codes |= missing
    assert build_signature(parents).type_count == len(codes)


@given(hierarchies())
def test_parents_precede_type_and_imply_all_its_declared_supertypes(parents):
    hierarchy, signature = close_hierarchy("top", parents), build_signature(parents)
    for type, direct_parents in enumerate(hierarchy.parents):
        assert all(parent < type and signature.subsumes(parent, type) for parent in direct_parents)
        for name in parents:
            other = signature.type_ids[name]
            if other != type and signature.subsumes(other, type):
                assert any(signature.subsumes(other, parent) for parent in direct_parents)


def test_glb_type_names_avoid_declared_names():
    parents = {"a": ["top"], "b": ["top"], "c": ["a", "b"], "glbtype1": ["a", "b"]}
    signature = build_signature(parents)
    glb = signature.compute_glb(signature.type_ids["a"], signature.type_ids["b"])
    assert signature.type_names[glb] == "glbtype2"


def test_cycle_error_lists_types_in_cycle():
    with pytest.raises(CycleError) as error_info:
        close_hierarchy("top", {"a": ["top", "c"], "b": ["a"], "c": ["b"], "d": ["a"]})
    assert set(error_info.value.names) == {"a", "b", "c"}


def test_exponential_closure_stops_at_type_limit():
    supertypes = [f"p{index}" for index in range(40)]
    parents = {name: ["top"] for name in supertypes}
    parents |= {
        f"not-{name}": [other for other in supertypes if other != name] for name in supertypes
    }
    with pytest.raises(GrammarError, match="exceeds the limit of 65,535"):
        close_hierarchy("top", parents)
