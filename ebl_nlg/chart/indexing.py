# cython: boundscheck=False, infer_types=True
"""The agenda, and the edge index that excludes most pairs of edges from unification."""

from typing import TYPE_CHECKING

import cython
from cython.cimports.ebl_nlg.chart.bitsets import Cover, count_covered, covers_equal
from cython.cimports.ebl_nlg.chart.edges import AgendaItem, Bucket, PassiveEdge, Vector
from cython.cimports.ebl_nlg.chart.indexing import TABLE_BITS
from cython.cimports.ebl_nlg.chart.limits import ArenaAllocator
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memcpy, memset

_HASH_MULTIPLIER = cython.declare(cython.ulonglong, 0x2545F4914F6CDD1D)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _compute_hash(cover: Cover, key: cython.int) -> cython.int:
    mixed: cython.ulonglong = (cover.low * _HASH_MULTIPLIER + cover.high) * _HASH_MULTIPLIER + key
    index: cython.int = mixed * _HASH_MULTIPLIER >> (64 - TABLE_BITS)
    return index


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _has_priority(a: cython.pointer[AgendaItem], b: cython.pointer[AgendaItem]) -> cython.bint:
    has_priority: cython.bint
    if a.rank != b.rank:
        has_priority = a.rank < b.rank
    else:
        has_priority = a.cost < b.cost if a.cost != b.cost else a.serial < b.serial
    return has_priority


class EdgeIndex:
    """Buckets of edges by cover and key. A key is a semantic index or a token position."""

    if TYPE_CHECKING:
        table: list[cython.pointer[Bucket]]
        buckets_by_key: list[cython.pointer[Bucket]]

    def __init__(self, allocator: ArenaAllocator) -> None:
        self.allocator = allocator

    def reset(self) -> cython.void:
        memset(self.table, 0, cython.sizeof(self.table))
        memset(self.buckets_by_key, 0, cython.sizeof(self.buckets_by_key))
        self.key_count = 0
        self.buckets = Vector(cython.NULL, 0, 0)

    def get_bucket(self, cover: Cover, key: cython.int) -> cython.pointer[Bucket]:
        """Return the bucket for `cover` and `key`, creating it if necessary."""
        index = _compute_hash(cover, key)
        bucket: cython.pointer[Bucket] = self.table[index]
        while bucket:
            if bucket.key == key and covers_equal(bucket.cover, cover):
                return bucket
            bucket = bucket.next_in_table
        bucket = cython.cast(cython.pointer[Bucket], self.allocator.allocate(cython.sizeof(Bucket)))
        memset(bucket, 0, cython.sizeof(Bucket))
        memset(cython.address(bucket.requirements), 0xFF, cython.sizeof(bucket.requirements))
        bucket.conflicts = bucket.requirements
        bucket.cover, bucket.key, bucket.min_cost = cover, key, INFINITY
        bucket.next_in_table, bucket.next_with_key = self.table[index], self.buckets_by_key[key]
        self.table[index] = self.buckets_by_key[key] = bucket
        self.key_count = max(self.key_count, key + 1)
        self.append(cython.address(self.buckets), bucket)
        return bucket

    def append(self, vector: cython.pointer[Vector], item: cython.p_void) -> cython.int:
        """Append `item` to `vector`. The old array stays valid, so iteration can continue."""
        if vector.count == vector.capacity:
            vector.capacity = max(4, 2 * vector.capacity)
            items = self.allocator.allocate(vector.capacity * cython.sizeof(cython.p_void))
            if vector.count:
                memcpy(items, vector.items, vector.count * cython.sizeof(cython.p_void))
            vector.items = cython.cast(cython.pp_void, items)
        vector.items[vector.count] = item
        vector.count += 1
        return 0


class Agenda:
    """A binary heap of passive edges, ordered by cover size and then by cost.

    In this order, nearly all edges with one cover are packed before any of them is processed.
    """

    if TYPE_CHECKING:
        heap: cython.pointer[AgendaItem]

    def __init__(self, allocator: ArenaAllocator) -> None:
        self.allocator = allocator

    def reset(self) -> cython.void:
        self.count = self.capacity = self.serial = 0
        self.is_widest_first = False

    def reorder_widest_first(self) -> cython.int:
        """Prioritise large covers, which reaches a result sooner but packs fewer edges."""
        self.is_widest_first = True
        pending_count, self.count = self.count, 0
        index: cython.int
        for index in range(pending_count):
            self.push(self.heap[index].edge)
        return 0

    def push(self, edge: cython.pointer[PassiveEdge]) -> cython.int:
        if self.count == self.capacity:
            self.capacity = max(256, 2 * self.capacity)
            heap = self.allocator.allocate(self.capacity * cython.sizeof(AgendaItem))
            if self.count:
                memcpy(heap, self.heap, self.count * cython.sizeof(AgendaItem))
            self.heap = cython.cast(cython.pointer[AgendaItem], heap)
        self.serial += 1
        rank = -count_covered(edge.cover) if self.is_widest_first else count_covered(edge.cover)
        item = AgendaItem(rank, edge.cost, self.serial, edge)
        index = self.count
        self.count += 1
        while index and _has_priority(cython.address(item), self.heap + ((index - 1) >> 1)):
            self.heap[index] = self.heap[(index - 1) >> 1]
            index = (index - 1) >> 1
        self.heap[index] = item
        return 0

    def pop(self) -> cython.pointer[PassiveEdge]:
        edge: cython.pointer[PassiveEdge] = self.heap[0].edge
        self.count -= 1
        last_item: cython.pointer[AgendaItem] = self.heap + self.count
        index: cython.int = 0
        while 2 * index + 1 < self.count:
            child_index: cython.int = 2 * index + 1
            if child_index + 1 < self.count and _has_priority(
                self.heap + child_index + 1, self.heap + child_index
            ):
                child_index += 1
            if not _has_priority(self.heap + child_index, last_item):
                break
            self.heap[index] = self.heap[child_index]
            index = child_index
        self.heap[index] = last_item[0]
        return edge
