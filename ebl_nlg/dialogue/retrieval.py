"""Retrieval: the responses of the training triples that are most similar to the input."""

from collections.abc import Sequence
from typing import Any, Self

import attrs
import bm25s
import numpy as np

from ebl_nlg.dialogue.candidates import CandidateList, Query
from ebl_nlg.dialogue.corpus import Corpus
from ebl_nlg.dialogue.neighbours import NeighbourIndex
from ebl_nlg.ranking.neural.model import NeuralModel
from ebl_nlg.ranking.sentences import EncodedSentences, FloatArray, IntArray
from ebl_nlg.ranking.storage import is_index_array, is_offset_array, require_consistent

_OVERSAMPLING_FACTOR = 3  # Triples retrieved per candidate, since many share a response.
_COSINE_WEIGHT = 40.0  # Relative to BM25.
# A triple's vote depends on its rank, because the scale of scores varies with the input.
_VOTE_RANK_OFFSET = 10.0
_VOTE_EXPONENT = 1.3


class BM25Index:
    """A bm25s index over word ids. Its arrays are stored in the model file."""

    def __init__(self, arrays: dict[str, Any]) -> None:
        self.arrays = arrays
        self._engine = bm25s.BM25()
        self._engine.scores = arrays
        self._engine.nonoccurrence_array = None

    @classmethod
    def from_sentences(cls, sentences: EncodedSentences, vocabulary_size: int) -> Self:
        documents = [sentences[index].tolist() for index in range(len(sentences))]
        words = list(range(vocabulary_size))
        return cls(bm25s.BM25().build_index_from_ids(words, documents, show_progress=False))

    @classmethod
    def from_record(cls, arrays: dict[str, Any], document_count: int) -> Self:
        entry_count = len(arrays["data"])
        is_complete = len(arrays["indices"]) == entry_count and is_offset_array(
            arrays["indptr"], entry_count
        )
        matches_documents = arrays["num_docs"] == document_count and is_index_array(
            arrays["indices"], document_count
        )
        require_consistent(is_complete and matches_documents, "BM25 tables")
        return cls(arrays)

    def compute_scores(self, words: IntArray) -> FloatArray:
        known = words[words < len(self.arrays["indptr"]) - 1]
        scores: FloatArray = self._engine.get_scores_from_ids(known)
        return scores


def select_top_indices(scores: FloatArray, count: int) -> IntArray:
    """Return the indices of the `count` highest `scores`, best first. Ties keep their order."""
    indices = np.arange(len(scores))
    if count < len(scores):
        indices = np.flatnonzero(scores >= -np.partition(-scores, count - 1)[count - 1])
    return indices[np.argsort(-scores[indices], kind="stable")[:count]]


@attrs.frozen(eq=False)
class Retriever:
    contexts: BM25Index
    messages: BM25Index
    neighbours: NeighbourIndex
    response_ids: IntArray  # For each training triple, the index of its response.
    responses: EncodedSentences
    texts: Sequence[str]

    @classmethod
    def train(cls, corpus: Corpus, model: NeuralModel) -> Self:
        encoded = corpus.encoded.response
        first_index_by_response: dict[bytes, int] = {}
        firsts = [
            first_index_by_response.setdefault(encoded[i].tobytes(), i) for i in range(len(encoded))
        ]
        distinct, response_ids = np.unique(firsts, return_inverse=True)
        size = len(corpus.encoder.vocabulary)
        contexts, messages = (
            BM25Index.from_sentences(t, size)
            for t in (corpus.encoded.context, corpus.encoded.message)
        )
        texts = [corpus.triples[first].response for first in distinct]
        neighbours = NeighbourIndex.train(model, corpus.encoded)
        return cls(contexts, messages, neighbours, response_ids, encoded.take(distinct), texts)

    def generate_candidates(self, query: Query, count: int, *, by_context: bool) -> CandidateList:
        """Return up to `count` distinct responses, best first.

        Without `by_context`, retrieve by the message alone, as the paper does.
        """
        scores = self.messages.compute_scores(query.message[0])
        columns = {"BM25": scores}
        if by_context:
            columns["BM25 of the context"] = self.contexts.compute_scores(query.context[0])
            columns["cosine"] = self.neighbours.compute_cosines(query.context, query.message)
            scores = scores + columns["BM25 of the context"] + _COSINE_WEIGHT * columns["cosine"]
        retrieved = select_top_indices(scores, _OVERSAMPLING_FACTOR * count)
        _, firsts, group_ids = np.unique(
            self.response_ids[retrieved], return_index=True, return_inverse=True
        )
        votes = np.bincount(
            group_ids, (_VOTE_RANK_OFFSET + np.arange(len(retrieved))) ** -_VOTE_EXPONENT
        )
        selected = np.argsort(firsts)[:count]
        triples = retrieved[firsts[selected]]
        response_ids = self.response_ids[triples]
        return CandidateList(
            self.responses.take(response_ids),
            {name: column[triples] for name, column in columns.items()},
            [self.texts[response_id] for response_id in response_ids.tolist()],
            votes[selected].astype(np.float64),
        )

    def select_likely_words(self, query: Query, count: int) -> IntArray:
        """Return the `count` words with the most votes in the responses retrieved for `query`."""
        candidate_list = self.generate_candidates(query, count, by_context=True)
        assert candidate_list.votes is not None
        words = candidate_list.sentences
        votes = np.bincount(words.tokens, candidate_list.votes[words.segment_ids])
        return select_top_indices(votes.astype(np.float64), count)

    def to_record(self) -> dict[str, Any]:
        indexes = {"contexts": self.contexts.arrays, "messages": self.messages.arrays}
        return indexes | {
            "neighbours": self.neighbours.to_record(),
            "answers": self.response_ids,
            "responses": attrs.asdict(self.responses),
            "texts": self.texts,
        }

    @classmethod
    def from_record(cls, record: dict[str, Any], model: NeuralModel) -> Self:
        response_ids, texts = record["answers"], record["texts"]
        contexts, messages = (
            BM25Index.from_record(record[n], len(response_ids)) for n in ("contexts", "messages")
        )
        neighbours = NeighbourIndex.from_record(record["neighbours"], model)
        responses = EncodedSentences(**record["responses"])
        require_consistent(
            is_index_array(response_ids, len(texts))
            and len(neighbours.points) == len(response_ids),
            "triples",
        )
        require_consistent(
            len(texts) == len(responses) and all(isinstance(t, str) for t in texts), "texts"
        )
        require_consistent(is_offset_array(responses.offsets, len(responses.tokens)), "responses")
        return cls(contexts, messages, neighbours, response_ids, responses, texts)
