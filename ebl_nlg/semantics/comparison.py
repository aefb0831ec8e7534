# cython: boundscheck=False, infer_types=True
"""Testing whether the input MRS subsumes the MRS of a realisation.

Variables correspond one to one. The realisation may be more specific in its sorts, properties and
predicates, and may have more roles, qeqs and ICONS, but has the same number of predications.
"""

from typing import Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort

from ebl_nlg.semantics.interface import SemanticInterface
from ebl_nlg.semantics.mrs import Properties

Link: TypeAlias = tuple[str, str, str]
Links: TypeAlias = list[Link]
Order: TypeAlias = list[Predication]
UsedIndices: TypeAlias = list[int] | None
Mismatch: TypeAlias = tuple[Any, ...]

_MAX_STEPS = cython.declare(cython.int, 1_000_000)
_MAX_CACHE_SIZE = 100_000


def sort_by_connectivity(mrs: Mrs) -> list[Predication]:
    """Return the EPs of `mrs`, each sharing a variable with an earlier one where possible.

    Matching in this order needs little backtracking, however often a predicate is repeated.
    """
    order = []
    pending = list(mrs.predications)
    seen = {mrs.index}
    predication: Predication
    while pending:
        selected_index: cython.int = 0
        for i, predication in enumerate(pending):
            if _has_argument_in(predication, seen):
                selected_index = i
                break
            if predication.label in seen:  # A weaker constraint: many EPs may share a label.
                selected_index = i
        predication = pending.pop(selected_index)
        order.append(predication)
        seen.add(predication.label)
        for name in predication.arguments.values():
            seen.add(name)
    return order


@cython.cfunc
def _has_argument_in(predication: Predication, names: set[str | None]) -> cython.bint:
    for name in predication.arguments.values():  # noqa: SIM110
        if name in names:
            return True
    return False


