"""`ebl-nlg parse`."""

import functools
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import click

from ebl_nlg import files
from ebl_nlg.api.batches import map_items
from ebl_nlg.api.parser import Parser
from ebl_nlg.api.readings import FORMATS
from ebl_nlg.commands import loading, options, output
from ebl_nlg.commands.paths import InputPath, OutputPath
from ebl_nlg.corpus import read_sentences
from ebl_nlg.errors import EblError, Location
from ebl_nlg.export.parse_records import ParseRecord, ParseRecordBuilder
from ebl_nlg.parallel import Workers
from ebl_nlg.parsing.input_tokens import select_input_format
from ebl_nlg.text.indentation import indent_dmrs, indent_mrs, indent_tree
lazy from ebl_nlg.corpus.profiles import write_profile
lazy from ebl_nlg.corpus.suites import read_test_suite
lazy from ebl_nlg.ebl.subgrammar import load_subgrammar
lazy from ebl_nlg.treebanking.choices import Choices

_OUTPUT_KIND = files.OutputKind(
    "an output of `parse`",
    rb"""(?x)
      SENT:\                                              # --sentences
    | \{"id":\ [^\n]*?,\ "status":\ "\w+",\ "readings":   # --json
    | \[\ [^\n]*\bRELS:\ <                                # simplemrs
    | \{[^\n{]*"(relations|nodes)":\ \[                   # mrs-json, dmrs-json
    | dmrs\ \{                                            # dmrs
    | (\(\S+\ )?\(\d+\ \S+\ \S+\ \d+\ \d+\ \(             # derivation
    | (\("[^"\n]*"\ )+\("                                 # tree
    | \[\ (TOP|INDEX):[^\n]*\n\ \ (INDEX|RELS):           # The same, with --indent.
    | \{\n\ \ "(top|index|relations|nodes)":
    | \(\S+\n\ \ \((\d+\ |")
    """,
)
_INDENTERS = frozendict(
    simplemrs=indent_mrs, dmrs=indent_dmrs, derivation=indent_tree, tree=indent_tree
)


