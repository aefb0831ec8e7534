"""Results on standard output; diagnostics and progress bars on standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NoReturn

lazy from tqdm import tqdm

# The text for standard output, the diagnostic for standard error, and whether the status is `ok`.
type FormattedResult = tuple[str, str | None, bool]

EXIT_ITEMS_FAILED = 1
_MAX_DIAGNOSTICS = 3
_PROGRESS_DELAY_SECONDS = 0.5

to_json: Callable[[object], str] = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def write_result(text: str) -> None:
    """Write and flush `text`, because the next input may be slow or may never arrive."""
    sys.stdout.write(text)
    sys.stdout.flush()


def print_results(results: Iterable[FormattedResult], label: str) -> bool:
    """Print `results` with a progress bar named `label`. Return True if every status is `ok`."""
    is_all_ok = True
    for text, diagnostic, is_ok in track_progress(results, label, prints_results=True):
        if diagnostic:
            print_diagnostic(diagnostic)
        write_result(text)
        is_all_ok &= is_ok
    return is_all_ok


def exit_with_status(is_ok: bool) -> NoReturn:
    sys.exit(0 if is_ok else EXIT_ITEMS_FAILED)


def print_diagnostic(text: str) -> None:
    """Print a line on standard error, above any progress bar."""
    if tqdm_module := sys.modules.get("tqdm"):
        tqdm_module.tqdm.write(text, file=sys.stderr)
    else:
        print(text, file=sys.stderr)


def print_truncated_diagnostics(
    lines: Sequence[str], plural_noun: str, verbose: bool = False
) -> None:
    """Print the first `_MAX_DIAGNOSTICS` of `lines` and a count of the rest; all if `verbose`."""
    displayed = lines if verbose or len(lines) <= _MAX_DIAGNOSTICS + 1 else lines[:_MAX_DIAGNOSTICS]
    for line in displayed:
        print_diagnostic(line)
    if len(displayed) < len(lines):
        omitted_count = len(lines) - len(displayed)
        print_diagnostic(f"... and {omitted_count} more {plural_noun}; --verbose shows them")


def track_progress[Element](
    elements: Iterable[Element], label: str, total: int | None = None, prints_results: bool = False
) -> Iterable[Element]:
    """Wrap `elements` in a progress bar if standard error is a terminal.

    Omit the bar if `prints_results` and standard output is a terminal too.
    """
    if not sys.stderr.isatty() or (prints_results and sys.stdout.isatty()):
        return elements
    bar: Iterable[Element] = tqdm(
        elements, label, total, leave=False, unit=" items", delay=_PROGRESS_DELAY_SECONDS
    )
    return bar


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
