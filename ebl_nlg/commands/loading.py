"""Loading the grammar and the inputs that a command names, and printing related warnings."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ebl_nlg import files
from ebl_nlg.commands import output
from ebl_nlg.corpus import Item, read_items
from ebl_nlg.errors import EblError, Location
from ebl_nlg.grammar.grammar import Grammar, load_grammar
lazy from ebl_nlg.api.generator import Generator
lazy from ebl_nlg.ebl.subgrammar import Subgrammar


def load_selected_grammar(
    config: str | None, subgrammar: Subgrammar | None, verbose: bool
) -> Grammar:
    """Load `config`, or else the grammar of `subgrammar`, or else the bundled grammar."""
    stored_path = subgrammar.grammar_path if subgrammar is not None and config is None else None
    if stored_path is not None and not os.path.exists(stored_path):
        message = "the subgrammar's grammar does not exist; pass its new path with -g"
        raise EblError(message, Location(str(stored_path)))
    grammar = load_grammar(stored_path or config)
    files.protect_files([*grammar.sources, *grammar.absent_files], files.GRAMMAR_ROLE)
    output.print_truncated_diagnostics(grammar.warnings, "warnings about the grammar", verbose)
    return grammar


def report_unused_templates(generator: Generator, verbose: bool) -> None:
    lines = [
        f"template {name} is unused: {reason}"
        for name, reason in generator.unused_templates.items()
    ]
    output.print_truncated_diagnostics(lines, "incompatible templates", verbose)


def read_sources(
    sources: Sequence[str], read: Callable[[str], Iterator[Item]] = read_items
) -> Iterator[Item]:
    return itertools.chain.from_iterable(map(read, sources))


def require_items[Record](items: Iterable[Record], action: str) -> Iterator[Record]:
    """Yield `items`, and raise `EblError` if there are none, so that an empty check fails."""
    is_empty = True
    for item in items:
        is_empty = False
        yield item
    if is_empty:
        raise EblError(f"there are no items to {action}")


def report_rebinding(subgrammar: Subgrammar | None, grammar: Grammar) -> None:
    """Print a warning if learning with `grammar` changes the grammar path of `subgrammar`."""
    if subgrammar is not None and not subgrammar.is_bound_to(Path(grammar.config.path)):
        previous = subgrammar.grammar_path or "the bundled grammar"
        output.print_diagnostic(
            f"the subgrammar's grammar changes from {previous} to {grammar.config.path}"
        )
