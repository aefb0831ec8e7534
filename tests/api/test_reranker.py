import json
import math
import time
import tracemalloc

import attrs
import pytest

import ebl_nlg
from ebl_nlg.api import reranker
from ebl_nlg.api.derivation_features import build_candidates
from ebl_nlg.chart.options import Shortcuts
from ebl_nlg.files import get_bundled_directory
from ebl_nlg.ranking.features import FeatureModels
from ebl_nlg.training import ranker_training
from ebl_nlg.training.ranker_corpora import read_texts
from ebl_nlg.training.ranker_training import RankerTrainer, build_settings
from tests.toys import ADVERBS, build_adverb_mrs

TO_KIM, KIM_FIRST = "Tom handed the schedule to Kim.", "Tom handed Kim the schedule."
WHO, WHAT = "Who did Tom hand the schedule to?", "What did Tom hand Kim?"
SMALL_SETTINGS = attrs.evolve(
    build_settings("exact", hidden=16, encoder=(8,), epochs=2), models=("dcgm2",)
)


@pytest.fixture(scope="module")
def grammar():
    return ebl_nlg.load_grammar()


@pytest.fixture(scope="module")
def items():
    return list(ebl_nlg.read_items(get_bundled_directory("corpora") / "dialogues.jsonl"))


@pytest.fixture(scope="module")
def ditransitive_item(items):
    return next(item for item in items if item.text == TO_KIM)


@pytest.fixture(scope="module")
def ranker(grammar, items, ditransitive_item):
    others = [item for item in items[:300] if item is not ditransitive_item]
    return ebl_nlg.train_ranker(grammar, others, settings=SMALL_SETTINGS)


def test_context_selects_the_string_for_unseen_mrs(grammar, ranker, ditransitive_item):
    generator = ebl_nlg.Generator(grammar, ranker=ranker)
    assert generator.generate(ditransitive_item.mrs, context=[WHO]).strings == [TO_KIM]
    assert generator.generate(ditransitive_item.mrs, context=["Hello.", WHAT]).strings == [
        KIM_FIRST
    ]


@pytest.mark.parametrize("has_subgrammar", [False, True])
def test_ranker_changes_no_first_string_without_a_related_context(
    grammar, ranker, items, has_subgrammar
):
    subgrammar = ebl_nlg.train(grammar, items[:40]) if has_subgrammar else None
    unranked, ranked = (ebl_nlg.Generator(grammar, subgrammar, ranker=r) for r in (None, ranker))
    due = ebl_nlg.Parser(grammar).parse("The report is due on March 3.", 1).readings[0].mrs
    for mrs in [due, *(item.mrs for item in items[300:340])]:
        expected = unranked.generate(mrs).strings
        for context in ([], ["Hello."], ["Hi.", "The weather is nice."]):
            assert ranked.generate(mrs, context=context).strings == expected


def test_derivations_meanings_and_scores_follow_their_strings(grammar, ranker, ditransitive_item):
    generator = ebl_nlg.Generator(grammar, ranker=ranker)
    for turn in (WHO, WHAT):
        result = generator.generate(ditransitive_item.mrs, None, meanings=True, context=[turn])
        assert [generator.realiser.surface.build_string(d.words) for d in result.derivations] == (
            result.strings
        )
        assert [scored.text for scored in result.scores] == result.strings
        assert result.scores[0].score > result.scores[1].score
        assert (len(result.meanings), result.complete) == (2, True)
    assert not generator.generate(ditransitive_item.mrs).complete


def test_ranker_can_select_string_that_subgrammar_lacks(grammar, ranker, ditransitive_item):
    generator = ebl_nlg.Generator(
        grammar, ebl_nlg.train(grammar, [ditransitive_item]), ranker=ranker
    )
    known, other = (
        generator.generate(ditransitive_item.mrs, context=[turn]) for turn in (WHO, WHAT)
    )
    assert (known.strings, known.route) == ([TO_KIM], "template")
    assert (other.strings, other.route) == ([KIM_FIRST], "chart")


