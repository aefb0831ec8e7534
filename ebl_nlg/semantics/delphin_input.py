"""Reading the formats that PyDelphin's codecs decode: MRS JSON, MRX and the formats of DMRS."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import ParseError

from delphin import dmrs, mrs, predicate
from delphin.codecs import dmrsjson, dmrx, mrsjson, mrx, simpledmrs
from delphin.exceptions import PyDelphinException

from ebl_nlg.errors import InputError
from ebl_nlg.files.json_text import decode_json, describe_json_error
from ebl_nlg.semantics import simplemrs, tokens
from ebl_nlg.semantics.json_schemas import DMRS_SCHEMA, MRS_SCHEMA, validate_json
from ebl_nlg.semantics.mrs import Mrs, Predication, format_symbol, normalise_predicate

# These formats do not mark constants. In a role with another name, a non-variable is a constant.
_VARIABLE_ROLE = re.compile(r"(?i)ARG\d*|RSTR|BODY|[LR]-(?:INDEX|HNDL)")
_MISSING_PART = "a required part is missing or has an invalid value"


def read_with_delphin(value: object) -> Mrs:
    """Return the `Mrs` for text, a decoded JSON object or a PyDelphin object."""
    if isinstance(value, str):
        text = value.removeprefix("\ufeff").strip()
        if text.startswith("<"):
            element = _extract_element(text)
            is_dmrs = element.startswith("<dmrs")
            with _report_errors("DMRX" if is_dmrs else "MRX"):
                return _convert_structure((dmrx if is_dmrs else mrx).decode(element))
        if not text.startswith("{"):
            with _report_errors("SimpleDMRS"):
                return _convert_structure(simpledmrs.decode(text))
        try:
            value = decode_json(text)
        except ValueError as cause:
            message = f"cannot read the MRS as JSON: {describe_json_error(cause)}"
            raise InputError(message) from None
    if isinstance(value, dict):
        return _read_json(value)
    if not isinstance(value, mrs.MRS | dmrs.DMRS):
        raise InputError(f"expected an MRS, but found a value of type {type(value).__name__}")
    with _report_errors(f"PyDelphin's {type(value).__name__}"):
        return _convert_structure(value)


def _read_json(document: dict[str, Any]) -> Mrs:
    if "nodes" in document:
        with _report_errors("DMRS JSON"):
            document = validate_json(document, DMRS_SCHEMA)
            _join_predicate_parts(document["nodes"])
            return _convert_structure(dmrsjson.from_dict(document))
    if "relations" in document:
        with _report_errors("MRS JSON"):
            document = validate_json(document, MRS_SCHEMA)
            _join_predicate_parts(document["relations"])
            return _convert_structure(mrsjson.from_dict({"top": None} | document))
    raise InputError('expected the key "relations" of MRS JSON or "nodes" of DMRS JSON')


def _join_predicate_parts(predications: list[dict[str, Any]]) -> None:
    for predication in predications:
        if isinstance(parts := predication["predicate"], dict):
            sense = str(parts["sense"]) if "sense" in parts else None
            predication["predicate"] = predicate.create(parts["lemma"], parts["pos"], sense)


def _extract_element(document: str) -> str:
    """Return the only MRS element of the XML `document`, without the prologue and its entities."""
    start_offsets = [match.start() for match in re.finditer(r"<d?mrs[\s>]", document)]
    if len(start_offsets) != 1:
        raise InputError(f"expected one <mrs> or <dmrs> element, but found {len(start_offsets)}")
    return re.sub(r"</d?mrs-list>\s*$", "", document[start_offsets[0] :])


@contextlib.contextmanager
def _report_errors(format_name: str) -> Iterator[None]:
    try:
        yield
    except Exception as cause:  # PyDelphin's codecs raise whatever a malformed input causes.
        message = f"cannot read the MRS as {format_name}: {_describe_error(cause)}"
        raise InputError(message) from None


def _describe_error(cause: Exception) -> str:
    if isinstance(cause, StopIteration):
        return "unexpected end of input"
    if isinstance(cause, InputError | PyDelphinException | ParseError):
        return str(getattr(cause, "message", None) or cause)
    return _MISSING_PART


def _convert_structure(structure: Any) -> Mrs:
    if len(structure.predications) > simplemrs.MAX_PREDICATIONS:
        raise InputError(f"the MRS has more than the limit of {simplemrs.MAX_PREDICATIONS} EPs")
    if isinstance(structure, dmrs.DMRS):
        _check_node_references(structure)
        structure = mrs.from_dmrs(structure)
    variables = {name: tuple(values.items()) for name, values in structure.variables.items()}
    hcons = [(high, relation.lower(), low) for high, relation, low in structure.hcons]
    icons = [(left, relation.lower(), right) for left, relation, right in structure.icons]
    predications = [_convert_predication(ep) for ep in structure.rels]
    result = Mrs(structure.top, structure.index, predications, variables, hcons, icons)
    return simplemrs.decode(simplemrs.encode(result))  # One reader validates every format.


def _check_node_references(graph: Any) -> None:
    node_ids = {None, *(node.id for node in graph.nodes)}
    endpoints = [node_id for link in graph.links for node_id in (link.start, link.end)]
    for node_id in (graph.top, graph.index, *endpoints):
        if node_id not in node_ids:
            raise InputError(f"there is no node with the id {node_id}")


def _convert_predication(ep: Any) -> Predication:
    arguments = {role: str(value) for role, value in ep.args.items() if role != "CARG"}
    constants = tuple(
        (role, arguments.pop(role))
        for role in sorted(arguments)
        if not (_VARIABLE_ROLE.fullmatch(role) or tokens.is_variable(arguments[role]))
    )
    constant = None if ep.carg is None else str(ep.carg)
    symbol = format_symbol(tokens.decode_string(ep.predicate))
    return Predication(
        normalise_predicate(symbol), ep.label, arguments, constant, symbol, constants
    )
