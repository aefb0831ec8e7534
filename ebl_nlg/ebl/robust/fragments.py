"""The last resort: the best disjoint phrases, and a word for each EP that is outside them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ebl_nlg.chart.derivation import Derivation, Orthography
from ebl_nlg.ebl.robust.departures import RelaxedRealisation
from ebl_nlg.ebl.robust.model import RobustModel
from ebl_nlg.ebl.robust.repairs import is_surface
from ebl_nlg.ebl.robust.word_order import sort_fragments
from ebl_nlg.errors import Location
from ebl_nlg.generation.forest import PackedForest
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.task import GenerationTask, Realisation
from ebl_nlg.grammar.signs import Entry, Rule
from ebl_nlg.semantics.mrs import Mrs, Predication
from ebl_nlg.semantics.unknown_words import get_cased_predicate, parse_unknown_word

_NODE_NAME = "fragments"
_SURFACE_PREDICATE = re.compile(r"_(?P<lemma>[^_]+)")
_FINAL_MARKS = frozenset(".?!")
_NO_LOCATION = Location("")


class Fragment(NamedTuple):
    eps: list[Predication]
    derivation: Derivation


def create_fragment(task: GenerationTask, coverage: int, derivation: Derivation) -> Fragment:
    """Return the fragment for the EPs of `task` in the bit set `coverage` that it expresses.

    A fragment is not verified, and may cover a surface predicate with a more general, abstract one.
    """
    grammar, predicates = task.grammar, set[str]()
    for node in derivation.nodes():
        if node.daughters:
            predicates.update(relation[0] for relation in node.sign.relations)
        elif structure := task.build_structure(node):
            grammar.context.unifier.clear()
            root = grammar.context.unifier.load(structure)
            predicates.update(name for name, _ in grammar.reader.read_predicates(root, False))
    are_compatible = grammar.context.interface.predicates.are_compatible
    eps = [
        ep
        for index, ep in enumerate(task.semantics.mrs.predications)
        if coverage >> index & 1
        if not is_surface(ep.predicate)
        or ep.predicate in predicates
        or any(is_surface(name) and are_compatible(name, ep.predicate) for name in predicates)
    ]
    return Fragment(eps, derivation)


def select_chart_fragments(task: GenerationTask, forest: PackedForest) -> Iterator[Fragment]:
    """Yield disjoint phrases of `forest`, the widest first."""
    total_coverage = 0
    for coverage in sorted(forest.get_coverages(), key=lambda cover: (-cover.bit_count(), cover)):
        is_new = coverage and not coverage & total_coverage
        if is_new and (derivation := forest.unpack_phrase(coverage)):
            total_coverage |= coverage
            yield create_fragment(task, coverage, derivation)


def find_boundary_eps(fragments: list[Fragment]) -> list[Predication]:
    """Return the EPs of `fragments` with an argument that another fragment has too."""
    arguments = [{*ep.arguments.values() for ep in fragment.eps} for fragment in fragments]
    counts = Counter([*names for names in arguments])
    return [
        ep
        for fragment in fragments
        for ep in fragment.eps
        if len(fragment.eps) == 1 or any(counts[name] > 1 for name in ep.arguments.values())
    ]


class FragmentJoiner:
    def __init__(self, realiser: Realiser, model: RobustModel) -> None:
        self._realiser, self._model = realiser, model
        unifier = realiser.grammar.context.unifier
        unifier.clear()
        self._empty_structure = unifier.store_acyclic(unifier.create_atom(0))

    def join_fragments(
        self, fragments: list[Fragment], eps: list[Predication], mrs: Mrs
    ) -> RelaxedRealisation | None:
        """Return a string for `eps`, the EPs of `mrs`, or None if there is no word for any.

        Each EP outside `fragments` is named in a relaxation, whether or not it gets a word.
        """
        parts = [part for part in fragments if not all(map(self._is_wordless, part.eps))]
        covered, relaxations = {*part.eps for part in parts}, []
        for ep in eps:
            if ep not in covered:
                words = self._spell_ep(ep)
                name = ep.predicate + (f' "{ep.constant}"' if ep.constant else "")
                relaxations.append(f"{'bare word' if words else 'omitted EP'}: {name}")
                parts.append(Fragment([ep], self._create_leaf(ep, words)))
        parts.sort(key=lambda part: all(ep.arguments.get("ARG0") != mrs.index for ep in part.eps))
        order = sort_fragments([part.eps for part in parts], mrs, self._model.offsets)
        trees = [parts[index].derivation for index in order if any(parts[index].derivation.words)]
        if not trees:
            return None
        tree = self._create_top_node(trees)
        listing = " | ".join(" ".join(map(" ".join, part.words)) for part in trees)
        realisation = Realisation(self._realiser.surface.build_string(tree.words), tree)
        return RelaxedRealisation(realisation, (f"fragments: {listing}", *relaxations))

    def _is_wordless(self, ep: Predication) -> bool:
        return ep.constant is None and ep.predicate in self._model.wordless_predicates

    def _spell_ep(self, ep: Predication) -> tuple[str, ...]:
        """Return the constant or the lemma of `ep`, or the stem of its only entry."""
        predicate = get_cased_predicate(ep)
        if ep.constant is not None:
            return tuple(ep.constant.split())
        if unknown_word := parse_unknown_word(predicate):
            return tuple(unknown_word.form.split())
        if match := _SURFACE_PREDICATE.match(predicate):
            return tuple(match["lemma"].replace("+", " ").split())
        if "RSTR" in ep.arguments or self._is_wordless(ep):
            return ()
        entries = self._realiser.lexical.lookup.get_indexed_entries(ep.predicate)
        stems = [entry.words for entry in entries if len(entry.relations) == 1]
        return max(stems, key=stems.count, default=())

    def _create_leaf(self, ep: Predication, words: tuple[str, ...]) -> Derivation:
        label, structure = len(self._realiser.grammar.rules), self._empty_structure
        entry = Entry(ep.predicate, _NODE_NAME, label, structure, words, (), _NO_LOCATION, True)
        return Derivation(entry, (), (words,))

    def _create_top_node(self, trees: list[Derivation]) -> Derivation:
        """Return a node over `trees` that is no rule of the grammar, and has no constraints."""
        record = {
            "name": _NODE_NAME,
            "structure": self._empty_structure,
            "relations": (),
            "location": _NO_LOCATION,
            "is_lexical": False,
            "affix": None,
            "arity": len(trees),
            "key": 0,
            "first_slot": 0,
            "feeds": b"",
        }
        rule = Rule(len(self._realiser.grammar.rules), record)
        return Derivation(rule, tuple(trees), self._join_words(trees), 0, self._empty_structure)

    def _join_words(self, trees: list[Derivation]) -> Orthography:
        """Return the words of `trees`, with sentence-final punctuation only after the last."""
        words, marks = list[tuple[str, ...]](), list[str]()
        for tree in trees:
            word, mark = _split_final_mark(tree)
            words += (*tree.words[:-1], word)
            marks.append(mark)
        final_mark = next(filter(None, marks), self._model.final_mark)
        for index in [index for index, word in enumerate(words) if word][-1:] if final_mark else ():
            *initial, last = words[index]
            words[index] = (*initial, last.removesuffix(",").removesuffix(final_mark) + final_mark)
        return tuple(words)


def _split_final_mark(tree: Derivation) -> tuple[tuple[str, ...], str]:
    """Return the last word of `tree` without its final mark, and that mark or "".

    The mark is the whole word, or the affix of a rule. An abbreviation keeps its full stop.
    """
    while not tree.is_word:
        tree = tree.daughters[-1]
    stem = tree.daughters[0].words[0] if tree.daughters else ()
    mark = " ".join(tree.words[0]).removeprefix(" ".join(stem))
    return (stem, mark) if mark in _FINAL_MARKS else (tree.words[0], "")
