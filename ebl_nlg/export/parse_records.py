"""Parsing the items of a batch into picklable records, which worker processes can return."""

from typing import Any

import attrs

from ebl_nlg.api.batches import parse_item
from ebl_nlg.api.parser import Parser
from ebl_nlg.api.readings import FORMATS, ParseResult
from ebl_nlg.corpus.items import Item
lazy from ebl_nlg.corpus.profiles import ProfileResult, ProfileRow
lazy from ebl_nlg.treebanking.choices import Choices
lazy from ebl_nlg.treebanking.sentences import MAX_CANDIDATES, apply_choice

_MAX_COUNTED_READINGS = 1000


@attrs.frozen
class ParseRecord:
    """`result` has no readings; `serialised_readings` has them in each requested format.

    `total_count` is the number of readings found, written or not, and `is_total_exact` is False if
    the grammar may have more.
    """

    item: Item
    result: ParseResult
    reading_count: int
    serialised_readings: dict[str, list[Any]]
    total_count: int
    is_total_exact: bool

    def to_json(self) -> dict[str, Any]:
        result, other_formats = self.result, dict(self.serialised_readings)
        record: dict[str, Any] = {"id": self.item.id, "status": result.status}
        record |= {
            "readings": self.reading_count,
            "mrs": other_formats.pop("simplemrs"),
            **other_formats,
        }
        record |= {"route": result.route, "complete": result.complete}
        failure_details = {
            "uncovered": result.uncovered,
            "limit": result.limit,
            "error": result.error,
        }
        record |= {key: value for key, value in failure_details.items() if value}
        return record | {"ms": round(result.ms, 3)}

    def to_profile_row(self) -> ProfileRow:
        """Return the profile row. Requires the formats `simplemrs` and `derivation`."""
        pairs = zip(
            self.serialised_readings["simplemrs"],
            self.serialised_readings["derivation"],
            strict=True,
        )
        readings = tuple(ProfileResult("", mrs, derivation) for mrs, derivation in pairs)
        return ProfileRow(
            self.item,
            readings,
            self.result.ms,
            self.result.reason,
            self.total_count,
            self.is_total_exact,
        )


class ParseRecordBuilder:
    """Builds records with up to `n` readings in `formats`. It is a task for `map_items`."""

    def __init__(
        self,
        n: int | None,
        formats: tuple[str, ...],
        choices: Choices | None = None,
        counts_readings: bool = False,
    ) -> None:
        """With `counts_readings`, the readings beyond the first `n` are counted too."""
        self.n, self.formats = n, formats
        self.choices, self.counts_readings = choices, counts_readings

    def build_record(self, parser: Parser, item: Item) -> ParseRecord:
        result = self._parse_with_choices(parser, item)
        written = {name: [*map(FORMATS[name], result.readings)] for name in self.formats}
        counting_result = result
        if self.counts_readings and self.n and result.status == "ok" and not result.complete:
            counting_result = parser.parse(item.text or "", max(self.n, _MAX_COUNTED_READINGS))
        return ParseRecord(
            item,
            attrs.evolve(result, readings=()),
            len(result.readings),
            written,
            len(counting_result.readings),
            counting_result.complete or counting_result.status == "error",
        )

    def _parse_with_choices(self, parser: Parser, item: Item) -> ParseResult:
        text = item.text or ""
        if self.choices is None or self.choices.get(text) is None:
            return parse_item(parser, item, self.n)
        candidates = parse_item(parser, item, self.n and MAX_CANDIDATES)
        result = apply_choice(candidates, text, self.choices)
        return attrs.evolve(result, readings=result.readings[: self.n])
