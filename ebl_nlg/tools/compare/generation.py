"""Comparison of the strings of two generation runs, or of two versions of a grammar."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import attrs

from ebl_nlg.api.batches import Batch
from ebl_nlg.corpus import Item
from ebl_nlg.corpus.profiles import (
    INEXACT_COUNT_COMMENT,
    INVALID_INPUT_COMMENT,
    read_profile_strings,
)
from ebl_nlg.errors import InputError, Location
from ebl_nlg.files import PathLike
from ebl_nlg.tools.compare.runs import (
    ONLY_NEW,
    ONLY_OLD,
    is_parse_run,
    is_profile,
    pair_items,
    read_records,
)

# A profile stores no status, so a limit is recognised by its message. No predicate matches this.
_LIMIT_MESSAGE = re.compile(r"\blimit\b|without end")


class RunItem(NamedTuple):
    """The result of one run for one item.

    `strings` may be incomplete if `has_reached_limit` (of time or memory) or `is_partial`
    (the run did not request all strings). `is_error` marks an unreadable input.
    """

    id: str
    strings: frozenset[str]
    has_reached_limit: bool = False
    is_partial: bool = False
    is_error: bool = False


@attrs.frozen
class Change:
    """The strings that one item gained and lost. `doubt` states why they may be incomplete."""

    id: str
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    doubt: str | None = None

    @property
    def may_lose(self) -> bool:
        """True if a string is lost, or if either run may lack one that would show a loss."""
        return bool(self.lost) or self.doubt not in (None, ONLY_OLD, ONLY_NEW)

    def __str__(self) -> str:
        lines = [f"{self.id}: {self.doubt}" if self.doubt else f"{self.id}:"]
        lines += [f"- {text}" for text in self.lost] + [f"+ {text}" for text in self.gained]
        return "\n".join(lines)


def compare_runs(old: Iterable[RunItem], new: Iterable[RunItem]) -> Iterator[Change]:
    """Yield the items that differ or may differ. Raise `InputError` if none is comparable.

    Items are paired by id. Items with a duplicate id are paired in order of occurrence.
    """
    pair_count = compared_count = 0
    for before, after in pair_items(old, new):
        if before and after:
            pair_count += 1
            compared_count += not (before.is_error and after.is_error)
            if change := _compare_items(before, after):
                yield change
        elif after:
            yield Change(after.id, tuple(sorted(after.strings)), (), ONLY_NEW)
        elif before:
            yield Change(before.id, (), tuple(sorted(before.strings)), ONLY_OLD)
    if not compared_count:
        cause = "no item is a readable MRS" if pair_count else "no item is in both runs"
        raise InputError(f"nothing was compared: {cause}")


def _compare_items(before: RunItem, after: RunItem) -> Change | None:
    gained = () if before.has_reached_limit else tuple(sorted(after.strings - before.strings))
    lost = () if after.has_reached_limit else tuple(sorted(before.strings - after.strings))
    runs = {"old": before, "new": after}
    is_loss_certain = lost and not after.is_partial
    doubt = None
    if names := [name for name, item in runs.items() if item.has_reached_limit]:
        doubt = f"a limit cut short the {' and the '.join(names)} run"
    elif not is_loss_certain and (names := [name for name, run in runs.items() if run.is_partial]):
        doubt = f"the {' and the '.join(names)} run may lack strings; generate with --all"
    return Change(after.id, gained, lost, doubt) if gained or lost or doubt else None


def run_of(batch: Batch, items: Iterable[Item]) -> Iterator[RunItem]:
    """Generate all strings for each of `items` with `batch`, and yield the results."""
    for item, result in batch.generate(items, None):
        strings = frozenset(result.strings)
        status = result.status
        yield RunItem(str(item.id), strings, status == "limit", is_error=status == "error")


def read_run(source: PathLike) -> Iterator[RunItem]:
    """Yield the items of `source`: the output of `generate --json`, or a generation profile."""
    if is_parse_run(source):
        raise InputError("this is a run of parsing, not of generation", Location(str(source)))
    if is_profile(source):
        for item_id, strings, error, comment in read_profile_strings(source):
            yield RunItem(
                item_id,
                frozenset(strings),
                has_reached_limit=bool(_LIMIT_MESSAGE.search(error)),
                is_partial=comment == INEXACT_COUNT_COMMENT,
                is_error=comment == INVALID_INPUT_COMMENT,
            )
    else:
        yield from map(_build_item, read_records(source, "generate", "strings"))


def _build_item(record: dict[str, Any]) -> RunItem:
    strings = frozenset(record["strings"])
    status = record.get("status")
    is_partial = bool(strings) and not (record.get("complete", True) or record.get("all"))
    return RunItem(str(record["id"]), strings, status == "limit", is_partial, status == "error")
