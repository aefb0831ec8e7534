"""Parsing TDL text into statements, with each definition's body flattened to constraints."""

import functools
import re
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput

from ebl_nlg.tdl import statements, syntax
from ebl_nlg.tdl.definitions import Affix
from ebl_nlg.tdl.diagnosis import diagnose_syntax_error, find_statement_start
from ebl_nlg.tdl.flattening import (
    BodyFlattener,
    build_affix,
    build_definition,
    build_letter_set,
    build_statement,
)
from ebl_nlg.tdl.recovery import recover_statement
from ebl_nlg.tdl.statements import Statement


def parse_statements(text: str, is_last: bool = True) -> list[Statement] | None:
    """Return the statements of `text`. One that TdlRFC rejects is read as ACE reads it.

    Unless `is_last`, return None if `text` ends within a statement or a comment.
    """
    parsed: list[Statement] = []
    line_offset, start, stop = 0, 0, len(text)
    syntax_error = None  # The first one after `stop`.
    while start < len(text):
        try:
            groups: Any = _build_parser().parse(text[start:stop])
        except UnexpectedInput as error:
            syntax_error = diagnose_syntax_error(text[start:stop], error)
            stop = start + find_statement_start(text[start:stop], error)
            continue
        chunk = [statement for group in groups for statement in group]
        if syntax_error:
            line = text.count("\n", start, stop) + 1
            recovered, stop = recover_statement(text, stop, line, syntax_error)
            if stop > len(text) and not is_last:
                return None
            chunk += recovered
        parsed += [(kind, line_offset + line, *rest) for kind, line, *rest in chunk]
        line_offset += text.count("\n", start, stop)
        start, stop, syntax_error = stop, len(text), None
    return parsed


@functools.cache
def _build_parser() -> Lark:
    return Lark(syntax.GRAMMAR, parser="lalr", transformer=_StatementTransformer())


class _StatementTransformer(Transformer[Token, Any]):
    """The reduction callbacks. lark requires each to be named after its rule in the grammar."""

    start = conjunction = list

    def avm(self, children: list[Any]) -> object:
        return BodyFlattener.add_avm, children

    def closed_list(self, children: list[Any]) -> object:
        return BodyFlattener.add_closed_list, children

    def open_list(self, children: list[Any]) -> object:
        return BodyFlattener.add_open_list, children

    def dotted_list(self, children: list[Any]) -> object:
        return BodyFlattener.add_dotted_list, children

    def diff_list(self, children: list[Any]) -> object:
        return BodyFlattener.add_diff_list, children

    def definition(self, children: list[Any]) -> list[Statement]:
        return build_definition(*children)

    def affix(self, children: list[Token]) -> Affix:
        return build_affix(children[0], re.findall(syntax.AFFIX_PATTERN, "".join(children[1:])))

    def letter_set(self, children: list[Token]) -> list[Statement]:
        [(name, letters)] = re.findall(syntax.LETTER_SET, children[0].value)
        return [build_letter_set(children[0], name, letters)]

    def begin(self, children: list[Any]) -> list[Statement]:
        keyword, environment, status = children
        content = environment[1:].lower(), (status or "").lower()
        return [build_statement(statements.BEGIN, keyword, content)]

    def end(self, children: list[Token]) -> list[Statement]:
        return [build_statement(statements.END, children[0], children[1][1:].lower())]

    def include(self, children: list[Token]) -> list[Statement]:
        return [build_statement(statements.INCLUDE, children[0], syntax.unquote(children[1]))]
