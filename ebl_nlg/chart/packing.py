# cython: boundscheck=False, infer_types=True
"""Packing edges under subsumption (Oepen and Carroll 2000, "Ambiguity Packing").

A new edge is packed into an older host that subsumes it. An older edge is packed into a new one
only while it is on the agenda, so no edge derived from it has to be retracted.

An edge is never packed into one that it is derived from, so the forest is acyclic. If it is
equivalent to that edge and added only semantically vacuous words, the repetition is unbounded and
the edge is discarded, as in ACE. A more specific edge may be unable to repeat them, and is
discarded only after `_MAX_SUBSUMED_VACUOUS_WORDS` such words. An edge that the same unary rule has
derived from its host is also discarded.
"""

from typing import TYPE_CHECKING

import cython
from cython.cimports.ebl_nlg.chart.bitsets import covers_equal
from cython.cimports.ebl_nlg.chart.edges import ON_AGENDA, PACKED, Bucket, PackedNode, PassiveEdge
from cython.cimports.ebl_nlg.chart.leaf_filter import LeafFilter
from cython.cimports.ebl_nlg.chart.probes import ProbeMask, is_submask
from cython.cimports.ebl_nlg.structures.copying import Restrictor
from cython.cimports.ebl_nlg.structures.signature import glb
from cython.cimports.ebl_nlg.structures.unifier import Unifier
from cython.cimports.libc.string import memcmp

_HOST_MAY_SUBSUME = cython.declare(cython.int, 1)
_EDGE_MAY_SUBSUME = cython.declare(cython.int, 2)
_BOTH = cython.declare(cython.int, 3)
# With fewer hosts for a cover, the masks would cost more than the tests that they save.
_MIN_HOSTS_FOR_LEAF_MASKS = cython.declare(cython.int, 48)
_MAX_SUBSUMED_VACUOUS_WORDS = cython.declare(cython.int, 3)


