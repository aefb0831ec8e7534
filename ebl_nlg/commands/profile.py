"""`ebl-nlg profile`."""

from typing import Any

import click

from ebl_nlg.commands import generation_options, loading, options, output
from ebl_nlg.commands.paths import InputPath, OutputPath
from ebl_nlg.ebl.subgrammar import load_subgrammar
from ebl_nlg.parallel import Workers
from ebl_nlg.tools.profile import web_page
from ebl_nlg.tools.profile.ace import start_compiled_ace
from ebl_nlg.tools.profile.profiler import DEFAULT_STEPS, Profiler
from ebl_nlg.tools.profile.text import format_report


@click.command(short_help="Time a subgrammar against the plain chart.")
@options.inputs
@options.grammar
@options.build_subgrammar_option(required=True)
@generation_options.add_generator_options
@click.option(
    "--steps",
    metavar="N",
    type=click.IntRange(1, 16),
    default=DEFAULT_STEPS,
    show_default=True,
    help="Try N amounts of training, each half of the next.",
)
@click.option("--ace", metavar="PATH", type=InputPath(), help="Time this ACE executable too.")
@click.option(
    "--html",
    "html_path",
    metavar="OUT",
    type=OutputPath(web_page.OUTPUT_KIND),
    help="Also write a page with plots, the cost of each rule and a template browser.",
)
@options.jobs
@options.scheduler
@options.as_json
@options.verbose
def profile(
    sources: tuple[str, ...],
    config: str | None,
    subgrammar_path: str,
    steps: int,
    ace: str | None,
    html_path: str | None,
    jobs: int,
    scheduler: str | None,
    as_json: bool,
    verbose: bool,
    **settings: Any,
) -> None:
    """Time a subgrammar against the plain chart, generating one string for each MRS."""
    subgrammar = load_subgrammar(subgrammar_path)
    grammar = loading.load_selected_grammar(config, subgrammar, verbose)
    workers = Workers(jobs, scheduler)
    profiler = Profiler(grammar, subgrammar, workers, output.track_progress, **settings)
    loading.report_unused_templates(profiler.generator, verbose)
    items = list(loading.read_sources(sources))
    if ace:
        with start_compiled_ace(
            ace, grammar.config.path, settings["roots"], settings["timeout"]
        ) as ace_process:
            report = profiler.build_report(items, steps, ace_process)
    else:
        report = profiler.build_report(items, steps)
    if html_path:
        web_page.write_page(html_path, report, grammar, subgrammar)
    output.print_truncated_diagnostics(report.errors, "skipped items", verbose)
    click.echo(output.to_json(report.as_record()) if as_json else format_report(report))
