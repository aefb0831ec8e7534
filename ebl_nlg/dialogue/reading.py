"""Dialogue files: JSON Lines or tab-separated columns, optionally compressed."""

import csv
import io
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from xopen import xopen

from ebl_nlg.errors import InputError, Location
from ebl_nlg.files import PathLike, read_bytes
from ebl_nlg.files.json_text import decode_json
from ebl_nlg.text.letters import normalise_text

type ErrorHandler = Callable[[InputError], None]

_COLUMNS = ("context", "message", "response")
_MAX_TURN_CHARACTERS = 5000
_MAX_DECOMPRESSED_BYTES = 500_000_000
_FORMAT_DETECTION_RECORDS = 5


def read_dialogues(path: PathLike, report_error: ErrorHandler) -> list[list[str]]:
    """Return the turns of each dialogue in `path`, in NFC and with whitespace collapsed.

    An invalid record is passed to `report_error` and skipped; an invalid turn is reported and
    becomes "". Raise `InputError` if no record has two consecutive valid turns.
    """
    dialogues = []
    header: Sequence[str] = _COLUMNS
    for line_number, record in _split_records(read_lines(path)):
        location = Location(str(path), line_number)
        if isinstance(record, list) and (names := _parse_header(record)):
            header = names
            continue
        try:
            turns = _get_cells(record, header) if isinstance(record, list) else _parse_turns(record)
        except InputError as error:
            report_error(InputError(error.message, location))
            continue
        for index, turn in enumerate(turns):
            if error_message := find_turn_error(turn):
                report_error(InputError(f"turn {index + 1} {error_message}", location))
            turns[index] = "" if error_message else normalise_text(" ".join(turn.split()))
        if any(map(all, itertools.pairwise(turns))):
            dialogues.append(turns)
    if not dialogues:
        raise InputError(
            'the file has no valid dialogue; expected JSON Lines with "turns", '
            f"or the tab-separated columns {', '.join(_COLUMNS)}",
            Location(str(path)),
        )
    return dialogues


def is_dialogue_file(path: PathLike) -> bool:
    """Return whether `path` starts with dialogues, as opposed to sentences or MRSs."""
    records = itertools.islice(_split_records(read_lines(path)), _FORMAT_DETECTION_RECORDS)
    return any(_is_dialogue_record(record) for _, record in records)


def read_lines(path: PathLike) -> list[str]:
    """Decompress and decode `path`. An invalid byte becomes a surrogate: see `find_turn_error`."""
    location = Location(str(path))
    content = io.BytesIO(read_bytes(path))
    try:
        with xopen(content, "rb", threads=0) as stream:
            data = stream.read(_MAX_DECOMPRESSED_BYTES + 1)
    except Exception as cause:  # Each decompressor has its own exception types.
        raise InputError(f"cannot decompress: {cause}", location) from None
    if len(data) > _MAX_DECOMPRESSED_BYTES:
        message = f"the content exceeds the limit of {_MAX_DECOMPRESSED_BYTES:,} bytes"
        raise InputError(message, location)
    # "utf-8-sig" for each line, because concatenated files keep their byte order marks.
    lines = [line.decode("utf-8-sig", "surrogateescape") for line in data.splitlines(True)]
    if lines and "\0" in lines[0]:
        raise InputError("the file is not UTF-8 text; save it as UTF-8", location._replace(line=1))
    return lines


def parse_json_object(line: str) -> dict[str, Any]:
    """Return the JSON object in `line`, with its keys in lower case."""
    try:
        value = decode_json(line)
    except ValueError as cause:
        raise InputError(f"the line is not JSON: {getattr(cause, 'msg', cause)}") from None
    if not isinstance(value, dict):
        raise InputError("the line is JSON, but not an object")
    return {key.lower(): item for key, item in value.items()}


def find_turn_error(turn: object) -> str | None:
    """Return what is wrong with `turn`, as a predicate for an error message, or None."""
    if not isinstance(turn, str):
        return "is not a string"
    if len(turn) > _MAX_TURN_CHARACTERS:
        return f"is longer than the limit of {_MAX_TURN_CHARACTERS:,} characters"
    try:
        turn.encode()
    except UnicodeEncodeError as cause:
        return f"is not valid UTF-8 at character {cause.start + 1}"
    return None if turn.strip() else "is empty"


def _split_records(lines: Sequence[str]) -> Iterator[tuple[int, str | list[str]]]:
    """Yield each non-blank record with its line number: a line of JSON, or a row's cells."""
    index = 0
    while index < len(lines):
        line, line_count = lines[index], 1
        is_row = line.count("\t") >= len(_COLUMNS) - 1 and '"turns"' not in line
        if line.lstrip().startswith(("{", "[")) and not is_row:
            yield index + 1, line
        else:
            cells, line_count = _read_row(lines, index)
            if any(map(str.strip, cells)):
                yield index + 1, cells
        index += line_count


def _read_row(lines: Sequence[str], start: int) -> tuple[list[str], int]:
    """Return the cells of the row at `lines[start]`, and the number of lines that it spans.

    Spreadsheets quote cells, but scripts usually do not. So quotation marks are literal in a row
    that is not validly quoted, or in which a quoted cell would absorb the next row.
    """
    reader = csv.reader((lines[i] for i in range(start, len(lines))), "excel-tab", strict=True)
    try:
        cells = next(reader)
        if reader.line_num == 1 or not any("\t" in cell for cell in cells):
            return cells, reader.line_num
    except csv.Error:
        pass
    return lines[start].split("\t"), 1


def _parse_header(cells: Sequence[str]) -> list[str] | None:
    names = [cell.strip().lower() for cell in cells]
    return names if set(_COLUMNS) <= set(names) else None


def _get_cells(cells: Sequence[str], header: Sequence[str]) -> list[Any]:
    """Return the context, message and response in `cells`. Other named columns are ignored."""
    indices = [header.index(name) for name in _COLUMNS]
    if len(cells) <= max(indices) or any(map(str.strip, cells[len(header) :])):
        raise InputError(
            f"expected a JSON object or {len(header)} tab-separated columns, got {len(cells)}"
            + "; name extra columns in a header row" * (len(cells) > len(header))
        )
    return [cells[index] for index in indices]


def _parse_turns(line: str) -> list[Any]:
    fields = parse_json_object(line)
    turns = fields.get("turns")
    if turns is None and isinstance(fields.get("context"), list) and "text" in fields:
        turns = [*fields["context"], fields["text"]]  # An item of a ranker's corpus.
    if not isinstance(turns, list):
        raise InputError('the line needs "turns", a list of strings')
    if len(turns) < 2:
        raise InputError(f"a dialogue needs at least 2 turns, got {len(turns)}")
    return turns


def _is_dialogue_record(record: str | list[str]) -> bool:
    if isinstance(record, list):
        has_mrs = any("[" in cell for cell in record)
        return bool(_parse_header(record)) or (len(record) == len(_COLUMNS) and not has_mrs)
    try:
        return "turns" in parse_json_object(record)
    except InputError:
        return False
