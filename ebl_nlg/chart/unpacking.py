# cython: boundscheck=False, infer_types=True
"""Lazy unpacking of derivations from the forest, lowest cost first.

After Carroll and Oepen (2005, "High Efficiency Realization for a Wide-Coverage Unification
Grammar") and Huang and Chiang (2005, "Better k-best Parsing"). Each group of packed nodes has a
stream of the derivations that unify without the restrictor, so each failure is computed once.

A candidate is (cost, serial, label, local cost, daughters' streams, daughters' ranks). Its cost
starts as a lower bound, and is corrected when its daughters are fetched. The candidate for an
initial edge holds its derivation instead of a label.
"""

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from typing import TYPE_CHECKING, Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.bitsets import count_covered, cover_from_int, covers_equal
from cython.cimports.ebl_nlg.chart.chart import Chart
from cython.cimports.ebl_nlg.chart.costs import ABSENT, ROOT, CostTable
from cython.cimports.ebl_nlg.chart.derivation import (
    Derivation,
    DerivationReconstructor,
    InitialEdge,
)
from cython.cimports.ebl_nlg.chart.edges import Bucket, PackedNode, PackedNodeGroup, PassiveEdge
from cython.cimports.ebl_nlg.structures.cells import NOTHING, get_cell_count, get_cells
from cython.cimports.libc.math import INFINITY

from ebl_nlg.chart.derivation import Orthography

Streams: TypeAlias = tuple["Stream", ...]
Roots: TypeAlias = list[bytes]

_BYTES_PER_DERIVATION = cython.declare(cython.int, 700)
_BYTES_PER_CANDIDATE = cython.declare(cython.int, 250)
_COST_TOLERANCE = cython.declare(cython.double, 1e-3)


class Stream:
    """The derivations of one `PackedNodeGroup`, computed lazily in order of cost."""

    if TYPE_CHECKING:
        group: cython.pointer[PackedNodeGroup]
        results: list[Derivation]
        candidates: list[tuple[Any, ...]]
        seen_keys: set[tuple[bytes, Orthography]]


