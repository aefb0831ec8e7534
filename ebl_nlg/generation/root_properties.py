"""The precondition of the lookahead on values that the VPM maps only outwards.

For such a value, `VariableConstraint.pinned` has the GLB of all types that map to it.

Soundness. A valid result has one of those types, so it and each of its edges unify with the GLB.
Its root must unify with the GLB too, which `RootProperties` checks: a result that leaves the
property underspecified may be output with the value although the root requires another one. The
check assumes that a root constrains a property through a feature of the same name.
"""

from functools import cached_property

from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.grammar.grammar import Grammar, Instance


class RootProperties:
    """Its methods clear the arena."""

    def __init__(self, grammar: Grammar, roots: list[Instance]) -> None:
        self._unifier = grammar.context.unifier
        self._roots = roots
        self._compatibility: dict[tuple[bytes, bytes], bool] = {}

    def allows_lookahead(self, semantics: InputSemantics) -> bool:
        """Return True if no root conflicts with a type that the lookahead adds to `semantics`."""
        return all(
            self._is_compatible(constraint.structure, constraint.pinned.structure)
            for constraint in semantics.variable_constraints.values()
            if constraint.pinned is not None
        )

    def _is_compatible(self, variable: bytes, pinned_variable: bytes) -> bool:
        key = variable, pinned_variable
        if key not in self._compatibility:
            added = self._collect_arcs(pinned_variable) - self._collect_arcs(variable)
            self._compatibility[key] = all(
                self._unifier.signature.compute_glb(type, root_type) >= 0
                for feature, type in added
                for root_feature, root_type in self._root_arcs
                if root_feature == feature
            )
        return self._compatibility[key]

    @cached_property
    def _root_arcs(self) -> set[tuple[int, int]]:
        return {arc for root in self._roots for arc in self._collect_arcs(root.structure)}

    def _collect_arcs(self, structure: bytes) -> set[tuple[int, int]]:
        """Return the feature and the value's type of each arc in `structure`."""
        unifier = self._unifier
        unifier.clear()
        pending, visited, arcs = [unifier.load(structure)], set(), set()
        while pending:
            for feature, position in unifier.list_arcs(pending.pop()):
                arcs.add((feature, unifier.get_type(position)))
                if position not in visited:
                    visited.add(position)
                    pending.append(position)
        return arcs
