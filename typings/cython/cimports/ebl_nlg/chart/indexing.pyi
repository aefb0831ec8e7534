from ebl_nlg.chart.indexing import Agenda as Agenda
from ebl_nlg.chart.indexing import EdgeIndex as EdgeIndex

TABLE_BITS: int
