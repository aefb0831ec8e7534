import math
from types import SimpleNamespace

import pytest

from ebl_nlg.chart.options import ScoringModel
from ebl_nlg.chart.rescoring import WINDOW_SIZE, rescore


@pytest.mark.parametrize(("min_correction", "consumed_count"), [(-math.inf, WINDOW_SIZE), (0, 2)])
def test_lower_bound_on_corrections_saves_unpacking_and_keeps_the_order(
    min_correction, consumed_count
):
    def correct(derivation):
        return 0 if derivation.cost % 2 else 10

    model = ScoringModel(None, None, correct, min_correction=min_correction)
    derivations = [SimpleNamespace(cost=cost) for cost in range(100)]
    remaining = iter(derivations)
    assert next(rescore(remaining, model)) == (1, derivations[1])
    assert len(list(remaining)) == 100 - consumed_count
    expected = sorted(derivation.cost + correct(derivation) for derivation in derivations)
    assert [cost for cost, _ in rescore(derivations, model)] == expected
