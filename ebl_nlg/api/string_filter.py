"""Filtering strings from another source, such as a dialogue model, by a controlled language."""

from collections.abc import Container, Iterable

from ebl_nlg.api.ambiguity import AmbiguitySorter
from ebl_nlg.api.generator import Generator
from ebl_nlg.chart.limits import ResourceLimiter

_MAX_READINGS = 10


class StringFilter:
    """Applies the mode and the settings of `generator` to strings that it did not generate."""

    def __init__(self, generator: Generator) -> None:
        self._generator = generator
        self._sorter = AmbiguitySorter(generator.realiser)

    def select_strings(
        self, strings: Iterable[str], n: int, generated: Container[str]
    ) -> tuple[list[str], str | None]:
        """Return the first `n` licensed `strings`, and the limit that ended the checks, if any.

        Those in `generated` are known to be licensed. Unambiguous ones come first if the generator
        prefers them.
        """
        generator = self._generator
        limiter = ResourceLimiter(generator.timeout, generator.megabytes)
        preferred: list[str] = []
        others: list[str] = []
        for text in strings:
            if len(preferred) == n:
                break
            if text in generated or not generator.is_controlled or self._is_licensed(text, limiter):
                is_preferred = not generator.prefer_unambiguous or self._sorter.has_one_reading(
                    text, limiter
                )
                (preferred if is_preferred else others).append(text)
        return (preferred + others)[:n], limiter.limit

    def _is_licensed(self, text: str, limiter: ResourceLimiter) -> bool:
        """Return True if the generator gives `text` for one of its readings."""
        if limiter.poll_clock():
            return False
        parsed = self._sorter.parser.parse(text, _MAX_READINGS, parent_limiter=limiter)
        return any(
            text in self._generator.generate(reading.mrs, None, parent_limiter=limiter).strings
            for reading in parsed.readings
        )
