# cython: boundscheck=False, infer_types=True
"""The precondition of index accessibility filtering (Carroll and Oepen 2005).

The filter drops an edge whose restricted structure lacks a variable that an EP inside the edge
shares with an EP outside it, or with the input's top or index.

Soundness. A valid realisation has one node for that variable, so some unification above the edge
must reach the node. The restricted structure has no path to it, so the path runs through a
restricted feature, and some sign of the derivation must link a node under a restricted feature to
another node. The filter is therefore sound for a search in which no sign has such a link.

A sign's visible nodes are those that its root, or one of its own EPs, HCONS or ICONS items, reaches
without a restricted feature. All others are hidden. A sign has a link if

- a hidden arc leads to a visible node whose type can contain a variable, other than an own item; or
- two hidden arcs lead to one variable or skolem constant.

Sharing hidden lists or whole items is no link: that appends lists, or merges two EPs, and a result
with merged EPs fails the comparison with the input. One link is allowed because it is common: a
lexical rule may identify its daughter's key relation with a hidden item. If the key relation is one
of the word's EPs, that either adds no information or merges two EPs.

A word or phrase with any other link inside it is rebuilt without the restrictor, which applies the
link, and then counts as one sign. Only a link that remains turns the filter off.

Two assumptions remain. No derivation merges two distinct HCONS or ICONS items, and no link arises
only from the constraint of a type that is the GLB of types from two signs.
"""

import cython
from cython.cimports.ebl_nlg.chart.derivation import (
    Derivation,
    DerivationReconstructor,
    InitialEdge,
)
from cython.cimports.ebl_nlg.chart.productions import Production
from cython.cimports.ebl_nlg.generation.lookup import LexicalLookup
from cython.cimports.ebl_nlg.grammar.signs import Rule, SignReader
from cython.cimports.ebl_nlg.structures.cells import (
    ARENA_CELLS,
    NOTHING,
    dereference,
    get_label,
    get_value,
)
from cython.cimports.ebl_nlg.structures.copying import Restrictor
from cython.cimports.ebl_nlg.structures.signature import Signature, glb
from cython.cimports.ebl_nlg.structures.unifier import Unifier
from cython.cimports.libc.string import memset

from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.settings import Settings
from ebl_nlg.structures.unifier import FeaturePath

# The marks of nodes in the arena; 0 is unvisited.
_HIDDEN = cython.declare(cython.int, 1)
_VISIBLE = cython.declare(cython.int, 2)
_VISIBLE_SKOLEM = cython.declare(cython.int, 3)
_OWN_ITEM = cython.declare(cython.int, 4)
_DAUGHTER_KEY = cython.declare(cython.int, 5)

# The flags of a sign.
_HAS_LINK = cython.declare(cython.int, 1)
_LINKS_DAUGHTER_KEY = cython.declare(cython.int, 2)
_KEY_IS_OWN_ITEM = cython.declare(cython.int, 4)
_KEY_IS_DAUGHTER_KEY = cython.declare(cython.int, 8)

_MAX_CACHED_SIGNS = 20_000


