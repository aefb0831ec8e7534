# cython: boundscheck=False, infer_types=True
"""Lexical lookup for templates: the classes that match an input's EP, and their entries."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.ebl_nlg.chart.derivation import Derivation
from cython.cimports.ebl_nlg.generation.input_semantics import InputSemantics
from cython.cimports.ebl_nlg.semantics.mrs import Predication

from ebl_nlg.ebl.abstraction import TypeAbstraction
from ebl_nlg.generation.realiser import Realiser

_MAX_CACHE_SIZE = 50_000


class TerminalCandidate:
    """A leaf `node` for a terminal, and the EP that it realises.

    `TerminalLookup.assign_equivalence_class` sets the other fields. Candidates with the same
    `equivalence_class` are valid in the same templates, unless an entry in the template
    `has_other_strings`, which could be compared with theirs.
    """

    if TYPE_CHECKING:
        equivalence_class: object
        has_other_strings: bool
        strings: tuple[str, ...]

    def __init__(self, node: Derivation, predication: Predication | None) -> None:
        self.node = node
        self.predication = predication


class TerminalLookup:
    """Finds and caches the candidates for terminals."""

    if TYPE_CHECKING:
        candidate_cache: dict[object, dict[str, list[TerminalCandidate]]]
        vacuous_candidates: dict[str, TerminalCandidate | None]
        equivalence_classes: dict[object, object]

    def __init__(
        self, realiser: Realiser, abstraction: TypeAbstraction, entry_cost: Callable[[Any], float]
    ) -> None:
        self.realiser = realiser
        self.abstraction = abstraction
        self.lookup = realiser.lexical.lookup
        self.entry_cost = entry_cost
        self.candidate_cache, self.vacuous_candidates, self.equivalence_classes = {}, {}, {}

    def find_candidates(
        self, semantics: InputSemantics, ep_index: cython.int
    ) -> dict[str, list[TerminalCandidate]]:
        """Return the entries whose key relation matches the EP, by class and then by cost."""
        predication: Predication = semantics.mrs.predications[ep_index]
        key = predication.symbol, predication.constant, semantics.describe_arguments(predication)
        candidates_by_symbol = self.candidate_cache.get(key)
        if candidates_by_symbol is None:
            if len(self.candidate_cache) > _MAX_CACHE_SIZE:
                self.candidate_cache.clear()
                self.equivalence_classes.clear()
            nodes, is_generic = self._build_leaves(semantics, predication)
            candidates_by_symbol = self._group_by_symbol(nodes, predication)
            if not is_generic:  # A generic entry has a string that is valid only for this input.
                self.candidate_cache[key] = candidates_by_symbol
        return candidates_by_symbol

    def get_vacuous_candidate(self, name: str) -> TerminalCandidate | None:
        if name not in self.vacuous_candidates:
            entry = self.realiser.grammar.lexicon.find_entry(name)
            self.vacuous_candidates[name] = None
            if entry is not None:
                node = Derivation(entry, (), (entry.words,), self.entry_cost(entry))
                self.vacuous_candidates[name] = TerminalCandidate(node, None)
        return self.vacuous_candidates[name]

    def assign_equivalence_class(self, candidate: TerminalCandidate) -> object:
        entry: Any = candidate.node.sign
        predication = candidate.predication
        class_id, candidate.has_other_strings, candidate.strings = (
            self.abstraction.get_equivalence_class(entry)
        )
        if entry.is_generic:
            candidate.strings += candidate.node.words[0]
        class_key: object = entry
        if predication is not None:
            predicate, constant, _ = entry.relations[self.abstraction.get_key_relation(entry)]
            # Each difference between the key relation and the EP is part of the key.
            input_constant = predication.constant
            class_key = (
                class_id,
                candidate.node.generic_word and candidate.node.generic_word.initial,
                self.realiser.lexical.triggers.get_equivalence_key(predication),
                predication.predicate != predicate and predication.predicate,
                input_constant != constant
                and (
                    input_constant is None
                    or self.abstraction.is_private(input_constant)
                    or input_constant,
                ),
            )
        candidate.equivalence_class = self.equivalence_classes.setdefault(class_key, object())
        return None

    def _build_leaves(
        self, semantics: InputSemantics, predication: Predication
    ) -> tuple[list[Derivation], bool]:
        keys: list[Any] = list(self.lookup.get_predicate_keys(predication.predicate))
        if predication.constant is not None:
            keys += [(key, predication.constant) for key in keys]
        entries = [entry for key in keys for entry in self.lookup.get_indexed_entries(key)]
        if not entries:
            nodes = [
                node
                for node, _ in self.realiser.lexical.generics.instantiate(predication, semantics)
            ]
            return nodes, bool(nodes)
        compatible = [
            entry for entry in entries if self._is_compatible(entry, semantics, predication)
        ]
        return [Derivation(entry, (), (entry.words,)) for entry in compatible], False

    def _is_compatible(
        self, entry: Any, semantics: InputSemantics, predication: Predication
    ) -> bool:
        """Return True if `entry` unifies with each argument of the EP, ignoring coreference."""
        key, unifier = self.abstraction.get_key_relation(entry), semantics.unifier
        relation = self.lookup.reader.find_relations(
            semantics.load_structure(entry.structure), False
        )[key]
        if semantics.differs_in_case(relation, predication):
            return False
        for role, variable in predication.arguments.items():
            position = unifier.find_path(relation, unifier.signature.resolve_path((role,)))
            if position >= 0 and not unifier.unify(
                position, unifier.load(semantics.variable_constraints[variable].structure)
            ):
                return False
        return True

    def _group_by_symbol(
        self, nodes: list[Derivation], predication: Predication
    ) -> dict[str, list[TerminalCandidate]]:
        candidates_by_symbol: dict[str, list[TerminalCandidate]] = {}
        for node in nodes:
            node.cost = self.entry_cost(node.sign)
        for node in sorted(nodes, key=_get_cost):
            entry: Any = node.sign
            candidates = candidates_by_symbol.setdefault(self.abstraction.get_symbol(entry), [])
            candidates.append(TerminalCandidate(node, predication))
        return candidates_by_symbol


def _get_cost(node: Derivation) -> float:
    return node.cost
