"""`Explainer`, the public entry point for diagnosing generation failures."""

import math
from functools import cached_property

import attrs

from ebl_nlg.api.arguments import validate_limits
from ebl_nlg.api.generator import Generator
from ebl_nlg.api.parser import Parser
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.errors import EblError
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.variables import UnrealisableError
from ebl_nlg.tools.explain.blockers import GenerationBlockers
from ebl_nlg.tools.explain.diagnosis import Diagnosis
from ebl_nlg.tools.explain.expectation import ExpectationChecker
from ebl_nlg.tools.explain.findings import Explanation, Finding
from ebl_nlg.tools.explain.variants import MAX_MEGABYTES, VariantRunner
lazy from ebl_nlg.tools.explain.clashes import ClashFinder

DEFAULT_TIMEOUT = 20.0


class Explainer:
    """Diagnoses inputs with the grammar and roots of `generator`, on the unpruned chart.

    An input that the chart realises is then checked against the generator's controlled language.
    `timeout` is the time limit in seconds for each input, including all its edited variants.
    """

    def __init__(self, generator: Generator, timeout: float = DEFAULT_TIMEOUT) -> None:
        validate_limits(timeout=timeout)
        self._generator, self._realiser = generator, generator.realiser
        self._grammar = generator.grammar
        self._timeout = timeout
        self._megabytes = min(generator.megabytes, MAX_MEGABYTES)
        with self._grammar.lock:
            self._blockers = GenerationBlockers(self._realiser)

    def explain(
        self,
        mrs: object,
        expect: str | None = None,
        *,
        timeout: float = math.inf,
        origins: bool = True,
    ) -> Explanation:
        """Return why `mrs` generates no string, or not the string `expect`.

        An invalid `mrs` gives the status `error` and raises no exception. `timeout` lowers the
        explainer's time limit for this call. Without `origins`, clashes are not traced, which
        saves reading the TDL files.
        """
        with self._grammar.lock:
            variant_runner = VariantRunner(
                self._realiser, min(timeout, self._timeout), self._megabytes
            )
            try:
                decoded_mrs = to_mrs(mrs)
                if expect is not None:
                    explanation = self._diagnose_expectation(
                        decoded_mrs, " ".join(expect.split()), variant_runner
                    )
                else:
                    explanation = self._diagnose_failure(decoded_mrs, variant_runner)
                if explanation.status == "ok" and self._generator.is_controlled:
                    limiter = variant_runner.create_limiter(self._timeout)
                    return self._diagnose_refusal(decoded_mrs, expect and explanation.text, limiter)
                findings = [self._trace(finding, origins) for finding in explanation.findings]
                return attrs.evolve(explanation, findings=tuple(findings))
            except EblError as error:
                return explain_unreadable(str(error))

    def _trace(self, finding: Finding, origins: bool) -> Finding:
        """Replace the `site` of `finding` with its clash, if `origins` is True."""
        clashes = []
        if origins and (site := finding.site):
            clashes = [
                clash
                for clash in self._clash_finder.find_clashes(site.host, site.daughters)
                if clash.path.rpartition(".")[2] == site.feature
            ]
        return attrs.evolve(finding, clashes=tuple(clashes[:1]), site=None)

    @cached_property
    def _clash_finder(self) -> ClashFinder:
        return ClashFinder(self._grammar)

    def _diagnose_refusal(
        self, mrs: Mrs, sentence: str | None, limiter: ResourceLimiter
    ) -> Explanation:
        """Check `mrs`, or its string `sentence`, against the controlled language."""
        generator = self._generator
        result = generator.generate(mrs, None if sentence else 1, parent_limiter=limiter)
        for text in result.strings:
            if sentence in (None, text):
                return Explanation("ok", text=text)
        if result.status == "limit":
            return Explanation("limit", (Finding("limit", str(result.reason)),))
        refusal = generator.find_refusal(mrs, sentence, limiter) if sentence else result.refusal
        message = str(refusal or result.reason or "the controlled language lacks this sentence")
        culprits = refusal.culprits if refusal else ()
        return Explanation("none", (Finding("licence", message, culprits, confirmed=True),))

    def _diagnose_failure(self, mrs: Mrs, variant_runner: VariantRunner) -> Explanation:
        explanation = Diagnosis(variant_runner, self._blockers).explain(mrs)
        try:
            self._realiser.start_task(mrs, variant_runner.create_limiter())
        except UnrealisableError:
            pass
        except EblError:  # Report the same status as generation.
            return attrs.evolve(explanation, status="error")
        return explanation

    def _diagnose_expectation(
        self, mrs: Mrs, sentence: str, variant_runner: VariantRunner
    ) -> Explanation:
        try:
            return ExpectationChecker(variant_runner, self._blockers, self._parser).explain(
                mrs, sentence
            )
        except UnrealisableError, EblError:
            explanation = self._diagnose_failure(mrs, variant_runner)
            if explanation.status == "ok":
                raise
            return explanation

    @cached_property
    def _parser(self) -> Parser:
        names = [root.name for root in self._realiser.roots]
        names += map(str.lower, self._grammar.config.get_words("parsing-roots"))
        return Parser(self._grammar, roots=list(dict.fromkeys(names)), timeout=self._timeout / 2)


def explain_unreadable(error_message: str) -> Explanation:
    """Return the explanation for an input that failed to decode with `error_message`."""
    return Explanation("error", (Finding("input", error_message, confirmed=True),))
