"""`ebl-nlg transfer`."""

from typing import Any

import click

from ebl_nlg.api.transferer import Transferer, TransferResult
from ebl_nlg.commands import loading, options, output
from ebl_nlg.commands.paths import InputPath
from ebl_nlg.corpus import Item
from ebl_nlg.semantics.rewriting import DEFAULT_MAX_RESULTS


@click.command(short_help="Rewrite each MRS with a transfer grammar.")
@options.inputs
@click.option(
    "-g",
    "--grammar",
    "config",
    metavar="CONFIG",
    type=InputPath(),
    required=True,
    help="The transfer grammar's config.tdl.",
)
@click.option("-n", metavar="N", type=click.IntRange(min=1), help="Only the first N results.")
@click.option(
    "--rules",
    metavar="NAMES",
    multiple=True,
    callback=options.split_names,
    help="Apply only these rules, separated by spaces or commas.",
)
@click.option(
    "--max-results",
    metavar="N",
    type=click.IntRange(min=1),
    default=DEFAULT_MAX_RESULTS,
    show_default=True,
    help="Limit on the alternatives that optional rules make for each input.",
)
@options.timeout
@options.megabytes
@options.as_json
@options.verbose
def transfer(
    sources: tuple[str, ...],
    config: str,
    n: int | None,
    rules: tuple[str, ...],
    as_json: bool,
    verbose: bool,
    **limits: Any,
) -> None:
    """Rewrite each MRS of the files, or of standard input, with a transfer grammar.

    Each input gets one line for each resulting MRS, and then an empty line.
    """
    grammar = loading.load_selected_grammar(config, None, verbose)
    transferer = Transferer(grammar, rules=rules or None, **limits)
    results = (
        _transfer_item(item, transferer, n, as_json) for item in loading.read_sources(sources)
    )
    output.exit_with_status(output.print_results(results, "Transferring"))


def _transfer_item(
    item: Item, transferer: Transferer, n: int | None, as_json: bool
) -> output.FormattedResult:
    result = TransferResult("error", reason=item.error)
    if item.error is None:
        result = transferer.transfer(item.mrs, n)
    if not as_json:
        diagnostic = result.reason and f"{item.location}: {result.reason}"
        text = "".join(f"{line}\n" for line in (*result.simplemrs(), ""))
        return text, diagnostic, result.status == "ok"
    record = {
        "id": item.id,
        "status": result.status,
        "mrses": result.simplemrs(),
        "complete": result.complete,
        "ms": round(result.ms, 3),
    }
    if result.reason:
        record["error" if result.status == "error" else "reason"] = result.reason
    return output.to_json(record) + "\n", None, result.status == "ok"
