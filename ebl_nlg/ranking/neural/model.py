"""The decoder that RLM, RLMT, DCGM-I and DCGM-II share (Sordoni et al. 2015, sections 3 and 4)."""

from itertools import pairwise
from typing import Any, Self

import attrs
import numpy as np

from ebl_nlg.ranking.neural import losses
from ebl_nlg.ranking.neural.encoders import EncoderOutput, encode_context
from ebl_nlg.ranking.neural.layers import (
    Gradients,
    PackedBatch,
    Weights,
    apply_activation,
    apply_recurrent_layer,
)
from ebl_nlg.ranking.neural.settings import Activation, ModelKind, NeuralSettings
from ebl_nlg.ranking.sentences import (
    END,
    UNKNOWN,
    EncodedSentences,
    EncodedTriples,
    FloatArray,
    IntArray,
)
from ebl_nlg.ranking.storage import require_consistent
from ebl_nlg.ranking.trie import Trie

_SOFTMAX_BLOCK_ROWS = 256  # Bounds the memory of a block of logits.
_PERPLEXITY_BATCH_SIZE = 200


@attrs.frozen(eq=False)
class NeuralModel:
    kind: ModelKind
    activation: Activation
    weights: Weights
    self_normalised: bool  # True after NCE, whose logits approximate log probabilities.

    @classmethod
    def initialise(cls, kind: ModelKind, frequencies: FloatArray, settings: NeuralSettings) -> Self:
        """Return an untrained model that predicts each word with its value in `frequencies`."""
        rng = np.random.default_rng(settings.seed)
        size, hidden = len(frequencies), settings.hidden
        shapes = {"input": (size, hidden), "output": (size, hidden)}
        weights = {"output bias": np.log(frequencies)}
        if kind in ("dcgm1", "dcgm2"):
            embedding, *inner_widths = settings.encoder
            shapes["bag"] = (size, embedding)
            widths = [embedding * (2 if kind == "dcgm2" else 1), *inner_widths, hidden]
            for layer_index, shape in enumerate(pairwise(widths)):
                shapes[f"encoder {layer_index}"] = shape
                weights[f"encoder {layer_index} bias"] = np.zeros(shape[1])
        weights |= {name: rng.normal(0, settings.deviation, s) for name, s in shapes.items()}
        orthogonal, _ = np.linalg.qr(rng.normal(size=(hidden, hidden)))
        weights["recurrent"] = orthogonal * settings.recurrent_scale
        weights = {name: np.ascontiguousarray(w, np.float32) for name, w in weights.items()}
        return cls(kind, settings.activation, weights, self_normalised=settings.noise > 0)

    @property
    def size(self) -> int:
        return len(self.weights["input"])

    def encode(self, context: EncodedSentences, message: EncodedSentences) -> EncoderOutput:
        turns = context.limit_vocabulary(self.size), message.limit_vocabulary(self.size)
        return encode_context(self.kind, self.weights, turns, self.activation)

    def embed_inputs(self, words: IntArray, context_vectors: FloatArray) -> FloatArray:
        """Return the input of a step: the embeddings of `words` plus `context_vectors`."""
        inputs = self.weights["input"].take(words, 0)
        inputs += context_vectors
        return inputs

    def advance(self, inputs: FloatArray, previous: FloatArray) -> FloatArray:
        """Compute the states after `previous`, overwriting `inputs`."""
        inputs += previous.dot(self.weights["recurrent"])
        return apply_activation(inputs, self.activation)

    def score(self, trie: Trie, context: EncodedSentences, message: EncodedSentences) -> FloatArray:
        """Return the log probability of each sentence of `trie` as the response."""
        (initial, context_vectors), _ = self.encode(context, message)
        words = np.where(trie.words < self.size, trie.words, UNKNOWN)
        states = self.embed_inputs(words, context_vectors)
        self.advance(states[:1], initial)
        for start, stop in pairwise(trie.level_ends):
            self.advance(states[start:stop], states.take(trie.parents[start:stop], 0))
        edge_scores = losses.compute_word_logits(self.weights, states.take(trie.parents, 0), words)
        end_scores = (states @ self.weights["output"][END] + self.weights["output bias"][END])[
            trie.leaves
        ]
        if not self.self_normalised:
            normalisers = self._compute_log_normalisers(states)
            edge_scores -= normalisers[trie.parents]
            end_scores -= normalisers[trie.leaves]
        edge_scores[0] = 0
        scores: FloatArray = edge_scores.take(trie.paths).sum(axis=0) + end_scores
        return scores

    def compute_perplexity(self, triples: EncodedTriples) -> float:
        """Return the perplexity of the responses, always under the full softmax."""
        total = 0.0
        for batch in triples.iter_batches(_PERPLEXITY_BATCH_SIZE):
            start, _ = self.encode(batch.context, batch.message)
            responses = batch.response.limit_vocabulary(self.size)
            packed = PackedBatch.from_sentences(responses)
            states, _ = apply_recurrent_layer(
                self.weights, responses, packed, start, self.activation
            )
            scores = losses.compute_word_logits(
                self.weights, states, responses.tokens[packed.token_indices]
            )
            total += float((self._compute_log_normalisers(states) - scores).sum())
        return float(np.exp(total / len(triples.response.tokens)))

    def compute_loss(
        self,
        batch: EncodedTriples,
        noise: losses.NoiseSample | None,
        dropout_mask: FloatArray | None = None,
    ) -> tuple[float, Gradients]:
        """Return the loss and gradient of `batch`: NCE with `noise`, or else the full softmax.

        `dropout_mask` multiplies the states that enter the output layer.
        """
        gradients = Gradients()
        start, backprop_start = self.encode(batch.context, batch.message)
        responses = batch.response.limit_vocabulary(self.size)
        packed = PackedBatch.from_sentences(responses)
        states, backprop = apply_recurrent_layer(
            self.weights, responses, packed, start, self.activation
        )
        targets = responses.tokens[packed.token_indices]
        output_states = states if dropout_mask is None else states * dropout_mask
        if noise is None:
            loss, d_states = losses.compute_softmax_loss(
                self.weights, output_states, targets, gradients
            )
        else:
            loss, d_states = losses.compute_nce_loss(
                self.weights, output_states, targets, noise, gradients
            )
        if dropout_mask is not None:
            d_states *= dropout_mask
        backprop_start(backprop(d_states, gradients), gradients)
        return loss, gradients

    def _compute_log_normalisers(self, states: FloatArray) -> FloatArray:
        blocks = (
            states[i : i + _SOFTMAX_BLOCK_ROWS] for i in range(0, len(states), _SOFTMAX_BLOCK_ROWS)
        )
        return np.concatenate(
            [losses.apply_softmax(losses.compute_logits(self.weights, b)) for b in blocks]
        )

    def to_record(self) -> dict[str, Any]:
        return attrs.asdict(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        model = cls(**record)
        tables = [model.weights.get(name) for name in ("output", "output bias", "bag")]
        require_consistent(
            all(t is None or len(t) == model.size for t in tables), "embedding tables"
        )
        require_consistent(all(w.dtype == np.float32 for w in model.weights.values()), "weights")
        return model
