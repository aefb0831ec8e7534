"""Reordering derivations by a model with non-local features."""

import heapq
from collections.abc import Iterable, Iterator

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.options import ScoringModel

WINDOW_SIZE = 30


def rescore(
    derivations: Iterable[Derivation], model: ScoringModel | None
) -> Iterator[tuple[float, Derivation]]:
    """Yield (corrected cost, derivation) pairs, each the best in a window of `WINDOW_SIZE`.

    `derivations` are in order of cost, so a pair that no later one can beat is yielded at once.
    """
    if model is None or model.correction is None:
        yield from ((derivation.cost, derivation) for derivation in derivations)
        return
    heap: list[tuple[float, int, Derivation]] = []
    for serial, derivation in enumerate(derivations):
        heapq.heappush(heap, (derivation.cost + model.correction(derivation), serial, derivation))
        min_later_cost = derivation.cost + model.min_correction
        while len(heap) >= WINDOW_SIZE or (heap and heap[0][0] <= min_later_cost):
            yield heapq.heappop(heap)[::2]
    yield from (entry[::2] for entry in sorted(heap))
