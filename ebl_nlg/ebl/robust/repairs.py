"""Changes to an input that the grammar cannot realise as it stands."""

from collections.abc import Iterator
from typing import NamedTuple

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.generation.task import GenerationTask
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics.mrs import Mrs, Predication, Properties, get_variable_sort
from ebl_nlg.semantics.variables import UnrealisableError


class RelaxedInput(NamedTuple):
    """An MRS, how it departs from the input, and the input's EPs that it lacks."""

    mrs: Mrs
    relaxations: tuple[str, ...] = ()
    removed_eps: tuple[Predication, ...] = ()

    def remove_property(self, variable: str, name: str) -> RelaxedInput:
        mrs, properties = self.mrs, self.mrs.variables[variable]
        variables = mrs.variables | {variable: tuple(p for p in properties if p[0] != name)}
        return RelaxedInput(
            Mrs(mrs.top, mrs.index, mrs.predications, variables, mrs.hcons, mrs.icons),
            (*self.relaxations, describe_property(variable, name, dict(properties)[name])),
            self.removed_eps,
        )

    def remove_eps(self, eps: list[Predication]) -> RelaxedInput:
        """Return the input without `eps`, and without the constraints that only they need."""
        mrs = self.mrs
        remaining = [ep for ep in mrs.predications if ep not in eps]
        used = {mrs.top, *(name for ep in remaining for name in (ep.label, *ep.arguments.values()))}
        hcons, icons = (
            [link for link in links if link[0] in used and link[2] in used]
            for links in (mrs.hcons, mrs.icons)
        )
        index = mrs.index if mrs.index in used else None
        reduced = Mrs(mrs.top, index, remaining, mrs.variables, hcons, icons)
        return RelaxedInput(reduced, self.relaxations, (*self.removed_eps, *eps))

    def list_property_removals(self, eps: list[Predication]) -> Iterator[RelaxedInput]:
        """Yield the input without each one property of the arguments of `eps`, in turn."""
        variables = (name for ep in eps for _, name in sorted(ep.arguments.items()))
        for variable in dict.fromkeys(variables):
            for name, _ in self.mrs.variables.get(variable, ()):
                yield self.remove_property(variable, name)


def is_surface(predicate: str) -> bool:
    """Return True if `predicate` stands for a word, as `_dog_n_1` does and `compound` does not."""
    return predicate.startswith("_")


def describe_property(variable: str, name: str, value: str) -> str:
    return f"property: {name}: {value} of {variable} is not expressed"


def remove_invalid_properties(mrs: Mrs, grammar: Grammar) -> RelaxedInput:
    """Return `mrs` without the properties that `grammar` has no variables for."""
    relaxed = RelaxedInput(mrs)
    for variable, properties in mrs.variables.items():
        sort = get_variable_sort(variable)
        if not _is_representable(grammar, sort, properties):
            valid: Properties = ()
            for pair in properties:
                if _is_representable(grammar, sort, (*valid, pair)):
                    valid += (pair,)
                else:
                    relaxed = relaxed.remove_property(variable, pair[0])
    return relaxed


def find_uncoverable_eps(task: GenerationTask) -> list[Predication]:
    """Return the EPs of `task` that no entry, generic word or rule unifies with.

    A rule's abstract predicate may subsume a surface predicate, but does not express it.
    """
    candidates, coverage = task.candidates, 0
    lookup, predications = candidates.lookup, task.semantics.mrs.predications
    for rule in candidates.rules:
        for alignment in lookup.find_alignments(rule.relations):
            for ep_index, relation in zip(alignment, rule.relations, strict=True):
                if is_surface(relation[0]) or not is_surface(predications[ep_index].predicate):
                    coverage |= 1 << ep_index
    leaves = [(Derivation(e, (), (e.words,)), e.relations) for e in candidates.entries]
    for leaf, relations in (*leaves, *candidates.generic_words):
        for alignment in lookup.find_alignments(relations):
            cover = sum(1 << ep_index for ep_index in alignment)
            if cover & ~coverage and lookup.specialise(leaf.structure, False, alignment):
                coverage |= cover
    return [ep for ep_index, ep in enumerate(predications) if not coverage >> ep_index & 1]


def _is_representable(grammar: Grammar, sort: str, properties: Properties) -> bool:
    try:
        grammar.context.variables.get_constraint(sort, properties)
    except UnrealisableError:
        return False
    return True
