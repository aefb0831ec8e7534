"""The cosine similarity of an input to each training triple, in a DCGM encoder's space.

BM25 finds turns that share rare words. The encoder also finds turns that have different words but
get similar responses.
"""

from typing import Any, Self

import attrs
import numpy as np

from ebl_nlg.ranking.neural.model import NeuralModel
from ebl_nlg.ranking.sentences import EncodedSentences, EncodedTriples, FloatArray

_COMPONENT_COUNT = 64  # Principal components to keep.
_BATCH_SIZE = 5000


@attrs.frozen(eq=False)
class NeighbourIndex:
    model: NeuralModel
    mean: FloatArray
    axes: FloatArray
    points: FloatArray  # A unit vector for each training triple.

    @classmethod
    def train(cls, model: NeuralModel, triples: EncodedTriples) -> Self:
        batches = triples.iter_batches(_BATCH_SIZE)
        vectors = np.vstack(
            [_encode_inputs(model, batch.context, batch.message) for batch in batches]
        )
        mean = vectors.mean(axis=0)
        vectors -= mean
        axes = np.ascontiguousarray(
            np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -_COMPONENT_COUNT:]
        )
        # Round to the file's precision now, so that saving and loading changes no response.
        return cls(
            model, mean, axes, _normalise_rows(vectors @ axes).astype(np.float16).astype(np.float32)
        )

    def compute_cosines(self, context: EncodedSentences, message: EncodedSentences) -> FloatArray:
        [point] = _normalise_rows(
            (_encode_inputs(self.model, context, message) - self.mean) @ self.axes
        )
        cosines: FloatArray = self.points @ point
        return cosines

    def to_record(self) -> dict[str, Any]:
        return {"mean": self.mean, "axes": self.axes, "points": self.points.astype(np.float16)}

    @classmethod
    def from_record(cls, record: dict[str, Any], model: NeuralModel) -> Self:
        return cls(model, record["mean"], record["axes"], record["points"].astype(np.float32))


def _encode_inputs(
    model: NeuralModel, context: EncodedSentences, message: EncodedSentences
) -> FloatArray:
    (_, vectors), _ = model.encode(context, message)
    return vectors


def _normalise_rows(rows: FloatArray) -> FloatArray:
    unit_rows: FloatArray = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return unit_rows
