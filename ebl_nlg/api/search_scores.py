"""The scores that a search gives its strings, as features for a ranker."""

from collections.abc import Iterable

import attrs

from ebl_nlg.api.derivation_features import build_candidates
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.generation.task import GenerationTask, Realisation
from ebl_nlg.ranking import Candidate, SearchScores

# The stages' costs are not comparable, and a large cost carries little more information.
_MAX_RELATIVE_COST = 4.0


class SearchScoreRecorder:
    """Records the `SearchScores` of the realisations of `task`, in the order of its search."""

    def __init__(self, task: GenerationTask) -> None:
        self._preferences = task.preferences
        self._model = self._preferences.select_model(task.semantics)
        self._first_cost = 0.0
        self._scores: dict[str, SearchScores] = {}
        self._subtree_costs: dict[Derivation, tuple[float, int]] = {}

    def record(self, realisation: Realisation, is_first_stage: bool = True) -> Realisation:
        """Return `realisation`. If a later search stage found it, it gets the maximum cost."""
        text, derivation = realisation
        if not self._scores:
            self._first_cost = derivation.cost
        cost = derivation.cost - self._first_cost if is_first_stage else _MAX_RELATIVE_COST
        self._scores[text] = SearchScores(
            len(self._scores),
            min(cost, _MAX_RELATIVE_COST),
            self._preferences.compute_cost(derivation, self._model, self._subtree_costs),
        )
        return realisation

    def build_candidates(self, realisations: Iterable[Realisation]) -> list[Candidate]:
        """Return a candidate for each of `realisations`, which `record` must have seen."""
        self._subtree_costs.clear()
        return [
            attrs.evolve(candidate, search=self._scores[candidate.text])
            for candidate in build_candidates(*zip(*realisations, strict=True))
        ]
