"""Reading dates and times, and formatting them in the style of an example.

Each function raises `ValueError` for a value that is invalid or ambiguous. A time zone is never
converted: the date and time are shown as they are given.
"""

import contextlib
import datetime
import functools
import re
from typing import Literal

from babel import dates

from ebl_nlg.english.inflection import add_ordinal_suffix
from ebl_nlg.rendering.numbers import LOCALE

type DateOrder = Literal["dmy", "mdy"]

_TIME = re.compile(
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)?"
    r"(?P<period>\s?[AaPp](?:[Mm]|\.[Mm]\.))?"
)
_TIME_AFTER_DATE = re.compile(r"(?:T|,?\s+(?:at\s+)?)(?=\d\d?:\d\d)")
_DATE_TOKEN = re.compile(r"\d+(?:st|nd|rd|th)?|[^\W\d_]+")
_DATE_PUNCTUATION = re.compile(r"[-,./\s]*")
_ORDINAL_DAY = "#"  # Marks the day in a pattern, since CLDR has no field for "5th".
_LEAP_YEAR = 2000


class DateFormat:
    """Shows the fields that `example` shows, in the same order and style."""

    def __init__(self, example: str, date_order: DateOrder | None) -> None:
        fields = _identify_fields(example, date_order)
        symbols = iter([symbol for symbol, _ in fields])
        self._date_order = date_order
        self._pattern = dates.parse_pattern(_DATE_TOKEN.sub(lambda _: next(symbols), example))
        self._shows_year = any(symbol in ("y", "EEE", "EEEE") for symbol, _ in fields)
        self._is_single_name = len(fields) == 1

    def format_value(self, value: object) -> str:
        if isinstance(value, str) and self._is_single_name and not _is_iso_date(value):
            return value  # "April" is also a person's name.
        if isinstance(value, str):
            value = self._parse_date(value.strip())
        if not isinstance(value, datetime.date):
            raise ValueError("expected a date, such as 2027-01-31")
        text = self._pattern.apply(value, LOCALE)
        return text.replace(_ORDINAL_DAY, add_ordinal_suffix(str(value.day)))

    def _parse_date(self, text: str) -> datetime.date:
        with contextlib.suppress(ValueError):
            return datetime.datetime.fromisoformat(text)
        fields = _identify_fields(_TIME_AFTER_DATE.split(text)[0], self._date_order)
        values = {symbol[0].replace(_ORDINAL_DAY, "d"): number for symbol, number in fields}
        if not values.keys() >= {"M", "d"} or (self._shows_year and "y" not in values):
            raise ValueError("expected a date with a day, a month and a four-digit year")
        return datetime.date(values.get("y", _LEAP_YEAR), values["M"], values["d"])


class TimeFormat:
    """Uses the clock of `example`, and its spelling of "PM". Minutes are never omitted if not 0."""

    def __init__(self, example: str) -> None:
        match = _TIME.fullmatch(example)
        assert match is not None
        period = match["period"] or ""
        hour = ("h" if period else "H") * (1 if period or len(match["hour"]) == 1 else 2)
        self._pattern = dates.parse_pattern(f"{hour}:mm:ss" if match["second"] else f"{hour}:mm")
        self._hour_pattern = self._pattern if match["minute"] else dates.parse_pattern(hour)
        self._periods = [period.translate(str.maketrans(*p)) for p in (("Pp", "Aa"), ("Aa", "Pp"))]

    def format_value(self, value: object) -> str:
        if isinstance(value, str):
            value = _parse_time(value.strip())
        if not isinstance(value, datetime.time | datetime.datetime):
            raise ValueError("expected a time, such as 15:30")
        pattern = self._pattern if value.minute else self._hour_pattern
        return pattern.apply(value, LOCALE) + self._periods[value.hour >= 12]


def is_time(text: str) -> bool:
    match = _TIME.fullmatch(text)
    return bool(match and (match["period"] or ":" in text))


def is_date(example: str) -> bool:
    """Return True if `example` has the form of a date, even of an ambiguous one."""
    try:
        fields = _identify_fields(example, "dmy")
    except ValueError:
        return False
    return example == example.title() if len(fields) == 1 else True


def _is_iso_date(text: str) -> bool:
    return re.match(r"\d{4}-\d\d-\d\d", text) is not None


def _parse_time(text: str) -> datetime.time:
    text = _TIME_AFTER_DATE.split(text, maxsplit=1)[-1]
    match = _TIME.fullmatch(text)
    if match is None and ":" in text:  # It may have a UTC offset.
        with contextlib.suppress(ValueError):
            return datetime.time.fromisoformat(text)
    if match is None or not is_time(text):
        raise ValueError("expected a time, such as 15:30")
    hour = int(match["hour"])
    if period := (match["period"] or "").strip():
        if not 1 <= hour <= 12:
            raise ValueError(f"the hour must be from 1 to 12 before {period!r}")
        hour = hour % 12 + 12 * (period[0] in "Pp")
    return datetime.time(hour, int(match["minute"] or 0), int(match["second"] or 0))


def _identify_fields(text: str, date_order: DateOrder | None) -> list[tuple[str, int]]:
    """Return the CLDR symbol and the value of each token of the date `text`."""
    tokens = _DATE_TOKEN.findall(text)
    if tokens and _DATE_PUNCTUATION.fullmatch(_DATE_TOKEN.sub("", text)):
        if all(map(str.isdecimal, tokens)):
            if len(tokens) == 3 and 4 in (len(tokens[0]), len(tokens[2])):
                return _identify_numeric_fields(tokens, date_order)
        elif all(fields := list(map(_identify_field, tokens))):
            symbols = [field[0][0].replace(_ORDINAL_DAY, "d") for field in fields if field]
            if len(set(symbols)) == len(symbols) and ("M" in symbols or symbols == ["E"]):
                return [field for field in fields if field]
    raise ValueError("expected a date with a four-digit year, such as 2027-01-31")


def _identify_field(token: str) -> tuple[str, int] | None:
    if not token[0].isdecimal():
        return _build_name_table().get(token.lower())
    if not token.isdecimal():
        return _ORDINAL_DAY, int(token[:-2])
    if len(token) > 2:
        return ("y", int(token)) if len(token) == 4 else None
    return "dd" if token[0] == "0" else "d", int(token)


def _identify_numeric_fields(
    tokens: list[str], date_order: DateOrder | None
) -> list[tuple[str, int]]:
    first, second, _ = values = list(map(int, tokens))
    if len(tokens[0]) == 4:
        order = "ymd"
    elif date_order is None and first != second and max(first, second) <= 12:
        raise ValueError(
            "either number could be the month; set --date-order (date_order) to dmy or mdy"
        )
    else:
        order = date_order or ("dmy" if first > 12 else "mdy")
    width = min(2, *map(len, tokens))
    symbols = {"y": "y", "m": "M" * width, "d": "d" * width}
    return [(symbols[letter], value) for letter, value in zip(order, values, strict=True)]


@functools.cache
def _build_name_table() -> dict[str, tuple[str, int]]:
    """Return the CLDR symbol and the number of each month and weekday, by lower-case name."""
    table = {"sept": ("MMM", 9)}
    for letter, get_names in (("M", dates.get_month_names), ("E", dates.get_day_names)):
        for symbol, names in (
            (letter * 3, get_names("abbreviated", locale=LOCALE)),
            (letter * 4, get_names("wide", locale=LOCALE)),
        ):
            table |= {name.lower(): (symbol, number) for number, name in names.items()}
    return table
