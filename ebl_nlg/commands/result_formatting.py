"""Formatting the results of `generate` as text or JSON."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple
lazy import textwrap

import attrs

from ebl_nlg.api.batches import Batch, generate_item
from ebl_nlg.api.generator import Generator
from ebl_nlg.api.results import Result
from ebl_nlg.commands import output
from ebl_nlg.corpus import Item
from ebl_nlg.tools.failure_reasons import FailureAnnotator
lazy from ebl_nlg.export.generation_records import build_record, format_derivations
lazy from ebl_nlg.text.indentation import indent_tree
lazy from ebl_nlg.tools.explain.findings import NearMiss


class _Failure(NamedTuple):
    item: Item
    result: Result


@attrs.frozen
class ResultFormatter:
    """The output options of `generate`. Worker processes use it to format their results."""

    n: int | None = 1
    as_json: bool = False
    derivations: bool = False
    templates: bool = False
    near_misses: bool = False
    indent: bool = False

    def format_results(
        self, batch: Batch, items: Iterable[Item]
    ) -> Iterator[output.FormattedResult]:
        """Yield the formatted result for each of `items`, in input order.

        Only the first failures get a detailed reason. Workers do not know the global order, so they
        return failures unformatted.
        """
        annotator = FailureAnnotator(batch.generator)
        for response in batch.map(self._generate_and_format, items):
            if isinstance(response, _Failure):
                result = annotator.annotate_with_reason(response.item.mrs, response.result)
                response = self._format_result(batch.generator, response.item, result)
            yield response

    def _generate_and_format(
        self, generator: Generator, item: Item
    ) -> output.FormattedResult | _Failure:
        result = generate_item(generator, item, self.n)
        if self.near_misses and not (result.strings or item.error):
            return self._format_result(
                generator,
                item,
                *_get_annotator(generator).annotate_with_near_misses(item.mrs, result),
            )
        return (
            _Failure(item, result)
            if result.status == "none"
            else self._format_result(generator, item, result)
        )

    def _format_result(
        self,
        generator: Generator,
        item: Item,
        result: Result,
        near_misses: tuple[NearMiss, ...] = (),
    ) -> output.FormattedResult:
        udfs = format_derivations(result, generator) if self.derivations else []
        if self.as_json:
            return self._format_json(item, result, udfs, near_misses), None, result.status == "ok"
        diagnostic, relaxations = None, result.relaxations or ()
        if messages := [*filter(None, (result.reason, *result.notes, *relaxations))]:
            diagnostic = f"{item.location}: {'; '.join(messages)}"
            diagnostic += "".join(f"\n  near miss: {near_miss}" for near_miss in near_misses)
        return self._format_text(result, udfs), diagnostic, result.status == "ok"

    def _format_json(
        self, item: Item, result: Result, udfs: list[str], near_misses: tuple[NearMiss, ...]
    ) -> str:
        record = build_record(item, result)
        if self.n is None and not result.complete:
            record["all"] = True  # For `compare`: the search was not truncated by `-n`.
        if self.near_misses:
            record["near_misses"] = [attrs.asdict(near_miss) for near_miss in near_misses]
        if self.derivations:
            record["derivations"] = udfs
        if self.templates:
            record["templates"] = result.templates
        return output.to_json(record) + "\n"

    def _format_text(self, result: Result, udfs: list[str]) -> str:
        lines = [text.replace("\n", " ") for text in result.strings]
        if self.n != 1 or self.derivations or self.templates:
            lines = [*self._add_details(lines, result, udfs), ""]
        return "\n".join(lines) + "\n"

    def _add_details(self, strings: list[str], result: Result, udfs: list[str]) -> Iterator[str]:
        templates = result.templates if self.templates else []
        for rank, text in enumerate(strings):
            yield text
            if self.templates:
                yield f"  route: {result.route}; templates: {' '.join(templates[rank]) or 'none'}"
            if self.derivations:
                yield textwrap.indent(indent_tree(udfs[rank]) if self.indent else udfs[rank], "  ")


_get_annotator = functools.lru_cache(maxsize=1)(FailureAnnotator)
