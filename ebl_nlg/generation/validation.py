# cython: boundscheck=False, infer_types=True
"""Validate a derivation: it must unify with a root, and the input must subsume its MRS."""

from typing import TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.roots import RootChecker
from cython.cimports.ebl_nlg.generation.input_semantics import InputSemantics
from cython.cimports.ebl_nlg.semantics.mrs import Predication
from cython.cimports.ebl_nlg.structures.cells import NOTHING

from ebl_nlg.grammar.grammar import Grammar

VariableMapping: TypeAlias = dict[str, str]


class RealisationValidator(RootChecker):
    def __init__(self, grammar: Grammar, roots: list[bytes]) -> None:
        RootChecker.__init__(self, grammar, roots)
        self.matcher = grammar.context.mrs_matcher

    def accepts(self, semantics: InputSemantics, structure: bytes) -> cython.bint:
        """Return True if `structure`, built without the input's constraints, realises the input."""
        root_index = self.find_compatible_root(structure)
        while root_index != NOTHING:
            result_mrs = self.extract_mrs(structure)
            mapping = self.matcher.match(
                semantics.original, semantics.get_matching_order(), result_mrs
            )
            if mapping is None:
                return False
            if self._unify_with_input(semantics, mapping, self.roots[root_index]):
                return True
            root_index = self.find_compatible_root(structure, root_index + 1)
        return False

    def _unify_with_input(
        self, semantics: InputSemantics, mapping: VariableMapping, root: bytes
    ) -> cython.bint:
        """Unify the sign at arena position 0 with `root` and the input's variables together.

        Return False on failure. A template or a packed edge may not have been unified with the
        input's properties before.
        """
        positions = self.extractor.positions
        semantics.variable_positions = {}
        predication: Predication
        for predication in semantics.mrs.predications:
            for name in (predication.label, *predication.arguments.values()):
                if name in semantics.variable_positions or name not in mapping:
                    continue
                position = positions.get(mapping[name])
                if position is not None and not semantics.bind_variable(position, name):
                    return False
        return self.unifier.unify(self.unifier.load(root), 0)
