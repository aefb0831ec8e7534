# cython: boundscheck=False, infer_types=True
"""Variables as feature structures and back, through the VPM.

A corpus has few distinct combinations of sort and properties, so each mapping is cached.
"""

from collections.abc import Hashable
from typing import TypeAlias

import cython
from cython.cimports.ebl_nlg.structures.cells import (
    ATOM,
    NOTHING,
    get_cell_count,
    get_cells,
    get_tag,
    get_value,
    set_content,
)
from cython.cimports.ebl_nlg.structures.paths import PathSet
from cython.cimports.ebl_nlg.structures.signature import Signature
from cython.cimports.ebl_nlg.structures.unifier import Unifier

from ebl_nlg.errors import InputError
from ebl_nlg.semantics.geometry import Geometry
from ebl_nlg.semantics.interface import SemanticInterface
from ebl_nlg.semantics.mrs import Properties
from ebl_nlg.semantics.vpm import EXTERNAL, INTERNAL, PropertyMapping

SortAndProperties: TypeAlias = tuple[str, Properties]

_MAX_CACHE_SIZE = 20_000


@cython.cfunc
def _has_features(signature: Signature, type_id: cython.int) -> cython.bint:
    feature: cython.int
    for feature in range(len(signature.feature_names)):
        if signature.has_feature(type_id, feature):
            return True
    return False


class UnrealisableError(Exception):
    """An input is well-formed, but the grammar has no structure for some part of it."""


class VariableConstraint:
    """A sort with its properties, and the equivalent feature structure in the grammar.

    A VPM may map a value in one direction only, as in `* >> no-aspect`. Such a value is missing
    from `structure`, yet it excludes every result that has another value. `pinned` is a stricter
    constraint whose structure also excludes those results, or None if there is no such value.
    """

    def __init__(
        self,
        sort_and_properties: SortAndProperties,
        sort_type: cython.int,
        structure: bytes,
        first_skolem: cython.int,
        condition_ids: dict[bytes, int],
    ) -> None:
        self.condition_ids, self.condition_results = condition_ids, bytearray()
        self.sort, self.properties = sort_and_properties
        self.structure = structure
        self.pinned: VariableConstraint | None = None
        cells = get_cells(structure)
        self.type = sort_type  # The properties may narrow `structure` to a subtype.
        i: cython.int
        for i in range(get_cell_count(structure)):
            if get_tag(cells[i]) == ATOM and get_value(cells[i]) == first_skolem:
                self.skolem_cell = i

    def load(self, unifier: Unifier, skolem: cython.int) -> cython.int:
        """Load `structure` into the arena with `skolem` as its identity, and return its offset."""
        position = unifier.load(self.structure)
        if position != NOTHING:
            cell: cython.p_int = unifier.arena + position + self.skolem_cell
            set_content(cell, ATOM, unifier.signature.type_count + skolem)
        return position


