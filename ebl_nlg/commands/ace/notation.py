"""Formatting MRSs, derivation node names and strings in ACE's notation."""

import re
from collections.abc import Callable

from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.rule_types import read_rule_types
from ebl_nlg.grammar.signs import Entry, Sign
from ebl_nlg.lazy_patterns import compile_lazily
from ebl_nlg.semantics.mrs import quote_string

# The first alternative consumes quoted strings, so that no space inside them matches.
_LINE_BREAK = compile_lazily(r'"(?:[^"\\]|\\.)*"| (?=(?:INDEX|RELS|HCONS|ICONS): )|(?<=\]) (?=\[ )')


def format_mrs(simplemrs: str, breaks_lines: bool = False) -> str:
    text = "[ LTOP:" + simplemrs[6:] if simplemrs.startswith("[ TOP:") else simplemrs
    if breaks_lines:
        return _LINE_BREAK.sub(lambda match: _replace_separator(match, text), text)
    return text


def _replace_separator(match: re.Match[str], text: str) -> str:
    if match[0] != " ":
        return match[0]
    return "\n " if text[match.end()] == "[" else "\n"


def build_node_namer(grammar: Grammar, udx: str | None) -> Callable[[Sign], str]:
    """Return a function that formats a sign's name in a derivation.

    If `udx` is not None, append `@type` to each entry. If it is `all`, also to each rule.
    """
    rule_types = read_rule_types(grammar) if udx == "all" else {}

    def format_node_name(sign: Sign) -> str:
        type_name = (
            sign.type if udx is not None and isinstance(sign, Entry) else rule_types.get(sign)
        )
        return f"{sign.name}@{type_name}" if type_name else str(sign.name)

    return format_node_name


def collapse_line_breaks(text: str) -> str:
    """Replace line breaks with spaces, because a line break ends a response in the protocol."""
    return text.replace("\n", " ").replace("\r", " ")


def quote_line(text: str) -> str:
    return quote_string(collapse_line_breaks(text))