class Packer:
    if TYPE_CHECKING:
        path_count: int
        requires_same_label: bool
        visit_mark: int
        recursive_rule: int
        has_cut_cycle: bool

    def __init__(
        self, unifier: Unifier, restrictor: Restrictor, slot_word_count: cython.int
    ) -> None:
        self.leaf_filter = LeafFilter(unifier.signature, restrictor)
        self.unifier = unifier
        self.signature = unifier.signature
        self.slot_word_count = slot_word_count

    def pack(self, edge: cython.pointer[PassiveEdge]) -> cython.pointer[PassiveEdge]:
        """Return the host that subsumes `edge`, after packing `edge` into it or discarding `edge`.

        If there is none, pack the agenda edges that `edge` subsumes into it, and return NULL.
        """
        unifier = self.unifier
        bucket: cython.pointer[Bucket] = edge.bucket
        edge.has_leaf_mask = self.path_count and bucket.hosts.count >= _MIN_HOSTS_FOR_LEAF_MASKS
        if edge.has_leaf_mask:
            self.leaf_filter.read_mask(edge.cells, edge.size, cython.address(edge.leaf_mask))
        conflicts: cython.ulonglong = edge.conflicts.words[0]
        host_index: cython.int
        for host_index in range(bucket.hosts.count - 1, -1, -1):
            host = cython.cast(cython.pointer[PassiveEdge], bucket.hosts.items[host_index])
            if host.conflicts.words[0] & ~conflicts and conflicts & ~host.conflicts.words[0]:
                continue  # The first probes, which are the most selective, exclude both directions.
            directions = self._compare_leaf_masks(host, edge) if edge.has_leaf_mask else _BOTH
            if directions:
                directions &= self._get_subsumption_directions(host, edge)
            if directions & _HOST_MAY_SUBSUME and unifier.subsumes_cells(
                host.cells, host.size, edge.cells, edge.size
            ):
                self.visit_mark += 1
                if host.state == ON_AGENDA or not self._is_derived_from(edge, host):
                    if host.state == ON_AGENDA or self._has_all_slots(host, edge):
                        self._move_packed_nodes(edge, host)
                        return host
                elif (
                    edge.vacuous_word_count > host.vacuous_word_count or edge.packed_nodes.arity > 1
                ):
                    if (
                        edge.vacuous_word_count > _MAX_SUBSUMED_VACUOUS_WORDS
                        or unifier.subsumes_cells(edge.cells, edge.size, host.cells, host.size)
                    ):
                        self.has_cut_cycle = True
                        return host
                elif edge.label == host.label:
                    self.recursive_rule = edge.label
                    return host
            if directions & _EDGE_MAY_SUBSUME and unifier.subsumes_cells(
                edge.cells, edge.size, host.cells, host.size
            ):
                self._move_packed_nodes(host, edge)
                edge.cost = min(edge.cost, host.cost)
                host.state = PACKED
                bucket.hosts.count -= 1
                bucket.hosts.items[host_index] = bucket.hosts.items[bucket.hosts.count]
        return cython.NULL

    def _compare_leaf_masks(
        self, host: cython.pointer[PassiveEdge], edge: cython.pointer[PassiveEdge]
    ) -> cython.int:
        """Return flags for which edge may subsume the other. `edge` must have its leaf mask."""
        host_mask: cython.pointer[ProbeMask] = cython.address(host.leaf_mask)
        edge_mask: cython.pointer[ProbeMask] = cython.address(edge.leaf_mask)
        if not host.has_leaf_mask:
            self.leaf_filter.read_mask(host.cells, host.size, host_mask)
            host.has_leaf_mask = True
        directions: cython.int = _HOST_MAY_SUBSUME * is_submask(host_mask, edge_mask)
        if is_submask(edge_mask, host_mask):
            directions |= _EDGE_MAY_SUBSUME
        return directions

    def _get_subsumption_directions(
        self, host: cython.pointer[PassiveEdge], edge: cython.pointer[PassiveEdge]
    ) -> cython.int:
        """Return flags for which edge may subsume the other, by their quick-check vectors."""
        if (self.requires_same_label and host.label != edge.label) or host.keys[1] != edge.keys[1]:
            return 0
        directions: cython.int = 0
        if is_submask(cython.address(host.conflicts), cython.address(edge.conflicts)):
            directions = _HOST_MAY_SUBSUME
        if host.state == ON_AGENDA and is_submask(
            cython.address(edge.conflicts), cython.address(host.conflicts)
        ):
            directions |= _EDGE_MAY_SUBSUME
        if not directions:
            return 0
        # A host with fewer accessible skolems could be filtered out, losing the packed edge.
        if memcmp(
            host.accessible_skolems.words,
            edge.accessible_skolems.words,
            cython.sizeof(host.accessible_skolems),
        ):
            return 0
        path_index: cython.int
        for path_index in range(self.path_count):
            if host.types[path_index] != edge.types[path_index]:
                # A type's id is lower than those of its subtypes.
                subtype = max(host.types[path_index], edge.types[path_index])
                directions &= (
                    _HOST_MAY_SUBSUME if subtype == edge.types[path_index] else _EDGE_MAY_SUBSUME
                )
                if (
                    not directions
                    or glb(self.signature, host.types[path_index], edge.types[path_index])
                    != subtype
                ):
                    return 0
        return directions

    def _has_all_slots(
        self, host: cython.pointer[PassiveEdge], edge: cython.pointer[PassiveEdge]
    ) -> cython.bint:
        """Return True if the fillable slots of `host` include those of `edge`."""
        word_index: cython.int
        for word_index in range(self.slot_word_count):
            if edge.fillable_slots[word_index] & ~host.fillable_slots[word_index]:
                return False
        return True

    def _is_derived_from(
        self, edge: cython.pointer[PassiveEdge], host: cython.pointer[PassiveEdge]
    ) -> cython.bint:
        packed_node: cython.pointer[PackedNode] = edge.packed_nodes
        daughter_index: cython.int
        while packed_node:
            for daughter_index in range(packed_node.arity):
                daughter: cython.pointer[PassiveEdge] = packed_node.daughters[daughter_index]
                if daughter.visit_mark != self.visit_mark and covers_equal(
                    daughter.cover, host.cover
                ):
                    daughter.visit_mark = self.visit_mark
                    if daughter == host or self._is_derived_from(daughter, host):
                        return True
            packed_node = packed_node.next
        return False

    def _move_packed_nodes(
        self, source: cython.pointer[PassiveEdge], target: cython.pointer[PassiveEdge]
    ) -> cython.void:
        last_node: cython.pointer[PackedNode] = source.packed_nodes
        while last_node.next:
            last_node = last_node.next
        last_node.next, target.packed_nodes = target.packed_nodes, source.packed_nodes
        word_index: cython.int
        for word_index in range(self.slot_word_count):
            target.fillable_slots[word_index] |= source.fillable_slots[word_index]
