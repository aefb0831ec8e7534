"""Items that have opening and closing delimiters: MRX, DMRX and SimpleDMRS."""

import re
from collections.abc import Iterator

from ebl_nlg.corpus.items import Item
from ebl_nlg.corpus.lines import LineReader, describe_encoding_error
from ebl_nlg.semantics.simplemrs import MAX_CHARACTERS

DELIMITED_LINE = re.compile(r"\s*+(?:<\?xml|<!|</?d?mrs(?:-list)?[\s>/]|dmrs\s[^{]{0,40}\{)")

_OPENING = re.compile(r"<!--|<d?mrs(?=[\s>])|(?<!\S)dmrs(?=\s[^{]{0,40}\{)")
_CLOSINGS = frozendict(
    {
        "<!--": re.compile(r"(-->)"),
        "<mrs": re.compile(r"(</mrs\s*>)|<mrs[\s>]"),
        "<dmrs": re.compile(r"(</dmrs\s*>)|<dmrs[\s>]"),
        "dmrs": re.compile(r"(\}(?=\s*+(?:\Z|dmrs\s)))|^dmrs\s"),
    }
)


def read_delimited(line: str, lines: LineReader) -> Iterator[Item]:
    """Yield the items that start on `line`. One that is never closed ends where the next opens."""
    position = 0
    while opening := _OPENING.search(line, position):
        location, closing = lines.get_location(), _CLOSINGS[opening[0]]
        text, position = opening[0], opening.end()
        while line and not (delimiter := closing.search(line, position)):
            if len(text) <= MAX_CHARACTERS:
                text += line[position:]
            line, position = next(lines, ""), 0
        if not (delimiter and delimiter[1]):
            position = delimiter.start() if delimiter else 0
            yield Item(lines.count_item(), location, error=f"this {opening[0]} is never closed")
            continue
        text += line[position : delimiter.end()]
        position = delimiter.end()
        if opening[0] != "<!--":
            encoding_error = describe_encoding_error(text)
            yield Item(
                lines.count_item(), location, None if encoding_error else text, error=encoding_error
            )
