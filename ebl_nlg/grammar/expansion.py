"""Building a signature from type definitions: the hierarchy, features and type constraints."""

from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.builder import StructureBuilder, UnexpandedTypeError
from ebl_nlg.grammar.diagnostics import ErrorCollector
from ebl_nlg.structures.hierarchy import CycleError, Hierarchy, close_hierarchy
from ebl_nlg.structures.signature import Signature
from ebl_nlg.structures.unifier import Unifier
from ebl_nlg.tdl.config import Config
from ebl_nlg.tdl.definitions import Definition
from ebl_nlg.text.suggestions import LimitedSuggester

_STRING_TYPE = "string"

type TypeDefinitions = dict[str, list[Definition]]


def expand_types(
    types: TypeDefinitions, config: Config, diagnostics: ErrorCollector
) -> tuple[Signature, Hierarchy]:
    hierarchy = _build_hierarchy(types, config.get_word("top-type", "*top*").lower(), diagnostics)
    features = _list_features(types)
    signature = Signature(
        hierarchy.names, hierarchy.descendants, features, hierarchy.names.index(_STRING_TYPE)
    )
    introduced = _introduce_features(signature, types, diagnostics)
    _TypeExpander(signature, hierarchy, types, introduced, config, diagnostics).expand_all()
    diagnostics.raise_errors()
    return signature, hierarchy


def _build_hierarchy(types: TypeDefinitions, top: str, diagnostics: ErrorCollector) -> Hierarchy:
    parents, suggester = {_STRING_TYPE: [top]}, LimitedSuggester(types)
    for name, definitions in types.items():
        for definition in definitions:
            for parent in definition.parents:
                if parent not in types and parent not in (top, _STRING_TYPE):
                    cause = f"the supertype '{parent}' of '{name}' is not defined"
                    error = GrammarError(
                        cause + suggester.format_suggestions(parent), definition.location
                    )
                    diagnostics.errors.append(error)
        declared_parents = dict.fromkeys(
            parent for definition in definitions for parent in definition.parents
        )
        parents[name] = list(declared_parents) or ([] if name == top else [top])
    diagnostics.raise_errors()
    try:
        return close_hierarchy(top, parents)
    except CycleError as cycle:
        location = next(types[name][0].location for name in cycle.names if name in types)
        raise GrammarError(f"the type hierarchy has a cycle: {cycle}", location) from None


def _get_top_level_features(definitions: list[Definition]) -> dict[str, None]:
    return dict.fromkeys(
        path[0] for definition in definitions for path, _, _ in definition.constraints if path
    )


def _list_features(types: TypeDefinitions) -> list[str]:
    """Return the features that some type introduces, in the order of their first mention."""
    return list(
        dict.fromkeys(
            name for definitions in types.values() for name in _get_top_level_features(definitions)
        )
    )


def _introduce_features(
    signature: Signature, types: TypeDefinitions, diagnostics: ErrorCollector
) -> dict[int, list[int]]:
    """Assign each feature to the most general type that has it. Return the features by type."""
    mentions: dict[str, list[int]] = {}
    for name, definitions in types.items():
        for feature in _get_top_level_features(definitions):
            mentions.setdefault(feature, []).append(signature.type_ids[name])
    introduced: dict[int, list[int]] = {}
    for feature, type_ids in mentions.items():
        introducer = min(type_ids)
        conflicting_type = next(
            (type_id for type_id in type_ids if not signature.subsumes(introducer, type_id)), None
        )
        if conflicting_type is None:
            introduced.setdefault(introducer, []).append(signature.feature_ids[feature])
        else:
            names = signature.type_names
            first_name, second_name = names[introducer], names[conflicting_type]
            cause = f"{feature} is introduced by both '{first_name}' and '{second_name}'"
            diagnostics.warn(types[second_name][0].location, cause)
            introducer = max(
                ancestor
                for ancestor in range(introducer + 1)
                if all(signature.subsumes(ancestor, type_id) for type_id in type_ids)
            )
        signature.set_introduction(signature.feature_ids[feature], introducer, 0)
    return introduced


class _TypeExpander:
    """Builds each type's constraint after those of the types that it depends on."""

    def __init__(
        self,
        signature: Signature,
        hierarchy: Hierarchy,
        types: TypeDefinitions,
        introduced: dict[int, list[int]],
        config: Config,
        diagnostics: ErrorCollector,
    ) -> None:
        self._signature = signature
        self._parents = hierarchy.parents
        self._types = types
        self._introduced = introduced
        self._diagnostics = diagnostics
        self._unifier = Unifier(signature)
        self._builder = StructureBuilder(self._unifier, config, types, diagnostics)
        self._finished: set[int] = set()  # The types that were expanded, or that failed.

    def expand_all(self) -> None:
        for type_id in range(self._signature.type_count):
            stack = [] if type_id in self._finished else [type_id]
            while stack:
                dependency = self._try_expand_type(stack[-1])
                if dependency is None:
                    stack.pop()
                elif dependency in stack:
                    self._report_recursion(stack[stack.index(dependency) :])
                    self._finished.add(stack.pop())
                elif dependency in self._finished:  # Its expansion failed, and has been reported.
                    self._finished.add(stack.pop())
                else:
                    stack.append(dependency)

    def _try_expand_type(self, type_id: int) -> int | None:
        """Expand `type_id` or record its error. Return an unexpanded dependency, if any."""
        try:
            self._expand_type(type_id)
        except UnexpandedTypeError as missing:
            return missing.type_id
        except GrammarError as error:
            self._diagnostics.errors.append(error)
        self._finished.add(type_id)
        return None

    def _expand_type(self, type_id: int) -> None:
        signature, unifier, builder = self._signature, self._unifier, self._builder
        definitions = self._types.get(signature.type_names[type_id], [])
        unifier.clear()
        root = unifier.begin_type(type_id)
        for parent in self._parents[type_id]:
            if not unifier.inherit(root, parent):
                raise builder.build_unification_error(self._find_definition(type_id), "type")
        for definition in builder.drop_repeated_values(definitions, "type"):
            builder.apply_constraints(root, definition.constraints, definition, "type")
        for feature in self._introduced.get(type_id, ()):
            signature.set_introduction(
                feature, type_id, unifier.get_type(unifier.get_value(root, feature))
            )
        structure = unifier.store(root)
        if structure is None:
            raise builder.build_cycle_error(self._find_definition(type_id), "type")
        signature.set_constraint(type_id, structure)

    def _find_definition(self, type_id: int) -> Definition:
        """Return the definition of `type_id`, or that of a declared subtype if it is a GLB type."""
        signature = self._signature
        subtypes = (
            subtype
            for subtype in range(type_id, signature.type_count)
            if signature.subsumes(type_id, subtype)
        )
        return next(
            self._types[name][0]
            for subtype in subtypes
            if (name := signature.type_names[subtype]) in self._types
        )

    def _report_recursion(self, cycle: list[int]) -> None:
        names = " needs ".join(
            f"'{self._signature.type_names[type_id]}'" for type_id in [*cycle, cycle[0]]
        )
        message = f"a type constraint is recursive: {names}"
        self._diagnostics.errors.append(
            GrammarError(message, self._find_definition(cycle[0]).location)
        )
