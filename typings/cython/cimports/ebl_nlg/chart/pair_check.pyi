from ebl_nlg.chart.pair_check import PairCheck as PairCheck

class SlotPair:
    left: int
    right: int
