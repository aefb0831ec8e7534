# cython: boundscheck=False, wraparound=False, infer_types=True
"""The hypertagger (Espinosa et al. 2008): which lexical candidates are likely for each EP.

A candidate is scored before it is built. Its logit is a sum of terms, whose weights are shared by
all candidates with its chain, its entry, its lexical type, or both type and chain. A semantically
empty word is scored on its anchor: the EP that its index stands for, or else its sister's head.
"""

from typing import TYPE_CHECKING, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.bitsets import (
    COVER_LIMIT,
    Cover,
    cover_from_int,
    covers_equal,
    make_cover,
    make_singleton_cover,
    unite_covers,
)
from cython.cimports.ebl_nlg.chart.derivation import Derivation
from cython.cimports.ebl_nlg.ebl.beam.features import extract_ep_features
from cython.cimports.ebl_nlg.ebl.beam.forms import FormBuilder, Stem
from cython.cimports.ebl_nlg.ebl.beam.graph import InputGraph, pop_lowest
from cython.cimports.ebl_nlg.ebl.beam.tagger import FAILED, PENDING, RULE_CHAIN, SELECTED, Candidate
from cython.cimports.ebl_nlg.ebl.beam.weights import (
    ExampleSet,
    Features,
    WeightTable,
    compute_cost,
    hash_text,
    mix,
    sum_weight_rows,
    sum_weights,
)
from cython.cimports.ebl_nlg.generation.alignment import compute_cover
from cython.cimports.ebl_nlg.generation.lookup import LexicalLookup
from cython.cimports.ebl_nlg.grammar.signs import Entry, Rule, Sign
from cython.cimports.libc.math import INFINITY

from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import RelationSignatures

Indices: TypeAlias = tuple[int, ...]
VacuousWords: TypeAlias = dict[int, list[tuple[int, Indices]]]
Source: TypeAlias = tuple[Sign, Stem | None, Indices]
VacuousRow: TypeAlias = tuple[list[tuple[Source, Indices]], int]
Entries: TypeAlias = list[Entry]
Rules: TypeAlias = list[Rule]
GenericWords: TypeAlias = list[tuple[Derivation, RelationSignatures]]

RULE_CHAIN_ID = RULE_CHAIN

_OWN_FEATURE_COUNT = cython.declare(cython.int, 12)  # See `extract_ep_features`.
_MAX_ALIGNMENTS = 64
_UNSEEN_CHAIN_COST = cython.declare(cython.float, 6)
_CHAIN_OUTPUTS = cython.declare(cython.uint, 1 << 17)  # Above every label.
# A candidate with a lower logit could be selected only if all the others for its EP failed.
_MIN_LOGIT = cython.declare(cython.float, -16)


