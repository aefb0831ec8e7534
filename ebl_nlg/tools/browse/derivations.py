"""Inspecting derivations: their trees and AVMs, and their unification with a rule or a root."""

from collections.abc import Iterator, Sequence

import attrs

from ebl_nlg.chart.derivation import Derivation, DerivationReconstructor
from ebl_nlg.chart.udf import join_token_forms
from ebl_nlg.errors import InputError
from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.parsing.trees import UNLABELLED, Labeller
from ebl_nlg.text.suggestions import format_suggestions
from ebl_nlg.tools.browse.avm import Avm, build_avm
from ebl_nlg.tools.explain.clashes import Clash, ClashFinder
from ebl_nlg.tools.explain.lenient_unification import list_slot_paths, unify_leniently


@attrs.frozen
class LabelledNode:
    """The rule or entry `name`, with the grammar's `label` if one applies. A leaf has a `form`."""

    name: str
    label: str | None
    template_name: str | None
    form: str | None
    daughters: tuple[LabelledNode, ...]


@attrs.frozen
class Unification:
    """Either the unified structure `avm`, or the `clashes` that prevent it."""

    avm: Avm | None
    clashes: tuple[Clash, ...] = ()


def list_forms(derivation: Derivation) -> list[str]:
    """Return the text of each leaf: its tokens in a parse, and otherwise its inflected words."""
    leaves = [node for node in derivation.nodes() if not node.daughters]
    if all(leaf.tokens for leaf in leaves):
        return [join_token_forms(leaf) for leaf in leaves]
    return [" ".join(words) for words in derivation.words]


class DerivationInspector:
    """Inspects the derivations of the latest input of `grammar`."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._clash_finder = ClashFinder(grammar)
        with grammar.lock:
            self._labeller = Labeller(grammar)

    def build_tree(self, derivation: Derivation) -> LabelledNode:
        reconstructor = DerivationReconstructor(self._grammar)

        def build_node(node: Derivation, forms: Iterator[str]) -> LabelledNode:
            daughters = tuple([build_node(daughter, forms) for daughter in node.daughters])
            structure = reconstructor.build_structure(node)
            label = self._labeller.find_label(structure) if structure else UNLABELLED
            return LabelledNode(
                node.sign.name,
                None if label == UNLABELLED else label,
                node.template_name,
                None if daughters else next(forms),
                daughters,
            )

        with self._grammar.lock:
            return build_node(derivation, iter(list_forms(derivation)))

    def build_avm(self, derivation: Derivation) -> Unification:
        """Return the AVM of `derivation`, or the clashes at its lowest node that does not unify.

        A chart edge can have clashes, because the chart ignores the packing restrictor's features.
        """
        grammar = self._grammar
        with grammar.lock:
            reconstructor = DerivationReconstructor(grammar)
            if structure := reconstructor.build_structure(derivation):
                return Unification(build_avm(structure, grammar))
            for daughter in derivation.daughters:
                if reconstructor.build_structure(daughter) is None:
                    return self.build_avm(daughter)
            rule = grammar.rules_by_name[derivation.sign.name]
            return self.unify_daughters(rule, derivation.daughters)

    def find_host(self, name: str) -> Rule | Instance:
        """Return the rule or root `name`, or raise `InputError`."""
        grammar, name = self._grammar, name.strip().lower()
        if name in grammar.rules_by_name:
            return grammar.rules_by_name[name]
        if any(name in group for group in grammar.instances.values()):
            return grammar.get_roots([name])[0]
        suggestions = format_suggestions(name, grammar.rules_by_name)
        raise InputError(f"the grammar has no rule or root '{name}'{suggestions}")

    def unify_daughters(
        self, host: Rule | Instance, daughters: Sequence[Derivation | None]
    ) -> Unification:
        """Unify `daughters` into the slots of `host`, left to right. None leaves a slot empty."""
        grammar, unifier = self._grammar, self._grammar.context.unifier
        with grammar.lock:
            if clashes := self._clash_finder.find_clashes(host, daughters):
                return Unification(None, clashes)
            structure = host.structure
            for path, daughter in zip(list_slot_paths(host, grammar), daughters, strict=False):
                if daughter is not None:
                    _, root = unify_leniently(unifier, structure, path, daughter.structure)
                    if (unified := unifier.store(root)) is None:
                        raise InputError(f"unification with '{host.name}' gives a cyclic structure")
                    structure = unified
            return Unification(build_avm(structure, grammar))
