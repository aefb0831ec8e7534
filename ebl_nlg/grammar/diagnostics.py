"""Collecting a grammar's errors and warnings, so that one run reports them all."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence

from ebl_nlg.errors import GrammarError
from ebl_nlg.tdl.definitions import Definition

_MAX_DISPLAYED_ERRORS = 10
_MAX_OMISSIONS = 3


class CompoundGrammarError(GrammarError):
    """Several errors. `diagnostics` has all; the message has the first `_MAX_DISPLAYED_ERRORS`."""

    def __init__(self, diagnostics: Sequence[GrammarError]) -> None:
        lines = [diagnostics[0].message, *map(str, diagnostics[1:_MAX_DISPLAYED_ERRORS])]
        if len(diagnostics) > _MAX_DISPLAYED_ERRORS:
            lines.append(f"... and {len(diagnostics) - _MAX_DISPLAYED_ERRORS} more")
        super().__init__("\n".join(lines), diagnostics[0].location)
        self.diagnostics = list(diagnostics)
        self.args = (self.diagnostics,)


def list_errors(error: GrammarError) -> list[GrammarError]:
    return error.diagnostics if isinstance(error, CompoundGrammarError) else [error]


@contextlib.contextmanager
def prepend_omissions(omissions: Sequence[GrammarError]) -> Iterator[None]:
    """Put `omissions` before any error, since text that was ignored is its likeliest cause."""
    try:
        yield
    except GrammarError as error:
        if not omissions:
            raise
        raise CompoundGrammarError([*omissions[:_MAX_OMISSIONS], *list_errors(error)]) from None


class ErrorCollector:
    """The errors, which stop a grammar from loading, and the warnings, which do not."""

    def __init__(self) -> None:
        self.errors: list[GrammarError] = []
        self.warnings: list[str] = []

    def warn(self, location: object, message: str) -> None:
        self.warnings.append(f"{location}: {message}")

    def report_as_warning(self, error: GrammarError, consequence: str) -> None:
        """Report `error` as a warning of one line, which ends with its `consequence`."""
        cause = error.message.replace("\n  ", ": ")
        self.warn(error.location, f"{cause}; {consequence}")

    @contextlib.contextmanager
    def ignore_definition(self) -> Iterator[None]:
        """Turn a `GrammarError` in the block, which builds one definition, into a warning."""
        try:
            yield
        except GrammarError as error:
            self.report_as_warning(error, "the definition is ignored")

    def raise_errors(self) -> None:
        if self.errors:
            raise CompoundGrammarError(self.errors)

    def group_by_name(
        self, definitions: Iterable[Definition], is_essential: bool = True
    ) -> dict[str, list[Definition]]:
        """Group each definition with its addenda. A redefinition replaces the original.

        An addendum without a definition is an error if `is_essential`, and otherwise a warning.
        """
        groups: dict[str, list[Definition]] = {}
        for definition in definitions:
            group = groups.get(definition.name)
            if not definition.is_addendum:
                if group:
                    message = f"'{definition.name}' is redefined; the first definition, at"
                    self.warn(definition.location, f"{message} {group[0].location}, is unused")
                groups[definition.name] = [definition]
            elif group:
                group.append(definition)
            else:
                message = f"the addendum to '{definition.name}' comes before any definition of it"
                if is_essential:
                    self.errors.append(GrammarError(message, definition.location))
                else:
                    self.warn(definition.location, f"{message}; it is ignored")
        return groups
