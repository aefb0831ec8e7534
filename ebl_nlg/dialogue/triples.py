"""Triples of context, message and response, as text and as word ids."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from ebl_nlg.ranking.sentences import (
    END,
    BoolArray,
    EncodedSentences,
    EncodedTriples,
    IntArray,
    Vocabulary,
)
from ebl_nlg.text.letters import normalise_text

_BIGRAM_COUNT_THRESHOLD = 3  # A frequent bigram occurs more often than this.
_TOKENIZER = Tokenizer13a()


class Triple(NamedTuple):
    context: str
    message: str
    response: str


def tokenise(text: str) -> list[str]:
    """Tokenise `text` as BLEU does, in NFC and preserving case. Both apostrophes become `'`."""
    return str(_TOKENIZER(normalise_text(text).replace("’", "'"))).split()


def extract_words(text: str) -> list[str]:
    return tokenise(text.lower())


def extract_triples(
    dialogues: Iterable[Sequence[str]], *, include_openings: bool = False
) -> list[Triple]:
    """Return a triple for each turn of `dialogues` that follows a non-empty turn.

    A dialogue's second turn has no context. It is included only with `include_openings`, or if it
    is the last turn.
    """
    triples = []
    for turns in dialogues:
        padded = ["", *turns] if include_openings or len(turns) == 2 else turns
        windows = map(Triple, padded, padded[1:], padded[2:], strict=False)
        triples += [triple for triple in windows if triple.message and triple.response]
    return triples


def sample_triples(triples: Sequence[Triple], size: int | None) -> list[Triple]:
    """Return `size` seeded random `triples` in their order. A larger sample contains a smaller."""
    indices = np.random.default_rng(0).permutation(len(triples))[:size]
    return [triples[index] for index in np.sort(indices).tolist()]


class TurnEncoder:
    """Builds the vocabulary of the training data, and tokenises each distinct turn only once."""

    def __init__(self, dialogues: Iterable[Sequence[str]]) -> None:
        self._extract_words = cache(extract_words)
        self.vocabulary = Vocabulary.from_sentences(
            self._extract_words(t) for turns in dialogues for t in turns
        )

    def encode_turns(self, turns: Iterable[str]) -> EncodedSentences:
        return self.vocabulary.encode(map(self._extract_words, turns))

    def encode(self, triples: Sequence[Triple]) -> EncodedTriples:
        return EncodedTriples(
            *(self.encode_turns(triple[part] for triple in triples) for part in range(3))
        )


def has_frequent_bigram(triples: EncodedTriples, turns: EncodedSentences) -> BoolArray:
    """Mark the triples that pass the paper's filter, counting bigrams over the corpus's `turns`."""
    size = int(turns.tokens.max()) + 1

    def list_bigrams(sentences: EncodedSentences) -> tuple[IntArray, IntArray]:
        first, second = sentences.tokens[:-1], sentences.tokens[1:]
        is_within_sentence = (first != END) & (second != END)
        return (first * size + second)[is_within_sentence], sentences.segment_ids[:-1][
            is_within_sentence
        ]

    distinct_bigrams, counts = np.unique(list_bigrams(turns)[0], return_counts=True)
    frequent_bigrams = distinct_bigrams[counts > _BIGRAM_COUNT_THRESHOLD]
    is_selected = np.zeros(len(triples), bool)
    for part in (triples.context, triples.message, triples.response):
        keys, segment_ids = list_bigrams(part)
        is_selected[segment_ids[np.isin(keys, frequent_bigrams)]] = True
    return is_selected
