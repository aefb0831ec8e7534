"""Variable properties that are undefined, missing, or unrealisable in their context."""

import difflib
from collections.abc import Iterable, Iterator

from ebl_nlg.errors import InputError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.mrs import Mrs, get_variable_sort
from ebl_nlg.semantics.variables import UnrealisableError
from ebl_nlg.semantics.vpm import EXTERNAL, INTERNAL
from ebl_nlg.tools.explain import edits
from ebl_nlg.tools.explain.findings import Finding
from ebl_nlg.tools.explain.graph import MrsGraph
from ebl_nlg.tools.explain.rejections import find_differences
from ebl_nlg.tools.explain.variants import VariantRunner

_STANDARD_SORTS = "xehiu"


def sort_by_similarity(name: str, candidates: Iterable[str]) -> list[str]:
    """Return all `candidates`, sorted by their similarity to `name`, highest first."""

    def compute_sort_key(other: str) -> tuple[bool, bool, float]:
        has_same_suffix = name.split(".")[-1] == other.split(".")[-1]
        similarity = difflib.SequenceMatcher(None, name, other).ratio()
        return not has_same_suffix, name[:1] != other[:1], -similarity

    return sorted(candidates, key=compute_sort_key)


def find_unknown_properties(mrs: Mrs, grammar: Grammar) -> Iterator[Finding]:
    """Yield a finding for each invalid sort, property or value. Each excludes every string."""
    variables = grammar.context.variables
    known_names = variables.mapping.get_property_names(EXTERNAL)
    for variable, properties in mrs.variables.items():
        sort = get_variable_sort(variable)
        if error_message := _describe_constraint_error(grammar, sort):
            sort_edits = [edits.set_sort(mrs, variable, other) for other in _STANDARD_SORTS]
            yield Finding("input", f"{variable}: {error_message}", (variable,), sort_edits)
            continue
        for name, value in properties:
            removal = edits.set_property(mrs, variable, name, None)
            if name not in known_names:
                nearest = sort_by_similarity(name, known_names)[:3]
                message = f"{variable} has {name}, which is none of the grammar's properties"
                message += f". Nearest: {', '.join(nearest)}" if nearest else ""
                rename_edits = [
                    edits.set_property(mrs, variable, name, value, new_name) for new_name in nearest
                ]
                yield Finding("input", message, (variable, name), [*rename_edits, removal])
            elif error_message := _describe_constraint_error(grammar, sort, (name, value)):
                values = sort_by_similarity(value, variables.get_legal_values(name))[:3]
                candidate_edits = [
                    edits.set_property(mrs, variable, name, new_value) for new_value in values
                ]
                yield Finding(
                    "input",
                    f"{variable}: {error_message}",
                    (variable, name),
                    [*candidate_edits, removal],
                )


def _describe_constraint_error(
    grammar: Grammar, sort: str, *properties: tuple[str, str]
) -> str | None:
    try:
        grammar.context.variables.get_constraint(sort, properties)
    except (InputError, UnrealisableError) as error:
        return str(error)
    return None


def get_defaulted_properties(sort: str, grammar: Grammar) -> dict[str, list[str]]:
    """Return the legal values of each property of `sort` for which the VPM has a default."""
    variables = grammar.context.variables
    mapping = variables.mapping
    defaults = mapping.map_properties(sort, {}, EXTERNAL)
    sections = [
        section for section in mapping.sections if defaults.keys() & set(section.names[INTERNAL])
    ]
    return {
        name: variables.get_legal_values(name)
        for section in sections
        for name in section.names[EXTERNAL]
    }


def find_missing_properties(graph: MrsGraph, grammar: Grammar) -> Iterator[Finding]:
    """Yield a hypothesis for each property that the index omits and the VPM has a default for.

    An omitted property is not always underspecified: a missing TENSE may map to untensed.
    """
    mrs, index = graph.mrs, graph.mrs.index
    for name, values in (
        get_defaulted_properties(get_variable_sort(index), grammar).items() if index else ()
    ):
        if index and name not in dict(mrs.variables[index]):
            candidate_edits = [edits.add_property(mrs, index, name, value) for value in values]
            message = (
                f"{graph.describe_variable(index)} has no {name}, which the VPM does not leave open"
            )
            yield Finding("input", message, (index, name), candidate_edits)


def find_unrealisable_properties(
    graph: MrsGraph, variables: list[str], variant_runner: VariantRunner
) -> Iterator[Finding]:
    """Yield a hypothesis for each removal of properties from `variables` that gives a string.

    Remove one property at a time, then all the properties of one variable. The finding's edit sets
    the values that the generated string has.
    """
    mrs = graph.mrs
    single_removals = [
        (variable, [pair]) for variable in variables for pair in mrs.variables[variable]
    ]
    full_removals = [(variable, list(mrs.variables[variable])) for variable in variables]
    for variable, dropped in single_removals + [
        (name, pairs) for name, pairs in full_removals if len(pairs) > 1
    ]:
        remaining = tuple(pair for pair in mrs.variables[variable] if pair not in dropped)
        sample = variant_runner.generate_first(
            edits.replace_parts(mrs, variables=mrs.variables | {variable: remaining})
        )
        differences = find_differences(mrs, sample.mrs, variant_runner.grammar) if sample else []
        if differences and all(difference.edits for difference in differences):
            repair_edits = [difference.edits[0] for difference in differences]
            names = [difference.culprits[-1] for difference in differences]
            values = ", ".join(f"{name}: {value}" for name, value in dropped if name in names)
            edit = edits.Edit(
                "; ".join(repair.description for repair in repair_edits),
                "; ".join(repair.unrealised for repair in repair_edits),
                repair_edits[-1].mrs,
            )
            message = f"{graph.describe_variable(variable)} cannot be {values} here"
            yield Finding("chart", message, (variable, *names), [edit])
