"""The entries, rules and lexical edges for one input. Edges are built on first use."""

from collections.abc import Iterator
from typing import cast

from ebl_nlg.chart.derivation import Derivation, InitialEdge
from ebl_nlg.chart.options import PruningPolicy, ScoringModel
from ebl_nlg.chart.productions import Production
from ebl_nlg.generation.alignment import compute_cover
from ebl_nlg.generation.constants import ConstantFilter
from ebl_nlg.generation.generics import GenericEntries
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.generation.lookup import LexicalLookup
from ebl_nlg.generation.triggers import TriggerIndex
from ebl_nlg.grammar.signs import Entry, RelationSignatures, Rule
from ebl_nlg.semantics.mrs import Predication


class LexicalCandidates:
    """The result of lexical lookup for `semantics`.

    `unmatched_eps` holds the EPs whose predicate is in no entry, rule or generic entry.
    """

    def __init__(
        self,
        semantics: InputSemantics,
        lookup: LexicalLookup,
        generics: GenericEntries,
        triggers: TriggerIndex,
        model: ScoringModel,
    ) -> None:
        self.semantics = semantics
        self.model = model
        self.lookup = lookup
        self._triggers = triggers
        self._edge_cache: dict[tuple[Entry, bytes], list[InitialEdge]] = {}
        self._productions: dict[Rule, list[Production]] = {}
        lookup.set_input(semantics)
        self.entries: list[Entry] = lookup.find_entries()
        self.rules: list[Rule] = lookup.find_rules()
        self.unmatched_eps: list[Predication] = []
        self.generic_words: list[tuple[Derivation, RelationSignatures]] = []
        self._generic_edges: list[InitialEdge] = []
        for ep_index, predication in enumerate(semantics.mrs.predications):
            if not lookup.matched >> ep_index & 1:
                self.add_generics(predication, generics)
        if self.unmatched_eps:  # A generic word for one EP may cover others too.
            covered = {relation[0] for _, relations in self.generic_words for relation in relations}
            self.unmatched_eps = [
                ep for ep in self.unmatched_eps if ep.constant or ep.predicate not in covered
            ]
        self._constant_filter = ConstantFilter(semantics, lookup.grammar)

    def build_lexical_edges(self, policy: PruningPolicy | None) -> list[InitialEdge]:
        """Return the edges of the entries that `policy` selects, before any lexical rule."""
        entries = self.entries
        vacuous_entries = self._triggers.find_candidate_entries(self.semantics)
        if policy is not None:
            entries, vacuous_entries = (
                policy.select_entries(entries),
                policy.select_entries(vacuous_entries),
            )
        edges = list(self._generic_edges)
        for entry in entries:
            edges += self._get_entry_edges(entry, entry.structure)
        if len(entries) < len(self.entries):
            edges += self._build_fallback_edges(edges, entries)
        for entry in vacuous_entries:
            for structure in self._triggers.build_structures(self.semantics, entry):
                edges += self._get_entry_edges(entry, structure)
        return edges

    def add_vacuous_entry(self, entry: Entry) -> None:
        """Add the semantically vacuous `entry`, whether or not a trigger rule selects it."""
        self._generic_edges += self._get_entry_edges(entry, entry.structure)

    def get_productions(self, rule: Rule) -> list[Production]:
        """Return one production for each alignment of `rule` with the input's EPs."""
        if rule not in self._productions:
            self._productions[rule] = self.lookup.build_productions(rule)
        return self._productions[rule]

    def _build_fallback_edges(
        self, lexical_edges: list[InitialEdge], selected_entries: list[Entry]
    ) -> list[InitialEdge]:
        """Return edges of unselected entries for the EPs that `lexical_edges` do not cover."""
        uncovered = self.semantics.full_coverage
        for edge in lexical_edges:
            uncovered &= ~edge.coverage
        others = self.lookup.find_covering_entries(uncovered) if uncovered else ()
        return [
            edge
            for entry in others
            if entry not in selected_entries
            for edge in self._get_entry_edges(entry, entry.structure)
            if edge.coverage & uncovered
        ]

    def _get_entry_edges(self, entry: Entry, structure: bytes) -> list[InitialEdge]:
        edges = self._edge_cache.get((entry, structure))
        if edges is None:
            cost = self.model.entry_cost(entry)
            node = Derivation(entry, (), (entry.words,), cost, structure)
            edges = self.lookup.build_edges(node, entry.relations)
            edges = self._constant_filter.filter_edges(edges, self._list_initial_signs)
            self._edge_cache[entry, structure] = edges
        return edges

    def _list_initial_signs(self) -> Iterator[tuple[bytes, int]]:
        """Yield the structure and the cover of each entry that any search could start from."""
        for edge in self._generic_edges:
            yield edge.derivation.structure, edge.coverage
        for entry in (*self.entries, *self._triggers.find_candidate_entries(self.semantics)):
            for alignment in self.lookup.find_alignments(entry.relations):
                yield entry.structure, compute_cover(alignment)

    def add_generics(self, predication: Predication, generics: GenericEntries) -> None:
        """Add the generic words for `predication`, whether or not the lexicon has an entry."""
        words = list(generics.instantiate(predication, self.semantics))
        self.generic_words += words
        for node, relations in words:
            node.cost = self.model.entry_cost(cast(Entry, node.sign))
            self._generic_edges += self.lookup.build_edges(node, relations)
        if not words and not self.lookup.has_signs_for(predication):
            self.unmatched_eps.append(predication)
