"""Reading the lines of an input file or of standard input, with minimal lookahead."""

import contextlib
import io
import re
import sys
from collections.abc import Iterator
from typing import Self, TextIO

from ebl_nlg import files
from ebl_nlg.errors import InputError, Location

MAX_LINE_CHARACTERS = 64_000_000

# Bytes that are not UTF-8 become lone surrogates, so that they invalidate one item, not the file.
# An overlong line is replaced by a surrogate that no byte decodes to.
_OVERLONG_LINE = "\ud800"
# The start of a file that has no readable item: a UTF-16 byte-order mark, the gzip magic number,
# or the alternating zero bytes of UTF-16 without a byte-order mark.
_NON_UTF8_HEADER = re.compile("\udcff\udcfe|\udcfe\udcff|\x1f\udc8b|\0?(?:[^\0]\0){2}")


class LineReader:
    """An iterator over the lines of `stream` that counts lines and items, with pushback.

    With `checks_header`, reading a UTF-16 or gzip stream raises `InputError`.
    """

    def __init__(self, stream: TextIO, name: str, *, checks_header: bool = True) -> None:
        self.name = name
        self.line_number = 0
        self._stream = stream
        self._buffered_lines: list[str] = []
        self._item_count = 0
        self._is_header_unchecked = checks_header

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        line = self._buffered_lines.pop() if self._buffered_lines else self._read_line()
        if not line:
            raise StopIteration
        self.line_number += 1
        return line

    def push_back(self, line: str) -> None:
        self._buffered_lines.append(line)
        self.line_number -= 1

    def peek_lines(self, count: int = 100) -> Iterator[str]:
        """Yield the non-blank lines among the next `count`, without consuming any."""
        for distance in range(1, count + 1):
            if distance > len(self._buffered_lines):
                if not (line := self._read_line()):
                    return
                self._buffered_lines.insert(0, line)
            if self._buffered_lines[-distance].strip():
                yield self._buffered_lines[-distance]

    def get_location(self) -> Location:
        return Location(self.name, self.line_number)

    def count_item(self) -> int:
        """Count another item, and return its position in the file."""
        self._item_count += 1
        return self._item_count

    def _read_line(self) -> str:
        line = self._stream.readline(MAX_LINE_CHARACTERS)
        if self._is_header_unchecked:
            self._check_header(line)
        if len(line) < MAX_LINE_CHARACTERS:
            if line.endswith("\r\n"):
                line = line[:-2] + "\n"
            return line.removeprefix("\ufeff")  # Files joined with `cat` keep their BOMs.
        while line and not line.endswith("\n"):
            line = self._stream.readline(MAX_LINE_CHARACTERS)
        return _OVERLONG_LINE

    def _check_header(self, first_line: str) -> None:
        self._is_header_unchecked = False
        if _NON_UTF8_HEADER.match(first_line):
            message = (
                "this is not UTF-8 text; if it is compressed or UTF-16, save it as plain UTF-8"
            )
            raise InputError(message, Location(self.name, 1))


@contextlib.contextmanager
def open_lines(source: files.PathLike, *, lf_only: bool = False) -> Iterator[LineReader]:
    """Open the file `source`, or standard input for "-".

    On standard input, or with `lf_only`, a lone carriage return does not end a line: a client that
    writes one line must get one response. For the same reason, standard input with `lf_only` is
    never rejected as a whole for its encoding.
    """
    is_stdin = str(source) == "-"
    name = "<stdin>" if is_stdin else str(source)
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if is_stdin else open(source, "rb") as raw:
            newline = "\n" if is_stdin or lf_only else None
            stream = io.TextIOWrapper(raw, "utf-8-sig", "surrogateescape", newline)
            try:
                yield LineReader(stream, name, checks_header=not (is_stdin and lf_only))
            finally:
                if not raw.closed:
                    stream.detach()  # Otherwise it would close standard input.
    except OSError as cause:
        raise InputError(
            f"cannot read the file: {files.describe_os_error(cause)}", Location(name)
        ) from None


def describe_encoding_error(text: str) -> str | None:
    """Return an error message if `text` has undecodable bytes or an overlong line, else None."""
    try:
        text.encode()
    except UnicodeEncodeError as cause:
        if text[cause.start] == _OVERLONG_LINE:
            return f"the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
        return f"byte 0x{ord(text[cause.start]) & 0xFF:02x} is not UTF-8; save the file as UTF-8"
    return None
