"""Other strings for a sentence: parse it, and generate from its MRS."""

import sys
from typing import NamedTuple

from ebl_nlg.api.arguments import validate_count
from ebl_nlg.api.generator import Generator
from ebl_nlg.api.parser import Parser
from ebl_nlg.api.readings import Reading
from ebl_nlg.api.results import Result, Status
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.semantics.unknown_words import restore_letter_case
from ebl_nlg.text.letters import fold_case

# How many further readings are tried when none of the best can be realised.
_MAX_FALLBACK_READINGS = 20


class Paraphrases(NamedTuple):
    """`strings` are best first, and exclude the input. `reason` is set unless `status` is `ok`."""

    status: Status
    strings: list[str]
    reason: str | None = None


class Paraphraser:
    """Generates from the best `readings` only, since other readings have other meanings.

    If generation gives no string for any of them, the next reading that gives one is used. The
    larger of the parser's and the generator's timeouts covers the parse and all its readings.
    """

    def __init__(self, parser: Parser, generator: Generator, readings: int = 1) -> None:
        self._parser, self._generator, self._reading_count = parser, generator, readings

    def paraphrase(self, text: str, n: int | None = None) -> Paraphrases:
        """Return up to `n` other strings, or with None all of them."""
        n = validate_count(n, "paraphrases")
        parser, generator = self._parser, self._generator
        limiter = ResourceLimiter(
            max(parser.timeout, generator.timeout), max(parser.megabytes, generator.megabytes)
        )
        parsed = parser.parse(text, self._reading_count, parent_limiter=limiter)
        if not parsed.readings:
            return Paraphrases(parsed.status, [], parsed.reason)
        if parsed.limit:
            limiter.record_limit(parsed.limit)
        collector = _ParaphraseCollector(generator, text, n, limiter)
        for reading in parsed.readings:
            collector.add_reading(reading)
        if not (collector.has_realisation or parsed.complete or limiter.limit):
            self._add_fallback_reading(text, parsed.readings, collector, limiter)
        return collector.build_result()

    def _add_fallback_reading(
        self,
        text: str,
        tried_readings: tuple[Reading, ...],
        collector: _ParaphraseCollector,
        limiter: ResourceLimiter,
    ) -> None:
        seen = {reading.simplemrs() for reading in tried_readings}
        reading_count = self._reading_count + _MAX_FALLBACK_READINGS
        parsed = self._parser.parse(text, reading_count, parent_limiter=limiter)
        for reading in parsed.readings:
            if (mrs := reading.simplemrs()) not in seen and not collector.has_realisation:
                seen.add(mrs)
                collector.add_reading(reading)
        if parsed.limit and not collector.has_realisation:
            limiter.record_limit(parsed.limit)


class _ParaphraseCollector:
    """Up to `n` paraphrases of `text`. Each limit that generation reaches is noted in `limiter`.

    `has_realisation` is True once a reading has given a string, if only `text` itself.
    """

    def __init__(
        self, generator: Generator, text: str, n: int | None, limiter: ResourceLimiter
    ) -> None:
        self._generator, self._source_key = generator, _build_comparison_key(text)
        self._text, self._n, self._limiter = text, n, limiter
        self._strings_by_key: dict[str, str] = {}
        self._failure_reason: str | None = None
        self.has_realisation = False

    def add_reading(self, reading: Reading) -> None:
        if (self._n and len(self._strings_by_key) >= self._n) or self._limiter.poll_clock():
            return
        result, strings = self._generate_strings(reading)
        self.has_realisation |= bool(result.strings)
        self._failure_reason = self._failure_reason or result.reason
        if result.status == "limit" and result.reason:
            self._limiter.record_limit(result.reason)
        for string in strings:
            self._strings_by_key.setdefault(_build_comparison_key(string), string)
        self._limiter.charge_memory(2 * sum(map(sys.getsizeof, strings)))

    def build_result(self) -> Paraphrases:
        strings = list(self._strings_by_key.values())[: self._n]
        if self._limiter.limit:
            return Paraphrases("limit", strings, self._limiter.limit)
        if strings:
            return Paraphrases("ok", strings)
        if self.has_realisation:
            return Paraphrases("none", [], "the grammar has no other realisation of this sentence")
        return Paraphrases("none", [], self._failure_reason)

    def _generate_strings(self, reading: Reading) -> tuple[Result, list[str]]:
        """Return the result for `reading`, and those of its strings that are not the input.

        If a subgrammar gives too few such strings, all strings are requested.
        """
        n, mrs = self._n, restore_letter_case(reading.mrs, self._text)
        for requested_count in (n + 1, None) if n else (None,):
            result = self._generator.generate(mrs, requested_count, parent_limiter=self._limiter)
            others = [s for s in result.strings if _build_comparison_key(s) != self._source_key]
            if result.status != "ok" or result.complete or len(others) >= (n or 0):
                break
        return result, others


def _build_comparison_key(text: str) -> str:
    """Return a key that is equal for strings that differ only in case, spacing or a full stop."""
    return "".join(fold_case(text).split()).rstrip(".")