@click.command(short_help="Print the MRS of each sentence.")
@options.inputs
@options.grammar
@options.build_subgrammar_option()
@options.build_count_options("readings")
@click.option(
    "-f",
    "--format",
    "formats",
    type=click.Choice(list(FORMATS)),
    multiple=True,
    help="The output format. Default: simplemrs. Several are joined by ' ; ' on one line.",
)
@click.option("--indent", is_flag=True, help="Print each format on several indented lines.")
@click.option("--sentences", is_flag=True, help="Put each sentence above its readings, as SENT:.")
@click.option(
    "-o",
    "--output",
    "output_path",
    metavar="FILE",
    type=OutputPath(_OUTPUT_KIND),
    help="Write to this file, and only if every sentence has a reading.",
)
@options.profile
@click.option(
    "--choices",
    type=InputPath(exists=True, dir_okay=False),
    help="Follow the choices that `train --choose` saved in this file.",
)
@click.option("-y", "--yy", is_flag=True, help="Read each line as YY tokens, not as a sentence.")
@click.option(
    "--yy-rules",
    is_flag=True,
    help="Like -y, but each form is a stem that takes the orthographemic rules of its token.",
)
@options.roots
@options.timeout
@options.megabytes
@options.jobs
@options.scheduler
@options.as_json
@options.verbose
def parse(
    sources: tuple[str, ...],
    config: str | None,
    subgrammar_path: str | None,
    n: int | None,
    select_all: bool,
    formats: tuple[str, ...],
    indent: bool,
    sentences: bool,
    output_path: str | None,
    profile: str | None,
    choices: str | None,
    yy: bool,
    yy_rules: bool,
    jobs: int,
    scheduler: str | None,
    as_json: bool,
    verbose: bool,
    **settings: Any,
) -> None:
    """Print the best MRS for each line of the files, or of standard input."""
    if profile and (output_path or as_json or formats or sentences or indent):
        raise click.UsageError("--profile cannot be combined with another output option")
    if indent and as_json:
        raise click.UsageError("pass either --indent or --json, not both")
    if choices and subgrammar_path:
        raise click.UsageError(
            "pass either -s or --choices: a subgrammar could prune a chosen reading"
        )
    settings["input_format"] = select_input_format(yy, yy_rules)
    stored_choices = Choices(choices) if choices else None
    requested_count = options.get_requested_count(n, select_all)
    required_formats = (
        ("simplemrs", "derivation") if profile else ("simplemrs",) * (as_json or not formats)
    )
    subgrammar, workers = (
        load_subgrammar(subgrammar_path) if subgrammar_path else None,
        Workers(jobs, scheduler),
    )
    grammar = loading.load_selected_grammar(config, subgrammar, verbose)
    formats = tuple(dict.fromkeys(required_formats + formats))
    records: Iterable[ParseRecord] = map_items(
        functools.partial(Parser, subgrammar=subgrammar, labels="tree" in formats, **settings),
        ParseRecordBuilder(requested_count, formats, stored_choices, bool(profile)).build_record,
        loading.read_sources(sources, read_test_suite if profile else read_sentences),
        grammar,
        workers,
    )
    records = output.track_progress(records, "Parsing", None, not (output_path or profile))
    status_counts: Counter[str] = Counter()
    records = _count_statuses(records, status_counts, is_quiet=as_json)
    texts = (
        output.to_json(record.to_json()) + "\n"
        if as_json
        else _format_record(record, requested_count, sentences, indent)
        for record in records
    )
    if profile:
        write_profile(
            profile,
            map(ParseRecord.to_profile_row, records),
            grammar.version or grammar.config.path,
        )
    elif output_path:
        _write_if_all_parsed(output_path, "".join(texts), status_counts)
    else:
        for text in texts:
            output.write_result(text)
    output.exit_with_status(status_counts.total() == status_counts["ok"])


def _count_statuses(
    records: Iterable[ParseRecord], status_counts: Counter[str], is_quiet: bool
) -> Iterator[ParseRecord]:
    """Yield `records`, update `status_counts`, and print each failure unless `is_quiet`."""
    for record in records:
        status_counts[record.result.status] += 1
        if record.result.status != "ok" and not is_quiet:
            output.print_diagnostic(f"{record.item.location}: {record.result.reason}")
        yield record


def _format_value(format_name: str, value: Any, indent: bool) -> str:
    if isinstance(value, str):
        return _INDENTERS[format_name](value) if indent else value
    return json.dumps(value, ensure_ascii=False, indent=2 if indent else None)


def _format_record(
    record: ParseRecord, requested_count: int | None, with_sentence: bool, indent: bool
) -> str:
    """Return the readings, and an empty line if an input can have several lines."""
    lines = [
        ("\n" if indent else " ; ").join(
            _format_value(name, value, indent)
            for name, value in zip(record.serialised_readings, parts, strict=True)
        )
        for parts in zip(*record.serialised_readings.values(), strict=True)
    ]
    if with_sentence:
        lines.insert(0, f"{'SENT' if lines else 'SKIP'}: {record.item.text or ''}")
    if with_sentence or indent or requested_count != 1:
        lines.append("")
    return "\n".join(lines) + "\n"


def _write_if_all_parsed(output_path: str, text: str, status_counts: Counter[str]) -> None:
    """Write `text` only if every status is `ok`, so that no sentence drops out of a corpus."""
    if not status_counts:
        raise EblError(
            "there are no sentences, so this file was not written", Location(output_path)
        )
    if status_counts.total() == status_counts["ok"]:
        files.write_output(output_path, _OUTPUT_KIND, text.encode())
    else:
        output.print_diagnostic(f"{output_path} was not written")
