from ebl_nlg.chart.derivation cimport Derivation
from ebl_nlg.ebl.beam.edges cimport BeamEdge, BeamRule, WordTag
from ebl_nlg.ebl.beam.graph cimport InputGraph
from ebl_nlg.ebl.beam.weights cimport Features

cdef int extract_ep_features(InputGraph graph, int index, Features* features) except -1
cdef WordTag compute_word_tag(Derivation word)
cdef void extract_edge_features(InputGraph graph, BeamEdge* edge, unsigned int category) noexcept
cdef void set_rule_feature(InputGraph graph, BeamEdge* edge, BeamRule* rule) noexcept
cdef void extract_pair_features(InputGraph graph, BeamRule* rule, BeamEdge* left, BeamEdge* right, Features* features) noexcept
