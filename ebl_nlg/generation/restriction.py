"""Generation without some of the grammar's entries and rules."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Self, override

import attrs

from ebl_nlg.chart.costs import CostTable
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.chart.options import PruningPolicy, ScoringModel
from ebl_nlg.errors import EblError
from ebl_nlg.generation.candidates import LexicalCandidates
from ebl_nlg.generation.forest import DerivationFilter, PackedForest
from ebl_nlg.generation.task import GenerationTask, Realisation
from ebl_nlg.generation.validation import RealisationValidator
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.text.suggestions import format_suggestions


class SignFilter:
    """Excludes the entries and rules in `names`, and each leaf that fails `is_in_vocabulary`.

    Raise `EblError` if one of `names` is neither an entry nor a rule of `grammar`.
    """

    def __init__(
        self, grammar: Grammar, names: Iterable[str], is_in_vocabulary: DerivationFilter | None
    ) -> None:
        self.ignored_names = frozenset(map(str.lower, names))
        self._is_in_vocabulary = is_in_vocabulary
        rules, lexicon = grammar.rules_by_name, grammar.lexicon
        for name in sorted(self.ignored_names - rules.keys()):
            if name not in lexicon.ids_by_name:
                suggestions = format_suggestions(name, [*rules, *lexicon.names])
                raise EblError(f"the grammar has no entry or rule '{name}' to ignore{suggestions}")
        self._rule_labels = {rules[name].label for name in self.ignored_names & rules.keys()}
        self._policies: dict[PruningPolicy | None, PruningPolicy] = {}

    def allows_node(self, node: Derivation) -> bool:
        """Return True if the sign at the top of `node` is allowed."""
        return node.sign.name not in self.ignored_names and bool(
            node.daughters or self._is_in_vocabulary is None or self._is_in_vocabulary(node)
        )

    def allows_tree(self, tree: Derivation) -> bool:
        return all(map(self.allows_node, tree.nodes()))

    def allows_entry(self, entry: Entry) -> bool:
        return self.allows_node(Derivation(entry, (), (entry.words,)))

    def restrict_policy(self, policy: PruningPolicy | None) -> PruningPolicy | None:
        """Return a policy that prunes what `policy` does, and the ignored rules."""
        if not self._rule_labels:
            return policy
        if policy not in self._policies:
            costs = CostTable(partial(self._compute_cost, policy))
            self._policies[policy] = (
                attrs.evolve(policy, pruning_costs=costs) if policy else PruningPolicy(costs, 0)
            )
        return self._policies[policy]

    def _compute_cost(self, policy: PruningPolicy | None, rule: int, *daughters: int) -> float:
        if rule in self._rule_labels:
            return math.inf
        return policy.pruning_costs.get_local_cost(rule, *daughters) if policy else 0


class RestrictedTask(GenerationTask):
    """A task whose candidates, forests and realisations have only what `sign_filter` allows."""

    __slots__ = ("sign_filter",)
    sign_filter: SignFilter

    @classmethod
    def create(cls, task: GenerationTask, sign_filter: SignFilter) -> Self:
        restricted = cls(task._resources, task.semantics, task.limiter, task._model)
        restricted.sign_filter = sign_filter
        return restricted

    @override
    def create_subtask(
        self, limiter: ResourceLimiter, model: ScoringModel | None = None
    ) -> GenerationTask:
        return self.create(super().create_subtask(limiter, model), self.sign_filter)

    @property
    @override
    def candidates(self) -> LexicalCandidates:
        is_filtered, candidates = self._candidates is not None, super().candidates
        if not is_filtered:
            ignored_names = self.sign_filter.ignored_names
            candidates.entries = list(filter(self.sign_filter.allows_entry, candidates.entries))
            candidates.rules = [rule for rule in candidates.rules if rule.name not in ignored_names]
        return candidates

    @override
    def build_forest(
        self, policy: PruningPolicy | None = None, word_filter: DerivationFilter | None = None
    ) -> PackedForest:
        def allows_word(word: Derivation) -> bool:
            return self.sign_filter.allows_tree(word) and (not word_filter or word_filter(word))

        return super().build_forest(self.sign_filter.restrict_policy(policy), allows_word)

    @override
    def realise_derivation(
        self, derivation: Derivation, validator: RealisationValidator | None = None
    ) -> Realisation | None:
        if not self.sign_filter.allows_tree(derivation):
            return None
        return super().realise_derivation(derivation, validator)
