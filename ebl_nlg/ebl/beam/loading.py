# cython: boundscheck=False, wraparound=False, infer_types=True
"""Building the candidates that the hypertagger selects, and adding them to the beam search."""

from collections.abc import Collection
from typing import TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.bitsets import Cover, cover_from_int, unite_covers
from cython.cimports.ebl_nlg.chart.derivation import Derivation
from cython.cimports.ebl_nlg.ebl.beam.features import compute_word_tag
from cython.cimports.ebl_nlg.ebl.beam.forms import Stem, WordForm
from cython.cimports.ebl_nlg.ebl.beam.search import BeamSearch
from cython.cimports.ebl_nlg.ebl.beam.tagger import FAILED, RULE_CHAIN, Candidate, Hypertagger
from cython.cimports.ebl_nlg.generation.alignment import compute_cover
from cython.cimports.ebl_nlg.generation.input_semantics import InputSemantics
from cython.cimports.ebl_nlg.generation.triggers import TriggerIndex
from cython.cimports.ebl_nlg.grammar.signs import Entry, Rule

Indices: TypeAlias = tuple[int, ...]


class CandidateLoader:
    """One is made for each input."""

    def __init__(
        self,
        semantics: InputSemantics,
        tagger: Hypertagger,
        search: BeamSearch,
        triggers: TriggerIndex,
        excluded_rules: Collection[Rule],
        joining_labels: Collection[int],
        allows_untriggered_words: bool = False,
    ) -> None:
        self.joining_labels = joining_labels
        self.allows_untriggered_words = allows_untriggered_words
        self.semantics, self.tagger, self.search = semantics, tagger, search
        self.builder, self.triggers = search.builder, triggers
        self.excluded_rules = excluded_rules
        self.triggered_stems: dict[Entry, list[Stem]] = {}
        self.head_words: dict[Derivation, Derivation] = {}

    def load_candidates(self, beam_width: cython.float, max_vacuous_cost: cython.float) -> object:
        """Add what `Hypertagger.select_candidates` selects. A failure admits the next best."""
        has_failed: cython.bint = True
        index: cython.int
        while has_failed and not self.search.limiter.check_limits():
            has_failed = False
            for index in self.tagger.select_candidates(beam_width, max_vacuous_cost):
                candidate: cython.pointer[Candidate] = self.tagger.candidates + index
                if not self._load_candidate(candidate):
                    candidate.state = FAILED
                    has_failed |= candidate.cover.low != 0 or candidate.cover.high != 0
        return None

    def score_phrase(self, phrase: Derivation, alignment: Indices) -> bool:
        """Set the cost of a template instance to that of its words, if all have been selected."""
        cover: Cover = cover_from_int(compute_cover(alignment))
        nodes = self.builder.graph.nodes
        cost: cython.float = 0
        head: cython.pointer[Candidate] = cython.NULL
        pending = [phrase]
        while pending:
            node: Derivation = pending.pop()
            if node.daughters and not cython.cast(Rule, node.sign).is_lexical:
                pending += node.daughters
                continue
            candidate = self._find_word_candidate(node, cover)
            if candidate is cython.NULL:
                return False
            cost += candidate.excess_cost
            if (candidate.cover.low or candidate.cover.high) and (
                head is cython.NULL or nodes[candidate.anchor].depth < nodes[head.anchor].depth
            ):
                head, self.head_words[phrase] = candidate, node
        phrase.cost = cost
        return head is not cython.NULL

    def load_phrase(self, phrase: Derivation, alignment: Indices) -> None:
        """Add a template instance that has passed `score_phrase`, and has its structure."""
        edge = self.builder.create_initial_edge(phrase, alignment, 0)
        if edge:
            edge.passive.cost = phrase.cost
            edge.head_word = compute_word_tag(self.head_words[phrase])
            self.search.push_edge(edge)

    def _find_word_candidate(self, word: Derivation, cover: Cover) -> cython.pointer[Candidate]:
        chain: Indices = ()
        while word.daughters:
            chain, word = (word.sign.label, *chain), word.daughters[0]
        chain_id = self.tagger.forms.chain_ids.get(chain)
        return (
            cython.NULL
            if chain_id is None
            else self.tagger.find_selected(word.sign, chain_id, cover)
        )

    def _load_candidate(self, candidate: cython.pointer[Candidate]) -> cython.bint:
        sign, stem, alignment = self.tagger.sources[candidate.source_index]
        if candidate.chain_id == RULE_CHAIN:
            return self._load_rule(candidate, cython.cast(Rule, sign), alignment)
        if stem is not None:
            return self._load_word(candidate, stem, alignment)
        stems = self._get_triggered_stems(cython.cast(Entry, sign))
        return any([self._load_word(candidate, stem, ()) for stem in stems])

    def _load_rule(
        self, candidate: cython.pointer[Candidate], rule: Rule, alignment: Indices
    ) -> cython.bint:
        if rule in self.excluded_rules:
            return False
        compiled = self.builder.add_rule(rule, alignment)
        if compiled:
            compiled.cost = candidate.excess_cost
            self.search.apply_new_rule(compiled)
            if rule.label in self.joining_labels:
                self.search.joined_cover = unite_covers(self.search.joined_cover, compiled.related)
        return compiled is not cython.NULL

    def _load_word(
        self, candidate: cython.pointer[Candidate], stem: Stem, alignment: Indices
    ) -> cython.bint:
        is_loaded: cython.bint = False
        for form in self.tagger.forms.get_forms(stem, candidate.chain_id):
            is_loaded |= self._load_form(candidate, form, alignment)
        return is_loaded

    def _load_form(
        self, candidate: cython.pointer[Candidate], form: WordForm, alignment: Indices
    ) -> cython.bint:
        alignments = [alignment]
        if len(form.relations) != len(alignment):  # The chain adds EPs.
            alignments = self.tagger.lookup.find_alignments(form.relations)
            alignments = [other for other in alignments if set(other).issuperset(alignment)]
        is_loaded: cython.bint = False
        for word_alignment in alignments:
            edge = self.builder.create_initial_edge(
                form.derivation, word_alignment, candidate.anchor
            )
            if edge:
                edge.passive.cost, is_loaded = candidate.excess_cost, True
                self.search.push_edge(edge)
        return is_loaded

    def _get_triggered_stems(self, entry: Entry) -> list[Stem]:
        if entry not in self.triggered_stems:
            structures = self.triggers.build_structures(self.semantics, entry)
            if self.allows_untriggered_words and not structures:
                structures = [entry.structure]
            self.triggered_stems[entry] = [
                self.tagger.forms.get_stem(entry, structure) for structure in structures
            ]
        return self.triggered_stems[entry]
