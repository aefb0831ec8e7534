"""Tuning the weights of each system: maximum likelihood, then MERT if it generalises."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

import numpy as np

from ebl_nlg.ranking.bootstrap import compute_bootstrap_estimate
from ebl_nlg.ranking.examples import has_context
from ebl_nlg.ranking.features import (
    COST_FEATURE,
    DEFAULT_COST_FEATURE,
    NGRAM_VIEWS,
    POSITION_FEATURE,
    TREE_FEATURE,
)
from ebl_nlg.ranking.likelihood import fit_log_linear_weights
from ebl_nlg.ranking.mert import Metric, NBestBatch, compute_accuracy, run_mert
from ebl_nlg.ranking.nbest_lists import NBestList, build_targets
from ebl_nlg.ranking.neural.settings import MODEL_NAMES
from ebl_nlg.ranking.overlap import CMM_NAMES, compute_bleu
from ebl_nlg.ranking.ranker import COMBINED_SYSTEM, WITH_CONTEXT, WITHOUT_CONTEXT, compute_scores
from ebl_nlg.ranking.relevance import shares_content_word
from ebl_nlg.ranking.sentences import FloatArray

type Objective = Literal["exact", "bleu"]

_MIN_PRECISION = 5.0
# The precision grows with the data, because new text differs from any tuning set.
_PRECISION_PER_LIST = 0.12
_MIN_MERT_GAIN = 0.3  # In points of the objective.
_SEARCH_PRIOR = frozendict({COST_FEATURE: 0.4, DEFAULT_COST_FEATURE: 0.2})
_MIN_Z_SCORE = 2.33  # A one-sided sign test at the 1% level.
_MIN_LOSSLESS_FRACTION = 0.2  # Of the lists. It replaces that test for a corpus too small for it.


def tune_systems(
    names: Collection[str],
    nbest_lists: Sequence[NBestList],
    columns: Sequence[Mapping[str, FloatArray]],
    objective: Objective,
) -> dict[str, dict[str, float]]:
    """Return each system's weights. `columns` has the held-out features of `nbest_lists`."""
    systems = {"trigram": {"trigram": 1.0}}
    for name in ("trigram", "derivation", *MODEL_NAMES.values()):
        if name in names:
            system_features = [
                name,
                "words",
                *([TREE_FEATURE, "nodes"] * (name == "derivation" and TREE_FEATURE in names)),
            ]
            if name not in systems:
                systems[name] = _tune_weights(system_features, nbest_lists, columns, objective)
            systems[f"{name} + CMM"] = _tune_weights(
                [*system_features, *CMM_NAMES], nbest_lists, columns, objective
            )
    return systems | {COMBINED_SYSTEM: _tune_weights(list(names), nbest_lists, columns, objective)}


def tune_rescoring(
    names: Collection[str],
    nbest_lists: Sequence[NBestList],
    columns: Sequence[Mapping[str, FloatArray]],
    context_free_columns: Sequence[Mapping[str, FloatArray]],
    objective: Objective,
) -> dict[str, dict[str, float]]:
    """Return `Ranker.rescoring`, given `nbest_lists` whose candidates have `SearchScores`.

    Without context, the search's order is kept unless the tuned weights improve on it.
    """
    features = [*names, *_SEARCH_PRIOR]
    # No MERT here. Where two wordings are equally frequent, each fold's models favour the one that
    # the fold lacks, and a negative weight would turn that into a spurious improvement.
    context_free = _tune_weights(features, nbest_lists, context_free_columns, None)
    scores = [compute_scores(each, context_free) for each in context_free_columns]
    search_scores = [each[POSITION_FEATURE] for each in context_free_columns]
    if not _improves_first_strings(nbest_lists, scores, search_scores):
        context_free = {POSITION_FEATURE: 1.0}
    return {
        WITH_CONTEXT: _tune_weights(features, nbest_lists, columns, objective),
        WITHOUT_CONTEXT: context_free,
    }


