"""The derivations that strict mode allows: those made of the local trees of training.

Local trees are compared by the classes of their labels. All lexical types share one class, and so
do the rules of nominal inflection, the rules of finite verbs, and the names and pronouns. A phrase
of a tense auxiliary and its complement counts as the complement too, in training and in a result.
"""

import itertools
from collections.abc import Iterable, Iterator

from ebl_nlg.chart.costs import ABSENT_LABEL, UNKNOWN_LABEL, CostTable
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.options import PruningPolicy
from ebl_nlg.ebl.licensing.alternations import Alternations
from ebl_nlg.ebl.statistics.counts import LocalTree
from ebl_nlg.ebl.templates import Template, Tree, iterate_subtrees
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.mrs import Mrs

_WORD, _NOMINAL_INFLECTION, _VERBAL_INFLECTION, _REFERENT = range(-13, -9)


class Licence:
    """What the whole `templates`, which are valid in `grammar`, license.

    `policy` prunes every other derivation, and some with a tense auxiliary too. `costs` is passed
    on to the policies.
    """

    def __init__(self, grammar: Grammar, templates: Iterable[Template], costs: CostTable) -> None:
        self._grammar, self._alternations = grammar, Alternations(grammar)
        alternations = self._alternations
        self._class_by_label = (
            dict.fromkeys(alternations.referent_labels, _REFERENT)
            | {rule.label: _NOMINAL_INFLECTION for rule in alternations.nominal_rules}
            | {rule.label: _VERBAL_INFLECTION for rule in alternations.verbal_rules}
        )
        # (Rule label, daughter index, label of an auxiliary as that daughter).
        self._auxiliary_slots = {
            (rule.label, index, entry.label)
            for entry, slots in alternations.auxiliary_slots.items()
            for rule, index in slots
        }
        self._trees: set[LocalTree] = set()
        self._entry_names: set[str] = set()
        self._add_templates(templates)
        # Of the rules that an auxiliary fits, keep those that training used.
        self._auxiliary_slots = {
            slot for slot in self._auxiliary_slots if self.allows_rule(slot[0])
        } or self._auxiliary_slots
        self._auxiliary_rules = {slot[0] for slot in self._auxiliary_slots}
        entries = filter(None, map(grammar.lexicon.find_entry, sorted(self._entry_names)))
        self._vacuous_entries = [entry for entry in entries if not entry.relations]
        self._is_allowed_by_entry = dict.fromkeys(
            [*self._vacuous_entries, *alternations.auxiliary_slots], True
        )
        self.policy, self._auxiliary_policy = (
            PruningPolicy(CostTable(estimate), 0, costs, select_entries=self._select_entries)
            for estimate in (self._is_unlicensed, self._is_unlicensed_with_auxiliary)
        )

    def select_policy(self, mrs: Mrs) -> PruningPolicy:
        """Return a policy that prunes no licensed derivation of `mrs`. Apply `allows_node` too."""
        return self._auxiliary_policy if self._alternations.may_need_auxiliary(mrs) else self.policy

    def allows_entry(self, entry: Entry) -> bool:
        """Return True unless `entry` is semantically vacuous, and unseen in any form."""
        if entry.relations:
            return True
        if entry not in self._is_allowed_by_entry:
            self._is_allowed_by_entry[entry] = any(
                self._alternations.are_alternants(entry, seen) for seen in self._vacuous_entries
            )
        return self._is_allowed_by_entry[entry]

    def allows_rule(self, label: int) -> bool:
        """Return True if the rule with this `label` is licensed over some daughters."""
        return self._has_tree(label, UNKNOWN_LABEL, UNKNOWN_LABEL)

    def allows_node(self, node: Derivation) -> bool:
        """Return True if the local tree at the top of `node` is licensed, or `node` is a leaf."""
        if not node.daughters:
            return True
        options = [list(self._list_labels(daughter)) for daughter in node.daughters[:2]]
        is_unlicensed = self.policy.pruning_costs.get_local_cost
        return not all(
            is_unlicensed(node.sign.label, first, second)
            for first, second, *_ in itertools.product(*options, [ABSENT_LABEL])
        )

    def _list_labels(self, node: Derivation) -> Iterator[int]:
        """Yield the label of `node`, and if it is an auxiliary's phrase, of the complement."""
        yield node.sign.label
        for index, daughter in enumerate(node.daughters):
            if (node.sign.label, index, daughter.sign.label) in self._auxiliary_slots:
                yield from self._list_labels(node.daughters[1 - index])

    def _add_templates(self, templates: Iterable[Template]) -> None:
        local_trees: set[tuple[int, ...]] = set()
        for template in templates:
            self._entry_names.update(name for use in template.uses for name in use.entries)
            for node in iterate_subtrees(template.tree):
                if not isinstance(node, str):
                    options = [list(self._list_tree_labels(daughter)) for daughter in node[1:3]]
                    labels = itertools.product([self._get_label(node)], *options, [ABSENT_LABEL])
                    local_trees.update(tree[:3] for tree in labels)
        # A word can become a name or a pronoun's phrase. The tree above it decides where.
        local_trees |= {(_REFERENT, word, ABSENT_LABEL) for word in (_WORD, _NOMINAL_INFLECTION)}
        for tree in local_trees:
            for rule, first, second in self._list_class_trees(*tree):
                firsts, seconds = (first, UNKNOWN_LABEL), (second, UNKNOWN_LABEL)
                self._trees.update(itertools.product([rule], firsts, seconds))

    def _list_tree_labels(self, tree: Tree) -> Iterator[int]:
        """Like `_list_labels`, for the `tree` of a template."""
        label = self._get_label(tree)
        yield label
        for index, daughter in enumerate(() if isinstance(tree, str) else tree[1:]):
            if (label, index, self._get_label(daughter)) in self._auxiliary_slots:
                yield from self._list_tree_labels(tree[2 - index])

    def _get_label(self, tree: Tree) -> int:
        grammar = self._grammar
        if isinstance(tree, str):
            return len(grammar.rules) + int(grammar.context.signature.type_ids.get(tree, 0))
        return int(grammar.rules_by_name[str(tree[0])].label)

    def _list_class_trees(self, rule: int, first: int, second: int) -> Iterator[tuple[int, ...]]:
        return itertools.product(*map(self._get_classes, (rule, first, second)))

    def _get_classes(self, label: int) -> set[int]:
        own_class = _WORD if label >= len(self._grammar.rules) else label
        return {own_class, self._class_by_label.get(label, own_class)}

    def _has_tree(self, rule: int, first: int, second: int) -> bool:
        return not self._trees.isdisjoint(self._list_class_trees(rule, first, second))

    def _is_unlicensed(self, rule: int, first: int, second: int) -> float:
        slots = self._auxiliary_slots
        return not (
            self._has_tree(rule, first, second)
            or (rule, 0, first) in slots
            or (rule, 1, second) in slots
        )

    def _is_unlicensed_with_auxiliary(self, rule: int, first: int, second: int) -> float:
        """A lower bound on `_is_unlicensed`, if a daughter may be an auxiliary's phrase."""
        labels = first, second
        if any(
            slot[0] == rule and labels[slot[1]] == UNKNOWN_LABEL for slot in self._auxiliary_slots
        ):
            return False
        first, second = (UNKNOWN_LABEL if n in self._auxiliary_rules else n for n in labels)
        return self._is_unlicensed(rule, first, second)

    def _select_entries(self, entries: list[Entry]) -> list[Entry]:
        return list(filter(self.allows_entry, entries))
