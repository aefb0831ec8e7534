import pytest

import ebl_nlg


@pytest.fixture(scope="session")
def parser():
    return ebl_nlg.Parser(ebl_nlg.load_grammar())


@pytest.fixture(scope="session")
def generator(parser):
    return ebl_nlg.Generator(parser.grammar)


@pytest.fixture(scope="session")
def regenerate(parser, generator):
    """Return a function from a sentence to all the strings of its best reading."""

    def generate_from_best_reading(sentence):
        readings = parser.parse(sentence).readings
        return generator.generate(readings[0].mrs, None).strings if readings else ()

    return generate_from_best_reading
