import pytest

from ebl_nlg import Item, Parser, Subgrammar, load_subgrammar, train
from ebl_nlg.errors import Location
from ebl_nlg.parallel import Workers
from ebl_nlg.training import subgrammar_training
from tests.parsing_toys import AMBIGUOUS

SENTENCE = "Kim near hen near fox slept"


def train_on_reading(grammar, reading, **fields):
    return train(grammar, [Item(1, Location("x"), reading.simplemrs(), SENTENCE, **fields)])


@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize("has_tree", [True, False])
def test_trained_reading_is_ranked_first(toy, rank, has_tree):
    grammar = toy(**AMBIGUOUS)
    reading = Parser(grammar).parse(SENTENCE, None).readings[rank]
    subgrammar = train_on_reading(grammar, reading, derivation=reading.udf() if has_tree else None)
    result = Parser(grammar, subgrammar).parse(SENTENCE)
    assert (result.route, result.complete) == ("learned", False)
    assert repr(result.readings[0].derivation) == repr(reading.derivation)


def test_subgrammar_preserves_coverage_and_all_readings(toy):
    grammar = toy(**AMBIGUOUS)
    parser = Parser(grammar, train(grammar, [Item(1, Location("x"), text="Kim slept")]))
    assert parser.parse("hens near Kim saw foxes").status == "ok"
    all_readings, no_readings = parser.parse(SENTENCE, None), parser.parse("slept Kim")
    assert (len(all_readings.readings), all_readings.route, all_readings.complete) == (
        2,
        "chart",
        True,
    )
    assert (no_readings.status, no_readings.complete) == ("none", True)


def test_parse_trees_are_counted_through_saving_merging_and_adding(toy, tmp_path):
    grammar, corpus = toy(), [Item(1, Location("x"), text="Kim slept")]
    expected_counts = {
        "^ subject-head": 1,
        "subject-head :name :intransitive": 1,
        "kim": 1,
        "slept": 1,
    }
    train(grammar, corpus).save(tmp_path / "a.ebl")
    loaded = load_subgrammar(tmp_path / "a.ebl")
    assert loaded.parse_counts == loaded.pruned().parse_counts == expected_counts
    for doubled in (Subgrammar.merged([loaded, loaded]), train(grammar, corpus, loaded)):
        assert doubled.parse_counts == dict.fromkeys(expected_counts, 2)


def test_counts_of_undefined_rules_and_types_are_ignored(toy):
    subgrammar = Subgrammar(parse_counts={"gone :name": 3, "subject-head :gone :name": 1, "": 1})
    assert Parser(toy(), subgrammar).parse("Kim slept").status == "ok"


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("rank", [0, 1])
def test_early_items_decide_the_readings_of_later_sentences(toy, monkeypatch, rank, jobs):
    monkeypatch.setattr(subgrammar_training, "_UNGUIDED_ITEM_COUNT", 1)
    grammar = toy(**AMBIGUOUS)
    reading = Parser(grammar).parse(SENTENCE, None).readings[rank]
    first = Item(1, Location("x"), reading.simplemrs(), SENTENCE, derivation=reading.udf())
    subgrammar = train(
        grammar, [first, Item(2, Location("x"), text=SENTENCE)], workers=Workers(jobs)
    )
    assert [template.count for template in subgrammar.templates if template.kind == "whole"] == [2]
