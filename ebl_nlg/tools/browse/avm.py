"""Feature structures as attribute-value matrices: nested values that outlive the arena."""

from collections import Counter
from functools import cache
from typing import Any

import attrs

from ebl_nlg.errors import EblError
from ebl_nlg.grammar.builder import REGEX_MARK
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.text.suggestions import format_suggestions


@attrs.frozen
class Avm:
    """A node of a feature structure. `type` is in TDL notation, so a string has its quotes.

    Coreferent nodes have the same `tag`, numbered from 1 in depth-first order. Only the first has
    `features`; `is_reference` is True for the others. `str()` gives TDL.
    """

    type: str
    features: dict[str, Avm] = attrs.Factory(dict)
    tag: int | None = None
    is_reference: bool = False

    def __str__(self) -> str:
        return self._format_tdl("")

    def as_record(self) -> dict[str, Any]:
        return attrs.asdict(self)

    def _format_tdl(self, indent: str) -> str:
        if self.is_reference:
            return f"#{self.tag}"
        head = f"#{self.tag} & {self.type}" if self.tag else self.type
        inner_indent = indent + "    "
        body = f",\n{inner_indent}".join(
            [f"{name} {value._format_tdl(inner_indent)}" for name, value in self.features.items()]
        )
        return f"{head} &\n{indent}  [ {body} ]" if body else head


def build_avm(structure: bytes, grammar: Grammar, path: str = "", full: bool = False) -> Avm:
    """Return the node of `structure` at the dotted `path`. Clears the arena.

    Features that have their most general value are omitted unless `full`. Raise `EblError` if
    `structure` lacks `path`.
    """
    with grammar.lock:
        grammar.context.unifier.clear()
        builder = _AvmBuilder(grammar, full)
        root = builder.follow_path(grammar.context.unifier.load(structure), path)
        builder.collect_arcs(root)
        return builder.build_node(root)


class _AvmBuilder:
    def __init__(self, grammar: Grammar, is_full: bool) -> None:
        self._unifier, self._signature = grammar.context.unifier, grammar.context.signature
        self._is_full = is_full
        self._arcs: dict[int, dict[int, int]] = {}  # By node id: each feature's value position.
        self._reference_counts = Counter[int]()
        self._tags: dict[int, int] = {}
        self._list_features = cache(self._find_appropriate_features)

    def follow_path(self, position: int, path: str) -> int:
        unifier, signature = self._unifier, self._signature
        for name in path.upper().replace(".", " ").split():
            type_id = unifier.get_type(position)
            if (position := unifier.find_path(position, signature.resolve_path([name]))) < 0:
                names = sorted(signature.feature_names[f] for f in self._list_features(type_id))
                hint = format_suggestions(name, names) or f". It has {', '.join(names) or 'none'}"
                raise EblError(f"'{signature.format_type(type_id)}' has no feature {name}{hint}")
        return position

    def collect_arcs(self, root: int) -> None:
        """Record the arcs and the reference count of each node that is reachable from `root`."""
        unifier = self._unifier
        # Each position has the features on its path that were added with their default values.
        queue: list[tuple[int, tuple[int, ...]]] = [(root, ())]
        for position, defaults in queue:
            arcs = dict(unifier.list_arcs(position))  # May move the node, so call it first.
            node = unifier.get_node_id(position)
            if node < 0:
                raise EblError("the AVM exceeds the size limit; select a part with a path")
            self._reference_counts[node] += 1
            if node in self._arcs:
                continue
            self._arcs[node] = arcs
            queue += [(value, defaults) for value in arcs.values()]
            for feature in self._list_features(unifier.get_type(node)) if self._is_full else ():
                if feature not in arcs and feature not in defaults:
                    _, default_type = self._signature.get_introduction(feature)
                    arcs[feature] = unifier.create_atom(default_type)
                    queue.append((arcs[feature], (*defaults, feature)))

    def build_node(self, position: int) -> Avm:
        node = self._unifier.get_node_id(position)
        type_name = self._signature.format_type(self._unifier.get_type(node))
        type_name = type_name.replace(REGEX_MARK, "")
        if node in self._tags:
            return Avm(type_name, tag=self._tags[node], is_reference=True)
        if self._reference_counts[node] > 1:
            self._tags[node] = len(self._tags) + 1
        features = {
            self._signature.feature_names[feature]: self.build_node(value)
            for feature, value in sorted(self._arcs[node].items())
        }
        return Avm(type_name, features, self._tags.get(node))

    def _find_appropriate_features(self, type_id: int) -> list[int]:
        signature = self._signature
        features = range(len(signature.feature_names))
        return [feature for feature in features if signature.has_feature(type_id, feature)]