def does_unrelated_context_help(
    rescoring: Mapping[str, Mapping[str, float]],
    nbest_lists: Sequence[NBestList],
    columns: Sequence[Mapping[str, FloatArray]],
    context_free_columns: Sequence[Mapping[str, FloatArray]],
    function_words: frozenset[str],
) -> bool:
    """Return True if contexts that share no content word with their list improve its order.

    They must do so under the same weights too, which shows that the gain comes from the context.
    """
    are_unrelated = [
        has_context(example.context)
        and not shares_content_word(example.context, example.candidates, function_words)
        for example in (nbest_list.example for nbest_list in nbest_lists)
    ]
    scores = [compute_scores(each, rescoring[WITH_CONTEXT]) for each in columns]
    for weights in rescoring.values():
        baselines = [
            compute_scores(each, weights) if is_unrelated else own_scores
            for each, is_unrelated, own_scores in zip(
                context_free_columns, are_unrelated, scores, strict=True
            )
        ]
        if not _improves_first_strings(nbest_lists, scores, baselines):
            return False
    return True


def _improves_first_strings(
    nbest_lists: Sequence[NBestList], scores: Sequence[FloatArray], baselines: Sequence[FloatArray]
) -> bool:
    """Return True if `scores` improve significantly more of `baselines` than they worsen.

    Punctuation counts, but cannot make up for a net loss in wording.
    """
    wording_gain = win_count = loss_count = 0
    for nbest_list, *score_pair in zip(nbest_lists, scores, baselines, strict=True):
        ranked, baseline = (
            (int(nbest_list.is_closest[index]), int(nbest_list.is_best_punctuated[index]))
            for index in map(np.argmax, score_pair)
        )
        wording_gain += ranked[0] - baseline[0]
        win_count += ranked > baseline
        loss_count += ranked < baseline
    if not loss_count and win_count >= _MIN_LOSSLESS_FRACTION * len(nbest_lists):
        return True
    min_gain = _MIN_Z_SCORE * math.sqrt(win_count + loss_count)
    return wording_gain >= 0 and win_count - loss_count > min_gain


def _tune_weights(
    names: list[str],
    nbest_lists: Sequence[NBestList],
    columns: Sequence[Mapping[str, FloatArray]],
    objective: Objective | None,
) -> dict[str, float]:
    """Return the weights of maximum likelihood, adjusted by MERT unless `objective` is None."""
    weights = _build_prior(names)
    if nbest_lists:
        features = np.vstack(
            [np.column_stack([list_columns[n] for n in names]) for list_columns in columns]
        )
        offsets, targets = build_targets(nbest_lists)
        precision = max(_MIN_PRECISION, _PRECISION_PER_LIST * len(nbest_lists))
        weights = fit_log_linear_weights(features, offsets, targets, weights, precision)
    if nbest_lists and objective:
        statistics, metric = _build_objective(nbest_lists, objective)
        batch = NBestBatch(features, statistics, offsets)
        if _does_mert_generalise(batch, weights, metric):
            weights = run_mert(batch, weights, metric, min_gain=_MIN_MERT_GAIN)
    return dict(zip(names, weights.tolist(), strict=True))


def _does_mert_generalise(batch: NBestBatch, weights: FloatArray, metric: Metric) -> bool:
    """Return whether MERT on each half of `batch` improves `metric` on the other half.

    The improvement must exceed a quarter of the width of the bootstrap interval.
    """
    if len(batch) < 2:
        return False
    halves = [batch.take(half) for half in np.array_split(np.arange(len(batch)), 2)]
    for training, validation in (halves, halves[::-1]):
        tuned = run_mert(training, weights, metric, min_gain=_MIN_MERT_GAIN)
        before, after = (
            compute_bootstrap_estimate(validation.select_statistics(w), metric)
            for w in (weights, tuned)
        )
        if after.value - before.value <= (before.high - before.low) / 4:
            return False
    return True


def _build_prior(names: list[str]) -> FloatArray:
    """Return weights that sum to 1: `_SEARCH_PRIOR`, and equal ones for the other model scores."""
    is_model = np.isin(
        names,
        [*NGRAM_VIEWS, *MODEL_NAMES.values(), TREE_FEATURE, "derivation", "surface", "givenness"],
    )
    search_prior = np.array([_SEARCH_PRIOR.get(name, 0.0) for name in names])
    prior: FloatArray = search_prior + (1 - search_prior.sum()) * is_model / is_model.sum()
    return prior


def _build_objective(
    nbest_lists: Sequence[NBestList], objective: Objective
) -> tuple[FloatArray, Metric]:
    if objective == "bleu":
        return np.vstack([nbest_list.statistics for nbest_list in nbest_lists]), compute_bleu
    is_correct = np.concatenate([nbest_list.is_correct for nbest_list in nbest_lists])
    return np.column_stack([is_correct, np.ones(len(is_correct))]), compute_accuracy
