# cython: boundscheck=False, infer_types=True
"""Extracting the MRS from the feature structure of a sign."""

from typing import Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.semantics.mrs import Mrs, Predication, normalise_predicate
from cython.cimports.ebl_nlg.semantics.variables import VariableMapper
from cython.cimports.ebl_nlg.structures.cells import NOTHING
from cython.cimports.ebl_nlg.structures.lists import ListReader
from cython.cimports.ebl_nlg.structures.signature import glb
from cython.cimports.ebl_nlg.structures.unifier import Unifier

from ebl_nlg.semantics.geometry import Geometry
from ebl_nlg.semantics.mrs import Properties, format_symbol, quote_string, strip_symbol
from ebl_nlg.structures.unifier import FeaturePath
from ebl_nlg.text.letters import normalise_text

OptionalPath: TypeAlias = FeaturePath | None
Roles: TypeAlias = tuple[tuple[int, str], ...]

_MAX_CACHED_PREDICATES = 50_000


class MrsExtractor:
    """After `extract`, `positions` maps each variable of the MRS to its arena offset."""

    def __init__(self, unifier: Unifier, geometry: Geometry, variables: VariableMapper) -> None:
        self.has_semantic_interface = variables.mapping.interface.is_declared
        self.unifier = unifier
        self.geometry = geometry
        self.variables = variables
        self.lists = ListReader(unifier)
        self.predicate_feature = geometry.predicate
        self.label_feature = geometry.label
        self.constant_feature = geometry.constant
        self.variable_type = geometry.variable_type
        self.roles_by_type: dict[int, Roles] = {}
        self.predicate_names: dict[int | str, tuple[str, str]] = {}
        self.variable_names: dict[tuple[str, int], str] = {}

    def extract(self, sign: cython.int) -> Mrs:
        """Return the MRS of the sign at the arena offset `sign`, with external properties."""
        unifier, geometry = self.unifier, self.geometry
        self.names_by_node: dict[int, str] = {}
        self.properties: dict[str, Properties] = {}
        self.positions: dict[str, int] = {}
        semantics = unifier.find_path(sign, geometry.semantics)
        hcons = []
        if geometry.top_relation is None:
            top = self._read_variable(unifier.find_path(semantics, geometry.top))
        else:
            top = self._create_handle()
            label = self._read_variable(unifier.find_path(semantics, geometry.top))
            if label is not None and geometry.top_relation:
                hcons.append((top, geometry.top_relation, label))
        index = self._read_variable(unifier.find_path(semantics, geometry.index))
        predications = [
            self._read_predication(position)
            for position in self._read_items(semantics, geometry.relations)
        ]
        hcons += self._read_constraints(semantics, geometry.hcons, geometry.high, geometry.low)
        icons = self._read_constraints(
            semantics, geometry.icons, geometry.icons_left, geometry.icons_right
        )
        return Mrs(top, index, predications, self.properties, hcons, icons)

    def get_roles(self, relation: cython.int) -> Roles:
        """Return (feature id, name) for each argument role of the relation at offset `relation`."""
        type_id = self.unifier.get_type(relation)
        roles = self.roles_by_type.get(type_id)
        if roles is None:
            signature, geometry = self.unifier.signature, self.geometry
            excluded = {
                geometry.predicate,
                geometry.label,
                geometry.constant,
                *geometry.hidden_roles,
            }
            roles = self.roles_by_type[type_id] = tuple(
                [
                    (feature, name)
                    for name, feature in sorted(signature.feature_ids.items())
                    if feature not in excluded and signature.has_feature(type_id, feature)
                ]
            )
        return roles

    def read_predicate_name(self, relation: cython.int) -> str:
        return self.read_predicate(relation)[0]

    def read_predicate(self, relation: cython.int) -> tuple[str, str]:
        """Return the normalised predicate of `relation`, and its symbol.

        As in ACE, the symbol has the quotes and `_rel` of the TDL unless the grammar has a SEM-I.
        """
        signature = self.unifier.signature
        type_id = self.unifier.get_type(self.unifier.get_value(relation, self.predicate_feature))
        is_string = type_id >= signature.first_string_id
        # The id of a temporary string is reused, so a string's cache key is its text.
        key: Any = signature.get_string(type_id) if is_string else type_id
        names = self.predicate_names.get(key)
        if names is None:
            if len(self.predicate_names) > _MAX_CACHED_PREDICATES:
                self.predicate_names.clear()
            text = key if is_string else signature.format_type(max(type_id, 0))
            if self.has_semantic_interface:
                symbol = format_symbol(strip_symbol(text))
            else:
                symbol = quote_string(text) if is_string else format_symbol(text)
            names = self.predicate_names[key] = normalise_predicate(text), symbol
        return names

    def read_constant(self, relation: cython.int) -> str | None:
        unifier, feature = self.unifier, self.constant_feature
        if not unifier.signature.has_feature(unifier.get_type(relation), feature):
            return None
        text = unifier.signature.get_string(unifier.get_type(unifier.get_value(relation, feature)))
        return text and normalise_text(text)

    def _read_predication(self, relation: cython.int) -> Predication:
        label = (
            self._read_variable(self.unifier.get_value(relation, self.label_feature))
            or self._create_handle()
        )
        arguments = {}
        constants: Any = ()
        for feature, role in self.get_roles(relation):
            position = self.unifier.get_value(relation, feature)
            type_id = self.unifier.get_type(position)
            if type_id >= self.unifier.signature.first_string_id:
                constants += ((role, self.unifier.signature.get_string(type_id)),)
                continue
            name = self._read_variable(position)
            if name is not None:
                arguments[role] = name
        predication: Predication = Predication.__new__(Predication)
        predication.predicate, predication.symbol = self.read_predicate(relation)
        predication.label, predication.arguments = label, arguments
        predication.constant, predication.other_constants = self.read_constant(relation), constants
        return predication

    def _read_variable(self, position: cython.int) -> str | None:
        unifier = self.unifier
        if position == NOTHING:
            return None
        old_node_id = unifier.get_node_id(position)
        name = self.names_by_node.get(old_node_id)
        if name is not None:
            return name
        if glb(unifier.signature, self.variable_type, unifier.get_type(position)) == NOTHING:
            return None
        sort, properties = self.variables.read_variable(position)
        name = self._create_name(sort)
        self.names_by_node[old_node_id] = name
        if unifier.get_node_id(position) != old_node_id:  # Reading has expanded the constraint.
            self.names_by_node[unifier.get_node_id(position)] = name
        self.properties[name] = properties
        self.positions[name] = position
        return name

    def _create_handle(self) -> str:
        name = self._create_name("h")
        self.properties[name] = ()
        return name

    def _create_name(self, sort: str) -> str:
        key = sort, len(self.properties)
        name = self.variable_names.get(key)
        if name is None:
            name = self.variable_names[key] = f"{sort}{len(self.properties)}"
        return name

    def _read_constraints(
        self, semantics: cython.int, path: OptionalPath, left: cython.int, right: cython.int
    ) -> list[tuple[str, str, str]]:
        unifier = self.unifier
        constraints = []
        for item in self._read_items(semantics, path):
            relation = unifier.signature.format_type(unifier.get_type(item))
            first = self._read_variable(unifier.get_value(item, left))
            second = self._read_variable(unifier.get_value(item, right))
            if first is not None and second is not None:
                constraints.append((first, relation, second))
        return constraints

    def _read_items(self, semantics: cython.int, path: OptionalPath) -> list[int]:
        if path is None:
            return []
        return self.lists.read_all_items(
            self.unifier.find_path(semantics, self.lists.get_wrapper_path(path))
        )