class Hypertagger:
    if TYPE_CHECKING:
        features: cython.pointer[Features]
        sources: list[Source]
        vacuous_rows: dict[int, VacuousRow]

    def __init__(
        self,
        grammar: Grammar,
        graph: InputGraph,
        lookup: LexicalLookup,
        forms: FormBuilder,
        vacuous_words: VacuousWords,
        table: WeightTable | None,
    ) -> None:
        self.graph, self.lookup, self.forms, self.table = graph, lookup, forms, table
        self.lexicon, self.vacuous_words, self.vacuous_rows = grammar.lexicon, vacuous_words, {}
        self.chain_count = len(forms.chains)
        self.is_chain_blocked = bytearray(self.chain_count)
        self.chains_with_relations = []
        for chain_id, chain in enumerate(forms.chains):
            rules = {grammar.rules[label] for label in chain if grammar.rules[label].relations}
            if rules:
                self.chains_with_relations.append((chain_id, rules))
        column_count = sum([_count_columns(words) for words in vacuous_words.values()])
        self.logit_memory = bytearray(4 * (COVER_LIMIT * self.chain_count + column_count + 1))
        self.chain_logits = cython.cast(
            cython.p_float, cython.cast(cython.p_char, self.logit_memory)
        )
        self.vacuous_logits = self.chain_logits + COVER_LIMIT * self.chain_count
        self.candidate_memory = bytearray()

    def score_candidates(
        self, entries: Entries, generic_words: GenericWords, rules: Rules
    ) -> object:
        """List and score the candidates for the input that `graph` and `lookup` have read."""
        self.sources, self.candidate_count = [], 0
        available_rules = set(rules)
        for chain_id, required_rules in self.chains_with_relations:
            self.is_chain_blocked[chain_id] = not required_rules <= available_rules
        index: cython.int
        for index in range(self.graph.node_count):
            extract_ep_features(self.graph, index, self.features + index)
            if self.table is not None:
                logits = self.chain_logits + index * self.chain_count
                features = self.features + index
                sum_weight_rows(self.table, features, _CHAIN_OUTPUTS, self.chain_count, logits)
            self._add_vacuous_words(index)
        entry: Entry
        for entry in entries:
            self._add_stem(self.forms.get_stem(entry, entry.structure), entry.relations)
        for leaf, relations in generic_words:
            self._add_stem(Stem(leaf), relations)
        rule: Rule
        for rule in rules:
            if not rule.is_lexical and rule.arity <= 2:
                self._add_rule(rule)
        return None

    def add_vacuous_word(self, entry: Entry, anchor: cython.int, cost: cython.float) -> object:
        """Add `entry` under each chain that is not yet a candidate for it at `anchor`.

        It costs `cost` under its likeliest chain, and more under the others. A word that is a
        candidate under some chain costs more again, since training saw it without these.
        """
        logits = self.chain_logits + anchor * self.chain_count
        chain_ids = set(self.forms.get_chain_ids(entry.label))
        max_logit: cython.float = -INFINITY
        chain_id: cython.int
        for chain_id in chain_ids:
            max_logit = max(max_logit, logits[chain_id])
        index: cython.int
        for index in range(self.candidate_count):
            candidate: cython.pointer[Candidate] = self.candidates + index
            if candidate.anchor == anchor and self.sources[candidate.source_index][0] is entry:
                chain_ids.discard(candidate.chain_id)
                cost = max(cost, _UNSEEN_CHAIN_COST)
        self.sources.append((entry, None, ()))
        for chain_id in sorted(chain_ids):
            if not self.is_chain_blocked[chain_id]:
                candidate = self._append(make_cover(0, 0), chain_id, anchor)
                candidate.cost = cost + max_logit - logits[chain_id]
        return None

    def select_candidates(
        self, beam_width: cython.float, max_vacuous_cost: cython.float
    ) -> list[int]:
        """Mark as SELECTED, and return, the pending candidates within the thresholds.

        One with EPs may cost `beam_width` more than the best for one of them. After marking any as
        FAILED, call this again: the best may have changed.
        """
        min_costs = cython.declare(cython.float[COVER_LIMIT])  # type: ignore[valid-type]
        index: cython.int
        ep_index: cython.int
        for ep_index in range(self.graph.node_count):
            min_costs[ep_index] = INFINITY
        for index in range(self.candidate_count):
            candidate: cython.pointer[Candidate] = self.candidates + index
            cover: Cover = make_cover(0, 0) if candidate.state == FAILED else candidate.cover
            while (ep_index := pop_lowest(cython.address(cover))) >= 0:
                min_costs[ep_index] = min(min_costs[ep_index], candidate.cost)
        selected = []
        for index in range(self.candidate_count):
            candidate = self.candidates + index
            cover = candidate.cover
            max_cost: cython.float = 0 if cover.low or cover.high else max_vacuous_cost
            base_cost: cython.float = INFINITY if cover.low or cover.high else 0
            while (ep_index := pop_lowest(cython.address(cover))) >= 0:
                max_cost = max(max_cost, min_costs[ep_index] + beam_width)
                base_cost = min(base_cost, min_costs[ep_index])
            if candidate.state == PENDING and candidate.cost <= max_cost:
                candidate.state, candidate.excess_cost = SELECTED, candidate.cost - base_cost
                selected.append(index)
        return selected

    def find_selected(
        self, entry: Sign, chain_id: cython.int, cover: Cover
    ) -> cython.pointer[Candidate]:
        """Return a selected candidate for `entry` and `chain_id` anchored in `cover`, or NULL."""
        index: cython.int
        for index in range(self.candidate_count):
            candidate: cython.pointer[Candidate] = self.candidates + index
            if (
                candidate.state == SELECTED
                and candidate.chain_id == chain_id
                and covers_equal(unite_covers(cover, make_singleton_cover(candidate.anchor)), cover)
                and self.sources[candidate.source_index][0] is entry
            ):
                return candidate
        return cython.NULL

    def add_examples(self, examples: ExampleSet, gold: set[tuple[str, int, int]]) -> None:
        """Add an example for each candidate. `gold` has (sign name, chain id, anchor) triples."""
        index: cython.int
        offsets = [
            examples.add_features(self.features + index) for index in range(self.graph.node_count)
        ]
        for index in range(self.candidate_count):
            candidate: cython.pointer[Candidate] = self.candidates + index
            sign: Sign = self.sources[candidate.source_index][0]
            label: cython.int = (sign.name, candidate.chain_id, candidate.anchor) in gold
            offset: cython.int = offsets[candidate.anchor]
            count: cython.int = self.features[candidate.anchor].count
            if candidate.chain_id == RULE_CHAIN:
                examples.add_term(offset, count, sign.label, label)
                continue
            examples.add_term(offset, count, _CHAIN_OUTPUTS + candidate.chain_id, -1)
            if candidate.cover.low or candidate.cover.high:
                pair_output = mix(1, sign.label) + candidate.chain_id
                examples.add_term(offset, count, sign.label, -1)
                examples.add_term(offset, _OWN_FEATURE_COUNT, hash_text(sign.name), -1)
                examples.add_term(offset, _OWN_FEATURE_COUNT, pair_output, label)
            else:
                row_output = self.graph.nodes[candidate.anchor].sort
                examples.add_term(offset, count, row_output + candidate.entry_column, -1)
                examples.add_term(offset, count, row_output + candidate.pair_column, label)

    def _add_rule(self, rule: Rule) -> cython.int:
        for alignment in self.lookup.find_alignments(rule.relations)[:_MAX_ALIGNMENTS]:
            self.sources.append((rule, None, alignment))
            cover: Cover = cover_from_int(compute_cover(alignment))
            candidate = self._append(cover, RULE_CHAIN, self.graph.find_head(cover))
            features: cython.pointer[Features] = self.features + candidate.anchor
            if self.table is not None:
                logit = sum_weights(self.table, features.hashes, features.count, rule.label)
                candidate.cost = compute_cost(logit)
        return 0

    def _add_stem(self, stem: Stem, relations: RelationSignatures) -> cython.int:
        entry, table = stem.leaf.sign, self.table
        pair_outputs, name_output = mix(1, entry.label), hash_text(entry.name)
        chain_id: cython.int
        for alignment in self.lookup.find_alignments(relations)[:_MAX_ALIGNMENTS]:
            self.sources.append((entry, stem, alignment))
            cover: Cover = cover_from_int(compute_cover(alignment))
            anchor = self.graph.find_head(cover)
            hashes, count = self.features[anchor].hashes, self.features[anchor].count
            entry_logit: cython.float = 0
            if table is not None:
                entry_logit = sum_weights(table, hashes, count, entry.label)
                entry_logit += sum_weights(table, hashes, _OWN_FEATURE_COUNT, name_output)
            for chain_id in self.forms.get_chain_ids(entry.label):
                logit = entry_logit + self.chain_logits[anchor * self.chain_count + chain_id]
                if self.is_chain_blocked[chain_id] or logit < _MIN_LOGIT:
                    continue
                if table is not None:
                    logit += sum_weights(table, hashes, _OWN_FEATURE_COUNT, pair_outputs + chain_id)
                self._append(cover, chain_id, anchor).cost = compute_cost(logit)
        return 0

    def _add_vacuous_words(self, anchor: cython.int) -> cython.int:
        """Add the semantically empty words that training saw with anchors of this one's sort."""
        sort, logits = self.graph.nodes[anchor].sort, self.vacuous_logits
        words, column_count = self._get_vacuous_row(sort)
        if self.table is not None:
            sum_weight_rows(self.table, self.features + anchor, sort, column_count, logits)
        column: cython.int = 0
        chain_id: cython.int
        for source, chain_ids in words:
            self.sources.append(source)
            entry_column = column
            for chain_id in chain_ids:
                column += 1
                logit = logits[entry_column] + logits[column]
                logit += self.chain_logits[anchor * self.chain_count + chain_id]
                if not self.is_chain_blocked[chain_id] and logit >= _MIN_LOGIT:
                    candidate = self._append(make_cover(0, 0), chain_id, anchor)
                    candidate.cost = compute_cost(logit)
                    candidate.entry_column, candidate.pair_column = entry_column, column
            column += 1
        return 0

    def _get_vacuous_row(self, sort: cython.uint) -> VacuousRow:
        """Return the (source, chain ids) pairs for an anchor's `sort`, and their column count."""
        if sort not in self.vacuous_rows:
            words = self.vacuous_words.get(sort, [])
            sources: list[tuple[Source, Indices]] = [
                ((self.lexicon.get_entry(entry_id), None, ()), chain_ids)
                for entry_id, chain_ids in words
            ]
            self.vacuous_rows[sort] = sources, _count_columns(words)
        return self.vacuous_rows[sort]

    def _append(
        self, cover: Cover, chain_id: cython.int, anchor: cython.int
    ) -> cython.pointer[Candidate]:
        """Add a candidate for the latest source. Earlier pointers to candidates become invalid."""
        if (self.candidate_count + 1) * cython.sizeof(Candidate) > len(self.candidate_memory):
            extra_size = len(self.candidate_memory) + cython.sizeof(Candidate)
            self.candidate_memory = self.candidate_memory + bytes(extra_size)
            address = cython.cast(cython.p_char, self.candidate_memory)
            self.candidates = cython.cast(cython.pointer[Candidate], address)
        candidate: cython.pointer[Candidate] = self.candidates + self.candidate_count
        candidate[0] = Candidate(
            cover, 0, 0, len(self.sources) - 1, chain_id, anchor, PENDING, 0, 0
        )
        self.candidate_count += 1
        return candidate


def _count_columns(words: list[tuple[int, Indices]]) -> int:
    """Each semantically empty entry has a column of its own, and then one for each chain."""
    return sum([1 + len(chain_ids) for _, chain_ids in words])
