import attrs
import numpy as np
import pytest

from ebl_nlg.errors import StoredFileError
from ebl_nlg.ranking.neural.settings import NeuralSettings
from ebl_nlg.ranking.neural.training import NeuralTrainer
from ebl_nlg.ranking.sentences import EncodedSentences, EncodedTriples
from ebl_nlg.ranking.trie import Trie

SETTINGS = NeuralSettings(
    hidden=16, encoder=(8,), noise=10, batch=8, epochs=8, rate=0.2, matrix_rate=0.05
)


def build_triples(shift=0):
    """Return triples whose response is determined by the message alone."""
    words = [2, 3, 4, 5] * 30
    return EncodedTriples(
        EncodedSentences.from_lists([[] for _ in words]),
        EncodedSentences.from_lists([[word] for word in words]),
        EncodedSentences.from_lists([[6 + (word + shift) % 4] for word in words]),
    )


def train_model(kind, settings=SETTINGS, held_out=None, **options):
    trainer = NeuralTrainer(kind, build_triples().response, 10, settings)
    return trainer.fit(build_triples(), held_out or build_triples(), **options)


@pytest.mark.parametrize("kind", ["rlmt", "dcgm1", "dcgm2"])
@pytest.mark.parametrize("noise", [0, 10])
def test_context_models_reach_lower_perplexity_than_rlm(kind, noise):
    settings = attrs.evolve(SETTINGS, noise=noise)
    assert train_model(kind, settings).compute_perplexity(build_triples()) < 1.3
    assert train_model("rlm", settings).compute_perplexity(build_triples()) > 1.99


def test_nce_scores_approximate_log_probabilities():
    model = train_model("rlm")
    arguments = (
        Trie.from_sentences(EncodedSentences.from_lists([[6], [7]])),
        EncodedSentences.from_lists([[]]),
        EncodedSentences.from_lists([[]]),
    )
    exact = attrs.evolve(model, self_normalised=False).score(*arguments)
    np.testing.assert_allclose(model.score(*arguments), exact, atol=0.7)


def test_early_stopping_returns_the_best_epoch():
    lines = []
    model = train_model("dcgm2", held_out=build_triples(shift=1), progress=lines.append)
    reported = [float(line.split()[-1]) for line in lines]
    assert len(reported) < SETTINGS.epochs
    assert model.compute_perplexity(build_triples(shift=1)) == pytest.approx(
        min(reported), abs=0.01
    )


def test_resumed_run_gives_the_weights_of_an_uninterrupted_run(tmp_path):
    checkpoint, lines = tmp_path / "checkpoint", []
    train_model("dcgm2", attrs.evolve(SETTINGS, epochs=2), checkpoint=checkpoint)
    resumed = train_model("dcgm2", checkpoint=checkpoint, progress=lines.append)
    assert "epoch 3" in lines[0]
    for name, weight in train_model("dcgm2").weights.items():
        np.testing.assert_array_equal(resumed.weights[name], weight)


def test_checkpoint_of_another_run_is_rejected(tmp_path):
    train_model("rlm", checkpoint=tmp_path / "checkpoint")
    with pytest.raises(StoredFileError, match="other data or settings"):
        train_model("rlm", held_out=build_triples(shift=1), checkpoint=tmp_path / "checkpoint")
