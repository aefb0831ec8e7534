"""Training trees for the inputs whose own trees generation cannot give.

A treebank may have "See you then", which no generation root accepts, for an MRS that the chart
realises as "You are seen then". The beam search must learn the second tree to find any.
"""

import contextlib

from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.ebl.beam.gold_trees import GoldSentence, GoldWord, iterate_nodes
from ebl_nlg.ebl.templates import Tree, build_tree, list_entry_names
from ebl_nlg.errors import InputError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.semantics.variables import UnrealisableError

# The search is limited by memory rather than time, so that training is machine-independent.
_MAX_MEGABYTES = 8
_MAX_EP_COUNT = 16


def find_substitute(
    realiser: Realiser, sentence: GoldSentence
) -> tuple[Tree, tuple[str, ...]] | None:
    """Return the chart's first tree and its entries, unless the tree of `sentence` is generable."""
    mrs = sentence.semantics.original
    if len(mrs.predications) > _MAX_EP_COUNT or is_generable(realiser, sentence):
        return None
    with contextlib.suppress(InputError, UnrealisableError):
        limiter = ResourceLimiter(megabytes=_MAX_MEGABYTES)
        task = realiser.start_task(mrs, limiter, uses_lookahead=True)
        if not (task.candidates.unmatched_eps or task.lacks_root_supplier()):
            for _, derivation in task.unpack_realisations(task.build_forest()):
                return build_tree(derivation), list_entry_names(derivation)
    return None


def is_generable(realiser: Realiser, sentence: GoldSentence) -> bool:
    """Return True if the tree of `sentence` fits a generation root, and has no blocked sign."""
    grammar = realiser.grammar
    return realiser.validator.find_compatible_root(sentence.structure) >= 0 and not any(
        node.entry.name in grammar.blocked_entries
        if isinstance(node, GoldWord)
        else node.rule.name in grammar.blocked_rules
        for node in iterate_nodes(sentence.tree)
    )
