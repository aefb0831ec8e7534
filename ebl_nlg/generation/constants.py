"""Pruning entries that cover an EP whose constant no derivation can give them.

An entry whose relation has no constant unifies with any EP of that predicate. Such entries multiply
the derivations for each name in the input, and only the final comparison rejects them.

Soundness. A result is built without the input, so each of its constants comes from a type, a rule
or an entry of its derivation. If no type or rule mentions the constant, and the entry does not, the
derivation needs another entry that mentions it and whose cover is disjoint from this one's.
"""

from collections.abc import Callable, Iterable

from ebl_nlg.chart.derivation import InitialEdge
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.generation.lookup import has_atom
from ebl_nlg.grammar.grammar import Grammar

type SignLister = Callable[[], Iterable[tuple[bytes, int]]]


def is_private_string(grammar: Grammar, text: str) -> bool:
    """Return True if no type or rule of `grammar` mentions the string `text`."""
    return bool(
        grammar.context.signature.intern_temporary_string(text) >= grammar.first_lexical_string
    )


class ConstantFilter:
    """Filters the initial edges for one input."""

    def __init__(self, semantics: InputSemantics, grammar: Grammar) -> None:
        # For each EP with a private constant: its bit in a cover, and the constant's type.
        self._constants = [
            (1 << index, grammar.context.signature.intern_temporary_string(predication.constant))
            for index, predication in enumerate(semantics.mrs.predications)
            if predication.constant is not None and is_private_string(grammar, predication.constant)
        ]
        self._signs: list[tuple[bytes, int]] | None = None

    def filter_edges(self, edges: list[InitialEdge], list_signs: SignLister) -> list[InitialEdge]:
        """Return the `edges` for which each covered constant has a source.

        `list_signs` yields the structure and the cover of every entry for the input.
        """
        for bit, constant in self._constants:
            edges = [
                edge
                for edge in edges
                if not edge.coverage & bit or self._has_source(edge, constant, list_signs)
            ]
        return edges

    def _has_source(self, edge: InitialEdge, constant: int, list_signs: SignLister) -> bool:
        if has_atom(edge.derivation.structure, constant):
            return True
        if self._signs is None:
            self._signs = list(list_signs())
        covered = edge.coverage
        return any(
            not cover & covered and has_atom(structure, constant)
            for structure, cover in self._signs
        )
