"""Items from JSON: one object per line, indented objects, or an array of them."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from ebl_nlg.corpus.items import Item
from ebl_nlg.corpus.lines import MAX_LINE_CHARACTERS, LineReader, describe_encoding_error
from ebl_nlg.errors import Location
from ebl_nlg.files.json_text import decode_json, describe_json_error
from ebl_nlg.semantics.unsupported_formats import describe_unsupported_format

type Builder[Built] = Callable[[dict[str, Any], Location, int], Built]

_BRACE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([{}])')
_SEPARATOR = re.compile(r"[\s,\[\]]*+")


def read_json(line: str, lines: LineReader) -> Iterator[Item]:
    """Yield the items that start on `line`; if it opens an array, all those of the array."""
    return read_json_objects(line, lines, _build_item)


def read_json_objects[Built](
    line: str, lines: LineReader, build: Builder[Built]
) -> Iterator[Built | Item]:
    """Like `read_json`, with `build` for each object. An invalid one is an `Item` with an error."""
    in_array = line.lstrip().startswith("[")
    # An indented object has line breaks after these characters. Any other line must be complete.
    if in_array or line.rstrip().endswith(("{", "[", ",")) or _has_several_objects(line):
        yield from _read_objects(line, lines, in_array, build)
    else:
        yield _decode_item(line, lines.get_location(), lines.count_item(), build)


def _has_several_objects(line: str) -> bool:
    """Return whether `line` has adjacent objects, as from files joined without a line feed."""
    return "}{" in line and line.rstrip().endswith("}")


def _read_objects[Built](
    line: str, lines: LineReader, in_array: bool, build: Builder[Built]
) -> Iterator[Built | Item]:
    position = 0
    while True:
        separator = _SEPARATOR.match(line, position)
        assert separator is not None
        in_array = in_array and "]" not in separator[0]
        position = separator.end()
        if position < len(line):
            location = lines.get_location()
            text, line, position = _read_object_text(line, position, lines)
            yield _decode_item(text, location, lines.count_item(), build)
        elif not in_array:
            return
        elif not (line := next(lines, "")):
            error = "the file ends before the ']' that closes its JSON array"
            yield Item(lines.count_item(), lines.get_location(), error=error)
            return
        else:
            position = 0


def _read_object_text(line: str, start: int, lines: LineReader) -> tuple[str, str, int]:
    """Return the object that opens at `start`, and the line and position to resume at."""
    if line[start] != "{":
        end = line.find("{", start)
        end = len(line) if end < 0 else end
        return line[start:end], line, end
    text, depth = "", 0
    while len(text) < MAX_LINE_CHARACTERS:
        for brace in _BRACE.finditer(line, start):
            depth += {"{": 1, "}": -1, None: 0}[brace[1]]
            if depth == 0:
                return text + line[start : brace.end()], line, brace.end()
        text += line[start:]
        line, start = next(lines, ""), 0
        if not line or line.startswith("{"):  # The next object: this one is never closed.
            return text, line, 0
    return text, line, len(line)


def _decode_item[Built](
    text: str, location: Location, item_number: int, build: Builder[Built]
) -> Built | Item:
    if encoding_error := describe_encoding_error(text):
        return Item(item_number, location, error=encoding_error)
    try:
        record = decode_json(text)
    except ValueError as cause:
        error = f"invalid JSON: {describe_json_error(cause, location.line)}"
        return Item(item_number, location, error=describe_unsupported_format(text) or error)
    if not isinstance(record, dict):
        return Item(item_number, location, error="expected a JSON object")
    return build(record, location, item_number)


def _build_item(record: dict[str, Any], location: Location, item_number: int) -> Item:
    if "mrs" not in record and ("relations" in record or "nodes" in record):
        return Item(item_number, location, record)
    identifier, mrs, text, context = map(record.get, ("id", "mrs", "text", "context"))
    if identifier is None:
        identifier = item_number
    elif not (isinstance(identifier, int) or _is_text(identifier) or _is_finite(identifier)):
        return Item(item_number, location, error='"id" must be a number or a string')
    if mrs is not None and not isinstance(mrs, str | dict):
        error = '"mrs" must be a string or an object'
    elif text is not None and not _is_text(text):
        error = '"text" must be a string of valid Unicode'
    elif context is not None and not (isinstance(context, list) and all(map(_is_text, context))):
        error = '"context" must be a list of strings'
    elif mrs is None and text is None:
        error = 'the object has no "mrs"'
    else:
        return Item(identifier, location, mrs, text, tuple(context or ()))
    return Item(identifier, location, error=error)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and describe_encoding_error(value) is None


def _is_finite(value: object) -> bool:
    return isinstance(value, float) and math.isfinite(value)
