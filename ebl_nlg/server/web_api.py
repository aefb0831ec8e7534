"""The operations of the DELPH-IN Web API (https://github.com/delph-in/docs/wiki/ErgApi)."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import attrs
lazy from delphin import derivation, eds
lazy from delphin.codecs import edsjson
lazy from delphin.exceptions import PyDelphinException

from ebl_nlg.api.readings import FORMATS, ParseResult, Reading
from ebl_nlg.api.results import Result
from ebl_nlg.corpus import Item
from ebl_nlg.errors import Location, RecordError
from ebl_nlg.export.generation_records import build_record, format_derivations
from ebl_nlg.server.services import GrammarServices, JsonObject

_SEMANTIC_FIELDS = ("mrs", "dmrs", "eds")
_REPLACED_FIELDS = ("id", "strings", "scores")  # Of `build_record`, by `results`.


def run_parser(services: GrammarServices, request: JsonObject) -> ParseResult:
    limiter = services.create_limiter(request["timeout"])
    parser = services.get_parser(request["roots"])
    return parser.parse(request["input"], request["results"], parent_limiter=limiter)


def run_generator(services: GrammarServices, request: JsonObject, meanings: bool) -> Result:
    result = services.get_generator(request["mode"], request["roots"]).generate(
        request["input"],
        request["results"],
        meanings=meanings,
        context=request["context"],
        parent_limiter=services.create_limiter(request["timeout"]),
    )
    if request["context"] and services.settings.generator_options["ranker"] is None:
        note = "the context was not used, because the server has no --ranker"
        return attrs.evolve(result, notes=(*result.notes, note))
    return result


def build_parse_response(request: JsonObject, result: ParseResult) -> JsonObject:
    results = [
        {"score": reading.score, **format_semantics(reading, request)}
        for reading in result.readings
    ]
    if request.get("derivation"):
        for fields, reading in zip(results, result.readings, strict=True):
            fields["derivation"] = _format_derivation(reading.udf(), request["derivation"])
    response = _build_response(request, results)
    response |= {"status": result.status, "route": result.route, "complete": result.complete}
    if result.reason is not None:
        response["error" if result.status == "error" else "reason"] = result.reason
    return response | {"ms": round(result.ms, 3)}


def build_generation_response(request: JsonObject, result: Result) -> JsonObject:
    scores = [scored.score for scored in result.scores]
    scores = scores or [0 - tree.cost for tree in result.derivations]
    results = [
        {"surface": text, "score": score, "templates": templates}
        for text, score, templates in zip(result.strings, scores, result.templates, strict=True)
    ]
    for index, mrs in enumerate(result.meanings):
        reading = Reading(mrs, result.derivations[index], result.roots[index], scores[index])
        results[index] |= format_semantics(reading, request)
    record = build_record(Item(0, Location("")), result)
    summary = {name: value for name, value in record.items() if name not in _REPLACED_FIELDS}
    return _build_response(request, results) | summary


def parse_sentence(services: GrammarServices, request: JsonObject) -> JsonObject:
    return build_parse_response(request, run_parser(services, request))


def generate_strings(services: GrammarServices, request: JsonObject) -> JsonObject:
    result = run_generator(services, request, any(map(request.get, _SEMANTIC_FIELDS)))
    response = build_generation_response(request, result)
    if request.get("derivation"):
        udfs = format_derivations(result, services.get_generator(request["mode"], request["roots"]))
        for fields, udf in zip(response["results"], udfs, strict=True):
            fields["derivation"] = _format_derivation(udf, request["derivation"])
    return response


def render_records(services: GrammarServices, request: JsonObject) -> JsonObject:
    records = request.pop("records")
    pattern = services.get_pattern(**request)

    def render_record(record: JsonObject) -> JsonObject:
        try:
            return {"status": "ok", "text": pattern.render(record)}
        except RecordError as error:
            return {"status": "error", "error": str(error), "slot": error.slot}

    return {"results": list(map(render_record, records))}


def _build_response(request: JsonObject, results: list[JsonObject]) -> JsonObject:
    return {
        "input": request["input"],
        "readings": len(results),
        "results": [{"result-id": index, **fields} for index, fields in enumerate(results)],
    }


def _format_derivation(udf: str, notation: str) -> Any:
    return udf if notation == "udf" else derivation.from_string(udf).to_dict()


def _build_eds_json(reading: Reading) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return edsjson.to_dict(eds.from_mrs(reading.to_delphin(), predicate_modifiers=True))


_FORMATTERS: Mapping[tuple[str, str], Callable[[Reading], Any]] = frozendict(
    {
        ("mrs", "json"): FORMATS["mrs-json"],
        ("mrs", "simple"): FORMATS["simplemrs"],
        ("dmrs", "json"): FORMATS["dmrs-json"],
        ("dmrs", "simple"): FORMATS["dmrs"],
        ("eds", "json"): _build_eds_json,
    }
)


def format_semantics(reading: Reading, notations: JsonObject) -> JsonObject:
    """Return the fields that `notations` selects. A failed conversion gives None."""
    fields: JsonObject = {}
    for field in filter(notations.get, _SEMANTIC_FIELDS):
        try:
            fields[field] = _FORMATTERS[field, notations[field]](reading)
        except KeyError, PyDelphinException:  # PyDelphin's converters assume a well-formed MRS.
            fields[field] = None
            fields.setdefault("notes", []).append(f"the MRS is ill-formed, and has no {field}")
    return fields
