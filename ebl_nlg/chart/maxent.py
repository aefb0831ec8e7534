"""A grammar's maximum-entropy model (Toutanova et al. 2005), for parsing and generation.

A line such as `(7) [1 (2) grandmother mother rule daughter daughter] 0.3` gives a weight to a local
tree below some ancestors, of which the topmost may be `^`. An entry is written as its lexical type
over its quoted form.
"""

from ebl_nlg.chart.costs import ABSENT_LABEL, ROOT_LABEL, UNKNOWN_LABEL, CostTable
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.options import ScoringModel
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.maxent_features import FEATURE_PATTERN
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.mrs import quote_string
from ebl_nlg.text.letters import fold_case

type Names = tuple[str, ...]

_TOP_MARKER = "^"


def load_grammar_model(grammar: Grammar) -> ScoringModel | None:
    """Return the model in the `maxent-model` setting of `grammar`, or None if it is unset."""
    text = grammar.maxent_text
    return None if text is None else MaxentModel(grammar, text).build_scoring_model()


class MaxentModel:
    def __init__(self, grammar: Grammar, text: str) -> None:
        self._get_label_name = grammar.get_label_name
        # Indexed by ancestor count, then by the space-separated names of the feature.
        self._weights: dict[int, dict[str, float]] = {0: {}}
        for depth, names, weight in FEATURE_PATTERN.findall(fold_case(text)):
            weights = self._weights.setdefault(int(depth), {})
            weights[names] = weights.get(names, 0.0) + float(weight)
        self._local_weights = self._weights[0]
        self._min_cost = -max([0.0, *self._local_weights.values()])
        self._is_purely_local = (
            len(self._weights) == 1
            and not grammar.lexicon.generics
            and not any(rule.has_affix or rule.arity > 2 for rule in grammar.rules)
        )

    def build_scoring_model(self) -> ScoringModel:
        costs = CostTable(self._compute_local_cost)
        if self._is_purely_local:
            return ScoringModel(costs, self._compute_entry_cost)
        return ScoringModel(
            costs,
            self._compute_entry_cost,
            self._compute_correction,
            list_corrections=self._list_corrections,
        )

    def _compute_local_cost(self, rule_label: int, first_label: int, second_label: int) -> float:
        if rule_label == ROOT_LABEL:
            return 0.0
        if UNKNOWN_LABEL in (first_label, second_label):
            return self._min_cost
        labels = (
            (rule_label, first_label)
            if second_label == ABSENT_LABEL
            else (rule_label, first_label, second_label)
        )
        return -self._local_weights.get(" ".join(map(self._get_label_name, labels)), 0.0)

    def _compute_entry_cost(self, entry: Entry) -> float:
        return -self._local_weights.get(f"{entry.type} {_quote_form(entry.words)}", 0.0)

    def _compute_correction(self, derivation: Derivation) -> float:
        """Return the cost of non-local features: ancestors, inflected forms, third daughters."""
        return self._list_corrections(derivation)[0]

    def _list_corrections(
        self, node: Derivation, ancestors: Names = (_TOP_MARKER,), forms: Names | None = None
    ) -> list[float]:
        """Return the correction of each subtree of `node`, in pre-order."""
        if forms is None and node.is_word:
            forms = node.words[0]
        name, labels = (
            self._get_label_name(node.sign.label),
            [daughter.sign.label for daughter in node.daughters],
        )
        if isinstance(node.sign, Entry):
            tree = f"{name} {_quote_form(forms or ())}"
            corrections = [-self._compute_entry_cost(node.sign)]
        else:
            tree = " ".join([name, *map(self._get_label_name, labels)])
            corrections = [-self._compute_local_cost(node.sign.label, *[*labels, ABSENT_LABEL][:2])]
        for depth, weights in self._weights.items():
            if depth <= len(ancestors):
                feature = " ".join([*ancestors[len(ancestors) - depth :], tree])
                corrections[0] -= weights.get(feature, 0.0)
        for daughter in node.daughters:
            daughter_corrections = self._list_corrections(daughter, (*ancestors, name), forms)
            corrections[0] += daughter_corrections[0]
            corrections += daughter_corrections
        return corrections


def _quote_form(words: Names) -> str:
    return quote_string(fold_case(" ".join(words)))
