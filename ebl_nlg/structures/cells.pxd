# The memory layout of feature structures.
#
# A structure is a flat array of 32-bit cells with its root at cell 0. References are relative, so
# a structure can be moved with memcpy, mapped from a file, hashed and compared as bytes.
#
#     bits 31..12: value      bits 11..2: label      bits 1..0: tag
#
#     ATOM    value: a type. It stands for that type's whole constraint, shared and not expanded.
#     LINK    value: the relative offset of the target cell.
#     NODE    value: a type; label: how many arc cells follow, sorted by feature.
#     MARK    value: temporary data of an arena traversal. Stored only as unreachable padding.
#
# An arc cell is an ATOM or a LINK whose label is its feature. An omitted arc has the most
# general value that its feature allows.

cdef enum:
    ATOM = 0
    LINK = 1
    NODE = 2
    MARK = 3
    LABEL_BITS = 0xFFC  # The mask of a cell's label.
    FEATURE_LIMIT = 1023
    VALUE_LIMIT = 1 << 19
    ARENA_CELLS = 1 << 19  # The capacity of a unifier's arena.
    DEPTH_LIMIT = 1500  # The maximum recursion depth of a traversal.
    TOP = 0  # The id of the most general type.
    NOTHING = -1  # An invalid type, feature, position or index.
    SKOLEM_LIMIT = 256
    SKOLEM_WORDS = 4  # The number of 64-bit words in a set of skolem constants.


cdef inline int get_tag(int cell) noexcept nogil:
    return cell & 3


cdef inline int get_label(int cell) noexcept nogil:
    return (cell & LABEL_BITS) >> 2


cdef inline int get_value(int cell) noexcept nogil:
    return cell >> 12


cdef inline int make_cell(int tag, int label, int value) noexcept nogil:
    return <int>(<unsigned int>value << 12) | label << 2 | tag


cdef inline void set_content(int* cell, int tag, int value) noexcept nogil:
    """Set the tag and the value of `cell`, preserving its label."""
    cell[0] = <int>(<unsigned int>value << 12) | (cell[0] & LABEL_BITS) | tag


cdef inline void link(int* cell, int* target) noexcept nogil:
    set_content(cell, LINK, <int>(target - cell))


cdef inline int* dereference(int* cell) noexcept nogil:
    while get_tag(cell[0]) == LINK:
        cell += get_value(cell[0])
    return cell


cdef inline int* find_arc(int* node, int feature) noexcept nogil:
    """Return the arc cell of `node` for `feature`, or NULL."""
    cdef int i
    for i in range(1, get_label(node[0]) + 1):
        if get_label(node[i]) == feature:
            return node + i
    return NULL


cdef inline int* get_cells(bytes structure) noexcept:
    return <int*><char*>structure


cdef inline int get_cell_count(bytes structure) noexcept:
    return <int>(len(structure) >> 2)
