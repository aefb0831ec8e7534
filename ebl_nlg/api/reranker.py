"""Ordering the realisations of a search by a ranker's scores."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from time import perf_counter

import attrs

from ebl_nlg.api.search_scores import SearchScoreRecorder
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.ebl.application.cascade import Search
from ebl_nlg.ebl.application.phases import RANKING, PhaseTimer
from ebl_nlg.files import PathLike
from ebl_nlg.generation.task import Realisation
from ebl_nlg.ranking import Ranker, Scored
lazy from ebl_nlg.ebl.robust.search import RobustSearch

# A subgrammar gives the likely strings first. The unpruned chart's order is uninformative.
GUIDED_CANDIDATE_COUNT = 20
UNGUIDED_CANDIDATE_COUNT = 1000

# Scoring needs about 25 kB for each candidate of a batch, and cannot be interrupted by a limit.
_BATCH_SIZE = 256
_BYTES_PER_SCORE = 1500
# Near the deadline, batches shrink to what the remaining time allows at this rate, which is about
# a tenth of the usual one. The smallest is scored even after it, so that there is a result.
_CHARACTERS_PER_SECOND = 20_000
_MIN_BATCH_SIZE = 8


def load_ranker(path: PathLike) -> Ranker:
    """Open a file made by `ebl-nlg ranker train` or `Ranker.save`."""
    return Ranker.load(path)


@attrs.frozen
class Reranker:
    """Applies `ranker` to a search's strings. `is_guided` is True if a subgrammar orders them."""

    ranker: Ranker
    is_guided: bool
    timer: PhaseTimer

    def get_candidate_count(self, n: int | None) -> int | None:
        """Return the number of strings to search for, in order to choose `n` of them."""
        return n and max(n, GUIDED_CANDIDATE_COUNT if self.is_guided else UNGUIDED_CANDIDATE_COUNT)

    def collect_candidates(
        self, search: Search | RobustSearch, recorder: SearchScoreRecorder
    ) -> Iterator[Realisation]:
        yield from map(recorder.record, search)
        for realisation in search.find_alternatives(UNGUIDED_CANDIDATE_COUNT):
            yield recorder.record(realisation, is_first_stage=False)

    def rank_candidates(
        self,
        candidates: Iterable[Realisation],
        recorder: SearchScoreRecorder,
        context: Sequence[str],
        limiter: ResourceLimiter,
    ) -> list[tuple[Scored, Realisation]]:
        """Return `candidates` with their scores, best first; ties are in alphabetical order.

        Batches are scored while the search yields them, so that `limiter` limits both together.
        """
        ranked: list[tuple[Scored, Realisation]] = []
        for batch in _build_batches(candidates, limiter):
            start_time = perf_counter()
            by_text = {realisation.text: realisation for realisation in batch}
            batch_candidates = recorder.build_candidates(batch)
            if not ranked:
                context = self.ranker.select_context(batch_candidates, context)
            scores = self.ranker.rank_in_context(batch_candidates, context)
            ranked += [(scored, by_text[scored.text]) for scored in scores]
            self.timer.record_interruption(RANKING, perf_counter() - start_time)
        self.timer.milliseconds.setdefault(RANKING, 0.0)
        return sorted(ranked, key=lambda pair: (-pair[0].score, pair[0].text))

    def describe_truncation(self, candidate_count: int, n: int | None) -> tuple[str, ...]:
        """Return a note if the ranker saw only an arbitrary subset of the strings."""
        if self.is_guided or candidate_count != self.get_candidate_count(n):
            return ()
        return (f"the ranker saw only the first {candidate_count:,} strings; --all has no limit",)


def _build_batches(
    candidates: Iterable[Realisation], limiter: ResourceLimiter
) -> Iterator[Sequence[Realisation]]:
    """Yield batches that can be scored before the deadline. The rest of `candidates` is dropped."""
    is_first = True
    for batch in itertools.batched(candidates, _BATCH_SIZE, strict=False):
        max_length, pending = max(len(realisation.text) for realisation in batch), batch
        while pending:
            remaining_time = limiter.get_remaining_time()
            if remaining_time < 0 and not is_first:
                limiter.poll_clock()
                return
            affordable_count = _CHARACTERS_PER_SECOND * remaining_time / (max_length + 1)
            size = int(min(max(affordable_count, _MIN_BATCH_SIZE), _BATCH_SIZE))
            yield pending[:size]
            is_first, pending = False, pending[size:]
        if len(batch) == _BATCH_SIZE:  # Otherwise the search has ended, and nothing is lost.
            limiter.charge_memory(_BYTES_PER_SCORE * len(batch))
            limiter.poll_clock()
