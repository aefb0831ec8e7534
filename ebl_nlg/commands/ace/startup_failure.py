"""Reporting a failed start to a client of the tsdb protocol.

PyDelphin checks the exit status only once, before Python has started. After that it takes an exit
for a response without results, so each response must contain the error.
"""

import sys
from collections.abc import Sequence

from ebl_nlg.commands.ace import protocols
from ebl_nlg.commands.ace.flags import read_flags
from ebl_nlg.commands.ace.inputs import open_inputs
from ebl_nlg.commands.ace.notation import collapse_line_breaks
from ebl_nlg.commands.ace.responses import ChartCounts, ResourceUsage, Response

_PROTOCOL_FLAGS = ("--tsdb-notes", "--tsdb-stdout")


def report_startup_failure(message: str, arguments: Sequence[str]) -> None:
    """Print `message`. If `arguments` select the tsdb protocol, also send it for each input."""
    print(message, file=sys.stderr, flush=True)
    protocol = [argument for argument in arguments if argument in _PROTOCOL_FLAGS]
    if not protocol or sys.stdin.isatty():
        return
    flags = read_flags(["-g", "", *protocol, *["-e"] * ("-e" in arguments)], "")
    with open_inputs(flags) as texts:
        for text in texts:
            output = protocols.format_output(
                Response(text, error=message), ResourceUsage(ChartCounts(), 0, 0), flags
            )
            print(f"ERROR: {collapse_line_breaks(message)}\n{output}", end="", flush=True)
