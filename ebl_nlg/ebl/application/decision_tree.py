# cython: boundscheck=False, infer_types=True
"""The decision tree (Neumann 1997, section 3): templates by their generalised MRSs.

A template's path is the sorted symbols of its EPs, so the order of an input's EPs does not matter.
A symbol is a class of entries or a predicate. An input's EP has every symbol that subsumes it, so
retrieval may follow several branches, but only those for which the input has symbols.
"""

from typing import Any, TypeAlias

import cython

Node: TypeAlias = dict[Any, Any]  # Children by symbol; under None, a leaf's template indices.
Symbols: TypeAlias = list[str]
EpIndicesBySymbol: TypeAlias = dict[str, list[int]]


class DecisionTree:
    """A trie over symbols. The children of `root` are keyed by the number of EPs.

    The children of every other node are in the order of their symbols.
    """

    def __init__(self, root: Node) -> None:
        self.root = root
        self.symbols: list[str] = []
        self.ep_indices_by_symbol: EpIndicesBySymbol = {}
        self.template_indices: list[int] = []

    def add(self, symbols: Symbols, template_index: cython.int) -> object:
        node = self.root.setdefault(len(symbols), {})
        for symbol in sorted(symbols):
            if symbol not in node:
                children: list[tuple[str, Node]] = sorted([*node.items(), (symbol, {})])
                node.clear()
                node.update(children)
            node = node[symbol]
        return node.setdefault(None, []).append(template_index)

    def retrieve(
        self, ep_indices_by_symbol: EpIndicesBySymbol, ep_count: cython.int, is_whole: cython.bint
    ) -> list[int]:
        """Return the templates that may cover all `ep_count` EPs, or fewer unless `is_whole`."""
        self.symbols = sorted(ep_indices_by_symbol)
        self.ep_indices_by_symbol, self.template_indices = ep_indices_by_symbol, []
        for path_length in (
            range(ep_count, ep_count + 1) if is_whole else range(ep_count - 1, 0, -1)
        ):
            if path_length in self.root:
                self._collect_templates(self.root[path_length], None, 0)
        return self.template_indices

    def _collect_templates(
        self, node: Node, last_symbol: str | None, repeat_count: cython.int
    ) -> object:
        """Add the matching templates below `node` to `template_indices`.

        The path to `node` ends in `repeat_count` times `last_symbol`. Most nodes have far fewer
        children than the input has symbols, so the loop is over the smaller collection.
        """
        if None in node:
            self.template_indices.extend(node[None])
            return None
        symbol: str
        for symbol in list(node) if len(node) < len(self.symbols) else self.symbols:
            if symbol not in node or symbol not in self.ep_indices_by_symbol:
                continue
            use_count: cython.int = repeat_count + 1 if symbol == last_symbol else 1
            if use_count <= len(self.ep_indices_by_symbol[symbol]):
                self._collect_templates(node[symbol], symbol, use_count)
        return None
