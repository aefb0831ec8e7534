from ebl_nlg.ebl.beam.features import compute_word_tag as compute_word_tag
from ebl_nlg.ebl.beam.features import extract_edge_features as extract_edge_features
from ebl_nlg.ebl.beam.features import extract_ep_features as extract_ep_features
from ebl_nlg.ebl.beam.features import extract_pair_features as extract_pair_features
from ebl_nlg.ebl.beam.features import set_rule_feature as set_rule_feature
