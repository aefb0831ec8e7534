"""The passive edges of the unpruned chart for one sentence or MRS."""

import hashlib
from collections.abc import Collection, Mapping, Sequence

import attrs

from ebl_nlg.api.parser import Parser
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.inspection import EdgeRecord, list_edges
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.errors import InputError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.mrs import Predication
from ebl_nlg.semantics.variables import UnrealisableError
from ebl_nlg.tools.explain.edits import INTRINSIC, format_predication

_ID_BYTES = 6


@attrs.frozen
class ChartEdge:
    """A passive edge. `derivation` is the first of the `analysis_count` that are packed into it.

    `id` is a digest of that derivation and of `cover`, a bit set over `ChartListing.units`.
    It therefore survives an edit to an unrelated part of the grammar.
    """

    id: str
    cover: int
    derivation: Derivation
    daughter_ids: tuple[str, ...]
    analysis_count: int

    @property
    def sign_names(self) -> list[str]:
        """The edge's rule, or for a word, its lexical rules and then its entry."""
        nodes = [self.derivation] if self.daughter_ids else self.derivation.nodes()
        return [node.sign.name for node in nodes]


@attrs.frozen
class ChartListing:
    """The `edges` by id, widest first. They are valid until the grammar's next input.

    `units` has the text of each token position or EP. `limit` is set if the chart is incomplete.
    """

    units: tuple[str, ...]
    edges: dict[str, ChartEdge]
    limit: str | None

    def get_edge(self, edge_id: str) -> ChartEdge:
        if edge_id not in self.edges:
            raise InputError(f"the chart has no edge '{edge_id}'")
        return self.edges[edge_id]

    def filter_edges(self, unit_indices: Sequence[int], is_exact: bool) -> list[ChartEdge]:
        """Return the edges that cover `unit_indices`, and if `is_exact`, no other unit."""
        cover = sum(1 << index for index in set(unit_indices))
        mask = -1 if is_exact else cover
        return [edge for edge in self.edges.values() if edge.cover & mask == cover]


def list_parsing_chart(parser: Parser, text: str, limiter: ResourceLimiter) -> ChartListing:
    """Return the chart of `text`, also if some words are unknown."""
    chart_parser = parser.chart_parser
    with parser.grammar.lock:
        sentence = chart_parser.read_sentence(text, limiter)
        words = chart_parser.build_words(sentence, limiter)
        words = chart_parser.filter_words(sentence, words, limiter)
        chart_parser.fill_chart(sentence, words, limiter, None)
        units = [""] * sentence.length
        for token in sorted(sentence.tokens, key=lambda token: token.start - token.end):
            units[token.start] = token.source_text
        return _build_listing(units, list_edges(chart_parser.chart), limiter)


def list_generation_chart(
    realiser: Realiser, mrs: object, limiter: ResourceLimiter
) -> ChartListing:
    """Return the chart of `mrs`. Raise `InputError` or `UnrealisableError` if it is invalid."""
    with realiser.grammar.lock:
        task = realiser.start_task(to_mrs(mrs), limiter)
        units = list(map(_format_unit, task.semantics.mrs.predications))
        return _build_listing(units, task.build_forest().list_edges(), limiter)


def find_generation_units(
    realiser: Realiser, mrs: object, predicates: Collection[str]
) -> dict[int, str]:
    """Return, by index, the units of the chart of `mrs` that have one of `predicates`."""
    try:
        with realiser.grammar.lock:
            eps = realiser.start_task(to_mrs(mrs), ResourceLimiter()).semantics.mrs.predications
    except InputError, UnrealisableError:  # The input has no chart.
        return {}
    return {index: _format_unit(ep) for index, ep in enumerate(eps) if ep.predicate in predicates}


def _format_unit(ep: Predication) -> str:
    return f"{format_predication(ep)} {ep.arguments.get(INTRINSIC, '')}".strip()


def _build_listing(
    units: list[str], records: Mapping[int, EdgeRecord], limiter: ResourceLimiter
) -> ChartListing:
    edges_by_key: dict[int, ChartEdge] = {}
    used_ids: set[str] = set()

    def build_edge(key: int) -> ChartEdge:
        if key in edges_by_key:
            return edges_by_key[key]
        cover, source, daughter_keys, analysis_count = records[key]
        daughters = [build_edge(daughter_key) for daughter_key in daughter_keys]
        daughter_ids = tuple([daughter.id for daughter in daughters])
        if daughters:
            subtrees = tuple([daughter.derivation for daughter in daughters])
            words = tuple([*subtree.words for subtree in subtrees])
            derivation, description = Derivation(source, subtrees, words), source.name
        else:
            derivation, description = source, f"{source!r} {source.words}"
        edge_id = _compute_digest(f"{cover} {description} {daughter_ids}")
        while edge_id in used_ids:  # An entry or a rule can match the same EPs in several ways.
            edge_id = _compute_digest(edge_id)
        used_ids.add(edge_id)
        edge = ChartEdge(edge_id, cover, derivation, daughter_ids, analysis_count)
        return edges_by_key.setdefault(key, edge)

    edges = sorted(map(build_edge, records), key=lambda edge: (-edge.cover.bit_count(), edge.cover))
    return ChartListing(tuple(units), {edge.id: edge for edge in edges}, limiter.limit)


def _compute_digest(text: str) -> str:
    return hashlib.blake2s(ascii(text).encode(), digest_size=_ID_BYTES).hexdigest()
