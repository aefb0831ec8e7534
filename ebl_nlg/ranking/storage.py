"""Model files: a versioned NumPy archive of plain arrays and one JSON document, with no pickle."""

import io
import json
from collections.abc import Callable
from typing import Any

import numpy as np

from ebl_nlg.errors import Location, StoredFileError
from ebl_nlg.files import PathLike, read_versioned, write_versioned
from ebl_nlg.files.json_text import decode_json

FORMAT_VERSION = 1
_ARRAY_KEY = "$array"


def save_record(path: PathLike, kind: str, record: dict[str, Any]) -> None:
    """Write `record`, any nesting of JSON values and arrays. The output is deterministic."""
    arrays: dict[str, Any] = {}

    def extract_array(array: Any) -> dict[str, str]:
        name = str(len(arrays))
        arrays[name] = array
        return {_ARRAY_KEY: name}

    document = json.dumps(record, default=extract_array).encode()
    archive = io.BytesIO()
    np.savez(archive, document=np.frombuffer(document, np.uint8), **arrays)
    write_versioned(path, kind, FORMAT_VERSION, archive.getvalue())


def load_record[Model](
    path: PathLike, kind: str, from_record: Callable[[dict[str, Any]], Model]
) -> Model:
    """Return `from_record` of the record at `path`. Raise `StoredFileError` if either fails."""
    _, payload = read_versioned(path, kind, FORMAT_VERSION)
    try:
        with np.load(io.BytesIO(payload), allow_pickle=False) as archive:
            record = decode_json(
                archive["document"].tobytes(),
                object_hook=lambda node: (
                    _validate_numeric_array(archive[node[_ARRAY_KEY]])
                    if _ARRAY_KEY in node
                    else node
                ),
            )
        return from_record(record)
    except Exception as cause:  # The archive, JSON and NumPy each fail in many ways.
        message = f"the content is not that of a {kind} file: {cause}"
        raise StoredFileError(message, Location(str(path))) from None


def require_consistent(condition: object, part_name: str) -> None:
    """Raise `ValueError` naming `part_name` unless `condition` is true.

    For invariants of a loaded record that a test input might not exercise.
    """
    if not condition:
        raise ValueError(f"its {part_name} are inconsistent")


def is_index_array(array: Any, size: int) -> bool:
    """Return whether `array` holds only integers in `range(size)`."""
    return bool(array.dtype.kind == "i" and np.all(array >= 0) and np.all(array < size))


def is_offset_array(array: Any, total: int) -> bool:
    """Return whether `array` is a non-decreasing sequence of offsets that ends at `total`."""
    return bool(
        is_index_array(array, total + 1) and array[-1] == total and np.all(np.diff(array) >= 0)
    )


def _validate_numeric_array(array: Any) -> Any:
    if array.dtype.kind not in "iuf" or not np.isfinite(array).all():
        raise ValueError(f"an array of type {array.dtype} has non-numeric or non-finite values")
    return array
