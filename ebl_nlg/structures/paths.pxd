cimport cython

from ebl_nlg.structures.signature cimport Signature, glb
from ebl_nlg.structures.unifier cimport Unifier

cdef enum:
    PATH_LIMIT = 512
    TRIE_NODE_LIMIT = 4096

ctypedef struct QuickCheckConstraint:
    int slot  # The index of a path.
    int type  # The type required at that path.

ctypedef struct PathTrieNode:
    int feature  # The feature that leads to this node.
    int slot  # The index of the path that ends here, or NOTHING.
    int first_child  # An index in `trie_nodes`.
    int last_child  # Inclusive; 0 for a leaf.


@cython.final
cdef class PathSet:
    cdef readonly tuple paths  # Tuples of feature ids.
    cdef readonly int size  # The number of paths.
    cdef Signature signature
    cdef PathTrieNode trie_nodes[TRIE_NODE_LIMIT]  # The root is at index 0.
    cdef int default_types[PATH_LIMIT]  # The most general type at each path.

    cdef void read_types(self, int* root, int* types) noexcept
    cdef int read_constraints(self, int* root, QuickCheckConstraint* constraints) noexcept
    cdef void _read_subtree(self, int* cell, PathTrieNode* trie_node, int* types) noexcept
    cpdef bytes read_structure_types(self, bytes structure)
    cpdef bytes read_arena_types(self, Unifier unifier, int position)


cdef inline bint passes_quick_check(Signature signature, QuickCheckConstraint* constraints, int count, int* types) noexcept:
    """Return False if one of `count` constraints is incompatible with the vector `types`.

    The failing constraint moves towards the front, so that later calls test it earlier.
    """
    cdef int i
    for i in range(count):
        if glb(signature, constraints[i].type, types[constraints[i].slot]) < 0:
            constraints[i], constraints[i >> 1] = constraints[i >> 1], constraints[i]
            return False
    return True
