import pytest

from ebl_nlg import Generator
from tests.toys import build_intransitive_mrs, build_mrs, build_noun_eps


@pytest.mark.parametrize(
    ("mrs", "reason"),
    [
        (build_intransitive_mrs("ehn"), "no entry has the predicate _ehn_n_1. Nearest: _hen_n_1"),
        (build_intransitive_mrs().replace("_hen_n_1", "_hen_n_of"), "Nearest: _hen_n_1"),
        (
            build_intransitive_mrs().replace("NUM", "NUMBER"),
            "x3 has NUMBER, which is none of the grammar's",
        ),
        (
            build_intransitive_mrs("hen", "sg", build_noun_eps("fox", variable=7)),
            "leaves out _fox_n_1",
        ),
        (build_mrs("_hen_n_1 LBL: h1 ARG0: x2").replace("e2", "x2"), "unifies with no root"),
    ],
)
def test_failed_result_has_specific_reason(toy, mrs, reason):
    assert reason in Generator(toy()).generate(mrs).reason
