"""The chart generator for one grammar, with the state that all inputs share."""

import functools
from collections.abc import Sequence
from typing import Protocol

from ebl_nlg.chart.idioms import IdiomChecker
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.chart.maxent import load_grammar_model
from ebl_nlg.chart.options import ScoringModel, Shortcuts
from ebl_nlg.errors import GrammarError
from ebl_nlg.generation.forest import ForestBuilder
from ebl_nlg.generation.generics import GenericEntries
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.generation.lookup import LexicalLookup
from ebl_nlg.generation.root_properties import RootProperties
from ebl_nlg.generation.surface import PostGenerationMapper
from ebl_nlg.generation.task import GenerationTask, LexicalServices, TaskResources
from ebl_nlg.generation.triggers import TriggerIndex
from ebl_nlg.generation.validation import RealisationValidator
from ebl_nlg.grammar.core import FIXUP
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.variables import UnrealisableError
from ebl_nlg.structures.copying import Restrictor


class ChartCounters(Protocol):
    """Running totals over all the searches of one chart."""

    passive_count: int
    active_count: int
    packed_count: int

    def get_rule_counts(self) -> list[tuple[int, int]]: ...


class Realiser:
    """Starts a `GenerationTask` for each input. No attribute depends on the current input.

    `roots` replaces the grammar's generation roots. With `subsumption_test=False`, a derivation is
    valid if it unifies with a root, whether or not the input subsumes its MRS. `generics`
    replaces the grammar's generic entries, and then `invents_words` has no effect. With
    `all_derivations`, unpacking keeps the derivations that have equal words and structures.
    """

    def __init__(
        self,
        grammar: Grammar,
        roots: Sequence[str] = (),
        shortcuts: Shortcuts | None = None,
        invents_words: bool = False,
        subsumption_test: bool = True,
        generics: GenericEntries | None = None,
        all_derivations: bool = False,
    ) -> None:
        shortcuts = shortcuts or Shortcuts()
        restricted_features = (
            grammar.context.settings.generation_restrictor_features if shortcuts.restrictor else ()
        )
        self.grammar, self.all_derivations = grammar, all_derivations
        self.roots = grammar.get_roots(roots or grammar.config.get_words("generation-roots"))
        if not self.roots:
            message = "the setting 'generation-roots' is missing"
            raise GrammarError(message, grammar.config.get_location("generation-roots"))
        restrictor = Restrictor(anywhere=restricted_features)
        self.forest_builder = builder = ForestBuilder(
            grammar, self.roots, restrictor, shortcuts, deduplicates=not all_derivations
        )
        self.chart_counters: ChartCounters = builder.chart
        self.lexical = LexicalServices(
            LexicalLookup(grammar, restrictor),
            generics or GenericEntries(grammar, invents_words),
            TriggerIndex(grammar),
            builder.word_builder.inflector,
        )
        self.validator = RealisationValidator(grammar, [root.structure for root in self.roots])
        self.surface = PostGenerationMapper(grammar)
        fixup = grammar.build_rewriter(FIXUP)
        self._fixup = fixup if fixup.rules else None
        # Fix-up and clean-up rules can change anything that verification looks at.
        self.rewrites_mrs = self._fixup is not None or self.validator.cleanup is not None
        self._allows_lookahead = shortcuts.lookahead and not self.rewrites_mrs
        self._root_properties = RootProperties(grammar, self.roots)
        self._resources = TaskResources(
            grammar,
            self.lexical,
            builder,
            self.validator,
            self.surface,
            IdiomChecker(grammar, builder.reconstructor),
            functools.cache(lambda: load_grammar_model(grammar)),
            subsumption_test,
        )

    def start_task(
        self,
        mrs: Mrs,
        limiter: ResourceLimiter,
        model: ScoringModel | None = None,
        uses_lookahead: bool = False,
    ) -> GenerationTask:
        """Read `mrs`, and invalidate the grammar's previous task. Hold `grammar.lock` meanwhile.

        `model` orders the derivations, in place of the grammar's own. `uses_lookahead` prunes what
        the generation roots would reject, so the forests are of no use with other roots.
        Raise `InputError` or `UnrealisableError` if the grammar cannot represent `mrs`.
        """
        self.grammar.context.start_input()
        return self.create_task(mrs, limiter, model, uses_lookahead)

    def create_task(
        self,
        mrs: Mrs,
        limiter: ResourceLimiter,
        model: ScoringModel | None = None,
        uses_lookahead: bool = False,
    ) -> GenerationTask:
        """As `start_task`, for a variant of the current input. Earlier tasks can still verify."""
        context = self.grammar.context
        self.forest_builder.reconstructor.clear_cache()
        semantics = InputSemantics(
            mrs, context, self._fixup, uses_lookahead and self._allows_lookahead
        )
        if semantics.uses_lookahead and not self._root_properties.allows_lookahead(semantics):
            semantics = InputSemantics(mrs, context, self._fixup)
        if uses_lookahead and (reason := self.describe_rejected_icons(semantics.original)):
            raise UnrealisableError(reason)
        return GenerationTask(self._resources, semantics, limiter, model)

    def describe_rejected_icons(self, mrs: Mrs) -> str | None:
        """Return a message if no generation root allows the ICONS of `mrs`."""
        return self.forest_builder.icons.describe_violation(mrs)

    def find_triggered_entries(self, mrs: Mrs) -> set[str]:
        """Return the names of the semantically vacuous entries that `mrs` triggers."""
        semantics = InputSemantics(mrs, self.grammar.context, self._fixup)
        return {name for _, name in self.lexical.triggers.find_matching_rules(semantics)}

    def find_compatible_root(self, structure: bytes) -> Instance | None:
        """Return the first generation root that unifies with `structure`."""
        index = self.validator.find_compatible_root(structure)
        return self.roots[index] if index >= 0 else None
