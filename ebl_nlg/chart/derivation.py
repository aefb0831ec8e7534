# cython: boundscheck=False, infer_types=True
"""Derivation trees, and building their full feature structures."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.bitsets import cover_from_int, cover_to_int
from cython.cimports.ebl_nlg.grammar.signs import Rule, Sign
from cython.cimports.ebl_nlg.structures.cells import NOTHING
from cython.cimports.ebl_nlg.structures.copying import Restrictor

from ebl_nlg.grammar.grammar import Grammar

Orthography: TypeAlias = tuple[tuple[str, ...], ...]  # The words of each entry, left to right.
Structures: TypeAlias = tuple[bytes | None, ...]


@cython.no_gc  # Instances are numerous and form no reference cycles.
@cython.cclass
class Derivation:
    """A derivation tree: a rule over its daughters, or a lexical entry.

    `structure` is independent of the input. A `DerivationReconstructor` builds it, except that the
    caller passes it for an entry that is more specific than its definition. A leaf for a name,
    number or unknown word has a `generic_word`. The top node of a template instance has a
    `template_name`, and a parsed leaf has its `tokens`.
    """

    def __init__(
        self,
        sign: Sign,
        daughters: Any,
        words: Orthography,
        cost: cython.double = 0,
        structure: bytes | None = None,
    ) -> None:
        self.sign = sign
        self.daughters = daughters
        self.words = words
        self.cost = cost
        self.template_name: str | None = None
        self.tokens: tuple[Any, ...] = ()
        self.generic_word: Any = None
        self.structure: Any = structure if structure is not None or daughters else sign.structure
        self.is_built = self.structure is not None

    def __repr__(self) -> str:
        return f"({' '.join([self.sign.name, *map(repr, self.daughters)])})"

    @property
    def is_word(self) -> bool:
        """True if this is an entry, or a lexical rule applied to one."""
        return not isinstance(self.sign, Rule) or self.sign.is_lexical

    def nodes(self) -> Iterator["Derivation"]:
        """Yield this node and its descendants in pre-order."""
        yield self
        for daughter in self.daughters:
            yield from daughter.nodes()


@cython.no_gc
@cython.cclass
class InitialEdge:
    """An input to the chart: a derivation, its restricted structure and its cover."""

    if TYPE_CHECKING:
        source: "InitialEdge"

    def __init__(self, derivation: Derivation, structure: bytes, cover: int) -> None:
        self.derivation = derivation
        self.structure = structure
        self.cover = cover_from_int(cover)

    @property
    def coverage(self) -> int:
        return cover_to_int(self.cover)


class DerivationReconstructor:
    """Builds the structures of derivations, sharing them among orthographic variants."""

    if TYPE_CHECKING:
        mother_cache: dict[tuple[Sign, Structures], bytes | None]
        interned_structures: dict[bytes, bytes]
        size: int

    def __init__(self, grammar: Grammar) -> None:
        self.unifier = grammar.context.unifier
        self.reader = grammar.reader
        self.mother_restrictor = grammar.context.settings.mother_restrictor
        self.clear_cache()

    def clear_cache(self) -> object:
        self.mother_cache, self.interned_structures, self.size = {}, {}, 0
        return None

    def build_structure(self, derivation: Derivation) -> bytes | None:
        """Return the full structure of `derivation`, or None if a unification fails."""
        if derivation.is_built:
            built_structure: bytes | None = derivation.structure
            return built_structure
        daughter: Derivation
        for daughter in derivation.daughters:
            if _is_unbuilt_phrase(daughter) and _is_unbuilt_phrase(derivation):
                return self._replay_tree(derivation)
        daughter_structures = tuple(
            [self.build_structure(daughter) for daughter in derivation.daughters]
        )
        key = derivation.sign, daughter_structures
        if key in self.mother_cache:
            structure = self.mother_cache[key]
        else:
            structure = self.apply_rule(
                derivation.sign.structure, daughter_structures, self.mother_restrictor
            )
            if structure is not None:
                self.size += len(structure)
                structure = self.interned_structures.setdefault(structure, structure)
            self.mother_cache[key] = structure
        derivation.structure, derivation.is_built = structure, True
        return structure

    def _replay_tree(self, derivation: Derivation) -> bytes | None:
        """Build the phrases of a tree that is not from the unpacker, and so shares few subtrees.

        Compacting and hashing their structures for `mother_cache` would double the cost.
        """
        if not _is_unbuilt_phrase(derivation):
            return self.build_structure(derivation)
        daughters = tuple([self._replay_tree(daughter) for daughter in derivation.daughters])
        mother = self._load_mother(derivation.sign.structure, daughters)
        structure = self.unifier.store_uncompacted(mother, self.mother_restrictor)
        derivation.structure, derivation.is_built = structure, True
        return structure

    def apply_rule(
        self, rule: bytes, daughters: Structures, restrictor: Restrictor
    ) -> bytes | None:
        """Return the mother of `rule` over `daughters`, or None if a unification fails."""
        return self.unifier.store(self._load_mother(rule, daughters), restrictor)

    def _load_mother(self, rule: bytes, daughters: Structures) -> cython.int:
        """Return the arena offset of `rule` unified with `daughters`, or NOTHING."""
        unifier = self.unifier
        unifier.clear()
        root = unifier.load(rule)
        index: cython.int
        for index in range(len(daughters)):
            daughter = daughters[index]
            if daughter is None:
                return NOTHING
            if not unifier.unify(self.reader.get_daughter(root, index), unifier.load(daughter)):
                return NOTHING
        return root


@cython.cfunc
def _is_unbuilt_phrase(derivation: Derivation) -> cython.bint:
    return not derivation.is_built and not cython.cast(Rule, derivation.sign).is_lexical
