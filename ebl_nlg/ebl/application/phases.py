"""The routes and phases of generation, and timing them."""

from time import perf_counter
from typing import Literal

type Route = Literal["template", "phrasal", "learned", "chart", "fragments"]
type Matching = Literal["longest", "exhaustive", "none"]

RETRIEVAL, EXPANSION, LOOKUP, TERMINAL_MATCHING, CHART = PHASES = (
    "retrieval",
    "expansion",
    "look-up",
    "terminal matching",
    "chart",
)
RANKING = "ranking"


class PhaseTimer:
    """Accumulates `milliseconds` by phase since the last call of `start`."""

    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        self.milliseconds: dict[str, float] = {}
        self._last_time = perf_counter()

    def record_interruption(self, phase: str, seconds: float) -> None:
        """Add `seconds` to `phase`, and exclude them from the next `record_phase`."""
        self._last_time += seconds
        self.milliseconds[phase] = self.milliseconds.get(phase, 0.0) + 1000 * seconds

    def record_phase(self, phase: str) -> None:
        """Add the time since the previous `record_phase` or `start` to `phase`."""
        previous_time, self._last_time = self._last_time, perf_counter()
        self.milliseconds[phase] = self.milliseconds.get(phase, 0.0) + 1000 * (
            self._last_time - previous_time
        )
