from ebl_nlg.chart.derivation import Derivation as Derivation
from ebl_nlg.chart.derivation import DerivationReconstructor as DerivationReconstructor
from ebl_nlg.chart.derivation import InitialEdge as InitialEdge
