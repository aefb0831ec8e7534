"""The result types of a diagnosis."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import attrs

from ebl_nlg.api.results import Status
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.grammar.grammar import Instance
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.tools.explain.edits import Edit
lazy from ebl_nlg.tools.explain.clashes import Clash

type Stage = Literal[
    "input", "lookup", "triggers", "chart", "roots", "comparison", "limit", "parsing", "licence"
]


class FailureSite(NamedTuple):
    """A rule or root `host` and `daughters` that fail to unify at `feature` ("" for the top)."""

    host: Rule | Instance
    daughters: tuple[Derivation | None, ...]
    feature: str


@attrs.frozen
class Finding:
    """One cause of failure. `culprits` names the predicates, roles, variables or signs involved.

    `confirmed` is True if this cause alone excludes every string, or if correcting it produced a
    string. `edits` lists candidate corrections, most probable first. `clashes` traces the
    unification failure at `site` to its TDL definitions.
    """

    stage: Stage
    message: str
    culprits: tuple[str, ...] = ()
    edits: Sequence[Edit] = attrs.field(default=(), repr=False, eq=False)
    confirmed: bool = False
    clashes: tuple[Clash, ...] = ()
    site: FailureSite | None = attrs.field(default=None, repr=False, eq=False)

    def as_confirmed(self) -> Finding:
        return attrs.evolve(self, confirmed=True)


@attrs.frozen
class Fix:
    """The `edits` to the input, the resulting SimpleMRS `mrs`, and a `text` that it generates."""

    edits: tuple[str, ...]
    mrs: str
    text: str


@attrs.frozen
class NearMiss:
    """A string, with the parts of the input that it does not realise in `unsaid`.

    If `unsaid` is empty, a root, a block list or a missing trigger rule excludes the string.
    """

    text: str
    unsaid: tuple[str, ...]

    def __str__(self) -> str:
        return f'"{self.text}" does not realise: {"; ".join(self.unsaid) or "nothing"}'


@attrs.frozen
class Explanation:
    """The diagnosis of one input.

    `findings` is ordered most probable first, and is empty if `status` is `ok`. `text` is a string
    that the unedited input generates.
    """

    status: Status
    findings: tuple[Finding, ...] = ()
    fix: Fix | None = None
    near_misses: tuple[NearMiss, ...] = ()
    text: str | None = None

    @property
    def reason(self) -> str | None:
        return self.findings[0].message if self.findings else None

    def lines(self) -> Iterator[str]:
        """Yield the text of each finding with the origins of its values, then of the fix."""
        if not self.findings:
            yield f'generates "{self.text}"'
        for finding in self.findings:
            yield f"{finding.stage}: {finding.message}"
            for clash in finding.clashes:
                yield from (f"  {line}" for line in clash.format_origins())
        if self.fix is not None:
            yield f'fix: {"; ".join(self.fix.edits)}. That generates "{self.fix.text}"'

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def as_record(self) -> dict[str, Any]:
        return attrs.asdict(self, filter=lambda field, _: field.repr is not False)
