"""Roots as ACE reads them: a feature is required only of those signs that can have it.

In `[ HEAD +vp & [ FORM finite ] ]`, where only verbs have FORM, type inference would narrow the
head to a verb. ACE infers nothing in a root, and grammars rely on its accepting a preposition here.
So a root gets a variant for each type that inference would exclude.
"""

import contextlib
from collections.abc import Iterator

import attrs

from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.builder import StructureBuilder
from ebl_nlg.grammar.diagnostics import ErrorCollector
from ebl_nlg.structures.signature import Signature
from ebl_nlg.structures.unifier import Unifier
from ebl_nlg.tdl.config import Config
from ebl_nlg.tdl.definitions import TYPE, Constraint, Definition
from ebl_nlg.text.suggestions import format_suggestions

type Names = tuple[str, ...]

_ROOT_KEYS = ("generation-roots", "parsing-roots", "non-idiom-root")


def drop_undefined_roots(
    config: Config, instance_names: set[str], diagnostics: ErrorCollector
) -> Config:
    """Return `config` with only those roots that are among `instance_names`.

    A task that would have no root left keeps its names, so that it fails with a clear error.
    """
    entries = dict(config.entries)
    for key in _ROOT_KEYS:
        for name in config.get_words(key):
            if name.lower() not in instance_names:
                message = (
                    f"the root '{name}' is not defined{format_suggestions(name, instance_names)}"
                )
                diagnostics.warn(config.get_location(key), message)
                entries[key] = tuple(other for other in entries[key] if other != name)
        if key != "non-idiom-root" and config.get_words(key) and not entries[key]:
            entries[key] = config.get_words(key)
    return attrs.evolve(config, entries=entries)


def build_root_variants(
    definitions: list[Definition], unifier: Unifier, builder: StructureBuilder
) -> Iterator[bytes]:
    """Yield a variant of the root `definitions` for each type that inference would exclude."""
    signature = unifier.signature
    constraints = [
        constraint for definition in definitions for constraint in definition.constraints
    ]
    merged = definitions[0]._replace(
        parents=tuple(name for definition in definitions for name in definition.parents)
    )
    for path, type_id, feature in list(_find_inferences(merged, constraints, unifier, builder)):
        for subtype in _find_subtypes_without(signature, type_id, feature):
            appropriate = [
                constraint
                for constraint in constraints
                if not _is_inappropriate(signature, constraint[0], path, subtype)
            ]
            variant = merged._replace(
                constraints=(*appropriate, (path, TYPE, signature.type_names[subtype]))
            )
            with contextlib.suppress(GrammarError):
                yield builder.build_instance([variant], "root")


def _find_inferences(
    merged: Definition, constraints: list[Constraint], unifier: Unifier, builder: StructureBuilder
) -> Iterator[tuple[Names, int, int]]:
    """Yield (path, type ID, feature) wherever a feature in `constraints` narrows a type."""
    signature = unifier.signature
    root = builder.load_instance([merged._replace(constraints=())], "root")
    for constraint in sorted(constraints, key=lambda constraint: len(constraint[0])):
        names, offset = constraint[0], root
        for depth, feature in enumerate(signature.resolve_path(names) or ()):
            if not signature.has_feature(unifier.get_type(offset), feature):
                yield names[:depth], unifier.get_type(offset), feature
            offset = unifier.get_value(offset, feature)
        builder.apply_constraints(root, [constraint], merged, "root")


def _find_subtypes_without(signature: Signature, type_id: int, feature: int) -> list[int]:
    """Return the most general subtypes of `type_id` that can never have `feature`."""
    introducer, subtypes = signature.get_introduction(feature)[0], list[int]()
    for subtype in range(type_id, len(signature.type_names)):
        if (
            signature.subsumes(type_id, subtype)
            and signature.compute_glb(subtype, introducer) < 0
            and not any(signature.subsumes(general, subtype) for general in subtypes)
        ):
            subtypes.append(subtype)
    return subtypes


def _is_inappropriate(signature: Signature, names: Names, prefix: Names, type_id: int) -> bool:
    """Return True if `names` extends `prefix` with a feature that `type_id` does not have."""
    if names[: len(prefix)] != prefix or len(names) == len(prefix):
        return False
    return not signature.has_feature(type_id, signature.feature_ids[names[len(prefix)]])
