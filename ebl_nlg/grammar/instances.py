"""Instances that a grammar can load without: roots, labels, mapping rules and transfer rules."""

import contextlib

from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.builder import StructureBuilder
from ebl_nlg.grammar.diagnostics import ErrorCollector
from ebl_nlg.tdl.config import Config
from ebl_nlg.tdl.definitions import TAG, TYPE, Constraint, Definition

# ACE does not check the features of these instances against their types.
UNCHECKED_STATUSES = ("", "root", "label", "parse-node-labels")


def is_quick_check_instance(definition: Definition, config: Config) -> bool:
    """Return True if `definition` lists PET's quick-check paths, which are not well typed."""
    if definition.name == config.get_word("quickcheck-instance").lower():
        return True
    first_features = {path[:1] for path, _, _ in definition.constraints}
    top_type = config.get_word("top-type", "*top*").lower()
    return definition.parents == (top_type,) and first_features == {("ARGS",)}


def repair_instance(
    definitions: list[Definition], builder: StructureBuilder, diagnostics: ErrorCollector
) -> list[Definition]:
    """Return `definitions` without undefined or inappropriate features, with a warning.

    In an instance that ACE does not check, such a feature constrains nothing.
    Raise `GrammarError` if the instance cannot be built even without them.
    """
    definitions = builder.drop_repeated_values(definitions, "instance")
    try:
        builder.build_instance(definitions, "instance")
    except GrammarError as error:
        paths = _find_inappropriate_paths(definitions, builder)
        definitions = [
            definition._replace(
                constraints=tuple(item for item in definition.constraints if item[0] not in paths)
            )
            for definition in definitions
        ]
        builder.build_instance(definitions, "instance")
        diagnostics.report_as_warning(error, "the constraints on that feature are ignored")
    return definitions


def _find_inappropriate_paths(
    definitions: list[Definition], builder: StructureBuilder
) -> set[tuple[str, ...]]:
    merged = definitions[0]._replace(
        parents=tuple(name for definition in definitions for name in definition.parents)
    )
    compatible: list[Constraint] = []

    def is_compatible(constraint: Constraint) -> bool:
        extended = merged._replace(constraints=(*compatible, constraint), repeated_paths=())
        with contextlib.suppress(GrammarError):
            builder.load_instance([extended], "instance")
            return True
        return False

    paths = set()
    for path, kind, value in (
        constraint for definition in definitions for constraint in definition.constraints
    ):
        if kind != TAG and is_compatible((path, kind, value)):
            compatible.append((path, kind, value))
        elif not is_compatible((path, TYPE, "")):
            paths.add(path)
    return paths
