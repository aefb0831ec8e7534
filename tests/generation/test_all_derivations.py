"""`all_derivations`, with which a string is returned once for each derivation, as in ACE."""

import itertools

import pytest

from ebl_nlg import EblError, Generator
from tests.toys import ADVERBS, build_intransitive_mrs

HOMONYM = 'other-hen := noun & [ ORTH < "hen" >, KEY.PRED "_hen_n_1" ].'


def test_each_derivation_of_a_string_is_a_result_with_its_own_analysis(toy):
    grammar = toy(
        lexicon='old := intransitive & [ ORTH < "slept" >, KEY.PRED "_sleep_v_1" ].\n' + HOMONYM
    )
    mrs = build_intransitive_mrs()
    assert Generator(grammar).generate(mrs, None).strings == ["Hen slept"]
    generator = Generator(grammar, all_derivations=True)
    result = generator.generate(mrs, None, meanings=True)
    assert (result.strings, result.complete) == (["Hen slept"] * 4, True)
    assert len(set(map(repr, result.derivations))) == 4
    for derivation, meaning in zip(result.derivations, result.meanings, strict=True):
        assert bool(meaning.variables[meaning.index]) == ("(slept)" in repr(derivation))
    assert generator.generate(mrs, 3).strings == ["Hen slept"] * 3


def test_each_order_of_two_equal_eps_is_a_derivation(toy):
    adverbs = [f"_a0_a_1 LBL: h1 ARG0: i{index} ARG1: e2" for index in (8, 9)]
    generator = Generator(toy(**ADVERBS), all_derivations=True)
    result = generator.generate(build_intransitive_mrs("hen", "sg", *adverbs), None)
    assert result.strings == ["Hen slept a0 a0"] * 2


def test_wider_forest_repeats_no_derivation(toy):
    suffixes, categories = "aabcde", ["c0", "c1", "c2", "n"]
    grammar = toy(
        types="c0 := category. c1 := category. c2 := category.",
        lexicon='owl := word & [ ORTH < "owl" >, CAT c0, KEY [ PRED "_owl_n_1", ARG0 thing ] ].',
        inflection="\n".join(
            f"{mother}-{index} := %suffix (* {suffix}) "
            f"unary & [ CAT {mother}, ARGS < [ CAT {daughter} ] > ]."
            for daughter, mother in itertools.pairwise(categories)
            for index, suffix in enumerate(suffixes)
        ),
    )
    generator = Generator(grammar, all_derivations=True)
    result = generator.generate(build_intransitive_mrs("owl"), None)
    assert generator.realiser.forest_builder.forest_serial > 1
    assert sorted(result.strings) == sorted(
        f"Owl{''.join(letters)} slept" for letters in itertools.product(suffixes, repeat=3)
    )


@pytest.mark.parametrize("settings", [{"mode": "robust"}, {"prefer_unambiguous": True}])
def test_settings_that_select_among_strings_are_rejected(toy, settings):
    with pytest.raises(EblError, match="all_derivations=True requires"):
        Generator(toy(), all_derivations=True, **settings)
