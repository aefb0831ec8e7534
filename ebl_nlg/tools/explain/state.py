"""The findings and edits accumulated while diagnosing one input."""

from collections.abc import Iterable

import attrs

from ebl_nlg.api.results import Status
from ebl_nlg.semantics import simplemrs
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.tools.explain.edits import Edit
from ebl_nlg.tools.explain.findings import Explanation, Finding, Fix, NearMiss
from ebl_nlg.tools.explain.variants import VariantRunner

MAX_DISPLAYED_COUNT = 3


class DiagnosisState:
    """Mutable state of one diagnosis.

    `applied_edits` lists the edits made to the input so far. `details` are reported after all
    `findings`. `partial_fixes` holds the findings whose edits increased chart coverage; they are
    confirmed once a phrase covers the whole input.
    """

    def __init__(self, variant_runner: VariantRunner) -> None:
        self._variant_runner = variant_runner
        self.status: Status = "none"
        self.findings: list[Finding] = []
        self.partial_fixes: list[Finding] = []
        self.details: list[Finding] = []
        self.applied_edits: list[Edit] = []
        self._near_misses: list[NearMiss] = []
        self._fix: Fix | None = None
        self._text: str | None = None

    def apply_edit(self, edit: Edit) -> Mrs:
        self.applied_edits.append(edit)
        return edit.mrs

    def confirm_findings(self, *findings: Finding) -> None:
        """Record `findings` and all pending `partial_fixes` as confirmed."""
        self.findings += [finding.as_confirmed() for finding in (*self.partial_fixes, *findings)]
        self.partial_fixes = []

    def test_hypotheses(self, hypotheses: Iterable[Finding]) -> bool:
        """Confirm the first of `hypotheses` with an edit that generates; return True if any has.

        The first edits of all hypotheses are tried before their second edits, and so on.
        """
        attempts = [
            (rank, hypothesis, edit)
            for hypothesis in hypotheses
            for rank, edit in enumerate(hypothesis.edits)
        ]
        for _, finding, edit in sorted(attempts, key=lambda attempt: attempt[0]):
            if sample := self._variant_runner.generate_first(edit.mrs):
                self.confirm_findings(finding)
                self.record_success(edit.mrs, sample.text, [edit])
                return True
        return False

    def record_success(self, mrs: Mrs, text: str, final_edits: list[Edit]) -> None:
        """Record that `mrs`, the input after all edits including `final_edits`, gives `text`."""
        self.confirm_findings()
        all_edits = [*self.applied_edits, *final_edits]
        if all_edits:
            self._fix = Fix(
                tuple(edit.description for edit in all_edits), simplemrs.encode(mrs), text
            )
            self._near_misses.insert(
                0, NearMiss(text, tuple(edit.unrealised for edit in all_edits))
            )
        else:
            self._text = text

    def record_near_miss(self, text: str, unrealised: Iterable[str] = ()) -> None:
        self._near_misses.append(
            NearMiss(text, (*(edit.unrealised for edit in self.applied_edits), *unrealised))
        )

    def build_explanation(self) -> Explanation:
        if self._text is not None:
            return Explanation("ok", text=self._text)
        findings = list(dict.fromkeys([*self.findings, *self.partial_fixes]))
        causes = [finding for finding in findings if finding.confirmed]
        if not causes:
            unconfirmed = [
                attrs.evolve(finding, message=f"perhaps {finding.message}")
                if finding.edits
                else finding
                for finding in findings
            ]
            causes = unconfirmed[:MAX_DISPLAYED_COUNT]
            if not self._variant_runner.remaining_seconds:
                self.details.append(
                    Finding("limit", "the timeout expired before a cause was confirmed")
                )
        displayed = [*causes, *self.details] or [
            Finding("chart", "no phrase is built from this MRS")
        ]
        near_misses: dict[str, NearMiss] = {}
        for near_miss in sorted(self._near_misses, key=lambda near_miss: len(near_miss.unsaid)):
            near_misses.setdefault(near_miss.text, near_miss)
        return Explanation(
            self.status, tuple(displayed), self._fix, (*near_misses.values(),)[:MAX_DISPLAYED_COUNT]
        )
