from typing import Any

from ebl_nlg.structures.signature import Signature as Signature

GLB_CACHE_BITS: int

class GlbCacheEntry:
    pair: int
    result: int
    def __init__(self, *fields: object) -> None: ...

class TypeConstraint:
    cells: Any
    size: int
    shape: int
    def __init__(self, *fields: object) -> None: ...

def lowest_bit(word: int) -> int: ...
def count_bits(word: int) -> int: ...
def glb(signature: Any, a: int, b: int) -> int: ...
