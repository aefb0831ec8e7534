"""The beam search over a relaxed grammar."""

from collections.abc import Iterator
from typing import override

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.ebl.application.beam_stage import BeamStage
from ebl_nlg.ebl.beam.constituents import select_constituents
from ebl_nlg.ebl.beam.loading import CandidateLoader
from ebl_nlg.ebl.beam.passes import PASSES
from ebl_nlg.ebl.robust.departures import DepartureChecker
from ebl_nlg.ebl.robust.fragments import Fragment, create_fragment
from ebl_nlg.generation.task import GenerationTask, Realisation

_STEPS_PER_EP = 500  # More than in `auto`, since no chart follows for a long input.
# On a long input, wider passes score quadratically many pairs of edges, and seldom find a result.
_PASS_COUNT = 7


class RelaxedBeamStage(BeamStage):
    """Also uses the semantically empty words of training that no trigger rule admits."""

    allows_untriggered_words = True
    beam_passes = PASSES[:_PASS_COUNT]
    _checker: DepartureChecker
    _latest_task: GenerationTask | None = None

    def search_relaxed(
        self, task: GenerationTask, checker: DepartureChecker
    ) -> Iterator[Realisation]:
        """As `search`, but `checker` verifies the derivations."""
        self._checker, self._steps_per_ep = checker, _STEPS_PER_EP
        return self.search(task)

    def has_searched(self, task: GenerationTask) -> bool:
        """Return True if the latest search was for `task`. An untrained beam never searches."""
        return task is self._latest_task

    def select_fragments(self, task: GenerationTask) -> list[Fragment]:
        """Return the best disjoint phrases for `task`, if the latest search was for it."""
        phrases = select_constituents(self._search) if self.has_searched(task) else []
        return [create_fragment(task, *phrase) for phrase in phrases]

    @override
    def _is_chart_preferred(self, task: GenerationTask) -> bool:
        return False  # A failed search still gives fragments.

    @override
    def _start_search(self, task: GenerationTask) -> CandidateLoader:
        self._latest_task = task
        return super()._start_search(task)

    @override
    def _verify_tree(self, task: GenerationTask, tree: Derivation) -> Realisation | None:
        rules = self._search.sort_final_rules(self._final_rules.rules)
        variants = list(self._final_rules.apply_rules(tree, rules))
        if rules and not self._search.is_final_rule_likely(rules[0]):  # As for a heading.
            variants.insert(0, variants.pop())
        return self._checker.verify_variants(variants)
