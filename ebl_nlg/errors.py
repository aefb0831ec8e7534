"""The errors that a user's files can cause, each with a location and a message."""

from typing import NamedTuple


class Location(NamedTuple):
    """A position in a file. `line` and `column` count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        if self.line and not self.file:
            return f"line {self.line}, column {self.column}" if self.column else f"line {self.line}"
        position = (self.line, self.column) if self.line else ()
        return ":".join(str(part) for part in (self.file, *position) if part)


class EblError(Exception):
    """An error that the user can correct. It is formatted as `file:line:column: message`."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message, location)  # Pickle rebuilds an error from these arguments.
        self.message = message
        self.location = location

    def __str__(self) -> str:
        prefix = str(self.location or "")
        return f"{prefix}: {self.message}" if prefix else self.message


class GrammarError(EblError):
    """A grammar cannot be read or built."""


class InputError(EblError):
    """One input item, or a file of them, cannot be read."""


class RegexTimeoutError(EblError):
    """A search with one of a grammar's regular expressions reached the time limit."""


class PatternError(EblError):
    """A sentence pattern is malformed, or the grammar cannot parse or transform it."""


class RecordError(InputError):
    """A record gives no sentence because of the `value` of `slot`. A missing value is None."""

    def __init__(self, message: str, slot: str, value: object) -> None:
        super().__init__(message)
        self.args = message, slot, value
        self.slot, self.value = slot, value


class StaleInputError(RuntimeError):
    """The state of one input was used after its memory was reused. This is a programming error."""


class StoredFileError(EblError):
    """A file written by ebl-nlg is corrupt, of another kind, or from a later release."""
