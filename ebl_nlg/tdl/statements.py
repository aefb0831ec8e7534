"""The statements of a chunk of TDL, as plain tuples that `marshal` can store.

Each is `(kind, line, column, content)`, with lines counted from the start of the chunk.

In an `ERROR`, `fields` is None unless the statement has a name. It is then the content of a
`DEFINITION`, whose body is valid only if `names` is not empty and all are types. Those are the
names that the body writes with spaces.
"""

from typing import Any, Final, NamedTuple

DEFINITION: Final = 0  # The fields of a `Definition`, from `name` to `repeated_paths`.
LETTER_SET: Final = 1  # (name, letters)
BEGIN: Final = 2  # ("type" or "instance", status)
END: Final = 3  # "type", "instance", or "" for either.
INCLUDE: Final = 4  # The file's name.
WARNING: Final = 5  # The message.
OMISSION: Final = 6  # The message of a warning about text that is ignored.
ERROR: Final = 7  # (message, fields, names), for a statement that cannot be read; see below.

type Statement = tuple[int, int, int, Any]


class TdlSyntaxError(NamedTuple):
    """A syntax error at a line and column of a chunk of TDL."""

    message: str
    line: int
    column: int
