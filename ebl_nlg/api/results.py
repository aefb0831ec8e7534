"""The result of generation."""

from typing import TYPE_CHECKING, Literal

import attrs

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.ebl.application.phases import Route
from ebl_nlg.semantics.mrs import Mrs
lazy from ebl_nlg.api.drawing import render_result

# attrs evaluates field annotations, which would resolve a lazy import and load NumPy at start-up.
if TYPE_CHECKING:
    from ebl_nlg.ranking import Scored

type Status = Literal["ok", "none", "limit", "error"]

BYTES_PER_PREDICATION = 1000  # Charged to the memory limit for each EP of a result's MRS.


@attrs.frozen
class Refusal:
    """Why a controlled language excludes every string that the grammar has for an input.

    `culprits` names the rules, entries and words that are not licensed. `nearest` is a licensed
    sentence: for a simpler input if possible, or else the most similar one of training.
    """

    message: str
    culprits: tuple[str, ...]
    nearest: str | None

    def __str__(self) -> str:
        suffix = f'. Nearest licensed sentence: "{self.nearest}"' if self.nearest else ""
        return self.message + suffix


@attrs.frozen
class Result:
    """The strings for one input, best first, or the reason why there are none.

    `complete` is True if the grammar has no other strings. `reason` is set unless `status` is `ok`.
    `derivations` has one tree for each string. If they were requested, `meanings` has each string's
    MRS, `roots` the name of its root, and `trees` its labelled tree. `phases` has the milliseconds
    of each phase. With a ranker, `scores` has each string's score and features. `refusal` is
    set if the grammar has a string, but the controlled language has none. In `robust` mode,
    `relaxations` names each way in which the strings depart from the input or the grammar.
    """

    status: Status
    route: Route
    strings: list[str]
    complete: bool
    ms: float
    derivations: list[Derivation]
    phases: dict[str, float]
    reason: str | None = None
    notes: tuple[str, ...] = ()
    meanings: tuple[Mrs, ...] = ()
    scores: tuple[Scored, ...] = ()
    roots: tuple[str, ...] = ()
    trees: tuple[str, ...] = ()
    refusal: Refusal | None = None
    relaxations: tuple[str, ...] | None = None
    _detached_templates: list[list[str]] | None = attrs.field(default=None, repr=False)

    @property
    def templates(self) -> list[list[str]]:
        """For each string, the names of the templates in its derivation."""
        if self._detached_templates is not None:
            return self._detached_templates
        return [
            [node.template_name for node in derivation.nodes() if node.template_name]
            for derivation in self.derivations
        ]

    def drop_derivations(self) -> Result:
        """Return a copy that can be pickled: without `derivations`, but still with `templates`."""
        return attrs.evolve(self, derivations=[], detached_templates=self.templates)

    def _repr_html_(self) -> str:
        """Return HTML for Jupyter: the strings, and the trees of the first few."""
        summary = f"{self.status}, by the route {self.route}, in {self.ms:.2f} ms"
        heading = "; ".join(filter(None, (summary, self.reason, *self.notes)))
        return render_result(heading, self.strings, self.derivations)
