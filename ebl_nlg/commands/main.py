"""The `ebl-nlg` command. A subcommand's module is imported only when it is needed."""

import importlib
import sys
from collections import UserDict
from typing import Any, NoReturn, override

import click

from ebl_nlg import files
from ebl_nlg.commands.running import EXIT_BROKEN_PIPE, EXIT_INTERRUPTED, discard_output, run_command
from ebl_nlg.version import VERSION

# Each name is a module of this package, and the click command within that module, with
# `_` for `-`.
COMMANDS = [
    "add-word",
    "check",
    "compare",
    "dialogue",
    "example",
    "explain",
    "generate",
    "lookup",
    "paraphrase",
    "parse",
    "profile",
    "ranker",
    "render",
    "serve",
    "templates",
    "train",
    "transfer",
]


class _LazyCommands(UserDict[str, Any]):
    """A mapping that stores module names, and imports each command on access."""

    @override
    def __getitem__(self, name: str) -> Any:
        identifier = self.data[name]
        return getattr(importlib.import_module(f"{__package__}.{identifier}"), identifier)


class _Group(click.Group):
    @override
    def invoke(self, ctx: click.Context) -> object:
        """Exit with 130 on Ctrl-C and 141 on a broken pipe; click's 1 would mean a failed item."""
        try:
            with files.guard_outputs():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(EXIT_INTERRUPTED)
        except BrokenPipeError:
            discard_output()
            sys.exit(EXIT_BROKEN_PIPE)


@click.group(
    "ebl-nlg",
    cls=_Group,
    commands=_LazyCommands({name: name.replace("-", "_") for name in COMMANDS}),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, message="ebl-nlg %(version)s")
def group() -> None:
    """Generate sentences from MRS with DELPH-IN grammars, and learn to do it faster."""


def main() -> NoReturn:
    run_command(lambda: group.main(prog_name=group.name))
