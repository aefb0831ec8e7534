"""Reading a definition's text and docstrings from its source file. The parser retains neither."""

import inspect
import re
from collections.abc import Iterator

from ebl_nlg.errors import Location
from ebl_nlg.tdl import syntax

_TOKEN = re.compile(
    rf"(?P<docstring>{syntax.DOCSTRING})|(?P<string>{syntax.STRING})"
    rf"|%\s*\w+(?:\s*{syntax.AFFIX_PATTERN})+|{syntax.COMMENT}|{syntax.REGEX}|[\[\]<>.]|:<"
)
_NESTING = frozendict({"[": 1, "<": 1, "]": -1, ">": -1})


def extract_docstrings(text: str, location: Location) -> list[str]:
    """Return the dedented docstrings of the definition at `location` of the file content `text`.

    A string outside all brackets is a docstring in the older syntax.
    """
    docstrings = []
    for token, depth in _scan_definition(text, location):
        if token["docstring"]:
            docstrings.append(syntax.unquote(token[0][2:-2]))
        elif depth == 0 and token["string"]:
            docstrings.append(syntax.unquote(token[0]))
    return [inspect.cleandoc(docstring).rstrip() for docstring in docstrings]


def extract_definition_text(text: str, location: Location) -> str:
    """Return the definition at `location` of the file content `text`, with its final dot."""
    tokens = [token for token, _ in _scan_definition(text, location)]
    return tokens[-1].string[: tokens[-1].end()] if tokens else ""


def _scan_definition(text: str, location: Location) -> Iterator[tuple[re.Match[str], int]]:
    """Yield each token of the definition at `location`, and the bracket depth after it."""
    source = text.split("\n", location.line - 1)[-1][location.column - 1 :]
    depth = 0
    for token in _TOKEN.finditer(source):
        depth += _NESTING.get(token[0], 0)
        yield token, depth
        if depth == 0 and token[0] == ".":
            return
