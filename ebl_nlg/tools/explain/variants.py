"""Generation from edited variants of one input, under one shared deadline."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.errors import InputError
from ebl_nlg.generation.candidates import LexicalCandidates
from ebl_nlg.generation.forest import PackedForest
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.restriction import RestrictedTask, SignFilter
from ebl_nlg.generation.task import GenerationTask
from ebl_nlg.generation.validation import RealisationValidator
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.variables import UnrealisableError

MAX_MEGABYTES = 1024
_MIN_TIMEOUT = 0.001


class Sample(NamedTuple):
    """A generated string with its own MRS and its derivation."""

    text: str
    mrs: Mrs
    derivation: Derivation


class VariantRunner:
    """Runs generation attempts of at most `variant_timeout` seconds each, `timeout` in total.

    `sign_filter`, if set, restricts each attempt. `was_intractable` is True if the latest chart
    used most of its time or memory.
    """

    def __init__(
        self, realiser: Realiser, timeout: float, megabytes: float = MAX_MEGABYTES
    ) -> None:
        self.realiser = realiser
        self._megabytes = megabytes
        self.grammar = realiser.grammar
        self.variant_timeout = timeout / 4
        self.sign_filter: SignFilter | None = None
        self.was_intractable = False
        self._deadline = time.monotonic() + timeout

    @property
    def remaining_seconds(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def create_limiter(self, timeout: float | None = None) -> ResourceLimiter:
        """Return a limiter for `timeout` (default `variant_timeout`), capped by the deadline."""
        effective_timeout = min(timeout or self.variant_timeout, self.remaining_seconds)
        return ResourceLimiter(max(effective_timeout, _MIN_TIMEOUT), self._megabytes)

    def start_task(self, mrs: Mrs, realiser: Realiser | None = None) -> GenerationTask | None:
        """Return None if the deadline has passed, or the grammar cannot even represent `mrs`."""
        if not self.remaining_seconds:
            return None
        try:
            task = (realiser or self.realiser).start_task(mrs, self.create_limiter())
        except InputError, UnrealisableError:
            return None
        return RestrictedTask.create(task, self.sign_filter) if self.sign_filter else task

    def generate_first(
        self,
        mrs: Mrs,
        validator: RealisationValidator | None = None,
        extra_entries: Sequence[Entry] = (),
        realiser: Realiser | None = None,
        required_entry: Entry | None = None,
    ) -> Sample | None:
        """Return the first realisation of `mrs`, or None if there is none within the time limit.

        `extra_entries` are added to the triggered entries. If `required_entry` is given, the
        derivation must contain it.
        """
        task = self.start_task(mrs, realiser)
        if task is None or task.candidates.unmatched_eps or find_unlexicalised_eps(task.candidates):
            return None
        if required_entry is not None:
            _remove_synonyms(task.candidates, required_entry)
        for entry in extra_entries:
            task.candidates.add_vacuous_entry(entry)
        forest = task.build_forest()
        self.was_intractable = task.limiter.is_nearly_exhausted
        for sample in unpack_samples(task, forest, validator):
            if required_entry is None or any(
                node.sign is required_entry for node in sample.derivation.nodes()
            ):
                return sample
        return None

    def measure_uncovered(self, mrs: Mrs) -> tuple[int, int]:
        """Return (EPs outside the largest phrase, -number of phrases); lower is better."""
        task = self.start_task(mrs)
        if task is None:
            return len(mrs.predications), 0
        coverages = task.build_forest().get_coverages()
        return len(mrs.predications) - max(map(int.bit_count, coverages), default=0), -len(
            coverages
        )


def _remove_synonyms(candidates: LexicalCandidates, entry: Entry) -> None:
    """Remove from `candidates` each other entry that has the predicates of `entry`."""
    predicates = [relation[0] for relation in entry.relations]
    candidates.entries = [
        other
        for other in candidates.entries
        if other is entry or [relation[0] for relation in other.relations] != predicates
    ]


def unpack_samples(
    task: GenerationTask, forest: PackedForest, validator: RealisationValidator | None
) -> Iterator[Sample]:
    """Yield the valid realisations in `forest`, each with its MRS."""
    for text, derivation in task.unpack_realisations(forest, validator):
        yield Sample(text, task.extract_mrs(derivation), derivation)


def find_unlexicalised_eps(candidates: LexicalCandidates) -> list[int]:
    """Return the indices of the EPs that unify with no entry and no rule."""
    covered = 0
    for edge in candidates.build_lexical_edges(None):
        covered |= edge.coverage
    for rule in candidates.rules:
        for production in candidates.get_productions(rule):
            covered |= production.coverage
    return [
        index
        for index in range(len(candidates.semantics.mrs.predications))
        if ~covered >> index & 1
    ]


def list_all_roots(grammar: Grammar) -> list[Instance]:
    """Return the configured roots, then root instances and instances from the same files."""
    config = grammar.config
    names = [*config.get_words("generation-roots"), *config.get_words("parsing-roots")]
    files = {root.location.file for root in grammar.get_roots(names)}
    for status in ("root", ""):
        instances = grammar.instances.get(status, {}).values()
        names += [root.name for root in instances if status or root.location.file in files]
    return grammar.get_roots(dict.fromkeys(map(str.lower, names)))
