"""`ebl-nlg ranker`. The ranking modules are imported lazily, because they import NumPy."""

from typing import Any

import attrs
import click

from ebl_nlg import files
from ebl_nlg.api.batches import Batch
from ebl_nlg.commands import loading, options, output
from ebl_nlg.commands.paths import InputPath, OutputPath
from ebl_nlg.ebl.subgrammar import load_subgrammar
from ebl_nlg.parallel import Workers
lazy from ebl_nlg.api.reranker import load_ranker
lazy from ebl_nlg.ranking import evaluate as evaluate_ranker
lazy from ebl_nlg.training.ranker_corpora import read_texts
lazy from ebl_nlg.training.ranker_training import (
    RankerTrainer,
    build_evaluation_example,
    build_settings,
)

_DEFAULT_TIMEOUT = 2.0

_corpora_argument = click.argument(
    "corpora", nargs=-1, required=True, metavar="CORPUS...", type=options.READABLE
)
_subgrammar_option = click.option(
    "-s",
    "--subgrammar",
    "subgrammar_path",
    type=InputPath(dir_okay=False),
    help="The subgrammar that the ranker will be used with, if any.",
)


@click.group()
def ranker() -> None:
    """Train and evaluate models that rank the strings of an MRS."""


@ranker.command(short_help="Learn a ranker from corpora.")
@_corpora_argument
@options.grammar
@_subgrammar_option
@click.option(
    "-o",
    "--output",
    "output_path",
    metavar="MODEL",
    required=True,
    type=OutputPath(files.build_versioned_kind("ranker")),
    help="The file to write.",
)
@click.option(
    "--text",
    "texts",
    metavar="FILE",
    multiple=True,
    type=options.READABLE,
    help="Sentences or dialogues for a separate n-gram model.",
)
@click.option(
    "--objective",
    type=click.Choice(["exact", "bleu"]),
    default="exact",
    show_default=True,
    help="What MERT tunes the weights for.",
)
@click.option(
    "--epochs", type=click.IntRange(min=1), help="The maximum number of epochs. Default: 30."
)
@click.option("--seed", type=click.IntRange(min=0), help="Default: 0.")
@options.checkpoints
@options.roots
@options.build_timeout_option(_DEFAULT_TIMEOUT)
@options.jobs
@options.scheduler
@options.verbose
def train(
    corpora: tuple[str, ...],
    config: str | None,
    subgrammar_path: str | None,
    output_path: str,
    texts: tuple[str, ...],
    verbose: bool,
    **arguments: Any,
) -> None:
    """Learn a ranker from treebanks, JSON Lines, dialogues or plain text."""
    subgrammar = load_subgrammar(subgrammar_path) if subgrammar_path else None
    grammar = loading.load_selected_grammar(config, subgrammar, verbose)
    items, extra_texts = (
        list(loading.read_sources(sources, read_texts)) for sources in (corpora, texts)
    )
    trainer = RankerTrainer(
        grammar, subgrammar, roots=arguments["roots"], timeout=arguments["timeout"]
    )
    progress = trainer.add_all(items, Workers(arguments["jobs"], arguments["scheduler"]))
    for _ in output.track_progress(progress, "Generating", len(items)):
        pass
    skipped = trainer.skipped + [(item, item.error) for item in extra_texts if item.error]
    lines = [f"{item.location}: skipped: {reason}" for item, reason in skipped]
    output.print_truncated_diagnostics(lines, "skipped items", verbose)
    lines = [
        f"{item.location}: only its text is used: {reason}"
        for item, reason in trainer.text_only_items
    ]
    output.print_truncated_diagnostics(lines, "items without a derivation", verbose)
    settings = build_settings(
        arguments["objective"], epochs=arguments["epochs"], seed=arguments["seed"]
    )
    trained_ranker = trainer.train_ranker(
        extra_texts,
        settings,
        progress=output.print_diagnostic,
        checkpoints=arguments["checkpoints"],
    )
    trained_ranker.save(output_path)
    count_text = f"{len(trainer.examples):,} of {output.format_count(len(items), 'item')}"
    click.echo(f"Learned from {count_text}. The ranker is in {output_path}.")


@ranker.command(short_help="Measure how often a ranker picks the source wording.")
@_corpora_argument
@click.option(
    "-m",
    "--model",
    "--ranker",
    required=True,
    type=InputPath(dir_okay=False),
    help="A file made by `ranker train`.",
)
@options.grammar
@_subgrammar_option
@options.roots
@options.build_timeout_option(_DEFAULT_TIMEOUT)
@options.jobs
@options.scheduler
@options.as_json
@options.verbose
def evaluate(
    corpora: tuple[str, ...],
    model: str,
    config: str | None,
    subgrammar_path: str | None,
    jobs: int,
    scheduler: str | None,
    as_json: bool,
    verbose: bool,
    **settings: Any,
) -> None:
    """Print how often each of a ranker's models picks the source from all of an MRS's strings.

    The corpora need MRSs with their text, and should differ from the training corpora.
    """
    trained_ranker = load_ranker(model)
    subgrammar = load_subgrammar(subgrammar_path) if subgrammar_path else None
    grammar = loading.load_selected_grammar(config, subgrammar, verbose)
    batch = Batch(grammar, subgrammar, Workers(jobs, scheduler), **settings)
    items = list(loading.read_sources(corpora))
    results = batch.map(build_evaluation_example, items)
    examples = list(output.track_progress(results, "Generating", len(items)))
    pairs = zip(items, examples, strict=True)
    lines = [
        f"{item.location}: left out: {reason}" for item, reason in pairs if isinstance(reason, str)
    ]
    output.print_truncated_diagnostics(lines, "items left out", verbose)
    comparison = evaluate_ranker(
        trained_ranker, [example for example in examples if not isinstance(example, str)]
    )
    if as_json:
        click.echo(output.to_json(attrs.asdict(comparison) | {"left_out": len(lines)}))
    else:
        click.echo(f"{comparison}{f' {len(lines)} were left out.' if lines else ''}")
