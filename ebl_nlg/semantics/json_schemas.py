"""Validating MRS JSON and DMRS JSON (MrsRFC), so that an error names the invalid key."""

import json
from typing import Any, NamedTuple

from ebl_nlg.errors import InputError


class Record(NamedTuple):
    """A JSON object with known keys. Other keys are ignored, and null counts as absent."""

    required: dict[str, Schema]
    optional: dict[str, Schema]


# A list is an array of its one element; a dict is an object with any keys and values under "*".
type Schema = type | Record | list[Schema] | dict[str, Schema] | tuple[Schema, ...]

_SCALAR = str, int
_PREDICATE = str, Record({"lemma": str, "pos": str}, {"sense": _SCALAR})
_HANDLE_CONSTRAINT = Record({"high": str, "relation": str, "low": str}, {})
_INDIVIDUAL_CONSTRAINT = Record({"left": str, "relation": str, "right": str}, {})
_RELATION = Record({"predicate": _PREDICATE, "label": str}, {"arguments": {"*": (*_SCALAR, float)}})
MRS_SCHEMA = Record(
    {"relations": [_RELATION]},
    {
        "top": str,
        "index": str,
        "constraints": [(_HANDLE_CONSTRAINT, _INDIVIDUAL_CONSTRAINT)],
        "variables": {"*": Record({}, {"properties": {"*": _SCALAR}})},
    },
)
_NODE = Record(
    {"nodeid": _SCALAR, "predicate": _PREDICATE},
    {"sortinfo": {"*": _SCALAR}, "carg": (*_SCALAR, float)},
)
_LINK = Record({"from": _SCALAR, "to": _SCALAR}, {"rargname": str, "post": str})
DMRS_SCHEMA = Record({"nodes": [_NODE]}, {"top": _SCALAR, "index": _SCALAR, "links": [_LINK]})

_TYPE_NAMES = frozendict(
    {str: "a string", int: "an integer", float: "a number", list: "an array", dict: "an object"}
)


def validate_json(value: object, schema: Schema, path: str = "") -> Any:
    """Return the parts of `value` that `schema` describes, or raise `InputError` naming `path`."""
    alternatives = schema if type(schema) is tuple else (schema,)
    matching = [option for option in alternatives if isinstance(value, _get_json_type(option))]
    if not matching:
        expected = " or ".join(
            dict.fromkeys(_TYPE_NAMES[_get_json_type(option)] for option in alternatives)
        )
        is_literal = value is None or isinstance(value, bool)
        actual = json.dumps(value) if is_literal else _TYPE_NAMES.get(type(value), "not JSON")
        raise InputError(f"{path} must be {expected}, but is {actual}")
    match matching[0], value:
        case Record(), dict(members):
            records = [option for option in matching if isinstance(option, Record)]
            closest = min(records, key=lambda record: len(record.required.keys() - members.keys()))
            return _validate_record(members, closest, path)
        case list([element]), list(items):
            return [
                validate_json(item, element, f"{path}[{index}]") for index, item in enumerate(items)
            ]
        case {"*": element}, dict(members):
            return {
                str(key): validate_json(member, element, f"{path}.{key}")
                for key, member in members.items()
            }
    return value


def _validate_record(members: dict[str, Any], record: Record, path: str) -> dict[str, Any]:
    for key in record.required:
        if key not in members:
            raise InputError(f"'{key}' is missing from {path}")
    return {
        key: validate_json(members[key], schema, f"{path}.{key}" if path else key)
        for key, schema in (record.required | record.optional).items()
        if key in record.required or members.get(key) is not None
    }


def _get_json_type(schema: Schema) -> type:
    if isinstance(schema, type):
        return schema
    return list if isinstance(schema, list) else dict
