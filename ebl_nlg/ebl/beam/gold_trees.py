"""Replaying a template with the entries of one use, to align its nodes with the EPs of its MRS."""

import contextlib
from collections.abc import Collection, Iterator, Sequence

import attrs

from ebl_nlg.ebl.beam.forms import Chain
from ebl_nlg.ebl.beam.graph import InputGraph
from ebl_nlg.ebl.templates import Tree
from ebl_nlg.errors import InputError
from ebl_nlg.generation.alignment import Alignment, compute_cover
from ebl_nlg.generation.input_semantics import InputSemantics
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry, Rule
from ebl_nlg.semantics.variables import UnrealisableError
from ebl_nlg.structures.copying import Restrictor


@attrs.define(eq=False)
class GoldWord:
    """`alignment` has the EPs of the entry and its lexical rules. `anchor` is the EP to score."""

    entry: Entry
    chain: Chain = ()
    alignment: Alignment = ()
    anchor: int = -1


@attrs.define(eq=False)
class GoldPhrase:
    """`alignment` has the EPs that `rule` itself adds."""

    rule: Rule
    daughters: list[GoldWord | GoldPhrase]
    alignment: Alignment = ()


type GoldNode = GoldWord | GoldPhrase


@attrs.frozen
class GoldSentence:
    """`tree` lacks `final_rule`, the sentence-final rule that was applied to its last word.

    `structure` is that of the complete sentence, under the generation restrictor.
    """

    semantics: InputSemantics
    structure: bytes
    tree: GoldNode
    final_rule: Rule | None


class _ReplayFailedError(Exception):
    """The tree does not unify in the current grammar."""


def iterate_nodes(node: GoldNode) -> Iterator[GoldNode]:
    """Yield `node` and its descendants, mothers first and from left to right."""
    yield node
    for daughter in node.daughters if isinstance(node, GoldPhrase) else ():
        yield from iterate_nodes(daughter)


