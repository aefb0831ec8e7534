"""Options that the `dialogue` commands share, and the test set that they select."""

from collections.abc import Sequence

import click

from ebl_nlg.commands.output import print_diagnostic
from ebl_nlg.commands.paths import InputPath
from ebl_nlg.errors import InputError, Location
lazy from ebl_nlg import dialogue as library

FILE = InputPath(exists=True, dir_okay=False)
POSITIVE_INTEGER = click.IntRange(min=1)
SOURCE = click.Choice(["retrieval", "ir", "mt", "samples", "beam"], case_sensitive=False)

dialogues = click.argument("dialogues", type=FILE)
model = click.option("-m", "--model", required=True, type=FILE, help="From `dialogue train`.")
size = click.option(
    "--size", type=POSITIVE_INTEGER, default=2000, show_default=True, help="Test triples to sample."
)
ratings = click.option(
    "--references",
    "csv_paths",
    multiple=True,
    type=FILE,
    help="Rated references: a CSV file per rater.",
)


def report_error(error: InputError) -> None:
    print_diagnostic(str(error))


def load_test_set(
    path: str, size: int, csv_paths: Sequence[str]
) -> tuple[list[library.Triple], library.References | None]:
    triples = library.extract_triples(library.read_dialogues(path, report_error))
    references = library.read_references(csv_paths, report_error) if csv_paths else None
    if references:
        triples = list(dict.fromkeys(filter(references.has_triple, triples)))
    if not triples:
        missing = "triple that the references are for" if references else "message with a response"
        raise InputError(f"the file has no {missing}", Location(path))
    return library.sample_triples(triples, size), references
