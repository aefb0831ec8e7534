"""Building the feature structure that a TDL definition describes."""

from collections.abc import Iterable, Mapping

from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.diagnostics import ErrorCollector
from ebl_nlg.structures.unifier import FeaturePath, Unifier
from ebl_nlg.tdl import definitions as tdl
from ebl_nlg.tdl.config import Config
from ebl_nlg.tdl.definitions import Constraint, Definition
from ebl_nlg.text.suggestions import LimitedSuggester

# A regular expression is stored as a string with this prefix, which no TDL string has.
REGEX_MARK = "\0"


class UnexpandedTypeError(Exception):
    """A structure needs the constraint of a type that has not been built yet."""

    def __init__(self, type_id: int) -> None:
        self.type_id = type_id


def get_list_types(config: Config) -> dict[int, str]:
    """Return the name of the type that `config` gives to each kind of list notation."""
    keys = {tdl.LIST: "list", tdl.CONS: "cons", tdl.NULL: "null", tdl.DIFF_LIST: "diff-list"}
    return {kind: config.get_word(f"{key}-type", key).lower() for kind, key in keys.items()}


class StructureBuilder:
    """Turns definitions into structures in a unifier's arena.

    `types` holds the definitions of the types, if available, to report the origin of a
    unification failure.

    With `diagnostics`, each repair of a definition is reported there. With `is_validating`, the
    strings of an instance are released when the next is built, so their number has no limit.
    """

    def __init__(
        self,
        unifier: Unifier,
        config: Config,
        types: Mapping[str, list[Definition]] | None = None,
        diagnostics: ErrorCollector | None = None,
        *,
        is_validating: bool = False,
    ) -> None:
        self._diagnostics = diagnostics or ErrorCollector()
        self._is_validating = is_validating
        self._unifier = unifier
        self._signature = unifier.signature
        self._list_types = get_list_types(config)
        self._types = types or {}
        self._paths: dict[tuple[str, ...], FeaturePath | None] = {}
        self._type_suggester = LimitedSuggester(self._signature.type_ids)
        self._feature_suggester = LimitedSuggester(self._signature.feature_ids)

    def build_instance(self, definitions: list[Definition], kind: str) -> bytes:
        """Return the structure of `definitions`: one definition and its addenda.

        Raise `GrammarError` if it cannot be built. `kind`, such as "rule", names it in the message.
        """
        structure = self._unifier.store(self.load_instance(definitions, kind))
        if structure is None:
            raise self.build_cycle_error(definitions[0], kind)
        return structure

    def load_instance(self, definitions: list[Definition], kind: str) -> int:
        """Clear the arena, build the structure of `definitions` in it, and return its offset."""
        try:
            return self._load_definitions(definitions, kind)
        except GrammarError:
            repaired = self.drop_repeated_values(definitions, kind)
            if repaired == definitions:
                raise
        return self._load_definitions(repaired, kind)

    def drop_repeated_values(self, definitions: list[Definition], kind: str) -> list[Definition]:
        """Where one AVM gives a path two incompatible values, keep the first, as ACE does."""
        return [
            self._keep_first_values(definition, kind) if definition.repeated_paths else definition
            for definition in definitions
        ]

    def _keep_first_values(self, definition: Definition, kind: str) -> Definition:
        types: dict[tuple[str, ...], int] = {}
        conflicts: list[tuple[str, ...]] = []
        constraints = []
        for path, value_kind, value in definition.constraints:
            if any(path[: len(prefix)] == prefix for prefix in conflicts):
                continue
            if value_kind != tdl.TAG:
                type_id = self._resolve_type(value_kind, value, definition, kind)
                is_repeated = any(
                    path[: len(prefix)] == prefix for prefix in definition.repeated_paths
                )
                if (
                    self._signature.compute_glb(types.setdefault(path, type_id), type_id) < 0
                    and is_repeated
                ):
                    conflicts.append(path)
                    message = f"'{definition.name}' gives {'.'.join(path)} two incompatible values"
                    self._diagnostics.warn(definition.location, f"{message}; the second is ignored")
                    continue
            constraints.append((path, value_kind, value))
        return definition._replace(constraints=tuple(constraints))

    def _load_definitions(self, definitions: list[Definition], kind: str) -> int:
        if self._is_validating:
            self._signature.release_temporary_strings()
        self._unifier.clear()
        root = self._unifier.create_atom(0)
        for definition in definitions:
            parents = [((), tdl.TYPE, parent) for parent in definition.parents]
            self.apply_constraints(root, [*parents, *definition.constraints], definition, kind)
        return root

    def apply_constraints(
        self, root: int, constraints: Iterable[Constraint], owner: Definition, kind: str
    ) -> None:
        """Unify `constraints`, which belong to `owner`, into the structure at offset `root`."""
        unifier = self._unifier
        tags: dict[str, int] = {}
        for names, value_kind, value in constraints:
            path = self._paths.get(names) or self._resolve_path(names, owner, kind)
            offset = unifier.create_path(root, path)
            if offset < 0:
                raise self._build_path_error(root, names, owner, kind)
            if value_kind == tdl.TAG:
                is_unified = unifier.unify(tags.setdefault(value, offset), offset)
            else:
                type_id = self._resolve_type(value_kind, value, owner, kind)
                is_unified = unifier.narrow(offset, type_id)
            if not is_unified:
                raise self.build_unification_error(owner, kind, names)

    def build_cycle_error(self, owner: Definition, kind: str) -> GrammarError:
        return _build_definition_error(owner, kind, "its coreferences form a cycle")

    def build_unification_error(
        self, owner: Definition, kind: str, base_path: tuple[str, ...] = ()
    ) -> Exception:
        """Return the error for the unification that has just failed below `base_path`."""
        unifier, signature = self._unifier, self._signature
        if unifier.unexpanded_type >= 0:
            type_id, unifier.unexpanded_type = unifier.unexpanded_type, -1
            return UnexpandedTypeError(type_id)
        if unifier.has_overflowed:
            unifier.has_overflowed = False
            return _build_definition_error(owner, kind, "its structure is unbounded")
        failure_path, *types = unifier.get_last_failure()
        path = base_path + tuple(signature.feature_names[feature] for feature in failure_path)
        first, second = sorted(
            (
                self._describe_type(signature.format_type(failed_type), path, owner)
                for failed_type in types
            ),
            key=lambda text: "(from" not in text,
        )
        position = f"at {'.'.join(path)}" if path else "at its root"
        return _build_definition_error(owner, kind, f"{position}, {first} clashes with {second}")

    def _resolve_path(self, names: tuple[str, ...], owner: Definition, kind: str) -> FeaturePath:
        path = self._signature.resolve_path(names)
        self._paths[names] = path
        if path is None:
            known = self._signature.feature_ids
            feature = next(name for name in names if name not in known)
            suggestions = self._feature_suggester.format_suggestions(feature)
            cause = f"no type introduces the feature {feature}{suggestions}"
            raise _build_definition_error(owner, kind, cause)
        return path

    def _resolve_type(self, value_kind: int, value: str, owner: Definition, kind: str) -> int:
        """Return the type ID of a constraint's `value`, interning it if it is a string."""
        if value_kind in (tdl.STRING, tdl.REGEX):
            mark = REGEX_MARK if value_kind == tdl.REGEX else ""
            if self._is_validating:
                return self._signature.intern_temporary_string(mark + value)
            return self._signature.intern_string(mark + value)
        name = self._list_types.get(value_kind, value)
        type_id = self._signature.type_ids.get(name) if name else 0
        if type_id is None:
            suggestions = self._type_suggester.format_suggestions(name)
            cause = f"the type '{name}' is not defined{suggestions}"
            raise _build_definition_error(owner, kind, cause)
        return type_id

    def _build_path_error(
        self, root: int, names: tuple[str, ...], owner: Definition, kind: str
    ) -> Exception:
        """Return the error for the path `names`, which could not be created below `root`."""
        unifier, signature = self._unifier, self._signature
        if unifier.unexpanded_type >= 0 or unifier.has_overflowed or unifier.get_last_failure()[0]:
            return self.build_unification_error(owner, kind, names)
        for depth, name in enumerate(names):
            feature, type_id = signature.feature_ids[name], unifier.get_type(root)
            if not signature.has_feature(type_id, feature):
                introducer = signature.format_type(signature.get_introduction(feature)[0])
                position = f"at {'.'.join(names[:depth])}" if depth else "at its root"
                cause = (
                    f"{position}, '{signature.format_type(type_id)}' cannot have the feature "
                    f"{name}, which belongs to '{introducer}'"
                )
                return _build_definition_error(owner, kind, cause)
            root = unifier.get_value(root, feature)
        return self.build_unification_error(owner, kind, names)

    def _describe_type(self, name: str, path: tuple[str, ...], owner: Definition) -> str:
        """Return `name` quoted, with any supertype of `owner` that requires it at `path`."""
        quoted = name if name.startswith('"') else f"'{name}'"
        unquoted = name.strip('"')
        ancestors = list(owner.parents)
        for ancestor in ancestors:
            for definition in self._types.get(ancestor, ()):
                for constraint_path, kind, value in definition.constraints:
                    if constraint_path == path and self._list_types.get(kind, value) == unquoted:
                        return f"{quoted} (from {ancestor}, {definition.file}:{definition.line})"
                ancestors += [parent for parent in definition.parents if parent not in ancestors]
        return quoted


def _build_definition_error(owner: Definition, kind: str, cause: str) -> GrammarError:
    return GrammarError(f"cannot build {kind} '{owner.name}'\n  {cause}", owner.location)
