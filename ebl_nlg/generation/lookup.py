# cython: boundscheck=False, infer_types=True
"""Find the entries and rules whose relations occur in an input, and align them with its EPs."""

from typing import TYPE_CHECKING, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.derivation import Derivation, InitialEdge
from cython.cimports.ebl_nlg.chart.productions import Production
from cython.cimports.ebl_nlg.generation.alignment import Aligner, compute_cover
from cython.cimports.ebl_nlg.generation.input_semantics import InputSemantics
from cython.cimports.ebl_nlg.grammar.signs import Entry, Rule, Sign
from cython.cimports.ebl_nlg.semantics.mrs import Predication
from cython.cimports.ebl_nlg.structures.cells import (
    LINK,
    get_cell_count,
    get_cells,
    get_tag,
    get_value,
)
from cython.cimports.ebl_nlg.structures.copying import Restrictor

from ebl_nlg.generation.alignment import Alignment, Coverage
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import RelationSignature, RelationSignatures

IndexKey: TypeAlias = str | tuple[str, str]  # A predicate, or a predicate and a constant.

_MAX_CACHED_PREDICATES = 50_000


def has_atom(structure: bytes, type: cython.int) -> bool:
    """Return True if some node of `structure` has exactly the type or string `type`."""
    cells = get_cells(structure)
    i: cython.int
    for i in range(get_cell_count(structure)):
        if get_value(cells[i]) == type and get_tag(cells[i]) != LINK:
            return True
    return False


