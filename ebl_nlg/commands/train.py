"""`ebl-nlg train`."""

import os
from pathlib import Path
from typing import Any

import click

from ebl_nlg import files
from ebl_nlg.api.generator import Generator
from ebl_nlg.commands import loading, options, output
from ebl_nlg.commands.discriminant_prompt import apply_choices
from ebl_nlg.commands.paths import SUBGRAMMAR, InputPath, OutputPath
from ebl_nlg.commands.templates import format_summary
from ebl_nlg.corpus import read_corpus
from ebl_nlg.ebl.extraction.chunking import DEFAULT_FILTERS
from ebl_nlg.ebl.extraction.updates import save_additions
from ebl_nlg.ebl.subgrammar import load_subgrammar
from ebl_nlg.errors import EblError, Location
from ebl_nlg.parallel import Workers
from ebl_nlg.training import subgrammar_training
from ebl_nlg.treebanking.choices import CHOICES_KIND


@click.command(short_help="Learn a subgrammar from corpora.")
@click.argument("corpora", nargs=-1, required=True, metavar="CORPUS...", type=options.READABLE)
@options.grammar
@click.option(
    "-o",
    "--output",
    "output_path",
    type=OutputPath(SUBGRAMMAR),
    help="Default: the first corpus's name with .ebl, in the current directory.",
)
@click.option(
    "--add-to",
    type=InputPath(SUBGRAMMAR, exists=True, dir_okay=False),
    help="Start from this subgrammar, and without -o write back to it.",
)
@click.option(
    "--upper-bounds",
    metavar="TYPES",
    multiple=True,
    callback=options.split_names,
    help="Types whose words are interchangeable. Default: each word's lexical type.",
)
@click.option(
    "--chunk-filters",
    metavar="FILTERS",
    multiple=True,
    default=[",".join(DEFAULT_FILTERS)],
    show_default=True,
    callback=options.split_names,
    help="What a phrase must pass to be a template: default filters, TYPE, PATH=TYPE or none.",
)
@click.option("--choose", is_flag=True, help="Pick each sentence's reading by answering questions.")
@click.option(
    "--choices",
    type=InputPath(CHOICES_KIND, dir_okay=False),
    help="The file that stores choices. Default: beside each corpus, as CORPUS.choices.",
)
@options.roots
@options.build_timeout_option(subgrammar_training.DEFAULT_TIMEOUT)
@options.jobs
@options.scheduler
@options.as_json
@options.verbose
def train(
    corpora: tuple[str, ...],
    config: str | None,
    output_path: str | None,
    add_to: str | None,
    choose: bool,
    choices: str | None,
    jobs: int,
    scheduler: str | None,
    as_json: bool,
    verbose: bool,
    **settings: Any,
) -> None:
    """Learn a subgrammar from sentences, MRS files, JSON Lines or [incr tsdb()] treebanks."""
    if choose and options.STANDARD_INPUT in corpora:
        raise click.UsageError("--choose reads answers from standard input, so name a corpus file")
    if choices and not choose and not os.path.exists(choices):
        raise EblError("there is no such file; --choose would create it", Location(choices))
    output_path = output_path or add_to or _derive_output_path(corpora[0])
    files.declare_output(output_path, SUBGRAMMAR)
    base = load_subgrammar(add_to) if add_to else None
    trainer = subgrammar_training.Trainer(
        loading.load_selected_grammar(config, base, verbose), base, **settings
    )
    loading.report_rebinding(base, trainer.grammar)
    items = list(loading.read_sources(corpora, read_corpus))
    items = list(apply_choices(items, trainer.sentences, choices, choose))
    progress = trainer.add_all(items, Workers(jobs, scheduler))
    for _ in output.track_progress(progress, "Training", len(items)):
        pass
    skipped = [f"{item.location}: skipped: {reason}" for item, reason in trainer.skipped]
    output.print_truncated_diagnostics(skipped, "skipped items", verbose)
    causes = trainer.count_skipped_by_cause()
    for cause, count in causes.items() if len(causes) < len(skipped) else ():
        output.print_diagnostic(f"{output.format_count(count, 'item')} skipped: {cause}")
    if not trainer.learned:
        reason = "every item was skipped" if items else "there are no items"
        raise EblError(f"{reason}, so {output_path} was not written")
    subgrammar = trainer.subgrammar()
    if add_to and files.is_same_file(output_path, add_to):
        subgrammar = save_additions(output_path, base, subgrammar)
    else:
        subgrammar.save(output_path)
    Generator(trainer.grammar, subgrammar)  # Compiles the templates and models into the cache.
    if as_json:
        record = {"output": output_path, "items": len(items), "learned": trainer.learned}
        record["templates"] = len(subgrammar.templates)
        record["skipped"] = [
            {"id": item.id, "location": str(item.location), "reason": reason}
            for item, reason in trainer.skipped
        ]
        record["skipped_by_cause"] = causes
        click.echo(output.to_json(record))
    else:
        summary = f"Learned from {trainer.learned:,} of {output.format_count(len(items), 'item')}"
        click.echo(f"{summary}. {format_summary(subgrammar, output_path)}")


def _derive_output_path(corpus: str) -> str:
    if corpus == options.STANDARD_INPUT:
        raise click.UsageError("a corpus on standard input needs -o")
    path = Path(os.path.abspath(corpus))
    return f"{path.name if path.is_dir() else path.stem}.ebl"
