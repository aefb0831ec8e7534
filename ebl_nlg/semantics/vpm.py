# cython: language_level=3, infer_types=True
"""The variable property mapping between a grammar's internal features and MRS properties."""

import functools
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from ebl_nlg.errors import GrammarError, Location
from ebl_nlg.semantics.interface import NameHierarchy, SemanticInterface

INTERNAL, EXTERNAL = 0, 1  # The two sides of a line, and the side that a mapping starts from.

# The sides that each operator maps from, and whether it matches by subsumption.
_OPERATORS = MappingProxyType(
    {
        "<>": ((INTERNAL, EXTERNAL), True),
        ">>": ((INTERNAL,), True),
        "<<": ((EXTERNAL,), True),
        "==": ((INTERNAL, EXTERNAL), False),
        "=>": ((INTERNAL,), False),
        "<=": ((EXTERNAL,), False),
    }
)
_ANY, _ABSENT = "*", "!"

_MAX_CACHE_SIZE = 10_000

InputValues: TypeAlias = tuple[str | None, ...]
Sides: TypeAlias = tuple[tuple[str, ...], tuple[str, ...]]


class VpmLine(NamedTuple):
    values: Sides
    operator: str


class VpmSection(NamedTuple):
    """The lines under `FEATURES : PROPERTIES`. The first section, for sorts, has no such names."""

    names: Sides
    lines: list[VpmLine]


def read_vpm(text: str, file: str) -> list[VpmSection]:
    sections = [VpmSection(((), ()), [])]
    for line_number, raw_line in enumerate(text.split("\n"), 1):
        line = raw_line.partition(";")[0]
        tokens = line.lower().split()
        operator = next((token for token in tokens[1:] if token in (*_OPERATORS, ":")), ":")
        if operator != ":":
            operator_index = tokens.index(operator, 1)
            values = (tuple(tokens[:operator_index]), tuple(tokens[operator_index + 1 :]))
            expected = [len(side) or 1 for side in sections[-1].names]
            if [len(side) for side in values] != expected:
                message = f"expected {expected[0]} value(s), '{operator}' and {expected[1]} more"
                raise GrammarError(message, Location(file, line_number))
            sections[-1].lines.append(VpmLine(values, operator))
        elif ":" in line:
            left, _, right = line.upper().partition(":")
            sections.append(VpmSection((tuple(left.split()), tuple(right.split())), []))
        elif tokens:
            message = "expected 'FEATURES : PROPERTIES' or a line such as 'a <> b'"
            raise GrammarError(message, Location(file, line_number))
    return sections


def build_identity_vpm(paths: Iterable[str]) -> list[VpmSection]:
    """Return the VPM for a grammar that has none: each of `paths` maps to its own name."""
    identity_lines = [VpmLine(((_ANY,), (_ANY,)), "<>")]
    return [
        VpmSection(((), ()), []),
        *(VpmSection(((path,), (path,)), identity_lines) for path in paths),
    ]


class PropertyMapping:
    """Maps a variable's sort and properties from one side to the other."""

    def __init__(self, sections: list[VpmSection], interface: SemanticInterface) -> None:
        self._sorts, *self.sections = sections
        self.interface = interface
        self._map_section = functools.lru_cache(_MAX_CACHE_SIZE)(self._map_section_uncached)
        self._property_names = [
            list(dict.fromkeys(name for section in self.sections for name in section.names[side]))
            for side in (INTERNAL, EXTERNAL)
        ]
        self._sections_with_defaults = {
            section_index
            for section_index, section in enumerate(self.sections)
            for line in section.lines
            for side in line.values
            if all(value == _ABSENT or value.startswith("[") for value in side)
        }

    def get_property_names(self, side: int) -> list[str]:
        return self._property_names[side]

    def find_single_source_paths(self) -> dict[str, str]:
        """Return the internal path of each external property that depends on exactly one."""
        sources: dict[str, list[str]] = {}
        for names, _ in self.sections:
            for name in names[EXTERNAL]:
                sources.setdefault(name, []).extend(names[INTERNAL])
        return {name: paths[0] for name, paths in sources.items() if len(paths) == 1}

    def get_values(self, name: str) -> list[str]:
        """Return the literal values that the VPM lists for the external property `name`."""
        return list(
            dict.fromkeys(
                value
                for section in self.sections
                for line in section.lines
                for property_name, value in zip(
                    section.names[EXTERNAL], line.values[EXTERNAL], strict=True
                )
                if property_name == name
                and value not in (_ANY, _ABSENT)
                and not value.startswith("[")
            )
        )

    def map_sort(self, sort: str, side: int) -> str:
        hierarchy = self.interface.sorts if side == EXTERNAL else self.interface.types
        mapped = self._apply_first_match(self._sorts.lines, side, (sort,), hierarchy, sort)
        return mapped[0] if mapped else sort

    def map_properties(
        self, external_sort: str, properties: Mapping[str, str], side: int
    ) -> dict[str, str]:
        mapped: dict[str, str] = {}
        for section_index, (names, _) in enumerate(self.sections):
            input_values = tuple([properties.get(name) for name in names[side]])
            if any(input_values) or section_index in self._sections_with_defaults:
                mapped.update(self._map_section(section_index, side, input_values, external_sort))
        return mapped

    def _map_section_uncached(
        self, section_index: int, side: int, input_values: InputValues, sort: str
    ) -> list[tuple[str, str]]:
        hierarchy = self.interface.values if side == EXTERNAL else self.interface.types
        names, lines = self.sections[section_index]
        values = self._apply_first_match(lines, side, input_values, hierarchy, sort)
        return [pair for pair in zip(names[1 - side], values, strict=False) if pair[1] != _ABSENT]

    def _apply_first_match(
        self,
        lines: Iterable[VpmLine],
        side: int,
        input_values: InputValues,
        hierarchy: NameHierarchy,
        sort: str,
    ) -> list[str]:
        for values, operator in lines:
            sides, by_subsumption = _OPERATORS[operator]
            if side not in sides:
                continue
            for pattern, value in zip(values[side], input_values, strict=True):
                if not self._matches_value(
                    pattern, value, hierarchy if by_subsumption else None, sort
                ):
                    break
            else:
                # As in ACE, an output `*` copies the input value of its column, for any pattern.
                return [
                    (input_values[min(column, len(input_values) - 1)] or _ABSENT)
                    if value == _ANY
                    else value
                    for column, value in enumerate(values[1 - side])
                ]
        return []

    def _matches_value(
        self, pattern: str, value: str | None, hierarchy: NameHierarchy | None, sort: str
    ) -> bool:
        if pattern.startswith("["):  # As in ACE, this matches whether or not there is a value.
            return self.interface.sorts.subsumes(pattern[1:-1], sort)
        if value is None:
            return pattern == _ABSENT
        return pattern in (_ANY, value) or bool(hierarchy and hierarchy.subsumes(pattern, value))
