"""Reading a chart-mapping rule from its feature structure."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
lazy import logging

from ebl_nlg.chart_mapping.positions import Positions, read_positions
from ebl_nlg.errors import GrammarError, Location
from ebl_nlg.grammar.builder import REGEX_MARK
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.structures.unifier import FeaturePath
from ebl_nlg.text.letters import to_lower_case, to_upper_case
lazy from ebl_nlg.chart_mapping.lattice import replace_types
lazy from ebl_nlg.text.timed_regex import TimedRegex

_REFERENCE = re.compile(r"\$\{(?:(lc|uc)\()?([ICic]\d+):([^:{}]+):(\d+)\)?\}")
_CASE_CONVERTERS: dict[str | None, Callable[[str], str]] = {
    None: str,
    "lc": to_lower_case,
    "uc": to_upper_case,
}


class Pattern(NamedTuple):
    """A regular expression for the string at a path of a token."""

    path: FeaturePath
    compiled: Any


class Argument(NamedTuple):
    """An input or a context of a rule. `structure` is its constraint on a single token."""

    path: FeaturePath
    structure: bytes
    patterns: tuple[Pattern, ...]


class Capture(NamedTuple):
    """A reference to a group of one of an argument's patterns, with a case conversion."""

    argument_index: int
    pattern: Pattern
    group: int
    convert_case: Callable[[str], str]


class MappingRule(NamedTuple):
    """A chart-mapping rule. It consumes the first `input_count` of its `arguments`.

    In `structure`, patterns and templates are replaced with the string type.
    """

    name: str
    location: Location
    structure: bytes
    arguments: tuple[Argument, ...]
    input_count: int
    outputs: tuple[FeaturePath, ...]
    templates: tuple[tuple[FeaturePath, tuple[str | Capture, ...]], ...]
    positions: Positions
    jump: str | None


def read_rules(grammar: Grammar, status: str) -> list[MappingRule]:
    """Return the valid rules of one status, in order. Log a warning for each invalid one, once."""
    rules, errors = partition_rules(grammar, status)
    for message in (f"{error}; the rule is ignored" for error in errors):
        if message not in grammar.warnings:
            grammar.warnings.append(message)
            logging.getLogger(__name__).warning(message)
    return rules


def partition_rules(grammar: Grammar, status: str) -> tuple[list[MappingRule], list[GrammarError]]:
    """Return the valid rules of one status, in order, and an error for each invalid one."""
    instances = grammar.instances.get(status, {})
    rules: dict[str, MappingRule] = {}
    errors = []
    for name, instance in instances.items():
        try:
            rule = _RuleReader(grammar, instance).read_rule()
            if rule.jump is not None and rule.jump not in instances:
                raise ValueError(f"the jump target '{rule.jump}' is not a {status}")
            rules[name] = rule
        except ValueError as error:
            errors.append(GrammarError(f"cannot use the rule '{name}': {error}", instance.location))
    for name, rule in rules.items():
        if rule.jump is not None and rule.jump not in rules:  # Jump to the next valid rule.
            names = list(instances)
            targets = (target for target in names[names.index(rule.jump) :] if target in rules)
            rules[name] = rule._replace(jump=next(targets, None))
    return list(rules.values()), errors


class _RuleReader:
    def __init__(self, grammar: Grammar, instance: Instance) -> None:
        self.config, self.lists = grammar.config, grammar.context.lists
        self.unifier, self.signature = grammar.context.unifier, grammar.context.signature
        self.instance = instance

    def read_rule(self) -> MappingRule:
        inputs, contexts, outputs = map(self._read_item_paths, ("input", "context", "output"))
        matched = inputs | contexts
        if not matched:
            raise ValueError("the input and context lists are both empty")
        placeholders = [
            text for _, text in self._iterate_strings(()) if _is_pattern_or_template(text)
        ]
        replacements = {
            self.signature.intern_string(text): self.signature.string_type for text in placeholders
        }
        structure = replace_types(self.instance.structure, replacements)
        arguments = {name: self._read_argument(structure, path) for name, path in matched.items()}
        templates = [
            ((*output, *path), tuple(self._parse_template(text, arguments)))
            for output in outputs.values()
            for path, text in self._iterate_strings(output)
            if _REFERENCE.search(text)
        ]
        return MappingRule(
            self.instance.name,
            self.instance.location,
            structure,
            tuple(arguments.values()),
            len(inputs),
            tuple(outputs.values()),
            tuple(templates),
            read_positions(self._read_string("position"), [*matched], [*outputs]),
            self._read_string("jump").lower() or None,
        )

    def _resolve_path(self, component: str) -> FeaturePath | None:
        names = self.config.get_feature_path(
            f"lattice-mapping-{component}-path", f"+{component.upper()}"
        )
        return self.signature.resolve_path(names)

    def _find_position(self, path: FeaturePath | None) -> int:
        self.unifier.clear()
        return self.unifier.find_path(self.unifier.load(self.instance.structure), path)

    def _read_string(self, component: str) -> str:
        return (
            self.signature.get_string(
                self.unifier.get_type(self._find_position(self._resolve_path(component)))
            )
            or ""
        )

    def _read_item_paths(self, component: str) -> dict[str, FeaturePath]:
        """Return the path of each item in the list `component`, by item name (such as I1)."""
        path, lists = self._resolve_path(component), self.lists
        return {
            f"{component[0].upper()}{index + 1}": (
                *(path or ()),
                *[lists.rest_feature] * index,
                lists.first_feature,
            )
            for index in range(len(lists.read_items(self._find_position(path))))
        }

    def _iterate_strings(self, path: FeaturePath) -> Iterator[tuple[FeaturePath, str]]:
        """Yield (subpath, text) for each subpath of `path` that leads to a string."""
        queue: list[tuple[FeaturePath, int]] = [((), self._find_position(path))]
        for subpath, position in queue:
            text = self.signature.get_string(self.unifier.get_type(position))
            if text is not None:
                yield subpath, text
            else:
                queue += [
                    ((*subpath, feature), value)
                    for feature, value in self.unifier.list_arcs(position)
                ]

    def _read_argument(self, structure: bytes, path: FeaturePath) -> Argument:
        patterns = [
            Pattern(subpath, TimedRegex(text.removeprefix(REGEX_MARK)))
            for subpath, text in self._iterate_strings(path)
            if text.startswith(REGEX_MARK)
        ]
        self.unifier.clear()
        argument_structure = self.unifier.store_acyclic(
            self.unifier.create_path(self.unifier.load(structure), path)
        )
        return Argument(path, argument_structure, tuple(patterns))

    def _parse_template(self, text: str, arguments: dict[str, Argument]) -> Iterator[str | Capture]:
        """Yield the literal fragments of `text` and a `Capture` for each reference in it."""
        offset = 0
        for match in _REFERENCE.finditer(text):
            case_function, name, features, group = match.groups()
            path = self.signature.resolve_path(features.upper().split("."))
            patterns: Sequence[Pattern] = ()
            if name.upper() in arguments:
                patterns = [
                    pattern for pattern in arguments[name.upper()].patterns if pattern.path == path
                ]
            if not patterns:
                raise ValueError(f"{match[0]} names no regular expression of the rule")
            yield text[offset : match.start()]
            yield Capture(
                [*arguments].index(name.upper()),
                patterns[0],
                int(group),
                _CASE_CONVERTERS[case_function],
            )
            offset = match.end()
        yield text[offset:]


def _is_pattern_or_template(text: str) -> bool:
    return text.startswith(REGEX_MARK) or _REFERENCE.search(text) is not None
