"""Deferring sentence-final lexical rules, such as those that add a full stop, until verification.

The beam search does not know which word will be last, so it would build every phrase once for each
such rule. Instead it applies none, and each rule is tried on the last word of each derivation.

Some constructions, such as appositions, require punctuation on their last word. There a placeholder
rule, such as the one for a comma, stands for the deferred rule, which then replaces it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.ebl.application.expansion import TERMINAL
from ebl_nlg.ebl.application.store import TemplateStore
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.structures.copying import Restrictor

_MIN_FINAL_FRACTION = 0.6  # The fraction of a rule's uses that must be sentence-final.
_MIN_FINAL_COUNT = 10
_MAX_RELAXATION_EXAMPLES = 30


class SentenceFinalRules:
    """The deferred `rules`, and `relaxed_roots`: the roots without the features that they set.

    `placeholder` is the most used affix rule that no deferred rule followed in training, or None.
    """

    def __init__(self, realiser: Realiser, store: TemplateStore) -> None:
        self._realiser, self._expander = realiser, store.expander
        use_counts: Counter[int] = Counter()
        for (label, _, _), count in store.counts.local_tree_counts.items():
            use_counts[label] += count
        rules, final_counts = realiser.grammar.rules, store.counts.final_word_counts
        affix_rules = {rule.label: rule for rule in rules if rule.has_affix and not rule.relations}
        self.rules: tuple[Rule, ...] = tuple(
            rules[label]
            for label, count in final_counts.most_common()
            if count >= max(_MIN_FINAL_COUNT, _MIN_FINAL_FRACTION * use_counts[label])
            if label in affix_rules
        )
        excluded_labels = {rule.label for rule in self.rules}
        excluded_labels |= {
            daughter
            for label, daughter, _ in store.counts.local_tree_counts
            if label in excluded_labels
        }
        placeholders = (
            affix_rules[label]
            for label, count in use_counts.most_common()
            if self.rules and count >= _MIN_FINAL_COUNT
            if label in affix_rules and label not in excluded_labels
        )
        self.placeholder: Rule | None = next(placeholders, None)
        self.relaxed_roots = list(realiser.validator.roots)
        for template_index in range(min(len(store), _MAX_RELAXATION_EXAMPLES) if self.rules else 0):
            record = store.get_record(template_index)
            self._relax_roots(record["steps"], record["example"])

    def apply_rules(self, derivation: Derivation, rules: Sequence[Rule]) -> Iterator[Derivation]:
        """Yield `derivation` with each of `rules` that applies, in turn, and then unchanged."""
        has_placeholder = _find_last_word(derivation).sign is self.placeholder
        for replaces in (True, False) if has_placeholder else (False,):
            for rule in rules:
                if variant := self._apply_to_last_word(derivation, rule, replaces):
                    yield variant
        yield derivation

    def build_variant(self, rule: Rule, derivation: Derivation) -> Derivation | None:
        """Return `derivation` with `rule` and with its structure, or None if they do not unify."""
        last_sign = _find_last_word(derivation).sign
        if last_sign in self.rules:
            return None
        variant = self._apply_to_last_word(derivation, rule, last_sign is self.placeholder)
        reconstructor = self._realiser.forest_builder.reconstructor
        return variant if variant and reconstructor.build_structure(variant) else None

    def _apply_to_last_word(
        self, node: Derivation, rule: Rule, replaces: bool
    ) -> Derivation | None:
        """With `replaces`, `rule` is applied instead of the word's outermost rule."""
        if node.is_word:
            node = node.daughters[0] if replaces else node
            inflector = self._realiser.lexical.inflector.select_for(node)
            orthography = inflector.inflect(node.words[0], rule)
            return Derivation(rule, (node,), (orthography,), node.cost) if orthography else None
        last_daughter = self._apply_to_last_word(node.daughters[-1], rule, replaces)
        if last_daughter is None:
            return None
        words = (*node.words[:-1], last_daughter.words[-1])
        mother = Derivation(node.sign, (*node.daughters[:-1], last_daughter), words, node.cost)
        mother.template_name = node.template_name
        return mother

    def _relax_roots(self, steps: list[int], entries: tuple[str, ...]) -> None:
        """Remove the root features that the tree `steps` satisfies only through its final rules."""
        realiser = self._realiser
        unifier = realiser.grammar.context.unifier
        labels = {rule.label for rule in self.rules}
        last_terminal_end = len(steps) - steps[::-1].index(TERMINAL)
        unpunctuated_steps = steps[:last_terminal_end] + [
            step for step in steps[last_terminal_end:] if step not in labels
        ]
        punctuated, unpunctuated = (
            self._expander.build_mother(variant, entries) for variant in (steps, unpunctuated_steps)
        )
        if punctuated is None or unpunctuated is None:
            return
        root_index = realiser.validator.find_compatible_root(punctuated)
        while root_index >= 0 and not unifier.are_unifiable(
            self.relaxed_roots[root_index], unpunctuated
        ):
            restrictor = Restrictor(anywhere=unifier.get_last_failure()[0][-1:])
            relaxed = unifier.restrict(self.relaxed_roots[root_index], restrictor)
            if relaxed == self.relaxed_roots[root_index]:
                return
            self.relaxed_roots[root_index] = relaxed


def _find_last_word(node: Derivation) -> Derivation:
    while not node.is_word:
        node = node.daughters[-1]
    return node
