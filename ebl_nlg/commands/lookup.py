"""`ebl-nlg lookup`."""

import itertools
from typing import Any

import attrs
import click

from ebl_nlg.commands import loading, options, output
from ebl_nlg.tools.browse.browser import DEFAULT_TIMEOUT, Browser

_MAX_DISPLAYED_ENTRIES = 20


@click.command(short_help="Show a word's entries, a type, or the GLB of two types.")
@click.argument("queries", nargs=-1, required=True, metavar="WORD|PREDICATE|NAME...")
@options.grammar
@click.option(
    "--type",
    "as_type",
    is_flag=True,
    help="Show a type's location, docstring, supertypes, subtypes and full AVM.",
)
@click.option("--glb", is_flag=True, help="Show the greatest lower bound of two types.")
@click.option("--structure", is_flag=True, help="Show a type, rule or entry, fully expanded.")
@click.option("--path", default="", help="Show only this part of a structure, as in SYNSEM.LOCAL.")
@click.option("--examples/--no-examples", default=True, help="Find an MRS for each entry.")
@click.option("--indent", is_flag=True, help="Print each EP of an MRS on its own line.")
@click.option(
    "--all", "select_all", is_flag=True, help=f"Show more than {_MAX_DISPLAYED_ENTRIES} entries."
)
@options.build_timeout_option(DEFAULT_TIMEOUT)
@options.as_json
@options.verbose
def lookup(
    queries: tuple[str, ...],
    config: str | None,
    as_type: bool,
    glb: bool,
    structure: bool,
    path: str,
    examples: bool,
    indent: bool,
    select_all: bool,
    timeout: float,
    as_json: bool,
    verbose: bool,
) -> None:
    """Show the entries for a word or a predicate, or a type, or the GLB of two types."""
    if as_type + glb + structure > 1:
        raise click.UsageError("pass only one of --type, --glb and --structure")
    if glb and len(queries) != 2:
        raise click.UsageError(f"--glb takes two types, got {len(queries)}")
    browser = Browser(loading.load_selected_grammar(config, None, verbose), timeout)
    printer = _LookupPrinter(browser, path, as_json)
    if glb:
        output.exit_with_status(printer.print_glb(*queries))
    is_all_found = True
    for query in queries:
        if as_type:
            printer.print_type(query, query)
        elif structure or path:
            printer.print_structures(query)
        else:
            max_count = None if select_all else _MAX_DISPLAYED_ENTRIES
            is_all_found &= printer.print_entries(query, examples, indent, max_count)
    output.exit_with_status(is_all_found)


@attrs.frozen
class _LookupPrinter:
    browser: Browser
    path: str
    as_json: bool

    def print_type(self, query: str, name: str) -> None:
        description = self.browser.describe_type(name, self.path)
        self._print_result(query, str(description), description.as_record())

    def print_glb(self, first: str, second: str) -> bool:
        """Print the GLB of the types `first` and `second`. Return False if there is none."""
        query, name = f"{first} & {second}", self.browser.compute_glb(first, second)
        if name is None:
            self._print_result(
                query, f"{first} and {second} have no common subtype", {"name": None}
            )
        else:
            self.print_type(query, name)
        return name is not None

    def print_structures(self, query: str) -> None:
        text = self.browser.structure(query, self.path)
        avms = [match.avm.as_record() for match in self.browser.find_structures(query, self.path)]
        self._print_result(query, text, {"structure": text, "avms": avms})

    def print_entries(
        self, query: str, examples: bool, indent: bool, max_count: int | None
    ) -> bool:
        """Print the entries for `query`, or else the type of that name. Return False if neither."""
        descriptions, entry_count = self.browser.lookup(query, examples), 0
        for description in itertools.islice(descriptions, max_count):
            entry_count += 1
            self._print_result(query, description.format_text(indent), description.as_record())
        if next(descriptions, None):
            output.print_diagnostic(f"{query}: there are more entries; --all shows them")
        if entry_count:
            return True
        if self.browser.has_type(query):
            self.print_type(query, query)
            return True
        suggestions = ", ".join(self.browser.similar(query))
        hint = f"Nearest: {suggestions}" if suggestions else "For a rule, use --structure"
        output.print_diagnostic(f"{query}: no entry has this word, predicate or name. {hint}")
        return False

    def _print_result(self, query: str, text: str, record: dict[str, Any]) -> None:
        click.echo(output.to_json({"query": query, **record}) if self.as_json else text)
