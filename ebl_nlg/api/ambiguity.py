"""Putting the strings with one reading first."""

import math
from collections.abc import Callable
from typing import Any

import attrs

from ebl_nlg.api.parser import Parser
from ebl_nlg.api.results import Result
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.semantics.isomorphism import MrsGraph

_MAX_CANDIDATES = 200
_MAX_READINGS = 16  # A string with this many counts as ambiguous, even if they have one MRS.
_PER_STRING_FIELDS = ("strings", "derivations", "meanings", "scores", "roots", "trees")

# Returns up to `n` strings, or all for None. If the flag is set, every stage runs.
type Pipeline = Callable[[int | None, ResourceLimiter, bool], Result]
type Position = tuple[Result, int]


class AmbiguitySorter:
    """Parses strings with the parsing roots of the grammar, or else with those of `realiser`."""

    def __init__(self, realiser: Realiser) -> None:
        grammar = realiser.grammar
        self.parser = Parser(
            grammar,
            roots=grammar.config.get_words("parsing-roots") or [r.name for r in realiser.roots],
            timeout=math.inf,
            megabytes=math.inf,
        )

    def generate_sorted(
        self, run: Pipeline, n: int | None, limiter: ResourceLimiter, timeout: float
    ) -> Result:
        """Return the result of `run`, with more candidates if one of its strings is ambiguous.

        The second search gets half of `timeout`, so that its strings can still be parsed.
        """
        first = run(n, limiter, False)
        if len(first.strings) < 2 and (first.complete or not first.strings):
            return first
        unambiguous: dict[str, Position] = {}
        others: dict[str, Position] = {}
        self._classify_strings(first, n, limiter, unambiguous, others)
        last = first
        if others and n and not first.complete and not limiter.is_exhausted:
            max_count = max(n, _MAX_CANDIDATES)
            last = run(max_count, ResourceLimiter(timeout / 2, parent=limiter), True)
            self._classify_strings(last, n, limiter, unambiguous, others)
            if len(unambiguous) < n and last.status == "limit":
                limiter.record_limit("a limit ended the search for an unambiguous string")
            elif len(unambiguous) < n and len(last.strings) == max_count:
                note = f"only the first {max_count} strings were checked for ambiguity"
                first = attrs.evolve(first, notes=(*first.notes, note))
        positions = [*unambiguous.values(), *others.values()][:n]
        fields: dict[str, Any] = {
            name: type(values)(getattr(result, name)[index] for result, index in positions)
            for name in _PER_STRING_FIELDS
            if (values := getattr(first, name))
        }
        if limiter.limit:
            fields |= {"status": "limit", "reason": limiter.limit}
        is_complete = last.complete and len(last.strings) == len(positions)
        return attrs.evolve(first, route=positions[0][0].route, complete=is_complete, **fields)

    def _classify_strings(
        self,
        result: Result,
        n: int | None,
        limiter: ResourceLimiter,
        unambiguous: dict[str, Position],
        others: dict[str, Position],
    ) -> None:
        """Add the new strings of `result` to `unambiguous`, until it has `n`, or to `others`."""
        for index, text in enumerate(result.strings):
            if text not in unambiguous and text not in others:
                is_checked = len(unambiguous) != n and not limiter.poll_clock()
                is_unambiguous = is_checked and self.has_one_reading(text, limiter)
                (unambiguous if is_unambiguous else others)[text] = result, index

    def has_one_reading(self, text: str, limiter: ResourceLimiter) -> bool:
        """Return True if `text` parses, and all its derivations have the same MRS."""
        parsed = self.parser.parse(text, _MAX_READINGS, parent_limiter=limiter)
        if parsed.limit:
            limiter.record_limit(parsed.limit)
        return parsed.complete and len({MrsGraph(reading.mrs) for reading in parsed.readings}) == 1
