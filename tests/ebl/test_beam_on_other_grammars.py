"""The beam search answers most unseen inputs of grammars that it was not tuned on."""

from collections import Counter

import ebl_nlg
from ebl_nlg.errors import Location
from tests.reference_answers import filter_by_status, read_generation_rows, unpack_larger_grammars


def count_routes(directory):
    """Train on every other row of the grammar in `directory`, and count the routes of the rest."""
    inputs = [row["mrs"] for row in filter_by_status(read_generation_rows(directory), "ok")]
    grammar = ebl_nlg.load_grammar(directory)
    items = [ebl_nlg.Item(index, Location("rows"), mrs) for index, mrs in enumerate(inputs[::2])]
    generator = ebl_nlg.Generator(grammar, ebl_nlg.train(grammar, items))
    return Counter(generator.generate(mrs).route for mrs in inputs[1::2])


def test_beam_inflects_verbs_that_have_a_suppletive_rule_for_another_tense(shared, tmp_path):
    routes = count_routes(unpack_larger_grammars(shared, tmp_path) / "norsource")
    assert routes.total() > 40
    assert routes["chart"] < routes.total() / 4


def test_beam_searches_when_a_rule_below_the_root_supplies_the_index(shared):
    routes = count_routes(shared / "grammars" / "abui")
    assert routes.total() > 70
    assert routes["chart"] < routes.total() / 10
