"""[incr tsdb()] profiles (https://github.com/delph-in/docs/wiki/ItsdbTop), read and written."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
lazy import tempfile

import attrs
lazy from delphin import tsdb

from ebl_nlg import files
from ebl_nlg.corpus.items import Item
from ebl_nlg.corpus.lines import describe_encoding_error
from ebl_nlg.corpus.tables import TableReader
from ebl_nlg.errors import EblError, Location

# The values of the `comment` column of the `parse` table.
INEXACT_COUNT_COMMENT = "readings is a lower bound: the search was cut short"
INVALID_INPUT_COMMENT = "the input is invalid"

_CONTEXT_LENGTH = 2
_WRITTEN_COLUMNS = frozendict(
    {
        "item": "i-id i-input i-wf i-length i-comment",
        "run": "run-id application grammar items",
        "parse": "parse-id run-id i-id readings total error comment",
        "result": "parse-id result-id derivation surface mrs",
    }
)
_KEY_COLUMNS = ("i-id", "run-id", "parse-id")
_INTEGER_COLUMNS = ("result-id", "i-wf", "i-length", "i-difficulty", "items", "readings", "total")
_COLUMN_TYPES = frozendict.fromkeys(_KEY_COLUMNS + _INTEGER_COLUMNS, ":integer") | {
    "i-date": ":date"
}


@attrs.frozen
class ProfileResult:
    """One result: a string that was generated, or an MRS that was parsed."""

    surface: str = ""
    mrs: str = ""
    derivation: str = ""


@attrs.frozen
class ProfileRow:
    """The results for one item. `reading_count` may exceed the number of `readings` stored."""

    item: Item
    readings: tuple[ProfileResult, ...] = ()
    milliseconds: float = 0.0
    error: str | None = None
    reading_count: int = 0
    is_count_exact: bool = True
    is_input_valid: bool = True


def read_profile(directory: files.PathLike) -> Iterator[Item]:
    """Yield each item with its preferred result, or its first where none is marked.

    An item with no result is an error, unless no item has one: the items are then sentences.
    """
    profile = TableReader(directory)
    selected_results = _select_results(profile)
    selected_keys = set(selected_results.values())
    results = profile.read_rows("result", "parse-id", "result-id", "mrs", "derivation")
    read_ahead: dict[tuple[str, str], list[str]] = {}  # Grows only if the tables differ in order.
    for item, is_well_formed in _read_item_table(profile):
        key = selected_results.pop(str(item.id), None)
        while key and key not in read_ahead and (row := next(results, None)):
            if (row[0], row[1]) in selected_keys:
                read_ahead[row[0], row[1]] = row[2:]
        mrs, derivation = read_ahead.pop(key, ("", "")) if key else ("", "")
        error = item.error or describe_encoding_error(mrs) or describe_encoding_error(derivation)
        if not mrs and (selected_keys or not is_well_formed):
            error = "the profile has no accepted MRS for this item"
        yield attrs.evolve(item, mrs=mrs or None, derivation=derivation or None, error=error)


def read_profile_sentences(directory: files.PathLike) -> Iterator[Item]:
    return (item for item, _ in _read_item_table(TableReader(directory)))


def read_profile_strings(directory: files.PathLike) -> Iterator[tuple[str, list[str], str, str]]:
    """Yield (id, strings, error, comment) for each item of the generation profile `directory`."""
    profile = TableReader(directory)
    strings: dict[str, list[str]] = {}
    for parse_id, surface in profile.read_rows("result", "parse-id", "surface"):
        strings.setdefault(parse_id, []).append(surface)
    for parse_id, item_id, error, comment in profile.read_rows(
        "parse", "parse-id", "i-id", "error", "comment"
    ):
        yield item_id, strings.get(parse_id, []), error, comment


def _read_item_table(profile: TableReader) -> Iterator[tuple[Item, bool]]:
    context: tuple[str, ...] = ()
    columns = profile.schema["item"]
    for location, values in profile.read_located_rows("item", *columns):
        row = dict(zip(columns, values, strict=True))
        id_text, text, fields = row.get("i-id", ""), row.get("i-input", ""), tuple(row.items())
        encoding_error = describe_encoding_error(id_text + text)
        identifier = int(id_text) if id_text.isdecimal() and len(id_text) < 100 else id_text
        if encoding_error:
            yield Item(location.line, location, error=encoding_error, fields=fields), False
        else:
            item = Item(identifier, location, text=text or None, context=context, fields=fields)
            yield item, row.get("i-wf") != "0"
            context = (*context, text)[-_CONTEXT_LENGTH:]


def _select_results(profile: TableReader) -> dict[str, tuple[str, str]]:
    """Map each item to the (parse-id, result-id) to use. Later rows override earlier ones."""
    annotations = {
        row[0]: row[1:] for row in profile.read_rows("tree", "parse-id", "t-version", "t-active")
    }
    preferred = {
        parse_id: result_id
        for parse_id, version, result_id in profile.read_rows(
            "preference", "parse-id", "t-version", "result-id"
        )
        if parse_id not in annotations or annotations[parse_id][0] == version
    }
    results: dict[str, str] = {}

    def get_sort_key(parse_id: str, result_id: str) -> tuple[bool, int, str]:
        return preferred.get(parse_id) != result_id, len(result_id), result_id

    for parse_id, result_id in profile.read_rows("result", "parse-id", "result-id"):
        is_rejected = parse_id in annotations and annotations[parse_id][1] == "0"
        if not is_rejected and get_sort_key(parse_id, result_id) <= get_sort_key(
            parse_id, results.get(parse_id, result_id)
        ):
            results[parse_id] = result_id
    return {
        item_id.lstrip("0") or "0": (parse_id, results[parse_id])
        for parse_id, item_id in profile.read_rows("parse", "parse-id", "i-id")
        if parse_id in results
    }


def write_profile(
    directory: files.PathLike, profile_rows: Iterable[ProfileRow], grammar: str = ""
) -> None:
    """Write a new profile atomically. `directory` must be absent or empty.

    Items keep their ids while those are increasing integers; `i-comment` has any other id. Items
    from a profile keep their other fields.
    """
    target = Path(os.path.realpath(directory))
    try:
        files.check_output(directory, files.EMPTY_DIRECTORY)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as temporary_directory:
            temporary_path = Path(temporary_directory, "profile")
            _write_tables(temporary_path, profile_rows, grammar)
            if target.exists():
                target.rmdir()  # Windows cannot rename over a directory, even an empty one.
            temporary_path.replace(target)
    except OSError as cause:
        message = f"cannot write the profile: {files.describe_os_error(cause)}"
        raise EblError(message, Location(str(directory))) from None


def _write_tables(directory: Path, profile_rows: Iterable[ProfileRow], grammar: str) -> None:
    """Write the tables. `item` is last, since its columns are the union over all items."""

    def write_row(table: str, *values: object) -> None:
        line = tsdb.join([str(value) for value in values])
        streams[table].write(f"{line}\n".encode(errors="replace"))

    directory.mkdir()
    columns = {table: names.split() for table, names in _WRITTEN_COLUMNS.items()}
    item_rows: list[dict[str, object]] = []
    with contextlib.ExitStack() as stack:
        streams = {table: stack.enter_context((directory / table).open("wb")) for table in columns}
        item_id = -1
        for profile_row in profile_rows:
            item = profile_row.item
            item_id = item.id if type(item.id) is int and item.id > item_id else max(item_id, 0) + 1
            item_rows.append(_build_item_row(item, item_id))
            write_row("parse", item_id, 0, item_id, *_build_parse_values(profile_row))
            for result_id, result in enumerate(profile_row.readings):
                write_row(
                    "result", item_id, result_id, result.derivation, result.surface, result.mrs
                )
        if item_rows:
            columns["item"] = list(dict.fromkeys(name for row in item_rows for name in row))
        for row in item_rows:
            write_row("item", *(row.get(name, "") for name in columns["item"]))
        write_row("run", 0, "ebl-nlg", grammar, len(item_rows))
    schema = {
        table: [
            tsdb.Field(name, _COLUMN_TYPES.get(name, ":string"), [":key"] * (name in _KEY_COLUMNS))
            for name in names
        ]
        for table, names in columns.items()
    }
    tsdb.write_schema(directory, schema)


def _build_item_row(item: Item, item_id: int) -> dict[str, object]:
    text = item.text or ""
    defaults = {"i-wf": 1, "i-length": len(text.split()), "i-comment": ""}
    row: dict[str, object] = dict(item.fields)
    row |= {"i-id": item_id, "i-input": text}
    row |= {name: value for name, value in defaults.items() if name not in row}
    if item_id != item.id:
        row["i-comment"] = f"{row['i-comment']}; {item.id}" if row["i-comment"] else item.id
    return row


def _build_parse_values(profile_row: ProfileRow) -> tuple[int, int, str, str]:
    """Return the columns `readings`, `total`, `error` and `comment` of the `parse` table."""
    comment = "" if profile_row.is_count_exact else INEXACT_COUNT_COMMENT
    return (
        max(profile_row.reading_count, len(profile_row.readings)),
        round(profile_row.milliseconds),
        profile_row.error or profile_row.item.error or "",
        comment if profile_row.is_input_valid else INVALID_INPUT_COMMENT,
    )
