"""What generation and parsing runs share: reading saved runs, and pairing their items."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from ebl_nlg.corpus.items import Item
from ebl_nlg.corpus.json_items import read_json_objects
from ebl_nlg.corpus.lines import LineReader, describe_encoding_error, open_lines
from ebl_nlg.corpus.tables import TableReader
from ebl_nlg.errors import InputError, Location
from ebl_nlg.files import PathLike
from ebl_nlg.grammar.grammar import resolve_config_path

ONLY_OLD, ONLY_NEW = "only the old run has it", "only the new run has it"
_SUITE_HINT = "To compare grammars, give a suite too"


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


def pair_items[Entry: _Identified](
    old: Iterable[Entry], new: Iterable[Entry]
) -> Iterator[tuple[Entry | None, Entry | None]]:
    """Yield the items of `old` and `new` that have the same id, with None for a missing one.

    Items with a duplicate id are paired in order of occurrence.
    """
    pending = dict(_key_by_occurrence(old))
    for key, after in _key_by_occurrence(new):
        yield pending.pop(key, None), after
    for before in pending.values():
        yield before, None


def _key_by_occurrence[Entry: _Identified](
    run: Iterable[Entry],
) -> Iterator[tuple[tuple[str, int], Entry]]:
    occurrence_counts = Counter[str]()
    for item in run:
        occurrence_counts[item.id] += 1
        yield (item.id, occurrence_counts[item.id]), item


def is_profile(source: PathLike) -> bool:
    """Return True if `source` is a directory. Raise `InputError` if it is that of a grammar."""
    if not os.path.isdir(source):
        return False
    if resolve_config_path(source).is_file():
        raise InputError(f"this is a grammar. {_SUITE_HINT}", Location(str(source)))
    return True


def is_parse_run(source: PathLike) -> bool:
    """Return True for a file of `parse --json`, or a profile with results but no strings."""
    if is_profile(source):
        rows = TableReader(source).read_rows("result", "surface")
        return {bool(surface) for (surface,) in rows} == {False}
    if not os.path.isfile(source):  # A pipe can be read only once.
        return False
    with open_lines(source) as lines:
        return _is_run_record(next(_iterate_objects(lines), (None, None))[0], "mrs")


def read_records(source: PathLike, command: str, key: str) -> Iterator[dict[str, Any]]:
    """Yield the JSON objects that `command` wrote. Each must have a list of strings at `key`."""
    with open_lines(source) as lines:
        for record, location in _iterate_objects(lines):
            if record is None or not _is_run_record(record, key):
                message = f"expected a line of `{command} --json`. {_SUITE_HINT}"
                raise InputError(message, location)
            if isinstance(record["id"], float) and record["id"].is_integer():
                record["id"] = int(record["id"])  # A data frame may have written 1 as 1.0.
            yield record


def _iterate_objects(lines: LineReader) -> Iterator[tuple[dict[str, Any] | None, Location]]:
    """Yield each JSON object of `lines`, or None for text that is not one, with its location."""
    for line in filter(str.strip, lines):
        if encoding_error := describe_encoding_error(line):
            raise InputError(encoding_error, lines.get_location())
        for item in read_json_objects(line, lines, lambda record, location, _: (record, location)):
            yield (None, item.location) if isinstance(item, Item) else item


def _is_run_record(record: dict[str, Any] | None, key: str) -> bool:
    if not (record and "id" in record and isinstance(record.get(key), list)):
        return False
    return all(isinstance(text, str) for text in record[key])
