"""Training a ranker.

The weights are tuned on features from models that were not trained on the tuning sentences: the
neural models exclude all of them, and the other models are retrained for each fold.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

import attrs
import numpy as np

from ebl_nlg.errors import InputError
from ebl_nlg.files import PathLike
from ebl_nlg.ranking.examples import Candidate, Example, get_last_two_turns, has_search_scores
from ebl_nlg.ranking.features import (
    NGRAM_VIEWS,
    TREE_FEATURE,
    FeatureModels,
    encode_turns,
    extract_message_words,
)
from ebl_nlg.ranking.likelihood import build_sparse_matrix, fit_log_linear_weights
from ebl_nlg.ranking.nbest_lists import build_nbest_lists, build_targets
from ebl_nlg.ranking.neural.model import NeuralModel
from ebl_nlg.ranking.neural.settings import ModelKind, NeuralSettings
from ebl_nlg.ranking.neural.training import (
    NeuralTrainer,
    ProgressCallback,
    ignore_progress,
    prepare_checkpoint_path,
)
from ebl_nlg.ranking.ngram import NgramModel
from ebl_nlg.ranking.ranker import Ranker
from ebl_nlg.ranking.relevance import find_function_words
from ebl_nlg.ranking.sentences import (
    EncodedSentences,
    EncodedTriples,
    Vocabulary,
    compute_segment_ids,
)
from ebl_nlg.ranking.text import extract_words
from ebl_nlg.ranking.tuning import (
    Objective,
    does_unrelated_context_help,
    tune_rescoring,
    tune_systems,
)
from ebl_nlg.ranking.views import (
    ViewExtractor,
    count_givenness_features,
    count_surface_features,
    get_question_prefix,
)

SMALL_CORPUS_SETTINGS = NeuralSettings(
    hidden=96,
    encoder=(32,),
    noise=100,
    batch=32,
    matrix_rate=0.005,
    dropout=0.3,
    epochs=30,
    patience=2,
)

_FOLD_COUNT = 5
_MAX_TUNING_LISTS = 1500
_HELD_OUT_FRACTION = 0.2
_CONTEXT_DROPOUT = 0.15  # The fraction of examples that are trained on without their context.
_PRIOR_PRECISIONS = {"derivation": 3.0, "surface": 2.0, "givenness": 3.0}


@attrs.frozen(kw_only=True)
class RankerSettings:
    models: tuple[ModelKind, ...] = ("rlm", "rlmt", "dcgm1", "dcgm2")
    neural: NeuralSettings = SMALL_CORPUS_SETTINGS
    objective: Objective = "exact"


def train_ranker(
    examples: Iterable[Example],
    extra: Iterable[str | Sequence[str]] = (),
    settings: RankerSettings | None = None,
    *,
    progress: ProgressCallback = ignore_progress,
    checkpoints: PathLike | None = None,
) -> Ranker:
    """Train a ranker on `examples`.

    Each item of `extra` is additional text: a sentence, or the turns of a dialogue. `checkpoints`
    is a directory from which an interrupted run resumes.
    """
    settings = settings or RankerSettings()
    corpus = _TrainingCorpus(
        [example for example in examples if extract_words(example.text)], extra
    )
    progress(
        f"{len(corpus.examples)} sentences, {len(corpus.nbest_lists)} with alternative candidates"
    )
    rng = np.random.default_rng(settings.neural.seed)
    max_held_out = min(_MAX_TUNING_LISTS, int(_HELD_OUT_FRACTION * len(corpus.examples)))
    shuffled_lists = [corpus.nbest_lists[i] for i in rng.permutation(len(corpus.nbest_lists))]
    searched_lists = [
        nbest_list
        for nbest_list in shuffled_lists
        if has_search_scores(nbest_list.example.candidates)
    ]
    tuning = (searched_lists or shuffled_lists)[:max_held_out]
    held_out = [nbest_list.example_index for nbest_list in tuning]
    # Early stopping needs held-out sentences even if few examples have an n-best list.
    shuffled_indices = rng.permutation(len(corpus.examples)).tolist()
    held_out = list(dict.fromkeys(held_out + shuffled_indices))[
        : max(len(tuning), max_held_out // 2)
    ]
    neural = [
        corpus.train_neural_model(kind, held_out, settings.neural, progress, checkpoints)
        for kind in settings.models
    ]
    columns, context_free_columns = {}, {}
    for fold in filter(None, (tuning[first::_FOLD_COUNT] for first in range(_FOLD_COUNT))):
        models = corpus.train_models(neural, {nbest_list.example_index for nbest_list in fold})
        for nbest_list in fold:
            example = nbest_list.example
            columns[nbest_list] = models.compute_features(example.candidates, example.context)
            if searched_lists:
                context_free_columns[nbest_list] = models.compute_features(example.candidates, ())
    progress(f"tuning the weights on {len(tuning)} sentences")
    models = corpus.train_models(neural, ())
    names = list(models.compute_features([Candidate("")], ()))
    tuning = list(columns)  # In the order of the folds.
    systems = tune_systems(names, tuning, list(columns.values()), settings.objective)
    if not context_free_columns:
        return Ranker(models, systems)
    features = [*columns.values()], [*context_free_columns.values()]
    rescoring = tune_rescoring(names, tuning, *features, settings.objective)
    function_words = find_function_words(corpus.examples)
    if does_unrelated_context_help(rescoring, tuning, *features, function_words):
        return Ranker(models, systems, rescoring)
    return Ranker(models, systems, rescoring, function_words)


class _TrainingCorpus:
    """The training data, encoded once for all the folds."""

    def __init__(self, examples: list[Example], extra: Iterable[str | Sequence[str]]) -> None:
        dialogues = ([item] if isinstance(item, str) else item for item in extra)
        extra_sentences = [
            get_question_prefix(turn) + extract_words(turn) for turns in dialogues for turn in turns
        ]
        if not examples:
            raise InputError("there is no text to learn from: no item has a source sentence")
        self.examples = examples
        self.nbest_lists = build_nbest_lists(examples)
        self.view_extractor = ViewExtractor.train(example.text for example in examples)
        all_views = [self.view_extractor.extract_views(example.text) for example in examples]
        base_vocabulary = Vocabulary.from_sentences(views.words for views in all_views)
        symbols = [example.symbols for example in examples]
        full_vocabulary = Vocabulary.from_sentences(
            [*extra_sentences, *symbols, *(views.punctuated + views.shapes for views in all_views)]
        )
        self.vocabulary = Vocabulary(
            list(dict.fromkeys(base_vocabulary.words + full_vocabulary.words)),
            base_vocabulary.repeated_count,
        )
        self.views = {
            name: self.vocabulary.encode(getattr(views, view) for views in all_views)
            for name, view in NGRAM_VIEWS.items()
            if name != "extra text"
        }
        self.trees = self.vocabulary.encode(symbols)
        self.extra_models = (
            {"extra text": self._train_ngram_model(self.vocabulary.encode(extra_sentences))}
            if extra_sentences
            else {}
        )
        candidate_lists = [nbest_list.example.candidates for nbest_list in self.nbest_lists]
        candidate_views = [
            [self.view_extractor.extract_views(c.text) for c in row] for row in candidate_lists
        ]
        message_words = [
            extract_message_words(nbest_list.example.context) for nbest_list in self.nbest_lists
        ]
        givenness = [
            [count_givenness_features(views, words) for views in row]
            for row, words in zip(candidate_views, message_words, strict=True)
        ]
        self.matrices = {
            "derivation": build_sparse_matrix(
                [[c.features for c in row] for row in candidate_lists]
            ),
            "surface": build_sparse_matrix(
                [list(map(count_surface_features, row)) for row in candidate_views]
            ),
            "givenness": build_sparse_matrix(givenness),
        }

    def train_models(
        self, neural: Sequence[NeuralModel], excluded_indices: Collection[int]
    ) -> FeatureModels:
        included = np.setdiff1d(np.arange(len(self.examples)), list(excluded_indices))
        ngrams = {
            name: self._train_ngram_model(text.take(included)) for name, text in self.views.items()
        }
        if (has_derivation := self.trees.lengths > 1).any():
            # If the fold has all the derivations, train on the remaining empty sequences.
            with_derivation = included[has_derivation[included]]
            ngrams[TREE_FEATURE] = self._train_ngram_model(
                self.trees.take(with_derivation if len(with_derivation) else included)
            )
        sparse = {name: self._fit_sparse_weights(name, excluded_indices) for name in self.matrices}
        return FeatureModels(
            self.view_extractor, self.vocabulary, ngrams | self.extra_models, neural, **sparse
        )

    def train_neural_model(
        self,
        kind: ModelKind,
        held_out: list[int],
        settings: NeuralSettings,
        progress: ProgressCallback,
        checkpoints: PathLike | None,
    ) -> NeuralModel:
        rng = np.random.default_rng(settings.seed)
        drops_context = rng.random(len(self.examples)) < _CONTEXT_DROPOUT
        pairs = [
            get_last_two_turns(() if is_dropped else example.context)
            for example, is_dropped in zip(self.examples, drops_context, strict=True)
        ]
        context, message = (
            encode_turns(self.vocabulary, turns) for turns in zip(*pairs, strict=True)
        )
        triples = EncodedTriples(context, message, self.views["trigram"])
        training = triples.take(np.setdiff1d(np.arange(len(triples)), held_out))
        trainer = NeuralTrainer(kind, training.response, self.vocabulary.repeated_count, settings)
        checkpoint = prepare_checkpoint_path(checkpoints, kind)
        validation = triples.take(np.array(held_out)) if held_out else training
        return trainer.fit(training, validation, progress, checkpoint)

    def _train_ngram_model(self, text: EncodedSentences) -> NgramModel:
        return NgramModel.train(text, len(self.vocabulary))

    def _fit_sparse_weights(
        self, name: str, excluded_indices: Collection[int]
    ) -> Mapping[str, float]:
        matrix, feature_names = self.matrices[name]
        is_included = np.array(
            [nbest_list.example_index not in excluded_indices for nbest_list in self.nbest_lists],
            bool,
        )
        rows = np.flatnonzero(is_included[compute_segment_ids(build_targets(self.nbest_lists)[0])])
        offsets, targets = build_targets([self.nbest_lists[i] for i in np.flatnonzero(is_included)])
        prior = np.zeros(len(feature_names))
        weights = fit_log_linear_weights(
            matrix[rows], offsets, targets, prior, _PRIOR_PRECISIONS[name]
        )
        return {f: w for f, w in zip(feature_names, weights.round(4).tolist(), strict=True) if w}