class GoldAligner:
    """For `final_rules` and `placeholder`, see `SentenceFinalRules`."""

    def __init__(
        self,
        grammar: Grammar,
        graph: InputGraph,
        final_rules: Collection[Rule] = (),
        placeholder: Rule | None = None,
    ) -> None:
        self._grammar, self._graph = grammar, graph
        self._final_rules = final_rules
        self._replacements: list[Chain] = [(), (placeholder.label,)] if placeholder else [()]
        self._unifier, self._reader = grammar.context.unifier, grammar.reader
        settings = grammar.context.settings
        self._dropped_features = (*settings.deleted_features, settings.daughters_feature)
        self._restrictor = Restrictor(anywhere=settings.generation_restrictor_features)
        geometry = settings.geometry
        self._index_path = geometry.index and (*geometry.semantics, *geometry.index)

    def align_tree(self, tree: Tree, entry_names: Sequence[str]) -> GoldSentence | None:
        """Return the aligned sentence, or None if `tree` does not replay with these entries."""
        try:
            entries = [self._grammar.lexicon.find_entry(name) for name in entry_names]
            root = self._convert_tree(tree, iter(entries))
            semantics, structure = self._align_nodes(root)
        except _ReplayFailedError, InputError, UnrealisableError:
            return None
        return GoldSentence(semantics, structure, root, self._remove_final_rule(root))

    def _convert_tree(self, tree: Tree, entries: Iterator[Entry | None]) -> GoldNode:
        if isinstance(tree, str):
            if (entry := next(entries)) is None:
                raise _ReplayFailedError
            return GoldWord(entry)
        rule = self._grammar.rules_by_name[str(tree[0])]
        daughters = [self._convert_tree(daughter, entries) for daughter in tree[1:]]
        if rule.is_lexical and isinstance(word := daughters[0], GoldWord):
            word.chain += (rule.label,)
            return word
        return GoldPhrase(rule, daughters)

    def _replay_node(self, node: GoldNode, offsets: dict[GoldNode, tuple[int, int]]) -> int:
        """Return the arena offset of the sign. `offsets` gets it, after the entry's or rule's."""
        if isinstance(node, GoldPhrase):
            daughters = [self._replay_node(daughter, offsets) for daughter in node.daughters]
            offsets[node] = self._apply_rule(node.rule, daughters)
        else:
            entry_offset = sign = self._unifier.load(node.entry.structure)
            for label in node.chain:
                _, sign = self._apply_rule(self._grammar.rules[label], [sign])
            offsets[node] = entry_offset, sign
        return offsets[node][1]

    def _apply_rule(self, rule: Rule, daughters: list[int]) -> tuple[int, int]:
        offset = self._unifier.load(rule.structure)
        for position, daughter in enumerate(daughters):
            if not self._unifier.unify(self._reader.get_daughter(offset, position), daughter):
                raise _ReplayFailedError
        return offset, self._unifier.remove_features(offset, self._dropped_features)

    def _align_nodes(self, root: GoldNode) -> tuple[InputSemantics, bytes]:
        """Set the alignments and anchors under `root`. Return its MRS as an input, and its sign."""
        context, find_relations = self._grammar.context, self._reader.find_relations
        get_node_id = self._unifier.get_node_id
        self._unifier.clear()
        offsets: dict[GoldNode, tuple[int, int]] = {}
        sign = self._replay_node(root, offsets)
        mrs = context.extractor.extract(sign)
        relations = find_relations(sign, False)
        if not relations or len(relations) != len(mrs.predications):
            raise _ReplayFailedError
        predications = dict(zip(map(get_node_id, relations), mrs.predications, strict=True))
        names = {get_node_id(offset): name for name, offset in context.extractor.positions.items()}
        parts = {}
        for node, (own_offset, sign) in offsets.items():
            is_phrase = isinstance(node, GoldPhrase)
            own_relations = find_relations(own_offset, is_phrase)
            all_relations = own_relations if is_phrase else find_relations(sign, False)
            parts[node] = (
                [predications.get(get_node_id(offset)) for offset in own_relations],
                [predications.get(get_node_id(offset)) for offset in all_relations],
                names.get(get_node_id(self._unifier.find_path(sign, self._index_path))),
            )
        structure = self._unifier.store(offsets[root][1], self._restrictor)
        if structure is None:
            raise _ReplayFailedError
        semantics = InputSemantics(mrs, context, None)  # This clears the arena.
        self._graph.read(semantics)
        indices = {id(ep): index for index, ep in enumerate(semantics.mrs.predications)}
        for node, (own_eps, all_eps, variable) in parts.items():
            if None in own_eps or None in all_eps:
                raise _ReplayFailedError
            node.alignment = tuple(indices[id(ep)] for ep in all_eps)
            if isinstance(node, GoldWord) and own_eps:
                coverage = compute_cover([indices[id(ep)] for ep in own_eps])
                node.anchor = self._graph.find_head_index(coverage)
            elif isinstance(node, GoldWord) and variable is not None:
                node.anchor = self._graph.find_owner(semantics.skolems[variable])
        self._anchor_remaining_words(root, 0)
        return semantics, structure

    def _anchor_remaining_words(self, node: GoldNode, mother_head: int) -> None:
        """Anchor each word without an anchor to the head of the nearest phrase that has EPs."""
        if isinstance(node, GoldWord):
            node.anchor = node.anchor if node.anchor >= 0 else mother_head
            return
        coverage = compute_cover([*part.alignment for part in iterate_nodes(node)])
        head = self._graph.find_head_index(coverage) if coverage else mother_head
        for daughter in node.daughters:
            self._anchor_remaining_words(daughter, head)

    def _remove_final_rule(self, root: GoldNode) -> Rule | None:
        """Remove the last word's sentence-final rule, or put a placeholder for it, and return it.

        Return None if there is no such rule, or if the tree needs that very rule.
        """
        *_, last_word = iterate_nodes(root)
        if not isinstance(last_word, GoldWord) or not (chain := last_word.chain):
            return None
        rule: Rule = self._grammar.rules[chain[-1]]
        if rule not in self._final_rules:
            return None
        for replacement in self._replacements:
            last_word.chain = chain[:-1] + replacement
            self._unifier.clear()
            with contextlib.suppress(_ReplayFailedError):
                self._replay_node(root, {})
                return rule
        last_word.chain = chain
        return None
