"""The syntax of a pattern, and what each slot's example implies about its values."""

import re
from collections.abc import Callable
from enum import Enum, auto
from numbers import Number
from typing import NamedTuple

import attrs
import regex

from ebl_nlg.corpus.lines import describe_encoding_error
from ebl_nlg.english import pronunciation
from ebl_nlg.errors import PatternError
from ebl_nlg.rendering import dates, nouns, numbers
from ebl_nlg.rendering.wording import MARKERS

IDENTIFIER = re.compile(r"0\d+|\d{4,}")  # An example that is more likely a code than a count.

_PART = re.compile(r"\{\{|\}\}|\{(?P<name>[^{}=]*)(?:=(?P<example>[^{}]*))?\}|[{}]")
_LIST = re.compile(r"(?P<items>.+?)(?P<comma>,?) (?P<conjunction>and|or) (?P<last>.+)")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_WORDS = regex.compile(r"\p{L}[\p{L}\p{M}' -]*")
_ARTICLE_AT_END = re.compile(r"(?<![\w'’])(a|\AA)n?(?=\s+[\"'“‘(#]*\Z)")
_BARE_APOSTROPHE = re.compile(r"\A['’](?!\w)")
_LINE_BREAK = re.compile(r"\s*[\t-\r\x1c-\x1e\x85\u2028\u2029]\s*")
_CONTROL_CHARACTER = re.compile(r"[\0-\x1f\x7f-\x9f]")


class SlotKind(Enum):
    NAME = auto()
    NOUN = auto()
    NUMBER = auto()
    FORMATTED = auto()  # Money, a date, a time, a percentage or an ordinal.
    TEXT = auto()  # An adjective, a code or anything else.


class WordClass(NamedTuple):
    """All that the rest of a sentence can depend on in one value.

    A feature is False wherever the pattern has no word that could depend on it.
    """

    is_plural: bool  # For a number: it counts a noun, which is plural.
    starts_with_vowel: bool
    ends_with_s: bool


class Word(NamedTuple):
    """A value or a list item, in its final spelling."""

    text: str
    word_class: WordClass


@attrs.frozen
class Slot:
    """`examples` has the first and last item if the example is a list, and else the example."""

    name: str
    examples: tuple[str, ...]
    kind: SlotKind
    format_value: Callable[[object], str]
    conjunction: str
    has_serial_comma: bool
    follows_article: bool
    precedes_apostrophe: bool

    def build_word(self, text: str, is_plural: bool = False) -> Word:
        return Word(
            text,
            WordClass(
                is_plural,
                self.follows_article and pronunciation.starts_with_vowel_sound(text),
                self.precedes_apostrophe and text.endswith("s"),
            ),
        )


class ParsedPattern(NamedTuple):
    """`literals` has the text before each slot, and that after the last."""

    literals: list[str]
    slots: list[Slot]


def parse_pattern(
    pattern: str, decimal_mark: numbers.DecimalMark | None, date_order: dates.DateOrder | None
) -> ParsedPattern:
    """Split `pattern` at its slots. Raise `PatternError` if it is malformed."""
    if error := describe_encoding_error(pattern):
        raise PatternError(f"invalid pattern: {error}")
    if not set(MARKERS).isdisjoint(pattern):
        raise PatternError("the pattern contains a Unicode noncharacter")
    literals, fields = _split_pattern(" ".join(pattern.split()))
    if not (fields or any(map(str.isalnum, literals[0]))):
        raise PatternError("the pattern has no words")
    if len(fields) > len(MARKERS):
        raise PatternError(f"the pattern has {len(fields)} slots; the limit is {len(MARKERS)}")
    slots = []
    for index, (name, example) in enumerate(fields):
        before, after = literals[index : index + 2]
        if example.lower() in _NUMBER_WORDS:
            example = str(_NUMBER_WORDS.index(example.lower()))
        if numbers.NUMBER_EXAMPLE.fullmatch(example):
            before, example, after = _absorb_unit(before, example, after)
        match = _LIST.fullmatch(example)
        examples: tuple[str, ...] = (
            (match["items"].split(", ")[0], match["last"]) if match else (example,)
        )
        try:
            kind, format_value = _infer_kind(examples[0], not before, decimal_mark, date_order)
        except ValueError as cause:
            raise PatternError(f"slot {name!r}, example {example!r}: {cause}") from None
        if kind is SlotKind.NOUN and not before and examples[0].istitle():
            examples = (examples[0].lower(), *examples[1:])
        is_quoted = before.endswith(("'", "‘"))
        if kind is SlotKind.NAME and not is_quoted:
            after = _BARE_APOSTROPHE.sub(r"\g<0>s", after)  # The grammar spells the possessive.
        literals[index : index + 2] = before, after
        slots.append(
            Slot(
                name,
                examples,
                kind,
                format_value,
                conjunction=match["conjunction"] if match else "and",
                has_serial_comma=bool(match and match["comma"]),
                follows_article=bool(_ARTICLE_AT_END.search(before)),
                precedes_apostrophe=after.startswith(("'", "’")) and not is_quoted,
            )
        )
    return ParsedPattern(literals, slots)


