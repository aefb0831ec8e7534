"""The results of parsing, and the output formats of a reading."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import attrs
lazy from delphin import dmrs
lazy from delphin.codecs import dmrsjson, mrsjson, simpledmrs
lazy from delphin.lnk import Lnk

from ebl_nlg.api.results import Status
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.udf import UdfWriter
from ebl_nlg.ebl.application.phases import Route
from ebl_nlg.errors import EblError
from ebl_nlg.parsing.spans import Span
from ebl_nlg.semantics import simplemrs
from ebl_nlg.semantics.mrs import Mrs
lazy from ebl_nlg.semantics.formats import to_delphin


@attrs.frozen
class Reading:
    """One analysis of a sentence. A higher `score` is better.

    `spans` has each predication's character span, if the grammar records them. `tree` is the
    labelled tree, if the parser has `labels`.
    """

    mrs: Mrs
    _derivation: Derivation | str  # The UDF text, after `drop_derivation`.
    root: str
    score: float
    spans: tuple[Span, ...] = ()
    tree: str | None = None
    _udf_writer: UdfWriter = attrs.field(factory=UdfWriter, eq=False, repr=False)

    @property
    def derivation(self) -> Derivation:
        if isinstance(self._derivation, str):
            raise EblError("a reading from Batch.parse has no derivation object; use udf()")
        return self._derivation

    def drop_derivation(self) -> Reading:
        """Return a copy that can be pickled: without `derivation`, but still with `udf()`."""
        return attrs.evolve(self, derivation=self.udf(), udf_writer=UdfWriter())

    def simplemrs(self) -> str:
        """Return the MRS in ACE's SimpleMRS layout, with `<-1:-1>` for an unknown span."""
        spans = self.spans or [None] * len(self.mrs.predications)
        return simplemrs.encode(self.mrs, [span or (-1, -1) for span in spans])

    def udf(self) -> str:
        """Return the derivation below its root, in the UDF of [incr tsdb()] profiles."""
        if isinstance(self._derivation, str):
            return self._derivation
        return f"({self.root} {self._udf_writer.format_parse(self._derivation)})"

    def to_delphin(self) -> Any:
        """Return the MRS as PyDelphin's `delphin.mrs.MRS`, with its spans."""
        mrs = to_delphin(self.mrs)
        for predication, span in zip(mrs.rels, self.spans, strict=False):
            if span is not None:
                predication.lnk = Lnk.charspan(*span)
        return mrs


@attrs.frozen
class ParseResult:
    """`readings` are best first. `complete` is True if the grammar has no others.

    `route` is `learned` if a subgrammar pruned the search, and otherwise `chart`. `uncovered` has
    the words without a lexical entry. `limit` and `error` describe the status of the same name.
    """

    status: Status
    readings: tuple[Reading, ...] = ()
    complete: bool = False
    route: Route = "chart"
    uncovered: tuple[str, ...] = ()
    limit: str | None = None
    error: str | None = None
    ms: float = 0.0

    @property
    def reason(self) -> str | None:
        """The reason why `status` is not `ok`, or None if it is."""
        if self.uncovered:
            return f"the lexicon does not cover {', '.join(map(repr, self.uncovered))}"
        if self.status == "none":
            hint = "`ebl-nlg explain --sentences` shows why"
            return f"every word is known, but there is no parse; {hint}"
        return self.error or self.limit

    def drop_derivations(self) -> ParseResult:
        """Return a copy that can be pickled. See `Reading.drop_derivation`."""
        return attrs.evolve(self, readings=tuple(map(Reading.drop_derivation, self.readings)))


def _build_mrs_json(reading: Reading) -> Any:
    return mrsjson.to_dict(reading.to_delphin())


def _build_dmrs(reading: Reading) -> Any:
    # DMRS has no string-valued role except CARG, so the others become properties of their node.
    mrs = reading.to_delphin()
    constants = [dict(predication.other_constants) for predication in reading.mrs.predications]
    for predication, roles in zip(mrs.rels, constants, strict=True):
        for role in roles:
            del predication.args[role]
    with warnings.catch_warnings(action="ignore"):
        graph = dmrs.from_mrs(mrs)
    for node, roles in zip(graph.nodes, constants, strict=True):
        node.properties = {**node.properties, **roles}
    return graph


def _format_simple_dmrs(reading: Reading) -> str:
    return str(simpledmrs.encode(_build_dmrs(reading)))


def _build_dmrs_json(reading: Reading) -> Any:
    return dmrsjson.to_dict(_build_dmrs(reading))


# Each function returns one line of text, or a JSON value.
FORMATS: Mapping[str, Callable[[Reading], Any]] = frozendict(
    {
        "simplemrs": Reading.simplemrs,
        "mrs-json": _build_mrs_json,
        "dmrs": _format_simple_dmrs,
        "dmrs-json": _build_dmrs_json,
        "derivation": Reading.udf,
        "tree": lambda reading: reading.tree,
    }
)
