from typing import Any

from ebl_nlg.ebl.beam.graph import InputGraph as InputGraph

ARC_LIMIT: int
ARGUMENT_LIMIT: int

class Arc:
    target: int
    label: int
    def __init__(self, *fields: object) -> None: ...

class Argument:
    skolem: int
    role: int
    def __init__(self, *fields: object) -> None: ...

class Node:
    predicate: int
    sense: int
    category: int
    sort: int
    properties: int
    constant: int
    frame: int
    status: int
    label_skolem: int
    depth: int
    is_modifier: bool
    related: Any
    argument_count: int
    arguments: Any
    arc_count: int
    arcs: Any
    def __init__(self, *fields: object) -> None: ...

def pop_lowest(cover: Any) -> int: ...
