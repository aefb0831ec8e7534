# cython: boundscheck=False, infer_types=True
"""Rewriting a lattice of feature structures with an ordered list of rules.

After Adolphs et al. (2008, "Some Fine Points of Hybrid Natural Language Parsing"). Each rule is
applied repeatedly while it matches: its input items are removed, its context items are preserved
and its output items are added.
"""

from typing import TYPE_CHECKING, Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.limits import ResourceLimiter
from cython.cimports.ebl_nlg.chart_mapping.lattice import (
    FIRST_VERTEX,
    Lattice,
    LatticeItem,
    Token,
    make_item,
)
from cython.cimports.ebl_nlg.chart_mapping.mapper import MATCH, MISMATCH, POINT_LIMIT, UNTESTED
from cython.cimports.ebl_nlg.structures.cells import NOTHING

from ebl_nlg.chart_mapping.rules import Capture, MappingRule, read_rules
from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.structures.unifier import FeaturePath

Items: TypeAlias = list[LatticeItem]
Outputs: TypeAlias = tuple[Token, ...]
TemplateParts: TypeAlias = tuple[str | Capture, ...]

_MAX_APPLICATIONS_PER_ITEM = cython.declare(cython.int, 200)


class Slot:
    """One argument of a rule, with the positional conditions that are decidable once it matches."""

    def __init__(self, slot_id: int, rule: MappingRule, index: int) -> None:
        self.slot_id = slot_id
        self.structure = rule.arguments[index].structure
        self.patterns = [
            (pattern.path, pattern.compiled.search) for pattern in rule.arguments[index].patterns
        ]
        argument_count = len(rule.arguments)
        self.path = rule.arguments[index].path
        self.conditions = b""
        for condition in rule.positions.conditions:
            arguments = [point // 2 for point in condition[:2] if point < 2 * argument_count]
            if max(arguments, default=0) == index:
                self.conditions += bytes(condition)


class CompiledMappingRule:
    """A `MappingRule` with C-typed fields for matching."""

    def __init__(self, rule: MappingRule, first_slot: int, jump_index: int) -> None:
        if 2 * len(rule.arguments) + 2 + rule.positions.new_vertex_count > POINT_LIMIT:
            raise GrammarError(
                f"the rule '{rule.name}' has too many items: their start and end points "
                f"exceed the limit of {POINT_LIMIT}",
                rule.location,
            )
        self.rule, self.structure = rule, rule.structure
        self.output_paths, self.templates = rule.outputs, rule.templates
        self.slots = [Slot(first_slot + index, rule, index) for index in range(len(rule.arguments))]
        self.input_count = rule.input_count
        self.output_points = rule.positions.outputs
        self.new_vertex_count = rule.positions.new_vertex_count
        self.jump_index = jump_index
        self.output_cache: dict[Outputs, Outputs | None] = {}


class LatticeMapper:
    """Applies the rules with one `status`. A token must not be passed to two mappers.

    With `uses_cache`, each rule's outputs are cached by its matched tokens; `cache_size` counts
    these entries.
    """

    if TYPE_CHECKING:
        slot_count: int
        points: list[int]

    def __init__(self, grammar: Grammar, status: str, uses_cache: bool = False) -> None:
        self.unifier = grammar.context.unifier
        self.signature = self.unifier.signature
        self.uses_cache = uses_cache
        rules = read_rules(grammar, status)
        rule_indices = {rule.name: index for index, rule in enumerate(rules)}
        self.compiled_rules: list[CompiledMappingRule] = []
        self.cache_size = 0
        for rule in rules:
            self.compiled_rules.append(
                CompiledMappingRule(
                    rule, self.slot_count, rule_indices.get(rule.jump or "", NOTHING)
                )
            )
            self.slot_count += len(rule.arguments)
        self.matched_items: list[Any] = [None] * POINT_LIMIT

    def rewrite(self, lattice: Lattice, limiter: ResourceLimiter | None = None) -> Lattice:
        """Rewrite `lattice` in place, stopping if `limiter` is exhausted. Clears the arena."""
        self.lattice, self.limiter = lattice, limiter
        self.exhausted_matches: set[tuple[object, ...]] | None = None
        remaining_applications: cython.long = _MAX_APPLICATIONS_PER_ITEM * (1 + len(lattice.items))
        rule_index: cython.int = 0
        while rule_index < len(self.compiled_rules):
            compiled_rule: CompiledMappingRule = self.compiled_rules[rule_index]
            if not (
                self._has_candidates(compiled_rule) and self._match_and_apply(compiled_rule, 0)
            ):
                rule_index += 1
                continue
            remaining_applications -= 1
            if remaining_applications < 0:
                message = (
                    f"the rule '{compiled_rule.rule.name}' rewrites its own output and exceeded "
                    f"the limit of {_MAX_APPLICATIONS_PER_ITEM} applications per item"
                )
                raise GrammarError(message, compiled_rule.rule.location)
            if compiled_rule.jump_index != NOTHING:
                rule_index = compiled_rule.jump_index
        return lattice

    # Matching

    def _has_candidates(self, compiled_rule: CompiledMappingRule) -> cython.bint:
        """Return True if each slot after the first matches some item. This is a cheap filter."""
        slot_index: cython.int
        item: LatticeItem
        for slot_index in range(1, len(compiled_rule.slots)):
            for item in self.lattice.items:
                if self._matches_slot(compiled_rule.slots[slot_index], item.token):
                    break
            else:
                return False
        return True

    def _match_and_apply(
        self, compiled_rule: CompiledMappingRule, filled_count: cython.int
    ) -> cython.bint:
        """Match the slots from `filled_count` on, and apply the first match that has an effect."""
        slot_count: cython.int = len(compiled_rule.slots)
        if self.limiter is not None and self.limiter.check_limits():
            return False
        if filled_count == slot_count:
            return self._apply_match(compiled_rule)
        self.points[2 * slot_count], self.points[2 * slot_count + 1] = (
            FIRST_VERTEX,
            self.lattice.last_vertex,
        )
        slot: Slot = compiled_rule.slots[filled_count]
        item: LatticeItem
        slot_index: cython.int
        for item in self.lattice.items:
            self.points[2 * filled_count], self.points[2 * filled_count + 1] = item.start, item.end
            if not self._satisfies_positions(slot) or not self._matches_slot(slot, item.token):
                continue
            for slot_index in range(filled_count):
                if self.matched_items[slot_index] is item:
                    break
            else:
                self.matched_items[filled_count] = item
                if self._match_and_apply(compiled_rule, filled_count + 1):
                    return True
        return False

    def _satisfies_positions(self, slot: Slot) -> cython.bint:
        fields: cython.p_uchar = slot.conditions
        index: cython.int
        for index in range(0, len(slot.conditions), 3):
            start, end = self.points[fields[index]], self.points[fields[index + 1]]
            allows_gap: cython.bint = fields[index + 2] != 0
            if start != end and not (allows_gap and self.lattice.has_path(start, end)):
                return False
        return True

    def _matches_slot(self, slot: Slot, token: Token) -> cython.bint:
        if token.slot_matches is None:
            token.slot_matches, token.strings_by_path = bytearray(self.slot_count), {}
        match: cython.p_char = cython.cast(cython.p_char, token.slot_matches) + slot.slot_id
        if match[0] == UNTESTED:
            match[0] = MATCH if self._test_slot(slot, token) else MISMATCH
        is_match: cython.bint = match[0] == MATCH
        return is_match

    def _test_slot(self, slot: Slot, token: Token) -> cython.bint:
        for path, search in slot.patterns:
            text = self._get_string(token, path)
            if text is None or search(text, self.limiter) is None:
                return False
        unifier = self.unifier
        unifier.clear()
        return unifier.unify(
            unifier.load(slot.structure), unifier.load(token.get_structure(self.signature))
        )

    def _get_string(self, token: Token, path: FeaturePath) -> object:
        """Return the string at `path` of `token`, or None if the value is not a string."""
        text = token.strings_by_path.get(path, token)
        if text is token:
            self.unifier.clear()
            position = self.unifier.find_path(
                self.unifier.load(token.get_structure(self.signature)), path
            )
            text = token.strings_by_path[path] = self.signature.get_string(
                self.unifier.get_type(position)
            )
        return text

    # Rule application

    def _apply_match(self, compiled_rule: CompiledMappingRule) -> cython.bint:
        """Apply `compiled_rule` to `matched_items`. Return True if the lattice changed."""
        items = self.matched_items[: len(compiled_rule.slots)]
        if self.exhausted_matches and (compiled_rule, *items) in self.exhausted_matches:
            return False
        tokens = tuple([cython.cast(LatticeItem, item).token for item in items])
        outputs: Any = compiled_rule.output_cache.get(tokens, compiled_rule)
        if outputs is compiled_rule:
            outputs = self._build_outputs(compiled_rule, tokens)
            if self.uses_cache:
                compiled_rule.output_cache[tokens] = outputs
                self.cache_size += 1
        inputs = items[: compiled_rule.input_count]
        has_changed: cython.bint = outputs is not None and self._replace_items(
            compiled_rule, inputs, outputs
        )
        if not has_changed or not inputs:  # No item was consumed, so this match would repeat.
            self.exhausted_matches = self.exhausted_matches or set()
            self.exhausted_matches.add((compiled_rule, *items))
        return has_changed

    def _build_outputs(self, compiled_rule: CompiledMappingRule, tokens: Outputs) -> Outputs | None:
        """Return the outputs of the rule for `tokens`, or None if they do not unify jointly."""
        unifier, signature = self.unifier, self.signature
        texts = [self._expand_template(parts, tokens) for _, parts in compiled_rule.templates]
        unifier.clear()
        root = unifier.load(compiled_rule.structure)
        for index in range(len(tokens)):
            token: Token = tokens[index]
            position = unifier.create_path(root, cython.cast(Slot, compiled_rule.slots[index]).path)
            if not unifier.unify(position, unifier.load(token.get_structure(signature))):
                return None
        for index in range(len(texts)):
            position = unifier.create_path(root, compiled_rule.templates[index][0])
            if not unifier.narrow(position, signature.intern_temporary_string(texts[index])):
                return None
        paths = compiled_rule.output_paths
        # Storing an output clears the arena, so several need a copy of the instantiated rule.
        instantiated_rule = unifier.store(root) if len(paths) > 1 else b""
        if instantiated_rule is None:
            return None
        outputs = []
        for path in paths:
            root = unifier.load(instantiated_rule) if instantiated_rule else root
            structure = unifier.store(unifier.create_path(root, path))
            if structure is None:
                return None
            token = Token(structure)
            outputs.append(token.persist_strings(signature) if self.uses_cache else token)
        return tuple(outputs)

    def _expand_template(self, parts: TemplateParts, tokens: Outputs) -> str:
        fragments = []
        for part in parts:
            if not isinstance(part, str):
                argument_index, (path, pattern), group_index, convert_case = part
                match = pattern.search(self._get_string(tokens[argument_index], path), self.limiter)
                group = match[group_index] if group_index <= pattern.groups else None
                part = convert_case(group or "")
            fragments.append(part)
        return "".join(fragments)

    def _replace_items(
        self, compiled_rule: CompiledMappingRule, inputs: Items, outputs: Outputs
    ) -> cython.bint:
        """Add `outputs` and remove `inputs`. Return True if the lattice changed.

        An item that is equivalent to an output is preserved, even if it is an input. Rules that set
        default values match their own output, and terminate only because of this.
        """
        items, self.lattice.reachable_rows = self.lattice.items, None
        index: cython.int
        for index in range(compiled_rule.new_vertex_count):
            self.points[2 * len(compiled_rule.slots) + 2 + index] = self.lattice.add_vertex()
        anchor_index: cython.int = items.index(self.matched_items[0])
        added_count: cython.int = 0
        start: cython.int
        end: cython.int
        for index in range(len(outputs)):
            start, end = compiled_rule.output_points[index]
            item = make_item(outputs[index], self.points[start], self.points[end])
            equivalent_item = self._find_equivalent_item(item)
            if equivalent_item is None:
                added_count += 1
                items.insert(anchor_index + added_count, item)
            elif equivalent_item in inputs:
                inputs.remove(equivalent_item)
        for item in inputs:
            items.remove(item)
        return added_count > 0 or len(inputs) > 0

    def _find_equivalent_item(self, item: LatticeItem) -> LatticeItem | None:
        """Return a lattice item with the span of `item` and an equivalent structure, or None."""
        existing_item: LatticeItem
        for existing_item in self.lattice.items:
            if existing_item.start == item.start and existing_item.end == item.end:
                existing_token, new_token = existing_item.token, item.token
                if existing_token.strings == new_token.strings and (
                    existing_token.structure == new_token.structure
                    or (
                        self.unifier.subsumes(new_token.structure, existing_token.structure)
                        and self.unifier.subsumes(existing_token.structure, new_token.structure)
                    )
                ):
                    return existing_item
        return None
