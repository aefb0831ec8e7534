"""The interface of a search stage, and the one stage that needs no subgrammar."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from typing import override

from ebl_nlg.ebl.application.phases import CHART, Route
from ebl_nlg.generation.task import GenerationTask, Realisation
lazy from ebl_nlg.generation.failure_reasons import describe_failure


class Stage(ABC):
    """One search strategy. It keeps no state about an input, and assumes no earlier stage.

    `is_exhaustive` is True if the stage finds every string of the grammar. Its time is charged to
    `phase`. With `repeats_strings`, the caller keeps each realisation, even of an earlier string.
    """

    route: Route
    phase = CHART
    is_exhaustive = False
    repeats_strings = False

    @abstractmethod
    def search(self, task: GenerationTask) -> Iterator[Realisation]:
        """Lazily yield verified realisations, best first, until `task.limiter` is exhausted.

        The caller removes duplicate strings, and stops when it has enough.
        """

    def get_route(self, best: Realisation) -> Route:
        """Return the route to report if `best` is the first result."""
        return self.route

    def describe_failure(self, task: GenerationTask) -> str:
        """Return the reason to report if this was the last stage to run, and none succeeded."""
        return describe_failure(task)


class ChartStage(Stage):
    """The unpruned chart."""

    route = "chart"
    is_exhaustive = True

    @override
    def search(self, task: GenerationTask) -> Iterator[Realisation]:
        if not task.candidates.unmatched_eps:
            yield from task.unpack_realisations(task.build_forest())


class DerivationStage(ChartStage):
    """The unpruned chart, with one result for each derivation instead of each string."""

    repeats_strings = True

    @override
    def search(self, task: GenerationTask) -> Iterator[Realisation]:
        # A wider forest repeats the derivations of the previous one. They are counted because equal
        # trees can differ in which of two equal EPs each word covers.
        yielded_counts: Counter[tuple[str, str]] = Counter()
        counts = yielded_counts.copy()
        forest = None
        for realisation in super().search(task):
            if task.forest is not forest:
                forest, yielded_counts, counts = task.forest, yielded_counts | counts, Counter()
            if yielded_counts or (forest and forest.build_wider):
                key = realisation.text, repr(realisation.derivation)
                counts[key] += 1
                if counts[key] <= yielded_counts[key]:
                    continue
            yield realisation
