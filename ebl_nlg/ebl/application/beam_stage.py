"""The search stage that runs the hypertagger and the beam search."""

from collections.abc import Iterator, Sequence
from typing import override

from ebl_nlg.chart.costs import ABSENT_LABEL
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.options import PruningPolicy
from ebl_nlg.ebl.application.final_rules import SentenceFinalRules
from ebl_nlg.ebl.application.matching import TemplateMatcher
from ebl_nlg.ebl.application.phases import Route
from ebl_nlg.ebl.application.stage import Stage
from ebl_nlg.ebl.beam import passes
from ebl_nlg.ebl.beam.constituents import restrict_widening
from ebl_nlg.ebl.beam.loading import CandidateLoader
from ebl_nlg.ebl.beam.model import BeamComponents, Inventory
from ebl_nlg.ebl.beam.search import BeamSearch
from ebl_nlg.ebl.beam.weights import WeightTable
from ebl_nlg.files.image import Image
from ebl_nlg.generation.alignment import compute_cover
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.task import GenerationTask, Realisation
from ebl_nlg.grammar.signs import Entry

_MAX_FAILURES = 30  # Of complete derivations, in verification.


class BeamStage(Stage):
    """Searches with the models in `image`, in ever wider passes until one has a result.

    With `matcher`, instances of phrasal templates are edges too. `longest_only` keeps the widest
    ones, and withholds their EPs from the words of the first pass. With `policy`, a result has only
    the local trees and entries that the policy allows.
    """

    route = "learned"
    allows_untriggered_words = False
    beam_passes: Sequence[passes.BeamPass] = passes.PASSES

    def __init__(
        self,
        realiser: Realiser,
        image: Image,
        final_rules: SentenceFinalRules,
        matcher: TemplateMatcher | None,
        longest_only: bool,
        policy: PruningPolicy | None,
    ) -> None:
        self._final_rules, self._policy = final_rules, policy
        self._matcher, self._longest_only = matcher, longest_only
        self._triggers = realiser.lexical.triggers
        self._excluded_rules = realiser.forest_builder.find_excluded_rules()
        inventory = Inventory(*image.load_value("inventory"))
        self._is_trained, self._joining_labels = bool(inventory.chains), inventory.joining_labels
        self._skips_fragments = inventory.skips_fragments
        steps_per_ep = passes.STEPS_PER_CHART_EDGE * inventory.chart_edges_per_ep
        self._steps_per_ep = min(
            max(steps_per_ep, passes.MIN_STEPS_PER_EP), passes.MAX_STEPS_PER_EP
        )
        self._table = WeightTable(image.get_section("weights"))
        self._components = BeamComponents.create(
            realiser, inventory, self._table, self._excluded_rules
        )
        licence = policy.pruning_costs if policy else None
        self._search = BeamSearch(self._components.builder, self._table, self.beam_passes, licence)

    @override
    def search(self, task: GenerationTask) -> Iterator[Realisation]:
        if not (self._is_trained and task.semantics.full_coverage) or task.candidates.unmatched_eps:
            return
        if self._is_chart_preferred(task):
            return
        search, loader = self._search, self._start_search(task)
        has_result, failure_count = False, 0
        for pass_index in range(len(self.beam_passes)):
            if search.is_exhausted or (has_result and pass_index > passes.ALTERNATIVES_PASS):
                return
            self._start_pass(task, loader, pass_index, has_result)
            while True:
                if (tree := search.find_next()) is None:
                    needs_duplicates = failure_count and pass_index >= passes.DUPLICATES_PASS
                    if not (needs_duplicates and search.release_duplicates()):
                        break
                elif realisation := self._verify_tree(task, tree):
                    has_result = True
                    yield realisation
                    task.validate_current()
                    search.release_duplicates()
                elif (failure_count := failure_count + 1) > _MAX_FAILURES:
                    return

    @override
    def get_route(self, best: Realisation) -> Route:
        uses_template = self._search.has_phrases and any(
            node.template_name for node in best.derivation.nodes()
        )
        return "phrasal" if uses_template else self.route

    def _is_chart_preferred(self, task: GenerationTask) -> bool:
        """Return True if `task` probably has no result, which only the chart can prove."""
        return self._skips_fragments and task.lacks_root_supplier()

    def _start_search(self, task: GenerationTask) -> CandidateLoader:
        candidates, graph, tagger = task.candidates, self._components.graph, self._components.tagger
        graph.read(task.semantics)
        tagger.score_candidates(candidates.entries, candidates.generic_words, candidates.rules)
        max_steps = int(self._steps_per_ep * graph.node_count)
        self._search.start(task.limiter, self._final_rules, max_steps)
        return CandidateLoader(
            task.semantics,
            tagger,
            self._search,
            self._triggers,
            self._excluded_rules,
            self._joining_labels,
            self.allows_untriggered_words,
        )

    def _start_pass(
        self, task: GenerationTask, loader: CandidateLoader, pass_index: int, has_result: bool
    ) -> None:
        beam_pass = self.beam_passes[pass_index]
        if pass_index == passes.UNSEEN_WORD_PASS:
            self._add_unseen_words(task, beam_pass.max_vacuous_cost)
        if len(task.semantics.mrs.predications) >= passes.MIN_LONG_EP_COUNT:
            distance = -1 if has_result else passes.WIDENING_DISTANCES[pass_index]
            restrict_widening(self._search, distance)
        self._search.widen()
        loader.load_candidates(beam_pass.tag_beam_width, beam_pass.max_vacuous_cost)
        if pass_index == 0 and self._matcher is not None:
            self._load_phrases(task, self._matcher, loader)

    def _load_phrases(
        self, task: GenerationTask, matcher: TemplateMatcher, loader: CandidateLoader
    ) -> None:
        coverages, total_coverage = set(), 0
        for phrase, alignment in matcher.match_phrases(
            task.semantics, task.limiter, loader.score_phrase
        ):
            coverage = compute_cover(alignment)
            if not self._longest_only or coverage in coverages or not coverage & total_coverage:
                coverages.add(coverage)
                total_coverage |= coverage
                loader.load_phrase(phrase, alignment)
        if self._longest_only:
            self._search.withhold_words(total_coverage)

    def _add_unseen_words(self, task: GenerationTask, cost: float) -> None:
        """Add the triggered words, at no less than `cost`, in the forms that are not candidates."""
        for entry, anchor in self._triggers.find_anchored_entries(task.semantics):
            self._components.tagger.add_vacuous_word(entry, anchor, cost)

    def _verify_tree(self, task: GenerationTask, tree: Derivation) -> Realisation | None:
        rules = self._search.sort_final_rules(self._final_rules.rules)
        for variant in self._final_rules.apply_rules(tree, rules):
            if self._policy is not None and not _is_licensed(variant, self._policy):
                continue
            if realisation := task.realise_derivation(variant):
                variant.cost = self._search.latest_cost
                return realisation
        return None


def _is_licensed(tree: Derivation, policy: PruningPolicy) -> bool:
    for node in tree.nodes():
        if isinstance(node.sign, Entry):
            if not policy.select_entries([node.sign]):
                return False
            continue
        first, second, *_ = (*(daughter.sign.label for daughter in node.daughters), ABSENT_LABEL)
        cost = policy.pruning_costs.get_local_cost(node.sign.label, first, second)
        if cost > policy.max_local_cost:
            return False
    return True
