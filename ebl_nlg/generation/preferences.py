"""The default order of derivations, for a grammar that has neither a subgrammar nor a model.

The costs express general preferences, and are read from the structure and spelling of each sign.
A phrasal rule costs 1, and the other costs are relative to that.
"""

import unicodedata
from functools import cached_property, partial

from ebl_nlg.chart.costs import ABSENT_LABEL, ROOT_LABEL, CostTable
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.options import ScoringModel
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.grammar.conventions import get_preference_setting as get_setting
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry, Rule
from ebl_nlg.structures.unifier import FeaturePath
from ebl_nlg.text.letters import fold_case

_LEXICAL_RULE_COST = 0.5
# A sentence-final mark costs more than any other, so that it is used only where it is required.
_PUNCTUATION_COST = 1.0
_FINAL_MARK_COSTS = frozendict.fromkeys(".。", 1.2) | frozendict.fromkeys("?？!！", 1.3)
# For a unary rule that turns a clause into a question. It outweighs inversion and an auxiliary.
_QUESTION_RULE_COST = -4.5

_FIRST_DAUGHTER_EP_COST = 0.04  # Puts short constituents before long ones.
# A light daughter precedes the head if it can, and a heavy one follows it.
_LIGHT_PREHEAD_COST = 0.02
_HEAVY_PREHEAD_COST = 0.8
_MAX_LIGHT_EP_COUNT = 2  # As in a pronoun, a name, or an adjective with its degree.

_VACUOUS_WORD_COST = 0.5
_EXTRA_WORD_COST = 0.3
_SYMBOL_COST = 0.7  # For a spelling with a digit, a symbol or a full stop.
_OTHER_LEMMA_COST = 0.9
_RARE_NUMERAL_COST = 0.3
_LETTER_COST = 0.01  # Only breaks ties.


