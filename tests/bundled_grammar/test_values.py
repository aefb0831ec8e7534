"""Names, numbers, prices, dates and times: each is one EP with its value as the CARG."""

import pytest

VALUES = [
    ("Kim called {}.", "named", ["Zanele", "Élodie van Dijk", "Smith & Sons", "李明", "O'Brien"]),
    ("{} called Kim.", "named", ["Zanele", "Elena Petrova", "AT&T", "eBay", "Mark", "New York"]),
    ("Kim bought the {}.", "named_common", ["Kindle", "Grand Hotel"]),
    ("Kim bought {} chairs.", "card_digits", ["0", "3", "204", "2,500", "1.5", "2 million"]),
    ("It costs {}.", "money", ["$1,049.99", "€5", "EUR 20"]),
    ("The rate is {}.", "percentage", ["15%", "4.5%"]),
    ("Kim left on {}.", "date", ["June 1, 2026", "Tuesday, March 4", "14 August", "2026-06-01"]),
    ("Kim left in {}.", "month_year", ["June 2026"]),
    ("Kim left in {}.", "yofc", ["1999", "2026"]),
    ("Kim left on the {}.", "dofm_digits", ["21st"]),
    ("Kim works on the {} floor.", "ord_digits", ["23rd"]),
    ("Kim left at {} today.", "clock_time", ["3", "10:15", "3:30 pm", "9 a.m.", "3 o'clock"]),
    ("Invoice {} is overdue.", "identifier", ["4821", "7"]),
]


@pytest.mark.parametrize(
    ("pattern", "predicate", "value"),
    [(pattern, predicate, value) for pattern, predicate, values in VALUES for value in values],
)
def test_value_is_one_constant_and_regenerates(pattern, predicate, value, parser, regenerate):
    sentence = pattern.format(value)
    predications = parser.parse(sentence).readings[0].mrs.predications
    assert (predicate, value) in [(ep.predicate, ep.constant) for ep in predications]
    assert sentence in regenerate(sentence)


@pytest.mark.parametrize(
    ("sentence", "old", "new", "expected"),
    [
        ("Kim paid a $5 fee.", "$5", "$8", "Kim paid an $8 fee."),
        ("Kim bought three chairs.", "3", "4821", "Kim bought 4821 chairs."),
        ("Kim booked the third room.", "3", "22", "Kim booked the 22nd room."),
        ("Kim called Sandy.", "Sandy", "Acme Inc.", "Kim called Acme Inc."),
        ("Kim called Sandy.", "Sandy", "'t Hooft", "Kim called 't Hooft."),
    ],
)
def test_replaced_constant_gives_one_string(sentence, old, new, expected, parser, generator):
    mrs = parser.parse(sentence).readings[0].simplemrs().replace(f'"{old}"', f'"{new}"')
    assert list(generator.generate(mrs, None).strings) == [expected]


@pytest.mark.parametrize(
    "sentence",
    ["Call Maria.", "Zanele requested access.", "Leo and I left.", "Kim works in New York."],
)
def test_generic_entries_add_no_reading_where_the_words_are_clear(sentence, parser):
    assert len(parser.parse(sentence, None).readings) == 1
