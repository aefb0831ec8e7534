import pytest

from ebl_nlg import Generator, train
from ebl_nlg.corpus import Item
from ebl_nlg.errors import Location
from tests.parsing_toys import IDIOM
from tests.toys import build_transitive_mrs


def build_cook_mrs(object_noun):
    return build_transitive_mrs("fox", object_noun).replace("_see_v_1", "_cook_v_i")


@pytest.mark.parametrize("mode", ["chart", "template"])
def test_generation_realises_incomplete_idiom_with_a_note(toy, mode):
    grammar = toy(**IDIOM)
    subgrammar = train(grammar, [Item(1, Location("x"), build_cook_mrs("goose"))])
    generator = Generator(grammar, subgrammar, mode=mode)
    complete, incomplete = (
        generator.generate(build_cook_mrs("goose")),
        generator.generate(build_cook_mrs("hen")),
    )
    assert (complete.strings, complete.notes) == (["Fox cooked goose"], ())
    assert incomplete.strings == ["Fox cooked hen"]
    assert incomplete.notes == ("no idiom of the grammar accounts for _cook_v_i",)
