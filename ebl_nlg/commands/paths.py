"""The click types of all parameters that name files. Each registers its value with the guard.

A test requires one of these types for every parameter that could hold a path.
"""

import contextlib
import os
from typing import Any, override

import click

from ebl_nlg import files
from ebl_nlg.errors import InputError
lazy from ebl_nlg.corpus.tables import TableReader

SUBGRAMMAR = files.build_versioned_kind("subgrammar")


class InputPath(click.Path):
    """A file or profile that is read. Only an output of the kind `updated_as` may replace it."""

    def __init__(self, updated_as: files.OutputKind | None = None, **path_options: Any) -> None:
        super().__init__(**path_options)
        self.updated_as = updated_as

    @override
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = os.fsdecode(super().convert(value, param, ctx))
        if not (self.allow_dash and path == "-"):
            files.protect_files(_list_profile_files(path), "a file of an input profile")
            files.protect_files([path], files.INPUT_ROLE, self.updated_as)
        return path


class OutputPath(click.Path):
    """A file or directory that is written, as an output of `kind`."""

    def __init__(self, kind: files.OutputKind) -> None:
        is_file = kind.target == "file"
        super().__init__(file_okay=is_file, dir_okay=not is_file)  # For help and completion.
        self.kind = kind

    @override
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = os.fsdecode(value)
        if not (ctx and ctx.resilient_parsing):  # Shell completion writes nothing.
            files.declare_output(path, self.kind)
        return path


def _list_profile_files(directory: str) -> list[str]:
    """Return the files that are or could be part of `directory`, if it is a profile."""
    if not os.path.isfile(os.path.join(directory, "relations")):
        return []
    names = ["relations"]
    with contextlib.suppress(InputError):  # Reading the profile reports it.
        names += [
            table + suffix for table in TableReader(directory).schema for suffix in ("", ".gz")
        ]
    return [os.path.join(directory, name) for name in names]
