"""Lookahead on root constraints that apply to every constituent, such as a genre or a dialect.

Where all phrasal rules share a feature between the mother and each daughter, a word or rule whose
value unifies with no root can be in no result. The chart alone does not detect this: such edges are
packed into underspecified ones, and fail only when a complete derivation is unified with a root.

Soundness. By induction over a derivation, the root's value of a shared feature is the same node as
that of each phrase and word in it, unless the feature is one of the deleted daughters. Lexical
rules may change the value, so only complete words are tested.
"""

from ebl_nlg.grammar.grammar import Grammar, Instance
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.structures.paths import PathSet


class RootFeatureFilter:
    """Tests signs against the roots' values of the shared features. `__init__` clears the arena."""

    def __init__(self, grammar: Grammar, roots: list[Instance]) -> None:
        self._unifier, self._reader = grammar.context.unifier, grammar.reader
        self._unifier.clear()
        phrasal = [
            rule
            for rule in grammar.rules
            if not rule.is_lexical and rule.name not in grammar.blocked_rules
        ]
        root_features = [
            feature
            for feature, _ in self._unifier.list_arcs(self._unifier.load(roots[0].structure))
        ]
        shared = [
            (feature,)
            for feature in root_features
            if feature not in grammar.context.settings.deleted_features
            and all(self._is_shared_by_rule(rule, feature) for rule in phrasal)
        ]
        self._paths = PathSet(self._unifier.signature, shared)
        self._root_vectors = {self._paths.read_structure_types(root.structure) for root in roots}
        self._acceptance_cache: dict[bytes, bool] = {}
        self.has_shared_features = bool(shared)
        self.excluded_rules = {
            rule for rule in phrasal if shared and not self.accepts(rule.structure)
        }

    def accepts(self, sign: bytes) -> bool:
        """Return True if `sign`, alone or as a daughter of phrasal rules, can be under a root."""
        types = self._paths.read_structure_types(sign)
        is_accepted = self._acceptance_cache.get(types)
        if is_accepted is None:
            is_accepted = any(
                self._paths.are_compatible(types, root_vector) for root_vector in self._root_vectors
            )
            self._acceptance_cache[types] = is_accepted
        return is_accepted

    def _is_shared_by_rule(self, rule: Rule, feature: int) -> bool:
        """Return True if the mother and all daughters of `rule` share the value of `feature`."""
        unifier = self._unifier
        unifier.clear()
        mother = unifier.load(rule.structure)
        signs = [mother, *(self._reader.get_daughter(mother, index) for index in range(rule.arity))]
        values = [unifier.find_path(sign, (feature,)) for sign in signs]
        return min(values) >= 0 and len(set(map(unifier.get_node_id, values))) == 1
