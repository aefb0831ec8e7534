# cython: boundscheck=False, infer_types=True
"""Word forms: an entry under one of the chains of lexical rules that training saw."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.derivation import Derivation
from cython.cimports.ebl_nlg.grammar.signs import Entry, Rule

from ebl_nlg.chart.derivation import DerivationReconstructor
from ebl_nlg.generation.words import Inflector
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import RelationSignatures

Chain: TypeAlias = tuple[int, ...]  # The labels of lexical rules, innermost first.

_MAX_CACHED_STEMS = 20_000


class WordForm:
    def __init__(self, derivation: Derivation, relations: RelationSignatures) -> None:
        self.derivation = derivation
        self.relations = relations


class Stem:
    """An entry's derivation node, with the forms that have been built on it."""

    def __init__(self, leaf: Derivation) -> None:
        self.leaf = leaf
        self.forms: dict[int, list[WordForm]] = {}


class FormBuilder:
    """Builds each form at its first use. Every method can clear the arena.

    `chain_ids_by_label` has the chains that unify with each lexical type met so far.
    """

    def __init__(
        self,
        grammar: Grammar,
        inflector: Inflector,
        chains: Sequence[Chain],
        chain_ids_by_label: dict[int, tuple[int, ...]],
        is_admissible: Callable[[bytes], bool] | None,
    ) -> None:
        self._is_admissible = is_admissible
        self.chains, self.chain_ids_by_label = chains, chain_ids_by_label
        self.chain_ids = {chain: chain_id for chain_id, chain in enumerate(chains)}
        self._grammar, self._inflector = grammar, inflector
        self._reconstructor = DerivationReconstructor(grammar)
        self._restrictor = grammar.context.settings.mother_restrictor
        self._stems: dict[tuple[Entry, bytes], Stem] = {}

    def get_stem(self, entry: Entry, structure: bytes) -> Stem:
        """Return the stem of `entry` with `structure`, which may include a trigger's constraint."""
        stem = self._stems.get((entry, structure))
        if stem is None:
            if len(self._stems) > _MAX_CACHED_STEMS:
                self._stems.clear()
            leaf = Derivation(entry, (), (entry.words,), 0, structure)
            stem = self._stems[entry, structure] = Stem(leaf)
        return stem

    def get_chain_ids(self, label: Any) -> tuple[int, ...]:
        """Return the chains that unify with the lexical type that has this `label`."""
        chain_ids = self.chain_ids_by_label.get(label)
        if chain_ids is None:
            unifier, rules = self._grammar.context.unifier, self._grammar.rules
            unifier.clear()
            structures: dict[Chain, bytes | None] = {}
            structures[()] = unifier.store(unifier.create_atom(label - len(rules)))
            for chain in self.chains:
                for end in range(1, len(chain) + 1):
                    if chain[:end] not in structures:
                        daughter = structures[chain[: end - 1]]
                        structures[chain[:end]] = self._apply_rule(rules[chain[end - 1]], daughter)
            chain_ids = tuple([n for n, chain in enumerate(self.chains) if structures[chain]])
            self.chain_ids_by_label[label] = chain_ids
        return chain_ids

    def get_forms(self, stem: Stem, chain_id: Any) -> list[WordForm]:
        """Return the forms with a suppletive rule, and then the form of exactly this chain."""
        if chain_id not in stem.forms:
            rules = [self._grammar.rules[label] for label in self.chains[chain_id]]
            is_blocked = any([rule.name in self._grammar.blocked_rules for rule in rules])
            variants = [] if is_blocked else self._list_variants(stem.leaf, rules)
            forms = [self._build_form(stem.leaf, variant) for variant in variants]
            stem.forms[chain_id] = [form for form in forms if form is not None]
        return stem.forms[chain_id]

    def _build_form(self, leaf: Derivation, rules: list[Rule]) -> WordForm | None:
        word = self._build_word(leaf, rules)
        if word is None or (self._is_admissible and not self._is_admissible(word.structure)):
            return None
        adds_eps = any([cython.cast(Rule, rule).relations for rule in rules])
        if not adds_eps and not cython.cast(Entry, leaf.sign).is_generic:
            return WordForm(word, leaf.sign.relations)
        unifier = self._grammar.context.unifier
        unifier.clear()
        root = unifier.load(word.structure)
        return WordForm(word, self._grammar.reader.read_relation_signatures(root, False))

    def _list_variants(self, leaf: Derivation, rules: list[Rule]) -> list[list[Rule]]:
        """Return `rules`, after its variants with a suppletive rule in place of the first affix."""
        names = self._inflector.select_for(leaf).find_suppletive_rules(leaf.words[0])
        affix_indices = [n for n, rule in enumerate(rules) if rule.has_affix]
        if not names or not affix_indices or rules[affix_indices[0]].name in names:
            return [rules]
        grammar, index = self._grammar, affix_indices[0]
        variants = [
            [*rules[:index], grammar.rules_by_name[name], *rules[index + 1 :]]
            for name in names
            if name not in grammar.blocked_rules
        ]
        return [*variants, rules]

    def _build_word(self, leaf: Derivation, rules: list[Rule]) -> Derivation | None:
        inflector, word = self._inflector.select_for(leaf), leaf
        for rule in rules:
            orthography = inflector.inflect(word.words[0], rule)
            structure = None if orthography is None else self._apply_rule(rule, word.structure)
            if orthography is None or structure is None:
                return None
            word = Derivation(rule, (word,), (orthography,), 0, structure)
        return word

    def _apply_rule(self, rule: Rule, daughter: bytes | None) -> bytes | None:
        if daughter is None:
            return None
        return self._reconstructor.apply_rule(rule.structure, (daughter,), self._restrictor)
