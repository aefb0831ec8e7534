"""The response to one input, independent of the direction and the protocol."""

from typing import NamedTuple

import attrs

lazy from ebl_nlg.parsing.input_tokens import InputToken


class AceResult(NamedTuple):
    """One string or reading. The parts that the flags do not ask for are empty."""

    surface: str
    score: float
    derivation: str
    mrs: str
    tree: str
    probability: float | None = None


class ChartCounts(NamedTuple):
    """Counts of chart edges, unifications and structure copies."""

    passive: int = 0
    active: int = 0
    packed: int = 0
    unifications: int = 0
    copies: int = 0

    def subtract(self, earlier: ChartCounts) -> ChartCounts:
        return ChartCounts(
            self.passive - earlier.passive,
            self.active - earlier.active,
            self.packed - earlier.packed,
            self.unifications - earlier.unifications,
            self.copies - earlier.copies,
        )


@attrs.frozen
class Response:
    """The results for the input `text`. `error` is set if they are missing or truncated."""

    text: str
    results: list[AceResult] = attrs.Factory(list)
    error: str | None = None
    notes: tuple[str, ...] = ()
    tokens: tuple[InputToken, ...] = ()
    mapped_tokens: tuple[InputToken, ...] = ()


class ResourceUsage(NamedTuple):
    counts: ChartCounts
    cpu_ms: int
    real_ms: int
