"""The options that configure a `Generator`. Each is named after its constructor parameter."""

from collections.abc import Callable
from typing import Any, get_args

import click

from ebl_nlg import files
from ebl_nlg.commands import options
from ebl_nlg.commands.paths import InputPath
from ebl_nlg.ebl.application.cascade import Mode
from ebl_nlg.ebl.application.phases import Matching

mode = click.option(
    "--mode",
    type=click.Choice(get_args(Mode.__value__)),
    default="auto",
    show_default=True,
    help="auto: templates, then the chart as a fallback. "
    "strict: only what the subgrammar licenses. "
    "template: only whole templates. chart: without the subgrammar. "
    "robust: as auto, and then relax the grammar or the input, and report how.",
)
_matching = click.option(
    "--matching",
    type=click.Choice(get_args(Matching.__value__)),
    default="exhaustive",
    show_default=True,
    help="Which phrasal templates to use for parts of an input.",
)
ranker = click.option(
    "--ranker",
    metavar="MODEL",
    type=InputPath(dir_okay=False),
    help="A file made by `ranker train`.",
)
invent_words = click.option(
    "--invent-words", is_flag=True, help="Derive a word from each predicate that the lexicon lacks."
)


def _read_vocabulary(_context: object, _option: object, path: str | None) -> list[str] | None:
    """Return the words of the file `path`: one on each line, where `#` starts a comment."""
    if path is None:
        return None
    lines = files.decode_text(files.read_bytes(path), path).split("\n")
    return [word for line in lines if (word := line.partition("#")[0].strip())]


_CONTROL_OPTIONS = (
    click.option(
        "--ignore-signs",
        metavar="NAMES",
        multiple=True,
        callback=options.split_names,
        help="Entries and rules that no string may use, separated by spaces or commas.",
    ),
    click.option(
        "--closed-vocabulary", is_flag=True, help="Use only the content words of training."
    ),
    click.option(
        "--vocabulary",
        metavar="FILE",
        type=InputPath(exists=True, dir_okay=False),
        callback=_read_vocabulary,
        help="More words for the closed vocabulary, one on each line. Implies --closed-vocabulary.",
    ),
    click.option(
        "--prefer-unambiguous", is_flag=True, help="Put the strings with one reading first."
    ),
)
DEFAULT_SETTINGS = frozendict(
    mode="auto", ignore_signs=(), closed_vocabulary=False, vocabulary=None, prefer_unambiguous=False
)


def are_defaults(settings: dict[str, Any]) -> bool:
    """Return True if neither `--mode` nor a controlled-language option is set in `settings`."""
    return all(settings[name] == value for name, value in DEFAULT_SETTINGS.items())


def add_control_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Add the options of a controlled language."""
    for option in reversed(_CONTROL_OPTIONS):
        command = option(command)
    return command


def add_generator_options[Command: Callable[..., Any]](command: Command) -> Command:
    decorators = (
        mode,
        _matching,
        options.roots,
        invent_words,
        options.timeout,
        options.megabytes,
    )
    for option in reversed(decorators):
        command = option(command)
    return command
