"""Decoders for the tokens of SimpleMRS. The scanner caches their results by token text.

Each decoder raises `ValueError` with a message for the user if its token is invalid.
"""

import re
from collections.abc import Iterable
from sys import intern

from ebl_nlg.lazy_patterns import compile_lazily
from ebl_nlg.semantics.mrs import Properties, format_symbol, normalise_predicate

MAX_PROPERTIES = 100

_VARIABLE = compile_lazily(r"[^\W\d][-\w]*[0-9]")
_WORD = r'[^\s\[\]<>:"]++'
_SORT = compile_lazily(rf"\s*+(?:{_WORD}(?!\s*:))?")
_PROPERTY = compile_lazily(rf'\s*+({_WORD})\s*:\s*(?:"([^"\s]++)"|({_WORD})(?!\s*:))')
_OUTSIDE_PROPERTIES = compile_lazily(r"(?i)\bLBL\s*:|[\[<>]")


def normalise_spaces(text: str) -> str:
    """Replace no-break spaces, wide spaces and byte-order marks with spaces, outside strings."""
    return re.sub(
        r'("(?:[^"\\\n]|\\.)*+"?)|[\xa0\u3000\ufeff]', lambda match: match[1] or " ", text
    )


def decode_string(token: str) -> str:
    """Return the unescaped content of `token` if it is quoted, and otherwise `token` itself."""
    if not token.startswith('"'):
        return token
    return re.sub(r"\\(.)", r"\1", token[1:-1], flags=re.DOTALL) if "\\" in token else token[1:-1]


def decode_predicate(token: str) -> tuple[str, str]:
    """Return the normalised predicate of `token`, and the symbol to write for it."""
    name = normalise_predicate(f'"{decode_string(token)}"' if token.startswith('"') else token)
    if not name or token == "]" or token.upper().startswith("LBL:"):
        raise ValueError("expected a predicate")
    return intern(name), token if token.startswith('"') else format_symbol(token.removeprefix("'"))


def decode_feature(token: str) -> str:
    return intern(token.upper())


def decode_relation(token: str) -> str:
    if not token or re.fullmatch(r"[ehipux][0-9]+", token):
        raise ValueError("expected a relation, such as qeq")
    return intern(token.lower())


def is_variable(token: str) -> bool:
    return _VARIABLE.fullmatch(token) is not None


def decode_variable(token: str) -> str:
    if not is_variable(token):
        raise ValueError("expected a variable, such as x3")
    return intern(token.lower())


def decode_properties(text: str) -> Properties:
    """Return the properties in `text`, the content of brackets such as `[ x NUM: sg PERS: 3 ]`."""
    sort = _SORT.match(text)
    position = sort.end() if sort else 0
    pairs = []
    while pair := _PROPERTY.match(text, position):
        pairs.append((intern(pair[1].upper()), intern((pair[2] or pair[3]).lower())))
        position = pair.end()
    rest = text[position:].split()
    if _OUTSIDE_PROPERTIES.search(text):
        raise ValueError("a ']' is missing, after its properties or at the end of its EP")
    if rest:
        raise ValueError(f"expected 'PROPERTY: value' or ']', but found '{rest[0][:40]}'")
    return merge_properties(pairs)


def merge_properties(pairs: Iterable[tuple[str, str]]) -> Properties:
    values: dict[str, str] = {}
    for name, value in pairs:
        if values.setdefault(name, value) != value:
            raise ValueError(f"{name} is both '{values[name]}' and '{value}'")
    if len(values) > MAX_PROPERTIES:
        raise ValueError(f"it has more than the limit of {MAX_PROPERTIES} properties")
    return tuple(sorted(values.items()))
