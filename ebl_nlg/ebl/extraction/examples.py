"""Finding the derivation to extract templates from, for one corpus item."""

import itertools
import re
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.ebl.extraction.conversion import TreeConverter
from ebl_nlg.ebl.extraction.gold import GoldTree
from ebl_nlg.ebl.extraction.retyping import TypeExamples
from ebl_nlg.errors import InputError
from ebl_nlg.generation.failure_reasons import describe_failure
from ebl_nlg.generation.forest import PackedForest
from ebl_nlg.generation.generics.borrowing import BorrowedEntries
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.surface import normalise_wording
from ebl_nlg.generation.task import GenerationTask, Realisation
from ebl_nlg.generation.validation import RealisationValidator
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.text.letters import fold_case

_MAX_COMPARED_REALISATIONS = 12
_MAX_UNPACKED_REALISATIONS = 2000
_TOKEN_PATTERN = re.compile(r"\w+|[^\w\s]")
# A search is limited by memory rather than time, so that training is machine-independent.
_GOLD_SEARCH_MEGABYTES = 24
_MAX_SEARCHED_EPS = 16  # Above this, a search near the gold tree is slow, and seldom succeeds.


class _ExpectedText:
    """An item's sentence. Case, spacing and punctuation affect only `compute_similarity`."""

    def __init__(self, text: str) -> None:
        self._normalised_text = normalise_wording(text)
        self._matcher = SequenceMatcher(b=_TOKEN_PATTERN.findall(fold_case(text)), autojunk=False)

    def contains(self, derivation: Derivation) -> bool:
        return normalise_wording("".join(map("".join, derivation.words))) in self._normalised_text

    def matches(self, realisation: Realisation) -> bool:
        return normalise_wording(realisation.text) == self._normalised_text

    def compute_similarity(self, realisation: Realisation) -> float:
        self._matcher.set_seq1(_TOKEN_PATTERN.findall(fold_case(realisation.text)))
        return self._matcher.ratio()


class Example(NamedTuple):
    """A tree to learn from, whether generation can build it, and its treebank's root or ""."""

    derivation: Derivation
    is_generable: bool = True
    root: str = ""


