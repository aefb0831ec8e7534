"""Constructions that the bundled grammar lacks, on short sentences of the scheduling treebank."""

import re

import pytest

import ebl_nlg
from ebl_nlg import Generator

BEAM_ROUTES = ("learned", "phrasal")


@pytest.fixture(scope="module")
def items(shared):
    return [
        item
        for item in ebl_nlg.read_items(shared / "erg" / "treebanks" / "vm13")
        if item.mrs and 3 <= len(item.text.split()) <= 12
    ]


@pytest.fixture(scope="module")
def generator(shared, items):
    grammar = ebl_nlg.load_grammar(shared / "erg" / "grammar")
    selected = [
        item
        for index, item in enumerate(items)
        if index % 8 == 0
        or re.search("runon_c|wh-mc_c", item.derivation)
        or item.text.startswith("see you the")
    ]
    return Generator(grammar, ebl_nlg.train(grammar, selected))


@pytest.mark.parametrize(
    ("sentence", "rule_name"),
    [
        ("I am busy. we can meet.", "cl-cl_runon_c"),  # It needs a final rule inside the sentence.
        ("I like Monday, the 6th.", "hdn-np_app-pr_c"),  # It needs the placeholder.
        ("When should we have to meet?", "flr-hd_wh-mc_c"),  # The subject is of a deeper verb.
    ],
)
def test_beam_builds_construction(generator, sentence, rule_name):
    [reading, *_] = (
        reading
        for reading in ebl_nlg.Parser(generator.grammar).parse(sentence).readings
        if any(node.sign.name == rule_name for node in reading.derivation.nodes())
    )
    result = generator.generate(reading.mrs)
    assert (result.route in BEAM_ROUTES, result.strings) == (True, [sentence])


def test_beam_learns_chart_tree_where_treebank_tree_has_no_generation_root(generator, items):
    mrs = next(item.mrs for item in items if item.text == "see you then.")
    result = generator.generate(mrs)
    assert (result.route in BEAM_ROUTES, result.strings) == (True, ["You are seen then."])
