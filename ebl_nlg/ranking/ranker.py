"""The realisation ranker: a log-linear model over the strings of one MRS."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np

from ebl_nlg.files import PathLike
from ebl_nlg.ranking import storage
from ebl_nlg.ranking.examples import (
    Candidate,
    Scored,
    SearchScores,
    has_context,
    has_search_scores,
    sort_candidates,
)
from ebl_nlg.ranking.features import FeatureModels
from ebl_nlg.ranking.relevance import shares_content_word
from ebl_nlg.ranking.sentences import FloatArray
from ebl_nlg.text.letters import normalise_text

COMBINED_SYSTEM = "all together"
WITH_CONTEXT, WITHOUT_CONTEXT = "with context", "without context"
_FILE_KIND = "ranker"
_SCORE_DECIMALS = 4  # Smaller differences are ties, which are broken by string order.


@attrs.frozen(eq=False)
class Ranker:
    """Create one with `train_ranker` or `Ranker.load`."""

    models: FeatureModels
    systems: Mapping[str, Mapping[str, float]]  # The weights of each row of the comparison.
    # The weights for candidates with `SearchScores`, under `WITH_CONTEXT` and `WITHOUT_CONTEXT`.
    rescoring: Mapping[str, Mapping[str, float]] = attrs.Factory(dict)
    # With those weights, a context counts only if it shares a word that is not one of these with
    # the candidates. If None, any context counts.
    function_words: frozenset[str] | None = None

    @property
    def weights(self) -> Mapping[str, float]:
        return self.systems[COMBINED_SYSTEM]

    def select_context(
        self, candidates: Sequence[Candidate], context: Sequence[str]
    ) -> Sequence[str]:
        """Return `context`, or no turns if it is no evidence about the order of `candidates`."""
        if self.function_words is None or not has_search_scores(candidates):
            return context
        return context if shares_content_word(context, candidates, self.function_words) else ()

    def select_weights(
        self, candidates: Sequence[Candidate], context: Sequence[str]
    ) -> Mapping[str, float]:
        """Return the weights that `rank` applies to `candidates` in `context`."""
        return self._get_weights(candidates, self.select_context(candidates, context))

    def rank(
        self, candidates: Sequence[Candidate | str], context: Sequence[str] = ()
    ) -> list[Scored]:
        """Return the distinct strings of `candidates`, best first.

        `context` holds the preceding turns, oldest first. Strings are compared in Unicode NFC. A
        string with several derivations gets the score of the best one.
        """
        ordered = sort_candidates(candidates)
        return self.rank_in_context(ordered, self.select_context(ordered, context))

    def rank_in_context(
        self, candidates: Sequence[Candidate], context: Sequence[str]
    ) -> list[Scored]:
        """As `rank`, given a result of `select_context`, which the batches of one list share."""
        ordered = sort_candidates(candidates)
        if not ordered:
            return []
        columns = self.models.compute_features(ordered, context)
        scores = compute_scores(columns, self._get_weights(ordered, context))
        rows = np.column_stack(list(columns.values())).tolist()
        best: dict[str, Scored] = {}
        for index in np.argsort(-scores, kind="stable").tolist():
            text = ordered[index].text
            if (key := normalise_text(text)) not in best:
                features = dict(zip(columns, rows[index], strict=True))
                best[key] = Scored(text, float(scores[index]), features)
        return list(best.values())

    def save(self, path: PathLike) -> None:
        weights = {"systems": self.systems, "rescoring": self.rescoring}
        record: dict[str, Any] = {"models": self.models.to_record(), **weights}
        if self.function_words is not None:
            record["function words"] = sorted(self.function_words)
        storage.save_record(path, _FILE_KIND, record)

    def _get_weights(
        self, candidates: Sequence[Candidate], context: Sequence[str]
    ) -> Mapping[str, float]:
        if not (self.rescoring and has_search_scores(candidates)):
            return self.weights
        return self.rescoring[WITH_CONTEXT if has_context(context) else WITHOUT_CONTEXT]

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return storage.load_record(path, _FILE_KIND, cls._from_record)

    @classmethod
    def _from_record(cls, record: dict[str, Any]) -> Self:
        models = FeatureModels.from_record(record["models"])
        function_words = frozenset(record["function words"]) if "function words" in record else None
        ranker = cls(models, record["systems"], record.get("rescoring", {}), function_words)
        # Exercise every model and every weight.
        candidates = [Candidate("a b", search=SearchScores(0, 0, 0))]
        columns = models.compute_features(candidates, ["?"])
        for context in ((), ["?"]):
            compute_scores(columns, ranker._get_weights(candidates, context))
        for system in (COMBINED_SYSTEM, *ranker.systems):
            compute_scores(columns, ranker.systems[system])
        return ranker


def compute_scores(columns: Mapping[str, FloatArray], weights: Mapping[str, float]) -> FloatArray:
    scores: FloatArray = np.array(list(weights.values())) @ [columns[name] for name in weights]
    return scores.round(_SCORE_DECIMALS)
