# cython: boundscheck=False, infer_types=True
"""Reading the edges of a chart after a search, for failure diagnosis and browsing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cython
from cython.cimports.ebl_nlg.chart.bitsets import cover_to_int
from cython.cimports.ebl_nlg.chart.chart import Chart
from cython.cimports.ebl_nlg.chart.edges import Bucket, PackedNode, PassiveEdge


class EdgeRecord(NamedTuple):
    """A passive edge, with the analysis that created it, which is one of `analysis_count`.

    `source` is the `Derivation` of an initial edge, or else the `Rule` over `daughter_keys`.
    """

    cover: int
    source: Any
    daughter_keys: Sequence[int]
    analysis_count: int


def list_covers(chart: Chart) -> set[int]:
    """Return the covers of the passive edges in `chart`, as bit sets."""
    covers = set()
    bucket_index: cython.int
    for bucket_index in range(chart.edge_index.buckets.count):
        bucket = cython.cast(cython.pointer[Bucket], chart.edge_index.buckets.items[bucket_index])
        if bucket.hosts.count:
            covers.add(cover_to_int(bucket.cover))
    return covers


def list_structures(chart: Chart, cover: int) -> list[bytes]:
    """Return the restricted structures of the passive edges in `chart` that have `cover`."""
    structures = []
    bucket_index: cython.int
    host_index: cython.int
    for bucket_index in range(chart.edge_index.buckets.count):
        bucket = cython.cast(cython.pointer[Bucket], chart.edge_index.buckets.items[bucket_index])
        for host_index in range(bucket.hosts.count if cover_to_int(bucket.cover) == cover else 0):
            edge = cython.cast(cython.pointer[PassiveEdge], bucket.hosts.items[host_index])
            structures.append(cython.cast(cython.p_char, edge.cells)[: 4 * edge.size])
    return structures


def list_edges(chart: Chart) -> dict[int, EdgeRecord]:
    """Return the passive edges of `chart` by an arbitrary key. `chart` must not be unpacked yet."""
    records = {}
    bucket_index: cython.int
    host_index: cython.int
    for bucket_index in range(chart.edge_index.buckets.count):
        bucket = cython.cast(cython.pointer[Bucket], chart.edge_index.buckets.items[bucket_index])
        for host_index in range(bucket.hosts.count):
            edge = cython.cast(cython.pointer[PassiveEdge], bucket.hosts.items[host_index])
            records[cython.cast(cython.size_t, edge)] = _read_edge(chart, edge)
    return records


@cython.cfunc
def _read_edge(chart: Chart, edge: cython.pointer[PassiveEdge]) -> Any:
    node: cython.pointer[PackedNode] = edge.packed_nodes
    analysis_count: cython.int = 1
    while node.next:  # Packing prepends, so the last node created the edge.
        node, analysis_count = node.next, analysis_count + 1
    index: cython.int
    keys = []
    for index in range(node.arity):
        keys.append(cython.cast(cython.size_t, node.daughters[index]))
    source = (
        chart.rules[node.label] if keys else chart.initial_edges[node.initial_edge_index].derivation
    )
    return EdgeRecord(cover_to_int(edge.cover), source, keys, analysis_count)
