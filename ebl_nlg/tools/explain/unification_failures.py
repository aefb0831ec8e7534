"""The largest constituents of a failed search, and the unification failure between them."""

import itertools
from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.generation.failure_reasons import format_list
from ebl_nlg.generation.forest import PackedForest
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.tools.explain.constraint_index import build_reference
from ebl_nlg.tools.explain.findings import FailureSite, Finding

_MAX_CONSTITUENTS = 4
_MAX_EDGES = 12


class Constituent(NamedTuple):
    """A phrase in the chart, with the input variables of the EPs that it covers."""

    cover: int  # Bit set of EP indices.
    text: str
    variables: frozenset[str]
    derivation: Derivation | None


def describe_sign(sign: Any) -> str:
    """Return the name, file and line of `sign`, which is an entry, a rule or a root."""
    return str(build_reference(sign))


def build_failure_site(
    host: Rule | Instance, daughters: tuple[Derivation | None, ...], grammar: Grammar
) -> FailureSite:
    """Return the site of the unification that has just failed."""
    path, _, _ = grammar.context.unifier.get_last_failure()
    feature = grammar.context.signature.feature_names[path[-1]] if path else ""
    return FailureSite(host, daughters, feature)


def describe_unification_failure(
    first: bytes, second: bytes, grammar: Grammar, skolem_names: dict[int, str] | None = None
) -> str | None:
    """Return the path and types at which `first` and `second` clash, or None if they unify.

    `skolem_names` maps skolem constants to the names of input variables.
    """
    unifier, signature = grammar.context.unifier, grammar.context.signature
    if unifier.are_unifiable(first, second):
        return None
    path, *type_ids = unifier.get_last_failure()
    names = [
        (skolem_names or {}).get(type_id - signature.type_count) or signature.format_type(type_id)
        for type_id in type_ids
    ]
    path_text = ".".join(signature.feature_names[feature] for feature in path) or "the root"
    return f"at {path_text}, {' clashes with '.join(sorted(names))}"