class MrsMatcher:
    """A backtracking subsumption test for MRSs.

    After a failure, `mismatch` describes the deepest failure of the search: ("count", expected,
    actual), ("predication", predication), ("role", predication, role), ("variable", name), ("sort",
    name, actual), ("property", name, property, expected, actual), ("top",), ("index",), ("hcons",
    link) or ("icons", link). Variable names are those of the input.

    `has_exceeded_step_limit` is set when a match exceeds `_MAX_STEPS`; the caller resets it.
    """

    def __init__(self, interface: SemanticInterface) -> None:
        self.interface = interface
        self.subsumption_cache: dict[tuple[str, str], bool] = {}
        self.difference_cache: dict[tuple[str, Properties, str, Properties], Mismatch] = {}
        self.has_exceeded_step_limit = False

    def match(self, expected: Mrs, order: Order, actual: Mrs) -> dict[str, str] | None:
        """Return a map from the variables of `expected` to those of `actual`, or None.

        `order` is the result of `sort_by_connectivity(expected)`.
        """
        self.expected, self.order, self.actual = expected, order, actual
        self.mapping: dict[str, str] = {}
        self.bound_variables: set[str] = set()
        self.trail: list[str] = []
        self.is_used = [False] * len(actual.predications)
        self.step_count, self.mismatch_depth = 0, -1
        if len(order) != len(actual.predications):
            self.mismatch = "count", len(order), len(actual.predications)
            return None
        if self._match_predications(0):
            return self.mapping
        self.has_exceeded_step_limit |= self.step_count > _MAX_STEPS
        return None

    def _match_predications(self, depth: cython.int) -> cython.bint:
        trail_size = len(self.trail)
        if depth < len(self.order):
            expected: Predication = self.order[depth]
            i: cython.int
            for i in range(len(self.is_used)):
                self.step_count += 1
                if self.is_used[i] or self.step_count > _MAX_STEPS:
                    continue
                self.is_used[i] = True
                is_matched = self._match_predication(
                    expected, self.actual.predications[i], 4 * depth
                )
                if is_matched and self._match_predications(depth + 1):
                    return True
                self.is_used[i] = False
                self._undo(trail_size)
            return self._record_mismatch(4 * depth, ("predication", expected))
        expected_mrs, actual_mrs = self.expected, self.actual
        depth *= 4
        if (
            expected_mrs.index
            and actual_mrs.index
            and not self._bind(expected_mrs.index, actual_mrs.index, depth)
        ):
            return self._record_mismatch(depth + 3, ("index",))
        if (
            expected_mrs.top
            and actual_mrs.top
            and not self._bind(expected_mrs.top, actual_mrs.top, depth + 4)
        ):
            return self._record_mismatch(depth + 7, ("top",))
        return self._match_links(
            expected_mrs.hcons, actual_mrs.hcons, 0, None, depth + 8
        ) and self._match_links(expected_mrs.icons, actual_mrs.icons, 0, [], depth + 12)

    def _match_predication(
        self, expected: Predication, actual: Predication, depth: cython.int
    ) -> cython.bint:
        if expected.constant is not None and expected.constant != actual.constant:
            return False
        if expected.predicate != actual.predicate:
            key = expected.predicate, actual.predicate
            is_subsumed = self.subsumption_cache.get(key)
            if is_subsumed is None:
                if len(self.subsumption_cache) > _MAX_CACHE_SIZE:
                    self.subsumption_cache.clear()
                is_subsumed = self.subsumption_cache[key] = self.interface.predicates.subsumes(*key)
            if not is_subsumed:
                return False
        elif expected.symbol != actual.symbol and self.interface.differs_in_case(
            expected, actual.symbol
        ):
            return False
        for pair in expected.other_constants:
            if pair not in actual.other_constants:
                return False
        for role, name in expected.arguments.items():
            counterpart = actual.arguments.get(role)
            if counterpart is None:
                return self._record_mismatch(depth + 2, ("role", expected, role))
            if not self._bind(name, counterpart, depth):
                return False
        return self._bind(expected.label, actual.label, depth)

    def _match_links(
        self,
        expected: Links,
        actual: Links,
        link_index: cython.int,
        used_indices: UsedIndices,
        depth: cython.int,
    ) -> cython.bint:
        """Match the links of `expected`, from `link_index` on, to those of `actual`.

        ICONS match one to one, so `used_indices` lists the matched ones. It is None for HCONS.
        """
        if link_index == len(expected):
            return True
        trail_size = len(self.trail)
        i: cython.int
        for i in range(len(actual)):
            self.step_count += 1
            if (used_indices is not None and i in used_indices) or self.step_count > _MAX_STEPS:
                continue
            if self._match_link(expected[link_index], actual[i], used_indices is not None, depth):
                next_used = None if used_indices is None else [*used_indices, i]
                if self._match_links(expected, actual, link_index + 1, next_used, depth):
                    return True
            self._undo(trail_size)
        return self._record_mismatch(
            depth + 3, ("hcons" if used_indices is None else "icons", expected[link_index])
        )

    def _match_link(
        self, expected: Link, actual: Link, is_icons: cython.bint, depth: cython.int
    ) -> cython.bint:
        if self.mapping.get(expected[0], actual[0]) != actual[0]:
            return False
        if expected[1] != actual[1] and not (
            is_icons and self.interface.types.are_compatible(expected[1], actual[1])
        ):
            return False
        return self._bind(expected[0], actual[0], depth) and self._bind(
            expected[2], actual[2], depth
        )

    def _bind(self, expected: str, actual: str | None, depth: cython.int) -> cython.bint:
        bound_name = self.mapping.get(expected)
        if bound_name is not None or actual is None or actual in self.bound_variables:
            return (bound_name is not None and bound_name == actual) or self._record_mismatch(
                depth + 1, ("variable", expected)
            )
        difference = self._find_difference(expected, actual)
        if difference:
            return self._record_mismatch(depth + 2, (difference[0], expected, *difference[1:]))
        self.mapping[expected] = actual
        self.bound_variables.add(actual)
        self.trail.append(expected)
        return True

    def _find_difference(self, expected: str, actual: str) -> Mismatch:
        """Return why the variable `expected` does not subsume `actual`, or () if it does."""
        expected_properties = self.expected.variables[expected]
        actual_properties = self.actual.variables[actual]
        if not expected_properties and expected[0] == actual[0] and expected[1:2].isdigit():
            return ()
        key = (
            get_variable_sort(expected),
            expected_properties,
            get_variable_sort(actual),
            actual_properties,
        )
        difference = self.difference_cache.get(key)
        if difference is None:
            if len(self.difference_cache) > _MAX_CACHE_SIZE:
                self.difference_cache.clear()
            difference = self.difference_cache[key] = self._compare_variables(*key)
        return difference

    def _compare_variables(
        self, sort: str, expected: Properties, actual_sort: str, actual: Properties
    ) -> Mismatch:
        is_handle = sort == "handle" and actual_sort == "h"  # MrsRFC allows both names.
        if not (is_handle or self.interface.sorts.subsumes(sort, actual_sort)):
            return "sort", actual_sort
        values = dict(actual)
        for name, value in expected:
            if name not in values or not self.interface.values.subsumes(value, values[name]):
                return "property", name, value, values.get(name)
        return ()

    def _undo(self, trail_size: cython.int) -> cython.void:
        while len(self.trail) > trail_size:
            self.bound_variables.discard(self.mapping.pop(self.trail.pop()))

    def _record_mismatch(self, depth: cython.int, mismatch: Mismatch) -> cython.bint:
        if depth > self.mismatch_depth:
            self.mismatch_depth, self.mismatch = depth, mismatch
        return False
