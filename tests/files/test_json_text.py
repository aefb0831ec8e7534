import pytest

from ebl_nlg.files.json_text import MAX_JSON_DEPTH, JsonDepthError, decode_json


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_the_depth_limit_is_exact(opening, closing):
    assert decode_json(f"{opening * MAX_JSON_DEPTH}1{closing * MAX_JSON_DEPTH}")
    for depth in (MAX_JSON_DEPTH + 1, 1_000_000):
        with pytest.raises(JsonDepthError, match="limit is 500 levels"):
            decode_json(f"{opening * depth}1{closing * depth}")


def test_brackets_in_a_string_do_not_count():
    assert decode_json(f'"{"[" * 1000}"') == "[" * 1000
