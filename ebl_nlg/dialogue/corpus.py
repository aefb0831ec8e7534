"""The training data of a response generator."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from ebl_nlg.dialogue.triples import (
    Triple,
    TurnEncoder,
    extract_triples,
    has_frequent_bigram,
    sample_triples,
)
from ebl_nlg.errors import InputError
from ebl_nlg.files import PathLike
from ebl_nlg.ranking.neural.model import NeuralModel
from ebl_nlg.ranking.neural.settings import ModelKind, NeuralSettings
from ebl_nlg.ranking.neural.training import NeuralTrainer, ProgressCallback, prepare_checkpoint_path
from ebl_nlg.ranking.sentences import EncodedTriples

_EARLY_STOPPING_TRIPLE_COUNT = 1000


@attrs.frozen(eq=False)
class Corpus:
    encoder: TurnEncoder
    triples: list[Triple]
    encoded: EncodedTriples

    @classmethod
    def from_dialogues(
        cls, dialogues: Sequence[Sequence[str]], *, frequent_bigram: bool = False
    ) -> Self:
        encoder = TurnEncoder(dialogues)
        triples = extract_triples(dialogues, include_openings=True)
        encoded = encoder.encode(triples)
        if triples and frequent_bigram:
            turns = encoder.encode_turns([turn for turns in dialogues for turn in turns])
            selected_indices = np.flatnonzero(has_frequent_bigram(encoded, turns))
            triples, encoded = (
                [triples[index] for index in selected_indices],
                encoded.take(selected_indices),
            )
        if not triples:
            filter_note = " after the filter on frequent bigrams" if frequent_bigram else ""
            raise InputError(f"there is no message with a response to learn from{filter_note}")
        return cls(encoder, triples, encoded)

    def train_neural_model(
        self,
        kind: ModelKind,
        tuning: Sequence[Triple],
        settings: NeuralSettings,
        progress: ProgressCallback,
        checkpoints: PathLike | None,
    ) -> NeuralModel:
        trainer = NeuralTrainer(
            kind, self.encoded.response, self.encoder.vocabulary.repeated_count, settings
        )
        validation = self.encoder.encode(sample_triples(tuning, _EARLY_STOPPING_TRIPLE_COUNT))
        return trainer.fit(
            self.encoded, validation, progress, prepare_checkpoint_path(checkpoints, kind)
        )
