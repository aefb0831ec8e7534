# cython: boundscheck=False, infer_types=True
"""The generation chart: edges are indexed by semantic index and filtered by accessibility.

Index accessibility is from Carroll and Oepen (2005): an edge that hides a variable which an EP
outside it still needs can never be part of a result. `accessibility.py` has the soundness
argument. The filter is off for a search with a sign that violates its precondition, unless the
grammar enables `index-accessibility-filtering`. It is always off where transfer rules rewrite the
MRS before the comparison with the input.
"""

from typing import TYPE_CHECKING

import cython
from cython.cimports.ebl_nlg.chart.bitsets import (
    Skolems,
    add_skolem,
    add_skolems,
    clear_skolems,
    covers_overlap,
    make_singleton_cover,
)
from cython.cimports.ebl_nlg.chart.chart import Chart
from cython.cimports.ebl_nlg.chart.derivation import DerivationReconstructor, InitialEdge
from cython.cimports.ebl_nlg.chart.edges import NO_KEY, ActiveEdge, PassiveEdge
from cython.cimports.ebl_nlg.generation.input_semantics import InputSemantics
from cython.cimports.ebl_nlg.generation.lookup import LexicalLookup
from cython.cimports.ebl_nlg.semantics.mrs import Predication
from cython.cimports.ebl_nlg.structures.cells import NOTHING, SKOLEM_LIMIT, SKOLEM_WORDS
from cython.cimports.ebl_nlg.structures.copying import Restrictor

from ebl_nlg.chart.options import Shortcuts
from ebl_nlg.generation.accessibility import LinkDetector
from ebl_nlg.grammar.core import CLEANUP
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.structures.quickcheck import QuickCheck


def _qeqs_share_skolems(grammar: Grammar) -> bool:
    """Return True if the type `qeq` identifies the skolem constants of its two handles.

    Otherwise a sign with a qeq never has the constant of the label that it outscopes.
    """
    unifier, geometry = grammar.context.unifier, grammar.context.settings.geometry
    if geometry.hcons is None or "qeq" not in unifier.signature.type_ids:
        return False
    unifier.clear()
    qeq = unifier.create_atom(unifier.signature.type_ids["qeq"])
    high, low = [
        unifier.find_path(qeq, (feature, geometry.skolem))
        for feature in (geometry.high, geometry.low)
    ]
    return bool(high != NOTHING and unifier.get_node_id(high) == unifier.get_node_id(low))


class GenerationChart(Chart):
    if TYPE_CHECKING:
        ep_skolems: cython.pointer[Skolems]
        hook_skolems: Skolems

    def __init__(self, grammar: Grammar, shortcuts: Shortcuts) -> None:
        settings = grammar.context.settings
        geometry = settings.geometry
        ignored = settings.generation_restrictor_features if shortcuts.restrictor else ()
        # The index's skolem constant comes first, where `_compute_key` reads it.
        paths = [
            (*geometry.semantics, *path, geometry.skolem)
            for path in (geometry.index, geometry.top)
            if path is not None
        ]
        paths += [path for path in grammar.quick_check_paths if set(path).isdisjoint(ignored)]
        quick_check = QuickCheck(grammar.context.unifier, paths)
        Chart.__init__(
            self, grammar, Restrictor(settings.deleted_features, ignored), quick_check, shortcuts
        )
        self.uses_indexing = shortcuts.indexing and geometry.index is not None
        self.allows_filter = shortcuts.accessibility and not grammar.image.load_value(CLEANUP)
        is_forced = grammar.config.get_flag("index-accessibility-filtering")
        self.link_detector = None if is_forced else LinkDetector(grammar, ignored)
        self.geometry = geometry
        self.qeqs_share_skolems = _qeqs_share_skolems(grammar)

    def set_input(self, semantics: InputSemantics) -> object:
        """Compute the accessibility data of `semantics` for the following searches."""
        mrs = semantics.mrs
        self.predication_count = len(mrs.predications)
        self.uses_accessibility = self.input_allows_filter = self.allows_filter and (
            set(mrs.predications) == set(semantics.original.predications)
        )
        # Both sides of these constraints have one skolem constant, which the grammar does not copy.
        exempt = {
            semantics.skolems[high]
            for high, relation, _ in mrs.hcons
            if relation != "qeq" or not self.qeqs_share_skolems
        }
        ep_index: cython.int
        for ep_index in range(self.predication_count):
            predication: Predication = mrs.predications[ep_index]
            clear_skolems(self.ep_skolems + ep_index)
            for name in [predication.label, *predication.arguments.values()]:
                skolem = semantics.skolems[name]
                if skolem not in exempt:
                    add_skolem(self.ep_skolems + ep_index, skolem)
        clear_skolems(cython.address(self.hook_skolems))
        for variable, path in ((mrs.top, self.geometry.top), (mrs.index, self.geometry.index)):
            if variable is not None and path is not None:
                add_skolem(cython.address(self.hook_skolems), semantics.skolems[variable])
        return None

    def add_initial_edges(
        self,
        edges: list[InitialEdge],
        reconstructor: DerivationReconstructor,
        lookup: LexicalLookup,
    ) -> None:
        """Add all initial edges of a search, with the accessibility filter on if it is allowed."""
        detector, link_free = self.link_detector, edges if self.input_allows_filter else None
        if self.input_allows_filter and detector is not None:
            has_link = detector.any_rule_has_link(self.productions)
            link_free = None if has_link else detector.resolve_links(edges, reconstructor, lookup)
        self.uses_accessibility = link_free is not None
        for edge in edges if link_free is None else link_free:
            self.add(edge)

    def _compute_key(self, type: cython.int) -> cython.int:
        """Return the index key of the skolem constant `type`, or `NO_KEY` for any other type."""
        skolem = type - self.signature.type_count if self.uses_indexing else NOTHING
        return NO_KEY + 1 + skolem if 0 <= skolem < SKOLEM_LIMIT else NO_KEY

    def set_keys(self, edge: cython.pointer[PassiveEdge]) -> cython.void:
        edge.keys[0], edge.keys[1] = self._compute_key(edge.types[0]), NOTHING

    def get_active_key(self, active: cython.pointer[ActiveEdge]) -> cython.int:
        is_known = active.constraint_count and active.constraints[0].slot == 0
        return self._compute_key(active.constraints[0].type) if is_known else NO_KEY

    def is_viable(self, edge: cython.pointer[PassiveEdge]) -> cython.bint:
        """Return False if `edge` hides a variable that is also used outside it."""
        if not self.uses_accessibility:
            return True
        inside = cython.declare(Skolems)
        clear_skolems(cython.address(inside))
        outside: Skolems = self.hook_skolems
        ep_index: cython.int
        for ep_index in range(self.predication_count):
            is_inside = covers_overlap(edge.cover, make_singleton_cover(ep_index))
            add_skolems(
                cython.address(inside) if is_inside else cython.address(outside),
                self.ep_skolems + ep_index,
            )
        i: cython.int
        for i in range(SKOLEM_WORDS):
            if inside.words[i] & outside.words[i] & ~edge.accessible_skolems.words[i]:
                return False
        return True
