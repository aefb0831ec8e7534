"""The thresholds of the beam search's passes. Costs are in nats."""

from typing import NamedTuple


class BeamPass(NamedTuple):
    """A group is the phrases with one head EP, one width and one parity of empty words."""

    tag_beam_width: float  # Above the best lexical candidate for an EP.
    max_vacuous_cost: float  # Of a semantically empty word.
    max_slot_cost: float
    max_step_cost: float
    max_edge_cost: float  # Of a whole derivation, above one nat for each EP.
    group_beam_width: float
    max_group_size: int


PASSES = (
    BeamPass(1.0, 2.5, 3.2, 2.7, 3.5, 2.2, 3),
    BeamPass(1.8, 3.2, 3.8, 3.2, 4.2, 3.6, 7),
    BeamPass(2.6, 3.9, 4.3, 3.6, 4.9, 5.0, 11),
    BeamPass(3.4, 4.6, 4.9, 4.1, 5.6, 6.4, 15),
    BeamPass(4.2, 5.3, 5.4, 4.5, 6.3, 7.8, 19),
    BeamPass(5.0, 6.0, 6.0, 5.0, 7.0, 9.2, 23),
    BeamPass(5.8, 6.7, 6.5, 5.4, 7.7, 10.6, 27),
    BeamPass(6.6, 7.4, 7.1, 5.9, 8.4, 12.0, 31),
    BeamPass(7.4, 8.1, 7.6, 6.3, 9.1, 13.4, 35),
    BeamPass(8.2, 8.8, 8.2, 6.8, 9.8, 14.8, 39),
    BeamPass(8.2, 8.8, 8.2, 6.8, 13.0, 99, 999),
)
# From this pass on, every triggered word is a candidate, whether or not training saw it.
UNSEEN_WORD_PASS = 5
# From this pass on, duplicate phrases are used too if a derivation has failed verification.
DUPLICATES_PASS = 5
# For an input of this many EPs, each pass widens only within this distance of the gaps between the
# finished constituents. A negative distance is the whole input.
MIN_LONG_EP_COUNT = 20
WIDENING_DISTANCES = (-1, -1, 2, 2, 2, 2, 2, 2, 2, 2, -1)
# After a first result, the search goes no further than this pass for more.
ALTERNATIVES_PASS = 3
# The search gives up after this many unifications for each edge that the plain chart is expected to
# need, since that chart is then the cheaper way on. The bounds are for each EP.
STEPS_PER_CHART_EDGE = 2
MIN_STEPS_PER_EP, MAX_STEPS_PER_EP = 20, 200
