"""The order of the searches in `robust` mode, and their shares of the limits.

1. The stages of `auto`, for as long as they are quick.
2. A relaxed search: with the treebanks' roots, the blocked signs that they use, and generic words.
3. Its nearest miss, which lacks only properties or ICONS.
4. For a small input, the relaxed search without one property after another.
5. The relaxed search with other words for the EPs at which its fragments fail to join.
6. Fragments.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.ebl.application.cascade import Search
from ebl_nlg.ebl.application.phases import CHART, Route
from ebl_nlg.ebl.robust.attempt import MAX_SMALL_EP_COUNT, Attempt
from ebl_nlg.ebl.robust.departures import RelaxedRealisation
from ebl_nlg.ebl.robust.engine import RobustEngine
from ebl_nlg.ebl.robust.fragments import Fragment, find_boundary_eps
from ebl_nlg.ebl.robust.repairs import RelaxedInput, remove_invalid_properties
from ebl_nlg.generation.task import Realisation
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.variables import UnrealisableError

# Each is a fraction of the remaining time. The rest is for the later steps.
_AUTO_TIME_FRACTION = 0.4
_RELAXED_TIME_FRACTION = 0.7
# Where a relaxed beam search can follow, `auto` is quick if it needs no more memory than this.
_QUICK_MEGABYTES = 4
_MAX_PROPERTY_REMOVALS = 16
_TRUNCATION_NOTE = "a stricter search reached its share of the limits; higher ones may relax less"


class RobustSearch:
    """The search for `n` strings of `mrs`, with the interface of `Search`.

    Constructing it starts an input. `task` can verify and analyse the results.
    """

    def __init__(
        self, engine: RobustEngine, mrs: Mrs, limiter: ResourceLimiter, n: int | None
    ) -> None:
        self._engine, self._mrs, self._limiter, self._n = engine, mrs, limiter, n
        self._input = remove_invalid_properties(mrs, engine.plain.grammar)
        self.task = engine.relaxed.start_task(self._input.mrs, limiter, engine.cascade.model)
        self._auto_search: Search | None = None
        self._attempt: Attempt | None = None
        self._results: dict[str, RelaxedRealisation] = {}  # By the string after typography.
        self._is_auto_truncated = False

    @property
    def is_complete(self) -> bool:
        return self._auto_search is not None and self._auto_search.is_complete

    def __iter__(self) -> Iterator[Realisation]:
        yield from self._record_results(self._search_auto())
        if not self._results:
            self._auto_search = None
            yield from itertools.islice(self._record_results(self._search_relaxed()), self._n or 1)
            self._engine.cascade.timer.record_phase(CHART)

    def find_alternatives(self, max_count: int) -> Iterator[Realisation]:
        others = self._auto_search.find_alternatives(max_count) if self._auto_search else ()
        return self._record_results(RelaxedRealisation(other, ()) for other in others)

    def get_route(self, selected: Sequence[Realisation]) -> Route:
        if self._auto_search is None:
            return self._attempt.route if self._attempt and selected else "fragments"
        return self._auto_search.get_route([self._results[r.text].realisation for r in selected])

    def get_relaxations(self, selected: Sequence[Realisation]) -> tuple[str, ...]:
        """Return the departures of all the strings in `selected`."""
        return tuple(dict.fromkeys([*self._results[r.text].relaxations for r in selected]))

    def get_notes(self) -> tuple[str, ...]:
        if self._auto_search is not None:
            return self._auto_search.get_notes()
        is_truncated = self._is_auto_truncated or (
            self._attempt is not None and self._attempt.is_truncated
        )
        return (_TRUNCATION_NOTE,) if is_truncated else ()

    def describe_failure(self) -> str:
        return "no EP has a word" if self._mrs.predications else "the MRS has no predications"

    def _record_results(self, results: Iterable[RelaxedRealisation]) -> Iterator[Realisation]:
        for realisation, relaxations in results:
            engine = self._engine
            text = engine.model.build_string(realisation.derivation, engine.plain.surface)
            if text != realisation.text:
                relaxations += (f"typography: the grammar writes '{realisation.text}'",)
            if text not in self._results:
                self._results[text] = RelaxedRealisation(realisation, relaxations)
                yield realisation._replace(text=text)

    def _create_limiter(self, fraction: float, megabytes: float = math.inf) -> ResourceLimiter:
        timeout = fraction * max(self._limiter.get_remaining_time(), 1e-6)
        return ResourceLimiter(timeout, megabytes, self._limiter)

    def _search_auto(self) -> Iterator[RelaxedRealisation]:
        engine = self._engine
        megabytes = _QUICK_MEGABYTES if engine.beam and self._n else math.inf
        limiter = self._create_limiter(_AUTO_TIME_FRACTION, megabytes)
        try:
            task = engine.plain.create_task(self._mrs, limiter, engine.cascade.model, True)
        except UnrealisableError:
            return
        self._auto_search = engine.cascade.create_search(task, self._n)
        for realisation in self._auto_search:
            yield RelaxedRealisation(realisation, ())
        self._is_auto_truncated = limiter.limit is not None and megabytes == math.inf
        if self._is_auto_truncated and self._results:
            self._limiter.record_limit(f"in its share of the limits, {limiter.limit}")

    def _search_relaxed(self) -> Iterator[RelaxedRealisation]:
        attempt = self._repair_input()
        eps = [*attempt.task.semantics.mrs.predications, *attempt.input.removed_eps]
        remainder = None
        if attempt.input.removed_eps:
            remainder = next(attempt.search(), None)
        else:
            yield from attempt.search()
            if self._results:
                return
        fragments = attempt.select_fragments(remainder)
        if not attempt.input.removed_eps and (repaired := self._retry(attempt, fragments)):
            yield repaired
        elif joined := self._engine.joiner.join_fragments(fragments, eps, self._mrs):
            self._attempt, attempt.route = attempt, "fragments"
            details = remainder.relaxations if remainder else attempt.describe_fragments(fragments)
            yield RelaxedRealisation(joined.realisation, (*joined.relaxations, *details))

    def _start_attempt(self, relaxed_input: RelaxedInput) -> Attempt:
        limiter = self._create_limiter(_RELAXED_TIME_FRACTION)
        self._attempt = Attempt(self._engine, relaxed_input, limiter)
        return self._attempt

    def _repair_input(self) -> Attempt:
        """Return an attempt at a variant of the input in which a sign unifies with each EP."""
        attempt = self._start_attempt(self._input)
        uncoverable = attempt.find_uncoverable_eps()
        if not uncoverable:
            return attempt
        relaxed_input, unmatched = self._input, attempt.task.candidates.unmatched_eps
        for ep in (ep for ep in uncoverable if ep not in unmatched):
            for variant in relaxed_input.list_property_removals([ep]):
                if self._limiter.poll_clock():
                    break
                if ep not in self._start_attempt(variant).find_uncoverable_eps():
                    relaxed_input = variant
                    break
        attempt = self._start_attempt(relaxed_input)
        while uncoverable := attempt.add_generic_words():
            if not set(uncoverable) <= set(attempt.input.mrs.predications):
                break  # They are the output of fix-up rules.
            attempt = self._start_attempt(attempt.input.remove_eps(uncoverable))
        return attempt

    def _retry(self, failed: Attempt, fragments: list[Fragment]) -> RelaxedRealisation | None:
        """Try without a property, and then with generic words where `fragments` fail to join."""
        is_small = len(failed.input.mrs.predications) <= MAX_SMALL_EP_COUNT
        if is_small and (result := self._try_property_removals(failed, fragments)):
            return result
        if failed.is_truncated:
            return None
        attempt = self._start_attempt(failed.input)
        attempt.add_generic_words()
        has_new_words = attempt.add_alternative_words(find_boundary_eps(fragments))
        return next(attempt.search(), None) if has_new_words else None

    def _try_property_removals(
        self, failed: Attempt, fragments: list[Fragment]
    ) -> RelaxedRealisation | None:
        """Try without each property, starting at the EPs outside the largest of `fragments`."""
        inside = max((fragment.eps for fragment in fragments), key=len, default=[])
        eps = sorted(failed.task.semantics.mrs.predications, key=inside.__contains__)
        variants, attempt = failed.input.list_property_removals(eps), failed
        for variant in itertools.islice(variants, _MAX_PROPERTY_REMOVALS):
            if attempt.task.limiter.limit or self._limiter.poll_clock():
                break
            attempt = self._start_attempt(variant)
            attempt.add_generic_words()
            if result := next(attempt.search(), None):
                return result
        return None
