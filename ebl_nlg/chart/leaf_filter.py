# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""A Bloom filter of the leaf types in a structure, which excludes most subsumption tests.

A *leaf type* has no subtypes. If one structure subsumes another, each leaf type in the first is at
the same path in the second. So with a bit for each pair of a path and a leaf type, the mask of the
first is a subset of that of the second. A node's mask is built from those of its values, each
rotated by its feature, so shared nodes are visited once.

The quick check has only the paths at which unification fails. Edges that differ elsewhere would
otherwise be compared in full, at a cost that is quadratic in the edges with one cover.
"""

from typing import Any

import cython
from cython.cimports.ebl_nlg.chart.leaf_filter import MaskEntry
from cython.cimports.ebl_nlg.chart.probes import MASK_WORDS, ProbeMask
from cython.cimports.ebl_nlg.structures.cells import (
    ATOM,
    dereference,
    get_label,
    get_tag,
    get_value,
)
from cython.cimports.ebl_nlg.structures.copying import Restrictor
from cython.cimports.ebl_nlg.structures.signature import Signature, count_bits


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _hash_to_byte(value: cython.uint) -> cython.uint:
    byte: cython.uint = (value + 1) * cython.cast(cython.uint, 0x61C88647)
    return byte >> 24


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _get_entries(buffer: bytearray) -> cython.pointer[MaskEntry]:
    return cython.cast(cython.pointer[MaskEntry], cython.cast(cython.p_char, buffer))


class LeafFilter:
    def __init__(self, signature: Signature, restrictor: Restrictor) -> None:
        """The features of `restrictor` are ignored, since only unexpanded types have them."""
        self.signature, self.restrictor = signature, restrictor
        self.type_masks: Any = None

    def read_mask(
        self, cells: cython.p_int, size: cython.int, mask: cython.pointer[ProbeMask]
    ) -> cython.int:
        """Set `mask` for the stored structure with `size` cells at `cells`."""
        node_masks = bytearray(size * cython.sizeof(MaskEntry))
        mask[0] = self._get_node_mask(cells, 0, _get_entries(node_masks))[0]
        return 0

    def _get_node_mask(
        self, cells: cython.p_int, offset: cython.int, entries: cython.pointer[MaskEntry]
    ) -> cython.pointer[ProbeMask]:
        """Return the mask of the value at `offset` in `cells`. `entries` has one for each cell."""
        node = dereference(cells + offset)
        if get_tag(node[0]) == ATOM:
            return self._get_type_mask(get_value(node[0]))
        offset = cython.cast(cython.int, node - cells)
        mask: cython.pointer[ProbeMask] = cython.address(entries[offset].mask)
        if not entries[offset].is_computed:
            entries[offset].is_computed = True
            mask[0] = self._get_type_mask(get_value(node[0]))[0]
            arc: cython.int
            for arc in range(offset + 1, offset + 1 + get_label(node[0])):
                if not self.restrictor.feature_flags[get_label(cells[arc])]:
                    value_mask = self._get_node_mask(cells, arc, entries)
                    self._add_value(mask, get_label(cells[arc]), value_mask)
        return mask

    def _add_value(
        self,
        mask: cython.pointer[ProbeMask],
        feature: cython.int,
        value_mask: cython.pointer[ProbeMask],
    ) -> cython.int:
        """Add `value_mask` to `mask`, without the bits that an omitted `feature` implies."""
        default_mask = self._get_type_mask(self.signature.default_values[feature])
        rotation = _hash_to_byte(feature)
        shift: cython.uint = rotation & 63
        i: cython.uint
        for i in range(MASK_WORDS):
            word: cython.ulonglong = value_mask.words[i] & ~default_mask.words[i]
            word = word << shift | word >> (-shift & 63)
            mask.words[(i + (rotation >> 6)) % MASK_WORDS] |= word
        return 0

    def _get_type_mask(self, type: cython.int) -> cython.pointer[ProbeMask]:
        """Return the mask of the constraint of `type`. All strings have that of their supertype."""
        signature = self.signature
        if self.type_masks is None:
            self.type_masks = bytearray(signature.type_count * cython.sizeof(MaskEntry))
        type = type if type < signature.type_count else signature.string_type
        entry: cython.pointer[MaskEntry] = _get_entries(self.type_masks) + type
        if not entry.is_computed:
            entry.is_computed = True
            constraint = signature.constraints[type]
            if get_label(constraint.cells[0]):
                self.read_mask(constraint.cells, constraint.size, cython.address(entry.mask))
            if type != signature.string_type and self._is_leaf(type):
                bit = _hash_to_byte(type)
                entry.mask.words[bit >> 6] |= cython.cast(cython.ulonglong, 1) << (bit & 63)
        return cython.address(entry.mask)

    def _is_leaf(self, type: cython.int) -> cython.bint:
        rows = cython.cast(cython.p_ulonglong, cython.address(self.signature.descendants[0]))
        subtype_count: cython.int = 0
        i: cython.int
        for i in range(self.signature.row_words):
            subtype_count += count_bits(rows[type * self.signature.row_words + i])
        return subtype_count == 1
