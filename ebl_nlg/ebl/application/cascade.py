"""The order of the search stages for each mode. No other module decides it.

mode       n strings                                        all strings
template   whole templates                                  whole templates
strict     whole templates, licensed beam, licensed chart   whole templates, licensed chart
auto       whole templates, beam, chart                     chart
chart      chart                                            chart
robust     those of auto, and then the relaxed searches that `ebl.robust.search` orders

For n strings, a stage runs only if the stages before it gave none. For all strings, each one runs.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from ebl_nlg.ebl.application.phases import Matching, PhaseTimer, Route
from ebl_nlg.ebl.application.stage import ChartStage, DerivationStage, Stage
from ebl_nlg.errors import EblError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.task import GenerationTask, Realisation
lazy from ebl_nlg.ebl.application.subgrammar_stages import SubgrammarStages
lazy from ebl_nlg.ebl.licensing.licence import Licence
lazy from ebl_nlg.ebl.subgrammar import Subgrammar
lazy from ebl_nlg.ebl.templates import Template

type Mode = Literal["auto", "strict", "template", "chart", "robust"]

_CYCLE_NOTE = "the grammar can repeat a word without EPs indefinitely; such strings are omitted"
# A plain chart of this many words times rules costs about as much as ranking does.
_MAX_SMALL_CHART_SIZE = 800
_SMALL_CHART_MEGABYTES = 8


class SearchCascade:
    """The stages of one `mode`. With `learns`, templates can be added in every mode.

    `model` orders the derivations, or is None if the mode does not use a subgrammar.
    `default_route` is reported for an input that reaches no stage.
    """

    def __init__(
        self,
        realiser: Realiser,
        subgrammar: Subgrammar | None,
        mode: Mode = "auto",
        matching: Matching = "exhaustive",
        learns: bool = False,
    ) -> None:
        if subgrammar is None and mode in ("strict", "template"):
            raise EblError(f"the mode '{mode}' needs a subgrammar")
        self.timer = PhaseTimer()
        self._subgrammar_stages: SubgrammarStages | None = None
        if learns or (subgrammar is not None and mode != "chart"):
            self._subgrammar_stages = SubgrammarStages(
                realiser, subgrammar or Subgrammar(), matching, self.timer
            )
        factory = None if mode == "chart" else self._subgrammar_stages
        self.model = factory.model if factory else None
        chart = DerivationStage() if realiser.all_derivations else ChartStage()
        self._stages_for_n, self._stages_for_all = _plan_stages(mode, factory, chart)
        self.default_route = self._stages_for_n[-1].route

    @property
    def subgrammar_stages(self) -> SubgrammarStages | None:
        return self._subgrammar_stages

    @property
    def unused_templates(self) -> dict[str, str]:
        """The reason for each template, by name, that is invalid in the grammar."""
        return self._subgrammar_stages.unused_templates if self._subgrammar_stages else {}

    @property
    def licence(self) -> Licence | None:
        """What strict mode allows, or None without a subgrammar."""
        return self._subgrammar_stages.licence if self._subgrammar_stages else None

    def create_search(self, task: GenerationTask, n: int | None, is_full: bool = False) -> Search:
        """Return the search for `n` strings, or for all strings if `n` is None.

        With `is_full`, it is the search for all strings, which stops at `n`.
        """
        is_full |= n is None
        stages = self._stages_for_all if is_full else self._stages_for_n
        return Search(task, stages, n, self.timer, is_full)

    def find_template_strings(self, task: GenerationTask, n: int) -> list[str]:
        """Return up to `n` strings from whole templates, whatever the mode."""
        if self._subgrammar_stages is None:
            return []
        stages = [self._subgrammar_stages.create_template_stage(has_fallback=True)]
        return [text for text, _ in Search(task, stages, n, self.timer, runs_all_stages=True)]

    def add_templates(self, templates: Iterable[Template]) -> None:
        """Match `templates` too from now on. Requires a subgrammar or `learns`."""
        assert self._subgrammar_stages is not None
        self._subgrammar_stages.add_templates(templates)

    def create_template_free_search(self, task: GenerationTask, n: int) -> Search:
        """Return a search that skips whole templates, and widens until it has `n` strings."""
        stages = [stage for stage in self._stages_for_n if stage.route != "template"]
        return Search(task, stages, n, self.timer, runs_all_stages=True)


def _plan_stages(
    mode: Mode, factory: SubgrammarStages | None, chart: Stage
) -> tuple[list[Stage], list[Stage]]:
    """Return the stages for n strings and those for all strings."""
    if factory is None:
        return [chart], [chart]
    match mode:
        case "template":
            templates = factory.create_template_stage(has_fallback=False)
            return [templates], [templates]
        case "strict":
            templates = factory.create_template_stage(has_fallback=True)
            licensed = factory.create_licensed_stage()
            beam = factory.create_beam_stage(is_strict=True)
            return [templates, beam, licensed], [templates, licensed]
        case _:
            templates = factory.create_template_stage(has_fallback=True)
            return [templates, factory.create_beam_stage(is_strict=False), chart], [chart]


class Search:
    """One pass of `task` through `stages`. Iterating yields up to `n` realisations.

    Their strings are distinct, unless a stage has `repeats_strings`.
    The stages are lazy, so the caller's work on each realisation counts against the task's limits.
    The other members describe the search so far. `is_complete` is True if it has yielded every
    string of the grammar.
    """

    __slots__ = (
        "_n",
        "_realisations",
        "_runs_all_stages",
        "_stage",
        "_stages",
        "_task",
        "_timer",
        "is_complete",
    )

    def __init__(
        self,
        task: GenerationTask,
        stages: Sequence[Stage],
        n: int | None,
        timer: PhaseTimer,
        runs_all_stages: bool,
    ) -> None:
        self._task, self._stages, self._n, self._runs_all_stages = task, stages, n, runs_all_stages
        self._stage, self._timer = stages[0], timer
        self._realisations: dict[str, Realisation] = {}
        self.is_complete = False

    def __iter__(self) -> Iterator[Realisation]:
        task, realisations = self._task, self._realisations
        result_count = 0
        for stage in self._stages:
            self._stage = stage
            for realisation in stage.search(task):
                if stage.repeats_strings or realisation.text not in realisations:
                    realisations[realisation.text] = realisation
                    yield realisation
                    result_count += 1
                    if result_count == self._n:
                        self._timer.record_phase(stage.phase)
                        return
                    task.validate_current()
            self._timer.record_phase(stage.phase)
            if task.limiter.is_exhausted or (realisations and not self._runs_all_stages):
                break
        self.is_complete = self._stage.is_exhaustive and _is_untruncated(task)

    def find_alternatives(self, max_count: int) -> Iterator[Realisation]:
        """After an early stage has succeeded, yield the other strings if that is cheap.

        A subgrammar may give only one string, which leaves a ranker no choice. This yields nothing
        unless the mode ends in the plain chart, and a small one has under `max_count` strings.
        """
        task, full_stage = self._task, self._stages[-1]
        first = next(iter(self._realisations.values()), None)
        if (
            first is None
            or task.limiter.limit
            or self._stage is full_stage
            or not full_stage.is_exhaustive
            or len(first.derivation.words) * len(task.grammar.rules) > _MAX_SMALL_CHART_SIZE
        ):
            return
        subtask = task.create_subtask(task.limiter.create_child(megabytes=_SMALL_CHART_MEGABYTES))
        search = Search(subtask, [full_stage], max_count, self._timer, runs_all_stages=True)
        alternatives = list(search)
        if search.is_complete and alternatives:
            self.is_complete = True
            yield from (other for other in alternatives if other.text not in self._realisations)

    def get_route(self, selected: Sequence[Realisation]) -> Route:
        """Return the route to report for `selected`, the realisations that the caller returns."""
        for realisation in selected:
            if realisation.text not in self._realisations:  # It is from `find_alternatives`.
                return self._stages[-1].route
        return self._stage.get_route(selected[0]) if selected else self._stage.route

    def get_relaxations(self, selected: Sequence[Realisation]) -> tuple[str, ...] | None:
        """Return None: only the search of `robust` mode can relax anything."""
        return None

    def get_notes(self) -> tuple[str, ...]:
        forest = self._task.forest
        return (_CYCLE_NOTE,) if forest is not None and forest.has_cycle else ()

    def describe_failure(self) -> str:
        """Return the reason why the search yielded nothing."""
        return self._stage.describe_failure(self._task)


def _is_untruncated(task: GenerationTask) -> bool:
    """Return True if neither a limit nor a cycle in the forest has excluded a string of `task`."""
    return not task.limiter.limit and not (task.forest and task.forest.has_cycle)
