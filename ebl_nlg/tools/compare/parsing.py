"""Comparison of two parsing runs: coverage, overgeneration, numbers of readings and MRSs."""

from collections.abc import Iterable, Iterator

import attrs

from ebl_nlg.errors import InputError
from ebl_nlg.tools.compare.mrs_differences import collect_triples, subtract_mrss
from ebl_nlg.tools.compare.parse_runs import ParsedItem
from ebl_nlg.tools.compare.runs import ONLY_NEW, ONLY_OLD, pair_items

_MAX_DISPLAYED_MRSS = 3
_MAX_DISPLAYED_TRIPLES = 10


@attrs.frozen
class ParseChange:
    """An item that differs between two runs, or may differ for the reason in `doubt`.

    `lost` and `gained` are the MRSs without an isomorphic counterpart. If there are both,
    `lost_triples` and `gained_triples` tell them apart. A count is None if it is unknown.
    """

    id: str
    text: str
    is_grammatical: bool | None
    old_count: int | None
    new_count: int | None
    lost: tuple[str, ...] = ()
    gained: tuple[str, ...] = ()
    lost_triples: tuple[str, ...] = ()
    gained_triples: tuple[str, ...] = ()
    doubt: str | None = None

    @property
    def may_regress(self) -> bool:
        """True if the item may lose a reading or, if it is ungrammatical, may gain one."""
        if self.doubt not in (None, ONLY_OLD, ONLY_NEW):
            return True
        return bool(self.gained if self.is_grammatical is False else self.lost)

    def __str__(self) -> str:
        mark = "*" if self.is_grammatical is False else ""
        counts = (
            "?" if count is None else str(count) for count in (self.old_count, self.new_count)
        )
        notes = [f"readings {' -> '.join(counts)}", self._classify(), self.doubt]
        lines = [f"{self.id}: {mark}{self.text}".rstrip(), f"  {'; '.join(filter(None, notes))}"]
        for run, triples in (("old", self.lost_triples), ("new", self.gained_triples)):
            if triples:
                displayed = _truncate(triples, _MAX_DISPLAYED_TRIPLES)
                lines.append(f"  only {run}: {', '.join(displayed)}")
        for sign, mrss in (("-", self.lost), ("+", self.gained)):
            lines += [f"{sign} {mrs}" for mrs in _truncate(mrss, _MAX_DISPLAYED_MRSS)]
        return "\n".join(lines)

    def _classify(self) -> str | None:
        measure = "overgeneration" if self.is_grammatical is False else "coverage"
        if self.old_count == 0 and self.new_count:
            return f"{measure} gained"
        if self.new_count == 0 and self.old_count:
            return f"{measure} lost"
        return "MRS changed" if self.lost and self.gained else None


@attrs.define
class SuiteTotals:
    """The numbers of items in one run, and of those with a reading."""

    grammatical_count: int = 0
    covered_count: int = 0
    ungrammatical_count: int = 0
    overgenerated_count: int = 0

    def add_item(self, item: ParsedItem) -> None:
        if item.is_grammatical:
            self.grammatical_count += 1
            self.covered_count += item.reading_count > 0
        elif item.is_grammatical is not None:
            self.ungrammatical_count += 1
            self.overgenerated_count += item.reading_count > 0


@attrs.frozen
class ParseComparison:
    """The `changes` between two runs with `item_count` items, and the totals of each run."""

    changes: tuple[ParseChange, ...]
    item_count: int
    old: SuiteTotals
    new: SuiteTotals

    def format_summary(self) -> str:
        runs, changes = (self.old, self.new), self.changes
        coverage = (_format_ratio(run.covered_count, run.grammatical_count) for run in runs)
        overgeneration = (
            _format_ratio(run.overgenerated_count, run.ungrammatical_count) for run in runs
        )
        counts = [(change.old_count, change.new_count) for change in changes]
        recounted = sum(None not in pair and pair[0] != pair[1] for pair in counts)
        return (
            f"coverage: {' -> '.join(coverage)}\n"
            f"overgeneration: {' -> '.join(overgeneration)}\n"
            f"items: {self.item_count}; unchanged: {self.item_count - len(changes)}; "
            f"number of readings changed: {recounted}; "
            f"MRS changed: {sum(bool(change.lost and change.gained) for change in changes)}; "
            f"not fully compared: {sum(change.doubt is not None for change in changes)}"
        )


def compare_parse_runs(old: Iterable[ParsedItem], new: Iterable[ParsedItem]) -> ParseComparison:
    """Compare the items of `old` and `new` by id. Raise `InputError` if none is comparable."""
    changes: list[ParseChange] = []
    totals = SuiteTotals(), SuiteTotals()
    pairs = list(pair_items(old, new))
    for pair in pairs:
        for run_totals, item in zip(totals, pair, strict=True):
            if item:
                run_totals.add_item(item)
        changes += _compare_items(*pair)
    _require_comparable_pair([(before, after) for before, after in pairs if before and after])
    return ParseComparison(tuple(changes), len(pairs), *totals)


def _require_comparable_pair(pairs: list[tuple[ParsedItem, ParsedItem]]) -> None:
    causes = [
        next((item.interruption for item in pair if not item.reading_count and item.doubt), None)
        for pair in pairs
    ]
    if all(causes):
        cause = f"item {pairs[0][0].id}: {causes[0]}" if pairs else "no item is in both runs"
        raise InputError(f"nothing was compared: {cause}")


def _compare_items(before: ParsedItem | None, after: ParsedItem | None) -> Iterator[ParseChange]:
    """Yield one change, or none if both items are complete and have isomorphic MRSs."""
    item = after or before
    assert item is not None
    old_count, new_count = (
        run.reading_count if run and not run.interruption else None for run in (before, after)
    )
    change = ParseChange(item.id, item.text, item.is_grammatical, old_count, new_count)
    if before is None:
        yield attrs.evolve(change, gained=item.mrss, doubt=ONLY_NEW)
    elif after is None:
        yield attrs.evolve(change, lost=item.mrss, doubt=ONLY_OLD)
    elif before.text and after.text and before.text != after.text:
        yield attrs.evolve(change, doubt=f"the old run has another sentence: {before.text}")
    else:
        try:
            change = _add_mrs_differences(change, before, after)
        except InputError as error:
            change = attrs.evolve(change, doubt=f"an MRS cannot be read: {error}")
        if change.lost or change.gained or change.doubt:
            yield change


def _add_mrs_differences(change: ParseChange, before: ParsedItem, after: ParsedItem) -> ParseChange:
    """An MRS counts as lost or gained only if the run that lacks it is complete."""
    lost, gained = subtract_mrss(before.mrss, after.mrss)
    lost, gained = [] if after.doubt else lost, [] if before.doubt else gained
    old_triples, new_triples = (
        collect_triples(mrss if lost and gained else ()) for mrss in (lost, gained)
    )
    doubts = [
        f"{name} run: {item.doubt}"
        for name, item in (("old", before), ("new", after))
        if item.doubt
    ]
    return attrs.evolve(
        change,
        lost=tuple(lost),
        gained=tuple(gained),
        lost_triples=tuple(sorted(old_triples - new_triples)),
        gained_triples=tuple(sorted(new_triples - old_triples)),
        doubt="; ".join(doubts) or None,
    )


def _truncate(texts: tuple[str, ...], max_count: int) -> tuple[str, ...]:
    omitted_count = len(texts) - max_count
    return (*texts[:max_count], f"... and {omitted_count} more") if omitted_count > 0 else texts


def _format_ratio(count: int, total: int) -> str:
    return f"{count}/{total} ({count / total:.1%})" if total else "0/0"
