"""The rows of a profile's tables, which may be gzipped."""

import contextlib
import zlib
from collections.abc import Iterator
from pathlib import Path

lazy from delphin import tsdb

from ebl_nlg import files
from ebl_nlg.corpus.lines import LineReader, describe_encoding_error
from ebl_nlg.errors import InputError, Location


class TableReader:
    def __init__(self, directory: files.PathLike) -> None:
        self.directory = Path(directory)
        if not tsdb.is_database_directory(self.directory):
            message = "this directory is not a profile: it has no 'relations' file"
            raise InputError(message, Location(str(directory)))
        self.schema = _read_schema(self.directory / "relations")
        if not self._has_table("item"):
            raise InputError("the profile has no 'item' table", Location(str(directory)))

    def _has_table(self, table: str) -> bool:
        is_stored = any((self.directory / name).is_file() for name in (table, f"{table}.gz"))
        return is_stored and table in self.schema

    def read_rows(self, table: str, *columns: str) -> Iterator[list[str]]:
        """Yield the `columns` of each row of `table`, with "" for any that the schema lacks."""
        return (fields for _, fields in self.read_located_rows(table, *columns))

    def read_located_rows(self, table: str, *columns: str) -> Iterator[tuple[Location, list[str]]]:
        if not self._has_table(table):
            return
        names = self.schema[table]
        indices = [names.index(column) if column in names else None for column in columns]
        with (
            self._report_errors(table),
            tsdb.open(self.directory, table, encoding="utf-8-sig") as stream,
        ):
            stream.reconfigure(errors="surrogateescape")
            lines = LineReader(stream, str(self.directory / table))
            for line in lines:
                fields = line.rstrip("\r\n").split("@")
                if len(fields) == len(names):
                    values = [
                        "" if index is None else _unescape(fields[index]) for index in indices
                    ]
                    yield lines.get_location(), values
                elif line.strip():
                    message = f"the row has {len(fields)} fields, but 'relations' has {len(names)}"
                    raise InputError(describe_encoding_error(line) or message, lines.get_location())

    @contextlib.contextmanager
    def _report_errors(self, table: str) -> Iterator[None]:
        try:
            yield
        except (tsdb.TSDBError, OSError, EOFError, ValueError, IndexError, zlib.error) as cause:
            location = Location(str(self.directory / table))
            raise InputError(
                f"cannot read the table: {files.describe_os_error(cause)}", location
            ) from None


def _read_schema(relations: Path) -> dict[str, list[str]]:
    """Return the column names of each table in the file `relations`, ignoring their types."""
    tables: dict[str, list[str]] = {}
    columns: list[str] = []
    for line in files.read_text(relations).split("\n"):
        name, *_ = line.partition("#")[0].split() or [""]
        if name.endswith(":"):
            columns = tables[name[:-1]] = []
        elif name:
            columns.append(name)
    return tables


def _unescape(field: str) -> str:
    """Unescape `field`. PyDelphin's per-character loop would dominate a treebank's read time."""
    parts = field.split("\\\\")
    return "\\".join([part.replace("\\s", "@").replace("\\n", "\n") for part in parts])
