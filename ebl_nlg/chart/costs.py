# cython: boundscheck=False, infer_types=True
"""The costs of local trees, for ranking derivations and pruning a search."""

from collections.abc import Callable

import cython
from cython.cimports.ebl_nlg.chart.costs import ABSENT, ROOT, UNKNOWN, CostEntry

UNKNOWN_LABEL, ABSENT_LABEL, ROOT_LABEL = UNKNOWN, ABSENT, ROOT

_MAX_TABLE_SIZE = cython.declare(cython.uint, 1 << 21)


class CostTable:
    """A hash table that caches `estimate(rule, first, second)`, a function of sign labels.

    If a daughter is `UNKNOWN_LABEL`, `estimate` must return a lower bound over all daughters.
    """

    def __init__(self, estimate: Callable[[int, int, int], float]) -> None:
        self.estimate_cost = estimate
        self._reset_table(1 << 10)

    def _reset_table(self, size: cython.uint) -> object:
        self.buffer = bytearray(size * cython.sizeof(CostEntry))
        self.table = cython.cast(cython.pointer[CostEntry], cython.cast(cython.p_char, self.buffer))
        self.mask = size - 1
        self.entry_count = 0
        return None

    def get_local_cost(
        self, rule: cython.int, first: cython.int, second: cython.int
    ) -> cython.float:
        """Return the cost of the label `rule` over the daughter labels `first` and `second`."""
        key: cython.ulonglong = rule + 2
        key = (key << 20 | cython.cast(cython.uint, first + 2)) << 20
        key |= cython.cast(cython.uint, second + 2)
        index: cython.uint = (
            key * cython.cast(cython.ulonglong, 0x2545F4914F6CDD1D)
        ) >> 40 & self.mask
        while self.table[index].key:
            if self.table[index].key == key:
                cached_cost: cython.float = self.table[index].cost
                return cached_cost
            index = (index + 1) & self.mask
        cost: cython.float = self.estimate_cost(rule, first, second)
        self.table[index] = CostEntry(key, cost)
        self.entry_count += 1
        if 2 * self.entry_count > self.mask:
            self._reset_table(min(8 * (self.mask + 1), _MAX_TABLE_SIZE))
        return cost
