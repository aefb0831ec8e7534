"""A grammar as one file, which is unaffected when the grammar is edited, moved or deleted.

An image is valid only for the code that wrote it, so a snapshot stores the source files. Its
payload is a line of JSON, with the config's path and each file's path, size and SHA-256, and then
the files' contents, concatenated and compressed with zlib.
"""

import hashlib
import ntpath
import os
import zlib
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
lazy import json

from ebl_nlg import files
from ebl_nlg.errors import GrammarError, Location, StoredFileError
from ebl_nlg.grammar.grammar import Grammar, load_grammar
lazy from ebl_nlg.files.json_text import decode_json

FORMAT_VERSION = 1
_KIND = "grammar"
_MAX_UNPACKED_BYTES = 2**30


class _SourceFile(NamedTuple):
    path: str
    size: int
    checksum: str


def save_snapshot(grammar: Grammar, path: files.PathLike) -> None:
    """Write the files of `grammar` to `path`, unless that is one of them or of another kind."""
    with files.guard_outputs():
        files.protect_files([*grammar.sources, *grammar.absent_files], files.GRAMMAR_ROLE)
        files.check_output(path, files.build_versioned_kind(_KIND))
    contents = {name: files.read_bytes(name) for name in sorted(grammar.sources)}
    source_files = [
        _SourceFile(name, len(data), _compute_checksum(data)) for name, data in contents.items()
    ]
    header = {
        "config": grammar.config.path,
        "fingerprint": grammar.fingerprint,
        "files": source_files,
    }
    payload = json.dumps(header).encode() + b"\n" + zlib.compress(b"".join(contents.values()))
    files.write_versioned(path, _KIND, FORMAT_VERSION, payload)


def open_grammar(path: files.PathLike) -> Grammar:
    """Load the grammar at `path`: a snapshot, a `config.tdl` or a directory that has one."""
    header = files.read_header(path)
    if header.startswith(b"ebl-nlg "):
        return _load_snapshot(path)
    if b"\0\0" in header:
        message = (
            "this is neither a config.tdl nor a grammar that ebl-nlg compiled; if it is ACE's "
            "image, compile the grammar again with `ebl-nlg-ace -g CONFIG -G OUT`"
        )
        raise GrammarError(message, Location(str(path)))
    return load_grammar(path)


def _load_snapshot(path: files.PathLike) -> Grammar:
    header_line, _, compressed = files.read_versioned(path, _KIND, FORMAT_VERSION)[1].partition(
        b"\n"
    )
    try:
        header = decode_json(header_line)
        config = str(header["config"])
        source_files = [
            _SourceFile(str(name), int(size), checksum) for name, size, checksum in header["files"]
        ]
        if config in [file.path for file in source_files] and all(map(_is_unchanged, source_files)):
            grammar = load_grammar(config)
            if _reads_only(grammar, source_files):
                return grammar
        directory = files.get_sources_directory(_compute_checksum(header_line))
        copies = [
            file._replace(path=str(_get_copy_path(directory, file.path))) for file in source_files
        ]
        _unpack_files(copies, compressed)
        config_copy = _get_copy_path(directory, config)
    except ValueError, KeyError, TypeError, zlib.error:
        raise StoredFileError("this is not a compiled grammar", Location(str(path))) from None
    grammar = load_grammar(config_copy)
    if not _reads_only(grammar, source_files + copies):
        message = "a file that the grammar names by its full path has changed; compile it again"
        raise StoredFileError(message, Location(str(path)))
    return grammar


def _reads_only(grammar: Grammar, expected_files: list[_SourceFile]) -> bool:
    """Return True if `grammar` read only `expected_files`, unchanged, and lacks none of them.

    Checksums are compared, and not the header's fingerprint, which differs between releases.
    """
    checksums = {files.make_absolute(file.path): file.checksum for file in expected_files}
    return checksums.keys().isdisjoint(grammar.absent_files) and all(
        checksum == (checksums.get(path) or checksums.get(os.path.realpath(path)))
        for path, checksum in grammar.sources.items()
    )


def _unpack_files(copies: list[_SourceFile], compressed: bytes) -> None:
    if all(map(_is_unchanged, copies)):
        for file in copies:
            files.mark_used(file.path)
        return
    contents, offset = zlib.decompressobj().decompress(compressed, _MAX_UNPACKED_BYTES), 0
    for file in copies:
        os.makedirs(os.path.dirname(file.path), exist_ok=True)
        files.write_atomically(file.path, contents[offset : offset + file.size], sync=False)
        offset += file.size


def _get_copy_path(directory: Path, path: str) -> Path:
    """Return the path in `directory` for a copy of `path`.

    All its components are kept, so that relative includes resolve. Raise `ValueError` if the result
    would be outside `directory`.
    """
    relative_path = ntpath.splitroot(path)[2]  # This parses the paths of any system.
    parts = PureWindowsPath(relative_path).parts
    leaves_directory = ".." in PureWindowsPath(ntpath.normpath(relative_path)).parts
    if not parts or leaves_directory or any(PureWindowsPath(part).anchor for part in parts):
        raise ValueError(path)
    return directory.joinpath(*parts)


def _is_unchanged(file: _SourceFile) -> bool:
    """Return True if `file.path` exists with the recorded size and checksum."""
    try:
        if not os.path.isfile(file.path) or os.path.getsize(file.path) != file.size:
            return False
        return _compute_checksum(Path(file.path).read_bytes()) == file.checksum
    except OSError:
        return False


def _compute_checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
