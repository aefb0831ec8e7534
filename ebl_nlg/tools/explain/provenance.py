"""Tracing a value in a derivation to the TDL definitions that state it.

The trace is a breadth-first search over (node of the derivation, path) pairs that denote one value.
A step follows a coreference tag of a definition, or crosses between a rule's slot and its daughter.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Sign
from ebl_nlg.structures.unifier import FeaturePath
from ebl_nlg.tdl.definitions import Definition
from ebl_nlg.tools.explain.constraint_index import (
    ConstraintIndex,
    ConstraintTable,
    DefinitionReference,
    build_reference,
)
from ebl_nlg.tools.explain.lenient_unification import list_slot_paths, unify_leniently

_MAX_VISITED_PATHS = 4000
_MAX_DISPLAYED_SUBTYPES = 2
_MAX_SELECTOR_DEPTH = 3


@attrs.frozen
class Origin:
    """A `definition` that states `value` at `path`, and the entry, rule or root `sign` that has it.

    `selected_by` gives a part of `sign` the type `definition`; it is None if `sign` itself has that
    type. `inherited_through` has the types between `definition` and either of those. The tags of
    the `coreferences` carry the value from there to the traced path.
    """

    value: str
    path: str
    definition: DefinitionReference
    sign: DefinitionReference
    selected_by: DefinitionReference | None = None
    inherited_through: tuple[DefinitionReference, ...] = ()
    coreferences: tuple[DefinitionReference, ...] = ()

    def __str__(self) -> str:
        text = str(self.definition)
        if subtypes := self.inherited_through[-_MAX_DISPLAYED_SUBTYPES:]:
            text += f" through {', '.join(map(str, subtypes))}"
        users = dict.fromkeys((self.selected_by, self.sign))
        return " in ".join(
            [text, *(str(user) for user in users if user not in (None, self.definition))]
        )


@attrs.define(eq=False)
class TreeNode:
    """An entry, rule or root, with its `structure` after unification with its daughters."""

    sign: Sign | Instance
    structure: bytes
    table: ConstraintTable
    daughters: dict[FeaturePath, TreeNode] = attrs.field(factory=dict)  # By slot path.
    mother: tuple[TreeNode, FeaturePath] | None = None


class _Statement(NamedTuple):
    """`definition`, applied at `prefix` of `node`, states `type_id` at `suffix`."""

    type_id: int
    definition: Definition
    node: TreeNode
    prefix: FeaturePath
    suffix: FeaturePath
    coreferences: tuple[Definition, ...]


class ValueTracer:
    """Traces values of `grammar`. The first trace reads its TDL files."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._unifier, self._signature = grammar.context.unifier, grammar.context.signature
        self._deleted_features = frozenset(grammar.context.settings.deleted_features)

    @cached_property
    def _index(self) -> ConstraintIndex:
        return ConstraintIndex(self._grammar)

    def build_tree(self, sign: Sign | Instance, daughters: Sequence[Derivation | None]) -> TreeNode:
        """Return `sign` over `daughters`, which need not unify with it. None is an empty slot."""
        node = TreeNode(sign, sign.structure, self._index.build_instance_table(sign))
        for slot_path, daughter in zip(
            list_slot_paths(sign, self._grammar), daughters, strict=False
        ):
            if daughter is None:
                continue
            child = node.daughters[slot_path] = self.build_tree(daughter.sign, daughter.daughters)
            child.mother = node, slot_path
            structure = daughter.structure or self._unifier.restrict(
                child.structure, self._grammar.context.settings.mother_restrictor
            )
            _, root = unify_leniently(self._unifier, node.structure, slot_path, structure)
            node.structure = self._unifier.store(root) or node.structure
        return node

    def find_origins(
        self, tree: TreeNode, path: FeaturePath, type_id: int, opposing_type: int | None = None
    ) -> tuple[Origin, ...]:
        """Return the origins of `type_id` at `path` of `tree`, nearest first.

        With `opposing_type`, these are the constraints that are incompatible with it. If none is so
        by itself, they are the most specific constraints, of which `type_id` is the unification.
        """
        subsumes = self._signature.subsumes
        statements = [
            statement
            for statement in self._find_statements(tree, path)
            if subsumes(statement.type_id, type_id)
        ]
        stated_types = {statement.type_id for statement in statements}
        relevant_types = {
            stated
            for stated in stated_types
            if opposing_type is not None and self._signature.compute_glb(stated, opposing_type) < 0
        } or {
            stated
            for stated in stated_types
            if not any(stated != other and subsumes(stated, other) for other in stated_types)
            and (opposing_type is None or not subsumes(stated, opposing_type))
        }
        nearest: dict[Definition, _Statement] = {}
        for statement in statements:
            if statement.type_id in relevant_types:
                nearest.setdefault(statement.definition, statement)
        return tuple(map(self._build_origin, nearest.values()))

    def _build_origin(self, statement: _Statement) -> Origin:
        signature, definition = self._signature, statement.definition
        sign, selected_by, inherited_through = statement.node.sign, None, []
        if selector := self._find_selector(statement):
            sign = self._find_owner(selector)
            selected_by = build_reference(selector.definition) if selector.suffix else None
            inherited_through = self._index.find_inheritance_chain(
                definition.name, selector.type_id
            )
        return Origin(
            signature.format_type(statement.type_id),
            ".".join(signature.feature_names[feature] for feature in statement.suffix),
            build_reference(definition),
            build_reference(sign),
            selected_by,
            tuple(inherited_through),
            tuple(dict.fromkeys(map(build_reference, statement.coreferences))),
        )

    def _find_owner(self, statement: _Statement) -> Sign | Instance:
        """Return the entry, rule or root that has the type of `statement`, or that selects it."""
        for _ in range(_MAX_SELECTOR_DEPTH):
            if (selector := self._find_selector(statement)) is None:
                break
            statement = selector
        return statement.node.sign

    def _find_selector(self, statement: _Statement) -> _Statement | None:
        """Return the statement that makes the type of `statement` apply, if it belongs to a type.

        The parent type of an entry or a rule is preferred to a constraint that requires the type.
        """
        own_definitions = self._index.get_instance_definitions(statement.node.sign)
        if any(statement.definition.location == own.location for own in own_definitions):
            return None
        defined_type = self._signature.type_ids[statement.definition.name]
        subsumes = self._signature.subsumes
        others = [
            other
            for other in self._find_statements(statement.node, statement.prefix)
            if other.definition != statement.definition
        ]
        if selectors := [other for other in others if subsumes(defined_type, other.type_id)]:
            return min(selectors, key=lambda selector: bool(selector.suffix))
        # The type is a GLB. Type IDs are in topological order, so this is its most specific part.
        parts = (other for other in others if subsumes(other.type_id, defined_type))
        return max(parts, key=lambda part: part.type_id, default=None)

    def get_type_reference(self, type_id: int) -> DefinitionReference | None:
        """Return the definition of `type_id`, or None for a string or a GLB type."""
        return self._index.get_type_reference(type_id)

    def _find_statements(self, start: TreeNode, start_path: FeaturePath) -> Iterator[_Statement]:
        """Yield each constraint on the value at `start_path`, nearest first. Clears the arena."""
        self._unifier.clear()
        offsets: dict[TreeNode, int] = {}
        routes: dict[tuple[TreeNode, FeaturePath], tuple[Definition, ...]] = {
            (start, start_path): ()
        }
        queue = deque(routes)
        while queue and len(routes) < _MAX_VISITED_PATHS:
            node, path = queue.popleft()
            route = routes[node, path]
            if node not in offsets:
                offsets[node] = self._unifier.load(node.structure)
            for neighbour in self._cross_slots(node, path):
                if neighbour not in routes:
                    routes[neighbour] = route
                    queue.appendleft(neighbour)
            for depth, table in self._find_tables(node, offsets[node], path):
                prefix, suffix = path[:depth], path[depth:]
                for type_id, definition in table.values.get(suffix, ()):
                    yield _Statement(type_id, definition, node, prefix, suffix, route)
                for end in range(depth + 1, len(path) + 1) if table.coreferences else ():
                    for other_path, definition in table.coreferences.get(path[depth:end], ()):
                        neighbour = node, prefix + other_path + path[end:]
                        if neighbour not in routes:
                            routes[neighbour] = (*route, definition)
                            queue.append(neighbour)

    def _cross_slots(
        self, node: TreeNode, path: FeaturePath
    ) -> Iterator[tuple[TreeNode, FeaturePath]]:
        """Yield the value at `path` of `node` as its mother and its daughters address it."""
        if node.mother and self._deleted_features.isdisjoint(path[:1]):
            yield node.mother[0], node.mother[1] + path
        for slot_path, daughter in node.daughters.items():
            rest = path[len(slot_path) :]
            if path[: len(slot_path)] == slot_path and self._deleted_features.isdisjoint(rest[:1]):
                yield daughter, rest

    def _find_tables(
        self, node: TreeNode, offset: int, path: FeaturePath
    ) -> Iterator[tuple[int, ConstraintTable]]:
        """Yield the constraints that apply at each proper prefix of `path`, with its length."""
        yield 0, node.table
        for depth, feature in enumerate(path):
            if offset < 0:
                return
            yield depth, self._index.get_type_table(self._unifier.get_type(offset))
            offset = self._unifier.find_path(offset, (feature,))
