"""Checking a shell script's commands against the real options, without running them."""

import functools
import itertools
import re
import shlex
import subprocess
import sys
from unittest import mock

import click

from ebl_nlg.commands.ace.flags import read_flags
from ebl_nlg.commands.main import group
from ebl_nlg.errors import EblError
from tests.docs.pages import ROOT

_REDIRECTION = re.compile(r"\s\d?[<>]+ ?\S+")
_SEPARATORS = {"|", "||", "&", "&&", ";"}


def collect_commands(command=group, names=()):
    """Return each command that is not a group, keyed by its space-separated name."""
    if not isinstance(command, click.Group):
        return {" ".join(names): command}
    context = click.Context(command)
    commands = {}
    for name in command.list_commands(context):
        commands |= collect_commands(command.get_command(context, name), (*names, name))
    return commands


def check_commands(script, location):
    for words in _split_commands(script):
        try:
            _check_command(words)
        except (click.UsageError, EblError, SystemExit) as error:
            raise AssertionError(f"{location}: {shlex.join(words)}: {error!r}") from None


def _split_commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.split(_REDIRECTION.sub("", line), comments=True)
        for is_separator, command in itertools.groupby(words, _SEPARATORS.__contains__):
            if not is_separator:
                yield list(itertools.dropwhile(re.compile(r"\w+=").match, command))


def _check_command(words):
    match words:
        case ["ebl-nlg", *arguments]:
            # The files that an example names need not exist.
            with mock.patch.object(click.Path, "convert", lambda _, value, *__: value):
                _parse_arguments(group, arguments, None)
        case ["ebl-nlg-ace", *arguments]:
            read_flags(arguments, "")
        case ["python", "-m", module, *arguments] if module.startswith("benchmarks"):
            _check_against_help(("-m", module), arguments)
        case ["python", script, *arguments] if script.startswith("benchmarks/"):
            _check_against_help((script,), arguments)


def _parse_arguments(command, arguments, parent):
    if isinstance(command, click.Group):
        context = click.Context(command, parent)
        name, *rest = arguments
        if not command.get_command(context, name) and command.get_command(context, "list"):
            name, rest = "list", arguments
        _parse_arguments(command.resolve_command(context, [name])[1], rest, context)
    else:
        command.make_context(command.name, arguments, parent)


def _check_against_help(program, arguments):
    help_text = _read_help(program)
    if arguments and re.search(rf"(?m)^Commands:(?s:.*)^  {re.escape(arguments[0])}\b", help_text):
        help_text += _read_help((*program, arguments[0]))
    for option in re.findall(r"(?<!\S)--?[a-z][\w-]*", " ".join(arguments)):
        if option not in re.findall(r"[\w-]+", help_text):
            raise click.NoSuchOption(option)


@functools.cache
def _read_help(program):
    line = [sys.executable, *program, "--help"]
    return subprocess.run(line, cwd=ROOT, capture_output=True, text=True, check=True).stdout
