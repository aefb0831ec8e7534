# cython: boundscheck=False, infer_types=True
"""Rules and lexical entries, and reading their parts from a structure."""

from typing import TYPE_CHECKING, Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.structures.cells import NOTHING

from ebl_nlg.errors import Location
from ebl_nlg.grammar.context import GrammarContext
from ebl_nlg.semantics.patterns import LABEL

# A predicate, a constant, and each role with a variable index that coindexed roles share.
RelationSignature: TypeAlias = tuple[str, str | None, tuple[tuple[str, int], ...]]
RelationSignatures: TypeAlias = tuple[RelationSignature, ...]


class Sign:
    """A rule or a lexical entry. `signs.pxd` describes the fields."""

    if TYPE_CHECKING:
        label: int
        structure: bytes
        relations: RelationSignatures
        location: Location

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


class Rule(Sign):
    """A syntactic or lexical rule. `record` is a `rules.RuleRecord`."""

    if TYPE_CHECKING:
        is_lexical: bool
        has_affix: bool
        arity: int
        key_daughter: int
        first_slot: int
        fillable_slots: bytes

    def __init__(self, rule_id: cython.int, record: dict[str, Any]) -> None:
        self.label = rule_id
        Sign.__init__(self, record["name"])
        self.structure = record["structure"]
        self.relations = record["relations"]
        self.location = Location(*record["location"])
        self.is_lexical = record["is_lexical"]
        self.has_affix = record["affix"] is not None
        self.arity = record["arity"]
        self.key_daughter = record["key"]
        self.first_slot = record["first_slot"]
        self.fillable_slots = record["feeds"]


class Entry(Sign):
    """A lexical entry."""

    def __init__(
        self,
        name: str,
        type: str,
        label: cython.int,
        structure: bytes,
        words: tuple[str, ...],
        relations: RelationSignatures,
        location: Location,
        is_generic: cython.bint,
    ) -> None:
        Sign.__init__(self, name)
        self.type = type
        self.label = label
        self.structure = structure
        self.words = words
        self.relations = relations
        self.location = location
        self.is_generic = is_generic


class SignReader:
    """Reads the parts of a sign's structure. `sign` and `rule` are offsets in the arena."""

    def __init__(self, context: GrammarContext) -> None:
        self.unifier = context.unifier
        self.lists = context.lists
        self.extractor = context.extractor
        self.settings = context.settings
        self.daughters_feature = context.settings.daughters_feature

    def count_daughters(self, rule: cython.int) -> int:
        path = (self.daughters_feature,) if self.daughters_feature != NOTHING else None
        return len(self.lists.read_items(self.unifier.find_path(rule, path)))

    def get_daughter(self, rule: cython.int, n: cython.int) -> cython.int:
        """Return the offset of the daughter of `rule` with the 0-based index `n`."""
        offset = self.unifier.get_value(rule, self.daughters_feature)
        while n:
            offset = self.unifier.get_value(offset, self.lists.rest_feature)
            n -= 1
        return self.unifier.get_value(offset, self.lists.first_feature)

    def find_relations(self, sign: cython.int, is_rule: cython.bint) -> list[int]:
        """Return the offsets of the relations that an entry has, or that a rule adds."""
        path = self.settings.rule_relations_path if is_rule else self.settings.entry_relations_path
        return self.lists.read_wrapped_items(self.unifier.find_path(sign, path))

    def read_orthography(self, sign: cython.int) -> tuple[str, ...]:
        unifier = self.unifier
        offset = unifier.find_path(sign, self.settings.orthography_path)
        items = self.lists.read_wrapped_items(offset) or [offset]
        texts = [unifier.signature.get_string(unifier.get_type(item)) for item in items]
        return tuple([text for text in texts if text is not None])

    def read_predicates(
        self, sign: cython.int, is_rule: cython.bint
    ) -> list[tuple[str, str | None]]:
        """Return the predicate and the constant of each relation of `sign`."""
        return [
            (self.extractor.read_predicate_name(relation), self.extractor.read_constant(relation))
            for relation in self.find_relations(sign, is_rule)
        ]

    def read_string_predicates(self, sign: cython.int, is_rule: cython.bint) -> list[str]:
        """Return the predicates of `sign` that are strings, and so have no subtypes."""
        unifier, feature = self.unifier, self.settings.geometry.predicate
        return [
            self.extractor.read_predicate_name(relation)
            for relation in self.find_relations(sign, is_rule)
            if unifier.get_type(unifier.get_value(relation, feature))
            >= unifier.signature.first_string_id
        ]

    def read_relation_signatures(
        self, sign: cython.int, is_rule: cython.bint
    ) -> RelationSignatures:
        """Return a signature of each relation, which filters input EPs without unification."""
        unifier, geometry = self.unifier, self.settings.geometry
        offsets_by_relation = []
        for relation in self.find_relations(sign, is_rule):
            roles = [(geometry.label, LABEL), *self.extractor.get_roles(relation)]
            role_offsets = [
                (role, unifier.find_path(relation, (feature, geometry.skolem)))
                for feature, role in roles
            ]
            offsets_by_relation.append(
                [(role, offset) for role, offset in role_offsets if offset != NOTHING]
            )
        indices: dict[int, int] = {}  # The variable index of each node ID.
        coindexed = []
        for role_offsets in offsets_by_relation:
            nodes = [(role, unifier.get_node_id(offset)) for role, offset in role_offsets]
            coindexed.append(
                tuple([(role, indices.setdefault(node, len(indices))) for role, node in nodes])
            )
        pairs = zip(self.read_predicates(sign, is_rule), coindexed, strict=True)
        return tuple([(*predicate_and_constant, roles) for predicate_and_constant, roles in pairs])
