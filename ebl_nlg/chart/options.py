"""The options of a chart search: optimisations, scoring and pruning."""

import math
from collections.abc import Callable

import attrs

from ebl_nlg.chart.costs import CostTable
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.grammar.signs import Entry


@attrs.frozen
class Shortcuts:
    """The chart's optimisations. None changes a result; each can be disabled to verify that."""

    packing: bool = True
    restrictor: bool = True
    rule_filter: bool = True
    quick_check: bool = True
    indexing: bool = True
    accessibility: bool = True
    lookahead: bool = True  # Discard edges that the roots or the input's properties would reject.

    @classmethod
    def none(cls) -> Shortcuts:
        """Return the options with every optimisation disabled."""
        return cls(*[False] * len(attrs.fields(cls)))


@attrs.frozen
class ScoringModel:
    """Ranks derivations by the summed cost of their local trees and entries, lowest first.

    The top node adds a local tree whose rule is `costs.ROOT_LABEL`. `correction` returns the cost
    of non-local features, and is applied to the best few derivations (`chart.rescoring`). It is at
    least `min_correction`. `width_costs` has a further cost for a rule and the cover size of its
    first daughter. `list_corrections` divides `correction` among the subtrees, in pre-order.
    """

    costs: CostTable
    entry_cost: Callable[[Entry], float]
    correction: Callable[[Derivation], float] | None = None
    width_costs: CostTable | None = None
    min_correction: float = -math.inf
    list_corrections: Callable[[Derivation], list[float]] | None = None


def _select_all_entries(entries: list[Entry]) -> list[Entry]:
    return entries


@attrs.frozen(eq=False)
class PruningPolicy:
    """Prunes a search, which can lose results.

    A local tree is pruned if its cost in `pruning_costs` exceeds `max_local_cost`. An edge is
    pruned if its cost in `costs` exceeds the best with the same cover and key by more than `beam`.
    `select_entries` is called with the entries that match the input's EPs, and then with the
    semantically vacuous entries that a trigger rule might license.
    """

    pruning_costs: CostTable
    max_local_cost: float
    costs: CostTable | None = None
    beam: float = math.inf
    select_entries: Callable[[list[Entry]], list[Entry]] = _select_all_entries
