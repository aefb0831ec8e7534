from ebl_nlg.chart_mapping.mapper import CompiledMappingRule as CompiledMappingRule
from ebl_nlg.chart_mapping.mapper import LatticeMapper as LatticeMapper
from ebl_nlg.chart_mapping.mapper import Slot as Slot

POINT_LIMIT: int
UNTESTED: int
MATCH: int
MISMATCH: int
