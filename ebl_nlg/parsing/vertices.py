"""Number the vertices of a token lattice with the positions of the chart."""

from collections.abc import Sequence
lazy from graphlib import CycleError, TopologicalSorter

from ebl_nlg.errors import GrammarError, InputError
lazy from ebl_nlg.chart_mapping.lattice import LatticeItem
lazy from ebl_nlg.parsing.input_tokens import InputToken


def number_mapped_vertices(items: Sequence[LatticeItem]) -> dict[int, int]:
    """Return a position for each vertex of `items`. Raise `GrammarError` if they form a cycle."""
    if all([item.start < item.end for item in items]):
        vertices = sorted({item.start for item in items} | {item.end for item in items})
        return {vertex: position for position, vertex in enumerate(vertices)}
    try:
        return _sort_topologically(items)
    except CycleError:
        raise GrammarError("the token-mapping rules have created a cycle in the lattice") from None


def renumber_input_vertices(tokens: list[InputToken]) -> list[InputToken]:
    """Return `tokens` with positions for vertices. Raise `InputError` unless they are a lattice."""
    try:
        positions = _sort_topologically(tokens)
    except CycleError as error:
        raise InputError(f"the YY tokens form a cycle at vertex {error.args[1][0]}") from None
    starts, ends = {token.start for token in tokens}, {token.end for token in tokens}
    for side, vertices in (("start", starts - ends), ("end", ends - starts)):
        if len(vertices) > 1:
            raise InputError(f"the YY tokens must {side} at one vertex, got {sorted(vertices)}")
    return [
        token._replace(start=positions[token.start], end=positions[token.end]) for token in tokens
    ]


def _sort_topologically(edges: Sequence[InputToken | LatticeItem]) -> dict[int, int]:
    """Return a position for each vertex of `edges`, in topological order, or raise `CycleError`."""
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for edge in edges:
        sorter.add(edge.end, edge.start)
    return {vertex: position for position, vertex in enumerate(sorter.static_order())}
