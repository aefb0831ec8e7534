"""Reading and writing token lattices in the YY format (https://github.com/delph-in/docs/wiki/PetInput).

A token is `(id, start, end, [<from:to>,] path+, "form" ["surface"], ipos, "rule"+[, {"tag" p}+])`.
"""

import re
from collections.abc import Iterable

from ebl_nlg.errors import InputError
from ebl_nlg.parsing.input_tokens import InputToken
from ebl_nlg.semantics.mrs import quote_string
from ebl_nlg.text.letters import normalise_text

MAX_TOKENS = 1000

_STRING = r'"(?:[^"\\]|\\.){0,1000}+"'
_INTEGER = r"[-+]?[0-9]{1,9}+"
_PROBABILITY = r"[-+]?[0-9]{1,9}+(?:\.[0-9]*+)?(?:[eE][-+]?[0-9]++)?"
_TOKEN = re.compile(
    rf"""
    \( \s*+ (?P<id>{_INTEGER}) \s*+,\s*+
    (?P<start>{_INTEGER}) \s*+,\s*+ (?P<end>{_INTEGER}) \s*+,\s*+
    (?: < \s*+ (?P<from>{_INTEGER}) \s*+:\s*+ (?P<to>{_INTEGER}) \s*+ > \s*+,\s*+ )?
    (?: {_INTEGER} \s*+ )++ ,\s*+
    (?P<form>{_STRING}) \s*+ (?P<surface>{_STRING})? \s*+,\s*+
    {_INTEGER} \s*+,\s*+
    (?P<rules>(?: {_STRING} \s*+ )++)
    (?: ,\s*+ (?P<tags>(?: {_STRING} \s*+ {_PROBABILITY} \s*+ )*+) )?
    \) \s*+
    """,
    re.VERBOSE,
)
_TAG = re.compile(rf"({_STRING})\s*({_PROBABILITY})")
_EXAMPLE = '(1, 0, 1, <0:4>, 1, "Dogs", 0, "null")'


def read_yy(text: str) -> list[InputToken]:
    """Return the tokens of `text`. Raise `InputError` with the column of a malformed one."""
    tokens: list[InputToken] = []
    offset = len(text) - len(text.lstrip())
    while offset < len(text):
        match = _TOKEN.match(text, offset)
        if match is None:
            raise InputError(f"expected a YY token such as {_EXAMPLE} at column {offset + 1}")
        if len(tokens) == MAX_TOKENS:
            raise InputError(f"the input is over the limit of {MAX_TOKENS:,} YY tokens")
        tokens.append(_build_token(match))
        offset = match.end()
    return tokens


def format_yy(tokens: Iterable[InputToken]) -> str:
    return " ".join(map(_format_token, tokens))


def _build_token(match: re.Match[str]) -> InputToken:
    return InputToken(
        int(match["id"]),
        int(match["start"]),
        int(match["end"]),
        (int(match["from"] or -1), int(match["to"] or -1)),
        _unquote(match["form"]),
        _unquote(match["surface"] or match["form"]),
        tuple((_unquote(tag), f"{float(p):f}") for tag, p in _TAG.findall(match["tags"] or "")),
        tuple(map(_unquote, re.findall(_STRING, match["rules"]))),
    )


def _unquote(string: str) -> str:
    return normalise_text(re.sub(r"\\(.)", r"\1", string[1:-1]))


def _format_token(token: InputToken) -> str:
    tags = " ".join(f"{quote_string(tag)} {probability}" for tag, probability in token.tags)
    return (
        f"({token.id}, {token.start}, {token.end}, <{token.span[0]}:{token.span[1]}>, 1, "
        f'{quote_string(token.form)}, 0, "null"{tags and f", {tags}"})'
    )
