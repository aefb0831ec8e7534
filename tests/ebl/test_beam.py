from collections import Counter
from pathlib import Path

import pytest

import ebl_nlg
from ebl_nlg import Generator, Subgrammar
from ebl_nlg.ebl.beam import passes
from ebl_nlg.ebl.beam.compiler import compile_models
from ebl_nlg.files import get_bundled_directory
from ebl_nlg.generation.realiser import Realiser

CORPORA = get_bundled_directory("corpora")
UNSEEN = [item.mrs for item in ebl_nlg.read_items(CORPORA / "unseen.mrs")]
BEAM_ROUTES = ("phrasal", "learned")

NOUN_PHRASES = ["The old manager arrived.", "A client slept."]
DOUBLE_OBJECT = ["Kim gives Sandy a chair.", "Tom sent the client a report.", *NOUN_PHRASES]
PREPOSITIONAL = ["Kim gives a chair to Sandy.", "Tom sent a report to the client.", *NOUN_PHRASES]
DATIVE_INPUT = "A client sent the old manager the old report."


def count_edges(generator, inputs):
    initial_count = generator.realiser.chart_counters.passive_count
    for mrs in inputs:
        generator.generate(mrs)
    return generator.realiser.chart_counters.passive_count - initial_count


@pytest.mark.parametrize(
    ("corpus", "expected"),
    [
        (DOUBLE_OBJECT, DATIVE_INPUT),
        (PREPOSITIONAL, "A client sent the old report to the old manager."),
    ],
)
def test_beam_follows_word_order_of_corpus(english, train_on, parse_mrs, corpus, expected):
    result = Generator(english, train_on(*corpus)).generate(parse_mrs(DATIVE_INPUT))
    assert result.route in BEAM_ROUTES
    assert result.strings == [expected]


def test_merged_subgrammar_trains_models_on_all_parts(english, train_on, parse_mrs):
    def get_best_cost(subgrammar):
        result = Generator(english, subgrammar).generate(parse_mrs(DATIVE_INPUT))
        return round(result.derivations[0].cost, 3)

    parts = [train_on(*DOUBLE_OBJECT), train_on(*PREPOSITIONAL)]
    merged_cost = get_best_cost(Subgrammar.merged(parts))
    assert merged_cost == get_best_cost(train_on(*DOUBLE_OBJECT, *PREPOSITIONAL))
    assert merged_cost not in map(get_best_cost, parts)


def test_beam_answers_most_unseen_inputs(english, office_subgrammar):
    generator = Generator(english, office_subgrammar)
    routes = Counter(generator.generate(mrs).route for mrs in UNSEEN)
    assert routes["phrasal"] >= 25
    assert routes["learned"] >= 5
    assert routes["chart"] <= len(UNSEEN) / 10


def test_beam_builds_under_half_of_chart_edges(english, office_subgrammar):
    templates = Generator(english, office_subgrammar, mode="template")
    inputs = [mrs for mrs in UNSEEN if not templates.generate(mrs).strings]
    assert len(inputs) >= 40
    beam_count = count_edges(Generator(english, office_subgrammar), inputs)
    assert 0 < 2 * beam_count < count_edges(Generator(english), inputs)


@pytest.mark.parametrize(
    ("matching", "route"), [("exhaustive", "phrasal"), ("longest", "phrasal"), ("none", "learned")]
)
def test_matching_selects_phrasal_instances(english, train_on, parse_mrs, matching, route):
    generator = Generator(english, train_on(*DOUBLE_OBJECT), matching=matching)
    result = generator.generate(parse_mrs(DATIVE_INPUT))
    assert (result.route, result.strings) == (route, [DATIVE_INPUT])


def test_beam_uses_triggered_word_that_training_lacks(english, train_on, parse_mrs, monkeypatch):
    monkeypatch.setattr(passes, "MIN_STEPS_PER_EP", passes.MAX_STEPS_PER_EP)
    subgrammar = train_on("Kim filled out the form.", "Sandy set up a meeting.", *DOUBLE_OBJECT)
    result = Generator(english, subgrammar).generate(parse_mrs("Tom called off the old meeting."))
    assert result.route in BEAM_ROUTES
    assert result.strings == ["Tom called off the old meeting."]


def test_beam_gives_alternatives_in_order_of_corpus(english, office_subgrammar, parse_mrs):
    mrs = parse_mrs("The new client sent the old manager the cheap contract on Friday.")
    generator = Generator(english, office_subgrammar)
    result = generator.generate(mrs, 3)
    assert result.route in BEAM_ROUTES
    assert len(result.strings) >= 2
    assert result.strings[0] == generator.generate(mrs).strings[0]


def test_unrealisable_input_fills_chart_once(english, office_subgrammar, parse_mrs):
    mrs = parse_mrs("The old manager signed the contract.")
    [verb] = (ep for ep in mrs.predications if "ARG2" in ep.arguments)
    verb.arguments["ARG2"] = verb.arguments["ARG1"]
    generator = Generator(english, office_subgrammar)
    initial_serial = generator.realiser.forest_builder.forest_serial
    result = generator.generate(mrs)
    assert (result.status, result.complete) == ("none", True)
    assert generator.realiser.forest_builder.forest_serial == initial_serial + 1


def test_models_are_reproducible(english, office_subgrammar):
    templates = [template for template in office_subgrammar.templates if template.kind == "whole"]
    first, second, smaller = (
        compile_models(Realiser(english), templates[:count], ()) for count in (20, 20, 19)
    )
    assert first == second != smaller


def test_format_1_subgrammar_gets_beam_search(english):
    subgrammar = ebl_nlg.load_subgrammar(Path(__file__).with_name("format-1.ebl"))
    generator = Generator(english, subgrammar)
    assert any(generator.generate(mrs).route in BEAM_ROUTES for mrs in UNSEEN)


def test_every_corpus_item_has_whole_template(english, office_subgrammar):
    generator = Generator(english, office_subgrammar, mode="template")
    items = list(ebl_nlg.read_items(CORPORA / "corpus.mrs"))
    assert len(items) > 300
    assert [item.id for item in items if not generator.generate(item.mrs).strings] == []


def test_beam_withholds_equal_phrases_until_a_second_string_is_requested(
    english, train_on, parse_mrs
):
    generator = Generator(english, train_on(*DOUBLE_OBJECT, *PREPOSITIONAL), matching="none")
    mrs, counters = parse_mrs(DATIVE_INPUT), generator.realiser.chart_counters
    edge_counts, results = [], []
    for n in (1, 2):
        initial_count = counters.passive_count
        results.append(generator.generate(mrs, n))
        edge_counts.append(counters.passive_count - initial_count)
    assert [result.route for result in results] == ["learned", "learned"]
    assert set(results[1].strings) == {
        DATIVE_INPUT,
        "A client sent the old report to the old manager.",
    }
    assert edge_counts[0] < edge_counts[1]