class Unpacker:
    """Enumerates the derivations with `cover`. Valid until `chart` starts another search.

    Without `costs`, each rule costs 1. With `deduplicates`, only the first of the derivations with
    equal words and structure is used; with `ignores_words`, only the first with each structure. A
    derivation that `accepts` rejects is used neither as a result nor as a subtree. `ScoringModel`
    describes `width_costs`.
    """

    if TYPE_CHECKING:
        serial: int

    def __init__(
        self,
        chart: Chart,
        reconstructor: DerivationReconstructor,
        cover: int,
        roots: Roots,
        costs: CostTable | None,
        deduplicates: cython.bint,
        accepts: Callable[[Derivation], bool] | None = None,
        width_costs: CostTable | None = None,
        ignores_words: cython.bint = False,
    ) -> None:
        self.chart, self.limiter, self.reconstructor = chart, chart.limiter, reconstructor
        self.costs, self.width_costs = costs, width_costs
        self.deduplicates, self.ignores_words = deduplicates or ignores_words, ignores_words
        self.accepts = accepts
        self.streams: list[Stream] = []
        self.root_stream = Stream()
        self.root_stream.candidates = []
        full_coverage = cover_from_int(cover)
        bucket_index: cython.int
        host_index: cython.int
        for bucket_index in range(chart.edge_index.buckets.count):
            bucket = cython.cast(
                cython.pointer[Bucket], chart.edge_index.buckets.items[bucket_index]
            )
            for host_index in range(
                bucket.hosts.count if covers_equal(bucket.cover, full_coverage) else 0
            ):
                edge = cython.cast(cython.pointer[PassiveEdge], bucket.hosts.items[host_index])
                group: cython.pointer[PackedNodeGroup] = cython.NULL
                if self._unifies_with_root(edge, roots):
                    group = self._get_groups(edge)
                while group:
                    self.serial += 1
                    local_cost = self._get_local_cost(ROOT, group.label, ABSENT)
                    streams = (self._get_stream(group),)
                    candidate = (
                        group.min_cost + local_cost,
                        self.serial,
                        ROOT,
                        local_cost,
                        streams,
                        (0,),
                    )
                    heappush(self.root_stream.candidates, candidate)
                    group = group.next

    def unpack_next(self) -> Derivation | None:
        """Return the next derivation, or None. The caller must check it against the roots."""
        candidate = self._pop_candidate(self.root_stream)
        return None if candidate is None else candidate[2][0]

    def _unifies_with_root(self, edge: cython.pointer[PassiveEdge], roots: Roots) -> cython.bint:
        unifier = self.chart.unifier
        root: bytes
        for root in roots:
            unifier.clear()
            loaded = unifier.load_cells(get_cells(root), get_cell_count(root))
            if unifier.unify_cells(loaded, unifier.load_cells(edge.cells, edge.size)):
                return True
        return False

    # Lower bounds, which ignore that a derivation may fail to unify

    def _get_groups(self, edge: cython.pointer[PassiveEdge]) -> cython.pointer[PackedNodeGroup]:
        """Return the groups of `edge`, partitioning its packed nodes by label on the first call."""
        while edge.packed_nodes:
            packed_node: cython.pointer[PackedNode] = edge.packed_nodes
            edge.packed_nodes = packed_node.next
            group: cython.pointer[PackedNodeGroup] = edge.groups
            while group and group.label != packed_node.label:
                group = group.next
            if group is cython.NULL:
                group = cython.cast(
                    cython.pointer[PackedNodeGroup],
                    self.chart.allocator.allocate(cython.sizeof(PackedNodeGroup)),
                )
                group[0] = PackedNodeGroup(
                    edge.groups, cython.NULL, packed_node.label, NOTHING, INFINITY
                )
                edge.groups = group
            packed_node.next, group.packed_nodes = group.packed_nodes, packed_node
            group.min_cost = min(group.min_cost, self._compute_min_cost(packed_node))
        return edge.groups

    def _compute_min_cost(self, packed_node: cython.pointer[PackedNode]) -> cython.float:
        if packed_node.arity == 0:
            edge: InitialEdge = self.chart.initial_edges[packed_node.initial_edge_index]
            return edge.derivation.cost
        min_cost: cython.float = INFINITY
        first_group: cython.pointer[PackedNodeGroup] = self._get_groups(packed_node.daughters[0])
        second_group: cython.pointer[PackedNodeGroup]
        while first_group:
            if packed_node.arity == 1:
                min_cost = min(
                    min_cost,
                    first_group.min_cost
                    + self._get_local_cost(packed_node.label, first_group.label, ABSENT),
                )
            second_group = (
                self._get_groups(packed_node.daughters[1]) if packed_node.arity > 1 else cython.NULL
            )
            while second_group:
                local_cost = self._get_local_cost(
                    packed_node.label, first_group.label, second_group.label
                )
                min_cost = min(min_cost, first_group.min_cost + second_group.min_cost + local_cost)
                second_group = second_group.next
            first_group = first_group.next
        daughter_index: cython.int
        for daughter_index in range(2, packed_node.arity):
            daughter_cost: cython.float = INFINITY
            second_group = self._get_groups(packed_node.daughters[daughter_index])
            while second_group:
                daughter_cost, second_group = (
                    min(daughter_cost, second_group.min_cost),
                    second_group.next,
                )
            min_cost += daughter_cost
        return min_cost + self._get_width_cost(packed_node)

    def _get_local_cost(
        self, rule_label: cython.int, first_label: cython.int, second_label: cython.int
    ) -> cython.float:
        return (
            1
            if self.costs is None
            else self.costs.get_local_cost(rule_label, first_label, second_label)
        )

    def _get_width_cost(self, packed_node: cython.pointer[PackedNode]) -> cython.float:
        if self.width_costs is None or packed_node.arity == 1:
            return 0
        width = count_covered(packed_node.daughters[0].cover)
        return self.width_costs.get_local_cost(packed_node.label, width, ABSENT)

    # Streams

    def _get_stream(self, group: cython.pointer[PackedNodeGroup]) -> Stream:
        # `stream_index` may be from an earlier unpacker of the same forest.
        is_known = 0 <= group.stream_index < len(self.streams)
        if not is_known or cython.cast(Stream, self.streams[group.stream_index]).group != group:
            group.stream_index = len(self.streams)
            stream: Stream = Stream.__new__(Stream)
            stream.group = group
            self.streams.append(stream)
        stream_index: cython.int = group.stream_index
        return self.streams[stream_index]

    def _initialise_stream(self, stream: Stream) -> object:
        stream.results, stream.candidates, stream.seen_keys = [], [], set()
        packed_node: cython.pointer[PackedNode] = stream.group.packed_nodes
        while packed_node:
            if packed_node.arity:
                self._add_candidates(stream, packed_node, (), 0)
            else:
                derivation = cython.cast(
                    InitialEdge, self.chart.initial_edges[packed_node.initial_edge_index]
                ).derivation
                stream.candidates.append(
                    (derivation.cost, -packed_node.initial_edge_index, derivation, 0, (), ())
                )
            packed_node = packed_node.next
        heapify(stream.candidates)
        self.limiter.charge_memory(_BYTES_PER_CANDIDATE * len(stream.candidates))
        return None

    def _add_candidates(
        self,
        stream: Stream,
        packed_node: cython.pointer[PackedNode],
        daughter_streams: Streams,
        cost: cython.double,
    ) -> object:
        """Add a candidate for each choice of groups for the daughters after `daughter_streams`."""
        if len(daughter_streams) == packed_node.arity:
            first_label = cython.cast(Stream, daughter_streams[0]).group.label
            second_label = (
                cython.cast(Stream, daughter_streams[1]).group.label
                if packed_node.arity > 1
                else ABSENT
            )
            local_cost = self._get_local_cost(packed_node.label, first_label, second_label)
            local_cost += self._get_width_cost(packed_node)
            self.serial += 1
            ranks = (0,) * packed_node.arity
            stream.candidates.append(
                (
                    cost + local_cost,
                    self.serial,
                    packed_node.label,
                    local_cost,
                    daughter_streams,
                    ranks,
                )
            )
            return None
        group: cython.pointer[PackedNodeGroup] = packed_node.daughters[len(daughter_streams)].groups
        while group:
            self._add_candidates(
                stream,
                packed_node,
                (*daughter_streams, self._get_stream(group)),
                cost + group.min_cost,
            )
            group = group.next
        return None

    def _get_derivation(self, stream: Stream, rank: cython.int) -> Derivation | None:
        """Return the derivation of `stream` at `rank` (from 0), or None if there is none."""
        if stream.results is None:
            self._initialise_stream(stream)
        while len(stream.results) <= rank:
            candidate = self._pop_candidate(stream)
            if candidate is None:
                return None
            cost, label, daughters = candidate
            if not daughters:
                self._add_if_valid(stream, label)
                continue
            words = ()
            for daughter in daughters:
                words += cython.cast(Derivation, daughter).words
            self._add_if_valid(stream, Derivation(self.chart.rules[label], daughters, words, cost))
        return stream.results[rank]

    def _pop_candidate(self, stream: Stream) -> tuple[Any, ...] | None:
        """Pop the best candidate and push its successors. Return (cost, label, daughters)."""
        candidates = stream.candidates
        while candidates and not self.limiter.check_limits():
            lower_bound, serial, label, local_cost, streams, ranks = heappop(candidates)
            cost: cython.double = local_cost if streams else lower_bound
            daughters = []
            index: cython.int
            for index in range(len(streams)):
                daughter = self._get_derivation(streams[index], ranks[index])
                if daughter is None:
                    break
                daughters.append(daughter)
                cost += daughter.cost
            if len(daughters) < len(streams):
                continue
            if candidates and cost > lower_bound + _COST_TOLERANCE and cost > candidates[0][0]:
                heappush(candidates, (cost, serial, label, local_cost, streams, ranks))
                continue
            # Incrementing only the last non-zero rank, or a later one, visits each tuple once.
            for index in range(len(streams) - 1, -1, -1):
                self.serial += 1
                next_ranks = (*ranks[:index], ranks[index] + 1, *ranks[index + 1 :])
                heappush(candidates, (cost, self.serial, label, local_cost, streams, next_ranks))
                if ranks[index]:
                    break
            return cost, label, tuple(daughters)
        return None

    def _add_if_valid(self, stream: Stream, derivation: Derivation) -> object:
        """Append `derivation` to `stream.results` if it is accepted, unifies and is new."""
        if self.accepts is not None and not self.accepts(derivation):
            return None
        previous_size = self.reconstructor.size
        structure = self.reconstructor.build_structure(derivation)
        self.limiter.charge_memory(_BYTES_PER_DERIVATION + self.reconstructor.size - previous_size)
        if structure is None:
            return None
        if self.deduplicates:
            key = structure, () if self.ignores_words else derivation.words
            if key in stream.seen_keys:
                return None
            stream.seen_keys.add(key)
        stream.results.append(derivation)
        return None
