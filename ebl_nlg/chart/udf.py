"""Reading and writing derivations in UDF (https://github.com/delph-in/docs/wiki/ItsdbDerivations).

Each node is `(id name score start end daughters...)`, and each leaf `("form")`. If the grammar
maps tokens, a leaf has an id and a structure for each: `("form" 1 "token [ ... ]")`.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.options import ScoringModel
from ebl_nlg.grammar.morphology import Morphology, Words
from ebl_nlg.grammar.signs import Sign
from ebl_nlg.lazy_patterns import compile_lazily
from ebl_nlg.semantics.mrs import quote_string
from ebl_nlg.text.letters import fold_case

type NameGetter = Callable[[Sign], str]

# Leaves hold whole token structures, which make a general UDF reader the slowest part of training.
_UDF_TOKEN = compile_lazily(
    r'\("(?:[^"\\]++|\\.)*+"(?:[^")]++|"(?:[^"\\]++|\\.)*+")*+\)|\(([^()"]*+)|\)'
)
_LEAF_FORM = compile_lazily(r'\("((?:[^"\\]++|\\.)*+)"')


class UdfNode(NamedTuple):
    name: str
    is_root: bool
    form: str = ""  # Set for an entry: the text of its tokens, as the file escapes it.


def iterate_udf_nodes(udf: str) -> Iterator[UdfNode | None]:
    """Yield a node at each opening bracket of `udf` and None at each closing one; skip leaves."""
    for token in _UDF_TOKEN.finditer(udf):
        if token[0] == ")":
            yield None
        elif token[1] is not None:
            fields = token[1].lower().split()
            name = fields[min(1, len(fields) - 1)].lstrip("^").partition("@")[0] if fields else ""
            leaf = _LEAF_FORM.match(udf, token.end())
            yield UdfNode(name, len(fields) == 1, leaf[1] if leaf else "")


def join_token_forms(leaf: Derivation) -> str:
    """Return the text of the tokens that a leaf of a parse covers."""
    return " ".join([token.form for token in leaf.tokens])


class TokenFormatter(Protocol):
    """Formats the structure of a parsed token, and those that an entry requires."""

    def format_token(self, token: Any) -> str: ...

    def format_entry_tokens(self, entry: Any) -> list[str]: ...


class _Edge:
    """A distinct subtree. `leaf` is the content of an entry's node, which has no `daughters`.

    `id` is 0 until the edge is first written, and `text` is stored if it is written again.
    """

    __slots__ = ("daughters", "end", "id", "label", "leaf", "start", "text")

    def __init__(
        self, label: str, start: int, end: int, daughters: tuple[_Edge, ...], leaf: str
    ) -> None:
        self.label, self.start, self.end = label, start, end
        self.daughters, self.leaf = daughters, leaf
        self.id, self.text = 0, ""


class UdfWriter:
    """Writes the derivations of one input. Two nodes share an id only if their subtrees are equal.

    With `morphology`, affixes in generated leaves have the letter case of their definitions. With
    `token_formatter`, leaves have token structures. With `model`, the scores of a parse include
    its non-local features.
    """

    def __init__(
        self,
        get_name: NameGetter = operator.attrgetter("name"),
        morphology: Morphology | None = None,
        token_formatter: TokenFormatter | None = None,
        model: ScoringModel | None = None,
    ) -> None:
        self._list_corrections = model.list_corrections if model else None
        self._token_formatter = token_formatter
        self._token_texts: dict[int, str] = {}
        self._get_name, self._morphology = get_name, morphology
        self._edges: dict[tuple[object, ...], _Edge] = {}
        self._edges_by_node: dict[Derivation, _Edge] = {}  # Readings share most of their nodes.
        self._last_id = 0

    def format_parse(self, derivation: Derivation) -> str:
        """Return the UDF of a parse. Positions count tokens, and leaves have the tokens' forms."""
        corrections = iter(self._list_corrections(derivation)) if self._list_corrections else None
        return self._format_edge(self._build_parsed_edge(derivation, corrections))

    def format_realisation(self, derivation: Derivation) -> str:
        """Return the UDF of a realisation. Positions count words, and leaves are inflected."""
        forms = list(derivation.words)
        if self._morphology is not None:
            for index, words in enumerate(_restore_affix_case(derivation, self._morphology)):
                if fold_case(" ".join(words)) == fold_case(" ".join(forms[index])):
                    forms[index] = words
        return self._format_edge(self._build_generated_edge(derivation, 0, iter(forms)))

    def _build_parsed_edge(self, node: Derivation, corrections: Iterator[float] | None) -> _Edge:
        """`corrections` has the non-local cost of each node, in pre-order."""
        if edge := self._edges_by_node.get(node):
            return edge
        cost = node.cost + next(corrections) if corrections else node.cost
        label = f"{self._get_name(node.sign)} {-cost:z.6f}"
        daughters = tuple([self._build_parsed_edge(child, corrections) for child in node.daughters])
        if daughters:
            edge = self._intern_edge(label, daughters[0].start, daughters[-1].end, daughters, "")
        else:
            tokens = "".join(map(self._format_parsed_token, node.tokens))
            leaf = f"({quote_string(join_token_forms(node))}{tokens})"
            edge = self._intern_edge(label, node.tokens[0].start, node.tokens[-1].end, (), leaf)
        if corrections is None:
            self._edges_by_node[node] = edge
        return edge

    def _format_parsed_token(self, token: Any) -> str:
        if self._token_formatter and token.id not in self._token_texts:
            structure = self._token_formatter.format_token(token.persisted)
            self._token_texts[token.id] = f" {token.id} {quote_string(structure)}"
        return self._token_texts.get(token.id, "")

    def _build_generated_edge(self, node: Derivation, start: int, forms: Iterator[Words]) -> _Edge:
        daughters: list[_Edge] = []
        for daughter in node.daughters:
            position = daughters[-1].end if daughters else start
            daughters.append(self._build_generated_edge(daughter, position, forms))
        label = f"{self._get_name(node.sign)} {0 - node.cost:g}"
        if daughters:
            return self._intern_edge(label, start, daughters[-1].end, tuple(daughters), "")
        words, tokens = next(forms), ""
        if self._token_formatter:  # As in ACE, a generated token has the id -1.
            structures = self._token_formatter.format_entry_tokens(node.sign)
            tokens = "".join([f" -1 {quote_string(structure)}" for structure in structures])
        leaf = f"({quote_string(' '.join(words))}{tokens})"
        return self._intern_edge(label, start, start + len(words), (), leaf)

    def _intern_edge(self, *fields: Any) -> _Edge:
        return self._edges.get(fields) or self._edges.setdefault(fields, _Edge(*fields))

    def _format_edge(self, edge: _Edge) -> str:
        if edge.text:
            return edge.text
        is_shared = edge.id > 0
        if not is_shared:
            edge.id = self._last_id = self._last_id + 1
        content = edge.leaf or " ".join(map(self._format_edge, edge.daughters))
        text = f"({edge.id} {edge.label} {edge.start} {edge.end} {content})"
        if is_shared:
            edge.text = text
        return text


def _restore_affix_case(node: Derivation, morphology: Morphology) -> list[Words]:
    """Inflect each entry below `node` again, without lower-casing its affixes."""
    if not node.daughters:
        return list(node.words)
    forms = [words for child in node.daughters for words in _restore_affix_case(child, morphology)]
    if not node.is_word:
        return forms
    cased = morphology.inflect(forms[0], node.sign.name, keeps_case=True) or ()
    # A generic word may be inflected otherwise than by `morphology`.
    is_same_form = fold_case(" ".join(cased)) == fold_case(" ".join(node.words[0]))
    return [cased if is_same_form else node.words[0]]
