"""TDL definitions as flat records.

A definition's body is a sequence of constraints, each `(path, kind, value)`. List notation is
expanded to FIRST, REST, LIST and LAST paths, so `a := b & [ F < c > ].` has the parent `b` and

    (("F",), CONS, ""), (("F", "FIRST"), TYPE, "c"), (("F", "REST"), NULL, "")
"""

from typing import Final, NamedTuple

from ebl_nlg.errors import Location

TYPE: Final = 0  # A lower-case type name, or "" for the top type.
STRING: Final = 1  # A string, unescaped.
REGEX: Final = 2  # `^...$` as written.
TAG: Final = 3  # A lower-case coreference tag without its `#`. Generated tags start with `!`.
LIST: Final = 4  # This kind and the next three denote the list types that the config names.
CONS: Final = 5
NULL: Final = 6
DIFF_LIST: Final = 7

type Constraint = tuple[tuple[str, ...], int, str]

# "prefix" or "suffix", and the (match, replacement) pairs, with their backslashes kept.
type Affix = tuple[str, tuple[tuple[str, str], ...]]


class Definition(NamedTuple):
    """One `name := body.` or `name :+ body.`; a tuple, since a lexicon holds tens of thousands."""

    name: str
    parents: tuple[str, ...]
    constraints: tuple[Constraint, ...]
    is_addendum: bool
    affix: Affix | None
    repeated_paths: tuple[tuple[str, ...], ...]  # Paths whose first feature repeats in an AVM.
    file: str
    line: int
    column: int

    @property
    def location(self) -> Location:
        return Location(self.file, self.line, self.column)
