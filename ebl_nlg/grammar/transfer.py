"""Compiling MRS transfer rules into the plain records that `semantics.patterns` matches."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.builder import StructureBuilder
from ebl_nlg.grammar.context import GrammarContext
from ebl_nlg.grammar.diagnostics import ErrorCollector
from ebl_nlg.semantics.mrs import normalise_predicate
from ebl_nlg.semantics.patterns import COMPATIBLE, EQUALS, SUBSUMES
from ebl_nlg.semantics.predicate_patterns import REGEX_PREFIX
from ebl_nlg.structures.unifier import FeaturePath
from ebl_nlg.tdl import definitions as tdl
from ebl_nlg.tdl.definitions import Constraint, Definition
from ebl_nlg.text.letters import normalise_text
from ebl_nlg.text.perl_regex import compile_regex

_KIND = "transfer rule"
_COPY = "+copy+"
_TRUE = "+"


def mark_copies(definition: Definition) -> Definition:
    """Return `definition` with a tag in place of each `+copy+` in its OUTPUT.

    `+copy+` is an operator, which as a type would not unify with a relation.
    """
    if not any(map(_is_copy, definition.constraints)):
        return definition
    return definition._replace(
        constraints=tuple(
            (constraint[0], tdl.TAG, f"{_COPY} {index}") if _is_copy(constraint) else constraint
            for index, constraint in enumerate(definition.constraints)
        )
    )


def _is_copy(constraint: Constraint) -> bool:
    path, kind, value = constraint
    return value == _COPY and kind == tdl.TYPE and path[:1] == ("OUTPUT",)


class TransferRuleCompiler:
    """Compiles the transfer rules of one grammar. `types` has the definitions of its types."""

    def __init__(
        self,
        context: GrammarContext,
        builder: StructureBuilder,
        types: Mapping[str, list[Definition]],
        diagnostics: ErrorCollector,
    ) -> None:
        self._diagnostics = diagnostics
        self._context, self._builder, self._types = context, builder, types
        self._get_type_copies = functools.cache(
            lambda name: self._find_copied_paths(self._types.get(name, ()))
        )
        geometry, features = context.settings.geometry, context.signature.feature_ids
        self._constant_roles = {
            name
            for name, feature in features.items()
            if feature in (geometry.predicate, geometry.constant)
        }

    def compile_rule(self, definitions: list[Definition]) -> dict[str, Any]:
        """Return the record, for marshal and `TransferRule`, of a rule's `definitions`.

        Warn if the rule can never match.
        """
        definitions = [*map(mark_copies, definitions)]
        # An OUTPUT may contradict its INPUT, so its variables' values stay out of the structure.
        overwrites = [
            constraint
            for definition in definitions
            for constraint in definition.constraints
            if self._is_overwrite(constraint)
        ]
        stripped = [
            definition._replace(
                constraints=tuple(
                    (path, kind, "" if (path, kind, value) in overwrites else value)
                    for path, kind, value in definition.constraints
                )
            )
            for definition in definitions
        ]
        structure = self._builder.build_instance(stripped, _KIND)
        reader = _TransferRuleReader(structure, self._context, definitions[0], overwrites)
        record = reader.build_record(self._find_copied_paths(definitions))
        unmatched_conditions = filter(None, record["conditions"][reader.matched_slot_count :])
        if any(strictness != COMPATIBLE for _, strictness in unmatched_conditions):
            message = "has an EQUAL or SUBSUME variable that is in neither INPUT nor CONTEXT"
            self._diagnostics.warn(
                definitions[0].location, f"'{definitions[0].name}' {message}, so it never applies"
            )
        return record

    def _find_copied_paths(self, definitions: Sequence[Definition]) -> set[tuple[str, ...]]:
        """Return the paths at which `definitions` or their supertypes have `+copy+`."""
        paths = set()
        for definition in definitions:
            paths |= {
                path
                for path, kind, value in definition.constraints
                if kind == tdl.TAG and value.startswith(f"{_COPY} ")
            }
            paths.update(*map(self._get_type_copies, definition.parents))
        return paths

    def _is_overwrite(self, constraint: Constraint) -> bool:
        """Return True if `constraint` gives a sort or a property to a variable of OUTPUT.

        An undefined type stays in the structure, so that the builder reports it.
        """
        path, kind, value = constraint
        depth = _get_variable_depth(path)
        return (
            kind == tdl.TYPE
            and value in self._context.signature.type_ids
            and 0 < depth <= len(path)
            and path[depth - 1] not in self._constant_roles
        )


def _get_variable_depth(path: tuple[str, ...]) -> int:
    """Return the length of the prefix of `path` that ends at a variable of OUTPUT, or 0."""
    if path[:1] != ("OUTPUT",):
        return 0
    if path[1:2] in (("RELS",), ("HCONS",)):
        return path.index("FIRST") + 2 if "FIRST" in path else 0
    return next((path.index(name) + 1 for name in ("LTOP", "INDEX") if name in path), 0)


class _TransferRuleReader:
    """Reads one rule's structure. Values that are coreferent in it share a slot."""

    def __init__(
        self,
        structure: bytes,
        context: GrammarContext,
        definition: Definition,
        overwrites: list[Constraint],
    ) -> None:
        self.matched_slot_count = 0  # INPUT and CONTEXT have the slots below this.
        self._overwrites = overwrites
        self._structure = structure
        self._context = context
        self._unifier = context.unifier
        self._signature = context.unifier.signature
        self._definition = definition
        self._unifier.clear()
        self._root = self._unifier.load(structure)
        self._slots: list[tuple[int, FeaturePath | None]] = []  # A variable's slot has its path.

    def build_record(self, copied_paths: set[tuple[str, ...]]) -> dict[str, Any]:
        context = self._read_pattern("CONTEXT", copied_paths)
        input_pattern = self._read_pattern("INPUT", copied_paths)
        hook = [max(pair) for pair in zip(context[2:], input_pattern[2:], strict=True)]
        self.matched_slot_count = len(self._slots)
        record: dict[str, Any] = {
            "name": self._definition.name,
            "location": tuple(self._definition.location),
            "match": (input_pattern[0] + context[0], input_pattern[1] + context[1], *hook),
            "input_sizes": (len(input_pattern[0]), len(input_pattern[1])),
            "filter": self._read_pattern("FILTER", copied_paths),
            "output": self._read_pattern("OUTPUT", copied_paths),
            "overwrites": self._read_overwrites(),
            "optional": self._read_type_name("FLAGS", "OPTIONAL") == _TRUE,
            "trigger": self._read_type_name("FLAGS", "TRIGGER").strip('"').lower(),
            "structure": self._structure if self._constrains_trigger() else None,
        }
        # A slot of a role that the input lacks is left out, unless OUTPUT gives it a value.
        overwritten_slots = dict(record["overwrites"])
        record["new_variables"] = tuple(
            (slot, *self._context.variables.read_variable(offset))
            for slot, (offset, path) in enumerate(self._slots)
            if path and (slot >= self.matched_slot_count or slot in overwritten_slots)
        )
        record["variable_paths"] = tuple(path for _, path in self._slots if record["structure"])
        record["conditions"] = self._read_conditions()
        return record

    def _find_offset(self, *names: str) -> int:
        return self._unifier.find_path(self._root, self._signature.resolve_path(names))

    def _read_type_name(self, *names: str) -> str:
        offset = self._find_offset(*names)
        return self._signature.format_type(self._unifier.get_type(offset)) if offset >= 0 else ""

    def _constrains_trigger(self) -> bool:
        offset = self._find_offset("FLAGS", "TRIGGER-CONSTRAINT")
        return offset >= 0 and bool(self._unifier.list_arcs(offset))

    def _find_slot(self, offset: int) -> int:
        """Return the slot of the node at `offset`, or -1 if it has none."""
        get_node_id = self._unifier.get_node_id
        matching_slots = (
            slot
            for slot, (slot_offset, _) in enumerate(self._slots)
            if get_node_id(slot_offset) == get_node_id(offset)
        )
        return next(matching_slots, -1)

    def _allocate_slot(self, names: tuple[str, ...], is_variable: bool = True) -> int:
        """Return the slot of the node at the path `names`, allocated if new, or -1 if absent."""
        offset = self._find_offset(*names)
        if offset >= 0 and self._find_slot(offset) < 0:
            self._slots.append(
                (offset, self._signature.resolve_path(names) if is_variable else None)
            )
        return self._find_slot(offset) if offset >= 0 else -1

    def _list_item_paths(self, *names: str) -> list[tuple[str, ...]]:
        count = len(self._context.lists.read_wrapped_items(self._find_offset(*names)))
        start = (*names, "LIST") if self._find_offset(*names, "LIST") >= 0 else names
        return [(*start, *["REST"] * index, "FIRST") for index in range(count)]

    def _read_pattern(self, section: str, copied_paths: set[tuple[str, ...]]) -> tuple[Any, ...]:
        """Return the relations, qeqs, top slot and index slot under the feature `section`."""
        relations = tuple(
            self._read_relation(path, path in copied_paths)
            for path in self._list_item_paths(section, "RELS")
        )
        hcons = tuple(
            (self._allocate_slot((*path, "HARG")), "qeq", self._allocate_slot((*path, "LARG")))
            for path in self._list_item_paths(section, "HCONS")
        )
        return (
            relations,
            hcons,
            self._allocate_hook_slot(section, "LTOP"),
            self._allocate_hook_slot(section, "INDEX"),
        )

    def _allocate_hook_slot(self, section: str, feature: str) -> int:
        names = (
            (section, feature)
            if self._find_offset(section, feature) >= 0
            else (section, "HOOK", feature)
        )
        return self._allocate_slot(names)

    def _read_relation(self, path: tuple[str, ...], is_copy: bool) -> tuple[Any, ...]:
        """Return the record of the relation at `path`, for `RelationPattern`."""
        geometry, features = self._context.settings.geometry, self._signature.feature_names
        offset = self._find_offset(*path)
        values = dict(self._unifier.list_arcs(offset))
        predicate = self._read_predicate(values.get(geometry.predicate, -1))
        constant = self._signature.get_string(
            self._unifier.get_type(values.get(geometry.constant, -1))
        )
        if path[0] == "OUTPUT":
            overwritten_paths = {names[: len(path) + 1] for names, _, _ in self._overwrites}
            values |= {
                feature: value
                for feature, value in self._read_all_variables(offset).items()
                if not is_copy or (*path, features[feature]) in overwritten_paths
            }
        slots = {
            feature: self._allocate_slot(
                (*path, features[feature]), feature not in (geometry.predicate, geometry.constant)
            )
            for feature in values
            if feature not in geometry.hidden_roles
        }
        predicate_slot = slots.pop(geometry.predicate, -1)
        constant_slot = slots.pop(geometry.constant, -1)
        roles = tuple((features[feature], slot) for feature, slot in slots.items())
        constant = constant and normalise_text(constant)
        type_id = max(self._unifier.get_type(offset), 0)
        symbol = predicate and self._context.extractor.read_predicate(offset)[1]
        return predicate, predicate_slot, constant, constant_slot, roles, is_copy, type_id, symbol

    def _read_all_variables(self, relation: int) -> dict[int, int]:
        """Return the offset of the label and of each variable that the type of `relation` has."""
        unifier, geometry = self._unifier, self._context.settings.geometry
        offsets = {geometry.label: unifier.get_value(relation, geometry.label)}
        for feature, _ in self._context.extractor.get_roles(relation):
            offset = unifier.get_value(relation, feature)
            if self._signature.subsumes(geometry.variable_type, unifier.get_type(offset)):
                offsets[feature] = offset
        return offsets

    def _read_predicate(self, offset: int) -> str | None:
        type_id = self._unifier.get_type(offset)
        geometry = self._context.settings.geometry
        if type_id in (-1, self._signature.get_introduction(geometry.predicate)[1]):
            return None
        text: str = self._signature.get_string(type_id) or self._signature.format_type(type_id)
        if not text.startswith(REGEX_PREFIX):
            return normalise_predicate(text)
        try:
            compile_regex(text[1:])
        except ValueError as cause:
            message = f"'{self._definition.name}' has an {cause}"
            raise GrammarError(message, self._definition.location) from None
        return text

    def _read_overwrites(self) -> tuple[tuple[int, dict[str, str]], ...]:
        changes: dict[int, dict[str, str]] = {}
        for path, _, value in self._overwrites:
            depth = _get_variable_depth(path)
            slot = self._allocate_slot(path[:depth])
            changes.setdefault(slot, {})[".".join(path[depth:])] = value
        return tuple((slot, values) for slot, values in changes.items() if slot >= 0)

    def _read_conditions(self) -> list[tuple[bytes, int] | None]:
        """Return the structure and strictness of each variable's slot. This clears the arena."""
        unifier = self._unifier
        strictness = {
            self._find_slot(offset): level
            for flag, level in (("SUBSUME", SUBSUMES), ("EQUAL", EQUALS))
            for offset in self._context.lists.read_items(self._find_offset("FLAGS", flag))
        }
        unifier.clear()
        conditions: list[tuple[bytes, int] | None] = []
        for slot, (_, path) in enumerate(self._slots):
            if path is None:
                conditions.append(None)
                continue
            value = unifier.store_acyclic(unifier.find_path(unifier.load(self._structure), path))
            conditions.append((value, strictness.get(slot, COMPATIBLE)))
        return conditions
