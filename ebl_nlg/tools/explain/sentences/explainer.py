"""`SentenceExplainer`, the public entry point for diagnosing the parse of a sentence."""

from functools import cached_property

from ebl_nlg.api.arguments import Names, parse_names, validate_count
from ebl_nlg.api.parser import Parser
from ebl_nlg.api.readings import ParseResult
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.errors import EblError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.tools.explain.explainer import DEFAULT_TIMEOUT
from ebl_nlg.tools.explain.graph import MrsGraph
from ebl_nlg.tools.explain.sentences.diagnosis import SentenceDiagnoser
from ebl_nlg.tools.explain.sentences.readings import describe_derivation, find_differences
from ebl_nlg.tools.explain.sentences.results import SentenceExplanation, SentenceFinding
from ebl_nlg.tools.explain.variants import MAX_MEGABYTES
from ebl_nlg.tools.explain.well_formedness import find_disconnected_eps

_MAX_COMPARED_READINGS = 100


class SentenceExplainer:
    """Explains sentences with `grammar`. `roots` replaces its parsing roots.

    `timeout` is the time limit in seconds for each sentence.
    """

    def __init__(
        self, grammar: Grammar, *, roots: Names = (), timeout: float = DEFAULT_TIMEOUT
    ) -> None:
        self._grammar, self._roots, self._timeout = grammar, parse_names(roots), timeout
        self._parser = Parser(grammar, roots=self._roots, timeout=timeout, megabytes=MAX_MEGABYTES)

    @cached_property
    def _diagnoser(self) -> SentenceDiagnoser:
        return SentenceDiagnoser(self._grammar, self._roots)

    def explain(self, text: str, n: int | None = 1) -> SentenceExplanation:
        """Return why `text` has no reading, or else its best `n` derivations (all for None)."""
        n = validate_count(n, "derivations")
        with self._grammar.lock:
            limiter = ResourceLimiter(self._timeout, MAX_MEGABYTES)
            compared_count = n and max(n, _MAX_COMPARED_READINGS)
            result = self._parser.parse(text, compared_count)
            if result.readings:
                return self._explain_readings(result, n)
            if result.status == "limit":
                return SentenceExplanation("limit", (SentenceFinding("limit", str(result.limit)),))
            try:
                findings, constituents = self._diagnoser.diagnose(text, limiter)
            except EblError as error:
                return explain_unreadable_sentence(str(error))
            limiter.poll_clock()
            if limiter.limit:
                message = f"the search for a cause is incomplete: {limiter.limit}"
                findings.append(SentenceFinding("limit", message))
            if not findings:
                return explain_unreadable_sentence(str(result.error))
            return SentenceExplanation(result.status, tuple(findings), tuple(constituents))

    def _explain_readings(self, result: ParseResult, n: int | None) -> SentenceExplanation:
        readings = result.readings
        findings = [
            SentenceFinding("semantics", f"in reading {number}, {finding.message}", confirmed=True)
            for number, reading in enumerate(readings[:n], 1)
            for finding in find_disconnected_eps(MrsGraph(reading.mrs))
        ]
        if not result.complete:
            cause = result.limit or f"only the best {len(readings)} are compared"
            findings.append(SentenceFinding("limit", f"there may be more readings: {cause}"))
        return SentenceExplanation(
            result.status,
            tuple(findings),
            reading_count=len(readings),
            derivations=tuple(
                describe_derivation(reading, self._grammar) for reading in readings[:n]
            ),
            differences=find_differences(readings),
        )


def explain_unreadable_sentence(error_message: str) -> SentenceExplanation:
    return SentenceExplanation("error", (SentenceFinding("input", error_message, confirmed=True),))
