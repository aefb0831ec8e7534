"""The optional fields of a `Result` that need a derivation's feature structure."""

from collections.abc import Iterable, Iterator

import attrs

from ebl_nlg.api.results import BYTES_PER_PREDICATION, Result
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.task import GenerationTask, Realisation
from ebl_nlg.semantics.mrs import Mrs
lazy from ebl_nlg.parsing.trees import Labeller


class AnalysisCollector:
    """Computes each string's MRS and root if `needs_mrs`, and its tree if there is a `labeller`.

    This is done as the search yields each string, so that the limits of `task` apply to it.
    """

    def __init__(
        self, realiser: Realiser, task: GenerationTask, needs_mrs: bool, labeller: Labeller | None
    ) -> None:
        self._realiser, self._task = realiser, task
        self._needs_mrs, self._labeller = needs_mrs, labeller
        self._mrs_by_realisation: dict[Realisation, Mrs] = {}
        self._root_by_realisation: dict[Realisation, str] = {}
        self._tree_by_realisation: dict[Realisation, str] = {}

    def record_analyses(self, realisations: Iterable[Realisation]) -> Iterator[Realisation]:
        """Yield `realisations` unchanged, and store the analysis of each."""
        task = self._task
        for realisation in realisations:
            derivation = realisation.derivation
            if self._needs_mrs:
                mrs = self._mrs_by_realisation[realisation] = task.extract_mrs(derivation)
                root = self._realiser.find_compatible_root(derivation.structure)
                self._root_by_realisation[realisation] = root.name if root else ""
                task.limiter.charge_memory(BYTES_PER_PREDICATION * len(mrs.predications))
            if self._labeller is not None:
                task.build_all_structures(derivation)
                forms = map(" ".join, derivation.words)
                self._tree_by_realisation[realisation] = self._labeller.format_tree(
                    derivation, forms
                )
            yield realisation

    def add_to_result(self, result: Result) -> Result:
        """Return `result` with the analyses of its strings."""
        realisations = list(map(Realisation, result.strings, result.derivations, strict=True))

        def select_values[Value](values: dict[Realisation, Value]) -> tuple[Value, ...]:
            return tuple(values[realisation] for realisation in realisations) if values else ()

        return attrs.evolve(
            result,
            meanings=select_values(self._mrs_by_realisation),
            roots=select_values(self._root_by_realisation),
            trees=select_values(self._tree_by_realisation),
        )
