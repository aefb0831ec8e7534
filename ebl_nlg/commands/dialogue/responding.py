"""`ebl-nlg dialogue respond`."""

import sys
from typing import Any

import click

from ebl_nlg.api.generator import Generator
from ebl_nlg.commands import generation_options, loading, options
from ebl_nlg.commands.dialogue import options as shared
from ebl_nlg.commands.dialogue.options import FILE, POSITIVE_INTEGER, SOURCE, report_error
from ebl_nlg.commands.output import exit_with_status, print_diagnostic, to_json, write_result
from ebl_nlg.ebl.subgrammar import load_subgrammar
lazy from ebl_nlg import dialogue as library
lazy from ebl_nlg.commands.dialogue.request_handler import RequestHandler, Response


@click.command()
@options.inputs
@shared.model
@click.option("-n", metavar="N", type=POSITIVE_INTEGER, default=1, help="Up to N responses.")
@click.option("--source", type=SOURCE, help="Where candidates come from. Default: the model's.")
@click.option("--nbest", type=FILE, help="Choose from Moses n-best lists, one for each input.")
@click.option("--chat", is_flag=True, help="Read plain turns. The default at a terminal.")
@options.grammar
@click.option("-s", "--subgrammar", type=FILE, help="A file made by `train`.")
@generation_options.mode
@generation_options.add_control_options
@options.as_json
def respond(
    sources: tuple[str, ...],
    model: str,
    nbest: str | None,
    chat: bool,
    as_json: bool,
    **handler_options: Any,
) -> None:
    """Respond to each JSON line {"context": [turns]}.

    A line may supply "candidates" (strings) or "mrs" (MRSs to generate from) to choose among.
    """
    nbest_lists = library.read_nbest(nbest, report_error) if nbest else None
    names = "config", "subgrammar", *generation_options.DEFAULT_SETTINGS
    generator = _build_generator(**{name: handler_options.pop(name) for name in names})
    responder = library.Responder.load(model)
    handler = RequestHandler(
        responder, report_error, nbest=nbest_lists, generator=generator, **handler_options
    )
    if sources == (options.STANDARD_INPUT,) and sys.stdin.isatty() and not as_json:
        print_diagnostic(
            "Type a turn. An empty line starts a new dialogue, and Ctrl-D ends the chat."
        )
        chat = True
    failed = False
    for response in (
        handler.handle_chat_turns(sources) if chat else handler.handle_json_lines(sources)
    ):
        strings = [scored.text for scored in response.responses]
        text = "\n".join(strings) + ("\n" if strings and handler.n > 1 else "")
        write_result((_format_json(response) if as_json else text) + "\n")
        failed |= response.status != "ok"
    exit_with_status(not failed)


def _build_generator(
    config: str | None, subgrammar: str | None, **settings: Any
) -> Generator | None:
    """Return None if every argument has its default, so that no grammar is loaded in vain."""
    if config is None and subgrammar is None and generation_options.are_defaults(settings):
        return None
    loaded = load_subgrammar(subgrammar) if subgrammar else None
    grammar = loading.load_selected_grammar(config, loaded, verbose=False)
    return Generator(grammar, loaded, **settings)


def _format_json(response: Response) -> str:
    fields = {
        "id": response.id,
        "status": response.status,
        "strings": [scored.text for scored in response.responses],
        "scores": [round(scored.score, 4) for scored in response.responses],
        "ms": round(response.ms, 2),
    }
    return to_json(fields | ({"error": response.error} if response.error else {}))
