from pathlib import Path

import pytest

from ebl_nlg import Parser, load_grammar
from ebl_nlg.tools.explain.clashes import ClashFinder


@pytest.fixture(scope="module")
def grammar():
    return load_grammar()


def find_node(grammar, sentence, rule_name="subject-head"):
    derivation = Parser(grammar).parse(sentence).readings[0].derivation
    return next(node for node in derivation.nodes() if node.sign.name == rule_name)


def read_line(reference):
    return Path(reference.file).read_text(encoding="utf-8").splitlines()[reference.line - 1]


def test_clash_has_path_values_and_definitions(grammar):
    subject = find_node(grammar, "The managers sleep.").daughters[0]
    phrase = find_node(grammar, "The manager sleeps.")
    (clash,) = ClashFinder(grammar).find_clashes(phrase.sign, [subject, phrase.daughters[1]])
    assert (clash.daughter_index, clash.expected.value, clash.actual.value) == (1, "3pl", "3sg")
    assert clash.path.endswith("INDEX.PN")
    assert read_line(clash.expected.origins[0].definition).startswith("plural-noun :=")
    assert read_line(clash.actual.origins[0].definition).startswith("present-3sg :=")
    assert "determiner-noun" in [link.name for link in clash.expected.origins[0].coreferences]


def test_all_clashes_are_listed(grammar):
    phrase = find_node(grammar, "The manager sleeps.")
    finder = ClashFinder(grammar)
    assert finder.find_clashes(phrase.sign, phrase.daughters) == ()
    assert finder.find_clashes(phrase.sign, [None, phrase.daughters[1]]) == ()
    clashes = finder.find_clashes(phrase.sign, phrase.daughters[::-1])
    assert len({clash.path for clash in clashes}) == len(clashes) > 1
    assert all(clash.expected.origins and clash.actual.origins for clash in clashes)


def test_root_is_a_host(grammar):
    noun_phrase = find_node(grammar, "The manager sleeps.").daughters[0]
    root = grammar.get_roots(grammar.config.get_words("generation-roots"))[0]
    clashes = ClashFinder(grammar).find_clashes(root, [noun_phrase])
    assert clashes
    assert {clash.expected.origins[0].sign.name for clash in clashes} == {root.name}
