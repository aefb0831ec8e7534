"""Unification that continues after a failure, by discarding one of the two incompatible values."""

from typing import NamedTuple

from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Rule, Sign
from ebl_nlg.structures.unifier import FeaturePath, Unifier

_MAX_ATTEMPTS = 60


class Failure(NamedTuple):
    """Two incompatible types at `path`, which starts at the daughter."""

    path: FeaturePath
    expected_type: int
    actual_type: int  # The daughter's.


def list_slot_paths(host: Sign | Instance, grammar: Grammar) -> list[FeaturePath]:
    """Return the path of each daughter of a rule. A root has one slot, and an entry has none."""
    if isinstance(host, Instance):
        return [()]
    lists, daughters = grammar.context.lists, grammar.context.settings.daughters_feature
    return [
        (daughters, *[lists.rest_feature] * index, lists.first_feature)
        for index in range(host.arity if isinstance(host, Rule) else 0)
    ]


def unify_leniently(
    unifier: Unifier,
    host: bytes,
    slot_path: FeaturePath,
    daughter: bytes,
    *,
    relaxes_host: bool = False,
    max_failures: int = _MAX_ATTEMPTS,
) -> tuple[list[Failure], int]:
    """Unify `daughter` with the value of `slot_path` in `host`. Clears the arena.

    At each failure the daughter's value, or with `relaxes_host` the host's, is replaced with the
    most general one. Return the failures and the arena offset of the result, which is -1 if there
    are more than `max_failures`.
    """
    failures: list[Failure] = []
    relaxed_paths: list[FeaturePath] = []
    for _ in range(_MAX_ATTEMPTS):
        unifier.clear()
        root, daughter_root = unifier.load(host), unifier.load(daughter)
        slot = unifier.create_path(root, slot_path)
        for path in relaxed_paths:
            most_general = unifier.signature.get_introduction(path[-1])[1] if path else 0
            offset = unifier.find_path(slot if relaxes_host else daughter_root, path)
            unifier.overwrite(offset, most_general)
        if unifier.unify(slot, daughter_root):
            return failures, root
        path, first_type, second_type = unifier.get_last_failure()
        if all(path != failure.path for failure in failures):
            if len(failures) == max_failures:
                break
            failures.append(_build_failure(unifier, daughter, path, first_type, second_type))
        elif relaxes_host:
            break
        while path and path in relaxed_paths:  # A type above `path` restores the value.
            path = path[:-1]
        relaxed_paths.append(path)
    return failures, -1


def _build_failure(
    unifier: Unifier, daughter: bytes, path: FeaturePath, first_type: int, second_type: int
) -> Failure:
    """Return the failure, with the type that `daughter` has at `path` as its actual type."""
    unifier.clear()
    own_type = unifier.get_type(unifier.find_path(unifier.load(daughter), path))
    if own_type >= 0 and not unifier.signature.subsumes(own_type, second_type):
        return Failure(path, second_type, first_type)
    return Failure(path, first_type, second_type)
