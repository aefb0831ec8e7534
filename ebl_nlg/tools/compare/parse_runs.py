"""Parsing runs: the readings of each item of a test suite, from a grammar or a saved run."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import attrs

from ebl_nlg.api.batches import map_items, parse_item
from ebl_nlg.api.parser import Parser
from ebl_nlg.corpus import Item
from ebl_nlg.corpus.profiles import INEXACT_COUNT_COMMENT
from ebl_nlg.corpus.suites import convert_asterisk, get_judgement, read_test_suite
from ebl_nlg.corpus.tables import TableReader
from ebl_nlg.files import PathLike
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parallel import Workers
from ebl_nlg.tools.compare.runs import is_profile, read_records

# A profile stores no status. These errors mean "no reading"; any other may have ended the search.
_NO_READING_ERROR = re.compile(
    r"lexical gap|no lexicon entr|lexicon does not cover|unknown word|every word is known",
    re.IGNORECASE,
)
_NOT_ALL_READINGS = "not every reading was requested; parse with --all and no subgrammar"


@attrs.frozen
class ParsedItem:
    """The readings of one item. `mrss` has their SimpleMRS, and may be fewer than `reading_count`.

    `interruption` is the limit or error because of which `reading_count` is only a lower bound.
    `is_grammatical` is None for an item that counts towards neither coverage nor overgeneration.
    """

    id: str
    text: str
    is_grammatical: bool | None
    reading_count: int
    mrss: tuple[str, ...]
    interruption: str | None = None

    @property
    def doubt(self) -> str | None:
        """The reason why `mrss` may lack a reading, or None if it has them all."""
        if self.interruption is None and len(self.mrss) < self.reading_count:
            return f"{len(self.mrss)} of {self.reading_count} MRSs are stored; parse with --all"
        return self.interruption


def parse_suite(
    grammar: Grammar, items: Iterable[Item], workers: Workers | None = None, **options: Any
) -> Iterator[ParsedItem]:
    """Yield all the readings of each of `items`. `options` are those of `Parser`."""
    return map_items(
        functools.partial(Parser, **options),
        _parse_all_readings,
        map(convert_asterisk, items),
        grammar,
        workers or Workers(),
    )


def _parse_all_readings(parser: Parser, item: Item) -> ParsedItem:
    result = parse_item(parser, item, None)
    mrss = tuple(reading.simplemrs() for reading in result.readings)
    interruption = None if result.complete else result.reason or _NOT_ALL_READINGS
    return _build_parsed_item(item, len(mrss), mrss, interruption)


def read_parse_run(source: PathLike) -> Iterator[ParsedItem]:
    """Yield the items of `source`: a parsing profile, or the output of `parse --json`."""
    if is_profile(source):
        yield from _read_profile(source)
        return
    for record in read_records(source, "parse", "mrs"):
        cause = str(record.get("limit") or record.get("error") or _NOT_ALL_READINGS)
        mrss, interruption = tuple(record["mrs"]), None if record.get("complete") else cause
        yield ParsedItem(str(record["id"]), "", True, len(mrss), mrss, interruption)


def _read_profile(directory: PathLike) -> Iterator[ParsedItem]:
    profile = TableReader(directory)
    mrss_by_parse: dict[str, list[str]] = {}
    for parse_id, mrs in profile.read_rows("result", "parse-id", "mrs"):
        mrss_by_parse.setdefault(parse_id, []).append(mrs)
    # Of several runs in one profile, the last is used.
    parses = {
        item_id.lstrip("0") or "0": row
        for item_id, *row in profile.read_rows(
            "parse", "i-id", "parse-id", "readings", "error", "comment"
        )
    }
    for item in read_test_suite(directory):
        parse_id, readings, error, comment = parses.get(str(item.id), ("", "", "", ""))
        results = mrss_by_parse.get(parse_id, [])
        stated_count = int(readings) if re.fullmatch(r"\d{1,18}", readings) else None
        reading_count = max(stated_count or 0, len(results))
        interruption = item.error
        if comment == INEXACT_COUNT_COMMENT:
            interruption = error or _NOT_ALL_READINGS
        elif error and (reading_count or not _NO_READING_ERROR.search(error)):
            interruption = error
        elif stated_count is None and not error:
            interruption = "the profile has no number of readings for it"
        yield _build_parsed_item(item, reading_count, tuple(filter(None, results)), interruption)


def _build_parsed_item(
    item: Item, reading_count: int, mrss: tuple[str, ...], interruption: str | None
) -> ParsedItem:
    judgement = get_judgement(item)
    return ParsedItem(str(item.id), item.text or "", judgement, reading_count, mrss, interruption)
