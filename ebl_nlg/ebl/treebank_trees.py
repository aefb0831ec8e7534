"""Templates of the kind `treebank`, which use rules and entries that generation blocks."""

import copy
from collections.abc import Collection, Iterable

from ebl_nlg.ebl.templates import Template, iterate_subtrees
from ebl_nlg.grammar.grammar import Grammar


def describe_invalid_rule(template: Template, grammar: Grammar) -> str | None:
    """Return a message if `template` has a rule that `grammar` lacks, or one of another arity."""
    for node in iterate_subtrees(template.tree):
        if not isinstance(node, str):
            rule = grammar.rules_by_name.get(str(node[0]))
            if rule is None or rule.arity != len(node) - 1:
                return f"the rule '{node[0]}' with {len(node) - 1} daughter(s) is undefined"
    return None


def find_blocked_signs(templates: Iterable[Template], grammar: Grammar) -> set[str]:
    """Return the names of the blocked rules and entries in the treebank trees of `templates`."""
    names: set[str] = set()
    for template in templates:
        if template.kind == "treebank":
            nodes = iterate_subtrees(template.tree)
            names.update(str(node[0]) for node in nodes if not isinstance(node, str))
            names.update(*(use.entries for use in template.uses))
    return names & (grammar.blocked_rules | grammar.blocked_entries)


def unblock_signs(grammar: Grammar, names: Collection[str]) -> Grammar:
    """Return a view of `grammar` in which generation may use the rules and entries in `names`."""
    view = copy.copy(grammar)
    view.blocked_rules = grammar.blocked_rules.difference(names)
    view.blocked_entries = grammar.blocked_entries.difference(names)
    return view
