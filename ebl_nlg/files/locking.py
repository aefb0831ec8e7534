"""Mutual exclusion between processes that read, change and rewrite one file."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

lazy import filelock

from ebl_nlg.errors import EblError, Location
from ebl_nlg.files.plain import PathLike, describe_os_error, is_special_file


@contextlib.contextmanager
def lock_file(path: PathLike) -> Iterator[None]:
    """Wait for the exclusive lock on `path`, and hold it. It is not reentrant.

    The lock is on the empty file `.NAME.lock` beside `path`, since an atomic write gives `path`
    itself a new inode. The operating system releases it if the process dies.
    """
    target = Path(os.path.realpath(path))
    with contextlib.ExitStack() as stack:
        # A device needs no lock, and the write itself reports a missing directory.
        if target.parent.is_dir() and not is_special_file(path):
            try:
                stack.enter_context(filelock.FileLock(target.with_name(f".{target.name}.lock")))
            except OSError as cause:
                message = f"cannot lock the file for an update: {describe_os_error(cause)}"
                raise EblError(message, Location(str(path))) from None
        yield
