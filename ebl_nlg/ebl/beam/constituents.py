# cython: boundscheck=False, wraparound=False, infer_types=True
"""The best disjoint edges of a beam search that has no result yet."""

import cython
from cython.cimports.ebl_nlg.chart.bitsets import Cover, cover_from_int, cover_to_int
from cython.cimports.ebl_nlg.ebl.beam.edges import BeamEdge
from cython.cimports.ebl_nlg.ebl.beam.search import BeamSearch

from ebl_nlg.chart.derivation import Derivation

_EPS_PER_NAT = cython.declare(cython.float, 0.3)  # The coverage that is worth one nat of cost.


def select_constituents(search: BeamSearch) -> list[tuple[int, Derivation]]:
    """Return the bit set of EPs and the derivation of disjoint edges, the widest and best first."""
    constituents = []
    address: cython.size_t
    for coverage, address in _select_edges(search):
        edge = cython.cast(cython.pointer[BeamEdge], address)
        constituents.append((coverage, search.builder.build_derivation(edge)))
    return constituents


def restrict_widening(search: BeamSearch, distance: cython.int) -> None:
    """Keep the finished constituents: let the next pass build only near the gaps between them.

    An EP is near if at most `distance` shared variables lead from it to another constituent. With a
    negative `distance`, or if one edge has every EP, the pass builds anywhere.
    """
    full_coverage = (cython.cast(object, 1) << search.graph.node_count) - 1
    edges = _select_edges(search) if distance >= 0 else []
    settled_coverage: int = 0
    for coverage, _ in edges if len(edges) > 1 else ():
        near: Cover = cover_from_int(full_coverage & ~coverage)
        for _ in range(distance):
            near = search.graph.find_related(near)
        settled_coverage |= coverage & ~cover_to_int(near)
    search.open_cover = cover_from_int(full_coverage & ~settled_coverage)


def _select_edges(search: BeamSearch) -> list[tuple[int, int]]:
    """Return the bit set of EPs and the address of each selected edge."""
    scored: list[tuple[float, int, int]] = []
    index: cython.int
    for index in range(search.group_count):
        edge: cython.pointer[BeamEdge] = search.groups[index].edges
        while edge:
            if edge.width:
                score = _EPS_PER_NAT * edge.passive.cost - edge.width
                scored.append((score, len(scored), cython.cast(cython.size_t, edge)))
            edge = edge.next
    selected, total_coverage = [], cython.cast(object, 0)
    address: cython.size_t
    for _, _, address in sorted(scored):
        edge = cython.cast(cython.pointer[BeamEdge], address)
        coverage = cover_to_int(edge.passive.cover)
        if not coverage & total_coverage:
            total_coverage |= coverage
            selected.append((coverage, address))
    return selected
