"""Context encoders. Each gives the decoder an initial state, or a vector to add at every step.

RLM gives zeros. RLMT runs the decoder's own recurrence over the context and the message. DCGM-I
encodes one bag of the words of both turns; DCGM-II concatenates a bag for each turn.
"""

from collections.abc import Callable

import numpy as np

from ebl_nlg.ranking.neural.layers import (
    Backprop,
    Gradients,
    PackedBatch,
    Weights,
    apply_dense_layer,
    apply_recurrent_layer,
    embed_bag_of_words,
)
from ebl_nlg.ranking.neural.settings import Activation, ModelKind
from ebl_nlg.ranking.sentences import EncodedSentences, FloatArray

type DecoderState = tuple[FloatArray, FloatArray]
type EncoderOutput = tuple[DecoderState, Callable[[DecoderState, Gradients], None]]


def encode_context(
    kind: ModelKind,
    weights: Weights,
    turns: tuple[EncodedSentences, EncodedSentences],
    activation: Activation,
) -> EncoderOutput:
    """Return the decoder's initial state for each (context, message), and the backward pass."""
    recurrent = weights["recurrent"]
    zeros = np.zeros((len(turns[0]), len(recurrent)), recurrent.dtype)
    encoded: EncoderOutput = (zeros, zeros), lambda d_start, gradients: None
    if kind == "rlmt":
        for turn in turns:
            encoded = _encode_recurrently(weights, turn, encoded, activation)
    elif kind != "rlm":
        encoded = _encode_feed_forward(weights, turns, zeros, kind == "dcgm2", activation)
    return encoded


def _encode_recurrently(
    weights: Weights, turn: EncodedSentences, previous: EncoderOutput, activation: Activation
) -> EncoderOutput:
    start, backprop_previous = previous
    packed = PackedBatch.from_sentences(turn)
    states, backprop_turn = apply_recurrent_layer(weights, turn, packed, start, activation)

    def backprop(d_start: DecoderState, gradients: Gradients) -> None:
        d_states = np.zeros_like(states)
        d_states[packed.last_rows] = d_start[0]
        backprop_previous(backprop_turn(d_states, gradients), gradients)

    return (states[packed.last_rows], start[1]), backprop


def _encode_feed_forward(
    weights: Weights,
    turns: tuple[EncodedSentences, EncodedSentences],
    zeros: FloatArray,
    concatenates: bool,
    activation: Activation,
) -> EncoderOutput:
    context, backprop_context = embed_bag_of_words(weights, turns[0])
    message, backprop_message = embed_bag_of_words(weights, turns[1])
    vector = np.concatenate([context, message], axis=1) if concatenates else context + message
    backprops: list[Backprop] = []
    while (name := f"encoder {len(backprops)}") in weights:
        vector, backprop_layer = apply_dense_layer(weights, name, vector, activation)
        backprops.append(backprop_layer)

    def backprop(d_start: DecoderState, gradients: Gradients) -> None:
        d_vector = d_start[1]
        for backprop_layer in reversed(backprops):
            d_vector = backprop_layer(d_vector, gradients)
        halves = np.hsplit(d_vector, 2) if concatenates else [d_vector, d_vector]
        backprop_context(halves[0], gradients)
        backprop_message(halves[1], gradients)

    return (zeros, vector), backprop
