"""`ebl-nlg serve`."""

from typing import Any

import click

import ebl_nlg
from ebl_nlg.commands import generation_options, loading, options, output
from ebl_nlg.ebl.subgrammar import load_subgrammar
lazy from ebl_nlg.server.messages import WorkerSettings
lazy from ebl_nlg.server.pool import WorkerPool
lazy from ebl_nlg.server.revisions import create_revision
lazy from ebl_nlg.server.running import open_listener, run_server


@click.command(short_help="Run the browser workbench and the DELPH-IN Web API.")
@options.grammar
@options.build_subgrammar_option()
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=8080,
    show_default=True,
    help="The port; 0 selects an unused one.",
)
@click.option(
    "--host",
    metavar="ADDRESS",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. The server has no authentication.",
)
@click.option(
    "--allow-host",
    "host_names",
    metavar="NAME",
    multiple=True,
    help="Another name by which clients reach the server. Repeatable.",
)
@click.option(
    "--workers",
    metavar="N",
    type=click.IntRange(min=1),
    default=8,
    show_default=True,
    help="The maximum number of worker processes.",
)
@generation_options.ranker
@generation_options.add_generator_options
@generation_options.add_control_options
@options.verbose
def serve(
    config: str | None,
    subgrammar_path: str | None,
    port: int,
    host: str,
    host_names: tuple[str, ...],
    workers: int,
    ranker: str | None,
    verbose: bool,
    **settings: Any,
) -> None:
    """Serve the browser workbench and the DELPH-IN Web API, and print the URL.

    Saving a file of the grammar reloads it. Press Ctrl-C to stop.
    """
    with open_listener(host, port) as listener:
        subgrammar = load_subgrammar(subgrammar_path) if subgrammar_path else None
        grammar = loading.load_selected_grammar(config, subgrammar, verbose)
        grammar.get_roots(settings["roots"])  # Rejects unknown roots and transfer grammars.
        if subgrammar is not None or not generation_options.are_defaults(settings):
            generator = ebl_nlg.Generator(grammar, subgrammar, **settings)  # Validates `settings`.
            loading.report_unused_templates(generator, verbose)
        settings["ranker"] = ebl_nlg.load_ranker(ranker) if ranker else None
        timeout, megabytes = settings.pop("timeout"), settings.pop("megabytes")
        worker_settings = WorkerSettings(subgrammar, timeout, megabytes, settings)
        pool = WorkerPool(create_revision(grammar), worker_settings, workers)
        run_server(listener, pool, [host, *host_names], _print_url, output.print_diagnostic)


def _print_url(url: str) -> None:
    output.write_result(f"{url}\n")
