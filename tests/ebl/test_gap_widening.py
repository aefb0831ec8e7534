"""Later passes of the beam search build only near the gaps between finished constituents."""

import pytest

from ebl_nlg import Generator
from ebl_nlg.ebl.beam import passes
from ebl_nlg.semantics.mrs import Mrs

FINISHED_CLAUSE = "The old manager that sent the new client the old report gave Kim a chair"


@pytest.fixture
def generate(english, office_subgrammar, monkeypatch):
    """Return the result and the edge count, with one `distance` in every pass but the first."""

    def generate_with_distance(mrs, distance):
        monkeypatch.setattr(passes, "MIN_LONG_EP_COUNT", 1)
        monkeypatch.setattr(passes, "WIDENING_DISTANCES", (-1, *[distance] * len(passes.PASSES)))
        monkeypatch.setattr(passes, "MIN_STEPS_PER_EP", 10_000)
        monkeypatch.setattr(passes, "MAX_STEPS_PER_EP", 10_000)
        generator = Generator(english, office_subgrammar, matching="none")
        result = generator.generate(mrs)
        return result, generator.realiser.chart_counters.passive_count

    return generate_with_distance


def test_finished_clause_is_not_rebuilt_while_another_fails(generate, parse_mrs):
    mrs = parse_mrs(f"{FINISHED_CLAUSE}, and Tom slept.")
    [verb] = [ep for ep in mrs.predications if "sleep" in ep.predicate]
    mrs = Mrs(mrs.top, mrs.index, [*mrs.predications, verb], mrs.variables, mrs.hcons, mrs.icons)
    (near, near_count), (anywhere, anywhere_count) = generate(mrs, 1), generate(mrs, -1)
    assert near.strings == anywhere.strings == []
    assert near_count < anywhere_count


def test_gap_is_closed_only_if_widening_reaches_it(generate, parse_mrs):
    mrs = parse_mrs(f"{FINISHED_CLAUSE}, and Tom wants to try to sleep.")
    assert generate(mrs, 0)[0].route == "chart"
    assert generate(mrs, 2)[0].route == "learned"
