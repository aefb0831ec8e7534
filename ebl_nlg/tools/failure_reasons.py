"""Replacement of a failed result's `reason` with a diagnosis from `Explainer`."""

import time
from functools import cached_property

import attrs

from ebl_nlg.api.generator import Generator
from ebl_nlg.api.results import Result
lazy from ebl_nlg.tools.explain.explainer import Explainer
lazy from ebl_nlg.tools.explain.findings import Explanation, NearMiss

# The count limit makes the reasons reproducible. Only hard inputs reach the timeouts (seconds).
_MAX_EXPLAINED_FAILURES = 10
_REASON_TIMEOUT = 0.3
_TOTAL_REASON_TIMEOUT = 1.0
_NEAR_MISS_TIMEOUT = 10.0


class FailureAnnotator:
    """Annotates the results of `generator` that have no string."""

    def __init__(self, generator: Generator) -> None:
        self._generator = generator
        self._remaining_failures = _MAX_EXPLAINED_FAILURES
        self._remaining_seconds = _TOTAL_REASON_TIMEOUT

    @cached_property
    def _reason_explainer(self) -> Explainer:
        return Explainer(self._generator, _REASON_TIMEOUT)

    @cached_property
    def _near_miss_explainer(self) -> Explainer:
        return Explainer(self._generator, _NEAR_MISS_TIMEOUT)

    def annotate_with_reason(self, mrs: object, result: Result) -> Result:
        """Return `result` with a diagnosed reason, for the first few failures of a batch only."""
        if result.refusal is not None:
            return result
        self._remaining_failures -= 1
        is_fast = result.ms < 1000 * _REASON_TIMEOUT / 2
        if self._remaining_failures < 0 or self._remaining_seconds <= 0 or not is_fast:
            return result
        start_time = time.monotonic()
        explanation = self._explain_in_remaining_time(self._reason_explainer, mrs, result)
        self._remaining_seconds -= time.monotonic() - start_time
        return self._replace_reason(result, explanation)

    def annotate_with_near_misses(
        self, mrs: object, result: Result
    ) -> tuple[Result, tuple[NearMiss, ...]]:
        """Return `result` with a diagnosed reason, and its near misses. A note reports a limit."""
        explanation = self._explain_in_remaining_time(self._near_miss_explainer, mrs, result)
        limits = [finding.message for finding in explanation.findings if finding.stage == "limit"]
        if limits and result.status != "limit":
            note = f"the search for near misses is incomplete: {limits[0]}"
            result = attrs.evolve(result, notes=(*result.notes, note))
        return self._replace_reason(result, explanation), explanation.near_misses

    def _explain_in_remaining_time(
        self, explainer: Explainer, mrs: object, result: Result
    ) -> Explanation:
        """Explain `mrs` within what the search for `result` left of the generator's timeout."""
        timeout = max(0.0, self._generator.timeout - result.ms / 1000)
        return explainer.explain(mrs, timeout=timeout, origins=False)

    def _replace_reason(self, result: Result, explanation: Explanation) -> Result:
        is_confirmed = any(finding.confirmed for finding in explanation.findings)
        if result.status == "none" and result.refusal is None and is_confirmed:
            reason = self._generator.add_mode_hint(explanation.findings[0].message)
            return attrs.evolve(result, reason=reason)
        return result
