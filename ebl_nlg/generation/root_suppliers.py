"""Recognising an input that is very unlikely to have a root, such as a fragment.

This is a heuristic for choosing a search, and no reason to reject an input: a word can adopt the
index of its complement or of what it modifies, which only the chart can rule out.
"""

from ebl_nlg.generation.candidates import LexicalCandidates
from ebl_nlg.generation.validation import RealisationValidator


def lacks_root_supplier(candidates: LexicalCandidates, validator: RealisationValidator) -> bool:
    """Return True if only phrasal rules that no root accepts add an EP of the input's index.

    Clears the arena.
    """
    mrs, lookup = candidates.semantics.mrs, candidates.lookup
    for ep in mrs.predications:
        if ep.arguments.get("ARG0", "") != mrs.index or lookup.get_indexed_entries(ep.predicate):
            continue
        keys = lookup.get_predicate_keys(ep.predicate)
        rules = [
            rule
            for rule in candidates.rules
            if any(predicate in keys for predicate, _, _ in rule.relations)
        ]
        if rules and not any(
            rule.is_lexical or validator.find_compatible_root(rule.structure) >= 0 for rule in rules
        ):
            return True
    return False
