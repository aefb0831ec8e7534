"""Error recovery: reading a statement that TdlRFC rejects as ACE reads it.

ACE ends a statement at the first line that ends in a dot outside strings and lists. It skips a
statement that has no operator, and the rest of the file from an unterminated statement or a
malformed `:include`.
"""

import re
from typing import NamedTuple

from lark import Token

from ebl_nlg.tdl import statements, syntax
from ebl_nlg.tdl.flattening import (
    build_affix,
    build_definition,
    build_error,
    build_letter_set,
    build_statement,
)
from ebl_nlg.tdl.lenient import find_spaced_names, join_words, parse_conjunction
from ebl_nlg.tdl.statements import Statement, TdlSyntaxError

_LINE = re.compile(r".*\n?")
_DELIMITER = re.compile(r'\\.|"""|#\||\|#|:<|[\s\S]')
_CLOSING_QUOTES = frozendict({'"""': '"""', '"': '"', "^": "$"})
_LIST_NESTING = frozendict({"<": 1, ">": -1})
_COMMENT_NESTING = frozendict({"#|": 1, "|#": -1})
_LETTER_SET = re.compile(r"%\(letter-set\s*\((!.)\s(.*)\)\s*\)[^)]*")
_AFFIX = re.compile(r"(%\s*(?i:prefix|suffix))(.*)")
_AFFIX_PATTERN = re.compile(r"\(((?:\\.|[^\s)])*+)\s+((?:\\.|[^)])*?)\s*\)")
_MALFORMED_INCLUDE = re.compile(r':include\s(?!\s*".+"\s*$)')
_OLD_DOCSTRING = re.compile(rf'^([^"\[]*&\s*){syntax.STRING}\s*(?=\[)')


class _RawStatement(NamedTuple):
    code: str  # Without comments, the final dot and the lines that start with `%`.
    percent_lines: list[str]
    line_offset: int  # From the first line scanned to the first line of `code`.
    end: int  # Greater than the length of the text if the statement is unterminated.


class _Recovery(NamedTuple):
    statements: list[Statement]
    is_lossless: bool  # False if some text may have been another definition.
    spaced_names: tuple[str, ...] = ()  # The names that a definition's body writes with spaces.


class _LineScanner:
    """Strips comments from successive lines, and tracks the delimiters that are open."""

    def __init__(self) -> None:
        self.closing_quote = ""
        self.comment_depth = 0
        self.list_depth = 0

    def strip_comments(self, line: str) -> str:
        if self.closing_quote != '"""' and not self.comment_depth and line.startswith(";"):
            return ""
        code = []
        for token in _DELIMITER.findall(line):
            if self.closing_quote:
                if token.startswith(self.closing_quote):
                    self.closing_quote = ""
            elif token in _COMMENT_NESTING or self.comment_depth:
                self.comment_depth += _COMMENT_NESTING.get(token, 0)
                continue
            elif token == ";":
                break
            else:
                self.closing_quote = _CLOSING_QUOTES.get(token, "")
                self.list_depth += _LIST_NESTING.get(token, 0)
            code.append(token)
        return "".join(code).strip()


def recover_statement(
    text: str, start: int, line: int, error: TdlSyntaxError
) -> tuple[list[Statement], int]:
    """Read the statement at offset `start`, which is on `line` and has the syntax `error`.

    Return its statements, with `error` as a diagnostic, and the offset of the next statement.
    That offset is greater than the length of `text` if the statement is unterminated.
    """
    raw = _scan_statement(text, start)
    first_token = Token("NAME", "", line=line + raw.line_offset, column=1)
    recovered: list[Statement] = []
    if _MALFORMED_INCLUDE.match(raw.code):
        raw = raw._replace(end=len(text) + 1)
    if raw.end > len(text):
        kind, outcome = statements.OMISSION, f"the file is ignored from line {first_token.line} on"
    else:
        position = Token("NAME", "", line=error.line, column=error.column)
        try:
            recovered, is_lossless, spaced_names = _parse_statement(raw, first_token)
        except ValueError, RecursionError:
            name, operator, _ = _split_definition(raw.code)
            return [build_error(position, error.message, name, operator)], raw.end
        if spaced_names:  # A missing `&` or comma is far more likely than such a name.
            fields = next((item[3] for item in recovered if item[0] == statements.DEFINITION), None)
            content = error.message, fields, spaced_names
            return [build_statement(statements.ERROR, position, content)], raw.end
        kind = statements.WARNING if is_lossless else statements.OMISSION
        outcome = "the statement is read as ACE reads it" if recovered else "it is ignored"
    return [(kind, error.line, error.column, f"{error.message}; {outcome}"), *recovered], raw.end


def _scan_statement(text: str, start: int) -> _RawStatement:
    scanner, line_offset = _LineScanner(), 0
    code: list[str] = []
    percent_lines: list[str] = []
    for match in _LINE.finditer(text, start):
        line = match[0].strip()
        if line.startswith("%") and not scanner.comment_depth:
            percent_lines.append(line)
            is_complete = not code and line.startswith("%(")
        else:
            line = scanner.strip_comments(line)
            code += [line] if line else []
            is_complete = line.endswith(".") and not (scanner.closing_quote or scanner.list_depth)
        if is_complete:
            return _RawStatement(" ".join(code)[:-1], percent_lines, line_offset, match.end())
        line_offset += not code
    return _RawStatement("", [], line_offset if code else 0, len(text) + 1)


def _parse_statement(raw: _RawStatement, first_token: Token) -> _Recovery:
    recovered, affix = [], None
    for line in raw.percent_lines:
        if match := _LETTER_SET.fullmatch(line) or re.match(syntax.LETTER_SET, line):
            recovered.append(build_letter_set(first_token, match[1], match[2]))
        elif line.startswith("%("):
            raise ValueError(line)
        elif match := _AFFIX.match(line):
            affix = build_affix(match[1], _AFFIX_PATTERN.findall(match[2]))
    if raw.code.startswith(":"):
        return _Recovery(recovered + _parse_directive(raw.code, first_token), False)
    name, operator, body = _split_definition(raw.code)
    if not name:
        return _Recovery(recovered, not raw.code)
    body = _OLD_DOCSTRING.sub(r"\1", re.sub(syntax.DOCSTRING, "", body))
    terms = parse_conjunction(body, first_token) if body.strip() else None
    recovered += build_definition(first_token.update(value=name), operator, affix, terms)
    return _Recovery(recovered, raw.code.startswith(name), (*find_spaced_names(terms or []),))


def _split_definition(code: str) -> tuple[str, str, str]:
    """Return the name, operator and body of `code`. The name is "" if it is not a definition."""
    operator = next((operator for operator in (":=", ":<", ":+") if operator in code), ":=")
    name, operator, body = code.partition(operator)
    return join_words(name) if operator else "", operator, body


def _parse_directive(code: str, first_token: Token) -> list[Statement]:
    content: object
    match code.lower().split():
        case [":begin", ":type", *_]:
            kind, content = statements.BEGIN, ("type", "")
        case [":begin", ":instance", ":status", status, *_]:
            kind, content = statements.BEGIN, ("instance", status)
        case [":begin", ":instance", *_]:
            kind, content = statements.BEGIN, ("instance", "")
        case [":end", *_]:
            kind, content = statements.END, ""
        case [":include", *_] if match := re.fullmatch(r'\S+\s+"([^"]+)"\s*', code):
            kind, content = statements.INCLUDE, match[1]
        case _:
            return []
    return [build_statement(kind, first_token, content)]
