# cython: boundscheck=False, wraparound=False, infer_types=True
"""The rule filter and the quick check for all the slots of some rules at once, on bit sets."""

from typing import TYPE_CHECKING

import cython
from cython.cimports.ebl_nlg.chart.edges import PassiveEdge
from cython.cimports.ebl_nlg.chart.limits import ArenaAllocator
from cython.cimports.ebl_nlg.ebl.beam.edges import BeamRule, RuleSlot
from cython.cimports.ebl_nlg.ebl.beam.slot_filter import MASK_COUNT, SlotMask
from cython.cimports.ebl_nlg.ebl.beam.weights import mix
from cython.cimports.ebl_nlg.structures.cells import SKOLEM_LIMIT
from cython.cimports.ebl_nlg.structures.paths import PathSet
from cython.cimports.ebl_nlg.structures.signature import glb
from cython.cimports.libc.string import memcpy, memset


class SlotFilter:
    """A bit set is indexed by `RuleSlot.filter_slot`."""

    if TYPE_CHECKING:
        masks: cython.pointer[SlotMask]

    def __init__(self, paths: PathSet, allocator: ArenaAllocator) -> None:
        self.signature, self.paths, self.allocator = paths.signature, paths, allocator

    def set_rules(self, rules: cython.pointer[BeamRule], word_count: cython.int) -> cython.int:
        """Call this once, with a list of rules that have no skolem constants."""
        self.rules, self.word_count = rules, word_count
        self.result = cython.cast(cython.p_ulonglong, self._allocate_zeros(word_count))
        self.all_slots = cython.cast(cython.p_ulonglong, self._allocate_zeros(word_count))
        memory = self._allocate_zeros(64 * word_count)
        self.rules_by_slot = cython.cast(cython.pointer[cython.pointer[BeamRule]], memory)
        position: cython.int
        while rules:
            for position in range(rules.arity):
                slot = rules.slots[position].filter_slot
                self.rules_by_slot[slot] = rules
                self.all_slots[slot >> 6] |= cython.cast(cython.ulonglong, 1) << (slot & 63)
            rules = rules.next
        return 0

    def find_slots(self, edge: cython.pointer[PassiveEdge]) -> cython.p_ulonglong:
        """Return the slots in which `edge` passes both filters, valid until the next call."""
        result, first_skolem = self.result, self.signature.type_count
        i: cython.int
        path_index: cython.int
        for i in range(self.word_count):
            result[i] = self.all_slots[i] & edge.fillable_slots[i]
        for path_index in range(self.paths.size):
            type_id = edge.types[path_index]
            if type_id != self.paths.default_types[path_index]:
                is_skolem = first_skolem <= type_id < first_skolem + SKOLEM_LIMIT
                mask = self._get_mask(path_index, first_skolem if is_skolem else type_id)
                for i in range(self.word_count):
                    result[i] &= mask[i]
        return result

    def _get_mask(self, path_index: cython.int, type_id: cython.int) -> cython.p_ulonglong:
        mask: cython.pointer[SlotMask] = self.masks + mix(path_index, type_id) % MASK_COUNT
        if not mask.bits:
            mask.bits = cython.cast(cython.p_ulonglong, self._allocate_zeros(self.word_count))
        elif mask.path_index == path_index and mask.type == type_id:
            return mask.bits
        mask.path_index, mask.type = path_index, type_id
        memcpy(mask.bits, self.all_slots, 8 * self.word_count)
        rule: cython.pointer[BeamRule] = self.rules
        position: cython.int
        i: cython.int
        while rule:
            for position in range(rule.arity):
                slot: cython.pointer[RuleSlot] = rule.slots + position
                for i in range(slot.constraint_count):
                    constraint = slot.constraints[i]
                    if (
                        constraint.slot == path_index
                        and glb(self.signature, constraint.type, type_id) < 0
                    ):
                        bit = cython.cast(cython.ulonglong, 1) << (slot.filter_slot & 63)
                        mask.bits[slot.filter_slot >> 6] &= ~bit
            rule = rule.next
        return mask.bits

    def _allocate_zeros(self, count: cython.int) -> cython.p_void:
        """Return `count` 64-bit words."""
        return memset(self.allocator.allocate(8 * count), 0, 8 * count)
