"""Training lists: examples whose candidates differ in their similarity to the reference text."""

from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from ebl_nlg.ranking.examples import Example
from ebl_nlg.ranking.overlap import NgramCounts, compute_bleu
from ebl_nlg.ranking.sentences import BoolArray, FloatArray, IntArray, Vocabulary, compute_offsets
from ebl_nlg.ranking.text import extract_words, normalise_wording, tokenise

_PUNCTUATION_TARGET_WEIGHT = 0.3
_MIN_BLEU = 40.0  # A list is dropped if its best candidate has a lower sentence BLEU.


@attrs.frozen(eq=False)
class NBestList:
    example_index: int  # In the training data.
    example: Example
    is_correct: BoolArray  # The candidates with the reference's wording.
    statistics: FloatArray  # A row of BLEU statistics for each candidate, without punctuation.
    is_closest: BoolArray  # The candidates whose wording is most similar to the reference.
    is_best_punctuated: BoolArray  # The subset of those with the most similar punctuation.


def build_nbest_lists(examples: Iterable[Example]) -> list[NBestList]:
    """Return a list for each of `examples` that has a preferred and a dispreferred candidate."""
    built = (
        _build_nbest_list(index, example)
        for index, example in enumerate(examples)
        if len(example.candidates) > 1
    )
    return [nbest_list for nbest_list in built if nbest_list is not None]


def _build_nbest_list(example_index: int, example: Example) -> NBestList | None:
    texts = [candidate.text for candidate in example.candidates]
    reference = normalise_wording(example.text)
    is_correct = np.array([normalise_wording(text) == reference for text in texts])
    statistics = compute_bleu_statistics(
        [extract_words(text) for text in texts], extract_words(example.text)
    )
    similarities = np.where(is_correct, np.inf, compute_bleu(statistics, smoothing=1))
    is_closest = similarities == similarities.max()
    tokens = [tokenise(text.lower()) for text in texts]
    punctuated_bleu = compute_bleu(
        compute_bleu_statistics(tokens, tokenise(example.text.lower())), smoothing=1
    )
    is_best_punctuated = is_closest & (punctuated_bleu == punctuated_bleu[is_closest].max())
    if similarities.max() < _MIN_BLEU or is_best_punctuated.all():
        return None
    return NBestList(example_index, example, is_correct, statistics, is_closest, is_best_punctuated)


def compute_bleu_statistics(
    candidates: Sequence[Sequence[str]], reference: Sequence[str]
) -> FloatArray:
    vocabulary = Vocabulary.from_sentences([reference])
    return NgramCounts(vocabulary.encode(candidates)).compute_bleu_statistics(
        vocabulary.encode([reference])
    )


def build_targets(
    nbest_lists: Sequence[NBestList],
) -> tuple[IntArray, list[tuple[BoolArray, float]]]:
    """Return the `offsets` and `targets` arguments of `fit_log_linear_weights`."""
    empty = np.zeros(0, bool)
    is_closest = np.concatenate([empty, *(nbest_list.is_closest for nbest_list in nbest_lists)])
    is_best_punctuated = np.concatenate(
        [empty, *(nbest_list.is_best_punctuated for nbest_list in nbest_lists)]
    )
    offsets = compute_offsets([len(nbest_list.is_correct) for nbest_list in nbest_lists])
    return offsets, [(is_closest, 1.0), (is_best_punctuated, _PUNCTUATION_TARGET_WEIGHT)]