@pytest.mark.parametrize("mode", ["strict", "template"])
def test_a_ranker_stays_within_the_mode(grammar, ranker, ditransitive_item, mode):
    subgrammar = ebl_nlg.train(grammar, [ditransitive_item])
    unranked = ebl_nlg.Generator(grammar, subgrammar, mode=mode).generate(
        ditransitive_item.mrs, None
    )
    generator = ebl_nlg.Generator(grammar, subgrammar, mode=mode, ranker=ranker)
    ranked = generator.generate(ditransitive_item.mrs, 5, context=[WHAT])
    assert ranked.strings
    assert set(ranked.strings) <= set(unranked.strings)


@pytest.mark.parametrize(("turn", "expected"), [(WHO, TO_KIM), (WHAT, KIM_FIRST)])
def test_learning_stores_the_string_that_the_ranker_chose(
    grammar, ranker, ditransitive_item, turn, expected
):
    generator = ebl_nlg.Generator(grammar, ranker=ranker, learn=True)
    for _ in range(2):
        assert generator.generate(ditransitive_item.mrs, context=[turn]).strings == [expected]
    whole = [template for template in generator.subgrammar.templates if template.kind == "whole"]
    assert [use.text for template in whole for use in template.uses] == [expected]


def test_ranking_alternatives_keep_shortcuts(grammar, ranker, ditransitive_item):
    subgrammar = ebl_nlg.train(grammar, [ditransitive_item])
    generator = ebl_nlg.Generator(grammar, subgrammar, ranker=ranker, shortcuts=Shortcuts.none())
    assert generator.generate(ditransitive_item.mrs, context=[WHAT]).route == "chart"
    counters = generator.realiser.chart_counters
    assert counters.passive_count > 0
    assert counters.packed_count == 0


def test_ranking_all_strings_stops_at_timeout(toy, ranker):
    generator = ebl_nlg.Generator(toy(**ADVERBS), ranker=ranker, timeout=0.5)
    result = generator.generate(build_adverb_mrs(8), None)
    assert (result.status, result.complete) == ("limit", False)
    assert result.ms < 2500
    scores = [scored.score for scored in result.scores]
    assert scores == sorted(scores, reverse=True)
    assert 0 < len(scores) == len(result.strings) < math.factorial(8)


def test_slow_ranker_scores_smaller_batches_to_meet_the_deadline(toy, ranker, monkeypatch):
    compute_features = FeatureModels.compute_features

    def compute_slowly(models, candidates, turns):
        time.sleep(0.004 * len(candidates))  # A full batch takes over a second.
        return compute_features(models, candidates, turns)

    monkeypatch.setattr(FeatureModels, "compute_features", compute_slowly)
    generator = ebl_nlg.Generator(toy(**ADVERBS), ranker=ranker, timeout=0.2)
    result = generator.generate(build_adverb_mrs(6), None)
    assert result.reason == "the time limit of 0.2 s was reached"
    assert 0 < len(result.strings) < 150


def test_ranking_all_strings_stays_within_memory_limit(toy, ranker):
    generator = ebl_nlg.Generator(toy(**ADVERBS), ranker=ranker, megabytes=8)
    generator.generate(build_adverb_mrs(2), None)
    tracemalloc.start()
    try:
        result = generator.generate(build_adverb_mrs(8), None)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result.reason == "the memory limit of 8 MB was reached"
    assert len(result.strings) > 500
    assert peak_bytes < 16 * 2**20


def test_truncated_candidate_list_adds_note(grammar, ranker, ditransitive_item, monkeypatch):
    generator = ebl_nlg.Generator(grammar, ranker=ranker)
    assert generator.generate(ditransitive_item.mrs).notes == ()
    monkeypatch.setattr(reranker, "UNGUIDED_CANDIDATE_COUNT", 1)
    assert "only the first 1 strings" in generator.generate(ditransitive_item.mrs).notes[0]


