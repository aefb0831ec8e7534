"""The state of generation for one input: its semantics, lexical candidates, limits and forest."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import attrs

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.idioms import IdiomChecker
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.chart.options import PruningPolicy, ScoringModel
from ebl_nlg.errors import StaleInputError
from ebl_nlg.generation.candidates import LexicalCandidates
from ebl_nlg.generation.forest import DerivationFilter, ForestBuilder, PackedForest
from ebl_nlg.generation.generics import GenericEntries
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.generation.lookup import LexicalLookup
from ebl_nlg.generation.preferences import DefaultPreferences
from ebl_nlg.generation.surface import PostGenerationMapper
from ebl_nlg.generation.triggers import TriggerIndex
from ebl_nlg.generation.validation import RealisationValidator
from ebl_nlg.generation.words import Inflector
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.mrs import Mrs
lazy from ebl_nlg.generation.root_suppliers import lacks_root_supplier

_MAX_INITIAL_FAILURES = 30
_MAX_FAILURES = 1000
_MAX_FAILURES_PER_STRUCTURE = 10


class Realisation(NamedTuple):
    text: str
    derivation: Derivation


@attrs.frozen
class LexicalServices:
    """Finds and inflects a grammar's entries. Their caches are valid across inputs."""

    lookup: LexicalLookup
    generics: GenericEntries
    triggers: TriggerIndex
    inflector: Inflector


@attrs.frozen
class TaskResources:
    """What the tasks of one `Realiser` share."""

    grammar: Grammar
    lexical: LexicalServices
    forest_builder: ForestBuilder
    validator: RealisationValidator
    surface: PostGenerationMapper
    idioms: IdiomChecker
    load_default_model: Callable[[], ScoringModel | None]
    subsumption_test: bool


