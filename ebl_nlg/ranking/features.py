"""The ranker's models, and the feature values that they compute for a list of candidates."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np

from ebl_nlg.ranking.examples import Candidate, get_last_two_turns, has_search_scores
from ebl_nlg.ranking.neural.model import NeuralModel
from ebl_nlg.ranking.neural.settings import MODEL_NAMES
from ebl_nlg.ranking.ngram import NgramModel
from ebl_nlg.ranking.overlap import CMM_NAMES, NgramCounts
from ebl_nlg.ranking.sentences import EncodedSentences, FloatArray, Vocabulary
from ebl_nlg.ranking.text import extract_words
from ebl_nlg.ranking.trie import Trie
from ebl_nlg.ranking.views import (
    QUESTION_PREFIX,
    TextViews,
    View,
    ViewExtractor,
    count_givenness_features,
    count_surface_features,
)

_MAX_TURN_WORDS = 60  # A longer turn is truncated from the start.
TREE_FEATURE = "tree"  # The n-gram model of derivations.
# The negated fields of `SearchScores`, so that a higher value is better, as for every model.
SEARCH_FEATURES = POSITION_FEATURE, COST_FEATURE, DEFAULT_COST_FEATURE = (
    "search order",
    "search model",
    "default order",
)

NGRAM_VIEWS: dict[str, View] = {
    "trigram": "words",
    "extra text": "words",
    "shapes": "shapes",
    "punctuated": "punctuated",
}


@attrs.frozen(eq=False)
class FeatureModels:
    view_extractor: ViewExtractor
    vocabulary: Vocabulary
    ngrams: Mapping[str, NgramModel]
    neural: Sequence[NeuralModel]
    derivation: Mapping[str, float]
    surface: Mapping[str, float]
    givenness: Mapping[str, float]

    def compute_features(
        self, candidates: Sequence[Candidate], turns: Sequence[str]
    ) -> dict[str, FloatArray]:
        """Return a column for each feature, with one value for each of `candidates`."""
        views_by_text = {
            text: self.view_extractor.extract_views(text)
            for text in {candidate.text for candidate in candidates}
        }
        all_views = [views_by_text[candidate.text] for candidate in candidates]
        # Many candidates differ only in punctuation, which most of the models ignore.
        distinct: dict[tuple[object, ...], tuple[int, TextViews]] = {}
        row_indices = [
            distinct.setdefault((views.words, views.shapes), (len(distinct), views))[0]
            for views in all_views
        ]
        by_wording = self._compute_wording_features(
            [views for _, views in distinct.values()], turns
        )
        columns = {name: values[row_indices] for name, values in by_wording.items()}
        punctuated = self.vocabulary.encode(views.punctuated for views in all_views)
        if TREE_FEATURE in self.ngrams:
            symbols = self.vocabulary.encode(candidate.symbols for candidate in candidates)
            columns |= {
                TREE_FEATURE: self.ngrams[TREE_FEATURE].score(symbols),
                "nodes": symbols.lengths - 1.0,
            }
        if has_search_scores(candidates):
            costs = np.array([candidate.search for candidate in candidates], float)
            columns |= dict(zip(SEARCH_FEATURES, 0.0 - costs.T, strict=True))
        return columns | {
            "punctuated": self.ngrams["punctuated"].score(punctuated),
            "marks": np.array(
                [len(views.punctuated) - len(views.words) for views in all_views], float
            ),
            "derivation": np.array(
                [
                    _compute_dot_product(self.derivation, candidate.features)
                    for candidate in candidates
                ]
            ),
        }

    def _compute_wording_features(
        self, all_views: Sequence[TextViews], turns: Sequence[str]
    ) -> dict[str, FloatArray]:
        words = self.vocabulary.encode(views.words for views in all_views)
        shapes = self.vocabulary.encode(views.shapes for views in all_views)
        context, message = (
            encode_turns(self.vocabulary, [turn]) for turn in get_last_two_turns(turns)
        )
        message_words = extract_message_words(turns)
        columns = {
            "words": np.array(
                [len(views.words) - (views.words[:1] == QUESTION_PREFIX) for views in all_views],
                float,
            ),
            "surface": np.array(
                [
                    _compute_dot_product(self.surface, count_surface_features(views))
                    for views in all_views
                ]
            ),
            "givenness": np.array(
                [
                    _compute_dot_product(
                        self.givenness, count_givenness_features(views, message_words)
                    )
                    for views in all_views
                ]
            ),
        }
        for name, ngram in self.ngrams.items():
            if NGRAM_VIEWS.get(name) in ("words", "shapes"):
                columns[name] = ngram.score(words if NGRAM_VIEWS[name] == "words" else shapes)
        trie = Trie.from_sentences(words)
        for model in self.neural:
            score = model.score(trie, context, message)
            columns[MODEL_NAMES[model.kind]] = score + self._compute_rare_word_cost(
                words, model.size
            )
        return columns | dict(
            zip(CMM_NAMES, NgramCounts(words).count_cmm_matches(context, message).T, strict=True)
        )

    def _compute_rare_word_cost(self, words: EncodedSentences, model_size: int) -> FloatArray:
        """Divide the probability of `<unk>` among the words with ids of `model_size` or more.

        Otherwise an unknown word would score higher than a rare known word.
        """
        log_share = -math.log(len(self.vocabulary) - model_size + model_size // 2)
        return words.sum_by_sentence((words.tokens >= model_size) * log_share)

    def to_record(self) -> dict[str, Any]:
        return {
            "common": sorted(self.view_extractor.common),
            "vocabulary": self.vocabulary.to_record(),
            "ngrams": {name: model.to_record() for name, model in self.ngrams.items()},
            "neural": [model.to_record() for model in self.neural],
            "derivation": list(self.derivation.items()),
            "surface": list(self.surface.items()),
            "givenness": list(self.givenness.items()),
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(
            ViewExtractor(frozenset(record["common"])),
            Vocabulary.from_record(record["vocabulary"]),
            {name: NgramModel.from_record(model) for name, model in record["ngrams"].items()},
            [NeuralModel.from_record(model) for model in record["neural"]],
            *(
                {feature: float(weight) for feature, weight in record[name]}
                for name in ("derivation", "surface", "givenness")
            ),
        )


def encode_turns(vocabulary: Vocabulary, turns: Sequence[str]) -> EncodedSentences:
    return vocabulary.encode(extract_words(turn)[-_MAX_TURN_WORDS:] for turn in turns)


def extract_message_words(turns: Sequence[str]) -> frozenset[str]:
    return frozenset(extract_words(get_last_two_turns(turns)[1]))


def _compute_dot_product(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum([weights[name] * value for name, value in features.items() if name in weights], 0.0)
