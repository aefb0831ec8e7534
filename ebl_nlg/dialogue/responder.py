"""The response generator: a source of candidates, and a log-linear model that ranks them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, Self

import attrs
import numpy as np

from ebl_nlg.dialogue import search
from ebl_nlg.dialogue.candidates import DEFAULT_CANDIDATE_COUNT, CandidateList, Query
from ebl_nlg.dialogue.detokenisation import detokenise
from ebl_nlg.dialogue.phrase_decoder import PhraseDecoder
from ebl_nlg.dialogue.retrieval import Retriever, select_top_indices
from ebl_nlg.errors import EblError, InputError
from ebl_nlg.files import PathLike
from ebl_nlg.ranking import storage
from ebl_nlg.ranking.examples import Candidate, Scored, sort_candidates
from ebl_nlg.ranking.neural.model import NeuralModel
from ebl_nlg.ranking.neural.settings import MODEL_NAMES
from ebl_nlg.ranking.overlap import CMM_NAMES, NgramCounts
from ebl_nlg.ranking.sentences import FloatArray, Vocabulary
from ebl_nlg.ranking.trie import Trie
from ebl_nlg.text.letters import normalise_text

type Source = Literal["retrieval", "ir", "mt", "samples", "beam"]
type Systems = Mapping[str, Mapping[str, float]]  # Each system's weights, by its name.

DEFAULT_SYSTEM = "default"
SUPPLIED_SOURCE, NBEST_SOURCE = "offered", "n-best"
MAIN_MODEL = "DCGM-II"
CONSENSUS_NAMES = tuple(f"consensus {n}-grams" for n in (1, 2, 3, 4))

_FILE_KIND = "dialogue model"
_MAX_CANDIDATE_CHARACTERS = 500_000  # In one list. Bounds the memory that scoring uses.
_VOTE_INVERSE_TEMPERATURE = 2.0  # Converts scores to votes, for a source that has none.


@attrs.frozen(eq=False)
class Responder:
    """Create one with `train_responder` or `Responder.load`."""

    vocabulary: Vocabulary
    spellings: Mapping[str, str]
    neural: Mapping[str, NeuralModel]
    retriever: Retriever
    decoder: PhraseDecoder | None
    sources: Sequence[Source]  # The first is the default.
    systems: Mapping[str, Systems]  # By the source of the candidates.

    def respond(
        self,
        context: Sequence[str],
        *,
        n: int = 1,
        source: Source | None = None,
        candidate_count: int = DEFAULT_CANDIDATE_COUNT,
    ) -> list[Scored]:
        """Return the best `n` responses to the last turn of `context`."""
        source = self.resolve_source(source)
        query = Query.from_turns(context, self.vocabulary)
        return self._select_best(
            self.generate_candidates(source, query, candidate_count), query, source, n
        )

    def choose(
        self, context: Sequence[str], candidates: Sequence[Candidate | str], *, n: int = 1
    ) -> list[Scored]:
        """Return the best `n` of `candidates`: the caller's strings, or a Moses n-best list."""
        candidate_list = self.encode_candidates(candidates)
        has_tuned_weights = NBEST_SOURCE in self.systems and candidate_list.features
        query = Query.from_turns(context, self.vocabulary)
        return self._select_best(
            candidate_list, query, NBEST_SOURCE if has_tuned_weights else SUPPLIED_SOURCE, n
        )

    def resolve_source(self, source: Source | None) -> Source:
        if source is not None and source not in self.sources:
            raise EblError(f"this model was not tuned for {source}; train with --source {source}")
        return source or self.sources[0]

    def generate_candidates(self, source: Source, query: Query, count: int) -> CandidateList:
        if source in ("retrieval", "ir"):
            return self.retriever.generate_candidates(
                query, count, by_context=source == "retrieval"
            )
        if source == "mt" and self.decoder:
            return self.decoder.generate_candidates(query, count)
        generate = search.sample_responses if source == "samples" else search.run_beam_search
        words = self.retriever.select_likely_words(query, search.SHORTLIST_SIZE)
        return generate(self.neural[MAIN_MODEL], query, words, count)

    def encode_candidates(self, candidates: Sequence[Candidate | str]) -> CandidateList:
        ordered = sort_candidates(candidates)
        if sum(len(candidate.text) for candidate in ordered) > _MAX_CANDIDATE_CHARACTERS:
            raise InputError(
                f"the candidates exceed the limit of {_MAX_CANDIDATE_CHARACTERS:,} characters"
            )
        return CandidateList.from_texts(
            [c.text for c in ordered], self.vocabulary, [c.features for c in ordered]
        )

    def compute_features(
        self, candidate_list: CandidateList, query: Query, models: Collection[str]
    ) -> dict[str, FloatArray]:
        """Return a column for each feature, including the main model and those in `models`."""
        trie, ngram_counts = (
            Trie.from_sentences(candidate_list.sentences),
            NgramCounts(candidate_list.sentences),
        )
        columns = {"words": ngram_counts.lengths * 1.0, **candidate_list.features}
        columns |= zip(
            CMM_NAMES, ngram_counts.count_cmm_matches(query.context, query.message).T, strict=True
        )
        for name, model in self.neural.items():
            if name not in columns and (name in models or name == MAIN_MODEL):
                columns[name] = model.score(trie, query.context, query.message)
        votes = candidate_list.votes
        if votes is None:
            per_word = columns[MAIN_MODEL] / candidate_list.sentences.lengths
            votes = np.exp(_VOTE_INVERSE_TEMPERATURE * (per_word - per_word.max()))
        columns |= zip(
            CONSENSUS_NAMES, ngram_counts.compute_consensus(votes / votes.sum()).T, strict=True
        )
        return columns

    def get_text(self, candidate_list: CandidateList, index: int, query: Query) -> str:
        if candidate_list.texts is not None:
            return candidate_list.texts[index]
        known = self.vocabulary.words
        word_ids = candidate_list.sentences[index].tolist()
        words = [known[n] if n < len(known) else query.spellings[n] for n in word_ids]
        return detokenise(words, self.spellings)

    def _select_best(
        self, candidate_list: CandidateList, query: Query, source: str, n: int
    ) -> list[Scored]:
        if not len(candidate_list.sentences) or not candidate_list.sentences.tokens.any():
            return []
        weights = self.systems[source][DEFAULT_SYSTEM]
        columns = self.compute_features(candidate_list, query, weights)
        scores = compute_scores(columns, weights)
        best: dict[str, Scored] = {}
        for index in select_top_indices(scores, len(scores)).tolist():
            if len(best) == n:
                break
            values = {name: float(columns[name][index]) for name in weights if name in columns}
            text = self.get_text(candidate_list, index, query)
            best.setdefault(normalise_text(text), Scored(text, float(scores[index]), values))
        return list(best.values())

    def save(self, path: PathLike) -> None:
        record = {
            "vocabulary": self.vocabulary.to_record(),
            "spellings": list(self.spellings.items()),
            "neural": [model.to_record() for model in self.neural.values()],
            "retriever": self.retriever.to_record(),
            "decoder": self.decoder and self.decoder.to_record(),
            "sources": self.sources,
            "systems": self.systems,
        }
        storage.save_record(path, _FILE_KIND, record)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return storage.load_record(path, _FILE_KIND, cls._from_record)

    @classmethod
    def _from_record(cls, record: dict[str, Any]) -> Self:
        neural = {
            MODEL_NAMES[model["kind"]]: NeuralModel.from_record(model) for model in record["neural"]
        }
        responder = cls(
            Vocabulary.from_record(record["vocabulary"]),
            dict(record["spellings"]),
            neural,
            Retriever.from_record(record["retriever"], neural[MAIN_MODEL]),
            record["decoder"] and PhraseDecoder.from_record(record["decoder"]),
            record["sources"],
            record["systems"],
        )
        responder._validate()
        return responder

    def _validate(self) -> None:
        """Check the invariants and run a test input, so that a corrupt file fails at load time."""
        size = len(self.vocabulary)
        sizes = [model.size for model in self.neural.values()]
        sizes += [self.decoder.language_model.size] if self.decoder else []
        words = self.retriever.responses.tokens
        storage.require_consistent(
            max(sizes) <= size and storage.is_index_array(words, size), "vocabularies"
        )
        all_words = [*self.vocabulary.words, *self.spellings.values()]
        storage.require_consistent(all(isinstance(word, str) for word in all_words), "words")
        query = Query.from_turns(["?"], self.vocabulary)
        columns = self.compute_features(
            self.generate_candidates("retrieval", query, 2), query, self.neural
        )
        for source in (self.resolve_source(None), *self.sources, SUPPLIED_SOURCE, *self.systems):
            for system in (DEFAULT_SYSTEM, *self.systems[source]):
                compute_scores(columns, self.systems[source][system])
        if self.decoder:
            self.decoder.generate_candidates(query, 2)


def compute_scores(columns: Mapping[str, FloatArray], weights: Mapping[str, float]) -> FloatArray:
    """Return the weighted sum of `columns`. A missing feature counts as zero, as in Moses."""
    terms = (weight * columns[name] for name, weight in weights.items() if name in columns)
    return sum(terms, np.zeros(len(columns["words"])))
