"""The layers of the models. Each returns its output and a function for its backward pass."""

from collections.abc import Callable

import attrs
import numpy as np

from ebl_nlg.ranking.neural.settings import Activation
from ebl_nlg.ranking.sentences import EncodedSentences, FloatArray, IntArray, compute_offsets

type Weights = dict[str, FloatArray]


@attrs.frozen
class Gradients:
    """The gradient of one batch: dense `matrices`, and sparse `rows` of the embedding tables."""

    matrices: Weights = attrs.Factory(dict)
    rows: dict[str, list[tuple[IntArray, FloatArray]]] = attrs.Factory(dict)

    def add(self, name: str, gradient: FloatArray) -> None:
        self.matrices[name] = self.matrices[name] + gradient if name in self.matrices else gradient

    def add_rows(self, name: str, rows: IntArray, gradient: FloatArray) -> None:
        self.rows.setdefault(name, []).append((rows, gradient))


type Backprop = Callable[[FloatArray, Gradients], FloatArray]


def apply_activation(values: FloatArray, activation: Activation) -> FloatArray:
    """Apply `activation` to `values` in place. The sigmoid uses tanh, which cannot overflow."""
    if activation == "tanh":
        return np.tanh(values, out=values)
    values *= 0.5
    np.tanh(values, out=values)
    values *= 0.5
    values += 0.5
    return values


def compute_activation_derivative(output: FloatArray, activation: Activation) -> FloatArray:
    """Return the derivative of `activation`, given its `output`."""
    square = output * output
    return np.subtract(1 if activation == "tanh" else output, square, out=square)


def apply_dense_layer(
    weights: Weights, name: str, inputs: FloatArray, activation: Activation
) -> tuple[FloatArray, Backprop]:
    output = apply_activation(inputs @ weights[name] + weights[f"{name} bias"], activation)

    def backprop(d_output: FloatArray, gradients: Gradients) -> FloatArray:
        d_sum = d_output * compute_activation_derivative(output, activation)
        gradients.add(name, inputs.T @ d_sum)
        gradients.add(f"{name} bias", d_sum.sum(axis=0))
        d_inputs: FloatArray = d_sum @ weights[name].T
        return d_inputs

    return output, backprop


def embed_bag_of_words(
    weights: Weights, sentences: EncodedSentences
) -> tuple[FloatArray, Callable[[FloatArray, Gradients], None]]:
    """Sum the encoder's own embeddings over each sentence."""

    def backprop(d_output: FloatArray, gradients: Gradients) -> None:
        gradients.add_rows("bag", sentences.tokens, d_output[sentences.segment_ids])

    return sentences.sum_by_sentence(weights["bag"].take(sentences.tokens, 0)), backprop


@attrs.frozen(eq=False)
class PackedBatch:
    """A batch ordered by time step, then by descending length, so that no step computes padding."""

    order: IntArray  # Sentence indices, longest first.
    steps: list[int]  # The first row of each time step, then the total row count.
    token_indices: IntArray  # For each row, the index of its token in the batch.
    last_rows: IntArray  # For each sentence, its last row.

    @classmethod
    def from_sentences(cls, sentences: EncodedSentences) -> PackedBatch:
        lengths = sentences.lengths
        order = np.argsort(-lengths, kind="stable")
        times, ranks = np.nonzero(np.arange(lengths.max())[:, None] < lengths[order])
        steps = compute_offsets(np.bincount(times))
        token_indices = sentences.offsets[order][ranks] + times
        return cls(order, steps.tolist(), token_indices, steps[lengths - 1] + np.argsort(order))


def apply_recurrent_layer(
    weights: Weights,
    sentences: EncodedSentences,
    packed: PackedBatch,
    start: tuple[FloatArray, FloatArray],
    activation: Activation,
) -> tuple[FloatArray, Callable[[FloatArray, Gradients], tuple[FloatArray, FloatArray]]]:
    """Return the state that predicts each token of `sentences`, in the order of `packed`.

    `start` holds each sentence's initial state, and the vector that is added at each of its steps.
    """
    initial, context_vectors = (part[packed.order] for part in start)
    words = sentences.tokens[packed.token_indices - 1]
    states = weights["input"][words]
    steps = list(zip(packed.steps, packed.steps[1:], strict=False))
    previous_states = []
    previous = initial
    for begin, stop in steps:
        previous_states.append(previous[: stop - begin])
        previous = states[begin:stop]
        previous += context_vectors[: stop - begin]
        previous += previous_states[-1] @ weights["recurrent"]
        apply_activation(previous, activation)

    def backprop(d_states: FloatArray, gradients: Gradients) -> tuple[FloatArray, FloatArray]:
        d_sums = compute_activation_derivative(states, activation)
        transposed = np.ascontiguousarray(weights["recurrent"].T)
        d_context_vectors = np.zeros_like(context_vectors)
        d_previous = d_context_vectors[:0]
        for begin, stop in reversed(steps):
            d_states[begin : begin + len(d_previous)] += d_previous
            d_sum = d_sums[begin:stop]
            d_sum *= d_states[begin:stop]
            d_context_vectors[: stop - begin] += d_sum
            d_previous = d_sum @ transposed
        gradients.add("recurrent", np.concatenate(previous_states).T @ d_sums)
        gradients.add_rows("input", words, d_sums)
        inverse_order = np.argsort(packed.order)
        return d_previous[inverse_order], d_context_vectors[inverse_order]

    return states, backprop
