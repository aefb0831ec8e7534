"""Overwrite protection. `check_output` decides whether an output may be written.

An output never replaces a file of another kind. Within `guard_outputs`, which each command runs
in, it also never replaces a protected file: an input, or a file of the grammar.
"""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Literal, NamedTuple

from ebl_nlg.errors import EblError, Location
from ebl_nlg.files.plain import PathLike, is_special_file, read_header, write_atomically

GRAMMAR_ROLE = "a grammar file"
INPUT_ROLE = "an input of this command"


class OutputKind(NamedTuple):
    """A kind of output. `description` completes "this is not ...".

    An existing file is of this kind if `header_pattern` matches its first bytes. With None, no file
    that has content is replaced. Only a kind with `is_grammar_source` may replace a `.tdl` file.
    """

    description: str
    header_pattern: bytes | None = None
    target: Literal["file", "directory", "empty directory"] = "file"
    is_grammar_source: bool = False


NEW_FILE = OutputKind("a new file")
DIRECTORY = OutputKind("a directory", target="directory")
EMPTY_DIRECTORY = OutputKind("an empty directory", target="empty directory")


class _ProtectedFile(NamedTuple):
    file: PathLike | int  # A path or a file descriptor.
    role: str
    updated_as: OutputKind | None = None


class _Scope(NamedTuple):
    protected_files: list[_ProtectedFile]
    outputs: list[tuple[PathLike, OutputKind]]


_scope: ContextVar[_Scope | None] = ContextVar("output guard", default=None)


@contextlib.contextmanager
def guard_outputs() -> Iterator[None]:
    """Start a scope for `protect_files` and `declare_output`, with redirected streams protected."""
    streams = [_ProtectedFile(0, "standard input")]
    with contextlib.suppress(OSError):
        if os.fstat(1).st_size:  # As in `-o /dev/stdout >> FILE`.
            streams.append(_ProtectedFile(1, "where standard output is appended"))
    with _scope.set(_Scope(streams, [])):
        yield


def protect_files(
    paths: Iterable[PathLike], role: str, updated_as: OutputKind | None = None
) -> None:
    """Forbid writing to `paths` in this scope, except as an output of the kind `updated_as`.

    `role` completes "this is ...". Raise `EblError` if a declared output is among `paths`.
    """
    if scope := _scope.get():
        new_files = [_ProtectedFile(path, role, updated_as) for path in paths]
        scope.protected_files.extend(new_files)
        for path, kind in scope.outputs:
            _check_unprotected(path, kind, new_files)


def declare_output(path: PathLike, kind: OutputKind) -> None:
    """Check an output before the work starts, and again whenever more files are protected."""
    check_output(path, kind)
    if scope := _scope.get():
        scope.outputs.append((path, kind))


def write_output(path: PathLike, kind: OutputKind, data: bytes) -> None:
    """Write `data` to `path` atomically, if `check_output` allows it."""
    check_output(path, kind)
    write_atomically(path, data)


def check_output(path: PathLike, kind: OutputKind) -> None:
    """Raise `EblError` unless an output of `kind` may be written to `path`."""
    if "\0" in str(path) or not str(path):
        raise EblError(f"the output path {str(path)!r} is not a valid file name")
    if kind.target == "file" and _is_pipe_or_device(path):
        return
    if scope := _scope.get():
        _check_unprotected(path, kind, scope.protected_files)
    may_be_tdl = kind.is_grammar_source or (kind == NEW_FILE and not os.path.exists(path))
    if str(path).lower().endswith(".tdl") and not may_be_tdl:
        raise _build_error(path, "the name of a grammar file")
    if os.path.exists(path) and not _is_of_kind(path, kind):
        raise _build_error(path, f"not {kind.description}")
    if kind.target != "directory" and (cause := _find_access_error(path)):
        raise EblError(f"cannot write the output: {cause}", Location(str(path)))


def _check_unprotected(
    path: PathLike, kind: OutputKind, protected_files: list[_ProtectedFile]
) -> None:
    for file, role, updated_as in () if _is_pipe_or_device(path) else protected_files:
        if updated_as != kind and is_same_file(path, file):
            raise _build_error(path, role)


def _build_error(path: PathLike, description: str) -> EblError:
    return EblError(f"this is {description}, so it was not overwritten", Location(str(path)))


def _is_pipe_or_device(path: PathLike) -> bool:
    """Return True for a pipe or a device, which is written to and not replaced."""
    return is_special_file(path) and not os.path.isdir(path)


def is_same_file(path: PathLike, other: PathLike | int) -> bool:
    """Compare inodes, following links; or compare resolved paths, if `path` does not exist."""
    with contextlib.suppress(OSError, ValueError):
        if os.path.exists(path):
            return os.path.samestat(os.stat(path), os.stat(other))
        return not isinstance(other, int) and os.path.realpath(path) == os.path.realpath(other)
    return False


def _is_of_kind(path: PathLike, kind: OutputKind) -> bool:
    if os.path.isdir(path):
        return kind.target == "directory" or (kind.target != "file" and not os.listdir(path))
    if kind.target != "file":
        return False
    pattern = kind.header_pattern
    return not os.path.getsize(path) or bool(pattern and re.match(pattern, read_header(path)))


def _find_access_error(path: PathLike) -> str | None:
    directory = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(directory):
        return f"there is no such directory as {directory}"
    if not os.access(directory, os.W_OK):
        return "its directory is read-only"
    if os.path.exists(path) and not os.access(path, os.W_OK):
        return "it is read-only"
    return None
