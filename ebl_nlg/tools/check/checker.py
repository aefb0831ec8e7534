"""`check_grammar`: runs every check, including on a grammar that fails to load."""

from collections.abc import Iterator
from pathlib import Path

import attrs

from ebl_nlg.chart_mapping.rules import partition_rules
from ebl_nlg.errors import GrammarError, Location
from ebl_nlg.files import PathLike
from ebl_nlg.files.image import Image
from ebl_nlg.grammar.cache import compute_code_digest
from ebl_nlg.grammar.core import TRIGGERS
from ebl_nlg.grammar.diagnostics import list_errors
from ebl_nlg.grammar.grammar import Grammar, load_grammar, resolve_config_path
from ebl_nlg.grammar.sources import MAPPING_STATUSES, Sources, read_sources
from ebl_nlg.text.suggestions import format_suggestions
from ebl_nlg.tools.check.cycles import find_rule_cycles
from ebl_nlg.tools.check.entries import find_missing_predicates, find_unmatchable_stems
from ebl_nlg.tools.check.morphology import find_irregular_form_problems, find_shadowed_subrules
from ebl_nlg.tools.check.problems import Problem
from ebl_nlg.tools.check.settings import (
    find_redefinitions,
    find_single_tags,
    find_undefined_blocked_names,
    find_unknown_keys,
)
lazy from ebl_nlg.grammar.compiler import compile_sources

_MAX_COMPILATIONS = 6


def check_grammar(config: PathLike | None = None) -> list[Problem]:
    """Return the problems of the grammar at `config`: errors first, then by file and line.

    Rules and entries that fail to build are excluded, so that the rest can be checked.
    """
    path = resolve_config_path(config)
    if not path.is_file():
        raise GrammarError("there is no such file", Location(str(path)))
    try:
        sources = read_sources(path)
    except GrammarError as error:
        return _convert_errors(error)
    problems = [
        *map(Problem.from_warning, sources.warnings),
        *find_unknown_keys(sources.config),
        *find_redefinitions(sources),
        *find_undefined_blocked_names(sources),
        *find_single_tags(sources),
    ]
    grammar = _build_without_invalid_instances(path, sources, problems)
    if grammar is not None:
        defined_names = {
            definition.name for group in sources.definitions.values() for definition in group
        }
        problems += map(Problem.from_warning, grammar.warnings)
        problems += [*_find_trigger_problems(grammar, defined_names), *find_rule_cycles(grammar)]
        problems += _find_unusable_mapping_rules(grammar)
        problems += find_irregular_form_problems(grammar, defined_names)
        problems += find_shadowed_subrules(grammar)
        problems += [*find_missing_predicates(grammar), *find_unmatchable_stems(grammar)]
    return sorted(
        set(problems), key=lambda problem: (problem.severity, problem.location, problem.message)
    )


def _convert_errors(error: GrammarError) -> list[Problem]:
    errors = list_errors(error)
    return [
        Problem("error", "build", cause.location or Location(""), cause.message) for cause in errors
    ]


def _build_without_invalid_instances(
    path: Path, sources: Sources, problems: list[Problem]
) -> Grammar | None:
    """Return the grammar without its invalid instances, and append their errors to `problems`.

    Return None if it still fails to build.
    """
    for attempt in range(_MAX_COMPILATIONS):
        try:
            if attempt == 0:
                return load_grammar(path)
            return Grammar(Image(compile_sources(sources, compute_code_digest(), None)))
        except GrammarError as error:
            omissions = set(map(str, sources.omissions))  # They are listed as warnings.
            errors = [
                problem
                for problem in _convert_errors(error)
                if f"{problem.location}: {problem.message}" not in omissions
            ]
        problems += errors
        error_locations = {error.location for error in errors}
        remaining = {}
        for status, group in sources.definitions.items():
            invalid_names = {
                definition.name
                for definition in group
                if definition.location in error_locations and status != "type"
            }
            remaining[status] = [
                definition for definition in group if definition.name not in invalid_names
            ]
        if remaining == sources.definitions:
            break
        sources = attrs.evolve(sources, definitions=remaining)
    return None


def _find_unusable_mapping_rules(grammar: Grammar) -> Iterator[Problem]:
    """Yield errors for chart mapping rules that build, without a warning, but cannot be applied."""
    for status in MAPPING_STATUSES:
        for error in partition_rules(grammar, status)[1]:
            yield from _convert_errors(error)


def _find_trigger_problems(grammar: Grammar, defined_names: set[str]) -> Iterator[Problem]:
    lexicon = grammar.lexicon
    records = grammar.image.load_value(TRIGGERS)
    vacuous_ids = {lexicon.names[entry_id]: entry_id for entry_id in lexicon.vacuous_entry_ids}
    for record in records:
        name = record["trigger"]
        location = Location(*record["location"])
        rule = f"the trigger rule '{record['name']}'"
        if name not in defined_names:
            message = f"{rule} names '{name}', which is not an entry"
            message += format_suggestions(name, vacuous_ids)
            yield Problem("warning", "absent-entry", location, message)
        elif name in lexicon.ids_by_name and name not in vacuous_ids:
            message = f"{rule} has no effect: '{name}' has EPs, so lexical lookup finds it"
            yield Problem("warning", "idle-trigger", location, message)
    triggered = {record["trigger"] for record in records}
    for name in vacuous_ids.keys() - triggered - grammar.blocked_entries:
        message = f"'{name}' has no EPs and no trigger rule, so it is never generated"
        location = lexicon.get_definitions(vacuous_ids[name])[0].location
        yield Problem("warning", "no-trigger", location, message)
