"""Training counts by label (a rule or a lexical type), which generalise to unseen entries."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ebl_nlg.chart.costs import ABSENT_LABEL, ROOT_LABEL
from ebl_nlg.ebl.templates import Template, Tree, iterate_subtrees
from ebl_nlg.grammar.grammar import Grammar

type LocalTree = tuple[int, int, int]  # The labels of a rule and of its first two daughters.


class TrainingCounts:
    """Frequency tables. `tables` is the result of `list_tables`, or empty for zero counts.

    local_tree_counts   Uses of each `LocalTree`.
    entry_counts        Uses of each entry, by name.
    final_word_counts   By label, the sentences whose last word has it.
    """

    def __init__(self, *tables: Mapping[Any, int]) -> None:
        counters = map(Counter, tables or [()] * 3)
        self.local_tree_counts, self.entry_counts, self.final_word_counts = counters

    def list_tables(self) -> list[dict[Any, int]]:
        return [*map(dict, (self.local_tree_counts, self.entry_counts, self.final_word_counts))]

    def add(self, template: Template, grammar: Grammar) -> None:
        """Count a whole `template` that is valid in `grammar`."""
        rules, type_ids = grammar.rules_by_name, grammar.context.signature.type_ids

        def get_label(tree: Tree) -> int:
            if isinstance(tree, str):
                return len(rules) + int(type_ids.get(tree, 0))
            return int(rules[str(tree[0])].label)

        self.local_tree_counts[ROOT_LABEL, get_label(template.tree), ABSENT_LABEL] += template.count
        for node in iterate_subtrees(template.tree):
            if not isinstance(node, str):
                first, second, *_ = (*map(get_label, node[1:]), ABSENT_LABEL)
                self.local_tree_counts[get_label(node), first, second] += template.count
        last = template.tree
        while not isinstance(last, str) and not rules[str(last[0])].is_lexical:
            last = last[-1]
        self.final_word_counts[get_label(last)] += template.count
        self.entry_counts.update(name for use in template.uses for name in use.entries)
