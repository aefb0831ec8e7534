"""The formats of the parser's input, and its tokens before token mapping."""

from typing import Literal, NamedTuple

from ebl_nlg.parsing.tagging import Tags

# With "yy-rules", the form of a YY token is a stem, and its rules replace morphological analysis.
type InputFormat = Literal["text", "yy", "yy-rules"]


class InputToken(NamedTuple):
    """A token between the vertices `start` and `end`, before token mapping.

    `span` has its character offsets, or -1. `source_text` is its surface text.
    """

    id: int
    start: int
    end: int
    span: tuple[int, int]
    form: str
    source_text: str
    tags: Tags = ()
    rules: tuple[str, ...] = ()


def select_input_format(yy: bool, yy_rules: bool) -> InputFormat:
    """Return the format for the flags `-y` and `--yy-rules`."""
    if yy_rules:
        return "yy-rules"
    return "yy" if yy else "text"
