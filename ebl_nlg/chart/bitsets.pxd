# Fixed-size bit sets: covers (the input EPs or token positions of an edge) and skolem constants.

from cpython.long cimport PyLong_AsLongLongAndOverflow

from ebl_nlg.structures.cells cimport ATOM, SKOLEM_LIMIT, SKOLEM_WORDS, get_tag, get_value
from ebl_nlg.structures.signature cimport count_bits

cdef enum:
    COVER_LIMIT = 128

ctypedef struct Cover:
    unsigned long long low  # Bits 0 to 63.
    unsigned long long high  # Bits 64 to 127.

ctypedef struct Skolems:
    unsigned long long words[SKOLEM_WORDS]


cdef inline Cover make_cover(unsigned long long low, unsigned long long high) noexcept:
    cdef Cover cover
    cover.low, cover.high = low, high
    return cover


cdef inline Cover make_singleton_cover(int index) noexcept:
    return make_cover(1ULL << index, 0) if index < 64 else make_cover(0, 1ULL << (index - 64))


cdef inline Cover unite_covers(Cover a, Cover b) noexcept:
    return make_cover(a.low | b.low, a.high | b.high)


cdef inline bint covers_overlap(Cover a, Cover b) noexcept:
    return (a.low & b.low | a.high & b.high) != 0


cdef inline bint covers_equal(Cover a, Cover b) noexcept:
    return a.low == b.low and a.high == b.high


cdef inline int count_covered(Cover cover) noexcept:
    return count_bits(cover.low) + count_bits(cover.high)


cdef inline Cover cover_from_int(object bits):
    cdef int overflow = 0
    cdef long long low = PyLong_AsLongLongAndOverflow(bits, &overflow)
    return make_cover(low, 0) if low >= 0 else make_cover(bits & 0xFFFFFFFFFFFFFFFF, bits >> 64)


cdef inline object cover_to_int(Cover cover):
    return <object>cover.high << 64 | <object>cover.low if cover.high else <object>cover.low


cdef inline bint has_bit(unsigned long long* words, int bit) noexcept:
    return words[bit >> 6] >> (bit & 63) & 1


cdef inline void clear_skolems(Skolems* skolems) noexcept:
    cdef int i
    for i in range(SKOLEM_WORDS):
        skolems.words[i] = 0


cdef inline void add_skolem(Skolems* skolems, int skolem) noexcept:
    skolems.words[skolem >> 6] |= 1ULL << (skolem & 63)


cdef inline void add_skolems(Skolems* skolems, Skolems* other) noexcept:
    cdef int i
    for i in range(SKOLEM_WORDS):
        skolems.words[i] |= other.words[i]


cdef inline void find_skolems(Skolems* skolems, int* cells, int size, int first_skolem) noexcept:
    """Set `skolems` to the skolem constants that occur in the stored structure `cells`."""
    cdef int i
    clear_skolems(skolems)
    for i in range(size):
        if <unsigned int>(get_value(cells[i]) - first_skolem) < SKOLEM_LIMIT:
            if get_tag(cells[i]) == ATOM:
                add_skolem(skolems, get_value(cells[i]) - first_skolem)
