import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from ebl_nlg.ranking.overlap import NgramCounts, compute_bleu
from ebl_nlg.ranking.sentences import EncodedSentences

sentences = st.lists(st.lists(st.integers(2, 3), max_size=9), min_size=1, max_size=4)


@given(sentences, sentences.filter(all))
def test_bleu_agrees_with_sacrebleu(candidates, references):
    def join_words(words):
        return " ".join(map(str, words))

    statistics = NgramCounts(EncodedSentences.from_lists(candidates)).compute_bleu_statistics(
        EncodedSentences.from_lists(references)
    )
    streams = [[join_words(reference)] * len(candidates) for reference in references]
    expected = BLEU(smooth_method="none").corpus_score(list(map(join_words, candidates)), streams)
    assert compute_bleu(statistics.sum(axis=0)) == pytest.approx(expected.score)


def test_cmm_counts_context_and_message_matches_separately():
    ngram_counts = NgramCounts(EncodedSentences.from_lists([[2, 3, 4, 5], [5, 5], []]))
    assert ngram_counts.count_cmm_matches(
        EncodedSentences.from_lists([[2, 3, 4, 5]]), EncodedSentences.from_lists([[4, 5, 9]])
    ).tolist() == [
        [4, 3, 2, 1, 2, 1, 0, 0],
        [1, 0, 0, 0, 1, 0, 0, 0],
        [0] * 8,
    ]


def test_consensus_is_the_expected_number_of_shared_ngrams():
    ngram_counts = NgramCounts(EncodedSentences.from_lists([[2, 3], [2, 4]]))
    assert ngram_counts.compute_consensus(np.array([0.75, 0.25])).tolist() == [
        [1.75, 0.75, 0, 0],
        [1.25, 0.25, 0, 0],
    ]