def test_invalid_input_keeps_status_and_reason(grammar, ranker):
    result = ebl_nlg.Generator(grammar, ranker=ranker).generate("[ TOP")
    assert (result.status, result.strings, result.scores) == ("error", [], ())
    assert result.reason


def test_features_distinguish_derivations(grammar, ditransitive_item):
    result = ebl_nlg.Generator(grammar).generate(ditransitive_item.mrs, None)
    candidates = {
        candidate.text: candidate
        for candidate in build_candidates(result.strings, result.derivations)
    }
    assert candidates[TO_KIM].features["entry to_marker"] == 1
    assert candidates[KIM_FIRST].features["entry to_marker"] == 0
    assert candidates[TO_KIM].features["rule proper-np"] == 2
    assert candidates[TO_KIM].features["starts head-complement 1 kim_name"] == 1
    assert any(
        name.startswith("template (determiner-noun ") for name in candidates[TO_KIM].features
    )
    assert len(candidates[TO_KIM].symbols) > len(candidates[KIM_FIRST].symbols)


def add_items(trainer, items):
    assert list(trainer.add_all(items, ebl_nlg.Workers())) == items
    return trainer.examples


def test_example_has_alternatives_even_if_subgrammar_was_trained_on_item(
    grammar, ditransitive_item
):
    (example,) = add_items(
        RankerTrainer(grammar, ebl_nlg.train(grammar, [ditransitive_item])), [ditransitive_item]
    )
    assert [candidate.text for candidate in example.candidates] == [KIM_FIRST, TO_KIM]
    assert example.symbols == example.candidates[1].symbols


def test_only_held_out_items_get_search_scores_from_subgrammar_without_them(grammar, items):
    fronted = next(item for item in items if item.text.startswith("On "))
    others = [item for item in items if item.text.startswith("Kim ")][:2]
    corpus = [fronted, *others]
    held_out, *rest = add_items(RankerTrainer(grammar, ebl_nlg.train(grammar, corpus)), corpus)
    first = min(held_out.candidates, key=lambda candidate: candidate.search.position)
    assert first.text != fronted.text
    assert first.search.cost == 0
    assert {candidate.search for example in rest for candidate in example.candidates} == {None}


def test_item_without_derivation_gives_text_only_example(grammar, ditransitive_item):
    trainer = RankerTrainer(grammar)
    changes = [{"mrs": None}, {"mrs": None, "text": "Zork the."}, {"mrs": "[ x"}, {"text": None}]
    examples = add_items(trainer, [attrs.evolve(ditransitive_item, **change) for change in changes])
    assert [(e.text, len(e.candidates)) for e in examples] == [
        (TO_KIM, 2),
        ("Zork the.", 0),
        (TO_KIM, 0),
    ]
    assert len(trainer.text_only_items) == 2
    assert [reason for _, reason in trainer.skipped] == ["the item has no text"]


def test_unparsed_items_are_sampled_up_to_max_parsed(grammar, ditransitive_item, monkeypatch):
    monkeypatch.setattr(ranker_training, "MAX_PARSED_SENTENCES", 2)
    examples = add_items(RankerTrainer(grammar), [attrs.evolve(ditransitive_item, mrs=None)] * 4)
    assert [bool(example.candidates) for example in examples] == [True, False, True, False]


@pytest.mark.parametrize("line", [json.dumps({"turns": ["a", "b", "c"]}), "a\tb\tc"])
def test_each_turn_of_a_dialogue_has_those_before_it_as_context(tmp_path, line):
    (tmp_path / "dialogues").write_bytes(f"\r\n{{broken\r\n{line}\r\n".encode("utf-8-sig"))
    broken, *turns = read_texts(tmp_path / "dialogues")
    assert (broken.location.line, broken.text) == (2, None)
    assert [(t.text, t.context) for t in turns] == [("a", ()), ("b", ("a",)), ("c", ("a", "b"))]
