cimport cython

from ebl_nlg.structures.cells cimport FEATURE_LIMIT

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static int lowest_bit(unsigned long long word)
    { unsigned long bit; _BitScanForward64(&bit, word); return (int)bit; }
    #define count_bits(word) ((int)__popcnt64(word))
    #else
    #define lowest_bit __builtin_ctzll
    #define count_bits __builtin_popcountll
    #endif
    """
    int lowest_bit(unsigned long long word) noexcept nogil
    int count_bits(unsigned long long word) noexcept nogil

cdef enum:
    GLB_CACHE_BITS = 15

ctypedef struct GlbCacheEntry:
    unsigned int pair  # Two type ids, the lower one in the high 16 bits.
    int result  # Their greatest lower bound, or NOTHING.

ctypedef struct TypeConstraint:
    int* cells  # NULL until the type has been expanded.
    int size  # The number of cells.
    int shape  # Equal for two types whose constraints have the same arcs; 0 for no arcs.


@cython.final
cdef class Signature:
    cdef readonly list type_names
    cdef readonly dict type_ids  # The inverse of `type_names`.
    cdef readonly list feature_names
    cdef readonly dict feature_ids  # The inverse of `feature_names`.
    cdef readonly int type_count  # Excludes skolem constants and strings; also the first skolem id.
    cdef readonly int string_type  # The supertype of all strings and skolem constants.
    cdef readonly int first_string_id
    cdef readonly list strings  # Indexed by id minus `first_string_id`.
    cdef dict string_ids  # Maps normalised text to its id.
    cdef set temporary_string_ids  # The ids that `release_temporary_strings` frees.
    cdef list free_string_ids  # Freed ids, available for reuse.
    cdef const unsigned char[::1] descendants  # One bit set of subtypes for each type.
    cdef int row_words  # The number of 64-bit words in each of those sets.
    cdef GlbCacheEntry* glb_cache  # A direct-mapped cache.
    cdef TypeConstraint* constraints  # Indexed by type id.
    cdef list constraint_buffers  # The objects that own the memory of `constraints`.
    cdef dict shape_ids  # Maps the arc cells of a constraint to its `shape`.
    cdef int introducing_types[FEATURE_LIMIT]  # By feature id: the most general type with the feature.
    cdef int default_values[FEATURE_LIMIT]  # By feature id: the feature's most general value.

    cdef int search_glb(self, int a, int b) noexcept
    cdef bint is_subtype(self, int specific, int general) noexcept
    cpdef int compute_glb(self, int a, int b)
    cpdef bint subsumes(self, int general, int specific)
    cpdef bint has_feature(self, int type, int feature)
    cpdef int intern_string(self, str text) except -1
    cpdef int intern_temporary_string(self, str text) except -1
    cpdef release_temporary_strings(self)
    cpdef str get_string(self, int type)
    cpdef str format_type(self, int type)
    cdef int _allocate_string_id(self, str text) except -1


cdef inline int glb(Signature signature, int a, int b) noexcept:
    """Return the greatest lower bound of `a` and `b`, or NOTHING, using the GLB cache."""
    cdef unsigned int pair
    cdef GlbCacheEntry* cached
    if a == b:
        return a
    if a > b:
        a, b = b, a
    if a == 0:
        return b
    if b >= signature.type_count:
        return signature.search_glb(a, b)
    pair = <unsigned int>a << 16 | <unsigned int>b
    cached = signature.glb_cache + (pair * 2654435761u >> (32 - GLB_CACHE_BITS))
    if cached.pair != pair:
        cached.pair = pair
        cached.result = signature.search_glb(a, b)
    return cached.result
