from typing import Any

from ebl_nlg.chart.probes import ProbeSet as ProbeSet

MASK_WORDS: int
PROBE_LIMIT: int
PROBE_CACHE_BITS: int

class ProbeMask:
    words: Any
    def __init__(self, *fields: object) -> None: ...

class ProbeCacheEntry:
    key: int
    probe_count: Any
    failure_count: Any
    conflicts: ProbeMask
    requirements: ProbeMask
    def __init__(self, *fields: object) -> None: ...

def masks_overlap(a: Any, b: Any) -> bool: ...
def is_submask(a: Any, b: Any) -> bool: ...
def intersect_mask(mask: Any, other: Any) -> None: ...
def add_mask(mask: Any, other: Any) -> None: ...
