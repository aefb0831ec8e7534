"""Flattening the terms of a parsed definition to constraints."""

import functools
import re
from sys import intern
from typing import Any, Final

from lark import Token

from ebl_nlg.tdl import statements, syntax
from ebl_nlg.tdl.definitions import (
    CONS,
    DIFF_LIST,
    LIST,
    NULL,
    REGEX,
    STRING,
    TAG,
    TYPE,
    Affix,
    Constraint,
)
from ebl_nlg.tdl.statements import Statement

MAX_PATH_LENGTH: Final = 400

type _Path = tuple[str, ...]
type Conjunction = list[Any]  # Tokens, and (method of BodyFlattener, its argument) for brackets.


def build_statement(kind: int, token: Token, content: object) -> Statement:
    return kind, token.line or 0, token.column or 0, content


def build_error(position: Token, message: str, name: str = "", operator: str = "") -> Statement:
    """Return the `ERROR` for a statement that starts with `name` and `operator`, if it has them."""
    fields = (name.lower(), (), (), operator == ":+", None, ()) if name else None
    return build_statement(statements.ERROR, position, (message, fields, ()))


def build_definition(
    name: Token, operator: str, affix: Affix | None, terms: Conjunction | None
) -> list[Statement]:
    """Return the definition of `name` and its warnings, or one `ERROR` statement."""
    if terms is None and operator != ":+":  # An addendum may be a docstring alone.
        message = f"expected a type or other value after '{name} {operator}'"
        return [build_error(name, message, name, operator)]
    parents, other_terms, body = [], [], BodyFlattener()
    for term in terms or ():
        if isinstance(term, tuple) or term.type not in ("NAME", "STRING"):
            other_terms.append(term)
        elif term.type == "NAME":
            parents.append(intern(term.lower()))
        else:
            message = f"a string at the top level of '{name}' is read as a docstring"
            body.warnings.append(build_statement(statements.WARNING, term, message))
    try:
        body.add_conjunction((), other_terms)
    except _PathLengthError:
        message = f"'{name}' has a path or list longer than the limit of {MAX_PATH_LENGTH}"
        return [build_error(name, message, name, operator)]
    except RecursionError:
        return [build_error(name, f"'{name}' is nested too deeply", name, operator)]
    fields = name.lower(), tuple(parents), tuple(body.constraints), operator == ":+", affix
    content = *fields, tuple(body.repeated_paths)
    return [build_statement(statements.DEFINITION, name, content), *body.warnings]


def build_affix(keyword: str, patterns: list[tuple[str, str]]) -> Affix:
    """Return the affix for `keyword` (`%prefix` or `%suffix`) and its unparsed `patterns`."""
    pairs = tuple(
        ("" if match == "*" else match, "" if replacement == "*" else replacement)
        for match, replacement in patterns
    )
    return keyword[1:].strip().lower(), pairs


def build_letter_set(token: Token, name: str, escaped_letters: str) -> Statement:
    letters = re.sub(r"\\(.)|\s", r"\1", escaped_letters)
    return build_statement(statements.LETTER_SET, token, (name, letters))


@functools.lru_cache(maxsize=8192)
def _split_path(path: str) -> _Path:
    features = re.sub(syntax.COMMENT, "", path).upper().split(".")
    return tuple(intern(feature.strip()) for feature in features)


class _PathLengthError(Exception):
    """A path is longer than `MAX_PATH_LENGTH`."""


class BodyFlattener:
    """Flattens the terms of one definition."""

    def __init__(self) -> None:
        self.constraints: list[Constraint] = []
        self.warnings: list[Statement] = []
        self.repeated_paths: list[_Path] = []
        self.generated_tag_count = 0

    def add_conjunction(self, path: _Path, terms: Conjunction) -> None:
        if len(path) > MAX_PATH_LENGTH:
            raise _PathLengthError
        for term in terms:
            if isinstance(term, tuple):
                term[0](self, path, term[1])
            else:
                self.constraints.append(self._build_leaf(path, term))

    def _build_leaf(self, path: _Path, token: Token) -> Constraint:
        if token.type == "NAME":
            return path, TYPE, intern(token.lower())
        if token.type == "STRING":
            return path, STRING, syntax.unquote(token)
        if token.type == "TAG":
            return path, TAG, intern(token[1:].lower())
        if token.type == "REGEX":
            return path, REGEX, token.value
        string = token[1:].upper()
        warning = f'{token} is old syntax; it is read as the string "{string}"'
        self.warnings.append(build_statement(statements.WARNING, token, warning))
        return path, STRING, string

    def add_avm(self, path: _Path, paths_and_values: list[Any]) -> None:
        if path and not paths_and_values:
            self.constraints.append((path, TYPE, ""))
        first_features = set()
        for index in range(0, len(paths_and_values), 2):
            features = _split_path(paths_and_values[index].value)
            if features[0] in first_features:
                self.repeated_paths.append(path + features)
            first_features.add(features[0])
            self.add_conjunction(path + features, paths_and_values[index + 1])

    def add_closed_list(self, path: _Path, items: list[Conjunction]) -> None:
        self.constraints.append((self._add_items(path, items), NULL, ""))

    def add_open_list(self, path: _Path, items: list[Conjunction]) -> None:
        self.constraints.append((self._add_items(path, items), LIST, ""))

    def add_continued_list(self, path: _Path, items: list[Conjunction]) -> None:
        """Add `< a, >`, which ACE reads as a list with at least one more item."""
        self.constraints.append((self._add_items(path, items), CONS, ""))

    def add_dotted_list(self, path: _Path, items: list[Conjunction]) -> None:
        self.add_conjunction(self._add_items(path, items[:-1]), items[-1])

    def add_diff_list(self, path: _Path, items: list[Conjunction]) -> None:
        self.generated_tag_count += 1
        tag = f"!{self.generated_tag_count}"
        self.constraints.append((path, DIFF_LIST, ""))
        tail = self._add_items((*path, "LIST"), items)
        self.constraints += [(tail, TAG, tag), ((*path, "LAST"), TAG, tag)]

    def _add_items(self, path: _Path, items: list[Conjunction]) -> _Path:
        """Add `items` as the start of a list at `path`, and return the path of its tail."""
        for item in items:
            self.constraints.append((path, CONS, ""))
            self.add_conjunction((*path, "FIRST"), item)
            path = (*path, "REST")
        return path
