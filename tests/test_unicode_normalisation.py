"""Predicates and constants match in NFC, whichever form the grammar and the input use."""

import unicodedata

import pytest

from ebl_nlg import Generator, Item, train
from ebl_nlg.errors import Location
from ebl_nlg.semantics.formats import to_delphin
from ebl_nlg.semantics.simplemrs import decode
from tests.toys import build_intransitive_mrs, build_mrs

LEXICON = """rhea := noun & [ ORTH < "ñandú" >, KEY.PRED "_ñandú_n_1" ].
    zoe := name & [ ORTH < "Zoë" >, KEY.CARG "Zoë" ]."""
NAME_MRS = build_mrs('named LBL: h4 CARG: "Zoë" ARG0: x3', "_sleep_v_1 LBL: h1 ARG0: e2 ARG1: x3")


@pytest.mark.parametrize("input_form", ["NFC", "NFD"])
@pytest.mark.parametrize("grammar_form", ["NFC", "NFD"])
def test_generation_matches_equivalent_predicates_and_constants(toy, grammar_form, input_form):
    grammar = toy(lexicon=unicodedata.normalize(grammar_form, LEXICON))
    for text, expected in (build_intransitive_mrs("ñandú"), "Ñandú slept"), (NAME_MRS, "Zoë slept"):
        mrs = unicodedata.normalize(input_form, text)
        subgrammar = train(grammar, [Item(1, Location("test"), text)])
        results = [
            Generator(grammar).generate(mrs),
            Generator(grammar).generate(to_delphin(decode(mrs))),
            Generator(grammar, subgrammar, mode="template").generate(mrs),
        ]
        assert [result.strings for result in results] == [
            [unicodedata.normalize(grammar_form, expected)]
        ] * 3