class GenerationTask:
    """One input, made by `Realiser.start_task`. `limiter` limits all the work on it.

    The task is valid until its grammar starts another input, for generation or for parsing. After
    that `semantics` and `limiter` can still be read, and every method raises `StaleInputError`.
    `forest` is the result of the latest `build_forest`, or None.
    """

    __slots__ = (
        "_acceptance_cache",
        "_candidates",
        "_input_serial",
        "_model",
        "_resources",
        "forest",
        "grammar",
        "limiter",
        "semantics",
    )

    def __init__(
        self,
        resources: TaskResources,
        semantics: InputSemantics,
        limiter: ResourceLimiter,
        model: ScoringModel | None,
    ) -> None:
        self.grammar, self.semantics, self.limiter = resources.grammar, semantics, limiter
        self.forest: PackedForest | None = None
        self._resources, self._model = resources, model
        self._candidates: LexicalCandidates | None = None
        self._acceptance_cache: dict[tuple[RealisationValidator, bytes], bool] = {}
        self._input_serial = self.grammar.context.input_serial

    def validate_current(self) -> None:
        """Raise `StaleInputError` if the grammar has started another input."""
        if self._input_serial != self.grammar.context.input_serial:
            raise StaleInputError("this GenerationTask is stale: a later input has started")

    def create_subtask(
        self, limiter: ResourceLimiter, model: ScoringModel | None = None
    ) -> GenerationTask:
        """Return a task for the same input with another `limiter` and `model`. Both stay valid."""
        self.validate_current()
        return GenerationTask(self._resources, self.semantics, limiter, model)

    @property
    def preferences(self) -> DefaultPreferences:
        """The grammar's default order. Its first use clears the arena."""
        return self._resources.forest_builder.preferences

    @property
    def candidates(self) -> LexicalCandidates:
        """The entries and rules that the input's EPs select, looked up at the first use."""
        self.validate_current()
        resources, lexical = self._resources, self._resources.lexical
        lexical.lookup.set_input(self.semantics)
        if self._candidates is None:
            resources.forest_builder.prepare_chart(self.semantics)
            model = (
                self._model
                or resources.load_default_model()
                or self.preferences.select_model(self.semantics)
            )
            self._candidates = LexicalCandidates(
                self.semantics, lexical.lookup, lexical.generics, lexical.triggers, model
            )
        return self._candidates

    def lacks_root_supplier(self) -> bool:
        """Return True if the input probably has no root, so only the chart is worth running."""
        return lacks_root_supplier(self.candidates, self._resources.validator)

    def build_forest(
        self, policy: PruningPolicy | None = None, word_filter: DerivationFilter | None = None
    ) -> PackedForest:
        """Fill the chart, pruned by `policy`, from the words that pass `word_filter`.

        This invalidates the previous forest.
        """
        self.forest = self._resources.forest_builder.build_forest(
            self.candidates, self.limiter, policy, word_filter
        )
        return self.forest

    def unpack_realisations(
        self,
        forest: PackedForest,
        validator: RealisationValidator | None = None,
        keep: DerivationFilter | None = None,
    ) -> Iterator[Realisation]:
        """Yield the valid realisations in `forest`, lowest cost first. A string may repeat.

        `validator` replaces the generation roots. A subtree that fails `keep` is never used. If
        `forest` omits variants of words, wider forests follow it, each in its own order of cost.
        """
        validator = validator or self._resources.validator
        while True:
            yield from self._unpack_forest(forest, validator, keep)
            if forest.build_wider is None or self.limiter.limit:
                return
            forest = self.forest = forest.build_wider()

    def realise_derivation(
        self, derivation: Derivation, validator: RealisationValidator | None = None
    ) -> Realisation | None:
        """Verify `derivation` against the roots and the input; if it passes, produce its string."""
        structure = self.build_structure(derivation)
        if structure is None:
            return None
        key = validator or self._resources.validator, structure
        is_accepted = self._acceptance_cache.get(key)
        if is_accepted is None:
            is_accepted = self._acceptance_cache[key] = self._verify_structure(*key)
        if not is_accepted:
            return None
        return Realisation(self._resources.surface.build_string(derivation.words), derivation)

    def build_structure(self, derivation: Derivation) -> bytes | None:
        """Return the feature structure of `derivation`, or None on a unification failure."""
        self.validate_current()
        return self._resources.forest_builder.reconstructor.build_structure(derivation)

    def build_all_structures(self, derivation: Derivation) -> None:
        """Set `structure` on every node. A template instance leaves its inner nodes without one."""
        for node in derivation.nodes():
            self.build_structure(node)

    def extract_mrs(self, derivation: Derivation) -> Mrs:
        """Return the MRS of `derivation`, whose parts must unify."""
        self.build_structure(derivation)
        mrs: Mrs = self._resources.validator.extract_mrs(derivation.structure)
        return mrs

    def describe_incomplete_idioms(self, derivation: Derivation) -> tuple[str, ...]:
        """Return a note if the input has idiomatic predicates that no idiom rule accounts for."""
        self.validate_current()
        return self._resources.idioms.build_notes(self.semantics.original, derivation)

    def _unpack_forest(
        self, forest: PackedForest, validator: RealisationValidator, keep: DerivationFilter | None
    ) -> Iterator[Realisation]:
        """Yield the valid realisations in `forest` alone.

        Validity depends only on a derivation's structure. So if the first derivations all fail,
        the first result is sought among distinct structures, without their variants in spelling.
        If the same structures keep failing later, the unpacking restarts without their parts.
        """
        results: list[Realisation] = []
        early_result, failure_count = None, 0
        for derivation in forest.unpack_derivations(validator.roots, keep):
            if realisation := self.realise_derivation(derivation, validator):
                if early_result and _identify_tree(realisation) == _identify_tree(early_result):
                    early_result = None
                else:
                    results.append(realisation)
                    yield realisation
                continue
            failure_count += 1
            if keep is None and failure_count == _MAX_INITIAL_FAILURES and not results:
                distinct = forest.unpack_distinct_structures(validator.roots)
                realisations = (self.realise_derivation(tree, validator) for tree in distinct)
                if (early_result := next(filter(None, realisations), None)) is None:
                    return
                results.append(early_result)
                yield early_result
            elif keep is None and failure_count > max(
                _MAX_FAILURES, _MAX_FAILURES_PER_STRUCTURE * len(self._acceptance_cache)
            ):
                yielded = set(map(_identify_tree, results))
                others = self._unpack_useful_structures(forest, validator)
                yield from (other for other in others if _identify_tree(other) not in yielded)
                return

    def _unpack_useful_structures(
        self, forest: PackedForest, validator: RealisationValidator
    ) -> Iterator[Realisation]:
        structures = forest.find_useful_structures(
            validator.roots, lambda tree: self.realise_derivation(tree, validator) is not None
        )
        return self._unpack_forest(
            forest, validator, lambda node: self.build_structure(node) in structures
        )

    def _verify_structure(self, validator: RealisationValidator, structure: bytes) -> bool:
        if not self._resources.subsumption_test:
            return bool(validator.find_compatible_root(structure) >= 0)
        matcher = self.grammar.context.mrs_matcher
        matcher.has_exceeded_step_limit = False
        is_accepted: bool = validator.accepts(self.semantics, structure)
        if matcher.has_exceeded_step_limit:
            self.limiter.record_limit("a result had too many equal EPs to compare with the input")
        self.limiter.poll_clock()  # One comparison can cost as much as many chart steps.
        return is_accepted


def _identify_tree(realisation: Realisation) -> tuple[object, str]:
    return realisation.derivation.words, repr(realisation.derivation)
