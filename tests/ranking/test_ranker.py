import subprocess
import sys
from itertools import product, starmap

import attrs
import pytest

from ebl_nlg.errors import InputError
from ebl_nlg.ranking import (
    Candidate,
    Example,
    Ranker,
    RankerSettings,
    SearchScores,
    evaluate,
    train_ranker,
)
from ebl_nlg.ranking.training import SMALL_CORPUS_SETTINGS

FAST_SETTINGS = RankerSettings(
    neural=attrs.evolve(SMALL_CORPUS_SETTINGS, hidden=16, encoder=(8,), epochs=4)
)
PEOPLE = ["Kim", "Sandy", "Abrams", "Browne"]
THINGS = ["book", "chair", "table", "letter", "key"]


def build_wordings(person, thing):
    return [f"We give {person} the {thing}.", f"We give the {thing} to {person}."]


def build_examples(people=PEOPLE):
    """The argument that the question mentions comes first in the response."""
    for person, thing in product(people, THINGS):
        wordings = build_wordings(person, thing)
        candidates = [
            *wordings,
            f"The {thing} to {person} we give.",
            f"We give, {person} the {thing}.",
        ]
        yield Example(wordings[0], candidates, [f"What do we give {person}?"])
        yield Example(wordings[1], candidates, [f"Who do we give the {thing}?"])


@pytest.fixture(scope="module")
def ranker():
    return train_ranker(
        [*build_examples(), *build_examples()], ["We sing.", ["Hello.", "Hi."]], FAST_SETTINGS
    )


def test_context_selects_the_wording_even_with_unseen_words(ranker):
    wordings = build_wordings("Noam", "stoat")
    assert ranker.rank(wordings, ["Hello.", "What do we give Noam?"])[0].text == wordings[0]
    assert ranker.rank(wordings, ["Who do we give the stoat?"])[0].text == wordings[1]


def test_most_frequent_order_and_punctuation_rank_first_without_context(ranker):
    best = "We give the stoat to Noam."
    others = ["The stoat to Noam we give.", "We give, the stoat to Noam."]
    assert ranker.rank([*others, best])[0].text == best


def test_unseen_word_ranks_below_word_seen_once():
    rare_word_examples = [Example("We give the children the key.")]
    ranker = train_ranker([*build_examples(), *rare_word_examples], settings=FAST_SETTINGS)
    ranked = ranker.rank(["We give the childs the book.", "We give the children the book."])
    assert "children" in ranked[0].text


def test_score_is_the_weighted_sum_of_features(ranker):
    ranked = ranker.rank(build_wordings("Kim", "key"), ["Why?"])
    assert len(ranked) == 2
    assert ranked[0].score != ranked[1].score
    for scored in ranked:
        total = sum(weight * scored.features[name] for name, weight in ranker.weights.items())
        assert scored.score == pytest.approx(total, abs=1e-3)


def test_ranking_ignores_candidate_order_and_duplicates(ranker):
    tied = ["Zork blee.", "Blee zork.", "", "?"]
    ranked = [scored.text for scored in ranker.rank(tied)]
    assert [scored.text for scored in ranker.rank(tied[::-1] * 2)] == ranked
    assert sorted(ranked) == sorted(tied)
    assert ranker.rank([]) == []


def test_derivation_features_rank_candidates_with_unseen_words():
    def build_pair(index):
        return [Candidate(f"a{index} z", {"fronted": 1}), Candidate(f"b{index} z", {"plain": 1})]

    training = [Example(build_pair(index)[1].text, build_pair(index)) for index in range(30)]
    ranker = train_ranker(training, settings=RankerSettings(models=(), objective="bleu"))
    assert ranker.rank(build_pair(77))[0].text == "b77 z"


def test_ranker_trains_on_text_without_candidates():
    ranker = train_ranker([Example("The dog barks.")], settings=FAST_SETTINGS)
    assert ranker.rank(["Barks the dog.", "The dog barks."])[0].text == "The dog barks."


def test_composed_and_decomposed_strings_are_one_candidate(ranker):
    composed, decomposed = build_wordings("Zo\u00eb", "key"), build_wordings("Zoe\u0308", "key")
    context = ["What do we give Zo\u00eb?"]
    expected = ranker.rank(composed, context)
    actual = ranker.rank(decomposed + composed, context)
    assert [scored.score for scored in actual] == [scored.score for scored in expected]
    assert actual[0].text == decomposed[0]


def test_training_without_text_raises_error():
    with pytest.raises(InputError, match="no text to learn from"):
        train_ranker([Example(" ", ["Hello."])])


