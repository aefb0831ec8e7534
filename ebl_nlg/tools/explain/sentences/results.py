"""The result types of `SentenceExplainer`."""

from collections.abc import Iterator
from typing import Any, Literal

import attrs

from ebl_nlg.api.results import Status
from ebl_nlg.tools.explain.clashes import Clash
from ebl_nlg.tools.explain.constraint_index import DefinitionReference

type Stage = Literal[
    "input",
    "tokenising",
    "lexicon",
    "morphology",
    "filtering",
    "chart",
    "roots",
    "idioms",
    "semantics",
    "limit",
]


@attrs.frozen
class SentenceFinding:
    """One cause of failure. `sign` is the rule, entry or root concerned, if there is one.

    `confirmed` is True if the cause alone excludes every reading, or if the sentence has an
    analysis without it. The findings with one `alternative` number belong to one such analysis.
    """

    stage: Stage
    message: str
    sign: DefinitionReference | None = None
    clashes: tuple[Clash, ...] = ()
    confirmed: bool = False
    alternative: int = 0


@attrs.frozen
class Constituent:
    """A phrase from token position `start` up to `end`, and the rule or entry at its top."""

    text: str
    start: int
    end: int
    sign: DefinitionReference


@attrs.frozen
class DerivationNode:
    """A rule, entry or root `sign` over `text`. `predicates` are those that the sign adds."""

    sign: DefinitionReference
    text: str
    predicates: tuple[str, ...]
    daughters: tuple[DerivationNode, ...]

    def format_lines(self) -> Iterator[str]:
        yield " ".join((str(self.sign), f'"{self.text}"', *self.predicates))
        for daughter in self.daughters:
            yield from (f"  {line}" for line in daughter.format_lines())


@attrs.frozen
class Difference:
    """A discriminant, and the `readings` (numbered from 1) of which it holds."""

    description: str
    readings: tuple[int, ...]


@attrs.frozen
class SentenceExplanation:
    """The diagnosis of one sentence.

    Without a reading it has `findings`, most probable first, and the largest `constituents`.
    Otherwise it has the `derivations` of the best readings, and the `differences` among all
    `reading_count` that were compared.
    """

    status: Status
    findings: tuple[SentenceFinding, ...] = ()
    constituents: tuple[Constituent, ...] = ()
    reading_count: int = 0
    derivations: tuple[DerivationNode, ...] = ()
    differences: tuple[Difference, ...] = ()

    @property
    def reason(self) -> str | None:
        return self.findings[0].message if self.findings else None

    def format_lines(self) -> Iterator[str]:
        if self.reading_count:
            yield f"{self.reading_count} reading{'s' * (self.reading_count > 1)}"
        elif self.constituents:
            phrases = (f'"{phrase.text}" ({phrase.sign.name})' for phrase in self.constituents)
            yield f"no parse. The largest constituents are {', '.join(phrases)}"
        else:
            yield "no parse"
        alternative = 0
        for finding in self.findings:
            yield f"{'or ' * (finding.alternative > alternative)}{finding.stage}: {finding.message}"
            alternative = finding.alternative
            for clash in finding.clashes:
                yield from (f"  {line}" for line in clash.format_lines())
        for difference in self.differences:
            numbers = ", ".join(map(str, difference.readings))
            yield f"only in {numbers}: {difference.description}"
        for reading_number, derivation in enumerate(self.derivations, 1):
            yield f"reading {reading_number}:"
            yield from (f"  {line}" for line in derivation.format_lines())

    def __str__(self) -> str:
        return "\n".join(self.format_lines())

    def as_record(self) -> dict[str, Any]:
        return attrs.asdict(self)
