"""`ebl-nlg render`."""

from typing import Any, get_args

import click

from ebl_nlg.commands import loading, options, output
from ebl_nlg.ebl.subgrammar import load_subgrammar
from ebl_nlg.errors import RecordError
from ebl_nlg.rendering.dates import DateOrder
from ebl_nlg.rendering.numbers import DecimalMark
from ebl_nlg.rendering.pattern import SentencePattern
from ebl_nlg.rendering.records import InputRecord, read_records
from ebl_nlg.rendering.transforms import Tense


@click.command()
@click.argument("pattern")
@options.inputs
@options.grammar
@options.build_subgrammar_option()
@click.option("--tense", type=click.Choice(get_args(Tense.__value__)), help="Change the tense.")
@click.option("--negate", is_flag=True, help="Make the sentence negative.")
@click.option("--question", is_flag=True, help="Make the sentence a question.")
@click.option(
    "--decimal-mark",
    type=click.Choice(get_args(DecimalMark.__value__)),
    help="How to read a value such as 1,234.",
)
@click.option(
    "--date-order",
    type=click.Choice(get_args(DateOrder.__value__)),
    help="How to read a value such as 01/02/2027.",
)
@options.timeout
@options.as_json
@options.verbose
def render(
    pattern: str,
    sources: tuple[str, ...],
    config: str | None,
    subgrammar_path: str | None,
    as_json: bool,
    verbose: bool,
    **settings: Any,
) -> None:
    """Print a sentence for each record of CSV or JSON Lines files.

    PATTERN is an example sentence with slots: '{who=Kim} bought {count=3} {item=chairs}.'
    A record that fails gives an empty line, and a message on standard error.
    """
    subgrammar = load_subgrammar(subgrammar_path) if subgrammar_path else None
    grammar = loading.load_selected_grammar(config, subgrammar, verbose)
    sentence_pattern = SentencePattern(grammar, pattern, subgrammar, **settings)
    names, list_names = sentence_pattern.slot_names, sentence_pattern.list_slot_names
    records = (*read_records(source, names, list_names) for source in sources)
    results = (_render_record(record, sentence_pattern, as_json) for record in records)
    output.exit_with_status(output.print_results(results, "Rendering"))


def _render_record(
    record: InputRecord, pattern: SentencePattern, as_json: bool
) -> output.FormattedResult:
    text, error, details = "", record.error, {}
    if error is None:
        try:
            text = pattern.render(record.fields)
        except RecordError as cause:
            error, details = str(cause), {"slot": cause.slot}
    if not as_json:
        return f"{text}\n", error and f"{record.location}: {error}", error is None
    fields = {"status": "ok", "text": text}
    if error is not None:
        fields = {"status": "error", "error": f"{record.location}: {error}", **details}
    return output.to_json({"id": record.number, **fields}) + "\n", None, error is None
