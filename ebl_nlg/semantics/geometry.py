"""The feature geometry of an MRS within a grammar's signs."""

import attrs

from ebl_nlg.structures.unifier import FeaturePath


@attrs.frozen
class Geometry:
    """Feature ids and paths. A path that the grammar lacks is None; a missing feature is -1."""

    semantics: FeaturePath  # Relative to a sign. The next five paths are relative to this one.
    top: FeaturePath | None
    index: FeaturePath | None
    relations: FeaturePath | None
    hcons: FeaturePath | None
    icons: FeaturePath | None
    icons_left: int
    icons_right: int
    predicate: int
    label: int
    constant: int
    high: int
    low: int
    skolem: int
    variable_type: int
    hidden_roles: frozenset[int]
    # The constraint from a new top handle to the sign's: "" for none, None to add no new handle.
    top_relation: str | None