class ForestInspector:
    """Describes the `forest` of a failed search for `semantics`, until that forest is stale."""

    def __init__(self, semantics: InputSemantics, forest: PackedForest, realiser: Realiser) -> None:
        self._semantics = semantics
        self._realiser = realiser
        self._grammar = realiser.grammar
        self._forest = forest
        self._skolem_names = {skolem: name for name, skolem in semantics.skolems.items()}
        self.constituents: list[Constituent] = []
        covered = 0
        for cover in sorted(forest.get_coverages(), key=lambda bits: (-bits.bit_count(), bits)):
            if cover and not cover & covered and len(self.constituents) < _MAX_CONSTITUENTS:
                covered |= cover
                self.constituents.append(self._build_constituent(cover))
        self._uncovered_eps = [
            ep for index, ep in enumerate(self._semantics.mrs.predications) if ~covered >> index & 1
        ]

    def get_frontier_variables(self) -> set[str]:
        """Return the variables that the largest constituent shares with the rest of the input."""
        if not self.constituents:
            return set()
        shared = self.constituents[0].variables & self._collect_variables(
            ~self.constituents[0].cover
        )
        return set(shared) or {self._semantics.mrs.index or ""}

    def build_findings(self) -> Iterator[Finding]:
        """Yield findings that list the constituents and explain why they do not combine."""
        if not self.constituents:
            return
        if self.constituents[0].cover == self._semantics.full_coverage:
            yield self._diagnose_spanning_edge()
            return
        message = "the largest constituents are " + ", ".join(
            f'"{constituent.text}"' for constituent in self.constituents
        )
        uncovered = sorted(ep.predicate for ep in self._uncovered_eps)
        yield Finding(
            "chart", message + (f"; none has {format_list(uncovered)}" if uncovered else "")
        )
        for first, second in itertools.combinations(self.constituents, 2):
            if first.variables & second.variables and (
                finding := self._find_closest_rule(first, second)
            ):
                yield finding
                return

    def _diagnose_spanning_edge(self) -> Finding:
        root, text = self._realiser.roots[0], self.constituents[0].text
        edges = self._forest.get_edge_structures(self._semantics.full_coverage)
        if any(map(self._realiser.find_compatible_root, edges)):
            return Finding("comparison", f'"{text}" uses every EP, but does not match the input')
        compute_vector = self._forest.compute_quick_check_vector
        root_vector = compute_vector(root.structure)
        closest = min(
            edges, key=lambda edge: self._count_clashes(root_vector, compute_vector(edge))
        )
        failure = describe_unification_failure(
            root.structure, closest, self._grammar, self._skolem_names
        )
        message = f'"{text}" uses every EP, but is not a {describe_sign(root)}: {failure}'
        site = build_failure_site(root, (self.constituents[0].derivation,), self._grammar)
        return Finding("roots", message, (root.name,), site=site)

    def _build_constituent(self, cover: int) -> Constituent:
        derivation = self._forest.unpack_phrase(cover)
        eps = self._semantics.mrs.predications
        predicates = [ep.predicate for index, ep in enumerate(eps) if cover >> index & 1]
        text = " ".join(itertools.chain(*derivation.words) if derivation else predicates)
        return Constituent(cover, text, self._collect_variables(cover), derivation)

    def _collect_variables(self, cover: int) -> frozenset[str]:
        eps = [
            ep for index, ep in enumerate(self._semantics.mrs.predications) if cover >> index & 1
        ]
        names = {name for ep in eps for name in (ep.label, *ep.arguments.values())}
        return frozenset(
            names | {low for high, _, low in self._semantics.mrs.hcons if high in names}
        )

    def _find_closest_rule(self, first: Constituent, second: Constituent) -> Finding | None:
        """Describe the binary rule that accepts one constituent and comes closest on the other."""
        compute_vector = self._forest.compute_quick_check_vector
        candidates = []
        for accepted, other in ((first, second), (second, first)):
            edges = self._forest.get_edge_structures(other.cover)[-_MAX_EDGES:]
            vectors = [compute_vector(edge) for edge in edges]
            for rule, filled_index, slot in self._find_open_slots(accepted):
                slot_vector = compute_vector(slot)
                for edge, edge_vector in zip(edges, vectors, strict=True):
                    # The first path holds the index's skolem: prefer a rule that agrees on it.
                    rank = self._count_clashes(slot_vector, edge_vector) + 2 * (
                        slot_vector[:4] != edge_vector[:4]
                    )
                    candidates.append((rank, rule, filled_index, accepted, other, slot, edge))
        for _, rule, filled_index, accepted, other, slot, edge in sorted(
            candidates, key=lambda candidate: candidate[0]
        ):
            if failure := describe_unification_failure(
                slot, edge, self._grammar, self._skolem_names
            ):
                message = (
                    f'{describe_sign(rule)} takes "{accepted.text}" '
                    f'but not "{other.text}": {failure}'
                )
                daughters = (accepted.derivation, other.derivation)[:: -1 if filled_index else 1]
                site = build_failure_site(rule, daughters, self._grammar)
                return Finding("chart", message, (rule.name,), site=site)
        return None

    def _find_open_slots(self, constituent: Constituent) -> Iterator[tuple[Rule, int, bytes]]:
        """Yield each binary rule that accepts `constituent`, with its index and the other slot."""
        grammar = self._grammar
        unifier, reader = grammar.context.unifier, grammar.reader
        rules = [
            rule
            for rule in grammar.rules
            if rule.arity == 2 and not rule.relations and rule.name not in grammar.blocked_rules
        ]
        edges = self._forest.get_edge_structures(constituent.cover)[-_MAX_EDGES:]
        for rule, edge, daughter_index in itertools.product(rules, edges, (0, 1)):
            unifier.clear()
            root = unifier.load(rule.structure)
            if unifier.unify(reader.get_daughter(root, daughter_index), unifier.load(edge)) and (
                slot := unifier.store(
                    reader.get_daughter(root, 1 - daughter_index), self._forest.restrictor
                )
            ):
                yield rule, daughter_index, slot

    def _count_clashes(self, first: bytes, second: bytes) -> int:
        """Return the number of paths at which two quick-check vectors are incompatible."""
        compute_glb = self._grammar.context.signature.compute_glb
        return list(map(compute_glb, array("i", first), array("i", second), strict=False)).count(-1)
