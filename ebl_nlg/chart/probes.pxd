cimport cython

from ebl_nlg.structures.paths cimport PathSet, QuickCheckConstraint
from ebl_nlg.structures.signature cimport Signature

cdef enum:
    MASK_WORDS = 4
    PROBE_LIMIT = 64 * MASK_WORDS
    PROBE_CACHE_BITS = 13

# A bit set of probes.
ctypedef struct ProbeMask:
    unsigned long long words[MASK_WORDS]

# The masks of one type at one quick-check path.
ctypedef struct ProbeCacheEntry:
    int key  # The path's slot and the type; 0 if the entry is unused.
    short probe_count  # The number of probes that the masks account for.
    short failure_count  # How often this constraint has failed in the full quick check.
    ProbeMask conflicts  # The probes that have no GLB with the type.
    ProbeMask requirements  # The probes that subsume the type.


@cython.final
cdef class ProbeSet:
    cdef Signature signature
    cdef QuickCheckConstraint probes[PROBE_LIMIT]
    cdef int probe_count  # The number of probes in use.
    cdef int learned_count  # The length of `probes`, including those that are not in use yet.
    cdef ProbeCacheEntry cache[1 << PROBE_CACHE_BITS]  # Direct-mapped.

    cdef void activate_learned_probes(self) noexcept
    cdef void read_conflicts(self, int* types, PathSet paths, ProbeMask* mask) noexcept
    cdef void read_requirements(self, QuickCheckConstraint* constraints, int count, ProbeMask* mask) noexcept
    cdef void record_failure(self, QuickCheckConstraint* constraints, int count, int* types) noexcept
    cdef void _update_entry(self, ProbeCacheEntry* entry, int key, int slot, int type) noexcept


cdef inline bint masks_overlap(ProbeMask* a, ProbeMask* b) noexcept:
    return (a.words[0] & b.words[0] | a.words[1] & b.words[1] | a.words[2] & b.words[2] | a.words[3] & b.words[3]) != 0


cdef inline bint is_submask(ProbeMask* a, ProbeMask* b) noexcept:
    """Return True if each probe of `a` is in `b`."""
    return (a.words[0] & ~b.words[0] | a.words[1] & ~b.words[1] | a.words[2] & ~b.words[2] | a.words[3] & ~b.words[3]) == 0


cdef inline void intersect_mask(ProbeMask* mask, ProbeMask* other) noexcept:
    cdef int i
    for i in range(MASK_WORDS):
        mask.words[i] &= other.words[i]


cdef inline void add_mask(ProbeMask* mask, ProbeMask* other) noexcept:
    mask.words[0] |= other.words[0]
    mask.words[1] |= other.words[1]
    mask.words[2] |= other.words[2]
    mask.words[3] |= other.words[3]
