"""Pruning policies that find the generation tree closest to a treebank's derivation.

A gold tree may use rules and entries that generation blocks, such as those that attach punctuation
as words. So it is not reconstructed directly: the chart is restricted to the smallest deviation
from it that gives a result.
"""

from ebl_nlg.chart.costs import ABSENT_LABEL, ROOT_LABEL, UNKNOWN_LABEL, CostTable
from ebl_nlg.chart.options import PruningPolicy, ScoringModel
from ebl_nlg.chart.udf import iterate_udf_nodes
from ebl_nlg.ebl.statistics.generation_model import prefer_known_entries
from ebl_nlg.errors import InputError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry

# The levels of a local tree's deviation from the gold derivation.
_GOLD_PAIRS, _GOLD_RULE, _OTHER_RULE = 0, 1, 2
_DEVIATION_COST = 3.0
_NODE_COST = 0.1


class GoldTree:
    """The derivation `udf`. `root` is the name of its root, or None if `udf` has none."""

    def __init__(self, udf: str, grammar: Grammar) -> None:
        self._grammar = grammar
        self.root: str | None = None
        self.names: set[str] = set()
        self._label_pairs: set[tuple[int, int]] = set()  # (mother, phrasal daughter)
        self._read_udf(udf)
        self._deviations = CostTable(self._compute_deviation)
        self.model = ScoringModel(CostTable(self._compute_local_cost), self._compute_entry_cost)

    def build_policies(self) -> list[PruningPolicy]:
        """Return policies that restrict a search to this tree, the strictest first."""
        return [
            PruningPolicy(self._deviations, _GOLD_PAIRS, select_entries=self._select_gold_entries),
            PruningPolicy(
                self._deviations, _GOLD_RULE, select_entries=self._select_gold_or_fallback_entries
            ),
            PruningPolicy(self._deviations, _OTHER_RULE, self.model.costs, 2 * _DEVIATION_COST),
        ]

    def _read_udf(self, udf: str) -> None:
        rules, blocked = self._grammar.rules_by_name, self._grammar.blocked_rules
        mothers = [ROOT_LABEL]
        for node in iterate_udf_nodes(udf):
            if node is None and len(mothers) > 1:
                mothers.pop()
            elif node is not None:
                name = node.name
                if node.is_root:
                    self.root = name
                rule = None if name in blocked else rules.get(name)
                if rule is not None:
                    self._label_pairs.add((mothers[-1], rule.label))
                self.names.add(name)
                mothers.append(mothers[-1] if rule is None else rule.label)
        if len(mothers) > 1 or not self.names:
            raise InputError("the derivation's brackets are unbalanced")

    def _compute_deviation(self, rule: int, first: int, second: int) -> float:
        rules = self._grammar.rules
        if rule == ROOT_LABEL:
            return _GOLD_PAIRS
        if rules[rule].name not in self.names:
            if not rules[rule].is_lexical:
                return _OTHER_RULE
            return _GOLD_PAIRS if rules[rule].has_affix else _GOLD_RULE
        phrases = [
            label
            for label in (first, second)
            if label not in (UNKNOWN_LABEL, ABSENT_LABEL)
            and label < len(rules)
            and not rules[label].is_lexical
        ]
        is_gold = all((rule, label) in self._label_pairs for label in phrases)
        return _GOLD_PAIRS if is_gold else _GOLD_RULE

    def _compute_local_cost(self, rule: int, first: int, second: int) -> float:
        is_new = rule != ROOT_LABEL and self._grammar.rules[rule].name not in self.names
        return _NODE_COST + is_new + _DEVIATION_COST * self._compute_deviation(rule, first, second)

    def _compute_entry_cost(self, entry: Entry) -> float:
        return _NODE_COST if entry.name in self.names else _DEVIATION_COST

    def _select_gold_entries(self, entries: list[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.name in self.names]

    def _select_gold_or_fallback_entries(self, entries: list[Entry]) -> list[Entry]:
        vacuous_entries = [entry for entry in entries if not entry.relations]
        return (
            prefer_known_entries([entry for entry in entries if entry.relations], self.names)
            + vacuous_entries
        )
