import datetime
from decimal import Decimal

import pytest

from ebl_nlg.rendering.nouns import inflect_noun
from ebl_nlg.rendering.slots import parse_pattern


def format_value(example, value, decimal_mark=None, date_order=None):
    [slot] = parse_pattern(f"It is {{x={example}}}.", decimal_mark, date_order).slots
    return slot.format_value(value)


@pytest.mark.parametrize(
    ("example", "value", "expected"),
    [
        ("3", 12345, "12345"),
        ("3", "3.0", "3"),
        ("3", "1 234,5", "1234.5"),
        ("3", "1.234.567", "1234567"),
        ("3", "1e3", "1000"),
        ("$5.00", "－１２．５", "-$12.50"),
        ("$5.00", "3.990E+01", "$39.90"),
        ("1,200", 12345, "12,345"),
        ("2.5", 0.1 + 0.2, "0.3"),
        ("2.5", "2.10", "2.10"),
        ("2.5", "0,125", "0.125"),
        ("2.5", -0.0, "0"),
        ("9.99", 5, "5.00"),
        ("9.99", Decimal("1.2345"), "1.2345"),
        ("5%", "12.5 %", "12.5%"),
        ("3rd", 112, "112th"),
        ("$5", 12, "$12"),
        ("$5", 12.5, "$12.50"),
        ("$5.00", "(1,234.5)", "-$1,234.50"),
        ("$5.00", 0.125, "$0.125"),
        ("$5.00", "7,50 €", "€7.50"),
        ("$5.00", "CHF 7", "CHF 7.00"),
        ("$5.00", {"amount": 1200, "currency": "jpy"}, "¥1,200"),
        ("£1200", 5000, "£5000"),
        ("5.00 EUR", 7, "7.00 EUR"),
        ("USD 5", "€7", "€7"),
        ("June 5, 2027", "2027-03-01T23:30:00-08:00", "March 1, 2027"),
        ("5th Jun 2027", datetime.date(2028, 2, 22), "22nd Feb 2028"),
        ("Monday, June 5", "1 Mar 2027", "Monday, March 1"),
        ("June 5", "29 February", "February 29"),
        ("2027-06-05", "31.1.2027", "2027-01-31"),
        ("25/12/2027", "1/31/2027 10:00", "31/01/2027"),
        ("Monday", "2027-03-02", "Tuesday"),
        ("April", "Bo", "Bo"),
        ("3:30 PM", "00:05:59", "12:05 AM"),
        ("3pm", datetime.time(12), "12pm"),
        ("3 p.m.", "2027-03-01T09:15:00Z", "9:15 a.m."),
        ("15:30", "9 pm", "21:00"),
        ("Kim", " A\r\nB ", "A B"),
    ],
)
def test_value_is_formatted_like_the_example(example, value, expected):
    assert format_value(example, value) == expected


@pytest.mark.parametrize(
    ("example", "value", "options", "expected"),
    [
        ("2.5", "1,234", {"decimal_mark": "."}, "1234"),
        ("2.5", "1,234", {"decimal_mark": ","}, "1.234"),
        ("$5", "$1.234", {"decimal_mark": ","}, "$1,234"),
        ("June 5", "01/02/2027", {"date_order": "dmy"}, "February 1"),
        ("June 5", "01/02/2027", {"date_order": "mdy"}, "January 2"),
    ],
)
def test_ambiguous_value_needs_an_option(example, value, options, expected):
    assert format_value(example, value, **options) == expected
    with pytest.raises(ValueError, match=next(iter(options))):
        format_value(example, value)


@pytest.mark.parametrize(
    ("example", "value", "message"),
    [
        ("3", float("nan"), "finite"),
        ("2.5", "1e99", "at most 24 digits"),
        ("3", "1,2,3", "expected a number"),
        ("$5", "XYZ 5", "'XYZ' is not a currency"),
        ("3rd", 1.5, "whole number"),
        ("June 5", "2027-02-30", "day"),
        ("June 5", "1/2/27", "four-digit year"),
        ("June 5, 2027", "March 1", "four-digit year"),
        ("June 5", 46000, "expected a date"),
        ("3 pm", "13 pm", "from 1 to 12"),
        ("3 pm", "15", "expected a time"),
    ],
)
def test_invalid_value_is_rejected(example, value, message):
    with pytest.raises(ValueError, match=message):
        format_value(example, value)


@pytest.mark.parametrize(
    ("singular", "plural"),
    [
        ("office chair", "office chairs"),
        ("cup of tea", "cups of tea"),
        ("cable (USB)", "cables (USB)"),
        ("knife, steel", "knives, steel"),
        ("T-shirt", "T-shirts"),
        ("café", "cafés"),
        ("bus", "buses"),
        ("sheep", "sheep"),
        ("TV", "TVs"),
        ("Lexus", "Lexus"),
        ("Mercedes", "Mercedes"),
        ("椅子", "椅子"),
    ],
)
def test_noun_has_the_same_forms_from_either_number(singular, plural):
    assert inflect_noun(singular)[:2] == inflect_noun(plural)[:2] == (singular, plural)
