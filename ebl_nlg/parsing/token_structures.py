# cython: boundscheck=False, infer_types=True
"""Formatting a token's feature structure as in the leaves of ACE's derivations."""

import functools
from collections.abc import Callable
from typing import TypeAlias

import cython
from cython.cimports.ebl_nlg.structures.unifier import Unifier

from ebl_nlg.chart_mapping.lattice import Token
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.parsing.tokens import TOKEN_PARTS, resolve_token_path
from ebl_nlg.semantics.mrs import quote_string

FeatureLister: TypeAlias = Callable[[int], list[tuple[int, str]]]

_MAX_CACHED_ENTRIES = 10_000


class TokenFormatter:
    """Writes every feature, and no coreference tags. Its methods lock the grammar."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._unifier, self._signature = grammar.context.unifier, grammar.context.signature
        paths = [resolve_token_path(grammar, f"token-{part}-path") for part in TOKEN_PARTS]
        leading_features = [path[0] for path in paths if path]
        self._features = dict.fromkeys([*leading_features, *self._signature.feature_ids.values()])
        self._get_features = functools.cache(self._list_features)
        self.format_entry_tokens = functools.lru_cache(_MAX_CACHED_ENTRIES)(self._format_entry)

    def format_token(self, token: Token) -> str:
        """Return the text of `token`, whose strings must have been persisted."""
        with self._grammar.lock:
            self._unifier.clear()
            return self._format_node(self._unifier.load(token.get_structure(self._signature)))

    def _format_entry(self, entry: Entry) -> list[str]:
        """Return, for each word of `entry`, the text of the entry's constraints on its token."""
        grammar, unifier = self._grammar, self._unifier
        token_type = self._signature.type_ids.get(grammar.config.get_word("token-type").lower(), 0)
        with grammar.lock:
            unifier.clear()
            path = resolve_token_path(grammar, "lexicon-tokens-path")
            offsets = grammar.context.lists.read_items(
                unifier.find_path(unifier.load(entry.structure), path)
            )
            offsets += [unifier.create_atom(token_type) for _ in entry.words[len(offsets) :]]
            return [self._format_node(offset) for offset in offsets]

    def _format_node(self, offset: int) -> str:
        parts: list[str] = []
        _write_node(self._unifier, offset, self._get_features, parts)
        return " ".join(parts)

    def _list_features(self, type_id: int) -> list[tuple[int, str]]:
        signature = self._signature
        return [
            (feature, signature.feature_names[feature])
            for feature in self._features
            if signature.has_feature(type_id, feature)
        ]


@cython.cfunc
def _write_node(
    unifier: Unifier, offset: cython.int, get_features: FeatureLister, parts: list[str]
) -> object:
    """Append the words of the text of the node at `offset` to `parts`."""
    type_id = unifier.get_type(offset)
    if (text := unifier.signature.get_string(type_id)) is not None:
        parts.append(quote_string(text))
        return None
    parts.append(unifier.signature.type_names[type_id])
    if features := get_features(type_id):
        parts.append("[")
        for feature, name in features:
            parts.append(name)
            _write_node(unifier, unifier.get_value(offset, feature), get_features, parts)
        parts.append("]")
    return None


def create_token_formatter(grammar: Grammar) -> TokenFormatter | None:
    """Return a formatter, or None if the tokens of `grammar` have no structures."""
    return TokenFormatter(grammar) if grammar.config.get_flag("token-mapping") else None
