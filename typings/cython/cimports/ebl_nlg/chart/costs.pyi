from ebl_nlg.chart.costs import CostTable as CostTable

UNKNOWN: int
ROOT: int
ABSENT: int

class CostEntry:
    key: int
    cost: float
    def __init__(self, *fields: object) -> None: ...
