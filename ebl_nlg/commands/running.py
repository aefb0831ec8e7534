"""Process set-up and exit statuses for both console scripts."""

import errno
import gc
import io
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from ebl_nlg import files
from ebl_nlg.errors import EblError

EXIT_FATAL_ERROR = 2
EXIT_INTERRUPTED = 130  # A shell reports 130 for SIGINT and 141 for SIGPIPE.
EXIT_BROKEN_PIPE = 141
# Loading allocates many objects and no garbage; a full collection costs about 1,000 template hits.
_GC_THRESHOLD = 200_000


def run_command(command: Callable[[], NoReturn]) -> NoReturn:
    """Run `command` and exit. Print an expected error as a message, without a traceback."""
    gc.set_threshold(_GC_THRESHOLD)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It was closed when the program started.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            command()
        finally:
            gc.freeze()  # Skip the full garbage collections at interpreter shutdown.
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(EXIT_INTERRUPTED)
    except EblError as error:
        _exit_with_error(str(error))
    except MemoryError:
        _exit_with_error("cannot continue: out of memory; use fewer jobs or a lower memory limit")
    except OSError as error:  # File access raises `EblError`, so this comes from an output stream.
        discard_output()
        if isinstance(error, BrokenPipeError) or _is_windows_broken_pipe(error):
            sys.exit(EXIT_BROKEN_PIPE)
        _exit_with_error(f"{error.filename or 'cannot continue'}: {files.describe_os_error(error)}")


def _is_windows_broken_pipe(error: OSError) -> bool:
    return os.name == "nt" and error.errno == errno.EINVAL and error.filename is None


def discard_output() -> None:
    """Redirect standard output to the null device, so that the flush at exit cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _exit_with_error(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(EXIT_FATAL_ERROR)
