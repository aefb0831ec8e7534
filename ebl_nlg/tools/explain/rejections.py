"""Differences between the input and the MRS of a generated string."""

from typing import Any

from ebl_nlg.generation.forest import PackedForest
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.task import GenerationTask
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.comparison import sort_by_connectivity
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.tools.explain import edits
from ebl_nlg.tools.explain.edits import format_predication
from ebl_nlg.tools.explain.findings import Finding
from ebl_nlg.tools.explain.graph import MrsGraph
from ebl_nlg.tools.explain.variants import Sample

_MAX_DIFFERENCES = 8
_MAX_REJECTED_SAMPLES = 40


def unpack_until_valid(
    task: GenerationTask, forest: PackedForest, realiser: Realiser
) -> tuple[str | None, list[Sample]]:
    """Return (first valid string, []), or else (None, up to `_MAX_REJECTED_SAMPLES` samples)."""
    rejected = list[Sample]()
    seen = set()
    for derivation in forest.unpack_derivations(realiser.validator.roots):
        structure = task.build_structure(derivation)
        if structure and structure not in seen and realiser.find_compatible_root(structure):
            seen.add(structure)
            if realisation := task.realise_derivation(derivation):
                return realisation.text, []
            if len(rejected) < _MAX_REJECTED_SAMPLES:
                text = realiser.surface.build_string(derivation.words)
                rejected.append(Sample(text, task.extract_mrs(derivation), derivation))
    return None, rejected


def find_differences(expected: Mrs, actual: Mrs, grammar: Grammar) -> list[Finding]:
    """Return how `actual` differs from `expected`.

    Each finding's edit applies to the result of the previous edit. Only the last finding may have
    no edit.
    """
    matcher = grammar.context.mrs_matcher
    findings = list[Finding]()
    while len(findings) < _MAX_DIFFERENCES:
        if matcher.match(expected, sort_by_connectivity(expected), actual) is not None:
            break
        findings.append(_build_finding(matcher.mismatch, expected, actual, grammar))
        if not findings[-1].edits:
            break
        expected = findings[-1].edits[0].mrs
    return findings


def compute_distance(differences: list[Finding]) -> int:
    """Return the number of `differences`, plus a penalty if one of them has no edit."""
    return len(differences) + _MAX_DIFFERENCES * any(not finding.edits for finding in differences)


def _build_finding(
    mismatch: tuple[Any, ...], expected: Mrs, actual: Mrs, grammar: Grammar
) -> Finding:
    graph = MrsGraph(expected)
    candidate_edits: list[edits.Edit] = []
    match mismatch:
        case ("property", variable, name, value, actual_value):
            actual_property = f"{name}: {actual_value}" if actual_value else f"no {name}"
            message = (
                f"{graph.describe_variable(variable)} has {actual_property}, "
                f"where the input asks for {value}"
            )
            culprits = [variable, name]
            candidate_edits = [edits.set_property(expected, variable, name, actual_value)]
        case ("sort", variable, sort):
            message = f"{graph.describe_variable(variable)} is of the sort {sort}"
            culprits = [variable]
            candidate_edits = [edits.set_sort(expected, variable, sort)]
        case ("role", ep, role):
            message = f"{format_predication(ep)} has no {role}"
            culprits = [ep.predicate, role]
            candidate_edits = [edits.set_role(expected, ep, role, None)]
        case ("hcons" | "icons", link):
            message = f"there is no {' '.join(link)}"
            culprits = list(link)
            candidate_edits = [edits.set_link(expected, link, None)]
        case ("index",):
            index = _find_expected_variable(actual.index, expected, actual, grammar)
            message = (
                f"the INDEX is {graph.describe_variable(index) if index else 'another variable'}"
            )
            message += f", not {expected.index}"
            culprits = ["INDEX", expected.index]
            candidate_edits = [edits.set_index(expected, index)]
        case ("variable", variable):
            message = f"{graph.describe_variable(variable)} is linked differently"
            culprits = [variable]
        case ("predication", ep):
            message = f"nothing matches {format_predication(ep)}"
            culprits = [ep.predicate]
        case ("count", expected_count, actual_count):
            message = f"there are {actual_count} EPs, where the input has {expected_count}"
            culprits = []
        case _:
            message = f"the top is not {expected.top}"
            culprits = ["TOP"]
    return Finding("comparison", message, tuple(culprits), candidate_edits)


def _find_expected_variable(
    variable: str | None, expected: Mrs, actual: Mrs, grammar: Grammar
) -> str | None:
    """Return the variable of `expected` that corresponds to `variable` of `actual`."""
    without_index = edits.replace_parts(expected, index=None)
    mapping = (
        grammar.context.mrs_matcher.match(
            without_index, sort_by_connectivity(without_index), actual
        )
        or {}
    )
    return next(
        (
            expected_name
            for expected_name, actual_name in mapping.items()
            if actual_name == variable
        ),
        None,
    )
