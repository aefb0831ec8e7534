# cython: boundscheck=False, infer_types=True
"""Rules in the form that the chart applies."""

from typing import TYPE_CHECKING

import cython
from cython.cimports.ebl_nlg.chart.bitsets import cover_from_int, cover_to_int
from cython.cimports.ebl_nlg.chart.edges import CompiledRule
from cython.cimports.ebl_nlg.grammar.signs import Rule, SignReader
from cython.cimports.ebl_nlg.structures.cells import get_cell_count, get_cells
from cython.cimports.ebl_nlg.structures.paths import PathSet, QuickCheckConstraint


class Production:
    """A rule with its structure restricted for the chart, and the input EPs that it covers."""

    if TYPE_CHECKING:
        compiled_rule: CompiledRule
        prepared_paths: PathSet

    def __init__(self, rule: Rule, structure: bytes, cover: int = 0) -> None:
        self.rule = rule
        self.structure = structure
        self.compiled_rule.cover = cover_from_int(cover)
        self.compiled_rule.cells = get_cells(structure)
        self.compiled_rule.size = get_cell_count(structure)
        self.compiled_rule.label = rule.label
        self.compiled_rule.arity = rule.arity
        self.compiled_rule.key_daughter = rule.key_daughter
        self.compiled_rule.key_slot = rule.first_slot + rule.key_daughter
        self.compiled_rule.fillable_slots = cython.cast(
            cython.p_ulonglong, get_cells(rule.fillable_slots)
        )

    @property
    def coverage(self) -> int:
        return cover_to_int(self.compiled_rule.cover)

    def get_compiled_rule(self, paths: PathSet, reader: SignReader) -> cython.pointer[CompiledRule]:
        """Return the compiled rule, with constraints for `paths`. May clear the arena."""
        compiled_rule: cython.pointer[CompiledRule] = cython.address(self.compiled_rule)
        if paths is not self.prepared_paths:
            unifier = reader.unifier
            unifier.clear()
            root, capacity = unifier.load(self.structure), 1 + paths.size
            self.constraints = bytearray(2 * capacity * cython.sizeof(QuickCheckConstraint))
            self.prepared_paths = paths
            compiled_rule.constraints = cython.cast(
                cython.pointer[QuickCheckConstraint], cython.cast(cython.p_char, self.constraints)
            )
            key_position = reader.get_daughter(root, compiled_rule.key_daughter)
            compiled_rule.constraint_count = paths.read_constraints(
                unifier.arena + max(key_position, 0), compiled_rule.constraints
            )
            if compiled_rule.arity == 2:
                partner_position = reader.get_daughter(root, 1 - compiled_rule.key_daughter)
                compiled_rule.partner_constraints = compiled_rule.constraints + capacity
                compiled_rule.partner_constraint_count = paths.read_constraints(
                    unifier.arena + max(partner_position, 0), compiled_rule.partner_constraints
                )
        return compiled_rule
