"""A derivation as symbols and named counts, which are a ranker's only input about it.

The features follow Velldal and Oepen (2006, "Statistical Ranking in Tactical Generation"). A
ranker's file stores its weights by feature name, so the names must never change.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.ranking import Candidate

_MAX_TEMPLATE_ENTRIES = 5  # Larger templates rarely recur.


class _Subtree(NamedTuple):
    local_tree: str  # The node's label, and then those of its daughters.
    category: str  # A phrase's rule, or a word's lexical type.
    template: str
    entries: list[str]
    types: list[str]
    symbols: list[str]
    features: list[str]


def build_candidates(strings: Iterable[str], derivations: Iterable[Derivation]) -> list[Candidate]:
    cache: dict[Derivation, _Subtree] = {}  # One input's derivations share most of their nodes.
    candidates = []
    for text, derivation in zip(strings, derivations, strict=True):
        tree = _describe_subtree(derivation, cache)
        features = Counter(tree.features)
        features.update(
            f"types {left} {right}" for left, right in pairwise(["|", *tree.types, "|"])
        )
        features.update((f"top {_get_label(derivation)}", f"top {tree.local_tree}"))
        candidates.append(Candidate(text, features, tuple(tree.symbols)))
    return candidates


def _describe_subtree(node: Derivation, cache: dict[Derivation, _Subtree]) -> _Subtree:
    if node not in cache:
        daughters = [_describe_subtree(daughter, cache) for daughter in node.daughters]
        sign = node.sign
        cache[node] = (
            _describe_leaf(sign.name, sign.type)
            if isinstance(sign, Entry)
            else _describe_mother(node, daughters)
        )
    return cache[node]


def _describe_leaf(name: str, type_name: str) -> _Subtree:
    symbols = [f"type {type_name}", f"entry {name}"]
    return _Subtree(type_name, type_name, type_name, [name], [type_name], symbols, symbols)


def _describe_mother(node: Derivation, daughters: list[_Subtree]) -> _Subtree:
    rule, labels = node.sign.name, list(map(_get_label, node.daughters))
    local_tree = " ".join([rule, *labels])
    template = f"({rule} {' '.join([daughter.template for daughter in daughters])})"
    entries, types, symbols = [], [], [f"rule {rule}"]
    features = [f"rule {rule}", f"tree {local_tree}"]
    for index, daughter in enumerate(daughters):
        entries += daughter.entries
        types += daughter.types
        symbols += daughter.symbols
        features += daughter.features
        slot = f"{rule} {index}"
        features += f"daughter {slot} {labels[index]}", f"under {slot} {daughter.local_tree}"
        if not node.is_word:
            features += f"holds {slot} {daughter.category}", f"starts {slot} {daughter.entries[0]}"
    if len(daughters) > 1 and len(entries) <= _MAX_TEMPLATE_ENTRIES:
        features.append(f"template {template}")
    category = types[0] if node.is_word else rule
    return _Subtree(local_tree, category, template, entries, types, symbols, features)


def _get_label(node: Derivation) -> str:
    return node.sign.type if isinstance(node.sign, Entry) else node.sign.name
