"""The types of a grammar's rules, which are stored only in their feature structures."""

from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Sign


def read_rule_types(grammar: Grammar) -> dict[Sign, str]:
    """Return the name of the type of each rule in `grammar`. This clears the arena."""
    unifier = grammar.context.unifier
    types: dict[Sign, str] = {}
    with grammar.lock:
        for rule in grammar.rules:
            unifier.clear()
            types[rule] = unifier.signature.format_type(
                unifier.get_type(unifier.load(rule.structure))
            )
    return types
