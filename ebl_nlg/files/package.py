"""The package's own files: its bundled data, and digests of its source code for cache keys."""

import functools
import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
_SOURCE_SUFFIXES = (".py", ".pxd", ".lark")


def get_bundled_directory(name: Literal["grammars", "corpora"]) -> Path:
    """Return a directory of data that ships with the package, installed or in a checkout."""
    installed = PACKAGE_DIRECTORY / "bundled" / name
    return installed if installed.is_dir() else PACKAGE_DIRECTORY.parent / name


def compute_code_digest(directory: Path, excluded_packages: frozenset[str] = frozenset()) -> str:
    """Return a digest of the Python version and of all source files below `directory`.

    Only the direct subpackages named in `excluded_packages` are omitted, so code that moves to a
    new package stays covered. Each package is read once per process.
    """
    entries = _hash_entries(str(directory), excluded_packages)
    return hashlib.sha256(f"{sys.version} {sys.byteorder} {list(entries)}".encode()).hexdigest()


def _hash_entries(directory: str, excluded_packages: frozenset[str]) -> Iterator[tuple[str, str]]:
    for entry in sorted(os.scandir(directory), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name in excluded_packages:
            continue
        if entry.name.endswith(_SOURCE_SUFFIXES):
            with open(entry, "rb", buffering=0) as stream:
                yield entry.name, hashlib.sha256(stream.read()).hexdigest()
        elif entry.is_dir() and os.path.isfile(os.path.join(entry, "__init__.py")):
            yield entry.name, _hash_package(entry.path)


@functools.cache
def _hash_package(directory: str) -> str:
    return compute_code_digest(Path(directory))
