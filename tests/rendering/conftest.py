import functools

import pytest

from ebl_nlg import SentencePattern, load_grammar


@pytest.fixture(scope="session", params=["bundled", "erg"])
def grammar(request):
    if request.param == "bundled":
        return load_grammar()
    return load_grammar(request.getfixturevalue("shared") / "erg" / "grammar")


@pytest.fixture(scope="session")
def compile_pattern(grammar):
    return functools.cache(functools.partial(SentencePattern, grammar))
