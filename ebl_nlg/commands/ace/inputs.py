"""Splitting ACE's input stream into sentences or MRSs.

A client that sends one item and waits must get exactly one response, even for a malformed item. So
this reader, unlike the corpus readers, never reads ahead and never merges consecutive errors.
"""

import contextlib
from collections.abc import Iterable, Iterator

from ebl_nlg.commands.ace.flags import Flags
from ebl_nlg.corpus.brackets import OPENING, scan_brackets
from ebl_nlg.corpus.lines import open_lines
from ebl_nlg.corpus.simplemrs_items import COMMENT_PREFIXES, SENTENCE_PREFIXES
from ebl_nlg.lazy_patterns import compile_lazily
from ebl_nlg.semantics.simplemrs import MAX_CHARACTERS

_QUOTE = compile_lazily(r'(?<!\\)"')


@contextlib.contextmanager
def open_inputs(flags: Flags) -> Iterator[Iterator[str]]:
    """Yield an iterator over the MRSs or sentences of `flags.source`, or of standard input."""
    with open_lines(flags.source or "-", lf_only=True) as lines:
        reads_mrs = flags.is_generating or flags.is_transferring
        yield read_mrs_texts(lines, flags.has_notes) if reads_mrs else map(str.strip, lines)


def read_mrs_texts(lines: Iterable[str], is_synchronous: bool) -> Iterator[str]:
    """Yield the text of each MRS in `lines`, without the surrounding text.

    If `is_synchronous`, the client waits for each response, so a line has at most one item and is
    never a comment.
    """
    text, depth = "", 0
    for line in lines:
        if not is_synchronous and line.lstrip().startswith((*COMMENT_PREFIXES, *SENTENCE_PREFIXES)):
            continue
        start = 0 if depth else _find_opening_bracket(line)
        while start >= 0:
            end, depth = scan_brackets(line, start, depth)
            is_interrupted = depth and end < len(line)  # Another MRS opens here.
            if len(text) <= MAX_CHARACTERS:
                text += line[start:end]
            if depth and not is_interrupted and not _is_complete_for_sender(text):
                break
            yield text
            text, depth = "", 0
            opening = OPENING.search(line, end)
            may_read_next = not is_synchronous or not line[:end].strip()
            start = opening.start() if opening and may_read_next else -1
    if text:
        yield text


def _find_opening_bracket(line: str) -> int:
    opening = OPENING.search(line)
    return opening.start() if opening else line.find("[")


def _is_complete_for_sender(text: str) -> bool:
    """Return True if `text` is balanced for a client that ignores strings and comments."""
    is_one_line = "\n" not in text.rstrip()
    return text.count("[") <= text.count("]") and (is_one_line or len(_QUOTE.findall(text)) % 2 > 0)
