"""Validation of one input line of `dialogue respond`."""

import json
from collections.abc import Callable, Mapping
from typing import Any, Self

import attrs

from ebl_nlg.dialogue.reading import find_turn_error
from ebl_nlg.errors import InputError

_MAX_CANDIDATES = 10_000


@attrs.frozen
class Request:
    context: list[str]
    candidates: list[str]
    mrs_inputs: list[str]
    uses_model_source: bool  # True if the line has neither "candidates" nor "mrs".

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any], warn: Callable[[str], None]) -> Self:
        """Validate the JSON object `fields`.

        An invalid candidate or earlier turn is passed to `warn` and ignored. An invalid last turn
        raises `InputError`.
        """
        turns, candidates, mrs_inputs = (
            _get_list(fields, key) for key in ("context", "candidates", "mrs")
        )
        if not turns:
            raise InputError('the line needs "context", a list of one or more turns')
        if error_message := find_turn_error(turns[-1]):
            raise InputError(f"the last turn {error_message}, so there is nothing to answer")
        if not all(isinstance(mrs, str) for mrs in mrs_inputs):
            raise InputError('"mrs" must be a list of strings')
        if len(candidates) + len(mrs_inputs) > _MAX_CANDIDATES:
            raise InputError(
                f'"candidates" and "mrs" exceed the limit of {_MAX_CANDIDATES:,} items'
            )
        context = _clean_texts(turns, "turn", warn)
        usable = [
            candidate for candidate in _clean_texts(candidates, "candidate", warn) if candidate
        ]
        uses_model_source = fields.get("candidates") is None and fields.get("mrs") is None
        return cls(context, usable, mrs_inputs, uses_model_source)


def get_request_id(fields: Mapping[str, Any], default: object) -> object:
    """Return the `id` in `fields`, or `default`. It must be serialisable in the response."""
    identifier = fields.get("id", default)
    try:
        json.dumps(identifier, ensure_ascii=False, allow_nan=False).encode()
    except ValueError, RecursionError:
        raise InputError('the "id" cannot be written as JSON in UTF-8') from None
    return identifier


def _get_list(fields: Mapping[str, Any], key: str) -> list[Any]:
    value = fields.get(key)
    return value if isinstance(value, list) else [] if value is None else [value]


def _clean_texts(texts: list[Any], field_name: str, warn: Callable[[str], None]) -> list[str]:
    cleaned = []
    for position, text in enumerate(texts, 1):
        if error_message := find_turn_error(text):
            warn(f"{field_name} {position} {error_message}")
        cleaned.append("" if error_message else " ".join(text.split()))
    return cleaned
