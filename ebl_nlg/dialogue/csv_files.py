"""CSV files that people edit in a spreadsheet."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from ebl_nlg.errors import InputError, Location
from ebl_nlg.files import OutputKind, PathLike, read_text, write_output
from ebl_nlg.text.letters import normalise_text

# A spreadsheet would run such a cell as a formula, or turn it into a number or a date.
_NEEDS_ESCAPING = re.compile(r"[=+\-@'\s]|[\d\W]+$")


def write_csv_rows(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    text = io.StringIO()
    escaped_rows = (["'" + c if _NEEDS_ESCAPING.match(c) else c for c in row] for row in rows)
    csv.writer(text).writerows([header, *escaped_rows])
    header_pattern = rb"(\xef\xbb\xbf)?" + re.escape(",".join(header).encode())
    kind = OutputKind("a CSV file with the same columns", header_pattern)
    write_output(path, kind, text.getvalue().encode("utf-8-sig"))


def read_csv_rows(
    path: PathLike, column_names: Sequence[str]
) -> Iterator[tuple[Location, list[str]]]:
    """Yield the cells under `column_names` for each row below the header, in NFC.

    The delimiter may be a comma, a semicolon or a tab.
    """
    text = normalise_text(read_text(path))
    for delimiter in ",;\t":
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            normalised_rows = ([cell.strip().lower() for cell in row] for row in rows)
            header = next((row for row in normalised_rows if set(column_names) <= set(row)), None)
            for row in rows if header else ():
                cells = dict(zip(header or (), row, strict=False))
                values = [cells.get(name, "").strip().removeprefix("'") for name in column_names]
                if any(values) and [cell.lower() for cell in values] != list(column_names):
                    yield Location(str(path), rows.line_num), values
        except csv.Error as cause:
            raise InputError(f"not CSV: {cause}", Location(str(path), rows.line_num)) from None
        if header:
            return
    raise InputError(
        f"no header row has the columns {', '.join(column_names)}", Location(str(path))
    )


def compute_row_id(*texts: str) -> str:
    """Return a hash of `texts`, with a prefix that stops a spreadsheet reading it as a number."""
    return "k" + hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]