def format_text(value: object) -> str:
    """Return `value` as it is given, but trimmed and on one line."""
    if not isinstance(value, str):
        if type(value) is int:
            return str(value)
        if isinstance(value, bool) or not isinstance(value, Number):
            raise ValueError("expected text")
        return f"{numbers.read_number(value, None):f}"
    text = value.strip()
    if not text.isprintable():
        text = _LINE_BREAK.sub(" ", text)
        if describe_encoding_error(text):
            raise ValueError("the value is not valid Unicode")
        if _CONTROL_CHARACTER.search(text):
            raise ValueError("the value contains a control character")
    return text


def set_article(literal: str, word_class: WordClass) -> str:
    """Return `literal`, which ends in "a" or "an", with the one that `word_class` takes."""
    return _ARTICLE_AT_END.sub(r"\1n" if word_class.starts_with_vowel else r"\1", literal)


def _split_pattern(pattern: str) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the literal texts of `pattern`, and each slot's name and example."""
    literals, fields, position = [""], list[tuple[str, str]](), 0
    for match in _PART.finditer(pattern):
        literals[-1] += pattern[position : match.start()]
        position = match.end()
        if match[0] in ("{{", "}}"):
            literals[-1] += match[0][0]
            continue
        if match["name"] is None:
            raise PatternError(
                f"unmatched {match[0]!r} at column {position} of the pattern; "
                "write a slot as {name=example}, and a brace as {{ or }}"
            )
        name = match["name"].strip()
        example = (match["example"] or "").strip() or dict(fields).get(name)
        if not (name and example):
            raise PatternError(f"the slot {match[0]} needs a name and an example: {{name=example}}")
        fields.append((name, example))
        literals.append("")
    literals[-1] += pattern[position:]
    return literals, fields


def _absorb_unit(before: str, number: str, after: str) -> tuple[str, str, str]:
    """Move an adjacent currency symbol or percent sign into the example: `${price=5}`."""
    if symbol := regex.search(r"[A-Z]{0,3}\p{Sc}\Z", before):
        return before.removesuffix(symbol[0]), symbol[0] + number, after
    if after.startswith("%"):
        return before, f"{number}%", after[1:]
    return before, number, after


def _infer_kind(
    example: str,
    is_initial: bool,
    decimal_mark: numbers.DecimalMark | None,
    date_order: dates.DateOrder | None,
) -> tuple[SlotKind, Callable[[object], str]]:
    if numbers.NUMBER_EXAMPLE.fullmatch(example):
        return SlotKind.NUMBER, numbers.NumberFormat(example, decimal_mark).format_value
    if format_value := _find_format(example, decimal_mark, date_order):
        return SlotKind.NAME if example.isalpha() else SlotKind.FORMATTED, format_value
    if example[0].islower() and _WORDS.fullmatch(example):
        return SlotKind.NOUN if nouns.could_be_noun(example) else SlotKind.TEXT, format_text
    if is_initial and example.isalpha() and nouns.is_common_plural(example):
        return SlotKind.NOUN, format_text
    return SlotKind.NAME, format_text


def _find_format(
    example: str, decimal_mark: numbers.DecimalMark | None, date_order: dates.DateOrder | None
) -> Callable[[object], str] | None:
    if numbers.is_money(example):
        return numbers.MoneyFormat(example, decimal_mark).format_value
    if dates.is_time(example):
        return dates.TimeFormat(example).format_value
    if dates.is_date(example):
        format_date = dates.DateFormat(example, date_order).format_value
        return lambda value: format_date(format_text(value) if isinstance(value, str) else value)
    if numbers.PERCENTAGE_EXAMPLE.fullmatch(example):
        return numbers.PercentageFormat(example, decimal_mark).format_value
    if numbers.ORDINAL_EXAMPLE.fullmatch(example):
        return numbers.format_ordinal
    return None
