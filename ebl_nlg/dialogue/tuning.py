"""Tuning for BLEU: the weights of each system, and those of the phrase decoder.

Minimum risk training sets all the weights. MERT's line search then adjusts the length weight, for
which a list's expectation and its top candidate differ most.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

import attrs
import numpy as np

from ebl_nlg.dialogue.candidates import CandidateList, Query
from ebl_nlg.dialogue.phrase_decoder import DECODER_FEATURES, PhraseDecoder
from ebl_nlg.dialogue.responder import CONSENSUS_NAMES, DEFAULT_SYSTEM, MAIN_MODEL, Responder
from ebl_nlg.ranking.mert import NBestBatch, run_line_search
from ebl_nlg.ranking.neural.settings import MODEL_NAMES
from ebl_nlg.ranking.overlap import CMM_NAMES, NgramCounts, compute_bleu
from ebl_nlg.ranking.risk import minimise_risk
from ebl_nlg.ranking.sentences import EncodedSentences, FloatArray, compute_offsets

_SMOOTHING = 0.1  # Keeps BLEU above zero, and so tunable, where no 4-gram matches.
_DECODER_ROUNDS = 3
_DECODER_INPUT_COUNT = 300
_DECODER_CANDIDATE_COUNT = 300
_INITIAL_CONSENSUS_WEIGHTS = dict.fromkeys(CONSENSUS_NAMES, 8.0) | {"words": -2.0}


@attrs.frozen(eq=False)
class TuningExample:
    query: Query
    reference: EncodedSentences


@attrs.frozen(eq=False)
class TuningLists:
    """Candidate lists with every feature. Each system is tuned on a subset of the columns."""

    names: list[str]
    source_features: list[str]  # The features that the candidates' source supplied.
    batch: NBestBatch

    @classmethod
    def from_candidates(
        cls,
        responder: Responder,
        candidate_lists: Iterable[tuple[TuningExample, CandidateList]],
        models: Collection[str],
    ) -> TuningLists | None:
        tables, statistics = [], []
        source_features: dict[str, FloatArray] = {}
        for example, candidate_list in candidate_lists:
            if len(candidate_list.sentences):
                tables.append(responder.compute_features(candidate_list, example.query, models))
                statistics.append(_compute_statistics(example, candidate_list))
                source_features |= candidate_list.features
        names = list(dict.fromkeys(name for table in tables for name in table))
        rows = [_build_matrix(table, names) for table in tables]
        return cls(names, list(source_features), _build_batch(rows, statistics)) if rows else None

    def tune_weights(
        self, names: Iterable[str], initial_weights: Mapping[str, float]
    ) -> dict[str, float]:
        names = list(dict.fromkeys([*names, "words"]))
        features = self.batch.features[:, [self.names.index(name) for name in names]]
        weights = np.array([initial_weights.get(name, 0.0) for name in names])
        batch = attrs.evolve(self.batch, features=np.ascontiguousarray(features))
        return dict(zip(names, _fit_weights(batch, weights, names).tolist(), strict=True))

    def tune_single_model(self, name: str) -> dict[str, float]:
        return self.tune_weights([name], {name: 1.0, "words": 1.0})

    def tune_supplied_system(self) -> dict[str, dict[str, float]]:
        """Tune the system for a caller's strings, which uses no features from a source."""
        return {
            DEFAULT_SYSTEM: self.tune_weights(
                [MAIN_MODEL, *CMM_NAMES], self.tune_single_model(MAIN_MODEL)
            )
        }

    def tune_default_system(self) -> dict[str, dict[str, float]]:
        initial_weights = self.tune_weights(CONSENSUS_NAMES, _INITIAL_CONSENSUS_WEIGHTS)
        return {
            DEFAULT_SYSTEM: self.tune_weights(
                [*self.source_features, MAIN_MODEL, *CMM_NAMES, *CONSENSUS_NAMES], initial_weights
            )
        }

    def tune_paper_systems(self, base: Mapping[str, float]) -> dict[str, dict[str, float]]:
        """Tune the rows of the paper's table. A system with CMM starts from the one without."""
        systems = {"base": self.tune_weights(self.source_features, base)}
        systems["CMM"] = self.tune_weights(
            CMM_NAMES, dict.fromkeys(CMM_NAMES, 1.0) | {"words": -1.0}
        )
        systems["base + CMM"] = self.tune_weights(
            [*self.source_features, *CMM_NAMES], systems["base"]
        )
        models = [title for title in MODEL_NAMES.values() if title in self.names]
        for name in models:
            systems[name] = self.tune_single_model(name)
        for name in models:
            if name.startswith("DCGM"):
                systems[f"{name} + CMM"] = self.tune_weights([name, *CMM_NAMES], systems[name])
        return systems


def tune_decoder(decoder: PhraseDecoder, examples: Sequence[TuningExample]) -> PhraseDecoder:
    """Alternate decoding and tuning on all lists so far. Return the best round's decoder."""
    examples = examples[:_DECODER_INPUT_COUNT]
    rounds: list[list[tuple[FloatArray, FloatArray]]] = []
    attempts = []
    while True:
        candidate_lists = [
            decoder.generate_candidates(example.query, _DECODER_CANDIDATE_COUNT)
            for example in examples
        ]
        matrices = [
            _build_matrix(candidate_list.features, DECODER_FEATURES)
            for candidate_list in candidate_lists
        ]
        statistics = list(map(_compute_statistics, examples, candidate_lists, strict=True))
        attempts.append(
            (
                float(_compute_smoothed_bleu(np.sum([rows[0] for rows in statistics], axis=0))),
                decoder,
            )
        )
        if len(attempts) == _DECODER_ROUNDS:
            return max(attempts, key=lambda attempt: attempt[0])[1]
        rounds.append(list(zip(matrices, statistics, strict=True)))
        merged = [
            [np.vstack(part) for part in zip(*per_round, strict=True)]
            for per_round in zip(*rounds, strict=True)
        ]
        batch = _build_batch(*zip(*merged, strict=True))
        weights = _fit_weights(batch, decoder.weights, DECODER_FEATURES)
        decoder = attrs.evolve(decoder, weights=weights)


def _fit_weights(
    batch: NBestBatch, initial_weights: FloatArray, names: Sequence[str]
) -> FloatArray:
    risk_weights = minimise_risk(batch, initial_weights, _compute_smoothed_bleu)
    length_axis = (np.array(names) == "words") * 1.0
    attempts = [initial_weights, risk_weights]
    for direction in (length_axis, -length_axis):
        step, _ = run_line_search(batch, risk_weights, direction, _compute_smoothed_bleu)
        attempts.append(risk_weights + step * direction)
    return max(
        attempts,
        key=lambda weights: float(
            _compute_smoothed_bleu(batch.select_statistics(weights).sum(axis=0))
        ),
    )


def _compute_smoothed_bleu(statistics: FloatArray) -> FloatArray:
    return compute_bleu(statistics, _SMOOTHING)


def _compute_statistics(example: TuningExample, candidate_list: CandidateList) -> FloatArray:
    return (
        NgramCounts(candidate_list.sentences)
        .compute_bleu_statistics(example.reference)
        .astype(np.float32)
    )


def _build_matrix(columns: Mapping[str, FloatArray], names: Sequence[str]) -> FloatArray:
    zeros = np.zeros(len(columns["words"]))
    return np.column_stack([columns.get(name, zeros) for name in names])


def _build_batch(features: Sequence[FloatArray], statistics: Sequence[FloatArray]) -> NBestBatch:
    offsets = compute_offsets([len(rows) for rows in features])
    return NBestBatch(np.vstack(features), np.vstack(statistics), offsets)
