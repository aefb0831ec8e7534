# cython: language_level=3, infer_types=True
"""Converting an MRS to the form that the rules of a transfer grammar match, and back."""

import functools
from typing import Any, NamedTuple

import cython
from cython.cimports.ebl_nlg.semantics.mrs import (
    Mrs,
    Predication,
    get_variable_sort,
    normalise_predicate,
)
from cython.cimports.ebl_nlg.semantics.renaming import (
    add_variable,
    copy_predication,
    rename_variables,
)

from ebl_nlg.errors import InputError
from ebl_nlg.semantics import tokens
from ebl_nlg.semantics.extraction import MrsExtractor
from ebl_nlg.semantics.mrs import Properties, quote_string
from ebl_nlg.semantics.patterns import CONSTANT, LABEL
from ebl_nlg.semantics.variables import SortAndProperties, UnrealisableError, VariableMapper
from ebl_nlg.semantics.vpm import PropertyMapping
from ebl_nlg.structures.unifier import Unifier

_MAX_CACHE_SIZE = 20_000


class DirectedVpm(NamedTuple):
    """A VPM, and the side that it maps from."""

    mapping: PropertyMapping
    side: int

    def map_variable(self, sort: str, properties: Properties) -> SortAndProperties:
        mapped = self.mapping.map_properties(sort, dict(properties), self.side)
        return self.mapping.map_sort(sort, self.side), tuple(sorted(mapped.items()))


class TransferInterface:
    """Applies a transfer grammar's VPMs, which may be None, and its `predicate_prefix`.

    As in ACE, an input is also made well-formed: each EP gets all the roles of the type that its
    own roles imply, and each variable all the properties of the types that those roles require.
    """

    def __init__(
        self,
        unifier: Unifier,
        variables: VariableMapper,
        extractor: MrsExtractor,
        vpms: tuple[DirectedVpm | None, DirectedVpm | None],
        predicate_prefix: str,
    ) -> None:
        self._unifier, self._variables, self._extractor = unifier, variables, extractor
        self._predicate_prefix = predicate_prefix
        cache = functools.lru_cache(_MAX_CACHE_SIZE)
        self._map_input, self._map_output = [
            cache(vpm.map_variable) if vpm else _keep_variable for vpm in vpms
        ]
        self._get_role_types = cache(self._compute_role_types)
        self._get_expansion = cache(self._expand_variable)

    def import_mrs(self, mrs: Mrs) -> Mrs:
        """Return the internal form of `mrs`. Raise `InputError` for a value without a type."""
        variables = dict(mrs.variables)
        required_types: dict[str, tuple[int, ...]] = {}
        predications = [
            self._import_predication(ep, variables, required_types) for ep in mrs.predications
        ]
        renaming = {}
        for name, properties in list(variables.items()):
            old_sort, is_external = get_variable_sort(name), name in mrs.variables
            try:
                sort, variables[name] = self._get_expansion(
                    old_sort, properties, required_types.get(name, ()), is_external
                )
            except (InputError, UnrealisableError) as error:
                raise InputError(f"{name}: {error}") from None
            if sort != old_sort:
                renaming[name] = add_variable(sort, variables[name], variables)
        for name in renaming:
            del variables[name]
        result = Mrs(mrs.top, mrs.index, predications, variables, mrs.hcons, mrs.icons)
        return rename_variables(result, renaming, variables) if renaming else result

    def export_mrs(self, mrs: Mrs) -> Mrs:
        """Return the external form of `mrs`, with variables numbered in order of occurrence."""
        variables: dict[str, Properties] = {}
        renaming = {}
        map_output = self._map_output
        for name in _list_variable_occurrences(mrs):
            if name is not None and name not in renaming:
                sort, properties = map_output(get_variable_sort(name), mrs.variables[name])
                renaming[name] = add_variable(sort, properties, variables)
        return rename_variables(mrs, renaming, variables)

    def _import_predication(
        self,
        ep: Predication,
        variables: dict[str, Properties],
        required_types: dict[str, tuple[int, ...]],
    ) -> Predication:
        """Return `ep` with all its roles. Update `variables`, and the types that they must have."""
        arguments = dict(ep.arguments)
        for role, type_id in self._get_role_types(tuple(arguments), ep.constant is not None):
            name = ep.label if role == LABEL else arguments.get(role)
            if name is None:
                sort = self._variables.get_external_sort(type_id)
                name = arguments[role] = add_variable(sort, (), variables)
            type_ids = required_types.get(name, ())
            if type_id not in type_ids:
                required_types[name] = (*type_ids, type_id)
        result = copy_predication(ep, ep.label, arguments)
        if self._predicate_prefix:
            text = self._predicate_prefix + tokens.decode_string(ep.symbol)
            result.predicate, result.symbol = normalise_predicate(text), quote_string(text)
        return result

    def _compute_role_types(
        self, roles: tuple[str, ...], has_constant: bool
    ) -> list[tuple[str, int]]:
        """Return the variable roles, with their value types, of the type that has `roles`.

        Roles that the grammar lacks are ignored. Return [] if no type has all the others.
        """
        unifier, signature = self._unifier, self._unifier.signature
        geometry = self._extractor.geometry
        unifier.clear()
        relation = unifier.create_atom(0)
        for role in (LABEL, *roles, *[CONSTANT] * has_constant):
            feature = signature.feature_ids.get(role)
            if feature is not None and unifier.get_value(relation, feature) < 0:
                return []
        role_types = [
            (role, unifier.get_type(unifier.get_value(relation, feature)))
            for feature, role in ((geometry.label, LABEL), *self._extractor.get_roles(relation))
        ]
        return [pair for pair in role_types if signature.subsumes(geometry.variable_type, pair[1])]

    def _expand_variable(
        self, sort: str, properties: Properties, required_types: tuple[int, ...], is_external: bool
    ) -> SortAndProperties:
        """Return the internal variable, narrowed to `required_types` and with their properties."""
        value = self._map_input(sort, properties) if is_external else (sort, properties)
        unifier, variables = self._unifier, self._variables
        structure = variables.get_constraint(*value).structure
        unifier.clear()
        offset = unifier.load(structure)
        for type_id in required_types:
            if not unifier.narrow(offset, type_id):
                sort = variables.get_external_sort(type_id)
                raise InputError(f"the sort '{value[0]}' does not unify with its role's '{sort}'")
        sort, properties = variables.read_variable(offset)
        if sort == value[0]:
            names = dict(value[1])
            for type_id in required_types:
                names.update(variables.read_variable(unifier.create_atom(type_id))[1])
            properties = tuple([pair for pair in properties if pair[0] in names])
        return sort, tuple(sorted((dict(value[1]) | dict(properties)).items()))


@cython.cfunc
def _list_variable_occurrences(mrs: Mrs) -> list[Any]:
    names = [mrs.top, mrs.index]
    ep: Predication
    for ep in mrs.predications:
        names.append(ep.label)
        names.extend(ep.arguments.values())
    for left, _, right in mrs.hcons + mrs.icons:
        names += left, right
    return names


def _keep_variable(sort: str, properties: Properties) -> SortAndProperties:
    return sort, properties
