# cython: boundscheck=False, infer_types=True
"""The parsing chart: a cover is a contiguous span, and edges are indexed by start and end."""

from collections.abc import Sequence

import cython
from cython.cimports.ebl_nlg.chart.chart import Chart
from cython.cimports.ebl_nlg.chart.derivation import Derivation, InitialEdge
from cython.cimports.ebl_nlg.chart.edges import NO_KEY, ActiveEdge, PassiveEdge
from cython.cimports.ebl_nlg.parsing.parsing_chart import get_span_end, get_span_start
from cython.cimports.ebl_nlg.structures.cells import get_cells
from cython.cimports.ebl_nlg.structures.copying import Restrictor

from ebl_nlg.chart.options import Shortcuts
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.settings import resolve_features
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.structures.quickcheck import QuickCheck


def compute_span_cover(start: int, end: int) -> int:
    """Return the bit set of the positions from `start` up to, but excluding, `end`."""
    return (1 << end) - (1 << start)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _get_start_key(position: cython.int) -> cython.int:
    return NO_KEY + 1 + 2 * position


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _get_end_key(position: cython.int) -> cython.int:
    return NO_KEY + 2 + 2 * position


def _build_slot_mask(
    rules: Sequence[Rule], spanning_names: Sequence[str], is_initial: bool, is_final: bool
) -> bytes:
    """Return the slots for an edge that starts (`is_initial`) or ends (`is_final`) the input.

    An edge at a boundary has no sister beyond it, and a spanning-only rule reaches both boundaries.
    """
    slots = 0
    for rule in rules:
        for index in range(rule.arity):
            is_first, is_last = index == 0, index == rule.arity - 1
            if rule.name in spanning_names:
                is_possible = is_first == is_initial and is_last == is_final
            else:
                is_possible = (is_first or not is_initial) and (is_last or not is_final)
            slots |= is_possible << (rule.first_slot + index)
    return slots.to_bytes(len(rules[0].fillable_slots) if rules else 8, "little")


class ParsingChart(Chart):
    def __init__(self, grammar: Grammar, shortcuts: Shortcuts) -> None:
        context, config = grammar.context, grammar.config
        restricted_features = resolve_features(
            config, context.signature, "parsing-packing-restrictor"
        )
        restricted_features = restricted_features if shortcuts.restrictor else ()
        paths = [
            path for path in grammar.quick_check_paths if set(path).isdisjoint(restricted_features)
        ]
        restrictor = Restrictor(context.settings.deleted_features, restricted_features)
        Chart.__init__(self, grammar, restrictor, QuickCheck(context.unifier, paths), shortcuts)
        self.rule_restrictor = Restrictor((), restricted_features)
        spanning = [name.lower() for name in config.get_words("spanning-only-rules")]
        self.slot_masks = b"".join(
            [
                _build_slot_mask(grammar.rules, spanning, is_initial, is_final)
                for is_final in (False, True)
                for is_initial in (False, True)
            ]
        )

    def set_input_length(self, length: cython.int) -> object:
        """Set the number of input positions, `length`, for the following searches."""
        self.input_length = length
        return None

    def add_words(self, words: Sequence[tuple[Derivation, int, int]]) -> object:
        """Add an initial edge for each derivation in `words`, with its start and end position."""
        derivation: Derivation
        for derivation, start, end in words:
            self.unifier.clear()
            root = self.unifier.load(derivation.structure)
            structure = self.unifier.store_uncompacted(root, self.restrictor)
            if structure is not None:  # Otherwise `fill` reports the overflow.
                self.add(InitialEdge(derivation, structure, compute_span_cover(start, end)))
        return None

    def set_keys(self, edge: cython.pointer[PassiveEdge]) -> cython.void:
        """Set the keys of `edge`, and remove the fillable slots that its position excludes."""
        start, end = get_span_start(edge.cover), get_span_end(edge.cover)
        edge.keys[0], edge.keys[1] = _get_start_key(start), _get_end_key(end)
        word_count: cython.int = len(self.slot_masks) // 32
        mask: cython.p_ulonglong = cython.cast(cython.p_ulonglong, get_cells(self.slot_masks))
        mask += word_count * ((start == 0) + 2 * (end == self.input_length))
        word_index: cython.int
        for word_index in range(word_count):
            edge.fillable_slots[word_index] &= mask[word_index]

    def get_active_key(self, active: cython.pointer[ActiveEdge]) -> cython.int:
        if active.next_daughter_index > active.compiled_rule.key_daughter:
            return _get_start_key(get_span_end(active.cover))
        return _get_end_key(get_span_start(active.cover))
