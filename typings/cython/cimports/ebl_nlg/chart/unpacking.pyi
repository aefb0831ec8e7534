from ebl_nlg.chart.unpacking import Stream as Stream
from ebl_nlg.chart.unpacking import Unpacker as Unpacker
