"""One invocation: compile a grammar, or handle inputs until the end of the stream."""

import gc
import os
import sys
import time
from collections.abc import Iterable
from typing import Any, Protocol

from ebl_nlg import files
from ebl_nlg.chart.limits import DEFAULT_MEGABYTES, DEFAULT_TIMEOUT
from ebl_nlg.commands.ace import protocols
from ebl_nlg.commands.ace.flags import Flags
from ebl_nlg.commands.ace.inputs import open_inputs
from ebl_nlg.commands.ace.responses import ChartCounts, ResourceUsage, Response
from ebl_nlg.commands.running import EXIT_FATAL_ERROR
from ebl_nlg.corpus.lines import describe_encoding_error
from ebl_nlg.errors import EblError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.snapshots import open_grammar, save_snapshot
lazy from ebl_nlg.commands.ace.generation import GenerationHandler
lazy from ebl_nlg.commands.ace.parsing import ParseHandler
lazy from ebl_nlg.commands.ace.startup_failure import report_startup_failure
lazy from ebl_nlg.commands.ace.transfer import TransferHandler
lazy from ebl_nlg.ebl.subgrammar import load_subgrammar

SUBGRAMMAR_VARIABLE = "EBL_NLG_SUBGRAMMAR"
EXIT_NO_RESULTS = 255

_MAX_WARNINGS = 3


class RequestHandler(Protocol):
    chart: Any
    warnings: list[str]

    def handle(self, text: str) -> Response: ...


def serve(flags: Flags) -> int:
    """Run the session that `flags` describe, and return the exit status."""
    if flags.target:
        _compile_grammar(flags)
        return 0
    try:
        grammar = open_grammar(flags.grammar)
        if flags.maxent:
            grammar.replace_maxent_model(flags.maxent)
        flags.is_transferring = grammar.is_transfer
        handler = _create_handler(grammar, flags)
    except EblError as error:
        report_startup_failure(str(error), sys.argv[1:])
        return EXIT_FATAL_ERROR
    _print_warnings(
        [f"{flag} has no effect" for flag in flags.ignored] + handler.warnings[:_MAX_WARNINGS]
    )
    if flags.has_notes:
        print(protocols.format_run_note(grammar), end="", flush=True)
    gc.freeze()
    gc.enable()
    with open_inputs(flags) as texts:
        return _handle_inputs(texts, handler, grammar, flags)


def _compile_grammar(flags: Flags) -> None:
    start_time = time.perf_counter()
    with files.guard_outputs():
        files.protect_files(filter(None, (flags.grammar, flags.source)), files.INPUT_ROLE)
        grammar = open_grammar(flags.grammar)
        _print_warnings(grammar.warnings)
        save_snapshot(grammar, flags.target)
    print(f"loaded grammar in {time.perf_counter() - start_time:.5f}s", file=sys.stderr)


def _create_handler(grammar: Grammar, flags: Flags) -> RequestHandler:
    memory_limits = filter(None, (flags.max_chart_megabytes, flags.max_unpack_megabytes))
    megabytes, timeout = (
        max(memory_limits, default=DEFAULT_MEGABYTES),
        flags.timeout or DEFAULT_TIMEOUT,
    )
    if flags.is_transferring:
        return TransferHandler(grammar, flags, timeout=timeout, megabytes=megabytes)
    path = os.environ.get(SUBGRAMMAR_VARIABLE)
    subgrammar = load_subgrammar(path) if path else None
    if flags.is_generating:
        return GenerationHandler(grammar, subgrammar, flags, timeout=timeout, megabytes=megabytes)
    return ParseHandler(grammar, subgrammar, flags, timeout=timeout, megabytes=megabytes)


def _handle_inputs(
    texts: Iterable[str], handler: RequestHandler, grammar: Grammar, flags: Flags
) -> int:
    item_count = success_count = 0
    total_seconds = 0.0
    for text in texts:
        initial_counts = _read_counts(handler, grammar)
        cpu_start, real_start = time.process_time(), time.perf_counter()
        encoding_error = describe_encoding_error(text)
        response = Response(text, error=encoding_error) if encoding_error else handler.handle(text)
        cpu_time, real_time = time.process_time() - cpu_start, time.perf_counter() - real_start
        usage = ResourceUsage(
            _read_counts(handler, grammar).subtract(initial_counts),
            round(1000 * cpu_time),
            round(1000 * real_time),
        )
        sys.stderr.write(protocols.format_diagnostics(response, usage, flags))
        sys.stdout.write(protocols.format_output(response, usage, flags))
        sys.stdout.flush()
        item_count += 1
        success_count += bool(response.results)
        total_seconds += real_time
    if not item_count or flags.tokenises:
        return 0
    # Scripts expect a figure for memory here; it is not measured.
    summary = f"{success_count} / {item_count} sentences, avg 0k, time {total_seconds:.5f}s"
    verb = "generated" if flags.is_generating else "parsed"
    # "transfered" is ACE's spelling, which scripts may match.
    print(f"NOTE: {'transfered' if flags.is_transferring else verb} {summary}", file=sys.stderr)
    return 0 if success_count else EXIT_NO_RESULTS


def _read_counts(handler: RequestHandler, grammar: Grammar) -> ChartCounts:
    if (chart := handler.chart) is None:
        return ChartCounts()
    edge_counts = chart.passive_count, chart.active_count, chart.packed_count
    return ChartCounts(*edge_counts, *grammar.get_operation_counts())


def _print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"WARNING: {warning}", file=sys.stderr)
