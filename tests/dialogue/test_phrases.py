import numpy as np
import pytest
from scipy.stats import fisher_exact

from ebl_nlg.dialogue.candidates import Query
from ebl_nlg.dialogue.corpus import Corpus
from ebl_nlg.dialogue.detokenisation import detokenise, learn_truecasing
from ebl_nlg.dialogue.phrase_decoder import PhraseDecoder
from ebl_nlg.dialogue.phrase_table import compute_log_fisher

PAIRS = [["thank you", "you are welcome"], ["good night", "sleep well"], ["hello", "hi there"]]


@pytest.fixture(scope="module")
def decode():
    corpus = Corpus.from_dialogues(PAIRS * 6)
    vocabulary = corpus.encoder.vocabulary
    decoder = PhraseDecoder.train(corpus.encoded, len(vocabulary))

    def decode(message, count=40):
        query = Query.from_turns([message], vocabulary)
        candidate_list = decoder.generate_candidates(query, count)
        names = dict(enumerate(vocabulary.words)) | query.spellings
        sentences = (
            candidate_list.sentences[i].tolist() for i in range(len(candidate_list.sentences))
        )
        return decoder, candidate_list, [" ".join(map(names.get, words)) for words in sentences]

    return decode


@pytest.mark.parametrize(("joint", "left", "right"), [(2, 2, 2), (5, 9, 30), (40, 100, 200)])
def test_fishers_test_agrees_with_scipy(joint, left, right):
    table = [[joint, left - joint], [right - joint, 1000 - left - right + joint]]
    actual = compute_log_fisher(*np.array([[joint], [left], [right]], float), 1000)
    assert np.exp(actual[0]) == pytest.approx(fisher_exact(table, alternative="greater").pvalue)


def test_training_message_decodes_to_its_response(decode):
    assert decode("good night")[2][0] == "sleep well"


def test_phrases_combine_in_either_order_and_an_unknown_word_is_copied(decode):
    _, candidate_list, texts = decode("hello Kim", 1000)
    distortion = dict(zip(texts, candidate_list.features["distortion"], strict=True))
    assert (distortion["hi there Kim"], distortion["Kim hi there"]) == (0, 3)


def test_candidates_are_distinct_sorted_and_have_correct_features(decode):
    decoder, candidate_list, texts = decode("hello thank you good night")
    assert len(set(texts)) == len(texts) == 40
    assert np.all(np.diff(decoder.weights @ list(candidate_list.features.values())) <= 1e-9)
    assert candidate_list.features["words"].tolist() == [len(text.split()) for text in texts]
    expected = decoder.language_model.score(candidate_list.sentences)
    np.testing.assert_allclose(candidate_list.features["language model"], expected)


def test_generated_tokens_are_truecased_and_detokenised():
    spellings = learn_truecasing(["Then I go to Paris.", "Go now. Go then."])
    words = ["go", "to", "paris", "at", "5", ":", "30", ".", "then", "i", "pay", "$", "4", "!"]
    assert detokenise(words, spellings) == "Go to Paris at 5:30. Then I pay $4!"
