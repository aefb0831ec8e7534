"""Diagnosis of an input without realisations, from cheap and certain checks to heuristics."""

import itertools
import time

import attrs

from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.variables import UnrealisableError
from ebl_nlg.tools.explain import edits, well_formedness
from ebl_nlg.tools.explain.blockers import GenerationBlockers
from ebl_nlg.tools.explain.findings import Explanation, Finding
from ebl_nlg.tools.explain.graph import MrsGraph
from ebl_nlg.tools.explain.lexical_gaps import LexicalGaps
from ebl_nlg.tools.explain.properties import (
    find_missing_properties,
    find_unknown_properties,
    find_unrealisable_properties,
)
from ebl_nlg.tools.explain.rejections import compute_distance, find_differences, unpack_until_valid
from ebl_nlg.tools.explain.speculative_edits import propose_speculative_edits
from ebl_nlg.tools.explain.state import MAX_DISPLAYED_COUNT, DiagnosisState
from ebl_nlg.tools.explain.unification_failures import ForestInspector
from ebl_nlg.tools.explain.variants import Sample, VariantRunner

_MAX_EDITS = 8
_MAX_DISCONNECTED_EPS = 2  # A noun and its quantifier.
_VARIANT_TIMEOUT_FACTOR = 10  # Multiplies the search time of the unedited input.
_MIN_VARIANT_TIMEOUT = 1.0


