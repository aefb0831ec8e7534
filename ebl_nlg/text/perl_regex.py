"""Compiling the regular expressions of REPP, chart-mapping and transfer rules.

Grammars write them in the Perl syntax of Boost.Regex, which ACE uses. This module translates that
syntax to that of the `regex` package. Where `re` reads the translation in the same way, `re`
compiles it: it needs no import, and searches faster.
"""

import contextlib
import re
import unicodedata
from typing import Any

lazy import regex

from ebl_nlg.lazy_patterns import compile_lazily
from ebl_nlg.text.letters import normalise_text

# Constructs that need translation, and those of a translation that `re` lacks or reads differently.
_PERL_SYNTAX = compile_lazily(r"[\\\[{]|\([?*]")
_NONPORTABLE = compile_lazily(r"\\[bBgGKmMpRX]|\(\*|\(\?(?![:=!>]|s:)|--")
_METACHARACTER = compile_lazily(r"[\\.^$*+?{}\[\]|()]")
_ESCAPE = r"""\\(?:
      Q(?P<quoted>.*?)(?:\\E|\Z)
    | x(?:\{(?P<long_hex>[0-9a-fA-F]+)\}|(?P<short_hex>[0-9a-fA-F]{1,2}))
    | (?P<octal>0[0-7]{0,3})
    | c(?P<control>.)
    | N\{(?P<character_name>[^}]+)\}
    | (?P<property_sign>[pP])(?P<property>\{[^}]+\}|\w)
    | [gk](?P<reference>-?[0-9]+|\{[^}]+\}|<[^>]+>|'[^']+')
    | (?P<escaped>.))"""
_TOKEN = compile_lazily(
    _ESCAPE
    + r"""
    | (?P<boundary>\[\[:[<>]:\]\])
    | (?P<set>\[\^?+\]?+(?:\[:\^?\w+:\]|\[\.[^]]+\.\]|\[=[^]]+=\]|\\.|[^]\\])*+\])
    | (?P<comment>\(\?\#[^)]*\))
    | \(\?(?:P?<(?P<group_name>\w+)>|'(?P<quoted_group_name>\w+)')
    | (?P<verbatim>\(\?\([^?)]+\)|\([?*])
    | (?P<repeat>\{\s*[0-9]+\s*(?:,\s*[0-9]*\s*)?\})
    | (?P<literal>.)""",
    re.VERBOSE | re.DOTALL,
)
_SET_TOKEN = compile_lazily(
    _ESCAPE
    + r"""
    | \[:(?P<class_sign>\^?)(?P<class_name>\w+):\]
    | \[[.=](?P<element>[^]]+)[.=]\]
    | (?P<literal>.)""",
    re.VERBOSE | re.DOTALL,
)

_CONTROL_CHARACTERS = frozendict(a="\a", e="\x1b", f="\f", n="\n", r="\r", t="\t")
# The POSIX names of punctuation that are not also Unicode names.
_POSIX_CHARACTER_NAMES = frozendict(
    {
        "hyphen": "-",
        "period": ".",
        "slash": "/",
        "backslash": "\\",
        "underscore": "_",
        "circumflex": "^",
        "tab": "\t",
        "newline": "\n",
    }
)
_ANCHORS = frozendict(
    {
        **{letter: f"\\{letter}" for letter in "AbBGKRX"},
        "<": r"\m",
        ">": r"\M",
        "`": r"\A",
        "'": r"\Z",
        "z": r"\Z",
        "Z": r"(?=\n*\Z)",
        "C": "(?s:.)",
    }
)
# Each class is one `regex` atom, and matches what the C library's class of that name matches.
_SPACE = r"[\t-\r \u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000]"
_ALPHA = r"(?:(?![0-9])[\p{Alphabetic}\p{Nd}])"
_ALNUM = r"[\p{Alphabetic}\p{Nd}]"
_GRAPH = rf"(?:(?!{_SPACE})[^\p{{Cc}}\p{{Cn}}])"
_VERTICAL = r"[\n-\r\x85\u2028\u2029]"
_CLASSES = frozendict(
    {
        name: atom
        for names, atom in {
            "alnum": _ALNUM,
            "alpha": _ALPHA,
            "blank h": rf"(?:(?!{_VERTICAL}){_SPACE})",
            "cntrl": r"\p{Cc}",
            "digit d": "[0-9]",
            "graph": _GRAPH,
            "lower l": r"\p{Lowercase}",
            "print": r"[^\p{Cc}\p{Cn}]",
            "punct": rf"(?:(?!{_ALNUM}){_GRAPH})",
            "space s": _SPACE,
            "unicode": r"[^\x00-\xff]",
            "upper u": r"\p{Uppercase}",
            "v": _VERTICAL,
            "word w": r"[\p{Alphabetic}\p{Nd}_]",
            "xdigit": "[0-9A-Fa-f]",
        }.items()
        for name in names.split()
    }
)


def compile_regex(source: str, *, matches_start: bool = True, needs_timeout: bool = False) -> Any:
    """Compile the Perl pattern `source`, in NFC. Raise `ValueError` if it is malformed.

    If `matches_start` is False, `^` never matches, as with the POSIX flag REG_NOTBOL. With
    `needs_timeout`, the methods of the result take a `timeout`.
    """
    source = normalise_text(source)
    try:
        is_plain = matches_start and not _PERL_SYNTAX.search(source)
        pattern = source if is_plain else _translate_pattern(source, matches_start)
        if not (needs_timeout or _NONPORTABLE.search(pattern)):
            with contextlib.suppress(re.PatternError):  # `regex` decides what is invalid.
                return re.compile(pattern)
        return regex.compile(pattern, regex.VERSION0)
    except Exception as error:  # `regex` also raises KeyError, OverflowError and others.
        cause = getattr(error, "msg", error)  # Without the position, which is in the translation.
        raise ValueError(f"invalid regular expression {source}: {cause}") from None


