"""`ebl-nlg example`."""

from pathlib import Path

import click

from ebl_nlg import files
from ebl_nlg.commands.paths import OutputPath
from ebl_nlg.errors import EblError, Location


@click.command()
@click.argument("output_directory", metavar="DIR", type=OutputPath(files.DIRECTORY))
def example(output_directory: str) -> None:
    """Copy the bundled grammar and corpora into DIR. No file is overwritten."""
    copies = {
        path: Path(output_directory, path.relative_to(source.parent))
        for source in (
            files.get_bundled_directory("grammars"),
            files.get_bundled_directory("corpora"),
        )
        for path in sorted(source.rglob("*"))
        if path.is_file()
    }
    for original, copy in copies.items():
        if copy.exists() and files.read_bytes(copy) != original.read_bytes():
            message = "this differs from the bundled file, so nothing was copied; use another DIR"
            raise EblError(message, Location(str(copy)))
    for original, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists():
            files.write_output(copy, files.NEW_FILE, original.read_bytes())
    click.echo(
        f"The grammar and corpora are in {Path(output_directory).resolve()}. There, try:\n\n"
        "    ebl-nlg train corpora/corpus.mrs -g grammars/english/config.tdl\n"
        "    ebl-nlg generate corpora/unseen.mrs -s corpus.ebl\n"
        "    ebl-nlg profile corpora/unseen.mrs -s corpus.ebl"
    )
