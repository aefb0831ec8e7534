"""The search stages that use a subgrammar (Neumann 1997, section 5). `cascade` orders them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import override

from ebl_nlg.ebl.abstraction import TypeAbstraction
from ebl_nlg.ebl.application.beam_stage import BeamStage
from ebl_nlg.ebl.application.final_rules import SentenceFinalRules
from ebl_nlg.ebl.application.matching import TemplateMatcher
from ebl_nlg.ebl.application.phases import TERMINAL_MATCHING, Matching, PhaseTimer
from ebl_nlg.ebl.application.stage import Stage
from ebl_nlg.ebl.application.store import TemplateStore
from ebl_nlg.ebl.statistics.generation_model import GenerationStatistics
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.ebl.templates import Kind, Template
from ebl_nlg.files.image import CachedImage, Image
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.restriction import RestrictedTask
from ebl_nlg.generation.task import GenerationTask, Realisation
lazy from ebl_nlg.ebl.beam.compiler import compile_models
lazy from ebl_nlg.ebl.licensing.licence import Licence

type _ImageCompiler = Callable[[Realiser, list[Template]], bytes]


class SubgrammarStages:
    """Compiles `subgrammar` for a grammar, and creates the stages that search with it.

    `unused_templates` gives the reason for each template, by name, that is invalid in the grammar.
    """

    def __init__(
        self, realiser: Realiser, subgrammar: Subgrammar, matching: Matching, timer: PhaseTimer
    ) -> None:
        self._realiser, self._subgrammar, self._matching = realiser, subgrammar, matching
        abstraction = TypeAbstraction(realiser.grammar, subgrammar.upper_bounds)
        self._store = TemplateStore(realiser.grammar, subgrammar, abstraction)
        self.unused_templates = self._store.unused_templates
        self._statistics = GenerationStatistics(self._store.counts, len(realiser.grammar.rules))
        self.model = self._statistics.model
        self._matcher = TemplateMatcher(realiser, self._store, abstraction, self.model, timer)

    @cached_property
    def licence(self) -> Licence:
        """What strict mode allows."""
        templates = self._list_templates("whole")
        return Licence(self._realiser.grammar, templates, self.model.costs)

    def add_templates(self, templates: Iterable[Template]) -> None:
        """Match `templates` too from now on. The models do not change."""
        for template in templates:
            self._store.add(template)

    def create_template_stage(self, has_fallback: bool) -> Stage:
        return TemplateStage(self._matcher, has_fallback)

    def create_beam_stage(self, is_strict: bool) -> Stage:
        """Return the beam search; if `is_strict`, held to the local trees of training."""
        final_rules = SentenceFinalRules(self._realiser, self._store)
        return BeamStage(
            self._realiser,
            self._load_beam_models(final_rules),
            final_rules,
            None if self._matching == "none" else self._matcher,
            self._matching == "longest",
            self.licence.policy if is_strict else None,
        )

    def create_licensed_stage(self) -> Stage:
        return LicensedChartStage(self.licence)

    def create_beam_for[Beam: BeamStage](self, realiser: Realiser, kind: type[Beam]) -> Beam:
        """Return a beam search without templates, for another `realiser` of the same grammar."""
        final_rules = SentenceFinalRules(realiser, self._store)
        return kind(realiser, self._load_beam_models(final_rules), final_rules, None, False, None)

    def load_image(self, name: str, compile_image: _ImageCompiler) -> Image:
        """Return the cached image `name`, which is compiled from the trees of whole sentences."""
        cached = CachedImage(f"{self._store.cache_key} {name}", "models")
        return cached.open() or cached.store(
            compile_image(self._realiser, self._list_templates("whole", "treebank"))
        )

    def _load_beam_models(self, final_rules: SentenceFinalRules) -> Image:
        rules = final_rules.rules, final_rules.placeholder
        return self.load_image(
            "beam", lambda realiser, trees: compile_models(realiser, trees, *rules)
        )

    def _list_templates(self, *kinds: Kind) -> list[Template]:
        return [
            template
            for template in self._subgrammar.templates
            if template.kind in kinds and template.name not in self.unused_templates
        ]


class TemplateStage(Stage):
    """Whole templates, the most used first.

    Without a later stage (`has_fallback`), an abandoned alignment is reported as a limit.
    """

    route = "template"
    phase = TERMINAL_MATCHING

    def __init__(self, matcher: TemplateMatcher, has_fallback: bool) -> None:
        self._matcher, self._has_fallback = matcher, has_fallback

    @override
    def search(self, task: GenerationTask) -> Iterator[Realisation]:
        task.validate_current()
        realisations: Iterator[Realisation] = self._matcher.match_sentences(
            task.semantics, task.limiter, not self._has_fallback
        )
        if isinstance(task, RestrictedTask):
            return (
                realisation
                for realisation in realisations
                if task.sign_filter.allows_tree(realisation.derivation)
            )
        return realisations

    @override
    def describe_failure(self, task: GenerationTask) -> str:
        return "no whole template matches this MRS"


class LicensedChartStage(Stage):
    """The chart, held to the derivations that `licence` allows."""

    route = "learned"

    def __init__(self, licence: Licence) -> None:
        self._licence = licence

    @override
    def search(self, task: GenerationTask) -> Iterator[Realisation]:
        if not task.candidates.unmatched_eps:
            forest = task.build_forest(self._licence.select_policy(task.semantics.original))
            yield from task.unpack_realisations(forest, keep=self._licence.allows_node)

    @override
    def describe_failure(self, task: GenerationTask) -> str:
        if task.candidates.unmatched_eps:
            return super().describe_failure(task)
        return "the subgrammar licenses no sentence with this meaning"
