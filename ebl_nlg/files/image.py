"""Compiled data, such as a grammar, as one memory-mapped file of named sections.

    8 bytes     the table's size in bytes
    4 bytes     CRC-32 of all that follows, with that size as the initial value
    table       marshal of {name: (offset, size)}, with offsets from the end of the table's padding
    sections    each starting on a multiple of 8

An image is a private cache: it holds marshal data, and is valid only for the code that wrote it.
"""

import contextlib
import hashlib
import itertools
import marshal
import mmap
import os
import struct
import zlib
from array import array
from collections.abc import Iterable
from typing import Any

from ebl_nlg.errors import EblError
from ebl_nlg.files.cache import get_cache_directory, mark_used, trim_cache
from ebl_nlg.files.plain import write_atomically

type Sections = dict[str, bytes | memoryview]

_HEADER = struct.Struct("<QI4x")


def pack_sections(sections: Sections) -> bytes:
    """Return the bytes of an image that contains `sections`."""
    table, parts, offset = {}, [], 0
    for name, content in sections.items():
        table[name] = offset, len(content)
        parts += [content, bytes(-len(content) % 8)]
        offset += len(content) + len(parts[-1])
    packed_table = marshal.dumps(table)
    packed_table += bytes(-len(packed_table) % 8)
    checksum = len(packed_table)
    for part in (packed_table, *parts):
        checksum = zlib.crc32(part, checksum)
    return b"".join([_HEADER.pack(len(packed_table), checksum), packed_table, *parts])


def build_record_sections(name: str, records: Iterable[Any]) -> Sections:
    """Return sections that store `records`, which `Image.load_record` reads individually."""
    parts = [marshal.dumps(record) for record in records]
    ends = array("q", itertools.accumulate(map(len, parts), initial=0))
    return {name: b"".join(parts), f"{name} ends": ends.tobytes()}


class Image:
    def __init__(self, content: bytes | memoryview) -> None:
        """Raise `ValueError` if `content` is truncated or corrupt."""
        view = memoryview(content)
        if len(view) <= _HEADER.size:
            raise ValueError("the image is truncated")
        table_size, checksum = _HEADER.unpack_from(view)
        body = view[_HEADER.size :]
        if not 0 < table_size <= len(body) or zlib.crc32(body, table_size) != checksum:
            raise ValueError("the image is corrupt")
        self._table: dict[str, tuple[int, int]] = marshal.loads(body[:table_size])
        self._sections = body[table_size:]
        self._record_views: dict[str, tuple[memoryview, memoryview]] = {}
        self.content = view
        self.size = len(view)

    def get_section(self, name: str) -> memoryview:
        offset, size = self._table[name]
        return self._sections[offset : offset + size]

    def load_value(self, name: str) -> Any:
        return marshal.loads(self.get_section(name))

    def load_record(self, name: str, index: int) -> Any:
        if name not in self._record_views:
            ends = self.get_section(f"{name} ends").cast("q")
            self._record_views[name] = self.get_section(name), ends
        records, ends = self._record_views[name]
        return marshal.loads(records[ends[index] : ends[index + 1]])

    def count_records(self, name: str) -> int:
        return len(self.get_section(f"{name} ends").cast("q")) - 1


class CachedImage:
    """The cache file of the image that `description` identifies.

    The file starts with a digest of `description`, so an image with another key is rejected.
    """

    def __init__(self, description: str, suffix: str) -> None:
        self._key = hashlib.sha256(os.fsencode(description)).digest()
        self._path = get_cache_directory() / f"{self._key.hex()[:32]}.{suffix}"

    def open(self) -> Image | None:
        """Memory-map the image. Return None if it is missing or corrupt."""
        with contextlib.suppress(OSError, ValueError), self._path.open("rb") as stream:
            if stream.read(len(self._key)) == self._key:
                mark_used(self._path)
                mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
                return Image(memoryview(mapped)[len(self._key) :])
        return None

    def store(self, content: bytes) -> Image:
        """Return the image of `content`, and write it to the cache if the cache is writable."""
        with contextlib.suppress(EblError):
            write_atomically(self._path, self._key + content, sync=False)
            trim_cache()
        return Image(content)