class Diagnosis:
    """Diagnoses one input. Each error is edited out, so that the next one can be detected."""

    def __init__(self, variant_runner: VariantRunner, blockers: GenerationBlockers) -> None:
        self._variant_runner = variant_runner
        self._blockers = blockers
        self._realiser = variant_runner.realiser
        self._grammar = variant_runner.grammar
        self._state = DiagnosisState(variant_runner)

    def explain(self, mrs: Mrs) -> Explanation:
        """Return the explanation for `mrs`, after at most `_MAX_EDITS` rounds of editing."""
        current: Mrs | None = mrs
        while current is not None and len(self._state.applied_edits) <= _MAX_EDITS:
            current = self._diagnose_next_error(current)
        explanation = self._state.build_explanation()
        return (
            explanation if explanation.status == "ok" else _report_disconnection(explanation, mrs)
        )

    def _diagnose_next_error(self, mrs: Mrs) -> Mrs | None:
        """Record the findings for `mrs`. Return an edited MRS to diagnose next, or None to stop."""
        state, grammar = self._state, self._grammar
        for finding in find_unknown_properties(mrs, grammar):
            if state.test_hypotheses([finding]):
                return None
            state.confirm_findings(finding)
            return state.apply_edit(
                min(
                    finding.edits,
                    key=lambda edit: len([*find_unknown_properties(edit.mrs, grammar)]),
                )
            )
        try:
            task = self._realiser.start_task(mrs, self._variant_runner.create_limiter())
        except UnrealisableError as error:
            state.confirm_findings(Finding("input", str(error)))
            return None
        gaps = LexicalGaps(task.candidates, self._variant_runner)
        graph = MrsGraph(task.semantics.mrs)
        hypotheses = [
            *gaps.unknown_role_hypotheses,
            *well_formedness.propose_hypotheses(graph, grammar),
            *gaps.missing_role_hypotheses,
        ]
        if gaps.definite_findings:
            return self._diagnose_lexical_gaps(gaps.definite_findings, hypotheses, graph)
        if violation := self._realiser.describe_rejected_icons(mrs):
            return self._diagnose_icons_violation(violation, mrs)
        return self._diagnose_chart(mrs, graph, hypotheses)

    def _diagnose_icons_violation(self, violation: str, mrs: Mrs) -> Mrs | None:
        """Record `violation`, an ICONS that no generation root allows. Return `mrs` without it."""
        sample = self._variant_runner.generate_first(mrs, self._blockers.any_root_validator)
        if self._record_blockers(sample, mrs):
            return None
        describe_violation = self._realiser.describe_rejected_icons
        link = next(
            link for link in mrs.icons if describe_violation(edits.replace_parts(mrs, icons=[link]))
        )
        self._state.confirm_findings(Finding("roots", violation, link))
        return self._state.apply_edit(edits.set_link(mrs, link, None))

    def _diagnose_lexical_gaps(
        self, gap_findings: list[Finding], hypotheses: list[Finding], graph: MrsGraph
    ) -> Mrs | None:
        """Record `gap_findings`, or their root cause. Return an edited MRS if more gaps remain."""
        state, first_gap = self._state, gap_findings[0]
        missing_properties = find_missing_properties(graph, self._grammar)
        if state.test_hypotheses(missing_properties) or state.test_hypotheses([first_gap]):
            return None
        # An entry with several EPs also fails if the input links those EPs incorrectly.
        if state.test_hypotheses(hypotheses):
            state.confirm_findings(first_gap)
            return None
        if self._try_property_edits(graph, set()):
            return None
        state.confirm_findings(first_gap)
        if first_gap.edits and len(gap_findings) > 1:
            return state.apply_edit(first_gap.edits[0])
        state.confirm_findings(*gap_findings[:MAX_DISPLAYED_COUNT])
        mrs = graph.mrs
        uncovered_eps = [ep for ep in mrs.predications if ep.predicate == first_gap.culprits[0]]
        state.test_hypotheses(
            [attrs.evolve(first_gap, edits=(edits.drop_predication(mrs, uncovered_eps[0]),))]
        )
        return None

    def _diagnose_chart(self, mrs: Mrs, graph: MrsGraph, hypotheses: list[Finding]) -> Mrs | None:
        """Search the chart for `mrs` and record the findings. Return an edited MRS, or None."""
        realiser, variant_runner, state = self._realiser, self._variant_runner, self._state
        start_time = time.monotonic()
        limiter = variant_runner.create_limiter(round(variant_runner.remaining_seconds / 2, 2))
        task = realiser.start_task(mrs, limiter)
        packed_forest = task.build_forest()
        elapsed_seconds = time.monotonic() - start_time
        variant_runner.variant_timeout = min(
            variant_runner.variant_timeout,
            max(_MIN_VARIANT_TIMEOUT, _VARIANT_TIMEOUT_FACTOR * elapsed_seconds),
        )
        text, rejected = unpack_until_valid(task, packed_forest, realiser)
        if text is not None:
            state.record_success(mrs, text, [])
            return None
        if limiter.limit:
            state.status = state.status if state.applied_edits else "limit"
            state.findings.append(
                Finding("limit", limiter.limit, confirmed=not limiter.is_nearly_exhausted)
            )
        elif self._record_blockers(self._blockers.try_other_roots(task, packed_forest), mrs):
            return None
        if rejected:
            self._diagnose_rejections(task.semantics.original, rejected, hypotheses, graph)
            return None
        inspector = ForestInspector(task.semantics, packed_forest, realiser)
        frontier = inspector.get_frontier_variables()
        constituent_findings = list(inspector.build_findings())
        # An entry rarely repairs a disconnected input, and trying a large grammar's takes seconds.
        tries_entries = self._blockers.has_few_vacuous_entries or not (
            graph.unreachable_labels or graph.find_disconnected_parts()
        )
        if state.test_hypotheses(hypotheses) or (tries_entries and self._try_lexical_blockers(mrs)):
            return None
        if self._try_speculative_edits(graph, frontier):
            state.details += constituent_findings
            return None
        if edited_mrs := self._apply_best_partial_fix(mrs, hypotheses):
            return edited_mrs
        try_entries = self._blockers.try_untriggered_entries
        sample = try_entries(mrs, variant_runner) if tries_entries else None
        if not self._record_blockers(sample, mrs):
            state.findings += hypotheses[:2]
            state.details += constituent_findings
        return None

    def _diagnose_rejections(
        self, mrs: Mrs, rejected: list[Sample], hypotheses: list[Finding], graph: MrsGraph
    ) -> None:
        """Record how the MRSs of the `rejected` strings differ from `mrs`."""
        state = self._state
        comparisons = [
            (sample.text, find_differences(mrs, sample.mrs, self._grammar)) for sample in rejected
        ]
        comparisons = sorted(
            (pair for pair in comparisons if pair[1]), key=lambda pair: compute_distance(pair[1])
        )
        findings_by_culprits: dict[tuple[str, ...], Finding] = {}
        for text, differences in comparisons:
            causes = "; ".join(finding.message for finding in differences[:MAX_DISPLAYED_COUNT])
            message = f'"{text}" was built, and rejected: in its meaning {causes}'
            culprits = tuple(name for finding in differences for name in finding.culprits)
            findings_by_culprits.setdefault(culprits, Finding("comparison", message, culprits))
            state.record_near_miss(
                text,
                [
                    difference.edits[0].unrealised if difference.edits else difference.message
                    for difference in differences
                ],
            )
        closest = list(findings_by_culprits.values())[:1]
        closest_differences = comparisons[0][1] if comparisons else []
        repair_edits = [finding.edits[0] for finding in closest_differences if finding.edits]
        # One well-formedness error can cause several differences; its edit is the smaller fix.
        is_fixed = len(repair_edits) != 1 and state.test_hypotheses(hypotheses)
        if (
            not is_fixed
            and repair_edits
            and (sample := self._variant_runner.generate_first(repair_edits[-1].mrs))
        ):
            state.confirm_findings(*closest)
            state.record_success(repair_edits[-1].mrs, sample.text, repair_edits)
        elif (
            is_fixed
            or state.test_hypotheses(hypotheses)
            or self._try_speculative_edits(graph, set())
        ):
            state.details += closest
        else:
            state.confirm_findings(*list(findings_by_culprits.values())[: MAX_DISPLAYED_COUNT - 1])

    def _try_lexical_blockers(self, mrs: Mrs) -> bool:
        """Return True if a block list or a missing trigger rule is confirmed as the cause.

        A missing entry can be misdiagnosed as a wrong property, so entries are tested first if the
        grammar has few enough for that to be fast.
        """
        blockers, variant_runner = self._blockers, self._variant_runner
        if self._record_blockers(blockers.try_without_block_lists(mrs, variant_runner), mrs):
            return True
        if not blockers.has_few_vacuous_entries:
            return False
        return self._record_blockers(blockers.try_untriggered_entries(mrs, variant_runner), mrs)

    def _record_blockers(self, sample: Sample | None, mrs: Mrs) -> bool:
        """Record what excludes `sample` from generation. Return True if anything does."""
        if sample is None:
            return False
        if findings := self._blockers.find_blockers(sample.derivation, sample.text, mrs):
            self._state.confirm_findings(*findings[:MAX_DISPLAYED_COUNT])
            self._state.record_near_miss(sample.text)
        return bool(findings)

    def _try_property_edits(self, graph: MrsGraph, frontier: set[str]) -> bool:
        """Return True if editing a property gives a string. Variables in `frontier` are first."""
        variables = sorted(graph.mrs.variables, key=lambda name: name not in frontier)
        hypotheses = itertools.chain(
            find_missing_properties(graph, self._grammar),
            find_unrealisable_properties(graph, variables, self._variant_runner),
        )
        return any(self._state.test_hypotheses([finding]) for finding in hypotheses)

    def _try_speculative_edits(self, graph: MrsGraph, frontier: set[str]) -> bool:
        return self._try_property_edits(graph, frontier) or self._state.test_hypotheses(
            propose_speculative_edits(graph)
        )

    def _apply_best_partial_fix(self, mrs: Mrs, hypotheses: list[Finding]) -> Mrs | None:
        """Apply the edit that most increases chart coverage, for an input with several errors.

        Return the edited MRS, or None if no edit of `hypotheses` increases coverage.
        """
        ep_count = len(mrs.predications)
        measure_uncovered = self._variant_runner.measure_uncovered
        scored_hypotheses = [
            (measure_uncovered(hypothesis.edits[0].mrs), hypothesis)
            for hypothesis in hypotheses
            if hypothesis.edits and len(hypothesis.edits[0].mrs.predications) >= ep_count
        ]
        best_score, finding = min(
            scored_hypotheses, key=lambda pair: pair[0], default=((ep_count, 0), None)
        )
        if finding is None or best_score >= measure_uncovered(mrs):
            return None
        self._state.partial_fixes.append(finding)
        return self._state.apply_edit(finding.edits[0])


def _report_disconnection(explanation: Explanation, mrs: Mrs) -> Explanation:
    """Put the disconnected EPs of `mrs` before the findings that may be mere symptoms of them."""
    findings, graph = explanation.findings, MrsGraph(mrs)
    disconnections = [
        next((other for other in findings if other == finding.as_confirmed()), finding)
        for finding in well_formedness.find_disconnected_eps(graph)
    ][:MAX_DISPLAYED_COUNT]
    if not disconnections:
        return explanation
    messages = tuple(finding.message for finding in disconnections)
    others = [finding for finding in findings if not finding.message.endswith(messages)]
    # A missing qeq or a wrong argument can cut off a whole clause, and is then the better cause.
    is_clause = any(len(eps) > _MAX_DISCONNECTED_EPS for eps in graph.find_disconnected_parts())
    independent = [
        finding
        for finding in others
        if finding.confirmed and (is_clause or finding.stage == "lookup")
    ]
    ordered = dict.fromkeys([*independent, *disconnections, *others])
    return attrs.evolve(explanation, findings=tuple(ordered))
