from itertools import product

import pytest

from ebl_nlg.dialogue import DialogueSettings, Responder, search, train_responder
from ebl_nlg.dialogue.candidates import Query
from ebl_nlg.errors import InputError
from ebl_nlg.ranking import Candidate, NeuralSettings
from ebl_nlg.ranking.trie import Trie

DRINKS = ["tea", "coffee", "milk"]
DIALOGUES = [
    [f"We have {drink} today.", question, answer.format(drink)]
    for drink, (question, answer) in product(
        DRINKS,
        [
            ("Do you want some?", "Yes, I would like {}."),
            ("How much is it?", "The {} costs a pound."),
        ],
    )
]
SOURCES = ("retrieval", "ir", "mt", "samples", "beam")
NEURAL_SETTINGS = NeuralSettings(
    hidden=24, encoder=(8,), noise=20, batch=8, matrix_rate=0.05, epochs=8
)


@pytest.fixture(scope="module")
def responder(tmp_path_factory):
    # Lists as another decoder would give them, with a feature of its own.
    nbest = {
        list_id: [
            Candidate(turns[2], {"good": 1}),
            Candidate(f"{turns[1]} {turns[0]}", {"good": 0}),
        ]
        for list_id, turns in enumerate(DIALOGUES)
    }
    settings = DialogueSettings(sources=SOURCES, neural=NEURAL_SETTINGS, candidate_count=100)
    path = tmp_path_factory.mktemp("dialogue") / "model"
    train_responder(DIALOGUES * 20, DIALOGUES, settings, nbest=nbest).save(path)
    return Responder.load(path)


@pytest.mark.parametrize("source", ["retrieval", "samples", "beam"])
def test_the_response_depends_on_both_the_context_and_the_message(responder, source):
    for *context, response in DIALOGUES:
        assert responder.respond(context, source=source, candidate_count=100)[0].text == response


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("message", ["Zxqv wrrk 猫", "word " * 900, "?"])
def test_any_message_gets_distinct_responses_best_first(responder, source, message):
    responses = responder.respond([message], n=3, source=source, candidate_count=50)
    assert len({response.text for response in responses}) == len(responses) > 0
    assert [r.score for r in responses] == sorted((r.score for r in responses), reverse=True)


def test_choose_returns_only_supplied_strings(responder):
    candidates = [f"I would like {drink}." for drink in DRINKS]
    assert (
        responder.choose(["We have milk today.", "Do you want some?"], candidates)[0].text
        == candidates[2]
    )
    assert responder.choose(["Hello."], []) == []


def test_candidates_above_the_character_limit_are_rejected(responder):
    with pytest.raises(InputError, match="limit of 500,000 characters"):
        responder.choose(["Hello."], ["tea " * 1000] * 126)


@pytest.mark.parametrize("source", ["samples", "beam"])
def test_decoding_scores_equal_model_scores(responder, source):
    query = Query.from_turns(DIALOGUES[0][:2], responder.vocabulary)
    candidate_list = responder.generate_candidates(source, query, 50)
    expected = responder.neural["DCGM-II"].score(
        Trie.from_sentences(candidate_list.sentences), query.context, query.message
    )
    assert candidate_list.features["DCGM-II"] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("generate", [search.sample_responses, search.run_beam_search])
def test_decoding_prunes_prefix_whose_next_word_is_not_in_shortlist(responder, generate):
    query = Query.from_turns(DIALOGUES[0][:2], responder.vocabulary)
    words = responder.vocabulary.encode([["yes", ","]]).tokens
    candidate_list = generate(responder.neural["DCGM-II"], query, words, 50)
    assert "Yes," not in [
        responder.get_text(candidate_list, i, query) for i in range(len(candidate_list.sentences))
    ]


def test_a_training_input_is_nearest_to_the_triples_with_its_own_response(responder):
    retriever = responder.retriever
    for *context, response in DIALOGUES:
        query = Query.from_turns(context, responder.vocabulary)
        cosines = retriever.neighbours.compute_cosines(query.context, query.message)
        assert cosines.max() == pytest.approx(1, abs=1e-2)
        assert retriever.texts[retriever.response_ids[cosines.argmax()]] == response


def test_epoch_count_falls_with_corpus_size_unless_target_is_none():
    sizes = [1000, 300_000, 10_000_000]
    assert [DialogueSettings().get_neural_settings(size).epochs for size in sizes] == [6, 3, 1]
    assert DialogueSettings(target_triple_count=None).get_neural_settings(sizes[-1]).epochs == 6


def test_an_nbest_list_is_scored_with_its_own_features(responder):
    [best] = responder.choose(["Hello."], [Candidate("Yes.", {"good": 7})])
    assert best.features["good"] == 7


@pytest.mark.parametrize(("training", "tuning"), [([], DIALOGUES), (DIALOGUES, [["Hi.", ""]])])
def test_training_without_triples_raises_error(training, tuning):
    with pytest.raises(InputError, match="no message with a response"):
        train_responder(training, tuning)