class DefaultPreferences:
    """Builds the default `ScoringModel`s of `grammar`. The constructor clears the arena."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._entry_costs: dict[Entry, float] = {}
        self._lexical_rule_costs: dict[Rule, float] = {}
        self._question_force = tuple(get_setting("question-force"))
        inspector = _RuleInspector(grammar, self._question_force[1])
        self._question_labels = {
            rule.label for rule in grammar.rules if inspector.marks_question(rule)
        }
        self._head_indices = list(map(inspector.find_head_index, grammar.rules))
        width_costs = CostTable(self._compute_width_cost)
        self._statement_model, self._question_model = (
            ScoringModel(
                CostTable(partial(self._compute_rule_cost, is_question)),
                self._get_entry_cost,
                width_costs=width_costs,
            )
            for is_question in (False, True)
        )

    def select_model(self, semantics: InputSemantics) -> ScoringModel:
        """Return the model for `semantics`. Only an explicit question favours question syntax."""
        for properties in semantics.original.variables.values():
            if self._question_force in properties:
                return self._question_model
        return self._statement_model

    def compute_cost(
        self, node: Derivation, model: ScoringModel, cache: dict[Derivation, tuple[float, int]]
    ) -> float:
        """Return the cost of the tree `node` from any search, under a result of `select_model`.

        `cache` has the cost and the EP count of each subtree that was scored before.
        """
        if node not in cache:
            sign, daughters = node.sign, node.daughters
            cost = sum([self.compute_cost(daughter, model, cache) for daughter in daughters], 0.0)
            ep_counts = [cache[daughter][1] for daughter in daughters]
            if isinstance(sign, Entry):
                cost = self._get_entry_cost(sign)
            elif sign.label < len(self._head_indices):  # Not a rule that joins fragments.
                cost += model.costs.get_local_cost(
                    sign.label, daughters[0].sign.label, ABSENT_LABEL
                )
                cost += self._compute_width_cost(sign.label, ep_counts[0], ABSENT_LABEL)
            cache[node] = cost, len(sign.relations) + sum(ep_counts)
        return cache[node][0]

    def _compute_rule_cost(self, is_question: bool, label: int, first: int, _second: int) -> float:
        if label == ROOT_LABEL:
            return 0.0
        rule = self._grammar.rules[label]
        if rule.is_lexical:
            return self._lexical_rule_costs.get(rule) or self._compute_lexical_rule_cost(rule)
        labels = self._question_labels
        if is_question and rule.arity == 1 and label in labels and first not in labels:
            return _QUESTION_RULE_COST
        return 1.0

    def _compute_lexical_rule_cost(self, rule: Rule) -> float:
        probe = "a"
        words = self._grammar.morphology.inflect((probe,), rule.name) if rule.has_affix else None
        affix = "".join(words or ()).replace(probe, "", 1)
        has_letters = not affix or any(map(str.isalnum, affix))
        cost = (
            _LEXICAL_RULE_COST if has_letters else _FINAL_MARK_COSTS.get(affix, _PUNCTUATION_COST)
        )
        self._lexical_rule_costs[rule] = cost
        return cost

    def _compute_width_cost(self, label: int, ep_count: int, _second: int) -> float:
        """Return the cost of a first daughter with `ep_count` EPs in the rule `label`."""
        head_index = self._head_indices[label]
        if head_index is None:
            return 0.0
        if head_index == 0:
            return _FIRST_DAUGHTER_EP_COST * ep_count
        if ep_count <= _MAX_LIGHT_EP_COUNT:
            return _LIGHT_PREHEAD_COST
        return _HEAVY_PREHEAD_COST + _FIRST_DAUGHTER_EP_COST * ep_count

    def _get_entry_cost(self, entry: Entry) -> float:
        cost = self._entry_costs.get(entry)
        if cost is None:
            cost = self._entry_costs[entry] = self._compute_entry_cost(entry)
        return cost

    def _compute_entry_cost(self, entry: Entry) -> float:
        spelling = fold_case("".join(entry.words))
        cost = _LETTER_COST * len(spelling) + _EXTRA_WORD_COST * max(len(entry.words) - 1, 0)
        if not entry.relations:
            return cost + _VACUOUS_WORD_COST
        if entry.is_generic or (spelling.isdecimal() and self._prefers_digits(entry)):
            return cost
        cost += _OTHER_LEMMA_COST * _differs_from_lemma(entry)
        if not spelling.isalpha() and any(map(_is_symbol, spelling)):
            return cost + _SYMBOL_COST
        return cost + _RARE_NUMERAL_COST * self._is_rare_numeral(entry)

    def _prefers_digits(self, entry: Entry) -> bool:
        return any(
            predicate in get_setting("digit-predicates") for predicate, *_ in entry.relations
        )

    def _is_rare_numeral(self, entry: Entry) -> bool:
        """Return True if `entry` spells a number in a way that at most one other entry does."""
        numbers = {constant for _, constant, _ in entry.relations if (constant or "").isdecimal()}
        if not numbers or not entry.words:
            return False
        homonym_ids = self._grammar.lexicon.ids_by_first_word.get(fold_case(entry.words[0]), ())
        return sum(self._constants.get(entry_id) in numbers for entry_id in homonym_ids) <= 2

    @cached_property
    def _constants(self) -> dict[int, str]:
        """The constant of each entry that the lexicon indexes under one, by entry ID."""
        return {
            entry_id: key[1]
            for key, entry_ids in self._grammar.lexicon.ids_by_predicate.items()
            if isinstance(key, tuple)
            for entry_id in entry_ids
        }


class _RuleInspector:
    """Reads rules at the conventional paths. A path that the grammar lacks matches nothing."""

    def __init__(self, grammar: Grammar, question_force: str) -> None:
        self._unifier, self._reader = grammar.context.unifier, grammar.reader
        self._signature = signature = self._unifier.signature
        self._head_paths = self._resolve_paths("head-daughter-paths")
        self._force_paths = self._resolve_paths("force-paths")
        self._main_clause_paths = self._resolve_paths("main-clause-paths")
        self._question_type = signature.type_ids.get(question_force)
        self._false_type = signature.type_ids.get(get_setting("false-type"))

    def marks_question(self, rule: Rule) -> bool:
        """Return True if `rule` is phrasal, and its mother is a question that is not embedded."""
        if rule.is_lexical or rule.relations:
            return False
        root = self._load_rule(rule)
        return self._has_type(root, self._force_paths, self._question_type) and not self._has_type(
            root, self._main_clause_paths, self._false_type
        )

    def find_head_index(self, rule: Rule) -> int | None:
        """Return the index of the head daughter of `rule`, or None if it is unary or has none."""
        if rule.arity == 1 or not self._head_paths:
            return None
        unifier, root = self._unifier, self._load_rule(rule)
        head_ids = [unifier.get_node_id(head) for head in self._find_nodes(root, self._head_paths)]
        for index in range(rule.arity):
            if unifier.get_node_id(self._reader.get_daughter(root, index)) in head_ids:
                return index
        return None

    def _resolve_paths(self, setting_name: str) -> list[FeaturePath]:
        paths = (self._signature.resolve_path(path.split()) for path in get_setting(setting_name))
        return [path for path in paths if path is not None]

    def _load_rule(self, rule: Rule) -> int:
        self._unifier.clear()
        return self._unifier.load(rule.structure)

    def _find_nodes(self, root: int, paths: list[FeaturePath]) -> list[int]:
        return [node for path in paths if (node := self._unifier.find_path(root, path)) >= 0]

    def _has_type(self, root: int, paths: list[FeaturePath], supertype: int | None) -> bool:
        return supertype is not None and any(
            self._signature.subsumes(supertype, self._unifier.get_type(node))
            for node in self._find_nodes(root, paths)
        )


def _differs_from_lemma(entry: Entry) -> bool:
    """Return True if the only predicate of `entry` has a lemma that is spelled otherwise."""
    (predicate, _, _), *other_relations = entry.relations
    if other_relations or not predicate.startswith("_"):
        return False
    return _extract_letters(predicate.split("_")[1]) != _extract_letters("".join(entry.words))


def _extract_letters(text: str) -> str:
    return "".join(filter(str.isalpha, fold_case(text)))


def _is_symbol(character: str) -> bool:
    return character == "." or unicodedata.category(character)[0] in "NS" or character in "#%&@/\\"
