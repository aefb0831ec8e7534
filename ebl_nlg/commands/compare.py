"""`ebl-nlg compare`."""

from collections.abc import Iterable
from typing import Any

import attrs
import click

from ebl_nlg.api.batches import Batch
from ebl_nlg.commands import loading, options, output
from ebl_nlg.corpus import Item, read_corpus
from ebl_nlg.corpus.suites import read_test_suite
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parallel import Workers
from ebl_nlg.tools.compare.generation import RunItem, compare_runs, read_run, run_of
from ebl_nlg.tools.compare.parse_runs import ParsedItem, parse_suite, read_parse_run
from ebl_nlg.tools.compare.parsing import compare_parse_runs
from ebl_nlg.tools.compare.runs import is_parse_run, is_profile


@click.command(short_help="Print the strings or readings that an edit changes.")
@click.argument("old", type=options.READABLE)
@click.argument("new", type=options.READABLE)
@click.argument("suite", nargs=-1, type=options.READABLE)
@click.option(
    "--parse", "is_parsing", is_flag=True, help="Compare parsing, even if the suite has MRSs."
)
@click.option(
    "--allow-gains",
    is_flag=True,
    help="Exit with 0 unless a string or reading may be lost, or an ungrammatical item gains one.",
)
@options.roots
@options.timeout
@options.megabytes
@options.jobs
@options.as_json
@options.verbose
def compare(
    old: str,
    new: str,
    suite: tuple[str, ...],
    is_parsing: bool,
    allow_gains: bool,
    jobs: int,
    as_json: bool,
    verbose: bool,
    **settings: Any,
) -> None:
    """Print the strings or readings that are gained (+) and lost (-). Exits with 1 if any are.

    With a SUITE, OLD and NEW are two grammars, which parse its sentences or generate from its
    MRSs. Without, they are two runs of `generate --all` or `parse --all`: profiles, or JSON.
    """
    runs: list[Iterable[Any]]
    if suite:
        items = _read_suite(suite, is_parsing, verbose)
        is_parsing |= any(item.text for item in items) and not any(item.mrs for item in items)
        grammars = [loading.load_selected_grammar(config, None, verbose) for config in (old, new)]
        runs = [_run_suite(grammar, items, is_parsing, jobs, settings) for grammar in grammars]
    else:
        is_parsing = is_parsing or is_parse_run(old) or is_parse_run(new)
        runs = list(map(read_parse_run if is_parsing else read_run, (old, new)))
    print_changes = _print_parsing_changes if is_parsing else _print_generation_changes
    regression_flags = print_changes(runs[0], runs[1], as_json)
    output.exit_with_status(not (any(regression_flags) if allow_gains else regression_flags))


def _read_suite(sources: tuple[str, ...], is_parsing: bool, verbose: bool) -> list[Item]:
    def read_source(source: str) -> Iterable[Item]:
        items = list(read_corpus(source))
        # `read_corpus` rejects the items of a profile that are ungrammatical or have no MRS.
        if is_profile(source) and (is_parsing or not any(item.mrs for item in items)):
            return read_test_suite(source)
        return items

    all_items = (item for source in sources for item in read_source(source))
    items = list(loading.require_items(all_items, "compare"))
    read_errors = [f"{item.location}: {item.error}" for item in items if item.error]
    output.print_truncated_diagnostics(read_errors, "unreadable items", verbose)
    return items


def _run_suite(
    grammar: Grammar, items: list[Item], is_parsing: bool, jobs: int, settings: dict[str, Any]
) -> Iterable[Any]:
    if is_parsing:
        parsed_items = parse_suite(grammar, items, Workers(jobs), **settings)
        return output.track_progress(parsed_items, "Parsing", len(items))
    batch = Batch(grammar, None, Workers(jobs), **settings)
    return output.track_progress(run_of(batch, items), "Generating", len(items))


def _print_generation_changes(
    old: Iterable[RunItem], new: Iterable[RunItem], as_json: bool
) -> list[bool]:
    """Print each change, and return for each whether it may be a regression."""
    regression_flags = []
    for change in compare_runs(old, new):
        click.echo(output.to_json(attrs.asdict(change)) if as_json else change)
        regression_flags.append(change.may_lose)
    return regression_flags


def _print_parsing_changes(
    old: Iterable[ParsedItem], new: Iterable[ParsedItem], as_json: bool
) -> list[bool]:
    """Like `_print_generation_changes`, but also print the totals."""
    comparison = compare_parse_runs(old, new)
    summary = attrs.asdict(comparison)
    for change, record in zip(comparison.changes, summary.pop("changes"), strict=True):
        click.echo(output.to_json(record) if as_json else change)
    click.echo(output.to_json({"summary": summary}) if as_json else comparison.format_summary())
    return [change.may_regress for change in comparison.changes]
