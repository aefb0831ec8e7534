import pytest

from ebl_nlg.generation import surface
from ebl_nlg.generation.surface import PostGenerationMapper
from ebl_nlg.grammar.grammar import load_grammar


def parse_orthography(text):
    return tuple(tuple(entry.split()) for entry in text.split("|"))


@pytest.fixture(scope="module")
def erg(shared):
    return load_grammar(shared / "erg" / "grammar")


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("(éa|'s|x", "(Éa's x"),
        ("ßa|'a", "ßa'a"),
        ("ƛa|'|b|'", "ƛa ' b '"),
        ("(|a_b|-", "( A b -"),
        ("a|-|b", "A -b"),
        ("1p|’s|n't", "1p ’s n't"),
        ("ad hoc||x", "Ad hoc x"),
        ("", ""),
    ],
)
def test_default_mapping_capitalises_and_joins_hyphens_and_clitics(toy, words, text):
    assert PostGenerationMapper(toy()).build_string(parse_orthography(words)) == text


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("ad hoc plans|'s|well-|known|a_b", "Ad hoc plans's well-known a_b"),
        ("“the|dog|'d|'ve", "“the dog'd've"),
        ("", ""),
    ],
)
def test_post_generation_rules_replace_default_mapping(erg, words, text):
    assert PostGenerationMapper(erg).build_string(parse_orthography(words)) == text


def test_cached_tokens_stay_valid_after_temporary_strings_are_released(erg):
    mapper = PostGenerationMapper(erg)
    assert mapper.build_string(parse_orthography("zork|quux")) == "Zork quux"
    erg.context.signature.release_temporary_strings()
    assert mapper.build_string(parse_orthography("blip|blop|quux|'s")) == "Blip blop quux's"


def test_token_cache_is_bounded(erg, monkeypatch):
    monkeypatch.setattr(surface, "_MAX_CACHE_SIZE", 10)
    mapper = PostGenerationMapper(erg)
    assert [mapper.build_string(((f"w{index}",),)) for index in range(30)] == [
        f"W{index}" for index in range(30)
    ]
    assert len(mapper._tokens) <= 10
