from ebl_nlg.chart.bitsets cimport COVER_LIMIT, Skolems
from ebl_nlg.chart.chart cimport Chart
from ebl_nlg.chart.edges cimport ActiveEdge, PassiveEdge
from ebl_nlg.generation.input_semantics cimport InputSemantics


cdef class GenerationChart(Chart):
    cdef Skolems ep_skolems[COVER_LIMIT]    # By EP: the skolems of its label and arguments.
    cdef Skolems hook_skolems               # The skolems of the input's top and index.
    cdef int predication_count              # The number of EPs in the input.
    cdef bint uses_indexing                 # Whether edges are indexed by semantic index.
    cdef object geometry                    # The grammar's paths to the parts of an MRS.
    cdef object link_detector               # Checks the accessibility filter's precondition, or None.
    cdef bint allows_filter                 # The options and the grammar allow that filter.
    cdef bint input_allows_filter           # So does the current input.
    cdef readonly bint uses_accessibility   # So do the signs of the current search.
    cdef bint qeqs_share_skolems            # Both handles of a qeq have one skolem constant.

    cpdef set_input(self, InputSemantics semantics)
    cdef int _compute_key(self, int type) noexcept
    cdef void set_keys(self, PassiveEdge* edge) noexcept
    cdef int get_active_key(self, ActiveEdge* active) noexcept
    cdef bint is_viable(self, PassiveEdge* edge) noexcept
