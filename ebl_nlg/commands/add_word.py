"""`ebl-nlg add-word`."""

import click

from ebl_nlg.commands.paths import InputPath
from ebl_nlg.tools.add_word import editing


@click.command("add-word", short_help="Add a word to a copy of the bundled grammar.")
@click.argument("word")
@click.argument("part_of_speech")
@click.option(
    "-g",
    "--grammar",
    "config",
    metavar="CONFIG",
    type=InputPath(),
    required=True,
    help="The config.tdl of your copy of the bundled grammar, or its directory.",
)
def add_word(word: str, part_of_speech: str, config: str) -> None:
    """Add WORD to a copy of the bundled grammar, and infer its onset and inflection.

    PART_OF_SPEECH is noun, verb, adjective, adverb, or another in word-templates.toml.
    """
    entry = editing.add_word(config, word, part_of_speech)
    click.echo(entry.definition)
    if entry.inflected_forms:
        click.echo(f"; Forms: {', '.join(entry.inflected_forms)}")
