"""The hierarchies that MRSs are compared in: the SEM-I's if there is one, else the grammar's."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

from ebl_nlg.errors import GrammarError, Location
from ebl_nlg.files import make_absolute
from ebl_nlg.lazy_patterns import compile_lazily
from ebl_nlg.semantics.mrs import (
    Predication,
    normalise_predicate,
    strip_symbol,
)
from ebl_nlg.structures.signature import Signature

type Parents = dict[str, tuple[str, ...]]

_MAX_CACHED_TYPES = 20_000
_SECTIONS = ("variables", "properties", "roles", "predicates")
_DEFAULT_SORTS = frozendict(i=("u",), p=("u",), h=("p",), e=("i",), x=("i", "p"))
_COMMENT = compile_lazily(r";.*")
# A keyword with a space before its colon could also start an entry, which ends in a dot.
_STATEMENT = compile_lazily(
    rf"""
    (?P<section>{"|".join(_SECTIONS)}) (?: :(?!\S) | \s*:[^\S\n]*$ )
    | include (?: : | \s*:(?!.*\.[^\S\n]*$) ) (?P<include>.*)
    | (?P<name>\S+?) (?: \s*<\s* (?P<parents>[^\s&]+? (?:\s*&\s*[^\s&]+?)*) )?
      (?: \s*\.(?!\S) | (?:\s+:|:(?!\S)) (?: [^<:]*?\.(?!\S) | .* ) )
    | \S
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def read_semantic_interface(path: Path, read_text: Callable[[Path], str]) -> dict[str, Parents]:
    """Return the parents of each name, by section, in the SEM-I at `path` and its includes.

    A definition that has parents replaces the parents of any earlier one (SemiRfc).
    """
    sections: dict[str, Parents] = {name: {} for name in _SECTIONS}
    section = None
    for file, statement in _read_statements(path, read_text, {path.resolve()}):
        if statement["section"]:
            section = statement["section"].lower()
        elif statement["name"] and section:
            _add_entry(sections[section], statement, section == "predicates")
        else:
            message = "expected a section name, 'include:' or an entry that ends in a dot"
            raise GrammarError(message, _locate_statement(file, statement))
    return sections


def _read_statements(
    file: Path, read_text: Callable[[Path], str], visited: set[Path]
) -> Iterator[tuple[Path, re.Match[str]]]:
    """Yield the statements of `file`, replacing each include by those of the included file."""
    for statement in _STATEMENT.finditer(_COMMENT.sub("", read_text(file))):
        if statement["include"] is None:
            yield file, statement
        elif (included := _find_included_file(file, statement)).resolve() not in visited:
            visited.add(included.resolve())
            yield from _read_statements(included, read_text, visited)


def _find_included_file(file: Path, statement: re.Match[str]) -> Path:
    name = statement["include"].strip()
    for path in (file.parent / name, file.parent / f"{name}.smi"):
        if os.path.isfile(path):
            return Path(make_absolute(path))
    message = f'cannot include "{name}": there is no file {file.parent / name}'
    raise GrammarError(message, _locate_statement(file, statement))


def _locate_statement(file: Path, statement: re.Match[str]) -> Location:
    return Location(str(file), statement.string.count("\n", 0, statement.start()) + 1)


def _add_entry(section: Parents, entry: re.Match[str], is_predicate: bool) -> None:
    names = [entry["name"], *(entry["parents"] or "").replace("&", " ").split()]
    name, *parents = map(normalise_predicate if is_predicate else str.lower, names)
    if parents:
        section[name] = tuple(parents)
    elif not is_predicate:
        section.setdefault(name, ())


def _find_reachable(start: str, edges: Mapping[str, Sequence[str]]) -> set[str]:
    reachable, pending = {start}, [start]
    while pending:
        unvisited = set(edges.get(pending.pop(), ())) - reachable
        reachable |= unvisited
        pending += unvisited
    return reachable


