from typing import Any

from ebl_nlg.ebl.beam.tagger import Hypertagger as Hypertagger

RULE_CHAIN: int
PENDING: int
SELECTED: int
FAILED: int

class Candidate:
    cover: Any
    cost: float
    source_index: int
    chain_id: int
    anchor: int
    state: int
    entry_column: int
    pair_column: int
    def __init__(self, *fields: object) -> None: ...
