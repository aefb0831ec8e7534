"""`ebl-nlg paraphrase`."""

from typing import Any

import click

from ebl_nlg.api.generator import Generator
from ebl_nlg.api.paraphraser import Paraphraser, Paraphrases
from ebl_nlg.api.parser import Parser
from ebl_nlg.commands import loading, options, output
from ebl_nlg.corpus import Item, read_sentences
from ebl_nlg.ebl.subgrammar import load_subgrammar

_DEFAULT_COUNT = 10


@click.command(short_help="Print paraphrases of each sentence.")
@options.inputs
@options.grammar
@options.build_subgrammar_option()
@options.build_count_options("paraphrases")
@click.option(
    "--readings",
    metavar="N",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="Paraphrase this many of the best readings.",
)
@options.roots
@options.timeout
@options.megabytes
@options.as_json
@options.verbose
def paraphrase(
    sources: tuple[str, ...],
    config: str | None,
    subgrammar_path: str | None,
    n: int | None,
    select_all: bool,
    readings: int,
    roots: tuple[str, ...],
    as_json: bool,
    verbose: bool,
    **limits: Any,
) -> None:
    """Print up to ten paraphrases of each line, and then an empty line.

    --roots applies to both parsing and generation.
    """
    requested_count = (
        options.get_requested_count(n, select_all) if n or select_all else _DEFAULT_COUNT
    )
    subgrammar = load_subgrammar(subgrammar_path) if subgrammar_path else None
    grammar = loading.load_selected_grammar(config, subgrammar, verbose)
    generator = Generator(grammar, subgrammar, roots=roots, **limits)
    paraphraser = Paraphraser(
        Parser(grammar, subgrammar, roots=roots, **limits), generator, readings
    )
    items = loading.read_sources(sources, read_sentences)
    results = (_paraphrase_item(item, paraphraser, requested_count, as_json) for item in items)
    output.exit_with_status(output.print_results(results, "Paraphrasing"))


def _paraphrase_item(
    item: Item, paraphraser: Paraphraser, n: int | None, as_json: bool
) -> output.FormattedResult:
    result = Paraphrases("error", [], item.error)
    if item.error is None:
        result = paraphraser.paraphrase(item.text or "", n)
    if not as_json:
        diagnostic = result.reason and f"{item.location}: {result.reason}"
        return "\n".join([*result.strings, "\n"]), diagnostic, result.status == "ok"
    record = {"id": item.id, "status": result.status, "strings": result.strings}
    if result.reason:
        record["error" if result.status == "error" else "reason"] = result.reason
    return output.to_json(record) + "\n", None, result.status == "ok"
