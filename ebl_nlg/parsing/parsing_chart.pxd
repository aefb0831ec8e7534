from ebl_nlg.chart.bitsets cimport Cover
from ebl_nlg.chart.chart cimport Chart
from ebl_nlg.chart.edges cimport ActiveEdge, PassiveEdge
from ebl_nlg.structures.signature cimport count_bits, lowest_bit


cdef inline int get_span_start(Cover cover) noexcept:
    return lowest_bit(cover.low) if cover.low else 64 + lowest_bit(cover.high)


cdef inline int get_span_end(Cover cover) noexcept:
    return get_span_start(cover) + count_bits(cover.low) + count_bits(cover.high)


cdef class ParsingChart(Chart):
    cdef int input_length                   # The number of positions.
    cdef bytes slot_masks                   # For an inner, initial, final and full edge, in turn.
    cdef readonly object rule_restrictor    # The packing restrictor, without deleted daughters.

    cpdef set_input_length(self, int length)
    cdef void set_keys(self, PassiveEdge* edge) noexcept
    cdef int get_active_key(self, ActiveEdge* active) noexcept
