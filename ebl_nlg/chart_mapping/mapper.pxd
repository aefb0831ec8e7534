cimport cython

from ebl_nlg.chart.limits cimport ResourceLimiter
from ebl_nlg.chart_mapping.lattice cimport LatticeItem, Lattice, Token
from ebl_nlg.structures.signature cimport Signature
from ebl_nlg.structures.unifier cimport Unifier

cdef enum:
    POINT_LIMIT = 128  # The maximum number of points in a rule (see positions.py).
    # The values in `Token.slot_matches`.
    UNTESTED = 0
    MATCH = 1
    MISMATCH = 2


@cython.final
cdef class Slot:
    cdef int slot_id  # Unique among the slots of one mapper.
    cdef bytes structure  # Must unify with the token.
    cdef list patterns  # (path, regex search function) pairs.
    cdef tuple path  # The position of the argument in the rule's structure.
    cdef bytes conditions  # The fields of each `positions.Condition`, one byte each.


@cython.final
cdef class CompiledMappingRule:
    cdef object rule  # The `MappingRule`.
    cdef bytes structure
    cdef tuple output_paths
    cdef tuple templates  # A path and the parts of its string, for each template.
    cdef list slots  # The inputs, then the contexts.
    cdef int input_count
    cdef list output_points  # The start and end point of each output.
    cdef int new_vertex_count
    cdef int jump_index  # The rule to continue with after an application, or NOTHING.
    cdef dict output_cache  # Maps matched tokens to output tokens, or to None on failure.


@cython.final
cdef class LatticeMapper:
    cdef Unifier unifier
    cdef Signature signature
    cdef list compiled_rules
    cdef int slot_count  # The total over all rules.
    cdef bint uses_cache
    cdef readonly long long cache_size  # The number of entries in all output caches.
    cdef Lattice lattice  # The lattice being rewritten.
    cdef ResourceLimiter limiter  # None for no limits.
    cdef list matched_items  # The item in each slot of the current match.
    cdef set exhausted_matches  # The (rule, *items) tuples not to apply again, or None.
    cdef int points[POINT_LIMIT]  # The vertex of each point of the current match.

    cpdef Lattice rewrite(self, Lattice lattice, ResourceLimiter limiter=*)
    cdef bint _has_candidates(self, CompiledMappingRule compiled_rule) except -1
    cdef bint _match_and_apply(self, CompiledMappingRule compiled_rule, int filled_count) except -1
    cdef bint _satisfies_positions(self, Slot slot) except -1
    cdef bint _matches_slot(self, Slot slot, Token token) except -1
    cdef bint _test_slot(self, Slot slot, Token token) except -1
    cdef object _get_string(self, Token token, tuple path)
    cdef bint _apply_match(self, CompiledMappingRule compiled_rule) except -1
    cdef tuple _build_outputs(self, CompiledMappingRule compiled_rule, tuple tokens)
    cdef str _expand_template(self, tuple parts, tuple tokens)
    cdef bint _replace_items(self, CompiledMappingRule compiled_rule, list inputs, tuple outputs) except -1
    cdef LatticeItem _find_equivalent_item(self, LatticeItem item)
