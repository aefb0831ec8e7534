"""`ebl-nlg generate`."""

import contextlib
import functools
import os
from collections.abc import Iterable, Iterator
from typing import Any

import attrs
import click

import ebl_nlg
from ebl_nlg import files
from ebl_nlg.api.batches import Batch
from ebl_nlg.api.generator import Generator
from ebl_nlg.commands import generation_options, loading, options, output
from ebl_nlg.commands.paths import SUBGRAMMAR
from ebl_nlg.commands.result_formatting import ResultFormatter
from ebl_nlg.corpus import Item
from ebl_nlg.parallel import Workers
lazy from ebl_nlg.commands.signals import save_on_exit
lazy from ebl_nlg.corpus.profiles import ProfileRow, write_profile
lazy from ebl_nlg.ebl.extraction.updates import save_additions
lazy from ebl_nlg.ebl.subgrammar import Subgrammar, load_subgrammar
lazy from ebl_nlg.export.generation_records import build_profile_row


@click.command(short_help="Print strings for each MRS.")
@options.inputs
@options.grammar
@options.build_subgrammar_option(is_updated=True)
@options.build_count_options("strings")
@generation_options.add_generator_options
@generation_options.add_control_options
@generation_options.ranker
@click.option(
    "--context",
    metavar="TURN",
    multiple=True,
    help="An earlier turn for the ranker; replaces an input's context. Repeatable, oldest first.",
)
@click.option(
    "--disable-subsumption-test",
    "subsumption_test",
    flag_value=False,
    default=True,
    help="Also accept strings whose MRS the input does not subsume, as after transfer.",
)
@click.option("--derivations", is_flag=True, help="Show each string's derivation.")
@click.option("--indent", is_flag=True, help="Show each derivation as an indented tree.")
@click.option("--templates", is_flag=True, help="Show the route and each string's templates.")
@click.option(
    "--near-misses",
    is_flag=True,
    help="If there is no string, show strings that realise most of the input.",
)
@click.option(
    "--learn",
    is_flag=True,
    help="Learn from inputs that match no whole template, and update the subgrammar file.",
)
@options.profile
@options.jobs
@options.scheduler
@options.as_json
@options.verbose
def generate(
    sources: tuple[str, ...],
    config: str | None,
    subgrammar_path: str | None,
    n: int | None,
    select_all: bool,
    ranker: str | None,
    context: tuple[str, ...],
    derivations: bool,
    indent: bool,
    templates: bool,
    near_misses: bool,
    profile: str | None,
    jobs: int,
    scheduler: str | None,
    as_json: bool,
    verbose: bool,
    **settings: Any,
) -> None:
    """Print the best string for each MRS of the files, or of standard input.

    Each input gets one line, which is empty if there is no string. With -n, --all, --derivations
    or --templates it gets its lines and then an empty one.
    """
    if indent and as_json:
        raise click.UsageError("pass either --indent or --json, not both")
    derivations |= indent
    if profile and (as_json or derivations or templates or near_misses):
        raise click.UsageError("--profile cannot be combined with another output option")
    if not settings["subsumption_test"] and subgrammar_path:
        raise click.UsageError("pass either -s or --disable-subsumption-test, not both")
    if settings["prefer_unambiguous"] and settings["learn"]:
        raise click.UsageError("pass either --prefer-unambiguous or --learn, not both")
    if context and not ranker:
        raise click.UsageError("--context needs --ranker")
    if ranker:
        settings["ranker"] = ebl_nlg.load_ranker(ranker)
    formatter = ResultFormatter(
        options.get_requested_count(n, select_all),
        as_json,
        derivations,
        templates,
        near_misses,
        indent,
    )
    subgrammar = _open_subgrammar(subgrammar_path, settings["learn"])
    grammar = loading.load_selected_grammar(config, subgrammar, verbose)
    batch = Batch(grammar, subgrammar, Workers(jobs, scheduler), **settings)
    loading.report_unused_templates(batch.generator, verbose)
    items = loading.read_sources(sources)
    if context:
        items = (attrs.evolve(item, context=context) for item in items)
    with contextlib.ExitStack() as stack:
        if settings["learn"] and subgrammar_path:
            loading.report_rebinding(subgrammar, grammar)
            save = functools.partial(
                _save_learned_templates, batch.generator, subgrammar, subgrammar_path
            )
            stack.enter_context(save_on_exit(save))
        if profile:
            is_ok = _write_profile(batch, items, formatter.n, profile)
        else:
            is_ok = output.print_results(formatter.format_results(batch, items), "Generating")
    output.exit_with_status(is_ok)


def _write_profile(batch: Batch, items: Iterable[Item], n: int | None, directory: str) -> bool:
    """Write the results for `items` as a profile, and return True if every status is `ok`."""
    ok_flags = set()

    def generate_rows() -> Iterator[ProfileRow]:
        rows = batch.map(functools.partial(build_profile_row, n), items)
        for row, is_ok in output.track_progress(rows, "Generating"):
            ok_flags.add(is_ok)
            if not is_ok:
                output.print_diagnostic(f"{row.item.location}: {row.error}")
            yield row

    grammar = batch.generator.grammar
    write_profile(directory, generate_rows(), grammar.version or grammar.config.path)
    return False not in ok_flags


def _open_subgrammar(subgrammar_path: str | None, is_learning: bool) -> Subgrammar | None:
    """Load `subgrammar_path`. Return None if it is None, or a new file for `--learn`."""
    if subgrammar_path is None:
        if is_learning:
            raise click.UsageError("--learn needs -s, for the file to add to or to create")
        return None
    if is_learning:
        files.declare_output(subgrammar_path, SUBGRAMMAR)
        if not os.path.exists(subgrammar_path):
            return None
    return load_subgrammar(subgrammar_path)


def _save_learned_templates(
    generator: Generator, initial: Subgrammar | None, subgrammar_path: str
) -> None:
    current = generator.subgrammar
    if current is not None and current.templates != (initial.templates if initial else ()):
        save_additions(subgrammar_path, initial, current)
