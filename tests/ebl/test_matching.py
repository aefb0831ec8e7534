import pytest

from ebl_nlg import EblError, Generator

SANDY = "Sandy gives a chair to Kim."


@pytest.fixture(scope="module")
def template_generator(english, train_on):
    return Generator(english, train_on(SANDY), mode="template")


@pytest.mark.parametrize(
    "sentence",
    [
        "Kim gives a table to Peter.",
        "Peter gives a table to Kim.",
        "Noam donates a book to Peter.",
        "Kim gives a chair to Kim.",
    ],
)
def test_template_generalises_to_same_lexical_types_in_any_ep_order(
    template_generator, parse_mrs, shuffle_eps, sentence
):
    for seed in range(12):
        result = template_generator.generate(shuffle_eps(parse_mrs(sentence), seed), n=None)
        assert (result.route, result.strings) == ("template", [sentence])


@pytest.mark.parametrize(
    "sentence",
    ["A man gives a book to Kim.", "Sandy gave a chair to Kim.", "Does Sandy give a chair to Kim?"],
)
def test_template_rejects_other_structure_or_properties(template_generator, parse_mrs, sentence):
    result = template_generator.generate(parse_mrs(sentence))
    assert (result.status, result.strings) == ("none", [])


def test_item_text_selects_the_learned_derivation(english, train_on, parse_mrs):
    generator = Generator(english, train_on("Sandy gives Kim a chair."), mode="template")
    result = generator.generate(parse_mrs("Kim gives a table to Peter."))
    assert result.strings == ["Kim gives Peter a table."]


@pytest.mark.parametrize("matching", ["exhaustive", "longest"])
def test_phrasal_templates_cover_unseen_structure(english, train_on, parse_mrs, matching):
    subgrammar = train_on(SANDY)
    generator = Generator(english, subgrammar, matching=matching)
    result = generator.generate(parse_mrs("A man gives a book to Kim."))
    assert (result.route, result.strings) == ("phrasal", ["A man gives a book to Kim."])
    phrases = {template.name for template in subgrammar.templates if template.kind == "phrase"}
    assert set(result.templates[0]) <= phrases
    assert result.templates[0]


@pytest.mark.parametrize("plural", ["children", "mice", "knives"])
@pytest.mark.parametrize("mode", ["template", "auto"])
def test_a_template_inflects_an_irregular_word(english, train_on, parse_mrs, plural, mode):
    generator = Generator(english, train_on("The chairs arrived."), mode=mode)
    sentence = f"The {plural} arrived."
    assert generator.generate(parse_mrs(sentence)).strings == [sentence]


def test_an_upper_bound_joins_lexical_types(english, train_on, parse_mrs):
    def generate_strings(**options):
        generator = Generator(english, train_on("Sandy likes Kim.", **options), mode="template")
        return generator.generate(parse_mrs("Sandy likes Berlin.")).strings

    assert generate_strings() == []
    assert generate_strings(upper_bounds=["name"]) == ["Sandy likes Berlin."]


def test_unknown_upper_bound_raises(train_on):
    with pytest.raises(EblError, match="the upper bound 'no-such-type' is not a type"):
        train_on(SANDY, upper_bounds=["no-such-type"])
