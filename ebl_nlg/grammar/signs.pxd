cimport cython

from ebl_nlg.semantics.extraction cimport MrsExtractor
from ebl_nlg.structures.lists cimport ListReader
from ebl_nlg.structures.unifier cimport Unifier


cdef class Sign:
    cdef readonly str name  # The name of the TDL instance.
    cdef readonly int label  # A rule's ID; for an entry, the rule count plus its lexical type's ID.
    cdef readonly bytes structure  # The feature structure, as `Unifier.store` returns it.
    cdef readonly tuple relations  # A `RelationSignature` for each relation that the sign adds.
    cdef readonly object location  # The `Location` of the definition.


@cython.final
cdef class Rule(Sign):
    cdef readonly bint is_lexical  # True for a lexical rule.
    cdef readonly bint has_affix  # True if it has a %prefix or %suffix pattern.
    cdef readonly int arity  # The daughter count.
    cdef readonly int key_daughter  # The index of the daughter that the chart fills first.
    cdef readonly int first_slot  # All rules' daughters are numbered; this is its first one's slot.
    cdef readonly bytes fillable_slots  # A bit set of the slots that unify with its mother.


@cython.final
cdef class Entry(Sign):
    cdef readonly str type  # The name of the lexical type.
    cdef readonly tuple words  # The orthography, one string per word.
    cdef readonly bint is_generic  # True if its status is generic-lex-entry.


@cython.final
cdef class SignReader:
    cdef Unifier unifier
    cdef ListReader lists
    cdef MrsExtractor extractor
    cdef object settings  # The grammar's `Settings`.
    cdef int daughters_feature  # The ID of ARGS, or NOTHING if it is undefined.

    cpdef int get_daughter(self, int rule, int n) noexcept
    cpdef list find_relations(self, int sign, bint is_rule)
