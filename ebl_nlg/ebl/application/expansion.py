"""Expanding a template ahead of time: unifying its rules into one macro-rule."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypedDict

from ebl_nlg.ebl.abstraction import TypeAbstraction
from ebl_nlg.ebl.templates import Template, Tree
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry, RelationSignatures
from ebl_nlg.semantics.patterns import LABEL

TERMINAL = -1  # The step of a terminal. Any other step is a rule's label.


class TemplateRecord(TypedDict):
    """An expanded template, in values that `marshal` can store."""

    name: str
    count: int
    steps: list[int]  # The tree in postfix order.
    structure: bytes  # A list of the mother and then a slot for each terminal.
    relations: RelationSignatures  # The mother's, with class symbols for key predicates.
    keys: list[int]  # For each terminal, its key relation's index in `relations`, or -1.
    order: list[int]  # The terminal indices in unification order.
    vacuous_entries: list[tuple[str, ...]]  # For each terminal with key -1, its entries' names.
    conditions: list[tuple[int, str, bytes]]  # (index in `relations`, role, variable's structure)
    example: tuple[str, ...]  # The entry names of one valid use.


class ExpansionError(Exception):
    """A template is invalid in the current version of the grammar."""


class TemplateExpander:
    """Builds the records that `macros.Macro` reads."""

    def __init__(self, grammar: Grammar, abstraction: TypeAbstraction) -> None:
        self._grammar = grammar
        self._abstraction = abstraction
        self._unifier = grammar.context.unifier
        self._reader = grammar.reader

    def expand(self, template: Template) -> list[TemplateRecord]:
        """Return a record of `template` for each shape of its uses, the most frequent first.

        Uses differ in shape if their entries differ in a relation that is not the key relation.
        Raise `ExpansionError` if the tree fails with the entries of every use.
        """
        steps = list(self._linearise_tree(template.tree))
        use_counts = Counter(use.entries for use in template.uses)
        examples = [names for names, _ in use_counts.most_common()]
        records: dict[tuple[object, ...], TemplateRecord] = {}
        for example in examples:
            try:
                shape = tuple(map(self._describe_shape, example))
                if shape not in records:
                    records[shape] = self._expand_with_entries(template, steps, example, examples)
            except ExpansionError:
                if not records and example is examples[-1]:
                    raise
        return list(records.values())

    def _describe_shape(self, entry_name: str) -> tuple[object, ...]:
        """Return an entry's class, and its relations without the key relation's predicate."""
        entry = self._get_entry(entry_name)
        key = self._abstraction.get_key_relation(entry)
        relations = [
            signature[2] if index == key else signature
            for index, signature in enumerate(entry.relations)
        ]
        return (self._abstraction.get_symbol(entry), *relations) if relations else ()

    def _linearise_tree(self, tree: Tree) -> Iterator[int]:
        """Yield the steps of `tree` in postfix order."""
        if isinstance(tree, str):
            yield TERMINAL
            return
        rule = self._grammar.rules_by_name.get(str(tree[0]))
        if rule is None or rule.name in self._grammar.blocked_rules:
            raise ExpansionError(f"the rule '{tree[0]}' is {'blocked' if rule else 'undefined'}")
        if rule.arity != len(tree) - 1:
            raise ExpansionError(f"the rule '{rule.name}' now has {rule.arity} daughter(s)")
        for daughter in tree[1:]:
            yield from self._linearise_tree(daughter)
        yield rule.label

    def _get_entry(self, name: str) -> Entry:
        entry = self._grammar.lexicon.find_entry(name)
        if entry is None:
            raise ExpansionError(f"the entry '{name}' is undefined")
        return entry

    def _expand_with_entries(
        self,
        template: Template,
        steps: list[int],
        example: tuple[str, ...],
        examples: list[tuple[str, ...]],
    ) -> TemplateRecord:
        entries = [self._get_entry(name) for name in example]
        abstraction = self._abstraction
        symbols = [abstraction.get_symbol(entry) for entry in entries]
        key_relations = [abstraction.get_key_relation(entry) for entry in entries]
        slot_types = [abstraction.get_slot_type(entry) for entry in entries]
        structure = self.build_macro_rule(steps)
        root, slots = self._fill_slots(structure, [entry.structure for entry in entries])
        signatures = list(self._reader.read_relation_signatures(root, False))
        keys = self._find_key_indices(root, slots, key_relations)
        for slot, key in enumerate(keys):
            if key >= 0:
                signatures[key] = (symbols[slot], None, signatures[key][2])
        order = self._sort_head_first(root, slots, keys)
        conditions = self._extract_conditions(structure, slot_types, len(signatures))
        vacuous_entries = [
            tuple(dict.fromkeys(names[slot] for names in examples)) if key < 0 else ()
            for slot, key in enumerate(keys)
        ]
        return TemplateRecord(
            name=template.name,
            count=template.count,
            steps=steps,
            structure=structure,
            relations=tuple(signatures),
            keys=keys,
            order=order,
            vacuous_entries=vacuous_entries,
            conditions=conditions,
            example=example,
        )

    def build_macro_rule(self, steps: Sequence[int]) -> bytes:
        """Return a structure that lists the mother of the tree `steps`, then its terminals."""
        unifier, deleted_features = self._unifier, self._grammar.context.settings.deleted_features
        unifier.clear()
        stack, slots = [], []
        for step in steps:
            if step == TERMINAL:
                slots.append(unifier.create_atom(0))
                stack.append(slots[-1])
                continue
            rule = self._grammar.rules[step]
            root = unifier.load(rule.structure)
            for daughter_index in reversed(range(rule.arity)):
                if not unifier.unify(self._reader.get_daughter(root, daughter_index), stack.pop()):
                    raise ExpansionError(
                        f"the rule '{rule.name}' rejects daughter {daughter_index + 1}"
                    )
            stack.append(unifier.remove_features(root, deleted_features))
        # The mother is a list item, so that a rule's own daughter list cannot clash with the slots.
        macro = unifier.create_atom(0)
        for position, part in zip(
            self._get_list_items(macro, 1 + len(slots)), stack + slots, strict=True
        ):
            unifier.unify(position, part)
        structure: bytes | None = unifier.store(macro)
        if structure is None:
            raise ExpansionError("the template's rules build a cyclic structure")
        return structure

    def build_mother(self, steps: Sequence[int], entries: Sequence[str]) -> bytes | None:
        """Return the structure of the tree `steps` over `entries`, or None if that fails."""
        try:
            terminals = [self._get_entry(name).structure for name in entries]
            root, _ = self._fill_slots(self.build_macro_rule(steps), terminals)
        except ExpansionError:
            return None
        structure: bytes | None = self._unifier.store(root)
        return structure

    def _get_list_items(self, macro: int, item_count: int) -> list[int]:
        lists, positions = self._grammar.context.lists, []
        for _ in range(item_count):
            positions.append(self._unifier.get_value(macro, lists.first_feature))
            macro = self._unifier.get_value(macro, lists.rest_feature)
        return positions

    def _fill_slots(self, macro: bytes, terminals: Sequence[bytes | int]) -> tuple[int, list[int]]:
        """Unify `terminals`, structures or types, into `macro`. Return the mother and slots."""
        unifier = self._unifier
        unifier.clear()
        root, *slots = self._get_list_items(unifier.load(macro), 1 + len(terminals))
        for terminal_number, (slot, terminal) in enumerate(zip(slots, terminals, strict=True), 1):
            value = (
                unifier.create_atom(terminal)
                if isinstance(terminal, int)
                else unifier.load(terminal)
            )
            if not unifier.unify(slot, value):
                raise ExpansionError(
                    f"terminal {terminal_number} does not unify with its slot in the template"
                )
        return root, slots

    def _find_key_indices(self, root: int, slots: list[int], key_relations: list[int]) -> list[int]:
        """Return the index of each slot's key relation among those of `root`, or -1 if none."""
        get_node_id, find_relations = self._unifier.get_node_id, self._reader.find_relations
        key_positions = [
            find_relations(slot, False)[key : key + 1]
            for slot, key in zip(slots, key_relations, strict=True)
        ]
        indices_by_node = {
            get_node_id(position): index
            for index, position in enumerate(find_relations(root, False))
        }
        if any(
            positions and get_node_id(positions[0]) not in indices_by_node
            for positions in key_positions
        ):
            raise ExpansionError("the template's mother lacks the key relation of a terminal")
        return [
            indices_by_node[get_node_id(positions[0])] if positions else -1
            for positions in key_positions
        ]

    def _sort_head_first(self, root: int, slots: list[int], keys: list[int]) -> list[int]:
        """Return the terminal indices, starting with those that share the mother's index.

        These heads select the other terminals, so unification fails earliest in this order.
        """
        unifier, geometry = self._unifier, self._grammar.context.settings.geometry
        path = (*geometry.semantics, *(geometry.index or ()))
        mother, *indices = (unifier.find_path(position, path) for position in (root, *slots))
        is_head = [unifier.get_node_id(index) == unifier.get_node_id(mother) for index in indices]
        return sorted(range(len(slots)), key=lambda slot: (not is_head[slot], keys[slot] < 0))

    def _extract_conditions(
        self, macro: bytes, slot_types: list[int], relation_count: int
    ) -> list[tuple[int, str, bytes]]:
        """Return the constraints on variables that hold for all entries of `slot_types`."""
        unifier = self._unifier
        sign = unifier.store_acyclic(self._fill_slots(macro, slot_types)[0])
        relations = self._reader.find_relations(unifier.load(sign), False)
        get_roles = self._grammar.context.extractor.get_roles
        arguments_by_node = {
            unifier.get_node_id(unifier.get_value(relation, feature)): (
                relation_index,
                role,
                feature,
            )
            for relation_index, relation in reversed(list(enumerate(relations)))
            for feature, role in get_roles(relation)
            if role != LABEL and len(unifier.list_arcs(unifier.get_value(relation, feature))) > 1
        }
        conditions = []
        for relation_index, role, feature in (
            arguments_by_node.values() if len(relations) == relation_count else ()
        ):
            unifier.clear()
            relation = self._reader.find_relations(unifier.load(sign), False)[relation_index]
            conditions.append(
                (relation_index, role, unifier.store_acyclic(unifier.get_value(relation, feature)))
            )
        return conditions
