# cython: language_level=3
"""Minimal Recursion Semantics (Copestake et al. 2005), in the form that generation reads.

Spans and surface strings are omitted: they would leak the word order of the source sentence.
"""

import re
from typing import TypeAlias

import cython

from ebl_nlg.text.letters import normalise_text

Properties: TypeAlias = tuple[tuple[str, str], ...]

# Only a surface predicate, which starts with "_", can contain a colon or an apostrophe unquoted.
_NEEDS_QUOTES = re.compile(r"""[\s";<>\[\]]|^(?!_).*[':]|^$""")


@cython.cclass
class Predication:
    """An elementary predication.

    `predicate` is normalised, and `symbol` is its SimpleMRS text in the input or the grammar.
    `arguments` maps upper-case roles to variables. `constant` is the value of CARG, in NFC, and
    `other_constants` has a sorted (role, value) pair for each other string-valued role.
    """

    def __init__(
        self,
        predicate: str,
        label: str,
        arguments: dict[str, str],
        constant: str | None = None,
        symbol: str | None = None,
        other_constants: Properties = (),
    ) -> None:
        self.predicate = predicate
        self.label = label
        self.arguments = arguments
        self.constant = constant and normalise_text(constant)
        self.symbol = symbol or format_symbol(predicate)
        self.other_constants = other_constants

    def __reduce__(self) -> tuple[object, ...]:
        fields = self.predicate, self.label, self.arguments, self.constant
        return Predication, (*fields, self.symbol, self.other_constants)

    def __repr__(self) -> str:
        return f"Predication{self.__reduce__()[1]}"


@cython.cclass
class Mrs:
    """An MRS.

    `variables` maps each variable to its (PROPERTY, value) pairs, sorted by property. `hcons` holds
    (high, relation, low) and `icons` (left, relation, right).
    """

    def __init__(
        self,
        top: str | None,
        index: str | None,
        predications: list[Predication],
        variables: dict[str, Properties],
        hcons: list[tuple[str, str, str]],
        icons: list[tuple[str, str, str]],
    ) -> None:
        self.top = top
        self.index = index
        self.predications = predications
        self.variables = variables
        self.hcons = hcons
        self.icons = icons

    def __reduce__(self) -> tuple[object, ...]:
        fields = self.top, self.index, self.predications, self.variables, self.hcons, self.icons
        return Mrs, fields

    def __repr__(self) -> str:
        return f"Mrs{self.__reduce__()[1]}"


def get_variable_sort(name: str) -> str:
    """Return the variable `name` without its numeric suffix: "x" for "x12"."""
    end: cython.Py_ssize_t = len(name)
    while end and name[end - 1] in "0123456789":
        end -= 1
    return name[:end]


def normalise_predicate(text: str) -> str:
    """Return the predicate `text` in lower case, without quotes or `_rel`."""
    return strip_symbol(text).lower()


def strip_symbol(symbol: str) -> str:
    """Return the predicate `symbol` in NFC, without quotes or `_rel`, in its original case."""
    if len(symbol) > 1 and symbol.startswith('"') and symbol.endswith('"'):
        symbol = symbol[1:-1]
    elif symbol.startswith("'"):
        symbol = symbol[1:]
    symbol = normalise_text(symbol.strip())
    return symbol[:-4] if symbol[-4:].lower() == "_rel" else symbol


def format_symbol(name: str) -> str:
    """Return the predicate `name` as SimpleMRS text, quoted only if the syntax requires it."""
    return quote_string(name) if _NEEDS_QUOTES.search(name) else name


def quote_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
