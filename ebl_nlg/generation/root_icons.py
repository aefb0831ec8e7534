"""Lookahead on ICONS types that no root allows, such as a focus where the roots forbid one.

The chart ignores ICONS, so it would detect these only by unpacking every derivation. An input
that has one is rejected immediately, and the rules that add one are excluded from the search.

Soundness. Unification only narrows an item's type, so an item that no root allows at any list index
stays disallowed. A rule that adds one is pruned only if the item must reach the root: in the
transitive closure of the rule filter, each daughter that the rule's mother can be inside either
passes all its ICONS items to its own mother, or does not unify with a non-empty ICONS list.
"""

import functools

from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.semantics.mrs import Mrs

_MAX_LIST_LENGTH = 64  # A root whose list constraint does not repeat by then allows any type.


class RootIconsFilter:
    def __init__(self, grammar: Grammar, roots: list[Instance]) -> None:
        self._grammar = grammar
        self._unifier, self._lists = grammar.context.unifier, grammar.context.lists
        self._roots = roots
        self._null_type = grammar.context.null_type
        self._is_allowed = functools.lru_cache(self._is_allowed_by_any_root)
        geometry = grammar.context.settings.geometry
        path = () if geometry.icons is None else (*geometry.semantics, *geometry.icons)
        self._path = self._lists.get_wrapper_path(path)

    def describe_violation(self, mrs: Mrs) -> str | None:
        """Return a message for the first ICONS item of `mrs` that no root allows, or None."""
        for link in mrs.icons:
            if not self._is_allowed(link[1]):
                names = " or ".join(root.name for root in self._roots)
                return f"the root {names} does not allow the ICONS {' '.join(link)}; try --roots"
        return None

    @functools.cached_property
    def excluded_rules(self) -> set[Rule]:
        """The phrasal rules that add a disallowed ICONS item which no rule above them can drop."""
        if not self._path or any(map(self._is_unconstrained, self._roots)):
            return set()
        blocked = self._grammar.blocked_rules
        rules = [
            rule for rule in self._grammar.rules if not rule.is_lexical and rule.name not in blocked
        ]
        unsafe_slots, passing_slots = 0, dict.fromkeys(rules, 0)
        for rule in rules:
            for index in range(rule.arity):
                passes_items = self._passes_items(rule, index)
                if passes_items:
                    passing_slots[rule] |= 1 << rule.first_slot + index
                elif passes_items is not None:
                    unsafe_slots |= 1 << rule.first_slot + index
        safe = {rule: int.from_bytes(rule.fillable_slots, "little") for rule in rules}
        while unsafe := [
            rule for rule, fillable_slots in safe.items() if fillable_slots & unsafe_slots
        ]:
            for rule in unsafe:
                unsafe_slots |= passing_slots[rule]
                del safe[rule]
        return {rule for rule in safe if not all(map(self._is_allowed, self._get_item_types(rule)))}

    def _is_unconstrained(self, root: Instance) -> bool:
        unifier = self._unifier
        unifier.clear()
        root_list, default_list = map(
            self._get_icons_list, (unifier.load(root.structure), unifier.create_atom(0))
        )
        return bool(unifier.get_type(root_list) == unifier.get_type(default_list))

    def _passes_items(self, rule: Rule, index: int) -> bool | None:
        """Return whether the mother has all ICONS items of daughter `index`; None if it has none.

        One item more than the rule spells out represents the rest of a list of any length.
        """
        explicit_count = len(
            self._lists.read_items(self._get_icons_list(self._load_rule(rule)[1][index]))
        )
        results = [self._test_items(rule, index, count) for count in range(1, explicit_count + 2)]
        return None if all(result is None for result in results) else False not in results

    def _test_items(self, rule: Rule, index: int, count: int) -> bool | None:
        """As `_passes_items`, for a daughter with exactly `count` items."""
        mother, daughters = self._load_rule(rule)
        items = self._close_list(daughters[index], count)
        if items is None:
            return None
        if not self._close_lists(daughters[:index] + daughters[index + 1 :]):
            return False
        get_node_id = self._unifier.get_node_id
        return set(map(get_node_id, items)) <= set(map(get_node_id, self._get_items(mother)))

    def _get_item_types(self, rule: Rule) -> list[str]:
        """Return the types of the ICONS items that the mother of `rule` always has."""
        unifier = self._unifier
        mother, daughters = self._load_rule(rule)
        if not self._close_lists(daughters):
            return []
        return [
            unifier.signature.format_type(unifier.get_type(item))
            for item in self._get_items(mother)
        ]

    def _load_rule(self, rule: Rule) -> tuple[int, list[int]]:
        """Return the positions of the mother and the daughters of `rule` in a cleared arena."""
        self._unifier.clear()
        mother = self._unifier.load(rule.structure)
        return mother, [
            self._grammar.reader.get_daughter(mother, index) for index in range(rule.arity)
        ]

    def _get_items(self, sign: int) -> list[int]:
        items: list[int] = self._lists.read_wrapped_items(self._unifier.find_path(sign, self._path))
        return items

    def _close_lists(self, signs: list[int]) -> bool:
        """End each sign's list after its explicit items, which makes the mother's list readable."""
        return all(self._close_list(sign, len(self._get_items(sign))) is not None for sign in signs)

    def _close_list(self, sign: int, count: int) -> list[int] | None:
        """Give `sign` exactly `count` ICONS items and return their positions; None on failure."""
        unifier, lists = self._unifier, self._lists
        tail, items = self._get_icons_list(sign), []
        last = unifier.find_path(sign, (*self._path, lists.last_feature))
        for _ in range(count):
            if unifier.get_node_id(tail) == unifier.get_node_id(last):
                return None
            items.append(unifier.get_value(tail, lists.first_feature))
            tail = unifier.get_value(tail, lists.rest_feature)
        end = last if last >= 0 else unifier.create_atom(self._null_type)
        return items if unifier.unify(tail, end) else None

    def _get_icons_list(self, sign: int) -> int:
        icons: int = self._unifier.create_path(sign, self._path)
        inner: int = self._unifier.find_path(icons, (self._lists.list_feature,))
        return inner if inner >= 0 else icons

    def _is_allowed_by_any_root(self, name: str) -> bool:
        type = self._unifier.signature.type_ids.get(name)
        if type is None or not self._path:
            return True
        return any(self._allows_type(root, type) for root in self._roots)

    def _allows_type(self, root: Instance, type: int) -> bool:
        """Return True unless `root` excludes `type` at every index of its ICONS list."""
        unifier, lists = self._unifier, self._lists
        unifier.clear()
        tail, visited = unifier.store(self._get_icons_list(unifier.load(root.structure))), set()
        while tail is not None and tail not in visited:
            visited.add(tail)
            item = unifier.get_value(unifier.load(tail), lists.first_feature)
            if unifier.narrow(item, type) or len(visited) > _MAX_LIST_LENGTH:
                return True
            unifier.clear()
            tail = unifier.store(unifier.get_value(unifier.load(tail), lists.rest_feature))
        return False