def find_required_text(source: str) -> str:
    """Return a substring of every match of the Perl pattern `source`; "" if none is evident."""
    source = normalise_text(source)
    if not _METACHARACTER.search(source):
        return source
    runs, depth = [""], 0
    for token in _TOKEN.finditer(source):
        text = token[0]
        if (text == "|" and not depth) or token["comment"] or token["quoted"] is not None:
            return ""
        if token["verbatim"] and source[token.end() : token.end() + 1] not in ":=!<":
            return ""  # A flag or a verb can change how the other literals match.
        depth += (text[0] == "(") - (text == ")")
        if text in ("?", "*") or token["repeat"]:
            runs[-1] = runs[-1][:-1]
        if token["literal"] and not depth and not _METACHARACTER.match(text):
            runs[-1] += text
        else:
            runs.append("")
    return max(runs, key=len)


def _translate_pattern(source: str, matches_start: bool) -> str:
    parts, group_count = [], 0
    replacements = {"{": r"\{", "^": "^" if matches_start else "(?:(?!))"}
    for token in _TOKEN.finditer(source):
        if token[0] == "[":
            raise ValueError("unterminated character set")
        if name := token["group_name"] or token["quoted_group_name"]:
            group_count += 1
            parts.append(f"(?P<{name}>")
        elif token["reference"]:
            parts.append(_translate_reference(token["reference"].strip("{}<>'"), group_count))
        elif token["boundary"]:
            parts.append(_ANCHORS[token[0][3]])
        elif token["set"]:
            parts.append(_translate_set(token[0]))
        elif token["repeat"]:
            parts.append("".join(token[0].split()))
        elif token["literal"] or token["verbatim"]:
            group_count += token[0] == "("
            parts.append(replacements.get(token[0], token[0]))
        elif token["escaped"] in _ANCHORS:
            parts.append(_ANCHORS[token["escaped"]])
        elif token["escaped"] in tuple("123456789"):
            parts.append(_translate_reference(token["escaped"], group_count))
        elif not token["comment"]:
            parts.append(_translate_class_escape(token) or re.escape(_decode_escape(token)))
    return "".join(parts)


def _translate_reference(group: str, group_count: int) -> str:
    """Translate a backreference. A negative `group` counts back from group `group_count`."""
    if not group.startswith("-"):
        return rf"\g<{group}>"
    if -int(group) > group_count:
        raise ValueError(f"the relative reference {group} has no group")
    return rf"\g<{group_count + 1 + int(group)}>"


def _translate_set(source: str) -> str:
    """Translate `[...]` to one atom. A named class becomes an alternative beside the literals."""
    is_negated = source.startswith("[^")
    literals, classes = "", []
    tokens = list(_SET_TOKEN.finditer(source[1 + is_negated : -1]))
    for index, token in enumerate(tokens):
        if token["class_name"]:
            classes.append(_get_class(token["class_name"], bool(token["class_sign"])))
        elif token[0] == "-" and 0 < index < len(tokens) - 1 and not _is_class(tokens[index - 1]):
            literals += r"\-" if _is_class(tokens[index + 1]) else "-"
        elif token[0] in (r"\b", r"\v"):
            literals += "\b" if token[0] == r"\b" else "\v"
        elif atom := _translate_class_escape(token):
            classes.append(atom)
        else:
            literals += re.escape(token["literal"] or _decode_escape(token))
    if not classes:
        return f"[{'^' * is_negated}{literals}]"
    alternatives = "|".join([f"[{literals}]", *classes] if literals else classes)
    return _negate_atom(alternatives) if is_negated else f"(?>{alternatives})"


def _is_class(token: re.Match[str]) -> bool:
    return bool(token["class_name"] or _translate_class_escape(token))


def _translate_class_escape(token: re.Match[str]) -> str | None:
    r"""Return the atom for an escape such as `\w` or `\p{alpha}`, or None for any other token."""
    if token["property"]:
        # As in Boost, `\pL` is the class "l". `\p{L}`, which ACE rejects, is Unicode's category.
        name = "Letter" if token["property"] == "{L}" else token["property"].strip("{}")
        return _get_class(name, token["property_sign"] == "P")
    letter = token["escaped"] or ""
    return _get_class(letter, letter.isupper()) if letter.lower() in _CLASSES else None


def _get_class(name: str, is_negated: bool) -> str:
    atom = _CLASSES.get(name.lower()) or rf"\p{{{name}}}"
    return _negate_atom(atom) if is_negated else atom


def _negate_atom(atom: str) -> str:
    return f"(?:(?!{atom})(?s:.))"


def _decode_escape(token: re.Match[str]) -> str:
    """Return the literal text that an escape sequence denotes."""
    if digits := token["long_hex"] or token["short_hex"]:
        return chr(int(digits, 16))
    if token["octal"]:
        return chr(int(token["octal"], 8))
    if token["control"]:
        return chr(ord(token["control"]) % 32)
    if name := token["character_name"] or token.groupdict().get("element"):
        name = _POSIX_CHARACTER_NAMES.get(name, name)
        return name if len(name) == 1 else unicodedata.lookup(name.replace("-", " "))
    if token["quoted"] is not None:
        return str(token["quoted"])
    if token["escaped"] == "x":
        raise ValueError(r"\x must be followed by hexadecimal digits")
    return _CONTROL_CHARACTERS.get(token["escaped"], token["escaped"] or token[0][1:])
