"""Timing of a subgrammar against the unpruned chart, in CPU time without loading."""

import gc
import hashlib
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs

from ebl_nlg.api.batches import Batch, generate_item
from ebl_nlg.api.generator import Generator
from ebl_nlg.corpus import Item
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.errors import EblError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parallel import Workers
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.tools.profile.ace import WARM_UP, AceMrsEncoder, AceProcess
from ebl_nlg.tools.profile.report import Report, Row, Timing, TrainingStep, build_training_step

# Wraps an iterable to display progress. The arguments are the iterable, a label and its length.
type Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]

DEFAULT_STEPS = 4

# On Windows, CPU time has a resolution of 16 ms, which exceeds the time of most inputs.
_read_clock = time.perf_counter if sys.platform == "win32" else time.thread_time


class TimingTask:
    """A `Batch` task that times one input. Its first call loads the generator's indexes.

    With `times_warm_pass`, each input that reaches no limit is then timed a second time.
    """

    def __init__(self, times_warm_pass: bool) -> None:
        self._times_warm_pass = times_warm_pass
        self._is_warm = False

    def __call__(self, generator: Generator, item: Item) -> Timing:
        if not self._is_warm:
            generator.generate(WARM_UP)
            gc.collect()  # Keep the garbage from loading out of the first timings.
            self._is_warm = True
        counts_before = generator.realiser.chart_counters.get_rule_counts()
        start = _read_clock()
        result = generate_item(generator, item)
        ms = 1000 * (_read_clock() - start)
        rule_work, warm_ms = _compute_rule_work(counts_before, generator), None
        if self._times_warm_pass and result.status != "limit":
            start = _read_clock()
            generate_item(generator, item)
            warm_ms = 1000 * (_read_clock() - start)
        templates = result.templates[0] if result.strings else []
        return Timing(
            result.status,
            ms,
            result.strings,
            result.route,
            result.phases,
            result.reason,
            templates,
            rule_work,
            warm_ms,
        )


def _compute_rule_work(
    counts_before: list[tuple[int, int]], generator: Generator
) -> dict[str, tuple[int, int]]:
    """Return each rule's (unifications, edges) since `counts_before`, omitting unused rules."""
    counts_after = generator.realiser.chart_counters.get_rule_counts()
    return {
        rule.name: (new[0] - old[0], new[1] - old[1])
        for rule, old, new in zip(generator.grammar.rules, counts_before, counts_after, strict=True)
        if new != old
    }


class Profiler:
    """`settings` are passed to each `Generator`. `generator` uses the complete `subgrammar`."""

    def __init__(
        self,
        grammar: Grammar,
        subgrammar: Subgrammar,
        workers: Workers | None = None,
        progress: Progress = lambda timings, label, total: timings,
        **settings: Any,
    ) -> None:
        self._image = grammar.image
        self._subgrammar = subgrammar
        self._workers = workers
        self._progress = progress
        self._settings = settings
        self.generator = self._create_batch(subgrammar).generator

    def build_report(
        self, items: Sequence[Item], steps: int = DEFAULT_STEPS, ace: AceProcess | None = None
    ) -> Report:
        """Time `items` with `steps` training set sizes, each half of the next, and with `ace`."""
        results = list(zip(items, self._time_items(self._subgrammar, items, "EBL"), strict=True))
        errors = [
            f"{item.location}: {timing.reason}"
            for item, timing in results
            if timing.status == "error"
        ]
        items = [item for item, timing in results if timing.status != "error"]
        if not items:
            raise EblError(errors[0] if errors else "there are no items to profile")
        ebl_timings = [timing for _, timing in results if timing.status != "error"]
        chart_timings = self._time_items(None, items, "Plain chart")
        inputs = [to_mrs(item.mrs) for item in items]
        ace_timings = self._time_ace(ace, inputs) if ace else [None] * len(items)
        rows = [
            Row(item.id, len(mrs.predications), ebl_timing, chart_timing, ace_timing)
            for item, mrs, ebl_timing, chart_timing, ace_timing in zip(
                items, inputs, ebl_timings, chart_timings, ace_timings, strict=True
            )
        ]
        return Report(
            rows, self._measure_training_steps(items, steps, ebl_timings, chart_timings), errors
        )

    def _measure_training_steps(
        self,
        items: Sequence[Item],
        steps: int,
        ebl_timings: list[Timing],
        chart_timings: list[Timing],
    ) -> list[TrainingStep]:
        item_names = _list_training_items(self._subgrammar)
        training_steps = []
        for size in sorted({len(item_names) >> step for step in range(1, steps)} - {0}):
            smaller = restrict_to_items(self._subgrammar, set(item_names[:size]))
            timings = self._time_items(smaller, items, f"Trained on {size:,}")
            training_steps.append(
                build_training_step(size, len(smaller.templates), timings, chart_timings)
            )
        return [
            *training_steps,
            build_training_step(
                len(item_names), len(self._subgrammar.templates), ebl_timings, chart_timings
            ),
        ]

    def _create_batch(self, subgrammar: Subgrammar | None) -> Batch:
        """Return a batch with its own `Grammar`, so that no run benefits from another's caches."""
        settings = self._settings | ({"mode": "chart"} if subgrammar is None else {})
        return Batch(Grammar(self._image), subgrammar, self._workers, **settings)

    def _time_items(
        self, subgrammar: Subgrammar | None, items: Sequence[Item], label: str
    ) -> list[Timing]:
        times_warm_pass = subgrammar is None or subgrammar is self._subgrammar
        timings = self._create_batch(subgrammar).map(TimingTask(times_warm_pass), items)
        return list(self._progress(timings, label, len(items)))

    def _time_ace(self, ace: AceProcess, inputs: list[Mrs]) -> Sequence[Timing | None]:
        texts = map(AceMrsEncoder(Grammar(self._image)).encode, inputs)
        return list(self._progress(map(ace.generate, texts), "ACE", len(inputs)))


def restrict_to_items(subgrammar: Subgrammar, items: set[str]) -> Subgrammar:
    """Return the part of `subgrammar` that was extracted from the corpus items in `items`."""
    templates = [
        attrs.evolve(template, uses=uses)
        for template in subgrammar.templates
        if (uses := tuple(use for use in template.uses if use.item in items))
    ]
    return Subgrammar(templates, subgrammar.grammar_path, subgrammar.upper_bounds)


def _list_training_items(subgrammar: Subgrammar) -> list[str]:
    """Return the names of the training items in a deterministic pseudo-random order."""
    names = {use.item for template in subgrammar.templates for use in template.uses}
    return sorted(names, key=lambda name: hashlib.sha256(ascii(name).encode()).digest())
