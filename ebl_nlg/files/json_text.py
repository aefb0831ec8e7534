"""Decoding JSON with a nesting limit that does not depend on the interpreter's stack size."""

import json
from collections.abc import Callable
from typing import Any

MAX_JSON_DEPTH = 500


class JsonDepthError(ValueError):
    """Arrays and objects are nested deeper than `MAX_JSON_DEPTH`."""

    def __str__(self) -> str:
        return f"it is too deeply nested; the limit is {MAX_JSON_DEPTH} levels"


def decode_json(text: str | bytes, object_hook: Callable[[Any], Any] | None = None) -> Any:
    """Return `json.loads(text)`. Any failure is a `ValueError`, including `JsonDepthError`."""
    try:
        value = json.loads(text, object_hook=object_hook)
    except RecursionError:
        raise JsonDepthError from None
    containers = [value] if isinstance(value, list | dict) else []
    for _ in range(MAX_JSON_DEPTH):
        containers = [
            child
            for parent in containers
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (list, dict))
        ]
        if not containers:
            return value
    raise JsonDepthError


def describe_json_error(error: ValueError, first_line: int = 1) -> str:
    """Describe an `error` from `decode_json`, for text that starts on line `first_line`."""
    if isinstance(error, json.JSONDecodeError):
        position = f"line {first_line + error.lineno - 1}, column {error.colno}"
        is_truncated = not error.doc[error.pos :].strip()
        return f"{error.msg.removesuffix(' at')} at {'the end' if is_truncated else position}"
    return str(error) if isinstance(error, JsonDepthError) else "a number has too many digits"
