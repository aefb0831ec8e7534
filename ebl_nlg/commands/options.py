"""The arguments and options that several commands share. Each is a decorator."""

import math
from collections.abc import Callable
from typing import Any

import click

from ebl_nlg import files
from ebl_nlg.api.arguments import parse_names
from ebl_nlg.chart.limits import DEFAULT_MEGABYTES, DEFAULT_TIMEOUT
from ebl_nlg.commands.paths import SUBGRAMMAR, InputPath, OutputPath

STANDARD_INPUT = "-"
READABLE = InputPath(exists=True, allow_dash=True)


def split_names(_context: object, _option: object, values: tuple[str, ...]) -> tuple[str, ...]:
    """Return the names in `values`, each of which is a list separated by spaces or commas."""
    return parse_names(values)


def _validate_positive(_context: object, _option: object, value: float) -> float:
    if math.isnan(value) or value <= 0:
        raise click.BadParameter(f"must be greater than 0, got {value:g}")
    return value


def build_timeout_option[Command: Callable[..., Any]](
    default: float,
) -> Callable[[Command], Command]:
    return click.option(
        "--timeout",
        metavar="S",
        type=float,
        default=default,
        show_default=True,
        callback=_validate_positive,
        help="Timeout for each input, in seconds.",
    )


def build_subgrammar_option[Command: Callable[..., Any]](
    required: bool = False, is_updated: bool = False
) -> Callable[[Command], Command]:
    return click.option(
        "-s",
        "--subgrammar",
        "subgrammar_path",
        type=InputPath(SUBGRAMMAR if is_updated else None, dir_okay=False),
        required=required,
        help="A file made by `train`.",
    )


inputs = click.argument(
    "sources",
    nargs=-1,
    metavar="[FILE]...",
    type=READABLE,
    callback=lambda _context, _option, paths: paths or (STANDARD_INPUT,),
)
grammar = click.option(
    "-g",
    "--grammar",
    "config",
    metavar="CONFIG",
    type=InputPath(),
    help="The grammar's config.tdl. Default: the subgrammar's own, or else the bundled English.",
)
roots = click.option(
    "--roots",
    metavar="NAMES",
    multiple=True,
    callback=split_names,
    help="Root instances to use instead of the grammar's, separated by spaces or commas.",
)
timeout = build_timeout_option(DEFAULT_TIMEOUT)
megabytes = click.option(
    "--megabytes",
    metavar="MB",
    type=float,
    default=DEFAULT_MEGABYTES,
    show_default=True,
    callback=_validate_positive,
    help="Memory limit for each input.",
)
jobs = click.option(
    "-j",
    "--jobs",
    metavar="N",
    type=click.IntRange(min=0),
    default=1,
    help="Use N processes; 0 means one per core.",
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the cluster of this Dask scheduler."
)
profile = click.option(
    "--profile",
    metavar="DIR",
    type=OutputPath(files.EMPTY_DIRECTORY),
    help="Write a new [incr tsdb()] profile instead.",
)
checkpoints = click.option(
    "--checkpoints",
    metavar="DIR",
    type=OutputPath(files.DIRECTORY),
    help="Save each epoch here, and resume.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
verbose = click.option("-v", "--verbose", is_flag=True, help="Show every warning.")


def build_count_options[Command: Callable[..., Any]](
    plural_noun: str,
) -> Callable[[Command], Command]:
    """Return a decorator that adds `-n N` and `--all` as the parameters `n` and `select_all`."""
    count_option = click.option(
        "-n", metavar="N", type=click.IntRange(min=1), help=f"Up to N {plural_noun}."
    )
    all_option = click.option("--all", "select_all", is_flag=True, help=f"All {plural_noun}.")
    return lambda command: count_option(all_option(command))


def get_requested_count(n: int | None, select_all: bool) -> int | None:
    """Return the maximum number of results for each input, or None for all."""
    if select_all and n is not None:
        raise click.UsageError("pass either -n or --all, not both")
    return None if select_all else n or 1
