"""Reading a grammar's TDL files: includes, environments, and a record of every file read."""

import contextlib
import gc
import hashlib
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ebl_nlg import files
from ebl_nlg.errors import GrammarError, Location
from ebl_nlg.tdl import statements
from ebl_nlg.tdl.chunks import parse_in_chunks
from ebl_nlg.tdl.definitions import Definition

MAX_INCLUDE_DEPTH = 50
MAX_FILES = 2_000  # Repeats count, since including a file twice at each depth doubles the work.
# A statement that cannot be read is an error under these statuses, and a warning under any other.
ESSENTIAL_STATUSES = ("type", "rule", "lex-rule", "lex-entry", "generic-lex-entry")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class _Environment(NamedTuple):
    keyword: str
    status: str
    location: Location


class _DeferredError(NamedTuple):
    """A syntax error in `definition`, which later definitions may make harmless."""

    message: str
    location: Location
    status: str
    definition: Definition
    spaced_names: tuple[str, ...]
    omission_count: int  # The number of omissions before it.


class TdlReader:
    """Collects the definitions of any number of TDL files.

    `definitions` is keyed by status: "type" for types, "" for instances without a status.
    `sources` maps the absolute path of each file read to the SHA-256 of its bytes.
    `absent_files` lists the files that would change the grammar if they existed.
    `omissions` repeats the warnings about ignored text, which may explain a later error.
    """

    def __init__(self) -> None:
        self.definitions: dict[str, list[Definition]] = {}
        self.letter_sets: dict[str, str] = {}
        self.warnings: list[str] = []
        self.sources: dict[str, str] = {}
        self.absent_files: list[str] = []
        self.non_utf8_files: set[str] = set()
        self.omissions: list[GrammarError] = []
        self._file_count = 0
        self._deferred_errors: list[_DeferredError] = []

    def warn(self, location: Location, message: str) -> None:
        self.warnings.append(f"{location}: {message}")

    def report_omission(self, location: Location, message: str) -> None:
        """Warn that the text or file at `location` is ignored."""
        self.warn(location, message)
        self.omissions.append(GrammarError(message, location))

    def read(self, path: Path, status: str = "type") -> None:
        """Read a file, and those that it includes, starting in the environment `status`."""
        self.read_excerpt(self.read_text(path), Location(files.make_absolute(path), 1), status)

    def read_excerpt(self, text: str, start: Location, status: str = "type") -> None:
        """Read `text`, a part of a file that begins at `start`, in the environment `status`."""
        environments = [_Environment("", status, start)]
        with _pause_garbage_collection():
            self._read_statements(text, start, environments, ())
        self._resolve_errors()
        for keyword, _, location in environments[1:]:
            self.warn(location, f"':begin :{keyword}' has no ':end :{keyword}.'")

    def read_text(self, path: Path) -> str:
        """Return the text of any file of the grammar, and record it in `sources`."""
        name = files.make_absolute(path)
        self._file_count += 1
        if self._file_count > MAX_FILES:
            message = f"the grammar includes more than the limit of {MAX_FILES:,} files"
            raise GrammarError(message, Location(name))
        data = files.read_bytes(name, GrammarError)
        self.sources[name] = hashlib.sha256(data).hexdigest()
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "surrogateescape").read()
        if match := _UNDECODED_BYTE.search(text):
            location = Location(name, text.count("\n", 0, match.start()) + 1)
            self.non_utf8_files.add(name)
            byte = ord(match[0]) & 0xFF
            self.report_omission(
                location, f"byte 0x{byte:02x} is not UTF-8; save the file as UTF-8"
            )
            return _UNDECODED_BYTE.sub("\N{REPLACEMENT CHARACTER}", text)
        return text

    def find_include(self, name: str, location: Location, including: tuple[str, ...]) -> str | None:
        """Return the path of the included file `name`, or warn and return None if it is missing.

        `including` is the chain of files that led to the `:include` at `location`.
        """
        base_path = Path(location.file).parent / name
        candidates = [base_path] if name.endswith(".tdl") else [Path(f"{base_path}.tdl"), base_path]
        for path in map(files.make_absolute, candidates):
            if os.path.isfile(path):
                check_nesting(path, including, location)
                return path
            self.absent_files.append(path)
        missing = files.make_absolute(base_path if base_path.suffix else candidates[0])
        self.report_omission(location, f'cannot include "{name}": there is no file {missing}')
        return None

    def _read_statements(
        self,
        text: str,
        start: Location,
        environments: list[_Environment],
        including: tuple[str, ...],
    ) -> None:
        file = start.file
        for line_offset, chunk in parse_in_chunks(text, start):
            for kind, line, column, content in chunk:
                if kind == statements.DEFINITION:
                    definition = Definition._make((*content, file, line_offset + line, column))
                    self.definitions.setdefault(environments[-1].status, []).append(definition)
                    continue
                location = Location(file, line_offset + line, column)
                if kind != statements.INCLUDE:
                    self._process_statement(kind, content, location, environments)
                elif path := self.find_include(content, location, (*including, file)):
                    included = self.read_text(Path(path))
                    self._read_statements(
                        included, Location(path, 1), environments, (*including, file)
                    )

    def _process_statement(
        self, kind: int, content: Any, location: Location, environments: list[_Environment]
    ) -> None:
        match kind:
            case statements.BEGIN:
                keyword, status = content
                if keyword == "type" and status:
                    self.warn(location, "only ':begin :instance' takes a ':status'")
                environments.append(
                    _Environment(keyword, "type" if keyword == "type" else status, location)
                )
            case statements.END if len(environments) == 1:
                self.warn(location, "this ':end' has no ':begin'")
            case statements.END:
                keyword, _, begin_location = environments.pop()
                if content not in (keyword, ""):
                    message = f"expected ':end :{keyword}.' for the ':begin' at {begin_location}"
                    self.warn(location, message)
            case statements.LETTER_SET:
                self._add_letter_set(content[0], content[1], location)
            case statements.WARNING:
                self.warn(location, content)
            case statements.OMISSION:
                self.report_omission(location, content)
            case _:
                self._add_error(content, location, environments[-1].status)

    def _add_error(self, content: Any, location: Location, status: str) -> None:
        message, fields, names = content
        if not fields or not (names or status in ESSENTIAL_STATUSES):
            self._reject_statement(message, location, status)
            return
        definition = Definition._make((*fields, *location))
        self.definitions.setdefault(status, []).append(definition)
        self._deferred_errors.append(
            _DeferredError(message, location, status, definition, names, len(self.omissions))
        )

    def _resolve_errors(self) -> None:
        """Reject each deferred statement that ACE rejects, and warn about the others."""
        errors, self._deferred_errors = self._deferred_errors, []
        type_names = {item.name for item in self.definitions.get("type", ())} if errors else set()
        for message, location, status, definition, spaced_names, omission_count in errors:
            definitions = self.definitions[status]
            index = next(index for index, item in enumerate(definitions) if item is definition)
            if spaced_names and type_names.issuperset(spaced_names):
                self.warn(location, f"{message}; it is read as the type '{spaced_names[0]}'")
            elif any(
                later.name == definition.name and not later.is_addendum
                for later in definitions[index + 1 :]
            ):
                self.warn(location, f"{message}; a later definition replaces the statement")
            else:
                del definitions[index]
                if not definitions:
                    del self.definitions[status]
                if status in ESSENTIAL_STATUSES:
                    del self.omissions[omission_count:]  # Later text cannot have caused the error.
                self._reject_statement(message, location, status)

    def _reject_statement(self, message: str, location: Location, status: str) -> None:
        if status in ESSENTIAL_STATUSES:
            raise GrammarError(message, location)
        self.report_omission(location, f"{message}; the statement is ignored")

    def _add_letter_set(self, name: str, letters: str, location: Location) -> None:
        if self.letter_sets.get(name, letters) != letters:
            self.warn(location, f"the letter set {name} is redefined")
        self.letter_sets[name] = letters


def check_nesting(file: str, including: tuple[str, ...], location: Location) -> None:
    """Raise `GrammarError` if `file` is in `including`, or exceeds `MAX_INCLUDE_DEPTH`."""
    if file in including:
        cycle = [os.path.basename(name) for name in (*including[including.index(file) :], file)]
        raise GrammarError(f"the includes form a cycle: {' -> '.join(cycle)}", location)
    if len(including) > MAX_INCLUDE_DEPTH:
        raise GrammarError(f"includes are nested more than {MAX_INCLUDE_DEPTH} deep", location)


@contextlib.contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Disable garbage collection, since reading creates millions of tuples and no cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
