"""Formatting a response as plain text, or as the key-value pairs of [incr tsdb()]."""

import sys
from collections.abc import Iterator

from ebl_nlg.commands.ace.flags import Flags
from ebl_nlg.commands.ace.notation import collapse_line_breaks, quote_line
from ebl_nlg.commands.ace.responses import ResourceUsage, Response
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.version import VERSION
lazy from ebl_nlg.parsing.yy import format_yy


def format_run_note(grammar: Grammar) -> str:
    lexical_rule_count = sum(rule.is_lexical for rule in grammar.rules)
    pairs = _format_pairs(
        application=f"ebl-nlg {VERSION}",
        platform=f"ebl-nlg {VERSION}, Python {sys.version.split()[0]}",
        grammar=grammar.version or "unknown",
        avms=len(grammar.context.signature.type_names),
        lexicon=len(grammar.lexicon.names),
        lrules=lexical_rule_count,
        rules=len(grammar.rules) - lexical_rule_count,
    )
    return f"NOTE: tsdb run: {pairs}\n"


def format_output(response: Response, usage: ResourceUsage, flags: Flags) -> str:
    """Return the standard output for one input, including the terminating blank lines."""
    if flags.is_transferring:  # ACE has no tsdb protocol for transfer.
        lines = [result.mrs for result in response.results]
        if response.error and flags.has_notes:  # PyDelphin does not read standard error.
            lines.append(f"ERROR: {collapse_line_breaks(response.error)}")
    elif flags.tokenises:
        lines = [collapse_line_breaks(" ".join(token.form for token in response.tokens))]
    elif flags.uses_tsdb_protocol:
        lines = [_format_tsdb_response(response, usage, flags.is_generating)]
    else:
        lines = [
            *(_format_realisations if flags.is_generating else _format_readings)(response, flags)
        ]
        lines += (
            [f"NOTE: tsdb parse: {_format_times_and_error(response, usage)}"]
            if flags.has_notes
            else []
        )
    blank_lines = [""] if flags.is_generating or flags.is_transferring else ["", ""]
    return "\n".join([*lines, *blank_lines]) + "\n"


def format_diagnostics(response: Response, usage: ResourceUsage, flags: Flags) -> str:
    """Return the standard error for one input. Scripts match the last line, so it is as in ACE."""
    counts, result_count = usage.counts, len(response.results)
    notes = [*filter(None, [response.error]), *response.notes]
    if flags.is_transferring:
        notes.append(f"{result_count} transfer results")
    elif flags.is_generating:
        notes.append(
            f"{counts.passive} passive, {counts.active} active edges in final generation chart; "
            f"built {counts.passive + counts.packed} passives total. [{result_count} results]"
        )
    elif response.error and not result_count:
        notes.append(f"ignoring `{response.text}'")
    elif not (flags.uses_tsdb_protocol or flags.tokenises):
        edges = f"{counts.passive + counts.packed + counts.active} / {counts.passive} edges"
        notes.append(f"{result_count} readings, added {edges} to chart")
    return "".join([f"NOTE: {collapse_line_breaks(note)}\n" for note in notes])


def _format_realisations(response: Response, flags: Flags) -> Iterator[str]:
    for result in () if flags.hides_results else response.results:
        yield collapse_line_breaks(result.surface)
        if flags.shows_trees:
            yield f"DTREE =  {collapse_line_breaks(result.derivation)}"
        if flags.shows_mrs:
            yield f"MRS = {collapse_line_breaks(result.mrs)}"


def _format_readings(response: Response, flags: Flags) -> Iterator[str]:
    if flags.hides_results:
        return
    if not (response.results and flags.hides_sentences):
        yield f"{'SENT' if response.results else 'SKIP'}: {collapse_line_breaks(response.text)}"
    for result in response.results:
        if flags.shows_probability:
            yield f"probability = {result.probability:.6f}"
        yield (
            result.mrs
            if flags.hides_trees
            else f"{result.mrs} ;  {result.tree or result.derivation}"
        )


def _format_tsdb_response(response: Response, usage: ResourceUsage, is_generating: bool) -> str:
    results, counts = [], usage.counts
    for result_id, result in enumerate(response.results):
        parts = {"derivation": result.derivation, "mrs": result.mrs, "tree": result.tree}
        pairs = _format_pairs(**{key: text for key, text in parts.items() if text})
        if is_generating:
            surface_pair = _format_pairs(surface=result.surface)
            pairs = f"{surface_pair} {pairs} {_format_pairs(score=result.score)}"
        else:
            probability_field = (
                {} if result.probability is None else {"probability": result.probability}
            )
            pairs += f" (:flags ({_format_pairs(ascore=result.score, **probability_field)}))"
        results.append(f"((:result-id . {result_id}) {pairs})")
    count_pairs = _format_pairs(
        readings=len(results),
        pedges=counts.passive,
        aedges=counts.active,
        copies=counts.copies,
        unifications=counts.unifications,
    )
    tokens = "" if is_generating else f"{_format_tokens(response)} "
    final_pairs = _format_times_and_error(response, usage)
    return f"{tokens}(:results . ({' '.join(results)})) {count_pairs} {final_pairs}"


def _format_tokens(response: Response) -> str:
    """Return the numbers of tokens before and after token mapping, and both in YY notation."""
    inputs, mapped = response.tokens, response.mapped_tokens
    return _format_pairs(
        ninputs=len(inputs),
        **{"p-input": format_yy(inputs)},
        ntokens=len(mapped),
        **{"p-tokens": format_yy(mapped)},
    )


def _format_times_and_error(response: Response, usage: ResourceUsage) -> str:
    times = _format_pairs(total=usage.cpu_ms, treal=usage.real_ms, tcpu=usage.cpu_ms)
    return f"{times} {_format_pairs(error=response.error)}" if response.error else times


def _format_pairs(**values: str | float) -> str:
    return " ".join([f"(:{key} . {_format_atom(value)})" for key, value in values.items()])


def _format_atom(value: str | float) -> str:
    if isinstance(value, str):
        return quote_line(value)
    return str(value) if isinstance(value, int) else f"{value:.6f}"
