"""The evaluation commands of `dialogue`: `evaluate`, `tally` and `references`."""

from typing import Any

import click

from ebl_nlg import files
from ebl_nlg.commands.dialogue import options as shared
from ebl_nlg.commands.dialogue.options import FILE, POSITIVE_INTEGER, load_test_set, report_error
from ebl_nlg.commands.output import format_count, print_diagnostic, to_json
from ebl_nlg.commands.paths import OutputPath
lazy from ebl_nlg import dialogue as library

# An existing CSV file may hold ratings, and an existing key may be needed to read them.
_NEW_CSV = OutputPath(files.NEW_FILE)


@click.command(short_help="Print BLEU and METEOR for a model's systems.")
@shared.dialogues
@shared.model
@shared.size
@shared.ratings
@click.option("--pairs", metavar="CSV", type=_NEW_CSV, help="Write blind pairs, and CSV.key.")
@click.option("--compare", nargs=2, metavar="SYSTEM SYSTEM", help="The two systems for --pairs.")
def evaluate(
    dialogues: str,
    model: str,
    size: int,
    csv_paths: tuple[str, ...],
    pairs: str | None,
    compare: tuple[str, str] | None,
) -> None:
    """Print BLEU and METEOR on DIALOGUES for each of a model's systems."""
    responder = library.Responder.load(model)
    names = [*library.list_system_names(responder), library.HUMAN]
    if compare and (not pairs or len(set(compare) & set(names)) != 2):
        raise click.UsageError(f"--compare needs --pairs, and two of these: {to_json(names)}")
    if pairs:
        files.declare_output(f"{pairs}.key", files.NEW_FILE)
    triples, extra_references = load_test_set(dialogues, size, csv_paths)
    system_responses = library.generate_system_responses(
        responder, triples, progress=print_diagnostic
    )
    click.echo(library.evaluate(triples, system_responses, extra_references))
    if pairs:
        system_responses[library.HUMAN] = [triple.response for triple in triples]
        compared_systems = compare or (f"{responder.sources[0]}: default", library.BM25)
        count = library.write_pairs(
            pairs, f"{pairs}.key", triples, {n: system_responses[n] for n in compared_systems}
        )
        print_diagnostic(
            f"wrote {format_count(count, 'pair')} to {pairs}; keep {pairs}.key from the judges"
        )


@click.command(short_help="Count the judgements on blind pairs.")
@click.argument("csv_paths", metavar="CSV...", nargs=-1, required=True, type=FILE)
@click.option("--key", required=True, type=FILE, help="The key that `evaluate --pairs` wrote.")
def tally(csv_paths: tuple[str, ...], key: str) -> None:
    """Count the judgements on blind pairs, from one CSV file per judge."""
    click.echo(library.tally_judgements(csv_paths, key, report_error))


@click.group(short_help="Mine more references, and read their ratings.")
def references() -> None:
    """Mine more references for people to rate, and read their ratings back."""


@references.command(short_help="Write candidate references to a CSV file, for rating.")
@shared.dialogues
@click.option("--from", "mined", required=True, type=FILE, help="The dialogues to mine.")
@click.option(
    "-o", "--output", metavar="CSV", required=True, type=_NEW_CSV, help="The file to write."
)
@shared.size
@click.option(
    "-n",
    "count",
    type=POSITIVE_INTEGER,
    default=15,
    show_default=True,
    help="References for each triple.",
)
@click.option(
    "--alpha",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    help="The weight of the response's similarity in a reference's score.",
)
@click.option(
    "--epsilon",
    type=click.FloatRange(min=0),
    default=1.0,
    show_default=True,
    help="The constant that has the remaining weight.",
)
def mine(dialogues: str, mined: str, output: str, size: int, **mining_options: Any) -> None:
    """Write a CSV file of possible responses to the test DIALOGUES, to be rated from 1 to 5."""
    triples, _ = load_test_set(dialogues, size, ())
    mined_references = list(
        library.mine_references(
            triples, library.read_dialogues(mined, report_error), **mining_options
        )
    )
    library.write_references(output, mined_references)
    print_diagnostic(
        f"wrote {format_count(len(mined_references), 'unrated reference')} to {output}"
    )


@references.command()
@click.argument("csv_paths", metavar="CSV...", nargs=-1, required=True, type=FILE)
def check(csv_paths: tuple[str, ...]) -> None:
    """Validate and count the ratings in one CSV file per rater."""
    click.echo(library.read_references(csv_paths, report_error))
