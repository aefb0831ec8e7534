# cython: boundscheck=False, infer_types=True
"""Testing a sign against the root conditions, and extracting its MRS."""

import cython
from cython.cimports.ebl_nlg.semantics.mrs import Mrs
from cython.cimports.ebl_nlg.structures.cells import NOTHING

from ebl_nlg.grammar.core import CLEANUP
from ebl_nlg.grammar.grammar import Grammar


class RootChecker:
    def __init__(self, grammar: Grammar, roots: list[bytes]) -> None:
        self.unifier = grammar.context.unifier
        self.extractor = grammar.context.extractor
        cleanup = grammar.build_rewriter(CLEANUP)
        self.cleanup = cleanup if cleanup.rules else None
        self.roots = roots

    def find_compatible_root(self, structure: bytes, start: cython.int = 0) -> cython.int:
        """Return the index of the first root from `start` that unifies with `structure`, or -1."""
        index: cython.int
        for index in range(start, len(self.roots)):
            if self.unifier.are_unifiable(self.roots[index], structure):
                return index
        return NOTHING

    def extract_mrs(self, structure: bytes) -> Mrs:
        """Return the MRS of `structure`, after the clean-up rules.

        `structure` stays in the arena, and the state of `extractor` refers to it.
        """
        self.unifier.clear()
        mrs = self.extractor.extract(self.unifier.load(structure))
        if self.cleanup is None:
            return mrs
        mrs = self.cleanup.rewrite(mrs)
        self.unifier.clear()
        self.extractor.extract(self.unifier.load(structure))
        return mrs
