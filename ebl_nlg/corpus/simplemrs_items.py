"""Items from SimpleMRS, on one line or many, and from the output of ACE's parser.

A malformed MRS yields exactly one error item, and does not consume the next MRS.
"""

from collections.abc import Iterator

from ebl_nlg.corpus.brackets import OPENING, SECTION_NAME, SURFACE, scan_brackets
from ebl_nlg.corpus.items import Item
from ebl_nlg.corpus.lines import LineReader, describe_encoding_error
from ebl_nlg.errors import InputError, Location
from ebl_nlg.lazy_patterns import compile_lazily
from ebl_nlg.semantics import simplemrs
lazy from ebl_nlg.semantics.unsupported_formats import describe_unsupported_format

COMMENT_PREFIXES = (";", "#", "NOTE:", "WARNING:", "ERROR:", "probability =")
SENTENCE_PREFIXES = ("SENT:", "SKIP:")

_TAIL = compile_lazily(r"\s*+(?:;\s*+(\(.*)?.*|#.*)?\s*+\Z")
_LONE_OPENING = compile_lazily(rf"\s*+\[\s*+{SURFACE}\Z")
_SECTION_START = compile_lazily(rf"\s*+{SECTION_NAME}")
_SINGLE_LINE_MRS = compile_lazily(r"(?i)(?>.*?TOP\s*+:).*RELS\s*+:")
_INNER_LINE = compile_lazily(r"(?i)\s|[>\]]|\[.*?\bLBL\s*+:|(?:INDEX|RELS|HCONS|ICONS)\s*+:")


class SimpleMrsItemReader:
    """Reads the items that start on a given line. `sentence` is that of ACE's latest `SENT:`."""

    def __init__(self, lines: LineReader) -> None:
        self.lines = lines
        self.sentence: str | None = None
        self._last_error_line = -1

    def read(self, line: str) -> Iterator[Item]:
        if self._last_error_line == self.lines.line_number - 1 and self._is_fragment(line):
            self._last_error_line += 1
            return
        start = len(line) - len(line.lstrip())
        while start < len(line):
            location = self.lines.get_location()
            if line[start] != "[":
                opening = OPENING.search(line, start)
                end = opening.start() if opening else len(line)
                yield self._build_error_item(line[start:end], location)
                start = end
            else:
                item, line, start = self._read_mrs(line, start, location)
                yield item

    def _is_fragment(self, line: str) -> bool:
        """Return whether `line` continues a malformed MRS that was already reported."""
        starts_new_mrs = (
            OPENING.search(line) or _LONE_OPENING.match(line) or _SINGLE_LINE_MRS.match(line)
        )
        return not starts_new_mrs and _INNER_LINE.match(line) is not None

    def _read_mrs(self, line: str, start: int, location: Location) -> tuple[Item, str, int]:
        """Return the MRS that opens at `start`, and the line and position to resume at."""
        end, depth = scan_brackets(line, start, 0)
        text = line[start:end]
        while depth and end == len(line):
            line = self._read_continuation()
            if not line:
                break
            end, depth = scan_brackets(line, 0, depth)
            if len(text) <= simplemrs.MAX_CHARACTERS:
                text += line[:end]
        if depth:
            return self._build_error_item(text, location, "the MRS is never closed: "), line, end
        tail = _TAIL.match(line, end)
        if tail is None:
            opening = OPENING.search(line, end)
            stop = opening.start() if opening else len(line)
            text += line[end:stop].rstrip()
        else:
            stop = len(line)
        if describe_encoding_error(text):
            return self._build_error_item(text, location), line, stop
        if not text.endswith("> ]"):
            self._record_if_malformed(text)
        derivation = (
            tail[1] if tail and self.sentence and not describe_encoding_error(tail[0]) else None
        )
        item_number = self.lines.count_item()
        return Item(item_number, location, text, self.sentence, (), derivation), line, stop

    def _read_continuation(self) -> str:
        """Return the next line of an open MRS, or "" if the file ends or another item starts."""
        line = next(self.lines, "")
        head = line.lstrip()
        if head.startswith((*SENTENCE_PREFIXES, "{")) or (
            _LONE_OPENING.match(line) and _SECTION_START.match(next(self.lines.peek_lines(), ""))
        ):
            self.lines.push_back(line)
            return ""
        return "\n" if head.startswith(COMMENT_PREFIXES) else line

    def _record_if_malformed(self, text: str) -> None:
        if _describe_syntax_error(text):
            self._last_error_line = self.lines.line_number

    def _build_error_item(self, text: str, location: Location, message_prefix: str = "") -> Item:
        if not message_prefix:
            self._last_error_line = self.lines.line_number
        error = (
            describe_encoding_error(text)
            or f"{message_prefix}{_describe_syntax_error(text) or 'a ] is missing'}"
        )
        return Item(self.lines.count_item(), location, text=self.sentence, error=error)


def _describe_syntax_error(text: str) -> str | None:
    try:
        simplemrs.decode(text)
    except InputError as error:
        return describe_unsupported_format(text) or error.message
    return None
