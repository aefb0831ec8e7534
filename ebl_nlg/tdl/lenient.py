"""The body of a definition as ACE reads it: split at separators, with any text as a name.

Each function raises `ValueError` for text that ACE rejects too. The spaces in a name become
underscores, since a name is one field of a derivation or an MRS.
"""

import re
from collections.abc import Iterator
from typing import Any

from lark import Token

from ebl_nlg.tdl import syntax
from ebl_nlg.tdl.flattening import BodyFlattener, Conjunction

_REGEX = r"\^(?:\\.|[^$\\])*+\$"
_DELIMITER = re.compile(rf"{syntax.STRING}|{_REGEX}|[\[\]<>&,.]")
_NESTING = frozendict({"[": 1, "<": 1, "]": -1, ">": -1})
_SPACED_NAME = re.compile(rf"{syntax.NAME}(?:\s++{syntax.NAME})++")
_FEATURE_PATH = re.compile(r"(?:[^\s\[<]| (?=\.)|(?<=\.) )++")


def join_words(name: str) -> str:
    return "_".join(name.split())


def find_spaced_names(terms: Any) -> Iterator[str]:
    """Yield the lower-case form of each name in `terms` that is written with spaces."""
    if not isinstance(terms, Token):
        for term in terms if isinstance(terms, list) else terms[1]:
            yield from find_spaced_names(term)
    elif isinstance(terms, _SpacedName):
        yield terms.lower()


class _SpacedName(Token):
    __slots__ = ()


def parse_conjunction(text: str, position: Token) -> Conjunction:
    """Return the terms of `text`. Their tokens take the line and column of `position`."""
    terms, separator = [], "&"
    while separator:
        term, separator, text = _partition_top_level(text, "&")
        terms.append(_parse_term(term, position))
    return terms


def _partition_top_level(text: str, separators: str) -> tuple[str, str, str]:
    """Split `text` at the first of `separators` that is outside brackets and strings."""
    depth = 0
    for match in _DELIMITER.finditer(text):
        if depth == 0 and match[0] in separators:
            return text[: match.start()].strip(), match[0], text[match.end() :].strip()
        depth += _NESTING.get(match[0], 0)
    if depth:
        raise ValueError(text)
    return text.strip(), "", ""


def _parse_term(text: str, position: Token) -> Any:
    if text.startswith("[") and text.endswith("]"):
        return BodyFlattener.add_avm, _parse_avm(text[1:-1].strip(), position)
    if match := re.fullmatch(r"<!(.*)!\s*>", text):
        return BodyFlattener.add_diff_list, _parse_list(match[1].strip(), position)[1]
    if text.startswith("<") and text.endswith(">"):
        return _parse_list(text[1:-1].strip(), position)
    if text.startswith('"'):  # With a comma missing, the string runs to the next separator.
        return position.update("STRING", text if text.endswith('"') else f'{text}"')
    if text.startswith("^") and text.endswith("$"):
        return position.update("REGEX", text)
    if _SPACED_NAME.fullmatch(text):
        return _SpacedName.new_borrow_pos("NAME", join_words(text), position)
    if not text or text[0] in "[<" or re.search(r"\s", text):
        raise ValueError(text)
    return position.update({"#": "TAG", "'": "SYMBOL"}.get(text[0], "NAME"), text)


def _parse_avm(text: str, position: Token) -> list[Any]:
    """Return each path, followed by its value."""
    children: list[Any] = []
    while text := text.lstrip(", "):
        path = _FEATURE_PATH.match(text)
        if path is None:
            raise ValueError(text)
        text = text[path.end() :].lstrip()
        if regex := re.match(_REGEX, text):  # It needs no comma after it.
            value, text = regex[0], text[regex.end() :]
        else:
            value, _, text = _partition_top_level(text, ",")
        children += [position.update("PATH", path[0]), parse_conjunction(value, position)]
    return children


def _parse_list(text: str, position: Token) -> tuple[Any, list[Conjunction]]:
    """Return the method of `BodyFlattener` that flattens the list, and the items."""
    items, separator = [], ""
    while text and text != "...":
        item, separator, text = _partition_top_level(text, ",.")
        items.append(parse_conjunction(item, position))
        if separator == ".":
            return BodyFlattener.add_dotted_list, [*items, parse_conjunction(text, position)]
    if text:
        return BodyFlattener.add_open_list, items
    return (BodyFlattener.add_continued_list if separator else BodyFlattener.add_closed_list), items