@cython.final
@cython.cclass
class LinkDetector:
    """Finds links under the features in `restricted`. Its methods clear the arena."""

    unifier: Unifier
    signature: Signature
    reader: SignReader
    settings: Settings
    restrictor: Restrictor
    key_path: FeaturePath | None
    skolem_feature: cython.int
    restricted: frozenset[int]
    mark_buffer: bytearray
    marks: cython.p_char
    hidden_arcs: list[int]
    flags: cython.int
    flags_by_structure: dict[bytes, int]
    container_types: dict[int, bool]

    def __init__(self, grammar: Grammar, restricted: tuple[int, ...]) -> None:
        self.unifier, self.reader = grammar.context.unifier, grammar.reader
        self.signature, self.settings = self.unifier.signature, grammar.context.settings
        self.key_path = self.signature.resolve_path(
            grammar.config.get_feature_path("lex-pred-path")[:-1]
        )
        self.restrictor = Restrictor(self.settings.deleted_features, restricted)
        self.skolem_feature = self.settings.geometry.skolem
        self.restricted = frozenset(restricted)
        self.mark_buffer = bytearray(ARENA_CELLS)
        self.marks = self.mark_buffer
        self.flags_by_structure, self.container_types = {}, {}

    def any_rule_has_link(self, productions: list[Production]) -> bool:
        """Return True if the rule of one of the phrasal `productions` has a link."""
        production: Production
        for production in productions:
            if self._get_flags(production.rule.structure, production.rule) & _HAS_LINK:
                return True
        return False

    def resolve_links(
        self,
        edges: list[InitialEdge],
        reconstructor: DerivationReconstructor,
        lookup: LexicalLookup,
    ) -> list[InitialEdge] | None:
        """Rebuild the `edges` that have a link inside them. Return None if a link remains."""
        resolved = []
        rebuilt: dict[InitialEdge, list[bytes | None]] = {}
        edge: InitialEdge
        for edge in edges:
            node = edge.derivation
            if not self._derivation_has_link(node):
                resolved.append(edge)
                continue
            if edge.source in rebuilt and not (node.sign.relations or self._node_has_link(node)):
                # Applying a rule without a link to the rebuilt daughter is exact, and cheaper.
                structures = [
                    reconstructor.apply_rule(node.sign.structure, (daughter,), self.restrictor)
                    for daughter in rebuilt[edge.source]
                ]
            elif (structure := reconstructor.build_structure(node)) is None:
                structures = []
            elif self._compute_flags(structure, None) & _HAS_LINK:
                return None
            else:
                structures = [*lookup.specialise_for_cover(structure, edge.coverage)]
            rebuilt[edge] = structures
            resolved += [InitialEdge(node, exact, edge.coverage) for exact in structures if exact]
        return resolved

    @cython.cfunc
    def _derivation_has_link(self, node: Derivation) -> cython.bint:
        """Return True if a sign at or below `node` has a link."""
        if self._node_has_link(node):
            return True
        for daughter in node.daughters:  # noqa: SIM110
            if self._derivation_has_link(daughter):
                return True
        return False

    @cython.cfunc
    def _node_has_link(self, node: Derivation) -> cython.bint:
        flags: cython.int = self._get_node_flags(node)
        if flags & _LINKS_DAUGHTER_KEY and not self._is_key_listed(node.daughters[0]):
            return True
        return bool(flags & _HAS_LINK)

    @cython.cfunc
    def _is_key_listed(self, word: Derivation) -> cython.bint:
        """Return True if the key relation of `word` is one of its EPs."""
        flags: cython.int = self._get_node_flags(word)
        if flags & _KEY_IS_DAUGHTER_KEY:
            return self._is_key_listed(word.daughters[0])
        return bool(flags & _KEY_IS_OWN_ITEM)

    @cython.cfunc
    def _get_node_flags(self, node: Derivation) -> cython.int:
        if node.daughters:
            return self._get_flags(node.sign.structure, cython.cast(Rule, node.sign))
        return self._get_flags(node.structure, None)

    @cython.cfunc
    def _get_flags(self, structure: bytes, rule: Rule | None) -> cython.int:
        flags = self.flags_by_structure.get(structure)
        if flags is None:
            if len(self.flags_by_structure) > _MAX_CACHED_SIGNS:
                self.flags_by_structure.clear()
            flags = self.flags_by_structure[structure] = self._compute_flags(structure, rule)
        return flags

    @cython.cfunc
    def _compute_flags(self, structure: bytes, rule: Rule | None) -> cython.int:
        unifier = self.unifier
        unifier.clear()
        root = unifier.load(structure)
        items = self._find_own_items(root, rule is not None)
        key, daughter_key = unifier.find_path(root, self.key_path), NOTHING
        if rule is not None and rule.is_lexical:
            daughter_key = unifier.find_path(self.reader.get_daughter(root, 0), self.key_path)
        self.flags, self.hidden_arcs = 0, []
        position: cython.int
        for position in [root, *items]:
            self._mark_visible(unifier.arena + position, NOTHING)
        if daughter_key != NOTHING and self._get_mark(daughter_key)[0]:
            self._get_mark(daughter_key)[0] = _DAUGHTER_KEY
        for position in items:
            self._get_mark(position)[0] = _OWN_ITEM
        if key != NOTHING and self._get_mark(key)[0] == _OWN_ITEM:
            self.flags |= _KEY_IS_OWN_ITEM
        if key != NOTHING and self._get_mark(key)[0] == _DAUGHTER_KEY:
            self.flags |= _KEY_IS_DAUGHTER_KEY
        for position in self.hidden_arcs:
            self._search_hidden(unifier.arena + position)
        memset(self.marks, 0, unifier.top - unifier.arena)
        return self.flags

    @cython.cfunc
    def _find_own_items(self, root: cython.int, is_rule: cython.bint) -> list[int]:
        """Return the positions of the EPs, HCONS items and ICONS items that a sign contributes."""
        lists, geometry = self.reader.lists, self.settings.geometry
        items = self.reader.find_relations(root, is_rule)
        path = self.settings.rule_relations_path if is_rule else self.settings.entry_relations_path
        if path:
            semantics = self.unifier.find_path(root, lists.get_wrapper_path(path)[:-1])
            for links in filter(None, (geometry.hcons, geometry.icons)):
                items += lists.read_wrapped_items(
                    self.unifier.find_path(semantics, lists.get_wrapper_path(links))
                )
        return items

    @cython.cfunc
    def _get_mark(self, position: cython.int) -> cython.p_char:
        return self.marks + (dereference(self.unifier.arena + position) - self.unifier.arena)

    @cython.cfunc
    def _mark_visible(self, cell: cython.p_int, feature: cython.int) -> cython.void:
        """Mark the nodes that `cell` reaches, and collect their restricted arcs."""
        node = self.unifier.expand_node(cell)
        if node is cython.NULL:  # The arena is full.
            self.flags |= _HAS_LINK
            return
        mark = self.marks + (node - self.unifier.arena)
        is_visited: cython.bint = mark[0] != 0
        if feature == self.skolem_feature:
            mark[0] = _VISIBLE_SKOLEM
        if is_visited:
            return
        mark[0] = mark[0] or _VISIBLE
        i: cython.int
        for i in range(1, get_label(node[0]) + 1):
            if get_label(node[i]) in self.restricted:
                self.hidden_arcs.append(node + i - self.unifier.arena)
            else:
                self._mark_visible(node + i, get_label(node[i]))

    @cython.cfunc
    def _search_hidden(self, arc: cython.p_int) -> cython.void:
        """Set `flags` for each link at or below the hidden `arc`."""
        node = self.unifier.expand_node(arc)
        if node is cython.NULL:
            self.flags |= _HAS_LINK
            return
        mark, type = self.marks + (node - self.unifier.arena), get_value(node[0])
        is_skolem: cython.bint = get_label(arc[0]) == self.skolem_feature
        i: cython.int
        if mark[0] == 0:
            mark[0] = _HIDDEN
            for i in range(1, get_label(node[0]) + 1):
                self._search_hidden(node + i)
        elif mark[0] == _HIDDEN:
            if is_skolem or self.signature.has_feature(type, self.skolem_feature):
                self.flags |= _HAS_LINK
        elif mark[0] == _DAUGHTER_KEY:
            self.flags |= _LINKS_DAUGHTER_KEY
        elif mark[0] != _OWN_ITEM and (
            is_skolem or mark[0] == _VISIBLE_SKOLEM or self._can_contain_variable(type)
        ):
            self.flags |= _HAS_LINK

    @cython.cfunc
    def _can_contain_variable(self, type: cython.int) -> cython.bint:
        """Return True if a path to a skolem constant is appropriate for `type` or a subtype."""
        signature = self.signature
        type = signature.string_type if type >= signature.type_count else type
        if type not in self.container_types:
            pending, features = [type], set()
            feature: cython.int
            while pending and self.skolem_feature not in features:
                value_type: cython.int = pending.pop()
                for feature in range(len(signature.feature_names)):
                    introducer = signature.introducing_types[feature]
                    if feature not in features and glb(signature, value_type, introducer) >= 0:
                        features.add(feature)
                        pending.append(signature.default_values[feature])
            self.container_types[type] = self.skolem_feature in features
        return self.container_types[type]
