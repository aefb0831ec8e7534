"""Reading numbers and amounts of money, and formatting them in the style of an example.

Each function raises `ValueError` for a value that is invalid or ambiguous. No value is rounded.
"""

import functools
import re
from collections.abc import Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import Literal

import regex
from babel import Locale, numbers

from ebl_nlg.english.inflection import add_ordinal_suffix

type DecimalMark = Literal[".", ","]

LOCALE = Locale("en", "US")

_MAX_DIGITS = 24  # Babel computes with the 28 digits of the default decimal context.
_FLOAT_FORMAT = ".15g"  # Without the representation error of 0.1 + 0.2.
_NUMERAL = r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_CURRENCY = r"[A-Z]{0,3}\p{Sc}|[A-Z]{3}"
NUMBER_EXAMPLE = re.compile(_NUMERAL)
PERCENTAGE_EXAMPLE = re.compile(rf"{_NUMERAL}%")
ORDINAL_EXAMPLE = re.compile(r"\d+(?:st|nd|rd|th)")
_AMOUNT = regex.compile(
    rf"(?P<sign>[-−+]?)(?P<currency>{_CURRENCY})(?P<space>\s?)(?P<amount>.*\d)"
    rf"|(?P<amount>.*\d)(?P<space>\s?)(?P<currency>{_CURRENCY})"
)
_FULLWIDTH_TO_ASCII = frozendict({code + 0xFEE0: code for code in range(0x21, 0x7F)})
_SCIENTIFIC = re.compile(r"[-+]?\d+(?:[.,]\d+)?[eE][-+]?\d\d?")
_NUMBER_BY_MARK = frozendict(
    {
        mark: re.compile(
            rf"(?P<sign>[-−+]?)(?P<integer_part>\d*|[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{2,3}})*"
            rf"[{other}'’\s]\d{{3}})(?:[{mark}](?P<fraction>\d+))?"
        )
        for mark, other in (".,", ",.")
    }
)


def read_number(value: object, decimal_mark: DecimalMark | None) -> Decimal:
    """Return `value`, a number or its text. Without `decimal_mark`, "1,234" is ambiguous."""
    if isinstance(value, str):
        number = _parse_number(value.strip(), decimal_mark)
    elif isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise ValueError("expected a number")
    elif isinstance(value, Integral):
        number = Decimal(int(value))
    else:
        number = value if isinstance(value, Decimal) else Decimal(f"{float(value):{_FLOAT_FORMAT}}")
    if not number.is_finite():
        raise ValueError("expected a finite number")
    if max(number.adjusted(), 0) + _count_fraction_digits(number) >= _MAX_DIGITS:
        raise ValueError(f"a number can have at most {_MAX_DIGITS} digits")
    return number or abs(number)


class NumberFormat:
    """Digits are grouped if those of `example` are, and padded if `example` suggests it."""

    def __init__(self, example: str, decimal_mark: DecimalMark | None) -> None:
        fraction = example.partition(".")[2]
        self._decimal_mark = decimal_mark
        self._is_grouped = "," in example
        self._keeps_zeros = bool(fraction)
        self._min_digits = len(fraction) if len(fraction) > 1 or fraction == "0" else 0

    def format_value(self, value: object) -> str:
        if type(value) is int and not (self._is_grouped or self._min_digits):
            return str(value)
        number = read_number(value, self._decimal_mark)
        digit_count = _count_fraction_digits(number if self._keeps_zeros else number.normalize())
        pattern = _build_pattern("{}", self._is_grouped, max(digit_count, self._min_digits))
        return str(pattern.apply(number, LOCALE))


class PercentageFormat:
    """Both 5 and "5%" give "5%"."""

    def __init__(self, example: str, decimal_mark: DecimalMark | None) -> None:
        self._number_format = NumberFormat(example.removesuffix("%"), decimal_mark)

    def format_value(self, value: object) -> str:
        number = value.strip().removesuffix("%") if isinstance(value, str) else value
        return f"{self._number_format.format_value(number)}%"


