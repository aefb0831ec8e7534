"""Generation results as JSON records, UDF derivations and [incr tsdb()] profile rows."""

from typing import Any

from ebl_nlg.api.batches import generate_item
from ebl_nlg.api.generator import Generator
from ebl_nlg.api.results import Result
from ebl_nlg.chart.udf import UdfWriter
from ebl_nlg.corpus import Item
from ebl_nlg.corpus.profiles import ProfileResult, ProfileRow
from ebl_nlg.semantics import simplemrs


def build_record(item: Item, result: Result) -> dict[str, Any]:
    record: dict[str, Any] = {
        "id": item.id,
        "status": result.status,
        "route": result.route,
        "complete": result.complete,
        "strings": result.strings,
        "ms": round(result.ms, 3),
    }
    if result.reason is not None:
        record["error" if result.status == "error" else "reason"] = result.reason
    if result.refusal is not None:
        record |= {"unlicensed": result.refusal.culprits, "nearest": result.refusal.nearest}
    if result.relaxations is not None:
        record["relaxations"] = result.relaxations
    if result.notes:
        record["notes"] = result.notes
    if result.scores:
        record["scores"] = [scored.score for scored in result.scores]
        record["features"] = [
            {name: round(value, 4) for name, value in scored.features.items()}
            for scored in result.scores
        ]
    return record


def format_derivations(result: Result, generator: Generator) -> list[str]:
    """Return the derivations of `result` in UDF, with edge ids that are unique across them."""
    writer = UdfWriter(morphology=generator.grammar.morphology)
    return [writer.format_realisation(derivation) for derivation in result.derivations]


def build_profile_row(n: int | None, generator: Generator, item: Item) -> tuple[ProfileRow, bool]:
    """Generate from `item`, and return its profile row and whether its status is `ok`."""
    result = generate_item(generator, item, n, meanings=True)
    derivations = format_derivations(result, generator)
    realisations = zip(result.strings, result.meanings, derivations, strict=True)
    readings = tuple(
        ProfileResult(text, simplemrs.encode(mrs), udf) for text, mrs, udf in realisations
    )
    row = ProfileRow(
        item,
        readings,
        result.ms,
        result.reason,
        is_count_exact=result.status != "limit" and (n is None or result.complete or not readings),
        is_input_valid=result.status != "error",
    )
    return row, result.status == "ok"