class LexicalLookup:
    """Lexical lookup for one input at a time.

    After `find_entries` and `find_rules`, `matched` is the bit set of EPs that a sign may cover.
    An EP with a constant counts only for a sign that names the constant. ACE counts any sign with
    the predicate, and so never tries its generic entries for a number that the lexicon lacks.
    """

    if TYPE_CHECKING:
        semantics: InputSemantics
        matched: Coverage
        rules_by_predicate: dict[str, list[Rule]]
        keys_by_predicate: dict[str, tuple[str, ...]]
        entries_by_key: dict[IndexKey, tuple[Entry, ...]]
        ep_indices_by_key: dict[str, list[int]]
        alignment_cache: dict[RelationSignatures, list[Alignment]]

    def __init__(self, grammar: Grammar, restrictor: Restrictor) -> None:
        self.grammar = grammar
        self.unifier = grammar.context.unifier
        self.reader = grammar.reader
        self.restrictor = restrictor
        self.aligner = Aligner()
        self.keys_by_predicate, self.entries_by_key, self.rules_by_predicate = {}, {}, {}
        for rule in grammar.rules:
            if rule.relations and rule.name not in grammar.blocked_rules:
                self.rules_by_predicate.setdefault(rule.relations[0][0], []).append(rule)
        rule_predicates = {relation[0] for rule in grammar.rules for relation in rule.relations}
        related = grammar.context.interface.predicates.filter_hierarchical(rule_predicates)
        self.entry_ids_by_key = grammar.lexicon.ids_by_predicate
        self.hierarchical_predicates = frozenset(
            {*related, *grammar.image.load_value("related predicates")}
        )
        # Quotes are not significant in an input. A name of both a string and a type is the string.
        self.string_predicates = set()
        if not grammar.context.interface.is_declared:
            self.string_predicates.update(grammar.image.load_value("strings named like types"))

    def set_input(self, semantics: InputSemantics) -> object:
        """Index the EPs of `semantics`, which the other methods then refer to."""
        if semantics is not self.semantics:
            self.semantics, self.ep_indices_by_key, self.matched = semantics, {}, 0
            self.constant_coverage, self.alignment_cache = 0, {}
            predication: Predication
            for ep_index, predication in enumerate(semantics.mrs.predications):
                if predication.constant is not None:
                    self.constant_coverage |= compute_cover((ep_index,))
                for key in self.get_predicate_keys(predication.predicate):
                    self.ep_indices_by_key.setdefault(key, []).append(ep_index)
        return None

    def get_predicate_keys(self, predicate: str) -> tuple[str, ...]:
        """Return `predicate` and the more or less specific predicates of the grammar's signs."""
        keys = self.keys_by_predicate.get(predicate)
        if keys is None:
            if len(self.keys_by_predicate) > _MAX_CACHED_PREDICATES:
                self.keys_by_predicate.clear()
                self.entries_by_key.clear()
            hierarchy = self.grammar.context.interface.predicates
            comparable = hierarchy.find_comparable(predicate, self.hierarchical_predicates)
            if predicate in self.string_predicates:
                comparable = [other for other in comparable if hierarchy.subsumes(other, predicate)]
            keys = self.keys_by_predicate[predicate] = (predicate, *comparable)
        return keys

    def get_indexed_entries(self, key: IndexKey) -> tuple[Entry, ...]:
        """Return the entries under `key` in the lexicon's index that are not blocked."""
        entries = self.entries_by_key.get(key)
        if entries is None:
            lexicon, blocked = self.grammar.lexicon, self.grammar.blocked_entries
            entry_ids = self.entry_ids_by_key.get(key, ())
            entries = tuple(
                [
                    lexicon.get_entry(entry_id)
                    for entry_id in entry_ids
                    if lexicon.names[entry_id] not in blocked
                ]
            )
            if entry_ids:
                self.entries_by_key[key] = entries
        return entries

    def find_entries(self) -> list[Entry]:
        """Return the entries all of whose predicates are in the input."""
        return self._find_matching_entries(self.semantics.mrs.predications)

    def _find_matching_entries(self, predications: list[Predication]) -> list[Entry]:
        keys: dict[IndexKey, None] = {}
        predication: Predication
        for predication in predications:
            for key in self.get_predicate_keys(predication.predicate):
                keys[key] = None
                if predication.constant is not None:
                    keys[key, predication.constant] = None
        entries = []
        results: dict[RelationSignatures, bool] = {}  # Many entries have equal relations.
        entry: Entry
        for index_key in keys:
            for entry in self.get_indexed_entries(index_key):
                is_match = results.get(entry.relations)
                if is_match is None:
                    is_match = results[entry.relations] = self.matches_input(entry)
                if is_match:
                    entries.append(entry)
        return entries

    def find_rules(self) -> list[Rule]:
        """Return the rules that add EPs and all of whose predicates are in the input."""
        return [
            rule
            for key in self.ep_indices_by_key
            for rule in self.rules_by_predicate.get(key, ())
            if self.matches_input(rule)
        ]

    def find_covering_entries(self, cover: Coverage) -> list[Entry]:
        """Return the entries of `find_entries` that are indexed under an EP in `cover`."""
        predications = self.semantics.mrs.predications
        return self._find_matching_entries(
            [ep for ep_index, ep in enumerate(predications) if cover >> ep_index & 1]
        )

    def has_signs_for(self, predication: Predication) -> bool:
        """Return True if a sign without a constant could cover `predication`, which has one."""
        signs = (
            [*self.find_entries(), *self.find_rules()] if predication.constant is not None else []
        )
        predicates_without_constant = {
            predicate
            for sign in signs
            for predicate, constant, _ in sign.relations
            if constant is None
        }
        return not predicates_without_constant.isdisjoint(
            self.get_predicate_keys(predication.predicate)
        )

    def is_matched(self, ep_index: int) -> bool:
        """Return True if an entry or rule may cover the EP, which then gets no generic entry."""
        self.find_entries()
        self.find_rules()
        return bool(self.matched >> ep_index & 1)

    def find_alignments(self, relations: RelationSignatures) -> list[Alignment]:
        """Return the alignments of `relations` with the input. The caller must not mutate them."""
        alignments = self.alignment_cache.get(relations)
        if alignments is None:
            choices = [self._get_candidate_eps(relation) for relation in relations]
            alignments = self.aligner.find_alignments(self.semantics, relations, choices)
            self.alignment_cache[relations] = alignments
        return alignments

    def build_edges(
        self, derivation: Derivation, relations: RelationSignatures
    ) -> list[InitialEdge]:
        """Return an edge for the leaf `derivation` for each unifiable alignment of `relations`."""
        edges = []
        for alignment in self.find_alignments(relations):
            structure = self.specialise(derivation.structure, False, alignment)
            if structure is not None:
                edges.append(InitialEdge(derivation, structure, compute_cover(alignment)))
        return edges

    def build_productions(self, rule: Rule) -> list[Production]:
        """Return a production for each unifiable alignment of the relations of `rule`."""
        productions = []
        for alignment in self.find_alignments(rule.relations):
            structure = self.specialise(rule.structure, True, alignment)
            if structure is not None:
                productions.append(Production(rule, structure, compute_cover(alignment)))
        return productions

    def specialise(
        self, structure: bytes, is_rule: cython.bint, alignment: Alignment
    ) -> bytes | None:
        """Return `structure` unified with the EPs in `alignment` and restricted, or None."""
        root = self.load_specialised(structure, is_rule, alignment)
        return self.unifier.store_uncompacted(root, self.restrictor)

    def load_specialised(
        self, structure: bytes, is_rule: cython.bint, alignment: Alignment
    ) -> cython.int:
        """Return the arena offset of `structure` unified with the EPs in `alignment`, or -1."""
        semantics = self.semantics
        root = semantics.load_structure(structure)
        relations = self.reader.find_relations(root, is_rule)
        i: cython.int
        for i in range(min(len(alignment), len(relations))):
            if not semantics.specialise(relations[i], semantics.mrs.predications[alignment[i]]):
                return -1
        return root

    def specialise_for_cover(self, structure: bytes, cover: int) -> list[bytes]:
        """Specialise a complete word or phrase for each alignment with the EPs in `cover`."""
        self.unifier.clear()
        relations = self.reader.read_relation_signatures(self.unifier.load(structure), False)
        covered = [ep_index for ep_index in range(cover.bit_length()) if cover >> ep_index & 1]
        # A lexical rule may have narrowed a predicate to one that `ep_indices_by_key` lacks.
        choices = [
            [
                ep_index
                for ep_index in self.ep_indices_by_key.get(relation[0], ())
                if ep_index in covered
            ]
            or covered
            for relation in relations
        ]
        alignments = self.aligner.find_alignments(self.semantics, relations, choices)
        structures = [self.specialise(structure, False, alignment) for alignment in alignments]
        return [specialised for specialised in structures if specialised is not None]

    def _get_candidate_eps(self, relation: RelationSignature) -> list[int]:
        choices = self.ep_indices_by_key.get(relation[0], [])
        if relation[1] is None:
            return choices
        predications = self.semantics.mrs.predications
        return [
            ep_index
            for ep_index in choices
            if cython.cast(Predication, predications[ep_index]).constant == relation[1]
        ]

    def matches_input(self, sign: Sign) -> cython.bint:
        """Return True if the input has each predicate of `sign`, and add those EPs to `matched`."""
        for relation in sign.relations:
            if not self._get_candidate_eps(relation):
                return False
        for relation in sign.relations:
            cover = compute_cover(self._get_candidate_eps(relation))
            self.matched |= cover if relation[1] is not None else cover & ~self.constant_coverage
        return True
