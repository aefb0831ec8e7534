import pytest

from ebl_nlg.semantics.vpm import EXTERNAL, INTERNAL, PropertyMapping, read_vpm

VPM = """
event <> e
individual <> i  ; A comment.
semarg <> u

N : NUM PERS
  singular <> sg 3
  plural <> pl *
  * >> ! !

T : TENSE
  past == past
  tense => open
  present <= pres
  present << *
  tense << [e]

A B : PAIR
  + ! <> left
  * + >> *
"""


@pytest.fixture
def mapping(toy):
    return PropertyMapping(read_vpm(VPM, "semi.vpm"), toy().context.interface)


def test_a_sort_maps_by_the_first_line_that_subsumes_it(mapping):
    assert [mapping.map_sort(sort, INTERNAL) for sort in ("event", "thing", "handle")] == [
        "e",
        "i",
        "u",
    ]
    assert [mapping.map_sort(sort, EXTERNAL) for sort in "exh"] == ["event", "individual", "semarg"]


@pytest.mark.parametrize(
    ("internal", "external"),
    [
        ({"N": "singular"}, {"NUM": "sg", "PERS": "3"}),
        ({"N": "number"}, {}),
        ({"T": "past"}, {"TENSE": "past"}),
        ({"T": "tense"}, {"TENSE": "open"}),
        ({"T": "present"}, {}),
        ({"A": "+"}, {"PAIR": "left"}),
        ({"A": "-", "B": "+"}, {"PAIR": "-"}),
        ({"UNMAPPED": "+"}, {}),
    ],
)
def test_internal_properties_map_to_external(mapping, internal, external):
    assert mapping.map_properties("x", internal, INTERNAL) == external


@pytest.mark.parametrize(
    ("sort", "external", "internal"),
    [
        ("x", {"NUM": "sg", "PERS": "3"}, {"N": "singular"}),
        ("x", {"NUM": "pl", "PERS": "1"}, {"N": "plural"}),
        ("x", {"NUM": "pl"}, {}),
        ("e", {"TENSE": "past"}, {"T": "past"}),
        ("e", {"TENSE": "open"}, {"T": "present"}),
        ("e", {}, {"T": "tense"}),
        ("x", {}, {}),
        ("x", {"PAIR": "left"}, {"A": "+"}),
    ],
)
def test_external_properties_map_to_internal(mapping, sort, external, internal):
    assert mapping.map_properties(sort, external, EXTERNAL) == internal


def test_the_values_of_a_property_can_be_listed(mapping):
    assert mapping.get_values("NUM") == ["sg", "pl"]