class VariableMapper:
    """Converts between MRS variables and the feature structures of one grammar."""

    def __init__(
        self,
        unifier: Unifier,
        geometry: Geometry,
        interface: SemanticInterface,
        mapping: PropertyMapping,
    ) -> None:
        self.unifier = unifier
        self.interface = interface
        self.mapping = mapping
        self.skolem_feature = geometry.skolem
        self.variable_type = geometry.variable_type
        paths = {
            name: unifier.signature.resolve_path(name.split("."))
            for name in mapping.get_property_names(INTERNAL)
        }
        self.paths = {name: path for name, path in paths.items() if path}
        # The types along a property's path determine whether a variable has the property.
        prefixes = {path[:end] for path in self.paths.values() for end in range(len(path) + 1)}
        self.path_set = PathSet(unifier.signature, sorted(prefixes | {()}))
        self.source_paths = mapping.find_single_source_paths()
        self.condition_ids: dict[bytes, int] = {}
        self.constraint_cache: dict[SortAndProperties, VariableConstraint] = {}
        self.variable_cache: dict[Hashable, SortAndProperties] = {}

    def get_constraint(self, sort: str, properties: Properties) -> VariableConstraint:
        """Return the constraint for `sort` and `properties`. May clear the arena."""
        sort_and_properties = sort, properties
        constraint = self.constraint_cache.get(sort_and_properties)
        if constraint is None:
            if len(self.constraint_cache) >= _MAX_CACHE_SIZE:
                self.constraint_cache.clear()
            constraint = self.constraint_cache[sort_and_properties] = self._build_constraint(
                sort_and_properties
            )
        return constraint

    def read_variable(self, position: cython.int) -> SortAndProperties:
        """Return the external sort and properties of the variable at arena offset `position`."""
        key = self.path_set.read_arena_types(self.unifier, position)
        sort_and_properties = self.variable_cache.get(key)
        if sort_and_properties is None:
            sort_and_properties = self.variable_cache[key] = self._read_uncached(position)
        return sort_and_properties

    def get_external_sort(self, type_id: int) -> str:
        """Return the sort that the VPM gives to a variable of the internal `type_id`."""
        return self.mapping.map_sort(self.unifier.signature.format_type(type_id), INTERNAL)

    def overwrite(
        self, sort_and_properties: SortAndProperties, changes: dict[str, str]
    ) -> SortAndProperties:
        """Return `sort_and_properties` with `changes`, which maps internal paths to new values."""
        sort, properties = sort_and_properties
        internal = self.mapping.map_properties(sort, dict(properties), EXTERNAL) | changes
        return sort, tuple(sorted(self.mapping.map_properties(sort, internal, INTERNAL).items()))

    def _read_uncached(self, position: int) -> SortAndProperties:
        unifier, signature = self.unifier, self.unifier.signature
        sort = self.get_external_sort(unifier.get_type(position))
        internal = {}
        for name, path in self.paths.items():
            type_id = unifier.get_type(unifier.find_path(position, path))
            # As in ACE, a value with features is not a property, though their values can be.
            if type_id != NOTHING and not _has_features(signature, type_id):
                internal[name] = signature.format_type(type_id)
        return sort, tuple(sorted(self.mapping.map_properties(sort, internal, INTERNAL).items()))

    def _build_constraint(self, sort_and_properties: SortAndProperties) -> VariableConstraint:
        (sort, properties), first_skolem = sort_and_properties, self.unifier.signature.type_count
        for name, value in properties:
            if not self.interface.values.is_known(value):
                self._check_value(name, value)
        internal = self.mapping.map_properties(sort, dict(properties), EXTERNAL)
        sort_type = self.unifier.signature.type_ids.get(self.mapping.map_sort(sort, EXTERNAL))
        if sort_type is None:
            raise UnrealisableError(f"the grammar has no variables of the sort '{sort}'")
        structure = self._build_structure(sort, sort_type, internal)
        constraint: VariableConstraint = VariableConstraint(
            sort_and_properties, sort_type, structure, first_skolem, self.condition_ids
        )
        for name, value in properties:
            source = self.source_paths.get(name)
            if source in self.paths and source not in internal:
                structure = self._narrow_property(
                    structure, source, self._compute_common_subtype(sort, name, value)
                )
        if structure is not constraint.structure:
            constraint.pinned = VariableConstraint(
                sort_and_properties, sort_type, structure, first_skolem, self.condition_ids
            )
        return constraint

    def _compute_common_subtype(self, sort: str, name: str, value: str) -> int:
        """Return the GLB of all types that the VPM maps to `value` of property `name`, or -1."""
        source, signature = self.source_paths[name], self.unifier.signature
        types = self._list_value_types(self.paths[source])
        if signature.string_type in types:  # Strings cannot be enumerated.
            return NOTHING
        glb = NOTHING
        for type_id in types:
            external = self.mapping.map_properties(
                sort, {source: signature.type_names[type_id]}, INTERNAL
            )
            if name in external and self.interface.values.subsumes(value, external[name]):
                glb = type_id if glb == NOTHING else signature.compute_glb(glb, type_id)
                if glb == NOTHING or external[name] != value:
                    return NOTHING
        return glb

    def _narrow_property(self, structure: bytes, source: str, type_id: cython.int) -> bytes:
        unifier = self.unifier
        unifier.clear()
        root = unifier.load(structure)
        if type_id == NOTHING or unifier.list_arcs(unifier.create_atom(type_id)):
            return structure  # The constraint of a type with features could conflict with a result.
        if not unifier.narrow(unifier.find_path(root, self.paths[source]), type_id):
            return structure
        return unifier.store_acyclic(root)

    def _list_value_types(self, path: tuple[int, ...]) -> list[int]:
        """Return the type ids that the value at `path` can have, or [] if it is unconstrained."""
        signature = self.unifier.signature
        value_type: cython.int = signature.default_values[path[-1]]
        return [
            type_id
            for type_id in range(value_type, signature.type_count if value_type else 0)
            if signature.is_subtype(type_id, value_type)
        ]

    def _build_structure(self, sort: str, sort_type: int, internal: dict[str, str]) -> bytes:
        unifier, signature = self.unifier, self.unifier.signature
        unifier.clear()
        root = unifier.create_atom(sort_type)
        for name, value in internal.items():
            path = self.paths.get(name)
            offset = unifier.create_path(root, path) if path else NOTHING
            if offset == NOTHING or not unifier.narrow(offset, self._get_value_type(value)):
                raise UnrealisableError(
                    f"a variable of the sort '{sort}' cannot be {name}: {value}"
                )
        if not unifier.narrow(unifier.get_value(root, self.skolem_feature), signature.type_count):
            raise UnrealisableError(f"the grammar has no variables of the sort '{sort}'")
        return unifier.store_acyclic(root)

    def _get_value_type(self, value: str) -> int:
        signature = self.unifier.signature
        return (
            signature.type_ids[value]
            if value in signature.type_ids
            else signature.intern_string(value)
        )

    def _check_value(self, name: str, value: str) -> None:
        if name not in self.mapping.get_property_names(EXTERNAL):
            return
        if value not in self.mapping.get_values(name):
            legal_values = ", ".join(self.get_legal_values(name))
            raise InputError(
                f"'{value}' is not a value of {name}" + (legal_values and f". Try: {legal_values}")
            )

    def get_legal_values(self, name: str) -> list[str]:
        """Return the values that the external property `name` can have."""
        signature = self.unifier.signature
        values = self.mapping.get_values(name)
        for section in self.mapping.sections:
            path = self.paths.get(section.names[INTERNAL][0])
            has_wildcard_line = any([line.values == (("*",), ("*",)) for line in section.lines])
            if section.names[EXTERNAL] == (name,) and path and has_wildcard_line:
                values += [
                    signature.type_names[type_id] for type_id in self._list_value_types(path)
                ]
        return [value for value in dict.fromkeys(values) if not value.startswith("glbtype")]
