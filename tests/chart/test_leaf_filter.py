import pytest

from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.chart.options import Shortcuts
from ebl_nlg.parsing.chart_parser import ChartParser

TAG_COUNT = 60  # More than the hosts from which the filter is used.


@pytest.mark.parametrize("uses_filter", [True, False])
def test_many_edges_with_one_cover_are_packed_by_subsumption(toy, uses_filter):
    """Each `boxed` type implies, unexpanded, the tag that a `general` entry states."""
    types = ["tag := *top*.", "box := *top* & [ TAG tag ].", "boxed-noun := noun & [ BOX box ]."]
    entries = []
    for index in range(TAG_COUNT):
        types += [f"tag{index} := tag.", f"boxed{index} := box & [ TAG tag{index} ]."]
        entries += [
            f'{name}{index} := boxed-noun & [ ORTH < "auk" >, KEY.PRED "_auk_n_1", {value} ].'
            for name, value in (
                ("general", f"BOX.TAG tag{index}"),
                ("specific", f"BOX boxed{index}"),
            )
        ]
    grammar = toy(types="\n".join(types), lexicon="\n".join(entries))
    parser = ChartParser(grammar, shortcuts=Shortcuts(quick_check=uses_filter))
    limiter = ResourceLimiter()
    sentence = parser.read_sentence("auk", limiter)
    words = parser.build_words(sentence, limiter)
    parser.fill_chart(
        sentence, [word for word in words if not word.derivation.daughters], limiter, None
    )
    assert (parser.chart.passive_count, parser.chart.packed_count) == (TAG_COUNT, TAG_COUNT)
