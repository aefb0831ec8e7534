"""The laws of unification, on random structures over types that have constraints of each kind."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ebl_nlg.grammar.grammar import load_grammar
from ebl_nlg.structures.copying import Restrictor
from tests.toys import write_toy

TYPES = """
node := *top*.
red := node.
round := node.
pair := node & [ L node, R node ].
twins := pair & [ L #same, R #same ].
red-left := pair & red & [ L red ].
round-right := pair & round & [ R round ].
ball := red-left & round-right & [ M node ].
globe := red-left & round-right & [ L pair ].
red-twins := twins & red-left & [ L.R round ].
leaf := red & round.
"""
NAMES = ["node", "red", "round", "pair", "twins", "red-left", "round-right", "ball", "globe"]

paths = st.text("LLRRM", max_size=3)
typings = st.tuples(paths, st.sampled_from([*NAMES, "leaf", "red-twins"]))
coreferences = st.tuples(paths.filter(bool), paths.filter(bool))
descriptions = st.lists(typings | coreferences, max_size=3)
many_examples = settings(max_examples=400)


class Algebra:
    """Structures as values, with None for failure. A fact is (path, type) or (path, path)."""

    def __init__(self, unifier):
        self.unifier, self.signature = unifier, unifier.signature

    def build_structure(self, *facts):
        unifier = self.unifier
        unifier.clear()
        root = unifier.create_atom(self.signature.type_ids["node"])
        for path, value in facts:
            if value.islower():
                other = unifier.create_atom(self.signature.type_ids[value])
            else:
                other = unifier.create_path(root, self.signature.resolve_path(value))
            if other < 0 or not unifier.unify(
                unifier.create_path(root, self.signature.resolve_path(path)), other
            ):
                return None
        return unifier.store(root)

    def unify(self, a, b):
        if a is None or b is None:
            return None
        self.unifier.clear()
        root = self.unifier.load(a)
        return self.unifier.store(root) if self.unifier.unify(root, self.unifier.load(b)) else None

    def subsumes(self, a, b):
        return self.unifier.subsumes(a, b)

    def are_equivalent(self, a, b):
        return a is b if None in (a, b) else self.subsumes(a, b) and self.subsumes(b, a)

    def satisfies(self, structure, path, value):
        """Return True if `structure` satisfies a fact, by traversal and without `subsumes`."""
        unifier, signature = self.unifier, self.signature
        unifier.clear()
        root = unifier.load(structure)
        position = unifier.find_path(root, signature.resolve_path(path))
        if position < 0:
            return False
        if value.islower():
            return signature.subsumes(signature.type_ids[value], unifier.get_type(position))
        return unifier.get_node_id(
            unifier.find_path(root, signature.resolve_path(value))
        ) == unifier.get_node_id(position)


@pytest.fixture(scope="module")
def algebra(tmp_path_factory):
    return Algebra(
        load_grammar(write_toy(tmp_path_factory.mktemp("toy"), types=TYPES)).context.unifier
    )


@many_examples
@given(descriptions, descriptions)
def test_unification_is_commutative(algebra, first, second):
    a, b = algebra.build_structure(*first), algebra.build_structure(*second)
    assert algebra.are_equivalent(algebra.unify(a, b), algebra.unify(b, a))


@many_examples
@given(descriptions, descriptions, descriptions)
def test_unification_is_associative(algebra, first, second, third):
    a, b, c = (
        algebra.build_structure(*first),
        algebra.build_structure(*second),
        algebra.build_structure(*third),
    )
    assert algebra.are_equivalent(
        algebra.unify(algebra.unify(a, b), c), algebra.unify(a, algebra.unify(b, c))
    )


@given(descriptions)
def test_unification_is_idempotent(algebra, facts):
    a = algebra.build_structure(*facts)
    assert algebra.are_equivalent(algebra.unify(a, a), a)


@many_examples
@given(descriptions, descriptions)
def test_unification_equals_conjunction_of_both_descriptions(algebra, first, second):
    result = algebra.unify(algebra.build_structure(*first), algebra.build_structure(*second))
    assert algebra.are_equivalent(result, algebra.build_structure(*second, *first))
    assert result is None or all(algebra.satisfies(result, *fact) for fact in first + second)


@many_examples
@given(descriptions, descriptions)
def test_unification_agrees_with_subsumption(algebra, first, second):
    a, b = algebra.build_structure(*first), algebra.build_structure(*second)
    assume(a and b)
    result = algebra.unify(a, b)
    assert algebra.subsumes(a, b) == algebra.are_equivalent(result, b)
    assert result is None or (algebra.subsumes(a, result) and algebra.subsumes(b, result))


@many_examples
@given(descriptions, descriptions, descriptions)
def test_subsumption_is_equivalent_to_satisfying_the_description(algebra, first, second, third):
    general, specific = algebra.build_structure(*first), algebra.build_structure(*second, *third)
    assume(general and specific)
    assert algebra.subsumes(general, specific) == all(
        algebra.satisfies(specific, *fact) for fact in first
    )


@given(descriptions, descriptions)
def test_operations_do_not_mutate_inputs_or_type_constraints(algebra, first, second):
    a, b = (
        algebra.build_structure(*first) or algebra.build_structure(("", "leaf")),
        algebra.build_structure(*second) or algebra.build_structure(("L", "red")),
    )
    snapshot = bytearray(a), bytearray(b), algebra.signature.export_constraints()
    result = algebra.unify(a, b)
    algebra.subsumes(a, b)
    assert (a, b, algebra.signature.export_constraints()) == snapshot
    assert algebra.unify(a, b) == result


CONSTRAINTS = {
    "twins": [("L", "R")],
    "red-left": [("L", "red")],
    "round-right": [("R", "round")],
    "globe": [("L", "pair")],
    "red-twins": [("LR", "round")],
}


@many_examples
@given(descriptions, descriptions)
def test_every_result_node_satisfies_its_type_constraint(algebra, first, second):
    result = algebra.unify(algebra.build_structure(*first), algebra.build_structure(*second))
    assume(result)
    for prefix in ["", "L", "R", "M", "LL", "LR", "RL", "RR"]:
        for name, facts in CONSTRAINTS.items():
            if algebra.satisfies(result, prefix, name):
                for path, value in facts:
                    expected = value if value.islower() else prefix + value
                    assert algebra.satisfies(result, prefix + path, expected)


def test_constraint_of_glb_type_is_applied(algebra):
    twins, red = (
        algebra.build_structure(("", "twins"), ("L", "pair")),
        algebra.build_structure(("", "red-left")),
    )
    assert not algebra.satisfies(twins, "RR", "round")
    assert algebra.satisfies(algebra.unify(twins, red), "RR", "round")


def test_the_constraint_of_a_narrowed_type_can_fail(algebra):
    assert (
        algebra.unify(
            algebra.build_structure(("", "twins"), ("L", "leaf")),
            algebra.build_structure(("", "red")),
        )
        is None
    )


def test_cyclic_result_is_rejected(algebra):
    a, b = algebra.build_structure(("L", "RL")), algebra.build_structure(("R", "LR"))
    assert None not in (a, b)
    assert algebra.unify(a, b) is None
    assert not algebra.unifier.has_overflowed


def test_last_failure_reports_path_and_types(algebra):
    assert (
        algebra.unify(
            algebra.build_structure(("LR", "leaf")), algebra.build_structure(("LR", "twins"))
        )
        is None
    )
    path, *types = algebra.unifier.get_last_failure()
    assert path == algebra.signature.resolve_path("LR")
    assert {algebra.signature.format_type(type) for type in types} == {"leaf", "twins"}


def test_a_restrictor_drops_features_at_the_root_or_anywhere(algebra):
    structure, left = (
        algebra.build_structure(("L", "leaf"), ("RL", "leaf")),
        algebra.signature.resolve_path("L"),
    )
    at_root = algebra.unifier.store(algebra.unifier.load(structure), Restrictor(at_root=left))
    anywhere = algebra.unifier.store(algebra.unifier.load(structure), Restrictor(anywhere=left))
    assert algebra.are_equivalent(at_root, algebra.build_structure(("RL", "leaf")))
    assert algebra.are_equivalent(anywhere, algebra.build_structure(("R", "pair")))


def test_strings_unify_only_with_themselves_and_their_supertypes(algebra):
    signature = algebra.signature
    hen, capital = signature.intern_string("hen"), signature.intern_string("Hen")
    assert signature.compute_glb(hen, signature.type_ids["predsort"]) == hen
    assert (
        signature.compute_glb(hen, capital)
        == signature.compute_glb(hen, signature.type_ids["node"])
        == -1
    )


def test_exceeding_depth_limit_sets_has_overflowed(algebra):
    assert algebra.build_structure(("L" * 5000, "red")) is None
    assert algebra.unifier.has_overflowed
    algebra.unifier.has_overflowed = False


def test_undefined_feature_yields_invalid_position(toy):
    unifier = toy().context.unifier
    assert (
        unifier.get_value(unifier.create_atom(0), -1)
        == unifier.find_path(unifier.create_atom(0), (-1,))
        == -1
    )
    assert not unifier.signature.has_feature(0, -1)
    assert not unifier.signature.has_feature(-1, 0)
