"""Verifying a derivation of a relaxed search, and naming what the plain chart would reject."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, cast

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.ebl.robust.repairs import describe_property
from ebl_nlg.ebl.robust.variants import EntryVariants
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.task import GenerationTask, Realisation
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.comparison import sort_by_connectivity
from ebl_nlg.semantics.mrs import Mrs, Properties

_UNTRIGGERED = "untriggered entry"


class RelaxedRealisation(NamedTuple):
    realisation: Realisation
    relaxations: tuple[str, ...]


class DepartureChecker:
    """Checks derivations of `task`, which is one of `relaxed`, against the realiser `plain`.

    It retains the nearest miss: a derivation that lacks only properties or ICONS.
    """

    def __init__(
        self, plain: Realiser, relaxed: Realiser, variants: EntryVariants, task: GenerationTask
    ) -> None:
        self._variants = variants
        self._plain, self._relaxed, self._task = plain, relaxed, task
        self._nearest: tuple[list[str], Derivation] | None = None

    def verify_variants(self, variants: Iterable[Derivation]) -> Realisation | None:
        """Return the first of `variants` that expresses the whole input under some root."""
        for variant in itertools.filterfalse(self._has_arbitrary_word, variants):
            if realisation := self._task.realise_derivation(variant):
                return realisation
            differences = self._find_differences(variant)
            if differences and (self._nearest is None or len(differences) < len(self._nearest[0])):
                self._nearest = differences, variant
        return None

    def describe_result(self, realisation: Realisation) -> RelaxedRealisation:
        """Return `realisation`, a result of `verify_variants`, with its relaxations."""
        tree = realisation.derivation
        is_root_valid = self._task.realise_derivation(tree, self._plain.validator) is not None
        root = () if is_root_valid else (self._describe_root(tree),)
        return RelaxedRealisation(realisation, (*root, *self.describe_signs(tree)))

    def get_near_miss(self) -> RelaxedRealisation | None:
        """Return the derivation with all the input's EPs that lacks the fewest other details."""
        if self._nearest is None:
            return None
        differences, tree = self._nearest
        is_root_valid = self._plain.find_compatible_root(tree.structure) is not None
        root = () if is_root_valid else (self._describe_root(tree),)
        realisation = Realisation(self._relaxed.surface.build_string(tree.words), tree)
        return RelaxedRealisation(realisation, (*root, *self.describe_signs(tree), *differences))

    def describe_signs(self, tree: Derivation) -> list[str]:
        """Return a relaxation for each rule and entry of `tree` that the plain chart lacks."""
        return list(dict.fromkeys(filter(None, map(self._describe_sign, tree.nodes()))))

    def _has_arbitrary_word(self, tree: Derivation) -> bool:
        """Return True if a relaxed entry may have taken a particle that nothing calls for."""
        return any(node.sign in self._variants.relaxations for node in tree.nodes()) and any(
            relaxation.startswith(_UNTRIGGERED) for relaxation in self.describe_signs(tree)
        )

    def _describe_sign(self, node: Derivation) -> str | None:
        grammar, name = self._plain.grammar, node.sign.name
        if node.daughters:
            return f"blocked rule: {name}" if name in grammar.blocked_rules else None
        entry = cast(Entry, node.sign)
        if entry in self._variants.relaxations:
            return self._variants.relaxations[entry]
        if node.generic_word is not None:
            is_plain = (entry, node.words) in self._plain_generic_words
            return None if is_plain else f"generic entry: {name} for '{' '.join(node.words[0])}'"
        if name in grammar.blocked_entries:
            return f"blocked entry: {name}"
        triggers = self._plain.lexical.triggers
        if entry.relations or triggers.build_structures(self._task.semantics, entry):
            return None
        return f"{_UNTRIGGERED}: {name}"

    @cached_property
    def _plain_generic_words(self) -> set[tuple[object, ...]]:
        task = self._plain.create_task(self._task.semantics.original, self._task.limiter)
        return {(leaf.sign, leaf.words) for leaf, _ in task.candidates.generic_words}

    def _describe_root(self, tree: Derivation) -> str:
        plain_names = {root.name for root in self._plain.roots}
        are_unifiable = self._plain.grammar.context.unifier.are_unifiable
        names = [r.name for r in self._relaxed.roots if are_unifiable(r.structure, tree.structure)]
        return f"root: {min(names, key=plain_names.__contains__)}"

    @cached_property
    def _input_without_properties(self) -> Mrs:
        """The input without properties and ICONS, and without an index that no EP has."""
        mrs = self._task.semantics.original
        variables: dict[str, Properties] = dict.fromkeys(mrs.variables, ())
        has_index = any(mrs.index in ep.arguments.values() for ep in mrs.predications)
        return Mrs(
            mrs.top, mrs.index if has_index else None, mrs.predications, variables, mrs.hcons, []
        )

    def _find_differences(self, tree: Derivation) -> list[str]:
        """Return the properties and ICONS that `tree` lacks; none if it differs in other ways."""
        structure = self._task.build_structure(tree)
        if structure is None or self._relaxed.find_compatible_root(structure) is None:
            return []
        actual, general = self._task.extract_mrs(tree), self._input_without_properties
        matcher = self._plain.grammar.context.mrs_matcher
        mapping = matcher.match(general, sort_by_connectivity(general), actual)
        return [] if mapping is None else list(self._compare_details(actual, mapping))

    def _compare_details(self, actual: Mrs, mapping: dict[str, str]) -> Iterator[str]:
        expected, interface = self._task.semantics.original, self._plain.grammar.context.interface
        if expected.index != self._input_without_properties.index:
            yield f"index: {expected.index} is in no EP, and is not expressed"
        for variable, counterpart in mapping.items():
            values = dict(actual.variables[counterpart])
            for name, value in expected.variables[variable]:
                if name not in values or not interface.values.subsumes(value, values[name]):
                    yield describe_property(variable, name, value)
        for left, relation, right in expected.icons:
            if not any(
                (mapping.get(left, link[0]), mapping.get(right, link[2])) == (link[0], link[2])
                and (relation == link[1] or interface.types.are_compatible(relation, link[1]))
                for link in actual.icons
            ):
                yield f"ICONS: {left} {relation} {right} is not expressed"
