"""`ebl-nlg check`."""

from collections import Counter
from collections.abc import Iterable, Iterator

import attrs
import click

from ebl_nlg.commands import loading, options, output
from ebl_nlg.commands.paths import InputPath
from ebl_nlg.corpus import read_corpus
from ebl_nlg.errors import EblError
from ebl_nlg.grammar.grammar import get_bundled_config, load_grammar
from ebl_nlg.tools.check.checker import check_grammar
from ebl_nlg.tools.check.problems import KINDS, Problem
from ebl_nlg.tools.check.proposals import TriggerProposer

_MAX_UNABRIDGED_WARNINGS = 10
_ABRIDGED_WARNING_COUNT = 3


@click.command()
@click.argument("config_argument", metavar="[CONFIG]", required=False, type=InputPath())
@options.grammar
@click.option(
    "--ignore", multiple=True, type=click.Choice(KINDS), help="Suppress one kind of warning."
)
@click.option(
    "--triggers",
    "corpora",
    metavar="CORPUS",
    multiple=True,
    type=options.READABLE,
    help="Instead, propose the trigger rules that this treebank or these sentences need.",
)
@options.as_json
@options.verbose
def check(
    config_argument: str | None,
    config: str | None,
    ignore: tuple[str, ...],
    corpora: tuple[str, ...],
    as_json: bool,
    verbose: bool,
) -> None:
    """List a grammar's errors and warnings, with file and line. Exits with 1 if there are any."""
    if config_argument and config:
        raise click.UsageError("pass the grammar either as CONFIG or with -g, not both")
    if not (config_argument or config):
        output.print_diagnostic(
            f"Checking the bundled grammar, {get_bundled_config()}; select another with -g"
        )
    if corpora:
        output.exit_with_status(
            not _print_trigger_proposals(config_argument or config, corpora, as_json, verbose)
        )
    problems = [
        problem
        for problem in check_grammar(config_argument or config)
        if problem.kind not in ignore
    ]
    if as_json:
        lines: Iterable[object] = (output.to_json(problem.as_record()) for problem in problems)
    else:
        lines = problems if verbose else _abridge_warnings(problems)
    for line in lines:
        click.echo(line)
    kind_counts = Counter(problem.kind for problem in problems)
    detail = ", ".join(f"{count} {kind}" for kind, count in kind_counts.most_common())
    output.print_diagnostic(
        output.format_count(len(problems), "problem") + (f": {detail}" if detail else "")
    )
    output.exit_with_status(not problems)


def _abridge_warnings(problems: list[Problem]) -> Iterator[object]:
    """Yield `problems`, with a count in place of most of a file's warnings of one kind."""
    totals = Counter((problem.kind, problem.location.file) for problem in problems)
    counts: Counter[tuple[str, str]] = Counter()
    for problem in problems:
        key = kind, file = problem.kind, problem.location.file
        counts[key] += 1
        is_abridged = problem.severity == "warning" and totals[key] > _MAX_UNABRIDGED_WARNINGS
        if not is_abridged or counts[key] <= _ABRIDGED_WARNING_COUNT:
            yield problem
        if is_abridged and counts[key] == _ABRIDGED_WARNING_COUNT:
            omitted_count = totals[key] - counts[key]
            yield f"{file}: ... and {omitted_count} more; --verbose shows them [{kind}]"


def _print_trigger_proposals(
    config: str | None, corpora: tuple[str, ...], as_json: bool, verbose: bool
) -> int:
    """Print the trigger rules that `corpora` require, and return their count."""
    proposer = TriggerProposer(load_grammar(config))
    items = list(loading.read_sources(corpora, read_corpus))
    proposals = proposer.proposals(output.track_progress(items, "Reading", len(items)))
    output.print_truncated_diagnostics(proposer.skipped, "skipped items", verbose)
    if len(proposer.skipped) == len(items):
        raise EblError(
            "no item has a derivation or a sentence; --triggers needs a treebank or sentences"
        )
    for proposal in proposals:
        click.echo(output.to_json(attrs.asdict(proposal)) if as_json else f"{proposal}\n")
    output.print_diagnostic(f"{output.format_count(len(proposals), 'trigger rule')} proposed")
    return len(proposals)
