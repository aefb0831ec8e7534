"""Templates (Neumann 1997): derivation trees with their entries reduced to lexical types."""

import hashlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

import attrs

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.grammar.signs import Entry

# A terminal is the name of a lexical type; any other node is a rule's name and its daughters.
type Tree = str | tuple[Tree, ...]
# A `treebank` tree is not matched, since generation cannot build it. It only trains the models.
type Kind = Literal["whole", "phrase", "treebank"]


class Use(NamedTuple):
    """One occurrence of a template: the item's id, the string, and the terminals' entries.

    For a sentence, `source` is the corpus's text if that differs from `text`, and `root` is the
    root of the treebank's tree, if it has one.
    """

    item: str
    text: str
    entries: tuple[str, ...]
    source: str = ""
    root: str = ""


@attrs.frozen
class Template:
    kind: Kind
    tree: Tree
    uses: tuple[Use, ...]

    @property
    def name(self) -> str:
        """A hash of `tree`, which is equal in every subgrammar."""
        return self.kind[0] + hashlib.sha256(format_tree(self.tree).encode()).hexdigest()[:10]

    @property
    def count(self) -> int:
        return len(self.uses)


def build_tree(derivation: Derivation) -> Tree:
    if isinstance(derivation.sign, Entry):
        return derivation.sign.type
    return (derivation.sign.name, *map(build_tree, derivation.daughters))


def list_entry_names(derivation: Derivation) -> tuple[str, ...]:
    return tuple(node.sign.name for node in derivation.nodes() if not node.daughters)


def iterate_subtrees(tree: Tree) -> Iterator[Tree]:
    """Yield `tree` and all its subtrees in pre-order."""
    yield tree
    for daughter in () if isinstance(tree, str) else tree[1:]:
        yield from iterate_subtrees(daughter)


def format_tree(tree: Tree) -> str:
    return tree if isinstance(tree, str) else f"({' '.join(map(format_tree, tree))})"
