import pytest

from ebl_nlg.text.letters import fold_case, to_upper_case


@pytest.mark.parametrize(
    ("text", "expected"),
    [("İşçi", "işçi"), ("I\u0307", "i"), ("ΟΔΟΣ", "οδοσ"), ("Straße", "straße"), ("N\u0303", "ñ")],
)
def test_fold_case_maps_each_composed_character(text, expected):
    assert fold_case(text) == expected


def test_to_upper_case_keeps_letters_without_an_established_capital():
    assert to_upper_case("éßƛɤᾳ") == "Éßƛɤᾼ"
