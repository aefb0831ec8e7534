"""`ebl-nlg explain`."""

from collections.abc import Iterable, Iterator
from typing import Any

import click

from ebl_nlg.api.generator import Generator
from ebl_nlg.commands import generation_options, loading, options, output
from ebl_nlg.corpus import Item, read_sentences
from ebl_nlg.ebl.subgrammar import load_subgrammar
from ebl_nlg.tools.explain.explainer import DEFAULT_TIMEOUT, Explainer, explain_unreadable
lazy from ebl_nlg.tools.explain.sentences.explainer import (
    SentenceExplainer,
    explain_unreadable_sentence,
)

type Report = tuple[Item, dict[str, Any], list[str]]  # An input, its JSON record and its lines.


@click.command(short_help="Explain why an MRS has no string, or a sentence no parse.")
@options.inputs
@options.grammar
@options.build_subgrammar_option()
@generation_options.mode
@generation_options.add_control_options
@click.option(
    "--sentences",
    is_flag=True,
    help="Read sentences, and explain why each has no parse, or show its derivation.",
)
@options.build_count_options("derivations of each sentence")
@click.option("--expect", metavar="SENTENCE", help="Explain why this is not among the strings.")
@click.option("--fixed", is_flag=True, help="Show the edited MRS of each fix.")
@options.roots
@options.build_timeout_option(DEFAULT_TIMEOUT)
@options.as_json
@options.verbose
def explain(
    sources: tuple[str, ...],
    config: str | None,
    subgrammar_path: str | None,
    sentences: bool,
    n: int | None,
    select_all: bool,
    expect: str | None,
    fixed: bool,
    roots: tuple[str, ...],
    timeout: float,
    as_json: bool,
    verbose: bool,
    **settings: Any,
) -> None:
    """Explain why an MRS generates no string, or why a sentence has no parse."""
    if sentences and (fixed or expect is not None):
        raise click.UsageError("--expect and --fixed apply to MRSs, not to --sentences")
    if not sentences and (n or select_all):
        raise click.UsageError("-n and --all require --sentences")
    if sentences and not generation_options.are_defaults(settings):
        raise click.UsageError(
            "--mode and the controlled-language options do not apply to --sentences"
        )
    derivation_count = options.get_requested_count(n, select_all)
    subgrammar = load_subgrammar(subgrammar_path) if subgrammar_path else None
    grammar = loading.load_selected_grammar(config, subgrammar, verbose)
    if sentences:
        reports = _explain_sentences(
            loading.read_sources(sources, read_sentences),
            SentenceExplainer(grammar, roots=roots, timeout=timeout),
            derivation_count,
        )
    else:
        explainer = Explainer(Generator(grammar, subgrammar, roots=roots, **settings), timeout)
        reports = _explain_mrss(loading.read_sources(sources), explainer, expect, fixed)
    is_all_ok = True
    for item, record, lines in loading.require_items(reports, "explain"):
        is_all_ok &= record["status"] == "ok"
        if as_json:
            output.write_result(output.to_json({"id": item.id, **record}) + "\n")
        else:
            output.write_result(f"{item.location}: " + "\n  ".join(lines) + "\n")
    output.exit_with_status(is_all_ok)


def _explain_mrss(
    items: Iterable[Item], explainer: Explainer, expect: str | None, shows_fixed_mrs: bool
) -> Iterator[Report]:
    for item in items:
        explanation = (
            explain_unreadable(item.error) if item.error else explainer.explain(item.mrs, expect)
        )
        fixed_mrs = [explanation.fix.mrs] if shows_fixed_mrs and explanation.fix else []
        yield item, explanation.as_record(), [*explanation.lines(), *fixed_mrs]


def _explain_sentences(
    items: Iterable[Item], explainer: SentenceExplainer, derivation_count: int | None
) -> Iterator[Report]:
    for item in items:
        explanation = (
            explain_unreadable_sentence(item.error)
            if item.error
            else explainer.explain(item.text or "", derivation_count)
        )
        yield item, explanation.as_record(), list(explanation.format_lines())
