"""BLEU (sacrebleu) and METEOR (NLTK), as rows of statistics that are summed over a test set."""

from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace

import numpy as np
from sacrebleu.metrics.bleu import BLEU
lazy from nltk.corpus import wordnet
lazy from nltk.stem.porter import PorterStemmer
lazy from nltk.translate.meteor_score import meteor_score

from ebl_nlg.dialogue.triples import extract_words
from ebl_nlg.ranking import overlap
from ebl_nlg.ranking.sentences import FloatArray
from ebl_nlg.text.letters import normalise_text


class MetricScorer:
    def __init__(self) -> None:

        try:
            wordnet.ensure_loaded()
            self.meteor_title, synsets = "METEOR", wordnet.synsets
        except LookupError:
            self.meteor_title, synsets = "METEOR, no synonyms", lambda _word: []
        self._meteor = meteor_score
        self._stemmer = SimpleNamespace(stem=cache(PorterStemmer().stem))
        self._wordnet = SimpleNamespace(synsets=cache(synsets))
        self._bleu = BLEU(lowercase=True, effective_order=True)
        self.compute_row = cache(self._compute_row)

    def _compute_row(self, text: str, references: tuple[str, ...]) -> FloatArray:
        bleu_score = self._bleu.sentence_score(
            normalise_text(text), list(map(normalise_text, references))
        )
        reference_words = [extract_words(reference) for reference in references]
        score = self._meteor(
            reference_words, extract_words(text), stemmer=self._stemmer, wordnet=self._wordnet
        )
        return np.array([*bleu_score.counts, *bleu_score.totals, bleu_score.ref_len, score, 1])

    def compute_rows(
        self, texts: Sequence[str], references: Sequence[tuple[str, ...]]
    ) -> FloatArray:
        return np.array([self.compute_row(*pair) for pair in zip(texts, references, strict=True)])


def compute_corpus_bleu(rows: FloatArray) -> FloatArray:
    return overlap.compute_bleu(rows[..., :-2])


def compute_mean_meteor(rows: FloatArray) -> FloatArray:
    return 100 * rows[..., -2] / rows[..., -1]
