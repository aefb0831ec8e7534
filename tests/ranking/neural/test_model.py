import attrs
import numpy as np
import pytest

from ebl_nlg.ranking.neural.adagrad import Adagrad, sum_sparse_rows
from ebl_nlg.ranking.neural.layers import Gradients
from ebl_nlg.ranking.neural.losses import NoiseSample
from ebl_nlg.ranking.neural.model import NeuralModel
from ebl_nlg.ranking.neural.settings import MODEL_NAMES, NeuralSettings
from ebl_nlg.ranking.sentences import EncodedSentences, EncodedTriples
from ebl_nlg.ranking.trie import Trie

VOCABULARY_SIZE = 7
BATCH = EncodedTriples(
    EncodedSentences.from_lists([[2, 3], [], [4, 4, 5]]),
    EncodedSentences.from_lists([[5], [6, 2, 2], [99]]),
    EncodedSentences.from_lists([[3], [2, 6, 2, 99], []]),
)
NOISE = NoiseSample(
    np.array([0, 2, 5]), np.array([1.0, 2.0, 1.0]), np.linspace(-1, 0.5, VOCABULARY_SIZE)
)


def build_model(kind, activation="tanh"):
    settings = NeuralSettings(hidden=4, encoder=(3, 2), deviation=0.7, activation=activation)
    model = NeuralModel.initialise(
        kind, np.full(VOCABULARY_SIZE, 1 / VOCABULARY_SIZE), attrs.evolve(settings, noise=0)
    )
    return attrs.evolve(model, weights={n: w.astype(float) for n, w in model.weights.items()})


@pytest.mark.parametrize("kind", MODEL_NAMES)
@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
@pytest.mark.parametrize("noise", [None, NOISE], ids=["softmax", "nce"])
def test_gradients_match_finite_differences(kind, activation, noise):
    model = build_model(kind, activation)
    dropout_mask = np.random.default_rng(0).integers(3, size=(len(BATCH.response.tokens), 4)) / 1.5
    _, gradients = model.compute_loss(BATCH, noise, dropout_mask)
    for name, weight in model.weights.items():
        actual = gradients.matrices.get(name, np.zeros_like(weight))
        if name in gradients.rows:
            rows, sums = sum_sparse_rows(gradients.rows[name])
            actual[rows] = sums
        expected = np.zeros_like(weight)
        for index in np.ndindex(weight.shape):
            for step in (1e-5, -1e-5):
                weight[index] += step
                expected[index] += model.compute_loss(BATCH, noise, dropout_mask)[0] / (2 * step)
                weight[index] -= step
        assert np.abs(expected).max() > 1e-5, name
        np.testing.assert_allclose(actual, expected, atol=1e-6, err_msg=name)


@pytest.mark.parametrize("kind", MODEL_NAMES)
def test_trie_scores_equal_per_sentence_scores(kind):
    model = build_model(kind)
    sentences = [[2, 3, 4], [2, 3], [], [2, 5, 4], [2, 3, 4], [99, 3]]
    turns = EncodedSentences.from_lists([[2, 3]]), EncodedSentences.from_lists([[4]])
    expected = [
        -model.compute_loss(EncodedTriples(*turns, EncodedSentences.from_lists([s])), None)[0]
        for s in sentences
    ]
    np.testing.assert_allclose(
        model.score(Trie.from_sentences(EncodedSentences.from_lists(sentences)), *turns), expected
    )


def test_perplexity_is_the_softmax_loss_per_token():
    model = build_model("dcgm2")
    assert model.compute_perplexity(BATCH) == pytest.approx(
        np.exp(model.compute_loss(BATCH, None)[0] / 8)
    )


@pytest.mark.parametrize(
    ("kind", "differs"), [("rlm", False), ("rlmt", True), ("dcgm1", False), ("dcgm2", True)]
)
def test_only_rlmt_and_dcgm2_distinguish_context_from_message(kind, differs):
    model, trie = build_model(kind), Trie.from_sentences(EncodedSentences.from_lists([[2, 3]]))
    first, second = EncodedSentences.from_lists([[4]]), EncodedSentences.from_lists([[5, 6]])
    scores = model.score(trie, first, second), model.score(trie, second, first)
    assert np.allclose(*scores) != differs


def test_adagrad_sums_and_clips_sparse_gradients_and_updates_only_their_rows():
    weights = {"input": np.zeros((3, 1))}
    optimiser = Adagrad(weights, NeuralSettings(rate=0.5, clip=10))
    gradients = Gradients()
    gradients.add_rows("input", np.array([1, 1]), np.array([[8.0], [7.0]]))
    optimiser.update(gradients)
    assert weights["input"].ravel() == pytest.approx([0, -0.5, 0], abs=1e-3)
    assert optimiser.accumulators["input"][1, 0] == pytest.approx(100, abs=0.1)
