from typing import Any

from ebl_nlg.ebl.beam.search import BeamSearch as BeamSearch

PASS_LIMIT: int

class Thresholds:
    max_slot_cost: float
    max_step_cost: float
    max_edge_cost: float
    group_beam_width: float
    max_group_size: int
    max_equivalent_edges: int
    max_similar_edges: int
    def __init__(self, *fields: object) -> None: ...

class EdgeGroup:
    min_cost: float
    size: int
    edges: Any
    def __init__(self, *fields: object) -> None: ...
