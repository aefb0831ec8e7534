"""`ebl-nlg dialogue`. These modules import `ebl_nlg.dialogue` lazily, because it imports NumPy."""

import click

from ebl_nlg.commands.dialogue.evaluation import evaluate, references, tally
from ebl_nlg.commands.dialogue.responding import respond
from ebl_nlg.commands.dialogue.training import table, train, triples


@click.group(commands=[evaluate, references, respond, table, tally, train, triples])
def dialogue() -> None:
    """Train, run and evaluate a response generator."""