class MoneyFormat:
    """An amount without a currency has that of `example`. One with a currency keeps its own."""

    def __init__(self, example: str, decimal_mark: DecimalMark | None) -> None:
        match = _AMOUNT.fullmatch(example)
        self._decimal_mark = decimal_mark
        self._currency: str = match["currency"]
        is_prefix = match.start("currency") < match.start("amount")
        self._layout = f"¤{match['space']}{{}}" if is_prefix else f"{{}}{match['space']}¤"
        self._is_grouped = not re.search(r"(?<![.\d])\d{4}", example)
        self._omits_zero_fraction = "." not in example

    def format_value(self, value: object) -> str:
        currency, amount = self._split_value(value)
        number = read_number(amount, self._decimal_mark)
        layout, precision = _get_currency_style(currency, self._currency, self._layout)
        digit_count = _count_fraction_digits(number.normalize())
        if digit_count or not self._omits_zero_fraction:
            digit_count = max(digit_count, precision)
        pattern = _build_pattern(layout, self._is_grouped, digit_count)
        return str(pattern.apply(number, LOCALE, currency, currency_digits=False))

    def _split_value(self, value: object) -> tuple[str, object]:
        """Return the currency of `value`, as a symbol or an ISO 4217 code, and its amount."""
        currency, amount = self._currency, value
        if isinstance(value, Mapping) and value.keys() == {"amount", "currency"}:
            currency, amount = str(value["currency"]).upper(), value["amount"]
        elif isinstance(value, str):
            text = _convert_parentheses(value.strip())
            if match := _AMOUNT.fullmatch(text):
                currency, amount = match["currency"], (match["sign"] or "") + match["amount"]
        if currency != self._currency and not _is_currency(currency):
            raise ValueError(f"{currency!r} is not a currency symbol or an ISO 4217 code")
        return currency, amount


def format_ordinal(value: object) -> str:
    """Return "22nd" for 22, "22" or "22nd"."""
    if isinstance(value, str) and ORDINAL_EXAMPLE.fullmatch(value.strip()):
        value = value.strip()[:-2]
    number = read_number(value, None)
    if number < 0 or number % 1:
        raise ValueError("expected a whole number that is not negative")
    return add_ordinal_suffix(str(int(number)))


def is_money(example: str) -> bool:
    match = _AMOUNT.fullmatch(example)
    return bool(
        match and NUMBER_EXAMPLE.fullmatch(match["amount"]) and _is_currency(match["currency"])
    )


def _parse_number(text: str, decimal_mark: DecimalMark | None) -> Decimal:
    if text.isascii() and text.isdecimal():
        return Decimal(text)
    text = _convert_parentheses(text.translate(_FULLWIDTH_TO_ASCII))
    if _SCIENTIFIC.fullmatch(text):
        return Decimal(text.replace(",", "."))
    readings = []
    for mark in decimal_mark or ".,":
        match = _NUMBER_BY_MARK[mark].fullmatch(text)
        if match and (match["integer_part"] or match["fraction"]):
            sign, integer_part = (
                match["sign"].replace("−", "-"),
                re.sub(r"\D", "", match["integer_part"]),
            )
            readings.append(Decimal(f"{sign}{integer_part}.{match['fraction'] or ''}"))
    if not readings:
        suffix = f" with the decimal mark {decimal_mark!r}" if decimal_mark else ""
        raise ValueError(f"expected a number{suffix}")
    if readings[0] != readings[-1]:
        raise ValueError(
            f"the number is either {readings[0]} or {readings[1]}; "
            "set --decimal-mark (decimal_mark) to '.' or ','"
        )
    return readings[0]


def _convert_parentheses(text: str) -> str:
    """Return "-5" for "(5)", as accountants write it."""
    return f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text


def _count_fraction_digits(number: Decimal) -> int:
    return max(0, -int(number.as_tuple().exponent))


@functools.lru_cache
def _build_pattern(layout: str, is_grouped: bool, digit_count: int) -> numbers.NumberPattern:
    integer_part = "#,##0" if is_grouped else "0"
    return numbers.parse_pattern(layout.format(f"{integer_part}.{'0' * digit_count}".rstrip(".")))


@functools.lru_cache
def _is_currency(text: str) -> bool:
    return bool(regex.fullmatch(r"[A-Z]{0,3}\p{Sc}", text)) or text in LOCALE.currencies


@functools.lru_cache
def _get_currency_style(currency: str, example_currency: str, layout: str) -> tuple[str, int]:
    """Return the layout for `currency`, given the example's, and its usual fraction digits."""
    if not currency.isalpha():
        codes = {symbol: code for code, symbol in LOCALE.currency_symbols.items()}
        precision = numbers.get_currency_precision(codes.get(currency, currency))
        return "¤{}" if example_currency.isalpha() else layout, precision
    if example_currency.isalpha():
        layout = layout.replace("¤", "¤¤")
    elif numbers.get_currency_symbol(currency, LOCALE).isalpha():
        layout = "¤¤ {}"
    return layout, numbers.get_currency_precision(currency)
