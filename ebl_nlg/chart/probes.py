# cython: boundscheck=False, infer_types=True
"""A bit-parallel filter in front of the quick check. It saves work and changes no result.

A *probe* is a type at a quick-check path that has often caused a failure. A passive edge has the
mask of the probes that it conflicts with, and a daughter slot that of the probes that subsume its
own constraints. If the two masks overlap, the quick check would fail. An edge can subsume another
only if it has a subset of the other's conflicts.

Probes are learned from the failures that the masks miss. A slot must denote the same path for the
lifetime of a `ProbeSet`, which holds because `QuickCheck` only appends paths.
"""

from typing import TYPE_CHECKING

import cython
from cython.cimports.ebl_nlg.chart.probes import (
    PROBE_CACHE_BITS,
    PROBE_LIMIT,
    ProbeCacheEntry,
    ProbeMask,
    add_mask,
)
from cython.cimports.ebl_nlg.structures.cells import NOTHING, VALUE_LIMIT
from cython.cimports.ebl_nlg.structures.paths import PathSet, QuickCheckConstraint
from cython.cimports.ebl_nlg.structures.signature import Signature, glb
from cython.cimports.libc.string import memset

_MIN_FAILURES_PER_PROBE = cython.declare(cython.int, 200)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _get_entry(
    probe_set: ProbeSet,  # noqa: F821
    slot: cython.int,
    type: cython.int,
) -> cython.pointer[ProbeCacheEntry]:
    key: cython.uint = (slot + 1) * VALUE_LIMIT + type
    index: cython.uint = key * cython.cast(cython.uint, 0x61C88647)
    entry: cython.pointer[ProbeCacheEntry] = probe_set.cache + (index >> 32 - PROBE_CACHE_BITS)
    if entry.key != key or entry.probe_count != probe_set.probe_count:
        probe_set._update_entry(entry, key, slot, type)
    return entry


class ProbeSet:
    if TYPE_CHECKING:
        probes: list[QuickCheckConstraint]
        cache: cython.pointer[ProbeCacheEntry]
        learned_count: int

    def __init__(self, signature: Signature) -> None:
        self.signature = signature

    def activate_learned_probes(self) -> cython.void:
        """Start to use the probes learned so far. Masks from before are not comparable."""
        self.probe_count = self.learned_count

    def read_conflicts(
        self, types: cython.p_int, paths: PathSet, mask: cython.pointer[ProbeMask]
    ) -> cython.void:
        """Set `mask` to the probes that are incompatible with the quick-check vector `types`."""
        conflicts = cython.declare(ProbeMask)
        memset(cython.address(conflicts), 0, cython.sizeof(ProbeMask))
        slot: cython.int
        for slot in range(paths.size if self.probe_count else 0):
            if types[slot] == paths.default_types[slot]:  # It subsumes each probe of the slot.
                continue
            entry: cython.pointer[ProbeCacheEntry] = _get_entry(self, slot, types[slot])
            add_mask(cython.address(conflicts), cython.address(entry.conflicts))
        mask[0] = conflicts

    def read_requirements(
        self,
        constraints: cython.pointer[QuickCheckConstraint],
        count: cython.int,
        mask: cython.pointer[ProbeMask],
    ) -> cython.void:
        """Set `mask` to the probes that subsume one of the `count` `constraints`."""
        memset(mask, 0, cython.sizeof(ProbeMask))
        i: cython.int
        for i in range(count if self.probe_count else 0):
            entry: cython.pointer[ProbeCacheEntry] = _get_entry(
                self, constraints[i].slot, constraints[i].type
            )
            add_mask(mask, cython.address(entry.requirements))

    def record_failure(
        self,
        constraints: cython.pointer[QuickCheckConstraint],
        count: cython.int,
        types: cython.p_int,
    ) -> cython.void:
        """Count the first of `constraints` that conflicts with `types` as a candidate probe."""
        i: cython.int
        for i in range(count if self.learned_count < PROBE_LIMIT else 0):
            slot: cython.int = constraints[i].slot
            if glb(self.signature, constraints[i].type, types[slot]) == NOTHING:
                entry: cython.pointer[ProbeCacheEntry] = _get_entry(self, slot, constraints[i].type)
                if entry.failure_count < _MIN_FAILURES_PER_PROBE:
                    entry.failure_count += 1
                    self.probes[self.learned_count] = constraints[i]
                    self.learned_count += entry.failure_count == _MIN_FAILURES_PER_PROBE
                return

    def _update_entry(
        self,
        entry: cython.pointer[ProbeCacheEntry],
        key: cython.int,
        slot: cython.int,
        type: cython.int,
    ) -> cython.void:
        if entry.key != key:
            memset(entry, 0, cython.sizeof(ProbeCacheEntry))
            entry.key = key
        i: cython.int
        for i in range(entry.probe_count, self.probe_count):
            if self.probes[i].slot == slot:
                common_type: cython.int = glb(self.signature, self.probes[i].type, type)
                bit: cython.ulonglong = cython.cast(cython.ulonglong, 1) << (i & 63)
                if common_type == NOTHING:
                    entry.conflicts.words[i >> 6] |= bit
                elif common_type == type:
                    entry.requirements.words[i >> 6] |= bit
        entry.probe_count = self.probe_count
