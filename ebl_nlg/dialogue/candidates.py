"""An encoded input, and a list of candidate responses with the features from their source."""

from collections.abc import Mapping, Sequence
from typing import Self

import attrs
import numpy as np

from ebl_nlg.dialogue.triples import extract_words, tokenise
from ebl_nlg.ranking.examples import get_last_two_turns
from ebl_nlg.ranking.sentences import EncodedSentences, FloatArray, Vocabulary

DEFAULT_CANDIDATE_COUNT = 1000
_MAX_TURN_WORDS = 200  # A longer turn is truncated from the start.


@attrs.frozen(eq=False)
class Query:
    context: EncodedSentences
    message: EncodedSentences
    spellings: Mapping[int, str]  # The message's tokens in their original case, by word id.

    @classmethod
    def from_turns(cls, turns: Sequence[str], vocabulary: Vocabulary) -> Self:
        texts = get_last_two_turns(turns)
        context, message = (
            vocabulary.encode([extract_words(text)[-_MAX_TURN_WORDS:]]) for text in texts
        )
        cased_tokens = tokenise(texts[1])[-_MAX_TURN_WORDS:]
        return cls(context, message, dict(zip(message[0].tolist(), cased_tokens, strict=False)))


@attrs.frozen(eq=False)
class CandidateList:
    sentences: EncodedSentences
    features: Mapping[str, FloatArray] = attrs.Factory(dict)
    texts: Sequence[str] | None = None  # None for generated words, which need detokenisation.
    # Each candidate's weight in the consensus, if the source has one.
    votes: FloatArray | None = None

    @classmethod
    def from_texts(
        cls, texts: Sequence[str], vocabulary: Vocabulary, features: Sequence[Mapping[str, float]]
    ) -> Self:
        """Encode `texts` from the caller. `features` has one mapping for each text."""
        names = sorted({name for row in features for name in row})
        columns = {name: np.array([row.get(name, 0.0) for row in features]) for name in names}
        return cls(vocabulary.encode(map(extract_words, texts)), columns, texts)
