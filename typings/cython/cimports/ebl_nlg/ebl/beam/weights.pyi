from typing import Any

from ebl_nlg.ebl.beam.weights import ExampleSet as ExampleSet
from ebl_nlg.ebl.beam.weights import WeightTable as WeightTable

FEATURE_CAPACITY: int

class Features:
    count: int
    hashes: Any
    def __init__(self, *fields: object) -> None: ...

class Term:
    feature_offset: int
    output: int
    feature_count: Any
    label: Any
    def __init__(self, *fields: object) -> None: ...

def mix(a: int, b: int) -> int: ...
def hash_text(text: Any) -> int: ...
def add_feature(features: Any, template: int, a: int, b: int, c: int) -> None: ...
def sum_weights(table: Any, hashes: Any, count: int, output: int) -> float: ...
def sum_weight_rows(
    table: Any, features: Any, first_output: int, count: int, totals: Any
) -> None: ...
def compute_cost(logit: float) -> float: ...
