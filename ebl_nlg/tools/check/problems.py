"""The result type of the grammar checks."""

import re
from typing import Any, Literal

import attrs

from ebl_nlg.errors import Location

type Severity = Literal["error", "warning"]

# The values of `Problem.kind` for warnings.
KINDS = (
    "absent-entry",
    "absent-rule",
    "absent-stem",
    "block-list",
    "config-key",
    "idle-trigger",
    "no-predicate",
    "no-trigger",
    "redefinition",
    "rule-cycle",
    "shadowed-form",
    "shadowed-subrule",
    "single-tag",
    "source",
    "swapped-columns",
    "tokenisation",
)

_LOCATED_MESSAGE = re.compile(r"(.*?):(\d+)(?::(\d+))?: (.*)", re.DOTALL)


@attrs.frozen
class Problem:
    """An error, which prevents loading, or a warning. `kind` is a category to filter by."""

    severity: Severity
    kind: str
    location: Location
    message: str

    @classmethod
    def from_warning(cls, text: str) -> Problem:
        """Parse `text`, a warning from loading a grammar, with an optional location prefix."""
        kind = "redefinition" if " is redefined" in text else "source"
        if match := _LOCATED_MESSAGE.fullmatch(text):
            location = Location(match[1], int(match[2]), int(match[3] or 0))
            return cls("warning", kind, location, match[4])
        return cls("warning", kind, Location(""), text)

    def __str__(self) -> str:
        return f"{self.location}: {self.severity}: {self.message} [{self.kind}]".removeprefix(": ")

    def as_record(self) -> dict[str, Any]:
        return {"severity": self.severity, "kind": self.kind, "message": self.message} | (
            self.location._asdict()
        )
