"""A treebank's derivation as mutable nodes, each with alternative ways to build it."""

from collections.abc import Callable

import attrs

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.udf import iterate_udf_nodes
from ebl_nlg.errors import InputError
from ebl_nlg.generation.surface import normalise_wording
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry, Rule
from ebl_nlg.semantics.mrs import Predication

# Builds a node from its converted daughters, or returns None if it does not apply to them.
type Alternative = Callable[..., Derivation | None]


@attrs.define(eq=False)
class TreeNode:
    name: str
    sign: Entry | Rule | None  # None for an entry that the grammar does not define.
    form: str
    daughters: list[TreeNode] = attrs.Factory(list)
    alternatives: list[Alternative] = attrs.Factory(list)
    selected_index: int = 0
    derivation: Derivation | None = None  # From the latest build of the tree; None if it failed.

    def set_leaves(self, leaves: list[Derivation]) -> None:
        """Make `leaves` the alternatives. Without any, the node fails to build."""
        results: list[Derivation | None] = [*leaves] or [None]
        self.alternatives = [lambda result=result: result for result in results]
        self.selected_index = 0

    def may_spell(self, ep: Predication) -> bool:
        """Return True if `form` could be an inflected form of the constant or lemma of `ep`."""
        lemma = normalise_wording(get_lemma(ep))
        return bool(lemma) and normalise_wording(self.form).startswith(lemma[:-1] or lemma)


def get_lemma(ep: Predication) -> str:
    return ep.constant or "".join(ep.predicate.split("_")[1:2])


def read_tree(udf: str, grammar: Grammar) -> TreeNode:
    """Return the top node of `udf` below any root. Its brackets must be balanced."""
    tops: list[TreeNode] = []
    sibling_lists = [tops]
    for udf_node in iterate_udf_nodes(udf):
        if udf_node is None:
            sibling_lists = sibling_lists[:-1] or [tops]
        elif udf_node.is_root:
            sibling_lists.append(tops)
        else:
            name = udf_node.name
            sign = grammar.rules_by_name.get(name) or grammar.lexicon.find_entry(name)
            if sign is None and not udf_node.form:
                raise InputError(f"the gold derivation has a rule that the grammar lacks: {name}")
            sibling_lists[-1].append(node := TreeNode(name, sign, udf_node.form))
            sibling_lists.append(node.daughters)
    if len(tops) != 1 or not _has_valid_arities(tops[0]):
        raise InputError("the gold derivation has a node with the wrong number of daughters")
    return tops[0]


def _has_valid_arities(node: TreeNode) -> bool:
    arity = node.sign.arity if isinstance(node.sign, Rule) else 0
    return arity == len(node.daughters) and all(map(_has_valid_arities, node.daughters))
