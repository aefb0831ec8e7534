"""The cache directory, and the eviction that limits its size."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

lazy import platformdirs

from ebl_nlg.files.plain import TEMPORARY_NAME, PathLike, read_header
from ebl_nlg.lazy_patterns import compile_lazily

CACHE_LIMIT_BYTES = 2 * 1024**3
_MIN_EVICTION_AGE_SECONDS = 60
_CACHE_TAG = "CACHEDIR.TAG"
_CACHE_TAG_TEXT = b"Signature: 8a477f597d28d172789f06886806bc55\n# The cache of ebl-nlg.\n"
_ENTRY_NAME = compile_lazily(r"((?:[0-9a-f]{2}){16,32})\.[a-z]+")  # A key, and the kind of entry.
_SOURCES_NAME = compile_lazily(r"[0-9a-f]{32}\.sources")


def get_cache_directory() -> Path:
    """Return the directory for cached files, creating it if possible.

    If `EBL_NLG_CACHE` names a directory with other files in it, the cache is a subdirectory.
    """
    directory = Path(os.environ.get("EBL_NLG_CACHE") or _get_default_cache_directory()).expanduser()
    with contextlib.suppress(OSError):
        if not _claim_directory(directory):
            directory /= "ebl-nlg-cache"
            _claim_directory(directory)
    return directory


def _get_default_cache_directory() -> str:
    return platformdirs.user_cache_dir("ebl-nlg", appauthor=False)


def _claim_directory(directory: Path) -> bool:
    """Tag `directory` as the cache if it is new or empty. Return True if it has the tag."""
    tag = directory / _CACHE_TAG
    if not tag.exists():
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(directory.iterdir()):
            tag.write_bytes(_CACHE_TAG_TEXT)
    # The tag is empty while another process is writing it.
    return tag.exists() and tag.read_bytes() in (_CACHE_TAG_TEXT, b"")


def mark_used(path: PathLike) -> None:
    """Update the modification time of `path`, so that `trim_cache` evicts it last."""
    with contextlib.suppress(OSError):
        os.utime(path)


def get_sources_directory(digest: str) -> Path:
    """Return the cache's directory for the unpacked source files with the SHA-256 `digest`."""
    return get_cache_directory() / f"{digest[:32]}.sources"


def trim_cache(limit_bytes: int = CACHE_LIMIT_BYTES) -> None:
    """Delete the least recently used entries until the rest fit in `limit_bytes`.

    Entries used in the last minute stay, since another process may be about to open them. Files
    that ebl-nlg did not write are neither counted nor deleted.
    """
    directory = get_cache_directory()
    if sum(size for _, size, _ in _stat_files(_list_entries(directory))) <= limit_bytes:
        return  # The usual case, decided by file names alone.
    entries = sorted(_stat_files(_list_entries(directory, verify_keys=True)))
    excess_bytes = sum(size for _, size, _ in entries) - limit_bytes
    for last_use, size, path in entries:
        if excess_bytes <= 0 or last_use > time.time() - _MIN_EVICTION_AGE_SECONDS:
            break
        with contextlib.suppress(OSError):
            path.unlink()
        excess_bytes -= size


def _list_entries(directory: Path, verify_keys: bool = False) -> Iterator[Path]:
    """Yield the files that are named as cache entries, or are temporary files of ebl-nlg."""
    with contextlib.suppress(OSError):
        for path in directory.iterdir():
            if _SOURCES_NAME.fullmatch(path.name):
                yield from (parent / name for parent, _, names in path.walk() for name in names)
            elif match := _ENTRY_NAME.fullmatch(path.name):
                if not verify_keys or _contains_key(path, match[1]):
                    yield path
            elif TEMPORARY_NAME.fullmatch(path.name):
                yield path


def _contains_key(path: Path, key: str) -> bool:
    """Return True if the file repeats `key`, as its first bytes or in a versioned header."""
    header = read_header(path)
    return header.startswith(bytes.fromhex(key)) or (
        header.startswith(b"ebl-nlg ") and key.encode() in header
    )


def _stat_files(paths: Iterator[Path]) -> Iterator[tuple[float, int, Path]]:
    """Yield the time of last use, the size and the path of each file that still exists."""
    for path in paths:
        with contextlib.suppress(OSError):
            status = path.lstat()
            yield status.st_mtime, status.st_size, path
