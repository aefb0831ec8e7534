"""Turning the position at which the parser failed into a message about the likely cause."""

import re
from collections.abc import Iterator

from lark import UnexpectedInput, UnexpectedToken

from ebl_nlg.tdl import syntax
from ebl_nlg.tdl.statements import TdlSyntaxError

_CLOSING_BRACKETS = frozendict({"[": "]", "<": ">", "<!": "!>"})
_TOKEN = re.compile(
    rf"{syntax.COMMENT}|{syntax.DOCSTRING}|({syntax.STRING}|{syntax.REGEX}|{syntax.LETTER_SET}"
    rf"|{syntax.AFFIX_PATTERN}|[#':%]?{syntax.NAME}|:[=+<]|<!|!>|\.\.\.|\S)"
)
_NEXT_STATEMENT = re.compile(rf"{syntax.NAME}\s*:[=+<]|:(?i:begin|end|include)|%\s*\(|\Z")
_LINE_END = re.compile(r"[ \t]*(?:;.*)?\n")
_UNCLOSED_MESSAGES = frozendict(
    {
        '"""': 'this docstring is never closed with """',
        '"': 'this string is never closed with "',
        "#|": "this comment is never closed with |# "
        f"(comments nest {syntax.MAX_COMMENT_DEPTH} deep)",
    }
)
_TERMINAL_DESCRIPTIONS = frozendict(
    {
        "OPERATOR": "':=' or ':+'",
        "LETTER_SET": "a definition",
        "PATH": "a feature",
        "TAG": "a type or other value",
        "AFFIX_PATTERN": "an affix pattern such as (* s)",
        "ENVIRONMENT": "':type' or ':instance'",
        "_STATUS": "':status'",
        "_AND": "'&'",
        "_COMMA": "','",
        "_CLOSE_AVM": "']'",
        "_CLOSE_LIST": "'>'",
        "_CLOSE_DIFF_LIST": "'!>'",
        "_DOT": "'.'",
    }
)


def diagnose_syntax_error(text: str, error: UnexpectedInput) -> TdlSyntaxError:
    """Return a message for `error`, with the position in `text` that needs correcting."""
    error_offset = _get_error_offset(text, error)
    preceding = list(_scan_tokens(text, 0, error_offset))
    unclosed = [
        cause
        for opener, cause in _UNCLOSED_MESSAGES.items()
        if text.startswith(opener, error_offset)
    ]
    if string := _find_unclosed_string(preceding):
        position, message = string.start(), 'this string is not closed with " on its line'
    elif unclosed:
        position, message = error_offset, unclosed[0]
    else:
        position, message = _describe_unexpected_token(
            text, error_offset, preceding, error.interactive_parser.accepts()
        )
    line, column = _get_line_and_column(text, position)
    return TdlSyntaxError(message, line, column)


def find_statement_start(text: str, error: UnexpectedInput) -> int:
    """Return the offset of the line after the last complete statement before `error`."""
    start = depth = 0
    for token in _scan_tokens(text, 0, _get_error_offset(text, error)):
        depth += (token[0] in _CLOSING_BRACKETS) - (token[0] in _CLOSING_BRACKETS.values())
        is_final = depth == 0 and (token[0] == "." or token[0].startswith("%("))
        if is_final and (line_end := _LINE_END.match(text, token.end())):
            start = line_end.end() if line_end.end() < len(text) else start
    return start


def _get_error_offset(text: str, error: UnexpectedInput) -> int:
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    return len(text) if at_end else error.pos_in_stream or 0


def _scan_tokens(text: str, start: int, stop: int) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text, start, stop) if token[1])


def _get_line_and_column(text: str, position: int) -> tuple[int, int]:
    return text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)


def _find_unclosed_string(preceding: list[re.Match[str]]) -> re.Match[str] | None:
    """Return a multi-line string just before the error, which probably lacks its closing quote."""
    return next(
        (token for token in preceding[-2:] if token[0][0] == '"' and "\n" in token[0]), None
    )


def _find_unclosed_bracket(preceding: list[re.Match[str]]) -> re.Match[str] | None:
    """Return the innermost bracket that `preceding` leaves unclosed, if any."""
    brackets = []
    for token in preceding:
        if token[0] in _CLOSING_BRACKETS:
            brackets.append(token)
        elif token[0] in _CLOSING_BRACKETS.values() and brackets:
            brackets.pop()
    return brackets[-1] if brackets else None


def _describe_unexpected_token(
    text: str, error_offset: int, preceding: list[re.Match[str]], accepted: set[str]
) -> tuple[int, str]:
    """Return the offset and message for the unexpected token at `error_offset`.

    `accepted` names the terminals that the parser could have accepted there.
    """
    token_text = next((token[0] for token in _scan_tokens(text, error_offset, len(text))), "")
    description = f"'{token_text[:40]}'" if token_text else "the end of the file"
    bracket = _find_unclosed_bracket(preceding)
    is_statement_end = _NEXT_STATEMENT.match(text, error_offset) is not None
    if bracket and (is_statement_end or token_text in (".", *_CLOSING_BRACKETS.values())):
        opener, closer = bracket[0], _CLOSING_BRACKETS[bracket[0]]
        if f"'{closer}'" in map(_TERMINAL_DESCRIPTIONS.get, accepted):
            return (
                bracket.start(),
                f"this '{opener}' is not closed: expected '{closer}' before {description}",
            )
    if is_statement_end and "_DOT" in accepted and "TAG" not in accepted:
        return preceding[-1].end(), f"the final '.' is missing before {description}"
    if token_text in _CLOSING_BRACKETS.values() and not bracket:
        return error_offset, f"{description} has no opening bracket"
    if token_text == "^" and "REGEX" in accepted:
        return error_offset, "this regular expression is not closed with '$' on its line"
    if token_text == "%" and "LETTER_SET" in accepted:
        return error_offset, "expected a letter set such as %(letter-set (!v aeiou))"
    context = f" after '{preceding[-1][0][:40]}'" if preceding else ""
    offset = error_offset if token_text or not preceding else preceding[-1].end()
    return offset, f"expected {_format_alternatives(accepted)}{context}, but found {description}"


def _format_alternatives(accepted: set[str]) -> str:
    names = [name for terminal, name in _TERMINAL_DESCRIPTIONS.items() if terminal in accepted]
    if not names:
        return "a file name in double quotes" if "STRING" in accepted else "a name"
    return " or ".join(filter(None, (", ".join(names[:-1]), names[-1])))
