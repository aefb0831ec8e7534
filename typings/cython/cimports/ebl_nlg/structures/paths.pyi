from typing import Any

from ebl_nlg.structures.paths import PathSet as PathSet

PATH_LIMIT: int
TRIE_NODE_LIMIT: int

class QuickCheckConstraint:
    slot: int
    type: int
    def __init__(self, *fields: object) -> None: ...

class PathTrieNode:
    feature: int
    slot: int
    first_child: int
    last_child: int
    def __init__(self, *fields: object) -> None: ...

def passes_quick_check(signature: Any, constraints: Any, count: int, types: Any) -> bool: ...
