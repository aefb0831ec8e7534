"""One search with the relaxed grammar, for one variant of the input."""

import itertools
from collections.abc import Iterator
from typing import cast

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.ebl.application.phases import Route
from ebl_nlg.ebl.robust.departures import DepartureChecker, RelaxedRealisation
from ebl_nlg.ebl.robust.engine import RobustEngine
from ebl_nlg.ebl.robust.fragments import Fragment, create_fragment, select_chart_fragments
from ebl_nlg.ebl.robust.repairs import RelaxedInput, find_uncoverable_eps
from ebl_nlg.generation.task import Realisation
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.mrs import Predication

MAX_SMALL_EP_COUNT = 12

_CHART_MEGABYTES = 8  # For a chart that follows a beam search.
# The fractions of the limits at which each step stops. The rest is for unpacking fragments.
_FILL_FRACTION, _UNPACK_FRACTION = 0.6, 0.8
_MAX_CHART_DERIVATIONS = 200


class Attempt:
    """`route` is that of the latest search."""

    def __init__(
        self, engine: RobustEngine, relaxed_input: RelaxedInput, limiter: ResourceLimiter
    ) -> None:
        self._engine, self.input, self._limiter = engine, relaxed_input, limiter
        self.task = engine.relaxed.create_task(relaxed_input.mrs, limiter, engine.cascade.model)
        self.route: Route = "chart"
        self._checker = DepartureChecker(engine.plain, engine.relaxed, engine.variants, self.task)

    @property
    def is_truncated(self) -> bool:
        return self._limiter.limit is not None

    def find_uncoverable_eps(self) -> list[Predication]:
        return find_uncoverable_eps(self.task)

    def add_generic_words(self) -> list[Predication]:
        """Add generic words for the uncoverable EPs, and return those that still have none."""
        eps = self.find_uncoverable_eps()
        for ep in eps:
            self.task.candidates.add_generics(ep, self._engine.relaxed.lexical.generics)
        return eps and self.find_uncoverable_eps()

    def add_alternative_words(self, eps: list[Predication]) -> bool:
        """Add generic words and variants of entries for `eps`. Return True if any is added."""
        candidates, generics = self.task.candidates, self._engine.relaxed.lexical.generics
        initial_count = len(candidates.generic_words)
        native_types = {(entry.type, entry.relations) for entry in candidates.entries}
        for ep_index, ep in enumerate(self.task.semantics.mrs.predications):
            if ep in eps and candidates.lookup.matched >> ep_index & 1:
                candidates.generic_words += [
                    (leaf, relations)
                    for leaf, relations in generics.instantiate(ep, self.task.semantics)
                    if (cast(Entry, leaf.sign).type, relations) not in native_types
                ]
        predicates = {ep.predicate for ep in eps}
        candidates.generic_words += [
            (Derivation(variant, (), (variant.words,), 0, variant.structure), variant.relations)
            for entry in candidates.entries
            if any(relation[0] in predicates for relation in entry.relations)
            for variant in self._engine.variants.get_variants(entry)
        ]
        return len(candidates.generic_words) > initial_count

    def search(self) -> Iterator[RelaxedRealisation]:
        """Yield the derivations that express the whole input, or else the nearest miss."""
        beam, checker = self._engine.beam, self._checker
        searches: dict[Route, Iterator[Realisation]] = {}
        if beam is not None:
            searches["learned"] = beam.search_relaxed(self.task, checker)
        searches["chart"] = self._search_chart()
        for route, realisations in searches.items():
            self.route, result = route, None
            for result in map(checker.describe_result, realisations):
                yield self._add_input_relaxations(result)
            if result is not None:
                return
            if near_miss := checker.get_near_miss():
                yield self._add_input_relaxations(near_miss)
                return

    def select_fragments(self, result: RelaxedRealisation | None) -> list[Fragment]:
        """Return `result` as one fragment, or else the best fragments of the failed search."""
        task, beam = self.task, self._engine.beam
        if result is not None:
            coverage = task.semantics.full_coverage
            return [create_fragment(task, coverage, result.realisation.derivation)]
        if beam is not None and (fragments := beam.select_fragments(task)):
            return fragments
        task.limiter.set_usage_threshold(1)
        return list(select_chart_fragments(task, task.forest)) if task.forest else []

    def describe_fragments(self, fragments: list[Fragment]) -> tuple[str, ...]:
        signs = [*self._checker.describe_signs(fragment.derivation) for fragment in fragments]
        return (*dict.fromkeys(signs), *self.input.relaxations)

    def _add_input_relaxations(self, result: RelaxedRealisation) -> RelaxedRealisation:
        return result._replace(relaxations=(*result.relaxations, *self.input.relaxations))

    def _search_chart(self) -> Iterator[Realisation]:
        task, beam = self.task, self._engine.beam
        if beam is not None and beam.has_searched(task):
            if len(task.semantics.mrs.predications) > MAX_SMALL_EP_COUNT:
                return
            task.limiter = task.limiter.create_child(_CHART_MEGABYTES)
        task.limiter.set_usage_threshold(_FILL_FRACTION)
        forest = task.build_forest()
        task.limiter.set_usage_threshold(_UNPACK_FRACTION)
        for realiser in (self._engine.plain, self._engine.relaxed):  # The generation roots first.
            derivations = forest.unpack_derivations(realiser.validator.roots)
            for derivation in itertools.islice(derivations, _MAX_CHART_DERIVATIONS):
                if realisation := self._checker.verify_variants([derivation]):
                    yield realisation
