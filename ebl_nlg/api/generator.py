"""From an MRS to strings. `Generator._run_pipeline` is the path of one input."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from time import perf_counter
from typing import get_args

import attrs

from ebl_nlg.api.arguments import (
    Names,
    parse_names,
    validate_choice,
    validate_count,
    validate_limits,
)
from ebl_nlg.api.controls import SignControls
from ebl_nlg.api.results import Refusal, Result, Status
from ebl_nlg.chart.limits import DEFAULT_MEGABYTES, DEFAULT_TIMEOUT, ResourceLimiter
from ebl_nlg.chart.options import Shortcuts
from ebl_nlg.ebl.application.cascade import Mode, Search, SearchCascade
from ebl_nlg.ebl.application.phases import Matching
from ebl_nlg.errors import EblError, RegexTimeoutError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.restriction import RestrictedTask, SignFilter
from ebl_nlg.generation.task import GenerationTask, Realisation
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.variables import UnrealisableError
lazy from ebl_nlg.api.ambiguity import AmbiguitySorter
lazy from ebl_nlg.api.analyses import AnalysisCollector
lazy from ebl_nlg.api.refusals import RefusalFinder
lazy from ebl_nlg.api.reranker import Reranker
lazy from ebl_nlg.api.search_scores import SearchScoreRecorder
lazy from ebl_nlg.ebl.extraction.learner import Learner
lazy from ebl_nlg.ebl.robust.engine import RobustEngine
lazy from ebl_nlg.ebl.robust.search import RobustSearch
lazy from ebl_nlg.ebl.subgrammar import Subgrammar
lazy from ebl_nlg.parsing.trees import Labeller
lazy from ebl_nlg.ranking import Ranker, Scored

# With a ranker, this many strings of whole templates are checked before one is learned.
_MAX_KNOWN_STRINGS = 1000
_ROBUST_HINT = " (the mode 'robust' gives an approximate string)"


class Generator:
    """Generates with one grammar. Several threads may call it; the calls are serialised.

    `mode` selects the search stages: `template` uses whole templates alone, `strict` only what the
    subgrammar licenses, `auto` falls back to the plain chart, and `chart` ignores the subgrammar.
    `robust` is `auto` where that is quick, and otherwise relaxes the grammar or the input.
    `timeout` (seconds) and `megabytes` limit each input, from reading to ranking. `invent_words`
    lets any predicate that the lexicon lacks become a word. With `learn`, a first string that no
    whole template gives is added to `subgrammar`. A `ranker` chooses among the strings. With
    `labels`, each result has labelled `trees`. `subsumption_test=False` also accepts a string whose
    MRS the input does not subsume, and excludes a subgrammar. With `all_derivations`, the full
    chart gives a string once for each of its derivations, as ACE does, and `n` counts derivations.

    `ignore_signs` names entries and rules that no string may use. `closed_vocabulary` allows only
    the content words of training; `vocabulary` does so too, and adds its stems to them.
    `prefer_unambiguous` puts the strings with one reading first.
    """

    def __init__(
        self,
        grammar: Grammar,
        subgrammar: Subgrammar | None = None,
        *,
        mode: Mode = "auto",
        roots: Names = (),
        timeout: float = DEFAULT_TIMEOUT,
        megabytes: float = DEFAULT_MEGABYTES,
        invent_words: bool = False,
        matching: Matching = "exhaustive",
        learn: bool = False,
        shortcuts: Shortcuts | None = None,
        ranker: Ranker | None = None,
        labels: bool = False,
        subsumption_test: bool = True,
        all_derivations: bool = False,
        ignore_signs: Names = (),
        closed_vocabulary: bool = False,
        vocabulary: Iterable[str] | None = None,
        prefer_unambiguous: bool = False,
    ) -> None:
        validate_choice("mode", mode, get_args(Mode.__value__))
        validate_choice("matching", matching, get_args(Matching.__value__))
        validate_limits(timeout=timeout, megabytes=megabytes)
        if not subsumption_test and (subgrammar is not None or learn):
            raise EblError("subsumption_test=False requires subgrammar=None and learn=False")
        if prefer_unambiguous and learn:
            raise EblError("prefer_unambiguous=True requires learn=False")
        if all_derivations and (mode not in ("auto", "chart") or ranker or prefer_unambiguous):
            raise EblError(
                "all_derivations=True requires the mode 'auto' or 'chart', ranker=None and "
                "prefer_unambiguous=False"
            )
        if mode == "robust" and (learn or prefer_unambiguous or not subsumption_test):
            raise EblError(
                "the mode 'robust' excludes learn, prefer_unambiguous and subsumption_test=False"
            )
        self.grammar, self.mode, self.prefer_unambiguous = grammar, mode, prefer_unambiguous
        self.timeout, self.megabytes = timeout, megabytes
        self._subgrammar, self._subsumption_test = subgrammar, subsumption_test
        with grammar.lock:
            self.realiser = Realiser(
                grammar,
                parse_names(roots),
                shortcuts,
                invent_words,
                subsumption_test,
                all_derivations=all_derivations,
            )
            self._cascade = SearchCascade(self.realiser, subgrammar, mode, matching, learn)
            self._robust = RobustEngine(self.realiser, self._cascade) if mode == "robust" else None
            self._learner = Learner(self.realiser, subgrammar) if learn else None
            self._labeller = Labeller(grammar) if labels else None
            self._controls = SignControls(
                grammar, subgrammar, ignore_signs, closed_vocabulary, vocabulary
            )
            self._sorter = AmbiguitySorter(self.realiser) if prefer_unambiguous else None
        self._validate_filter(self._controls.default_filter)
        self._reranker = None
        if ranker is not None:
            self._reranker = Reranker(ranker, self._cascade.model is not None, self._cascade.timer)

    @property
    def subgrammar(self) -> Subgrammar | None:
        """The initial subgrammar, plus the templates that `learn` has added."""
        with self.grammar.lock:
            return self._learner.build_subgrammar() if self._learner else self._subgrammar

    @property
    def unused_templates(self) -> dict[str, str]:
        """The reason for each template, by name, that is invalid in the grammar."""
        return self._cascade.unused_templates

    @property
    def is_controlled(self) -> bool:
        """True if the mode or a setting excludes some of the grammar's strings."""
        return self.mode in ("strict", "template") or self._controls.default_filter is not None

    def generate(
        self,
        mrs: object,
        n: int | None = 1,
        *,
        meanings: bool = False,
        context: Sequence[str] = (),
        ignore_signs: Names = (),
        parent_limiter: ResourceLimiter | None = None,
    ) -> Result:
        """Return up to `n` strings, or all for None. An invalid MRS gives an `error` result.

        `mrs` is SimpleMRS or any other form that PyDelphin reads, or one of its objects.
        `context` holds the earlier turns, oldest first, for the ranker. If this call is part of a
        larger job, the limits of its `parent_limiter` apply as well as the generator's.
        `ignore_signs` adds to the generator's for this call; an unknown name raises `EblError`.
        """
        n = validate_count(n, "strings")
        with self.grammar.lock:
            start_time = perf_counter()
            limiter = ResourceLimiter(self.timeout, self.megabytes, parent_limiter)
            sign_filter = self._controls.get_filter(ignore_signs)
            self._validate_filter(sign_filter)
            try:
                if self._sorter is None:
                    return self._run_pipeline(
                        mrs, meanings, context, sign_filter, start_time, n, limiter
                    )
                run = partial(self._run_pipeline, mrs, meanings, context, sign_filter, start_time)
                result = self._sorter.generate_sorted(run, n, limiter, self.timeout)
                return attrs.evolve(result, ms=1000 * (perf_counter() - start_time))
            except UnrealisableError as error:
                return self.create_failure("none", str(error), 1000 * (perf_counter() - start_time))
            except EblError as error:
                status: Status = "limit" if isinstance(error, RegexTimeoutError) else "error"
                return self.create_failure(status, str(error), 1000 * (perf_counter() - start_time))

    def find_refusal(self, mrs: object, sentence: str, limiter: ResourceLimiter) -> Refusal | None:
        """Return why `generate` omits `sentence`, or None if the grammar lacks it for `mrs` too."""
        with self.grammar.lock:
            sign_filter = self._controls.default_filter
            return self._refusal_finder.find_refusal(to_mrs(mrs), sign_filter, limiter, sentence)

    def create_failure(self, status: Status, reason: str, ms: float = 0.0) -> Result:
        """Return the result for an input that was rejected before any search."""
        reason = self.add_mode_hint(reason) if status == "none" else reason
        route, relaxations = self._cascade.default_route, () if self._robust else None
        return Result(
            status, route, [], status == "none", ms, [], {}, reason, relaxations=relaxations
        )

    def add_mode_hint(self, reason: str) -> str:
        """Return `reason`, why an input has no string, with any mode that would give one."""
        return reason + _ROBUST_HINT if self.mode == "auto" and not self.is_controlled else reason

    @cached_property
    def _refusal_finder(self) -> RefusalFinder:
        return RefusalFinder(self.realiser, self._cascade, self._subgrammar, self.mode)

    def _validate_filter(self, sign_filter: SignFilter | None) -> None:
        if self._robust and sign_filter is not None:
            raise EblError("the mode 'robust' excludes ignore_signs and a closed vocabulary")

    def _start_search(
        self,
        mrs: object,
        limiter: ResourceLimiter,
        sign_filter: SignFilter | None,
        n: int | None,
        is_full: bool,
    ) -> tuple[GenerationTask, Search | RobustSearch]:
        if self._robust:
            search = RobustSearch(self._robust, to_mrs(mrs), limiter, n)
            return search.task, search
        model = self._cascade.model
        task = self.realiser.start_task(to_mrs(mrs), limiter, model, self._subsumption_test)
        if sign_filter is not None:
            task = RestrictedTask.create(task, sign_filter)
        return task, self._cascade.create_search(task, n, is_full)

    def _run_pipeline(
        self,
        mrs: object,
        meanings: bool,
        context: Sequence[str],
        sign_filter: SignFilter | None,
        start_time: float,
        n: int | None,
        limiter: ResourceLimiter,
        is_full: bool = False,
    ) -> Result:
        cascade, reranker = self._cascade, self._reranker

        # Read the input.
        max_count = reranker.get_candidate_count(n) if reranker else n
        task, search = self._start_search(mrs, limiter, sign_filter, max_count, is_full)
        cascade.timer.start()

        # Look up, search by stages, verify and inflect: lazily, for one string after another.
        candidates: Iterable[Realisation] = search
        if reranker:
            recorder = SearchScoreRecorder(task)
            candidates = reranker.collect_candidates(search, recorder)
        analyses = None
        if meanings or self._labeller:
            analyses = AnalysisCollector(self.realiser, task, meanings, self._labeller)
            candidates = analyses.record_analyses(candidates)

        # Rank.
        scores: tuple[Scored, ...] = ()
        notes: tuple[str, ...] = ()
        if reranker is None:
            selected, is_complete = list(candidates), search.is_complete
        else:
            ranked = reranker.rank_candidates(candidates, recorder, context, limiter)
            scores = tuple(scored for scored, _ in ranked[:n])
            selected = [realisation for _, realisation in ranked[:n]]
            is_complete = search.is_complete and len(selected) == len(ranked) and not limiter.limit
            notes = reranker.describe_truncation(len(ranked), n)

        # Learn and report.
        route = search.get_route(selected)
        if selected and self._learner and route != "template":
            self._learn_realisation(task, selected[0], self._learner)
        status: Status
        refusal = None
        if limiter.limit:
            status, reason = "limit", limiter.limit
        elif selected:
            status, reason = "ok", None
            idiom_notes = task.describe_incomplete_idioms(selected[0].derivation)
            notes = (*search.get_notes(), *idiom_notes, *notes)
        else:
            status, reason = "none", search.describe_failure()
            if sign_filter or self.is_controlled:
                refusal = self._refusal_finder.find_refusal(to_mrs(mrs), sign_filter, limiter)
                reason = str(refusal or reason)
            else:
                reason = self.add_mode_hint(reason)
        result = Result(
            status,
            route,
            [realisation.text for realisation in selected],
            is_complete,
            1000 * (perf_counter() - start_time),
            [realisation.derivation for realisation in selected],
            cascade.timer.milliseconds,
            reason,
            notes,
            scores=scores,
            refusal=refusal,
            relaxations=search.get_relaxations(selected),
        )
        return analyses.add_to_result(result) if analyses else result

    def _learn_realisation(self, task: GenerationTask, best: Realisation, learner: Learner) -> None:
        """Add the templates of `best`, unless the subgrammar has a whole template for the input.

        A ranker's choice is learned if no whole template gives that particular string.
        """
        subtask = task.create_subtask(task.limiter.create_child())
        max_count = _MAX_KNOWN_STRINGS if self._reranker else 1
        known = self._cascade.find_template_strings(subtask, max_count)
        is_known = best.text in known if self._reranker else bool(known)
        if not is_known and not subtask.limiter.is_exhausted:
            task.build_all_structures(best.derivation)
            self._cascade.add_templates(learner.learn(best.derivation, "generated"))
