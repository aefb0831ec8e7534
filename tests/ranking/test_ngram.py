import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ebl_nlg.ranking.ngram import NgramModel, build_histories
from ebl_nlg.ranking.sentences import EncodedSentences

words = st.integers(2, 7)


@given(
    st.lists(st.lists(words, max_size=6), min_size=1, max_size=12),
    st.lists(st.integers(0, 9), min_size=3, max_size=3),
    st.integers(1, 4),
)
def test_probabilities_sum_to_one_after_any_history(corpus, history, order):
    model = NgramModel.train(EncodedSentences.from_lists(corpus), 7, order)
    probabilities = np.exp(model.compute_log_probabilities(np.tile(history, (7, 1)), np.arange(7)))
    assert probabilities.sum() == pytest.approx(1, abs=1e-5)
    assert probabilities.min() > 0


def test_word_with_many_histories_outscores_more_frequent_word_with_one():
    corpus = [[2, 3]] * 20 + [[first, 4] for first in (5, 6, 7)]
    model = NgramModel.train(EncodedSentences.from_lists(corpus), 9)
    single_history, many_histories = model.compute_log_probabilities(
        np.full((2, 2), 8), np.array([3, 4])
    )
    assert many_histories > single_history


def test_histories_stop_at_the_start_of_their_sentence():
    histories = build_histories(EncodedSentences.from_lists([[2, 3], [4]]), 2)
    assert histories.tolist() == [[0, 0], [2, 0], [3, 2], [0, 0], [4, 0]]