class NameHierarchy:
    """A subsumption order on names, from `parents` or, if that is None, the type hierarchy."""

    def __init__(
        self, parents: Mapping[str, Sequence[str]] | None, signature: Signature, suffix: str = ""
    ) -> None:
        self._parents = parents
        self._signature = signature
        self._suffix = suffix
        self._find_comparable_types = cache(self._compute_comparable_types)
        self.get_type = lru_cache(_MAX_CACHED_TYPES)(self._find_type)
        self._ancestors: dict[str, frozenset[str]] = {}

    def _find_type(self, name: str) -> int:
        """Return the id of the grammar's type for `name`, or -1."""
        type_ids = self._signature.type_ids
        type_id: int = type_ids.get(name + self._suffix, type_ids.get(name, -1))
        return type_id

    def is_known(self, name: str) -> bool:
        return name in self._parents if self._parents is not None else self.get_type(name) >= 0

    def subsumes(self, general: str, specific: str) -> bool:
        if general == specific:
            return True
        if self._parents is not None:
            return specific in self._parents and general in self._get_ancestors(specific)
        general_type, specific_type = self.get_type(general), self.get_type(specific)
        if specific_type < 0 and self._suffix:
            specific_type = self._signature.first_string_id
        return (
            general_type >= 0
            and specific_type >= 0
            and bool(self._signature.subsumes(general_type, specific_type))
        )

    def are_comparable(self, first: str, second: str) -> bool:
        return self.subsumes(first, second) or self.subsumes(second, first)

    def are_compatible(self, first: str, second: str) -> bool:
        if self.are_comparable(first, second):
            return True
        first_type, second_type = self.get_type(first), self.get_type(second)
        return (
            first_type >= 0
            and second_type >= 0
            and self._signature.compute_glb(first_type, second_type) >= 0
        )

    def filter_hierarchical(self, names: Iterable[str]) -> list[str]:
        """Return the `names` that can subsume, or be subsumed by, another name."""
        if self._parents is None:
            return [name for name in names if self.get_type(name) >= 0]
        return [name for name in names if name in self._hierarchical_names]

    def find_comparable(self, name: str, candidates: frozenset[str]) -> list[str]:
        """Return the `candidates` that properly subsume `name` or are properly subsumed by it."""
        if self._parents is None:
            return self._find_comparable_types(self.get_type(name), candidates)
        if name not in self._hierarchical_names:
            return []
        related = {
            *_find_reachable(name, self._parents),
            *_find_reachable(name, self._children),
        } - {name}
        return sorted(related & candidates)

    def _compute_comparable_types(self, type_id: int, candidates: frozenset[str]) -> list[str]:
        """Return the `candidates` comparable with `type_id`, where -1 stands for any string."""
        if type_id < 0:
            type_id = self._signature.first_string_id
        subsumes = self._signature.subsumes
        return [
            name
            for name in sorted(candidates)
            if (other_type := self.get_type(name)) != type_id
            and (subsumes(other_type, type_id) or subsumes(type_id, other_type))
        ]

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for name, parents in (self._parents or {}).items():
            for parent in parents:
                children.setdefault(parent, []).append(name)
        return children

    @cached_property
    def _hierarchical_names(self) -> set[str]:
        return set(self._parents or ()).union(*(self._parents or {}).values())

    def _get_ancestors(self, name: str) -> frozenset[str]:
        if name not in self._ancestors:
            self._ancestors[name] = frozenset(_find_reachable(name, self._parents or {}))
        return self._ancestors[name]


class SemanticInterface:
    """The hierarchies of variable sorts, property values and predicates, and the grammar's own."""

    def __init__(self, sections: dict[str, Parents] | None, signature: Signature) -> None:
        self.is_declared = sections is not None
        declared = sections or {}
        self.sorts = NameHierarchy(declared.get("variables") or _DEFAULT_SORTS, signature)
        self.values = NameHierarchy(declared.get("properties") or None, signature)
        self.predicates = NameHierarchy(declared.get("predicates"), signature, "_rel")
        self.types = NameHierarchy(None, signature)
        self.case_variants: Mapping[str, Collection[str]] = {}  # See `group_case_variants`.

    def differs_in_case(self, predication: Predication, symbol: str) -> bool:
        """Return whether the grammar's `symbol` differs only in case from that of `predication`.

        Return False unless some entry matches `predication` exactly: case is otherwise ignored.
        """
        variants = self.case_variants.get(predication.predicate)
        if variants is None:
            return False
        expected, actual = strip_symbol(predication.symbol), strip_symbol(symbol)
        return expected in variants and actual != expected and actual.lower() == expected.lower()


def group_case_variants(symbols: Iterable[str]) -> dict[str, list[str]]:
    """Return the spellings of each predicate that has several letter cases in `symbols`."""
    variants: dict[str, list[str]] = {}
    for name in sorted(set(map(strip_symbol, symbols))):
        variants.setdefault(name.lower(), []).append(name)
    return {predicate: names for predicate, names in variants.items() if len(names) > 1}
