"""The syntax of TDL, after https://github.com/delph-in/docs/wiki/TdlRFC, as a lark grammar."""

import re

MAX_COMMENT_DEPTH = 9


def unquote(string: str) -> str:
    """Strip the quotes of `string`. As in ACE, a backslash escapes only a quote or a backslash."""
    return re.sub(r'\\(["\\])', r"\1", string[1:-1]) if "\\" in string else string[1:-1]


def _build_block_comment_pattern(depth: int) -> str:
    inner = f"|{_build_block_comment_pattern(depth - 1)}" if depth > 1 else ""
    return rf"#\|(?:[^#|]++|\|(?!#)|#(?!\|){inner})*+\|#"


NAME = r"""[^\s\ufeff!"#$%&'(),.\/:;<=>\[\]^|]++"""
STRING = r'(?!""")"(?:[^"\\]++|\\[\s\S])*+"'
DOCSTRING = r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"""'
COMMENT = rf";[^\n]*+|{_build_block_comment_pattern(MAX_COMMENT_DEPTH)}"
_CHARACTER_CLASS = r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\s]){0,500}+\]"
REGEX = rf"\^(?:\\.|{_CHARACTER_CLASS}|[^$\\\n]|\$(?=[|)]))*+\$"
AFFIX_PATTERN = r"\(\s*((?:[^\s)\\]|\\.)++)\s+((?:[^\s)\\]|\\.)++)\s*\)"
LETTER_SET = r"%\s*\(\s*(?i:letter-set|wild-card)\s*\(\s*([!?]\S)\s*((?:[^)\\]|\\.)*+)\)\s*\)"

# lark's run time is proportional to the token count, so a path is one token, and so is all the
# text between two tokens. Docstrings do not affect processing, and are skipped at any position.
GRAMMAR = rf"""
start: _statement*
_statement: definition | letter_set | begin | end | include

definition: NAME OPERATOR [affix] [conjunction] _DOT
affix: AFFIX AFFIX_PATTERN+
letter_set: LETTER_SET
begin: BEGIN ENVIRONMENT [_STATUS NAME] _DOT
end: END ENVIRONMENT _DOT
include: INCLUDE STRING _DOT

conjunction: _term (_AND _term)*
_term: NAME | STRING | REGEX | TAG | SYMBOL | avm | list | diff_list
avm: _OPEN_AVM (PATH conjunction (_COMMA PATH conjunction)*)? _CLOSE_AVM
list: _OPEN_LIST _items? _CLOSE_LIST -> closed_list
    | _OPEN_LIST (_items _COMMA)? _ELLIPSIS _CLOSE_LIST -> open_list
    | _OPEN_LIST _items _DOT conjunction _CLOSE_LIST -> dotted_list
diff_list: _OPEN_DIFF_LIST _items? _CLOSE_DIFF_LIST
_items: conjunction | _items _COMMA conjunction

NAME: /{NAME}/
PATH: /{NAME}(?:(?:\s|{COMMENT})*+\.(?:\s|{COMMENT})*+{NAME})*+/
STRING: /{STRING}/
REGEX: /{REGEX}/
TAG: /#{NAME}/
SYMBOL: /'{NAME}/
OPERATOR: /:[=+<]/
AFFIX: /%\s*(?i:prefix|suffix)/
AFFIX_PATTERN: /{AFFIX_PATTERN}/
LETTER_SET: /{LETTER_SET}/
BEGIN: ":begin"i
END: ":end"i
INCLUDE: ":include"i
ENVIRONMENT: /:(?i:type|instance)/
_STATUS: ":status"i
_DOT: "."
_COMMA: ","
_AND: "&"
_ELLIPSIS: "..."
_OPEN_AVM: "["
_CLOSE_AVM: "]"
_OPEN_LIST: "<"
_CLOSE_LIST: ">"
_OPEN_DIFF_LIST: "<!"
_CLOSE_DIFF_LIST: "!>"
SKIPPED: /(?:[\s\ufeff]++|{COMMENT}|{DOCSTRING})++/
%ignore SKIPPED
"""
