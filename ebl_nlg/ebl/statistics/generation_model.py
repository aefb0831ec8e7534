"""A probabilistic model of derivations from training counts, and pruning policies based on it."""

import math
from collections import Counter
from collections.abc import Container

from ebl_nlg.chart.costs import ABSENT_LABEL, ROOT_LABEL, UNKNOWN_LABEL, CostTable
from ebl_nlg.chart.options import PruningPolicy, ScoringModel
from ebl_nlg.ebl.statistics.counts import LocalTree, TrainingCounts
from ebl_nlg.grammar.signs import Entry

_ANY_WORD = -3  # The backoff label of every lexical type.
_PSEUDO_COUNT = 0.2
_UNSEEN_RULE_SURPRISAL = 99.0
_BACKOFF_WEIGHT = 8.0  # The backoff distribution's weight, as a number of observations.


class GenerationStatistics:
    """A smoothed probabilistic context-free grammar over labels."""

    def __init__(self, counts: TrainingCounts, rule_count: int) -> None:
        self._counts = counts
        self._rule_count = rule_count
        self._mother_counts: Counter[int] = Counter()
        self._daughter_counts: Counter[int] = Counter()
        self._pair_counts: Counter[LocalTree] = Counter()  # With one daughter unknown.
        # By (rule, daughter index), the number of distinct labels; at index 2, of distinct trees.
        self._distinct_counts: Counter[tuple[int, int]] = Counter()
        for tree, count in counts.local_tree_counts.items():
            self._add_local_tree(tree, count)
        self._total_count = sum(self._daughter_counts.values()) - self._daughter_counts[_ANY_WORD]
        self._label_count = rule_count + len(self._daughter_counts)
        self._entry_costs: dict[Entry, float] = {}
        self._surprisals = CostTable(self._compute_surprisal)
        self.model = ScoringModel(CostTable(self._compute_local_cost), self._get_entry_cost)

    def build_policy(self, max_local_cost: float, beam: float) -> PruningPolicy:
        """Return a policy that allows local trees with surprisal up to `max_local_cost` nats."""
        return PruningPolicy(self._surprisals, max_local_cost, self.model.costs, beam)

    def _add_local_tree(self, tree: LocalTree, count: int) -> None:
        rule, backoff_tree = tree[0], self._get_backoff_tree(tree)
        self._mother_counts[rule] += count
        self._distinct_counts[rule, 2] += 1
        for daughter_index, (pair, backoff_pair) in enumerate(
            zip(_split_into_pairs(tree), _split_into_pairs(backoff_tree), strict=True)
        ):
            self._distinct_counts[rule, daughter_index] += pair not in self._pair_counts
            for key in {pair, backoff_pair}:
                self._pair_counts[key] += count
                self._daughter_counts[key[1 + daughter_index]] += count

    def _get_backoff_tree(self, tree: LocalTree) -> LocalTree:
        rule, first, second = tree
        first_word_label = self._rule_count
        return (
            rule,
            _ANY_WORD if first >= first_word_label else first,
            _ANY_WORD if second >= first_word_label else second,
        )

    def _compute_surprisal(self, rule: int, first: int, second: int) -> float:
        """Return the larger of -log P(`rule` given `first`) and -log P(`rule` given `second`)."""
        tree, rule_frequency = (rule, first, second), self._mother_counts[rule]
        if not rule_frequency:
            return _UNSEEN_RULE_SURPRISAL
        surprisal = 0.0
        for daughter_index, (pair, backoff_pair) in enumerate(
            zip(
                _split_into_pairs(tree),
                _split_into_pairs(self._get_backoff_tree(tree)),
                strict=True,
            )
        ):
            label = pair[1 + daughter_index]
            if label != UNKNOWN_LABEL:
                word_probability = (
                    self._pair_counts[backoff_pair] / (1 + self._daughter_counts[_ANY_WORD])
                    if pair != backoff_pair
                    else 0
                )
                backoff_probability = word_probability + 0.5 * rule_frequency / self._total_count
                probability = (self._pair_counts[pair] + _BACKOFF_WEIGHT * backoff_probability) / (
                    self._daughter_counts[label] + _BACKOFF_WEIGHT
                )
                surprisal = max(surprisal, -math.log(probability))
        return surprisal

    def _compute_prior(self, label: int) -> float:
        smoothed_count = self._daughter_counts[label] + _PSEUDO_COUNT
        return smoothed_count / (self._total_count + _PSEUDO_COUNT * self._label_count)

    def _compute_local_cost(self, rule: int, first: int, second: int) -> float:
        """Return the negative log probability of the daughters, with Witten-Bell smoothing.

        The cost includes the prior of the node's own label, and subtracts those of its daughters.
        The priors cancel in a complete tree, and make the costs of edges with different labels
        comparable.
        """
        tree, rule_frequency = (rule, first, second), self._mother_counts[rule]
        probability = daughter_prior = 1.0
        for daughter_index, pair in enumerate(_split_into_pairs(tree)):
            prior, distinct_count = (
                self._compute_prior(pair[1 + daughter_index]),
                self._distinct_counts[rule, daughter_index] or 1,
            )
            probability *= (self._pair_counts[pair] + distinct_count * prior) / (
                rule_frequency + distinct_count
            )
            daughter_prior *= prior
        if second != ABSENT_LABEL:
            distinct_count = self._distinct_counts[rule, 2] or 1
            probability = (self._counts.local_tree_counts[tree] + distinct_count * probability) / (
                rule_frequency + distinct_count
            )
        mother_prior = 1.0 if rule == ROOT_LABEL else self._compute_prior(rule)
        return -math.log(probability * mother_prior / daughter_prior)

    def _get_entry_cost(self, entry: Entry) -> float:
        cost = self._entry_costs.get(entry)
        if cost is None:
            type_frequency = self._daughter_counts[entry.label]
            count = self._counts.entry_counts[entry.name] + _PSEUDO_COUNT * (type_frequency + 1) / (
                type_frequency + 10
            )
            cost = self._entry_costs[entry] = -math.log(count / (self._total_count + 1))
        return cost


def prefer_known_entries(entries: list[Entry], names: Container[str]) -> list[Entry]:
    """Return the `entries` in `names`, then the others with a relation that those lack."""
    known = [entry for entry in entries if entry.name in names]
    covered = {signature[:2] for entry in known for signature in entry.relations}
    others = [
        entry for entry in entries for signature in entry.relations if signature[:2] not in covered
    ]
    return known + list(dict.fromkeys(others))


def _split_into_pairs(tree: LocalTree) -> tuple[LocalTree, ...]:
    rule, first, second = tree
    if second == ABSENT_LABEL:
        return (tree,)
    return (rule, first, UNKNOWN_LABEL), (rule, UNKNOWN_LABEL, second)