def test_training_is_deterministic_and_ranker_round_trips_through_file(tmp_path):
    for name in "ab":
        ranker = train_ranker(
            build_examples(), settings=FAST_SETTINGS, checkpoints=tmp_path / f"{name}s"
        )
        ranker.save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    wordings = build_wordings("Kim", "key")
    assert Ranker.load(tmp_path / "a").rank(wordings, ["Who?"]) == ranker.rank(wordings, ["Who?"])


def test_ranking_does_not_import_scipy(ranker, tmp_path):
    ranker.save(tmp_path / "model")
    program = (
        "import sys; from ebl_nlg.ranking import Ranker;"
        "Ranker.load(sys.argv[1]).rank(['a', 'b']); assert 'scipy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "model"], check=True)


def test_comparison_counts_only_items_with_alternative_wordings(ranker):
    ineligible = [Example("Hi.", ["Hi.", "Hi!"]), Example("Hi.", ["Hello.", "Hey."])]
    comparison = evaluate(ranker, [*build_examples(["Noam"]), *ineligible])
    rows = {row.system: row for row in comparison.rows}
    assert (comparison.items, comparison.skipped) == (10, 2)
    assert rows["shortest"].wording.value == rows["trigram"].wording.value == 50
    assert rows["all together"].exact.value == 100
    assert rows["all together, given no context"].wording.value == 50
    assert "| DCGM-II + CMM " in str(comparison)


def add_search_scores(texts):
    """Return candidates that a search has found in the order of `texts`, each at a higher cost."""
    return [Candidate(text, search=SearchScores(i, i / 10, 0)) for i, text in enumerate(texts)]


def test_search_order_is_kept_without_context_if_only_context_predicts_the_wording(tmp_path):
    examples = [
        attrs.evolve(example, candidates=add_search_scores(build_wordings(person, thing)))
        for person, thing in product(PEOPLE, THINGS)
        for example in build_examples([person])
        if thing in example.text
    ]
    train_ranker(examples * 2, settings=FAST_SETTINGS).save(tmp_path / "model")
    ranker, wordings = Ranker.load(tmp_path / "model"), build_wordings("Noam", "stoat")
    for texts, context in product((wordings, wordings[::-1]), ([], [" ", ""], ["We left."])):
        assert [scored.text for scored in ranker.rank(add_search_scores(texts), context)] == texts
    ranked = ranker.rank(add_search_scores(wordings), ["Who do we give the stoat?"])
    assert ranked[0].text == wordings[1]


def test_unrelated_context_counts_if_held_out_data_supports_it():
    examples = [
        Example(wordings[index], add_search_scores(wordings), [turn])
        for wordings in starmap(build_wordings, product(PEOPLE, THINGS))
        for index, turn in enumerate(["Hey.", "Sir."])
    ]
    examples.append(Example("Hey, sir."))  # Only the words of responses are in the vocabulary.
    settings = attrs.evolve(FAST_SETTINGS.neural, epochs=30, patience=30, matrix_rate=0.05, noise=0)
    ranker = train_ranker(examples * 5, settings=RankerSettings(models=("dcgm2",), neural=settings))
    wordings = build_wordings("Kim", "key")
    best = [ranker.rank(add_search_scores(wordings), [turn])[0].text for turn in ("Hey.", "Sir.")]
    assert best == wordings


def test_search_order_is_corrected_without_context_if_held_out_data_supports_it():
    pairs = [build_wordings(person, thing) for person, thing in product(PEOPLE, THINGS)]
    examples = [Example(pair[1], add_search_scores(pair)) for pair in pairs]
    ranker = train_ranker(examples, settings=RankerSettings(models=()))
    wordings = build_wordings("Noam", "stoat")
    assert ranker.rank(add_search_scores(wordings))[0].text == wordings[1]


def test_search_cost_decides_between_candidates_that_no_other_model_distinguishes():
    def build_pair(index):
        return [f"a{index} z", f"b{index} z"][:: 1 if index % 2 else -1]

    examples = [Example(build_pair(i)[0], add_search_scores(build_pair(i))) for i in range(40)]
    ranker = train_ranker(examples, settings=RankerSettings(models=()))
    for index in (98, 99):
        candidates = add_search_scores(build_pair(index))
        best = ranker.rank(candidates, ["Well?"])[0]
        weights = ranker.select_weights(candidates, ["Well?"])
        assert best.text == build_pair(index)[0]
        total = sum(weight * best.features[name] for name, weight in weights.items())
        assert best.score == pytest.approx(total, abs=1e-3)
