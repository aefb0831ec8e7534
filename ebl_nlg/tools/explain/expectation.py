"""Diagnosis of an expected sentence that is not generated, by parsing it and comparing MRSs."""

from collections import Counter

from ebl_nlg.api.parser import Parser
from ebl_nlg.api.readings import Reading
from ebl_nlg.generation.failure_reasons import format_list
from ebl_nlg.generation.surface import normalise_wording
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.tools.explain.blockers import GenerationBlockers
from ebl_nlg.tools.explain.edits import format_predication
from ebl_nlg.tools.explain.findings import Explanation, Finding
from ebl_nlg.tools.explain.rejections import compute_distance, find_differences
from ebl_nlg.tools.explain.variants import VariantRunner

_MAX_READINGS = 300
_MAX_READINGS_CHECKED_FOR_BLOCKERS = 20
_MAX_FINDINGS = 4


class ExpectationChecker:
    """Checks whether an input generates a given sentence."""

    def __init__(
        self, variant_runner: VariantRunner, blockers: GenerationBlockers, parser: Parser
    ) -> None:
        self._variant_runner = variant_runner
        self._blockers = blockers
        self._parser = parser
        self._realiser = variant_runner.realiser
        self._grammar = variant_runner.grammar

    def explain(self, mrs: Mrs, sentence: str) -> Explanation:
        """Return why `mrs` does not generate `sentence`, or the status `ok` if it does."""
        realiser, variant_runner = self._realiser, self._variant_runner
        limiter = variant_runner.create_limiter(round(variant_runner.remaining_seconds / 2, 2))
        similar_text = None
        task = realiser.start_task(mrs, limiter)
        for text, _ in task.unpack_realisations(task.build_forest()):
            if text == sentence:
                return Explanation("ok", text=text)
            similar_text = similar_text or (
                text if normalise_wording(text) == normalise_wording(sentence) else None
            )
        findings = []
        if similar_text:
            message = (
                f'"{similar_text}" is generated, which differs only in case, spaces or punctuation'
            )
            findings.append(Finding("comparison", message, confirmed=True))
        else:
            findings += self._compare_readings(task.semantics.original, sentence)[:_MAX_FINDINGS]
        if limiter.limit:
            findings.append(Finding("limit", f"the search is incomplete: {limiter.limit}"))
        return Explanation("limit" if limiter.limit else "none", tuple(findings))

    def _compare_readings(self, mrs: Mrs, sentence: str) -> list[Finding]:
        """Return the findings for the reading of `sentence` that is closest to `mrs`."""
        limiter = self._variant_runner.create_limiter(
            round(self._variant_runner.remaining_seconds, 2)
        )
        result = self._parser.parse(sentence, _MAX_READINGS, parent_limiter=limiter)
        if not result.readings:
            message = f'"{sentence}" does not parse: {result.reason}'
            return [Finding("parsing", message, result.uncovered, confirmed=result.complete)]
        comparisons = []
        for reading in result.readings:
            comparisons.append((self._find_differences(mrs, reading.mrs), reading))
            if not self._variant_runner.remaining_seconds:
                break
        matching_readings = [reading for differences, reading in comparisons if not differences]
        if matching_readings:
            return min(
                (
                    self._find_blockers(reading, mrs, sentence)
                    for reading in matching_readings[:_MAX_READINGS_CHECKED_FOR_BLOCKERS]
                ),
                key=len,
            )
        closest = min((differences for differences, _ in comparisons), key=_compute_sort_key)
        reading_count = len(comparisons)
        reading_description = (
            "its reading" if reading_count == 1 else f"the closest of {reading_count} readings"
        )
        return [
            Finding(
                "comparison",
                f'"{sentence}" means something else: in {reading_description}, '
                f"{difference.message}",
                difference.culprits,
                confirmed=result.complete and reading_count == len(result.readings),
            )
            for difference in closest
        ]

    def _find_differences(self, expected: Mrs, actual: Mrs) -> list[Finding]:
        """Return how `actual` differs from `expected`: in detail, or as missing and extra EPs."""
        differences = find_differences(expected, actual, self._grammar)
        expected_counts, actual_counts = (
            Counter(map(format_predication, mrs.predications)) for mrs in (expected, actual)
        )
        if expected_counts == actual_counts or all(finding.edits for finding in differences):
            return differences
        missing = sorted((expected_counts - actual_counts).elements())
        extra = sorted((actual_counts - expected_counts).elements())
        messages = [f"there is no {format_list(missing)}"] if missing else []
        messages += [f"the input lacks {format_list(extra)}"] if extra else []
        return [Finding("lookup", "; ".join(messages), (*missing, *extra))]

    def _find_blockers(self, reading: Reading, mrs: Mrs, sentence: str) -> list[Finding]:
        findings = self._blockers.find_blockers(reading.derivation, sentence, mrs)
        if findings:
            # Some grammars parse and generate punctuation with different signs.
            punctuation_signs = {
                sign.name
                for node in reading.derivation.nodes()
                if any(
                    not normalise_wording("".join(map("".join, member.words)))
                    for member in (node, *node.daughters)
                )
                for sign in (node.sign,)
            }
            return [
                finding for finding in findings if finding.culprits[0] not in punctuation_signs
            ] or findings
        message = (
            f'"{sentence}" parses to this MRS with entries and rules that generation may use, '
            "so either a word is generated with another spelling, or a trigger rule excludes it"
        )
        return [Finding("chart", message)]


def _compute_sort_key(differences: list[Finding]) -> tuple[int, int]:
    """Return the number of missing or extra EPs, then the distance of `differences`."""
    return sum(
        len(finding.culprits) for finding in differences if finding.stage == "lookup"
    ), compute_distance(differences)
