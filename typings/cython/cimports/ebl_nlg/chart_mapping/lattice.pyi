from ebl_nlg.chart_mapping.lattice import Lattice as Lattice
from ebl_nlg.chart_mapping.lattice import LatticeItem as LatticeItem
from ebl_nlg.chart_mapping.lattice import Token as Token
from ebl_nlg.chart_mapping.lattice import build_linear_lattice as build_linear_lattice
from ebl_nlg.chart_mapping.lattice import make_item as make_item
from ebl_nlg.chart_mapping.lattice import replace_types as replace_types

FIRST_VERTEX: int
