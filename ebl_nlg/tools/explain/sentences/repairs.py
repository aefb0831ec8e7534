"""Repairs: applications of a rule that succeed once a clashing value is discarded."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ebl_nlg.chart.derivation import Derivation, Orthography
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.semantics.vpm import INTERNAL
from ebl_nlg.tools.explain.lenient_unification import Failure, list_slot_paths, unify_leniently

# Costs are in units of one rule application. The less that a repair discards, the less it costs.
_PROPERTY_CLASH_COST = 75.0  # On a property of a variable, as in agreement.
_SHARED_AGREEMENT_DISCOUNT = 65.0  # For each further such clash: one error often causes several.
_ATOMIC_CLASH_COST = 100.0
_COMPLEX_CLASH_COST = 130.0
_SIGN_CLASH_COST = 210.0  # Discarding a whole sign makes almost any rule apply.
_LEFTWARD_COST = 0.1  # Prefers the clash that unifying from left to right reports.
REORDERING_COST = 110.0


class Repair(NamedTuple):
    """`host` applied to `daughters` despite `failures`, each paired with its daughter's index.

    Without `failures`, the two `daughters` unify, but the sentence has them in the opposite order.
    """

    host: Rule | Instance
    daughters: tuple[Derivation, ...]
    failures: tuple[tuple[int, Failure], ...]
    cost: float
    key: object  # Equal for repairs of the same clash, wherever it occurs.


class RepairBuilder:
    """Builds the repaired derivations of one sentence. `repairs` is indexed by mother node."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._unifier = grammar.context.unifier
        self._mother_restrictor = grammar.context.settings.mother_restrictor
        signature = grammar.context.signature
        self._introducers = {
            signature.get_introduction(feature)[0]
            for feature in range(len(signature.feature_names))
        }
        self._property_paths = [
            path
            for name in grammar.context.variables.mapping.get_property_names(INTERNAL)
            if (path := signature.resolve_path(name.split(".")))
        ]
        self._clash_costs: dict[int, float] = {}
        self.slot_paths = {rule: list_slot_paths(rule, grammar) for rule in grammar.rules}
        self.repairs: dict[Derivation, Repair] = {}

    def list_repairs(self, derivation: Derivation) -> list[Repair]:
        """Return the repairs in `derivation`, the innermost first."""
        return [self.repairs[node] for node in derivation.nodes() if node in self.repairs][::-1]

    def apply_leniently(
        self,
        rule: Rule,
        structure: bytes,
        daughters: tuple[Derivation, ...],
        index: int,
        max_failures: int = 1,
        words: Orthography | None = None,
    ) -> Iterator[Derivation]:
        """Yield the mothers that result from discarding the daughter's values, then the rule's.

        `structure` is `rule` unified with all `daughters` but that at `index`. Yield nothing if
        that daughter unifies, or has more than `max_failures`.
        """
        unifier, slot_path = self._unifier, self.slot_paths[rule][index]
        for relaxes_host in (False, True):
            failures, root = unify_leniently(
                unifier,
                structure,
                slot_path,
                daughters[index].structure,
                relaxes_host=relaxes_host,
                max_failures=max_failures,
            )
            if not failures:
                return
            if root >= 0 and (mother := unifier.store(root, self._mother_restrictor)):
                yield self.build_node(
                    self.build_repair(rule, daughters, index, failures), mother, words
                )

    def build_repair(
        self,
        host: Rule | Instance,
        daughters: tuple[Derivation, ...],
        index: int,
        failures: Sequence[Failure],
    ) -> Repair:
        cost = _LEFTWARD_COST * (index < len(daughters) - 1) + self._sum_costs(failures)
        first_string = self._grammar.context.signature.first_string_id
        key = frozenset(
            (path[-1:], frozenset(min(type_id, first_string) for type_id in types))
            for path, *types in failures
        )
        return Repair(host, daughters, tuple((index, failure) for failure in failures), cost, key)

    def resolves_failure(self, repair: Repair, daughters: tuple[Derivation, ...]) -> bool:
        """Return True if `daughters` lack the first clash of `repair`, and are no costlier."""
        failed_index, failure = repair.failures[0]
        slot_paths = list_slot_paths(repair.host, self._grammar)
        structure, failures = repair.host.structure, []
        for index in sorted(range(len(daughters)), key=lambda index: index == failed_index):
            new_failures, root = unify_leniently(
                self._unifier,
                structure,
                slot_paths[index],
                daughters[index].structure,
                max_failures=2,
            )
            failures += new_failures
            structure = self._unifier.store(root) or b""
            if not structure:
                return False
        is_resolved = all(other.path[-1:] != failure.path[-1:] for other in failures)
        return is_resolved and self._sum_costs(failures) <= repair.cost

    def build_node(
        self, repair: Repair, mother: bytes, words: Orthography | None = None
    ) -> Derivation:
        daughters = repair.daughters
        words = words or tuple(word for daughter in daughters for word in daughter.words)
        cost = repair.cost + 1 + sum(daughter.cost for daughter in daughters)
        node = Derivation(cast("Rule", repair.host), daughters, words, cost, mother)
        self.repairs[node] = repair
        return node

    def _sum_costs(self, failures: Sequence[Failure]) -> float:
        costs = [self._get_failure_cost(failure) for failure in failures]
        shared_count = max(0, costs.count(_PROPERTY_CLASH_COST) - 1)
        return sum(costs) - _SHARED_AGREEMENT_DISCOUNT * shared_count

    def _get_failure_cost(self, failure: Failure) -> float:
        if not failure.path:
            return _SIGN_CLASH_COST
        if any(failure.path[-len(path) :] == path for path in self._property_paths):
            return _PROPERTY_CLASH_COST
        return max(map(self._get_clash_cost, (failure.expected_type, failure.actual_type)))

    def _get_clash_cost(self, type_id: int) -> float:
        if type_id not in self._clash_costs:
            subsumes = self._grammar.context.signature.subsumes
            has_features = any(subsumes(introducer, type_id) for introducer in self._introducers)
            self._clash_costs[type_id] = _COMPLEX_CLASH_COST if has_features else _ATOMIC_CLASH_COST
        return self._clash_costs[type_id]
