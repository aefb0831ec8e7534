from typing import Any

UNBUILT: int
BUILT: int
ROOT_TEST: int

class WordTag:
    tag: int
    spelling: int
    def __init__(self, *fields: object) -> None: ...

class BeamEdge:
    passive: Any
    vacuous_words: Any

    related: Any
    head: int
    width: int
    signature: int
    head_word: WordTag
    first_word: WordTag
    last_word: WordTag
    is_word: bool
    rule: Any
    daughters: Any
    derivation_index: int
    pair_types: Any
    features: Any
    next: Any
    def __init__(self, *fields: object) -> None: ...

class SlotEntry:
    cover: Any
    related: Any
    edge: Any
    rule: Any
    position: int
    logit: float
    feature_offset: int
    next: Any
    def __init__(self, *fields: object) -> None: ...

class RuleSlot:
    filter_slot: int
    constraint_count: int
    constraints: Any
    entries: Any
    def __init__(self, *fields: object) -> None: ...

class BeamRule:
    cells: Any
    size: int
    label: int
    arity: int
    fillable_slots: Any
    cover: Any
    related: Any
    head: int
    cost: float
    slots: Any
    next: Any
    def __init__(self, *fields: object) -> None: ...

def can_combine(first: Any, second: Any) -> bool: ...
def get_slot_output(label: int, position: int) -> int: ...
def get_step_output(label: int, position: int) -> int: ...
