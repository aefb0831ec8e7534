"""Streaming records from CSV or JSON Lines.

A record that cannot be read has an `error`; only a file that cannot be read raises `InputError`.
"""

import csv
import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ebl_nlg.corpus.json_items import read_json_objects
from ebl_nlg.corpus.lines import LineReader, describe_encoding_error, open_lines
from ebl_nlg.errors import InputError, Location
from ebl_nlg.files import PathLike

LIST_SEPARATOR = ";"

_DELIMITERS = ",;\t|"
_MAX_LINES_BEFORE_HEADER = 20
_JSON_START = re.compile(r"\s*(?:\{|\[\s*(?:[{\]]|\Z))")


class InputRecord(NamedTuple):
    """`number` counts the records of a file from 1."""

    number: int
    location: Location
    fields: Mapping[str, object]
    error: str | None = None


def read_records(
    source: PathLike, names: Sequence[str], list_names: Collection[str] = ()
) -> Iterator[InputRecord]:
    """Yield the records of the file `source`, or of standard input for "-".

    A CSV file needs a column for each of `names`. Cells of `list_names` are split at semicolons.
    """
    with open_lines(source) as lines:
        first_line = next(lines.peek_lines(), None)
        if first_line is not None:
            is_json = _JSON_START.match(first_line)
            yield from (
                _read_json_records(lines) if is_json else _read_rows(lines, names, list_names)
            )


def _read_json_records(lines: LineReader) -> Iterator[InputRecord]:
    def build_record(fields: dict[str, Any], location: Location, number: int) -> InputRecord:
        return InputRecord(number, location, fields)

    for line in filter(str.strip, lines):
        for item in read_json_objects(line, lines, build_record):
            if isinstance(item, InputRecord):
                yield item
            else:
                yield InputRecord(int(item.id), item.location, {}, item.error)


def _read_rows(
    lines: LineReader, names: Sequence[str], list_names: Collection[str]
) -> Iterator[InputRecord]:
    header, delimiter = _read_header(lines, names)
    columns = {name: _find_column(header, name, lines.get_location()) for name in names}
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        location = Location(lines.name, lines.line_number + 1)
        try:
            row = next(rows, None)
        except csv.Error as cause:
            error = f"invalid CSV, up to line {lines.line_number}: {cause}"
            yield InputRecord(lines.count_item(), location, {}, error)
            continue
        if row is None:
            return
        if row == header or not "".join(row).strip():  # Joined files repeat their header.
            continue
        fields: dict[str, object] = {
            name: row[index].split(LIST_SEPARATOR) if name in list_names else row[index]
            for name, index in columns.items()
            if index < len(row)
        }
        yield InputRecord(lines.count_item(), location, fields, _describe_invalid_row(row, header))


def _read_header(lines: LineReader, names: Sequence[str]) -> tuple[list[str], str]:
    """Return the first of `lines` that has a column for each of `names`, and its delimiter."""
    best_header: list[str] = []
    best_missing, best_location = list(names), None
    for line in itertools.islice(filter(str.strip, lines), _MAX_LINES_BEFORE_HEADER):
        header, delimiter = max(
            ((_split_line(line, delimiter), delimiter) for delimiter in _DELIMITERS),
            key=lambda pair: (-len(_find_missing(pair[0], names)), len(pair[0])),
        )
        missing = _find_missing(header, names)
        if not missing:
            return header, delimiter
        if best_location is None or len(missing) < len(best_missing):
            best_header, best_missing, best_location = header, missing, lines.get_location()
    message = describe_encoding_error("".join(best_header)) or (
        f"the CSV header has no column for the slot {', '.join(map(repr, best_missing))}; "
        f"its columns are {', '.join(map(repr, best_header))[:200]}"
    )
    raise InputError(message, best_location)


def _split_line(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # A field over the size limit is no column name.
        return []


def _find_missing(header: list[str], names: Sequence[str]) -> list[str]:
    keys = set(map(_normalise_name, header))
    return [name for name in names if _normalise_name(name) not in keys]


def _find_column(header: list[str], name: str, location: Location) -> int:
    key = _normalise_name(name)
    indices = [index for index, title in enumerate(header) if _normalise_name(title) == key]
    if len(indices) > 1:
        raise InputError(
            f"the CSV header has {len(indices)} columns for the slot {name!r}", location
        )
    return indices[0]


def _normalise_name(name: str) -> str:
    """Return the same key for "Due date" and "due_date"."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _describe_invalid_row(row: list[str], header: list[str]) -> str | None:
    if "".join(row[len(header) :]).strip():
        return f"the row has {len(row)} fields, but the header has {len(header)}"
    return describe_encoding_error("".join(row))
