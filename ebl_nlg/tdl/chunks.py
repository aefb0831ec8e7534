"""Parsing TDL in cached chunks, so that an edit to a large file reparses one chunk.

A file is split before definitions whose names have a certain hash, so an edit moves no other
boundary. A boundary within a comment or a string leaves an unterminated chunk. That chunk is joined
to the following ones, so the statements are always those of the full text.
"""

import contextlib
import functools
import hashlib
import marshal
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from ebl_nlg import files
from ebl_nlg.errors import EblError, Location
from ebl_nlg.tdl.statements import Statement
lazy from ebl_nlg.tdl import parser  # It imports lark, which is slow.

FORMAT_VERSION = 1
_DEFINITIONS_PER_CHUNK = 256
_DEFINITION_START = re.compile(r"\n([^\s:;]++)[ \t]*+:=")


def parse_in_chunks(text: str, start: Location) -> Iterator[tuple[int, list[Statement]]]:
    """Yield (line offset, statements) for each chunk of `text`, which begins at `start`."""
    directory = files.get_cache_directory()
    boundaries = [0, *_find_boundaries(text), len(text)]
    line_offset = start.line - 1
    start_index, chunk_count = 0, 1
    while start_index < len(boundaries) - 1:
        end_index = min(start_index + chunk_count, len(boundaries) - 1)
        chunk = text[boundaries[start_index] : boundaries[end_index]]
        statements = _parse_chunk_cached(chunk, directory, is_last=end_index == len(boundaries) - 1)
        if statements is None:
            chunk_count *= 2
        else:
            yield line_offset, statements
            line_offset += chunk.count("\n")
            start_index, chunk_count = end_index, 1


def _find_boundaries(text: str) -> Iterator[int]:
    for match in _DEFINITION_START.finditer(text):
        if zlib.crc32(match[1].encode()) % _DEFINITIONS_PER_CHUNK == 0:
            yield match.start(1)


def _parse_chunk_cached(chunk: str, directory: Path, is_last: bool) -> list[Statement] | None:
    """Return the statements of `chunk`, or None if it must be joined to the next chunk."""
    key_source = f"{_compute_parser_digest()} {is_last} {chunk}"
    key = hashlib.sha256(key_source.encode()).hexdigest()[:40]
    path, kind = directory / f"{key}.parsed", f"parsed TDL {key}"  # The header repeats the key.
    with contextlib.suppress(EblError):
        _, payload = files.read_versioned(path, kind, FORMAT_VERSION)
        files.mark_used(path)
        return cast(list[Statement] | None, marshal.loads(payload))
    statements = parser.parse_statements(chunk, is_last)
    with contextlib.suppress(EblError):
        content = files.pack_versioned(kind, FORMAT_VERSION, marshal.dumps(statements))
        files.write_atomically(path, content, sync=False)
    return statements


@functools.cache
def _compute_parser_digest() -> str:
    return files.compute_code_digest(Path(__file__).parent)
