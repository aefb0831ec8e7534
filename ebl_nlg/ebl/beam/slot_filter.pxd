cimport cython

from ebl_nlg.chart.edges cimport PassiveEdge
from ebl_nlg.chart.limits cimport ArenaAllocator
from ebl_nlg.ebl.beam.edges cimport BeamRule
from ebl_nlg.structures.paths cimport PathSet
from ebl_nlg.structures.signature cimport Signature

cdef enum:
    MASK_COUNT = 8192

ctypedef struct SlotMask:
    int path_index
    int type
    unsigned long long* bits    # The slots that allow `type` at the path; NULL until first used.


@cython.final
cdef class SlotFilter:
    cdef Signature signature
    cdef PathSet paths
    cdef ArenaAllocator allocator
    cdef BeamRule* rules
    cdef int word_count                 # Of each bit set.
    cdef BeamRule** rules_by_slot
    cdef unsigned long long* all_slots  # Those of `rules`.
    cdef unsigned long long* result
    cdef SlotMask masks[MASK_COUNT]     # A direct-mapped table.

    cdef int set_rules(self, BeamRule* rules, int word_count) except -1
    cdef unsigned long long* find_slots(self, PassiveEdge* edge) except NULL
    cdef unsigned long long* _get_mask(self, int path_index, int type_id) except NULL
    cdef void* _allocate_zeros(self, int count) except NULL
