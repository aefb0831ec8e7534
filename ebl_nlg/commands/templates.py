"""`ebl-nlg templates`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, get_args, override

import click
from click.shell_completion import CompletionItem

from ebl_nlg import files
from ebl_nlg.commands import options, output
from ebl_nlg.commands.paths import SUBGRAMMAR, InputPath, OutputPath
from ebl_nlg.ebl.subgrammar import Subgrammar, load_subgrammar
from ebl_nlg.ebl.templates import Kind, Template, Tree, format_tree
from ebl_nlg.errors import EblError, Location

_INPUT_FILE = InputPath(exists=True, dir_okay=False)
_UPDATED_FILE = InputPath(SUBGRAMMAR, exists=True, dir_okay=False)
_OUTPUT_FILE = OutputPath(SUBGRAMMAR)


class _DefaultListGroup(click.Group):
    """A group that runs `list` if the first argument is not a subcommand."""

    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        has_subcommand = not args or args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if has_subcommand else ["list", *args])

    @override
    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, "file")]


@click.group(cls=_DefaultListGroup)
def templates() -> None:
    """List, show, prune and merge the templates of subgrammars."""


@templates.command("list")
@click.argument("path", metavar="SUBGRAMMAR", type=_INPUT_FILE)
@click.option(
    "--kind", type=click.Choice(get_args(Kind.__value__)), help="Only templates of this kind."
)
@click.option("--min-count", metavar="N", default=1, help="Only those used N times or more.")
@options.as_json
def list_templates(path: str, kind: str | None, min_count: int, as_json: bool) -> None:
    """Print the name, kind, count and an example of each template."""
    for template in load_subgrammar(path).templates:
        if kind in (None, template.kind) and template.count >= min_count:
            line = f"{template.name}  {template.kind:6} {template.count:5}  {template.uses[0].text}"
            click.echo(output.to_json(_build_record(template)) if as_json else line)


@templates.command(short_help="Print templates' trees and their corpus items.")
@click.argument("path", metavar="SUBGRAMMAR", type=_INPUT_FILE)
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@options.as_json
def show(path: str, names: tuple[str, ...], as_json: bool) -> None:
    """Print the trees of templates, and the corpus items that they were extracted from."""
    templates_by_name = {template.name: template for template in load_subgrammar(path).templates}
    if unknown_names := [name for name in names if name not in templates_by_name]:
        raise EblError(f"there is no template named {', '.join(unknown_names)}", Location(path))
    for template in map(templates_by_name.__getitem__, names):
        click.echo(
            output.to_json(_build_record(template)) if as_json else _format_template(template)
        )


@templates.command(short_help="Write a subgrammar without some templates.")
@click.argument("path", metavar="SUBGRAMMAR", type=_UPDATED_FILE)
@click.option("--min-count", metavar="N", default=1, help="Drop those used fewer than N times.")
@click.option(
    "--name", "names", multiple=True, callback=options.split_names, help="Drop this template."
)
@click.option(
    "-o", "--output", "output_path", type=_OUTPUT_FILE, required=True, help="May be SUBGRAMMAR."
)
def prune(path: str, min_count: int, names: tuple[str, ...], output_path: str) -> None:
    """Write a subgrammar without its rare templates, or without those named."""
    with _lock_if_updated(output_path, [path]):
        _save_and_report(
            load_subgrammar(path).pruned(min_count=min_count, names=names), output_path
        )


@templates.command()
@click.argument("paths", metavar="SUBGRAMMAR...", nargs=-1, required=True, type=_UPDATED_FILE)
@click.option(
    "-o", "--output", "output_path", type=_OUTPUT_FILE, required=True, help="The file to write."
)
def merge(paths: tuple[str, ...], output_path: str) -> None:
    """Merge subgrammars, adding their counts. The result names the first one's grammar."""
    with _lock_if_updated(output_path, paths):
        subgrammars = [load_subgrammar(path) for path in paths]
        _save_and_report(Subgrammar.merged(subgrammars), output_path)
    for path, subgrammar in zip(paths, subgrammars, strict=True):
        if subgrammar.grammar_path != subgrammars[0].grammar_path:
            output.print_diagnostic(
                f"{path}: this was trained with another grammar than {paths[0]}"
            )


def format_summary(subgrammar: Subgrammar, path: str) -> str:
    counts = Counter(template.kind for template in subgrammar.templates)
    text = (
        f"{counts['whole']:,} whole and {output.format_count(counts['phrase'], 'phrasal template')}"
    )
    if counts["treebank"]:
        text += f", and {output.format_count(counts['treebank'], 'treebank tree')}"
    return f"{path} has {text}."


def _lock_if_updated(output_path: str, paths: Iterable[str]) -> AbstractContextManager[None]:
    is_updated = any(files.is_same_file(output_path, path) for path in paths)
    return files.lock_file(output_path) if is_updated else nullcontext()


def _save_and_report(subgrammar: Subgrammar, output_path: str) -> None:
    subgrammar.save(output_path)
    click.echo(format_summary(subgrammar, output_path))


def _build_record(template: Template) -> dict[str, Any]:
    return {
        "name": template.name,
        "kind": template.kind,
        "count": template.count,
        "tree": format_tree(template.tree),
        "example": template.uses[0].text,
        "items": [{"item": use.item, "text": use.text} for use in template.uses],
    }


def _format_template(template: Template) -> str:
    heading = (
        f"{template.name}: {template.kind}, used {output.format_count(template.count, 'time')}"
    )
    tree = _format_tree_lines(template.tree, iter(template.uses[0].entries), 1)
    items = (f"  {use.item}  {use.text}" for use in template.uses)
    return "\n".join([heading, "", *tree, "", *items, ""])


def _format_tree_lines(tree: Tree, entries: Iterator[str], depth: int) -> Iterable[str]:
    if isinstance(tree, str):
        yield f"{'  ' * depth}{tree}, such as {next(entries)}"
    else:
        yield f"{'  ' * depth}{tree[0]}"
        for daughter in tree[1:]:
            yield from _format_tree_lines(daughter, entries, depth + 1)
