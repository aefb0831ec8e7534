"""The architecture and training hyperparameters of a neural model."""

from typing import Literal

import attrs

type ModelKind = Literal["rlm", "rlmt", "dcgm1", "dcgm2"]
type Activation = Literal["sigmoid", "tanh"]

MODEL_NAMES: dict[ModelKind, str] = {
    "rlm": "RLM",
    "rlmt": "RLMT",
    "dcgm1": "DCGM-I",
    "dcgm2": "DCGM-II",
}


@attrs.frozen(kw_only=True)
class NeuralSettings:
    """The defaults suit a few million words on one core."""

    hidden: int = 256
    encoder: tuple[int, ...] = (64,)  # Layer widths, except the last, which is `hidden`.
    activation: Activation = "tanh"
    max_words: int = 20_000
    noise: int = 400  # NCE noise words per batch; 0 trains with the full softmax.
    rate: float = 0.12
    matrix_rate: float = 0.01  # The learning rate of dense weights; `rate` is for embeddings.
    batch: int = 50
    clip: float = 3.0
    deviation: float = 0.02
    recurrent_scale: float = 0.9
    dropout: float = 0.0
    averaged: int = 10  # The model is the mean of this many snapshots, 1/20 epoch apart.
    epochs: int = 6
    patience: int = 1  # Stop after this many consecutive epochs without a lower held-out loss.
    seed: int = 0


PAPER = NeuralSettings(
    hidden=512,
    encoder=(512, 256),
    activation="sigmoid",
    max_words=50_000,
    noise=500,
    rate=0.1,
    matrix_rate=0.1,
    batch=100,
    clip=10.0,
    averaged=1,
    deviation=0.01,
    recurrent_scale=0.01,
    epochs=50,
)
