"""Handling transfer requests."""

from typing import Any

from ebl_nlg.api.transferer import Transferer
from ebl_nlg.commands.ace.flags import Flags
from ebl_nlg.commands.ace.notation import format_mrs
from ebl_nlg.commands.ace.responses import AceResult, Response
from ebl_nlg.corpus.lines import open_lines
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics import simplemrs


class TransferHandler:
    """Gives all the results of each input. As in ACE, `-1` and `-n` have no effect."""

    def __init__(self, grammar: Grammar, flags: Flags, **limits: Any) -> None:
        rule_names = None
        if flags.transfer_config:
            with open_lines(flags.transfer_config) as lines:
                rule_names = list(lines)
        self._transferer = Transferer(grammar, rules=rule_names, **limits)
        self._breaks_lines = flags.breaks_lines
        self.chart = None
        self.warnings: list[str] = []

    def handle(self, text: str) -> Response:
        result = self._transferer.transfer(text)
        texts = [simplemrs.encode(mrs, [(-1, -1)] * len(mrs.predications)) for mrs in result.mrses]
        results = [AceResult("", 0.0, "", format_mrs(mrs, self._breaks_lines), "") for mrs in texts]
        return Response(text, results, result.reason)
