"""Files with a header that gives their kind, format version, length and checksum.

Each is one ASCII line, `ebl-nlg KIND VERSION LENGTH SHA256`, and then the payload. The checksum
covers the line up to LENGTH as well as the payload.
"""

import hashlib
import re

from ebl_nlg.errors import Location, StoredFileError
from ebl_nlg.files.guard import OutputKind, write_output
from ebl_nlg.files.plain import PathLike, read_bytes
from ebl_nlg.lazy_patterns import compile_lazily

_MAGIC = b"ebl-nlg "
_HEADER = compile_lazily(rb"(ebl-nlg ([^\n]{1,80}) (\d{1,9}) (\d{1,18})) ([0-9a-f]{64})\n")


def build_versioned_kind(kind: str) -> OutputKind:
    """Return the `OutputKind` of the files whose header names `kind`."""
    return OutputKind(f"a {kind} file of ebl-nlg", re.escape(_MAGIC + kind.encode()) + rb" \d")


def pack_versioned(kind: str, version: int, payload: bytes) -> bytes:
    """Return `payload` under a header. The same arguments always give the same bytes."""
    header_prefix = _MAGIC + f"{kind} {version} {len(payload)}".encode()
    return b"".join(
        (header_prefix, b" ", _compute_checksum(header_prefix, payload), b"\n", payload)
    )


def write_versioned(path: PathLike, kind: str, version: int, payload: bytes) -> None:
    """Write `payload` under a header. Raise `EblError` if `path` is a file of another kind."""
    write_output(path, build_versioned_kind(kind), pack_versioned(kind, version, payload))


def read_versioned(path: PathLike, kind: str, newest_version: int) -> tuple[int, bytes]:
    """Return the format version and the payload of `path`.

    Raise `StoredFileError` if the file is corrupt, is not of `kind`, or has a version greater than
    `newest_version`.
    """
    data = read_bytes(path, StoredFileError)
    location = Location(str(path))
    header = _HEADER.match(data)
    if header is None:
        raise StoredFileError(_describe_invalid_header(data, kind), location)
    payload = data[header.end() :]
    actual_kind = header[2].decode(errors="replace")
    version, length = int(header[3]), int(header[4])
    if len(payload) < length:
        message = f"the file is truncated: {len(payload)} of its {length} bytes remain"
    elif _compute_checksum(header[1], payload) != header[5]:
        message = "the file is corrupt: its checksum does not match"
    elif actual_kind != kind:
        message = f"this is a {actual_kind} file, not a {kind} file"
    elif version > newest_version:
        message = (
            f"this {kind} file has the newer format {version}, and this release reads up to "
            f"format {newest_version}; upgrade ebl-nlg"
        )
    else:
        return version, payload
    raise StoredFileError(message, location)


def _compute_checksum(header_prefix: bytes, payload: bytes) -> bytes:
    digest = hashlib.sha256(header_prefix)
    digest.update(payload)
    return digest.hexdigest().encode()


def _describe_invalid_header(data: bytes, kind: str) -> str:
    if not data:
        return f"the file is empty, not a {kind} file"
    if not _MAGIC.startswith(data[: len(_MAGIC)]):
        return f"this is not a {kind} file of ebl-nlg"
    if b"\n" not in data:
        return "the file is truncated within its header"
    return "the file is corrupt: its header cannot be read"