class DerivationFinder:
    def __init__(self, realiser: Realiser) -> None:
        self._realiser, self._type_examples = realiser, TypeExamples(realiser.grammar)
        self._validators_by_root: dict[str, list[RealisationValidator]] = {}

    def find_example(
        self, mrs: Mrs, text: str | None, udf: str | None, limiter: ResourceLimiter
    ) -> Example:
        """As `find_derivation`, but convert `udf` directly where a search would gain little.

        If no generation tree approximates `udf`, return a tree that is not generable.
        """
        if not udf:
            return Example(self.find_derivation(mrs, text, None, limiter).derivation)
        root = GoldTree(udf, self._realiser.grammar).root or ""
        validators = self._get_validators(root)
        is_small = len(mrs.predications) <= _MAX_SEARCHED_EPS
        try:
            example = self._convert_gold(mrs, udf, limiter, validators[: 1 if is_small else None])
        except InputError:
            if not is_small:
                raise
            return Example(self.find_derivation(mrs, text, udf, limiter).derivation, True, root)
        if is_small and not example.is_generable:
            try:
                example = Example(self.find_derivation(mrs, text, udf, limiter).derivation)
            except InputError:
                example = self._convert_gold(mrs, udf, limiter, validators)
        return example._replace(root=root)

    def find_derivation(
        self, mrs: Mrs, text: str | None, udf: str | None, limiter: ResourceLimiter
    ) -> Realisation:
        """Return the tree nearest to `udf`, else one that realises `text`, else the simplest.

        Every node has its structure. `limiter` limits all the searches together. Raise `InputError`
        with the reason if there is no such tree.
        """
        expected = _ExpectedText(text) if text and text.strip() else None
        gold = GoldTree(udf, self._realiser.grammar) if udf else None
        task = self._realiser.start_task(mrs, limiter, gold.model if gold else None)
        if gold is None:
            realisation = self._find_without_gold(task, expected)
        else:
            realisation = self._find_near_gold(task, gold, expected)
        task.build_all_structures(realisation.derivation)
        return realisation

    @cached_property
    def _inventing_realiser(self) -> Realiser:
        roots = [root.name for root in self._realiser.roots]
        return Realiser(
            self._realiser.grammar, roots, generics=BorrowedEntries(self._realiser.grammar)
        )

    def _convert_gold(
        self, mrs: Mrs, udf: str, limiter: ResourceLimiter, validators: list[RealisationValidator]
    ) -> Example:
        task = self._inventing_realiser.start_task(mrs, limiter)
        converter = TreeConverter(self._inventing_realiser, task, self._type_examples)
        tree = converter.convert_tree(udf)
        is_generable = converter.is_generable(tree) and any(
            task.realise_derivation(tree, validator) for validator in validators
        )
        return Example(tree, is_generable)

    def _find_without_gold(
        self, task: GenerationTask, expected: _ExpectedText | None
    ) -> Realisation:
        if expected is not None:
            forest = task.build_forest(word_filter=expected.contains)
            if match := _find_text(task, forest, expected, self._realiser.validator):
                return match
        forest = task.build_forest()
        first = next(task.unpack_realisations(forest), None)
        if first is None:
            raise InputError(task.limiter.limit or describe_failure(task))
        if expected is None:
            return first
        # Post-generation rules can change letters, and then no word need be part of the text.
        realisations = itertools.islice(
            task.unpack_realisations(forest), _MAX_UNPACKED_REALISATIONS
        )
        if match := next(filter(expected.matches, realisations), None):
            return match
        mismatch = f"the grammar does not realise this MRS as its text, but as: {first.text}"
        raise InputError(task.limiter.limit or mismatch)

    def _find_near_gold(
        self, task: GenerationTask, gold: GoldTree, expected: _ExpectedText | None
    ) -> Realisation:
        if task.candidates.unmatched_eps:
            raise InputError(describe_failure(task))
        item_limiter = task.limiter
        for policy in gold.build_policies():
            task.limiter = item_limiter.create_child(_GOLD_SEARCH_MEGABYTES)
            forest = task.build_forest(policy)
            for validator in self._get_validators(gold.root or ""):
                if expected is not None and (
                    match := _find_text(task, forest, expected, validator)
                ):
                    return match
                realisations = task.unpack_realisations(forest, validator)
                if best := list(
                    itertools.islice(realisations, _MAX_COMPARED_REALISATIONS if expected else 1)
                ):
                    return max(best, key=expected.compute_similarity) if expected else best[0]
        limit = f": {task.limiter.limit}" if task.limiter.limit else ""
        raise InputError(f"no generation tree approximates the gold derivation{limit}")

    def _get_validators(self, root: str) -> list[RealisationValidator]:
        """Return validators for the generation roots and then for the gold tree's `root`.

        The second one accepts fragments, which still provide phrasal templates.
        """
        if root not in self._validators_by_root:
            grammar = self._realiser.grammar
            structures = [
                group[root].structure for group in grammar.instances.values() if root in group
            ]
            self._validators_by_root[root] = [self._realiser.validator]
            self._validators_by_root[root] += (
                [RealisationValidator(grammar, structures)] if structures else []
            )
        return self._validators_by_root[root]


def _find_text(
    task: GenerationTask,
    forest: PackedForest,
    expected: _ExpectedText,
    validator: RealisationValidator,
) -> Realisation | None:
    realisations = task.unpack_realisations(forest, validator, expected.contains)
    exact = filter(expected.matches, itertools.islice(realisations, _MAX_UNPACKED_REALISATIONS))
    return max(
        itertools.islice(exact, _MAX_COMPARED_REALISATIONS),
        key=expected.compute_similarity,
        default=None,
    )
