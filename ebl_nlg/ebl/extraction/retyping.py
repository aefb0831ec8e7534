"""Repairing a treebank's derivation in which an entry is undefined or has another lexical type.

The entry of another word replaces it, if the tree then unifies. The result has that word's
predicate, so it is no realisation of its item, but all its rule applications train the models.
"""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.ebl.extraction.tree_nodes import TreeNode, get_lemma
from ebl_nlg.generation.generics.borrowing import get_class_name
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry, Rule
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.tdl.definitions import TYPE

type _Path = list[TreeNode]  # From a node up to the top of the tree.

_MAX_EXAMPLE_COUNT = 300  # For one leaf.
_MAX_LEAF_COUNT = 4  # For one failure.
_MAX_REPAIR_COUNT = 6  # For one tree.


class TypeExamples:
    """One entry for each combination of lexical type and type-valued constraints in a lexicon."""

    def __init__(self, grammar: Grammar) -> None:
        self._lexicon = grammar.lexicon
        self._get_entry_ids = functools.cache(self._select_entry_ids)

    def iterate_entries(self, predicate: str) -> Iterator[Entry]:
        """Yield examples with the part of speech of `predicate`: its sense first, then by count."""
        return map(self._lexicon.get_entry, self._get_entry_ids(_get_class(predicate)))

    @functools.cached_property
    def _indexed_entries(self) -> list[tuple[int, str, object]]:
        """The ID, the class and the combination of each entry with EPs."""
        entries: list[tuple[int, str, object]] = []
        for key, entry_ids in self._lexicon.ids_by_predicate.items():
            class_name = _get_class(key if isinstance(key, str) else key[0])
            for entry_id in entry_ids:
                definition = self._lexicon.get_definitions(entry_id)[0]
                constraints = tuple(
                    constraint for constraint in definition.constraints if constraint[1] == TYPE
                )
                entries.append((entry_id, class_name, (definition.parents, constraints)))
        return entries

    def _select_entry_ids(self, class_name: str) -> list[int]:
        entries = [
            indexed_entry
            for indexed_entry in self._indexed_entries
            if indexed_entry[1][:2] == class_name[:2]
        ]
        counts = Counter(combination for _, _, combination in entries)
        entries.sort(key=lambda each: (each[1] != class_name, -counts[each[2]]))
        entry_ids: dict[object, int] = {}
        for entry_id, _, combination in entries:
            entry_ids.setdefault(combination, entry_id)
        return list(entry_ids.values())[:_MAX_EXAMPLE_COUNT]


class Retyper:
    """Repairs one tree of `mrs`. `build_node` builds a node from its daughters' derivations."""

    def __init__(
        self,
        examples: TypeExamples,
        mrs: Mrs,
        build_node: Callable[[TreeNode, list[Derivation]], Derivation | None],
    ) -> None:
        self._examples, self._mrs, self._build_node = examples, mrs, build_node
        self._repair_count = 0

    def repair_first_failure(self, top: TreeNode) -> bool:
        """Replace a leaf so that the first failed node of the latest build of `top` unifies.

        Return False if no example does that.
        """
        self._repair_count += 1
        if self._repair_count > _MAX_REPAIR_COUNT:
            return False
        failed_path = [top]
        while daughter := next((d for d in failed_path[0].daughters if not d.derivation), None):
            failed_path.insert(0, daughter)
        paths = sorted(_list_leaf_paths(failed_path), key=lambda p: (bool(p[0].sign), len(p)))
        min_remaining_count, best = len(failed_path), None
        for path in itertools.islice(paths, _MAX_LEAF_COUNT):
            for leaf in self._list_replacements(path):
                remaining_count = self._count_failed_nodes(path, leaf)
                if remaining_count < min_remaining_count:
                    min_remaining_count, best = remaining_count, (path[0], leaf)
                if not remaining_count:
                    break
            if not min_remaining_count:
                break
        if best is not None:
            best[0].set_leaves([best[1]])
        return best is not None

    def _list_replacements(self, path: _Path) -> Iterator[Derivation]:
        """Yield leaves with other entries, but with the spelling of the first node of `path`."""
        node = path[0]
        if isinstance(node.sign, Entry) and not node.sign.is_generic:
            predicates, words = [relation[0] for relation in node.sign.relations], node.sign.words
        else:
            eps = [ep for ep in self._mrs.predications if node.may_spell(ep)]
            eps.sort(key=lambda ep: -len(get_lemma(ep)))
            is_inflected = any(isinstance(n.sign, Rule) and n.sign.has_affix for n in path[1:2])
            stem = get_lemma(eps[0]) if eps and is_inflected else node.form
            predicates, words = [*(ep.predicate for ep in eps[:1]), ""], tuple(stem.split(" "))
        for predicate in dict.fromkeys(predicates):
            for entry in self._examples.iterate_entries(predicate):
                yield Derivation(entry, (), (words,))

    def _count_failed_nodes(self, path: _Path, leaf: Derivation) -> int:
        """Return how many nodes of `path` fail with `leaf`, or 0 if only another branch fails."""
        derivation = leaf
        for index, (daughter, mother) in enumerate(itertools.pairwise(path)):
            daughters = [derivation if d is daughter else d.derivation for d in mother.daughters]
            if None in daughters:
                return 0
            result = self._build_node(mother, [*filter(None, daughters)])
            if result is None:
                return len(path) - index - 1
            derivation = result
        return 0


def _get_class(predicate: str) -> str:
    """Return the part of speech and sense of `predicate`, or "" if it is an abstract one."""
    return get_class_name(predicate) if predicate.startswith("_") else ""


def _list_leaf_paths(path: _Path) -> Iterator[_Path]:
    """Yield the path from each leaf under the first node of `path`, but not a vacuous word's."""
    node = path[0]
    if not node.daughters and not (isinstance(node.sign, Entry) and not node.sign.relations):
        yield path
    for daughter in node.daughters:
        yield from _list_leaf_paths([daughter, *path])
