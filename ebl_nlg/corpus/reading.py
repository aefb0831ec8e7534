"""Reading items, whatever their format: each one is recognised by how it starts.

Files are streamed, and an item is yielded as soon as its last line has arrived. An item that
cannot be read has an `error`; only a file that cannot be read at all raises `InputError`.
"""

import os
from collections.abc import Iterator

import attrs

from ebl_nlg.corpus.brackets import OPENING, SECTION_NAME
from ebl_nlg.corpus.items import Item
from ebl_nlg.corpus.lines import LineReader, describe_encoding_error, open_lines
from ebl_nlg.files import PathLike
from ebl_nlg.lazy_patterns import compile_lazily
lazy from ebl_nlg.corpus.delimited_items import DELIMITED_LINE, read_delimited
lazy from ebl_nlg.corpus.json_items import read_json
lazy from ebl_nlg.corpus.profiles import read_profile, read_profile_sentences
lazy from ebl_nlg.corpus.simplemrs_items import (
    COMMENT_PREFIXES,
    SENTENCE_PREFIXES,
    SimpleMrsItemReader,
)

_ARRAY = compile_lazily(r"\[\s*+(?:\{|\]\s*+\Z)")
_NON_SENTENCE_LINE = compile_lazily(
    rf'\s*+(?:\[?\s*+\{{\s*+(?:"|\Z)|SENT:|{SECTION_NAME}\s*+[a-z]+\d)'
)


def read_items(source: PathLike) -> Iterator[Item]:
    """Yield the MRSs of a file, a profile, or standard input for "-"."""
    for item in _read_source(source, may_be_sentences=False):
        if item.mrs is None and item.error is None:
            item = attrs.evolve(item, error='the item has text but no "mrs"')
        yield item


def read_corpus(source: PathLike) -> Iterator[Item]:
    """Yield the training examples of `source`. A plain sentence has `text` and no `mrs`."""
    return _read_source(source, may_be_sentences=True)


def read_sentences(source: PathLike) -> Iterator[Item]:
    """Yield each non-blank line of the file `source`, or each sentence of a profile."""
    if _is_profile(source):
        yield from read_profile_sentences(source)
    else:
        with open_lines(source) as lines:
            yield from _read_sentence_items(lines)


def _is_profile(source: PathLike) -> bool:
    return str(source) != "-" and os.path.isdir(source)


def _read_source(source: PathLike, may_be_sentences: bool) -> Iterator[Item]:
    if _is_profile(source):
        yield from read_profile(source)
    else:
        with open_lines(source) as lines:
            are_sentences = may_be_sentences and not _contains_mrs(lines)
            yield from _read_sentence_items(lines) if are_sentences else _read_mrs_items(lines)


def _contains_mrs(lines: LineReader) -> bool:
    content = [
        line for line in lines.peek_lines() if not line.lstrip().startswith(COMMENT_PREFIXES)
    ]
    return not content or any(
        OPENING.search(line) or DELIMITED_LINE.match(line) or _NON_SENTENCE_LINE.match(line)
        for line in content
    )


def _read_sentence_items(lines: LineReader) -> Iterator[Item]:
    for line in lines:
        if text := line.strip():
            encoding_error = describe_encoding_error(text)
            yield Item(
                lines.count_item(),
                lines.get_location(),
                text=None if encoding_error else text,
                error=encoding_error,
            )


def _read_mrs_items(lines: LineReader) -> Iterator[Item]:
    simplemrs_reader = SimpleMrsItemReader(lines)
    for line in lines:
        head = line.lstrip()
        if head.startswith("["):
            yield from (
                read_json(line, lines) if _opens_array(head, lines) else simplemrs_reader.read(line)
            )
        elif head.startswith("{"):
            yield from read_json(line, lines)
        elif not head or head.startswith(SENTENCE_PREFIXES):
            is_sentence = head.startswith("SENT:") and not describe_encoding_error(head)
            simplemrs_reader.sentence = head.removeprefix("SENT:").strip() if is_sentence else None
        elif DELIMITED_LINE.match(line):
            yield from read_delimited(line, lines)
        elif not head.startswith(COMMENT_PREFIXES):
            yield from simplemrs_reader.read(line)


def _opens_array(head: str, lines: LineReader) -> bool:
    if head.rstrip() != "[":
        return _ARRAY.match(head) is not None
    return next(lines.peek_lines(), "").lstrip().startswith(("{", "]"))
