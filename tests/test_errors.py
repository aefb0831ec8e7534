import pickle

import pytest

from ebl_nlg.errors import EblError, GrammarError, InputError, Location, StoredFileError


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        (Location("a.tdl", 3, 7), "a.tdl:3:7: wrong"),
        (Location("a.tdl", 3), "a.tdl:3: wrong"),
        (Location("a.tdl"), "a.tdl: wrong"),
        (Location("", 3, 7), "line 3, column 7: wrong"),
        (None, "wrong"),
    ],
)
def test_message_includes_the_known_fields_of_the_location(location, expected):
    assert str(EblError("wrong", location)) == expected


@pytest.mark.parametrize("error_class", [GrammarError, InputError, StoredFileError])
def test_error_round_trips_through_pickle(error_class):
    copy = pickle.loads(pickle.dumps(error_class("wrong", Location("a.tdl", 3))))
    assert (type(copy), copy.message, copy.location.line) == (error_class, "wrong", 3)
