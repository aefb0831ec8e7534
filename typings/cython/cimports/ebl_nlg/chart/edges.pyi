from typing import Any

NO_KEY: int
KEY_LIMIT: int
DAUGHTER_LIMIT: int
ON_AGENDA: int
PROCESSED: int
PACKED: int

class CompiledRule:
    requirements: Any
    cover: Any
    key_slot: int
    label: int
    constraints: Any
    constraint_count: int
    arity: int
    key_daughter: int
    cells: Any
    size: int
    fillable_slots: Any
    def __init__(self, *fields: object) -> None: ...

class PackedNode:
    next: Any
    label: int
    initial_edge_index: int
    arity: int
    daughters: Any
    def __init__(self, *fields: object) -> None: ...

class PackedNodeGroup:
    next: Any
    packed_nodes: Any
    label: int
    stream_index: int
    min_cost: float
    def __init__(self, *fields: object) -> None: ...

class PassiveEdge:
    leaf_mask: Any
    has_leaf_mask: Any
    conflicts: Any
    fillable_slots: Any
    types: Any
    cover: Any
    label: int
    cost: float
    cells: Any
    size: int
    state: int
    depth: int
    vacuous_word_count: int
    visit_mark: int
    keys: Any
    accessible_skolems: Any
    packed_nodes: Any
    groups: Any
    bucket: Any
    def __init__(self, *fields: object) -> None: ...

class ActiveEdge:
    requirements: Any
    slot: int
    constraint_count: int
    serial: int
    constraints: Any
    compiled_rule: Any
    previous: Any
    daughter: Any
    cover: Any
    filled_daughter_count: int
    next_daughter_index: int
    next_daughter_offset: int
    size: int
    cells: Any
    def __init__(self, *fields: object) -> None: ...

class Vector:
    items: Any
    count: int
    capacity: int
    def __init__(self, *fields: object) -> None: ...

class Bucket:
    cover: Any
    next_with_key: Any
    requirements: Any
    conflicts: Any
    actives: Vector
    passives: Vector
    hosts: Vector
    next_in_table: Any
    key: int
    min_cost: float
    def __init__(self, *fields: object) -> None: ...

class AgendaItem:
    rank: int
    cost: float
    serial: int
    edge: Any
    def __init__(self, *fields: object) -> None: ...
