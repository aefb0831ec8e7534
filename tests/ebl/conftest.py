import random

import pytest

import ebl_nlg
from ebl_nlg.errors import Location
from ebl_nlg.files import get_bundled_directory
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.mrs import Mrs


@pytest.fixture(scope="session")
def english():
    return ebl_nlg.load_grammar()


@pytest.fixture(scope="session")
def office_subgrammar(english):
    """The subgrammar of the bundled corpus."""
    return ebl_nlg.train(english, get_bundled_directory("corpora") / "corpus.mrs")


@pytest.fixture(scope="session")
def parse_mrs(english):
    parser = ebl_nlg.Parser(english)
    return lambda sentence: parser.parse(sentence).readings[0].mrs


@pytest.fixture(scope="session")
def train_on(english, parse_mrs):
    def train(*sentences, **options):
        items = [
            ebl_nlg.Item(item_id, Location("sentences", item_id), parse_mrs(sentence), sentence)
            for item_id, sentence in enumerate(sentences, 1)
        ]
        return ebl_nlg.train(english, items, **options)

    return train


@pytest.fixture(scope="session")
def shuffle_eps():
    def shuffle(mrs, seed):
        mrs = to_mrs(mrs)
        predications = random.Random(seed).sample(mrs.predications, len(mrs.predications))
        return Mrs(mrs.top, mrs.index, predications, mrs.variables, mrs.hcons, mrs.icons)

    return shuffle
