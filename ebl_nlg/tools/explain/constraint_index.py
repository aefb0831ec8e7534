"""The constraints that TDL definitions state, indexed by the feature path that they constrain."""

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import attrs

from ebl_nlg.grammar.builder import get_list_types
from ebl_nlg.grammar.diagnostics import ErrorCollector
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Entry, Sign
from ebl_nlg.structures.unifier import FeaturePath
from ebl_nlg.tdl import definitions as tdl
from ebl_nlg.tdl.definitions import Definition
lazy from ebl_nlg.chart_mapping.rules import MappingRule
lazy from ebl_nlg.grammar.sources import ENTRY, GENERIC
lazy from ebl_nlg.tools.definitions import read_definitions


@attrs.frozen
class DefinitionReference:
    """The `name` of a type, entry, rule or root, and the `line` at which its definition starts."""

    name: str
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.name} ({os.path.basename(self.file)}:{self.line})"


def build_reference(source: Definition | Sign | Instance | MappingRule) -> DefinitionReference:
    return DefinitionReference(source.name, source.location.file, source.location.line)


class ConstraintTable(NamedTuple):
    """The constraints of some definitions, each with the definition that states it."""

    values: dict[FeaturePath, list[tuple[int, Definition]]]  # Type IDs.
    coreferences: dict[FeaturePath, list[tuple[FeaturePath, Definition]]]  # Coreferent paths.


class ConstraintIndex:
    """The constraints of the types, rules, roots and entries of `grammar`."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._signature = grammar.context.signature
        self._list_types = get_list_types(grammar.config)
        statuses = read_definitions(grammar)
        self._types = ErrorCollector().group_by_name(statuses.pop("type", ()))
        self._instances = {
            definitions[0].location: definitions
            for status, status_definitions in statuses.items()
            if status not in (ENTRY, GENERIC)
            for definitions in ErrorCollector().group_by_name(status_definitions).values()
        }
        self._own_tables: dict[int, ConstraintTable] = {}
        self._type_tables: dict[int, ConstraintTable] = {}

    def get_instance_definitions(self, instance: Sign | Instance) -> list[Definition]:
        """Return the definition and the addenda of an entry, a rule or a root."""
        if isinstance(instance, Entry):
            lexicon = self._grammar.lexicon
            return lexicon.get_definitions(lexicon.get_entry_id(instance))
        return self._instances.get(instance.location, [])

    def get_type_reference(self, type_id: int) -> DefinitionReference | None:
        definitions = self._types.get(self._signature.format_type(type_id))
        return build_reference(definitions[0]) if definitions else None

    def find_inheritance_chain(self, supertype: str, type_id: int) -> list[DefinitionReference]:
        """Return the types on a shortest chain from below `supertype` down to `type_id`."""
        chains: list[tuple[str, list[DefinitionReference]]] = [
            (self._signature.format_type(type_id), [])
        ]
        visited = set()
        for name, chain in chains:
            if name == supertype:
                return chain
            for definition in self._types.get(name, ()) if name not in visited else ():
                chains += [
                    (parent, [build_reference(definition), *chain]) for parent in definition.parents
                ]
            visited.add(name)
        return []

    def build_instance_table(self, instance: Sign | Instance) -> ConstraintTable:
        """Return the constraints that `instance` itself states, which include its parent types."""
        return self._build_table(
            definition._replace(
                constraints=(
                    *(((), tdl.TYPE, parent) for parent in definition.parents),
                    *definition.constraints,
                )
            )
            for definition in self.get_instance_definitions(instance)
        )

    def get_type_table(self, type_id: int) -> ConstraintTable:
        """Return the constraints of `type_id` and its supertypes, the most specific type first."""
        if type_id not in self._type_tables:
            table = self._type_tables[type_id] = ConstraintTable({}, {})
            for supertype in range(min(type_id, self._signature.type_count - 1), -1, -1):
                if self._signature.subsumes(supertype, type_id):
                    own_table = self._get_own_table(supertype)
                    for path, values in own_table.values.items():
                        table.values.setdefault(path, []).extend(values)
                    for path, coreferences in own_table.coreferences.items():
                        table.coreferences.setdefault(path, []).extend(coreferences)
        return self._type_tables[type_id]

    def _get_own_table(self, type_id: int) -> ConstraintTable:
        if type_id not in self._own_tables:
            definitions = self._types.get(self._signature.type_names[type_id], ())
            self._own_tables[type_id] = self._build_table(definitions)
        return self._own_tables[type_id]

    def _build_table(self, definitions: Iterable[Definition]) -> ConstraintTable:
        signature, table = self._signature, ConstraintTable({}, {})
        for definition in definitions:
            values: dict[tuple[FeaturePath, int], None] = {}
            paths_by_tag = defaultdict[str, list[FeaturePath]](list)
            for names, kind, value in definition.constraints:
                if (path := signature.resolve_path(names)) is None:
                    continue
                if kind == tdl.TAG:
                    paths_by_tag[value].append(path)
                else:
                    values[path, self._resolve_type(kind, value)] = None
                for depth, feature in enumerate(path):  # A feature implies its introducing type.
                    values[path[:depth], signature.get_introduction(feature)[0]] = None
            for path, type_id in values:
                table.values.setdefault(path, []).append((type_id, definition))
            for paths in paths_by_tag.values():
                for path in paths:
                    table.coreferences.setdefault(path, []).extend(
                        (other, definition) for other in paths if other != path
                    )
        return table

    def _resolve_type(self, kind: int, value: str) -> int:
        type_id: int = (
            self._signature.intern_string(value)
            if kind == tdl.STRING
            else self._signature.type_ids.get(self._list_types.get(kind, value), 0)
        )
        return type_id
