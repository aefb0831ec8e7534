"""Training a neural model: seeded batches, early stopping, and resumable checkpoints."""

import hashlib
import math
import os
from collections.abc import Callable, Iterator
from typing import Any

import attrs
import numpy as np

from ebl_nlg.errors import EblError, Location, StoredFileError
from ebl_nlg.files import PathLike, describe_os_error
from ebl_nlg.ranking import storage
from ebl_nlg.ranking.neural.adagrad import Adagrad
from ebl_nlg.ranking.neural.losses import NoiseSample
from ebl_nlg.ranking.neural.model import NeuralModel
from ebl_nlg.ranking.neural.settings import MODEL_NAMES, ModelKind, NeuralSettings
from ebl_nlg.ranking.sentences import EncodedSentences, EncodedTriples, FloatArray, IntArray

type ProgressCallback = Callable[[str], None]

_CHECKPOINT_KIND = "checkpoint"
_SNAPSHOT_INTERVALS_PER_EPOCH = 20
_NOISE_POWER = 0.75  # Flattens the noise, so that rare words are drawn too.


def ignore_progress(_message: str) -> None:
    """Discard a progress message."""


class NeuralTrainer:
    """Trains a model of the first `vocabulary_size` words, with unigram counts from `text`."""

    def __init__(
        self,
        kind: ModelKind,
        text: EncodedSentences,
        vocabulary_size: int,
        settings: NeuralSettings,
    ) -> None:
        vocabulary_size = min(vocabulary_size, settings.max_words)
        counts = (
            np.bincount(text.limit_vocabulary(vocabulary_size).tokens, minlength=vocabulary_size)
            + 1.0
        )
        self.settings = settings
        self.model = NeuralModel.initialise(kind, counts / counts.sum(), settings)
        self.optimiser = Adagrad(self.model.weights, settings)
        self.epoch_count = 0
        noise = counts**_NOISE_POWER / (counts**_NOISE_POWER).sum()
        self._noise_cdf = np.cumsum(noise)[:-1]
        self._log_expected_counts = np.log(noise * max(settings.noise, 1)).astype(np.float32)

    def fit(
        self,
        triples: EncodedTriples,
        held_out: EncodedTriples,
        progress: ProgressCallback = ignore_progress,
        checkpoint: PathLike | None = None,
    ) -> NeuralModel:
        """Train until the loss on `held_out` stops falling, and return the best epoch's model.

        The `checkpoint` file is written after each epoch. If it exists, training resumes from it.
        """
        state: dict[str, Any] = {"run": self._compute_fingerprint(triples, held_out)}
        state |= {"lowest": math.inf, "rises": 0, "best": self.model.weights}
        if checkpoint and os.path.exists(checkpoint):
            state = self._load_checkpoint(checkpoint, state["run"])
        while self.epoch_count < self.settings.epochs and state["rises"] < self.settings.patience:
            model = self.train_epoch(triples)
            perplexity = model.compute_perplexity(held_out)
            model_name = MODEL_NAMES[self.model.kind]
            progress(
                f"{model_name}, epoch {self.epoch_count}: held-out perplexity {perplexity:.2f}"
            )
            state["rises"] += 1
            if perplexity < state["lowest"]:
                state |= {"lowest": perplexity, "rises": 0, "best": model.weights}
            if checkpoint:
                state |= {"epochs": self.epoch_count, "weights": self.model.weights}
                storage.save_record(
                    checkpoint, _CHECKPOINT_KIND, state | {"squares": self.optimiser.accumulators}
                )
        return attrs.evolve(self.model, weights=state["best"])

    def train_epoch(self, triples: EncodedTriples) -> NeuralModel:
        """Make one pass over `triples`, and return the mean of the last snapshots of the model.

        Averaging removes much of the noise of single batches (Polyak and Juditsky 1992).
        """
        rng = np.random.default_rng([self.settings.seed, self.epoch_count])
        remaining = list(shuffle_into_batches(triples, self.settings.batch, rng))
        snapshot_interval = max(1, len(remaining) // _SNAPSHOT_INTERVALS_PER_EPOCH)
        snapshots = range(0, len(remaining), snapshot_interval)[: self.settings.averaged]
        mean = {name: np.zeros_like(weight) for name, weight in self.model.weights.items()}
        while remaining:
            indices = remaining.pop()
            batch = triples.take(indices)
            _, gradients = self.model.compute_loss(
                batch, self.sample_noise(rng), self._sample_dropout_mask(batch, rng)
            )
            self.optimiser.update(gradients)
            if len(remaining) in snapshots:
                for name, weight in self.model.weights.items():
                    mean[name] += weight / len(snapshots)
        self.epoch_count += 1
        return attrs.evolve(self.model, weights=mean)

    def sample_noise(self, rng: np.random.Generator) -> NoiseSample | None:
        """Draw a stratified sample of noise words, which has less variance than i.i.d. draws."""
        count = self.settings.noise
        if not count:
            return None
        sampled = np.searchsorted(self._noise_cdf, (np.arange(count) + rng.random(count)) / count)
        words, counts = np.unique(sampled, return_counts=True)
        return NoiseSample(words, counts.astype(np.float32), self._log_expected_counts)

    def _sample_dropout_mask(
        self, batch: EncodedTriples, rng: np.random.Generator
    ) -> FloatArray | None:
        dropout = self.settings.dropout
        if not dropout:
            return None
        draws = rng.random((len(batch.response.tokens), self.settings.hidden), np.float32)
        return (draws >= dropout) * np.float32(1 / (1 - dropout))

    def _compute_fingerprint(self, *data: EncodedTriples) -> str:
        """Hash `data` and all settings except `epochs`, which a resumed run may increase."""
        settings = attrs.evolve(self.settings, epochs=0)
        digest = hashlib.sha256(repr((self.model.kind, self.model.size, settings)).encode())
        for triples in data:
            for part in (triples.context, triples.message, triples.response):
                digest.update(part.tokens.astype(np.int64).tobytes())
        return digest.hexdigest()

    def _load_checkpoint(self, checkpoint: PathLike, fingerprint: str) -> dict[str, Any]:
        state = storage.load_record(checkpoint, _CHECKPOINT_KIND, dict)
        if state.get("run") != fingerprint:
            message = "the checkpoint is for other data or settings; delete it or use another path"
            raise StoredFileError(message, Location(str(checkpoint)))
        self.epoch_count = state["epochs"]
        self.model.weights.update(state["weights"])
        self.optimiser.accumulators.update(state["squares"])
        return state


def prepare_checkpoint_path(directory: PathLike | None, kind: ModelKind) -> str | None:
    """Return the checkpoint path for `kind` in `directory`, creating the directory if needed."""
    if directory is None:
        return None
    try:
        os.makedirs(directory, exist_ok=True)
    except OSError as cause:
        raise EblError(
            f"cannot create the directory: {describe_os_error(cause)}", Location(str(directory))
        ) from None
    return os.path.join(directory, f"{kind}.checkpoint")


def shuffle_into_batches(
    triples: EncodedTriples, batch_size: int, rng: np.random.Generator
) -> Iterator[IntArray]:
    """Yield the indices of `triples` in random batches of `batch_size`."""
    order = rng.permutation(len(triples))
    for start in range(0, len(order), batch_size):
        yield order[start : start + batch_size]
