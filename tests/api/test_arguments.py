import pytest

from ebl_nlg import Browser, EblError, Generator, Item, Parser, Trainer, train
from ebl_nlg.errors import Location
from tests.parsing_toys import AMBIGUOUS
from tests.toys import ADVERBS, build_adverb_mrs, build_intransitive_mrs


def test_trainer_accepts_several_names_in_one_string(toy):
    trainer = Trainer(toy(), roots="root", upper_bounds="noun, verb", chunk_filters="none")
    assert trainer.add(Item(1, Location("in.mrs", 1), build_intransitive_mrs())) is None
    assert trainer.subgrammar().upper_bounds == ("noun", "verb")


@pytest.mark.parametrize("api_class", [Generator, Parser, Trainer, Browser])
@pytest.mark.parametrize("timeout", [0, float("nan")])
def test_zero_or_nan_timeout_raises(toy, api_class, timeout):
    with pytest.raises(EblError, match="above 0"):
        api_class(toy(), timeout=timeout)


def test_generate_returns_all_strings_when_n_exceeds_int32(toy):
    result = Generator(toy(**ADVERBS)).generate(build_adverb_mrs(3), 10**20)
    assert (len(result.strings), result.complete) == (6, True)


def test_template_stage_accepts_n_above_int32(toy):
    grammar, mrs = toy(), build_intransitive_mrs()
    generator = Generator(grammar, train(grammar, [Item(1, Location("in.mrs", 1), mrs)]))
    result = generator.generate(mrs, 10**20)
    assert (result.route, result.strings) == ("template", ["Hen slept"])


def test_parse_returns_all_readings_when_n_exceeds_int32(toy):
    result = Parser(toy(**AMBIGUOUS)).parse("Kim near hen near fox slept", 10**20)
    assert (len(result.readings), result.complete) == (2, True)
