cimport cython

from ebl_nlg.chart.bitsets cimport COVER_LIMIT, Cover
from ebl_nlg.generation.input_semantics cimport InputSemantics
from ebl_nlg.semantics.mrs cimport Predication
from ebl_nlg.structures.cells cimport SKOLEM_LIMIT
from ebl_nlg.structures.signature cimport lowest_bit

cdef enum:
    ARC_LIMIT = 12
    ARGUMENT_LIMIT = 8

ctypedef struct Arc:
    int target            # The index of the neighbouring EP.
    unsigned int label    # A hash of the role, the direction, and whether the labels are shared.

ctypedef struct Argument:
    int skolem
    unsigned int role

# One EP. The unsigned fields are hashes.
ctypedef struct Node:
    unsigned int predicate
    unsigned int sense       # A surface predicate without its lemma.
    unsigned int category    # The part of speech, with the sort of the intrinsic variable.
    unsigned int sort        # Of the intrinsic variable.
    unsigned int properties  # Of the intrinsic variable.
    unsigned int constant
    unsigned int frame       # The roles, and which of them lead to another EP.
    unsigned int status      # Whether the EP is the top or the index, and its ICONS.
    int label_skolem
    int depth                # The distance in arcs from the EP that has the index.
    bint is_modifier         # True if an argument leads to an EP with the same label.
    Cover related            # This EP, those that share a variable with it, and see `_find_scope`.
    int argument_count
    Argument arguments[ARGUMENT_LIMIT]
    int arc_count
    Arc arcs[ARC_LIMIT]


@cython.final
cdef class InputGraph:
    cdef readonly int node_count
    cdef Node nodes[COVER_LIMIT]      # In the order of the input's EPs.
    cdef int owners[SKOLEM_LIMIT]     # By skolem, the EP that a variable or handle stands for, or -1.
    cdef Cover users[SKOLEM_LIMIT]    # By skolem, the EPs that mention it.
    cdef list property_hashes         # For each EP, a tuple with a hash for each property.
    cdef dict hashes_by_constraint    # The cache of `_hash_constraint`.

    cpdef read(self, InputSemantics semantics)
    cdef int find_head(self, Cover cover) noexcept
    cdef Cover find_related(self, Cover cover) noexcept
    cdef unsigned int find_arc(self, int source, int target) noexcept
    cdef int _read_node(self, int index, Predication predication, InputSemantics semantics) except -1
    cdef tuple _hash_constraint(self, object constraint)
    cdef void _link_variables(self) noexcept
    cdef void _link_handles(self) noexcept
    cdef Cover _find_scope(self, int index, int max_depth) noexcept
    cdef void _add_arcs(self, int source, int target, unsigned int role) noexcept
    cdef int _mark_status(self, InputSemantics semantics, str variable, unsigned int status) except -2
    cdef void _relate_all(self, Cover full_cover) noexcept
    cdef void _set_depths(self, int root, int root_depth) noexcept


cdef inline int pop_lowest(Cover* cover) noexcept:
    """Remove the lowest EP index from `cover` and return it, or return -1 if `cover` is empty."""
    cdef int index = -1
    if cover.low:
        index = lowest_bit(cover.low)
        cover.low &= cover.low - 1
    elif cover.high:
        index = 64 + lowest_bit(cover.high)
        cover.high &= cover.high - 1
    return index
