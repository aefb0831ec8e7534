"""The `dialogue` commands `train` and `table`, and `triples`, which lists their input."""

from collections.abc import Callable
from typing import Any

import attrs
import click

from ebl_nlg import files
from ebl_nlg.commands import options
from ebl_nlg.commands.dialogue import options as shared
from ebl_nlg.commands.dialogue.options import (
    FILE,
    POSITIVE_INTEGER,
    SOURCE,
    load_test_set,
    report_error,
)
from ebl_nlg.commands.output import print_diagnostic
from ebl_nlg.commands.paths import OutputPath
lazy from ebl_nlg import dialogue as library
lazy from ebl_nlg.ranking import PAPER, NeuralSettings

_MODEL_PATH = OutputPath(files.build_versioned_kind("dialogue model"))


def _add_training_options[Command: Callable[..., Any]](command: Command) -> Command:
    for option in reversed([
        shared.dialogues,
        click.option("--tune", required=True, type=FILE, help="Dialogues to tune the weights on."),
        click.option("--frequent-bigram", is_flag=True,
                     help="Drop triples with no bigram that occurs over three times."),
        click.option("--epochs", type=POSITIVE_INTEGER, help="Maximum epochs. Default: 1 to 6."),
        click.option("--hidden", type=click.IntRange(1, 4096), help="Hidden units. Default: 256."),
        click.option("--tuning-size", type=POSITIVE_INTEGER,
                     help="Triples to tune on. Default: 2000."),
        click.option("--seed", type=click.IntRange(min=0), help="The random seed. Default: 0."),
        click.option("--paper", is_flag=True, help="Start from the paper's neural settings."),
        options.checkpoints,
    ]):  # fmt: skip
        command = option(command)
    return command


@click.command()
@_add_training_options
@click.option(
    "-o", "--output", metavar="MODEL", required=True, type=_MODEL_PATH, help="The file to write."
)
@click.option(
    "--source",
    "sources",
    multiple=True,
    type=SOURCE,
    help="Tune for this source of candidates. Repeatable; the first is the model's default.",
)
@click.option("--nbest", type=FILE, help="Moses n-best lists for the tuning triples.")
def train(**option_values: Any) -> None:
    """Train a response generator on DIALOGUES."""
    _train_and_save(**option_values)


@click.command(short_help="Train and evaluate every system of the paper.")
@_add_training_options
@click.option("--test", required=True, type=FILE, help="Dialogues to evaluate on.")
@click.option("-o", "--output", metavar="MODEL", type=_MODEL_PATH, help="Save the model.")
@shared.size
@shared.ratings
def table(test: str, size: int, csv_paths: tuple[str, ...], **option_values: Any) -> None:
    """Train every system of Sordoni et al. (2015) on DIALOGUES, and print their table."""
    triples, references = load_test_set(test, size, csv_paths)
    responder = _train_and_save(
        sources=("retrieval", "ir", "mt"), train_all_systems=True, **option_values
    )
    system_responses = library.generate_system_responses(
        responder, triples, progress=print_diagnostic
    )
    click.echo(library.evaluate(triples, system_responses, references))


@click.command(short_help="Print dialogues as context, message and response.")
@shared.dialogues
def triples(dialogues: str) -> None:
    """Print the triples of DIALOGUES in three columns, in the order of n-best list ids."""
    for triple in library.extract_triples(library.read_dialogues(dialogues, report_error)):
        click.echo("\t".join(triple))


def _train_and_save(
    dialogues: str,
    tune: str,
    output: str | None,
    checkpoints: str | None,
    nbest: str | None = None,
    **option_values: Any,
) -> library.Responder:
    responder = library.train_responder(
        library.read_dialogues(dialogues, report_error),
        library.read_dialogues(tune, report_error),
        _build_settings(**option_values),
        nbest=library.read_nbest(nbest, report_error) if nbest else None,
        progress=print_diagnostic,
        checkpoints=checkpoints,
    )
    if output:
        responder.save(output)
    return responder


def _build_settings(paper: bool, **option_values: Any) -> library.DialogueSettings:
    """Build the settings from `option_values`, ignoring those that are None or empty."""
    explicit = {name: value for name, value in option_values.items() if value not in (None, ())}
    neural = {
        name: explicit.pop(name) for name in attrs.fields_dict(NeuralSettings) if name in explicit
    }
    if paper or "epochs" in neural:
        explicit["target_triple_count"] = None
    preset = PAPER if paper else NeuralSettings()
    return library.DialogueSettings(neural=attrs.evolve(preset, **neural), **explicit)
