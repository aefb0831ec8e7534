"""Converting a treebank's derivation to the form that generation builds, without any search.

A parse tree differs from a generation tree at a few nodes. Punctuation is a word where generation
has an affix or nothing, and an unknown word has a generic entry of the parser. Each such node has
alternatives, the treebank's own last, and takes the first with which the whole tree unifies. An
entry that the grammar lacks is replaced by a generic entry, or by another with its spelling. If the
tree still does not unify, `retyping` replaces entries by those of other words.
"""

from collections.abc import Iterator
from typing import cast

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.udf import iterate_udf_nodes
from ebl_nlg.ebl.extraction.retyping import Retyper, TypeExamples
from ebl_nlg.ebl.extraction.tree_nodes import Alternative, TreeNode, read_tree
from ebl_nlg.errors import InputError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.surface import normalise_wording
from ebl_nlg.generation.task import GenerationTask
from ebl_nlg.grammar.signs import Entry, Rule

_STEM_PREFIX_LENGTH = 2  # The letters that a generic word must share with a token to be tried.
_MAX_SUFFIX_LENGTH = 4


class TreeConverter:
    """Converts derivations of the input of `task`."""

    def __init__(self, realiser: Realiser, task: GenerationTask, examples: TypeExamples) -> None:
        self._retyper = Retyper(examples, task.semantics.mrs, self._build_node)
        self._task, self._lexical, grammar = task, realiser.lexical, realiser.grammar
        self._blocked_names = grammar.blocked_rules
        self._blocked_entry_names = grammar.blocked_entries
        self._triggered = self._lexical.triggers.find_candidate_entries(task.semantics)
        self._lexical_rules = [
            rule
            for rule in grammar.rules
            if rule.is_lexical and not rule.relations and rule.name not in grammar.blocked_rules
        ]
        self._failure_count = 0
        self._forms: list[str] = []
        self._ambiguous_nodes: list[TreeNode] = []
        self._undefined_nodes: list[TreeNode] = []

    def convert_tree(self, udf: str) -> Derivation:
        """Return the tree nearest to `udf`. Raise `InputError` if even `udf` does not unify."""
        top = read_tree(udf, self._task.grammar)
        self._forms = [node.form for node in iterate_udf_nodes(udf) if node and node.form]
        self._add_alternatives(top, None)
        if tree := self._build_tree(top):
            return tree
        for node in self._ambiguous_nodes:
            node.selected_index = 0 if node.sign is None else -1
        for node in (*self._undefined_nodes, *self._ambiguous_nodes):
            self._select_alternative(node, top)
        if tree := self._build_tree(top):
            return tree
        for node in self._ambiguous_nodes:
            node.selected_index = -1 if node.daughters else node.selected_index
        while self._build_tree(top) is None and self._retyper.repair_first_failure(top):
            pass
        for node in self._ambiguous_nodes if top.derivation else ():
            self._select_alternative(node, top)
        tree = self._build_tree(top)
        if tree is None:
            undefined = (node.name for node in self._undefined_nodes)
            raise InputError(_describe_failure(next(undefined, None)))
        return tree

    def is_generable(self, tree: Derivation) -> bool:
        """Return True if generation may use every rule and entry of `tree` for this input."""
        return not any(self._is_excluded(node.sign) for node in tree.nodes())

    def _is_excluded(self, sign: object) -> bool:
        if isinstance(sign, Rule):
            return sign.name in self._blocked_names
        entry = cast(Entry, sign)
        return entry.name in self._blocked_entry_names or not (
            entry.relations or entry in self._triggered
        )

    def _select_alternative(self, node: TreeNode, top: TreeNode) -> None:
        """Select the first alternative of `node` with which the fewest nodes fail to unify."""
        failure_counts = []
        for index in range(len(node.alternatives)):
            node.selected_index, self._failure_count = index, 0
            if self._build_tree(top):
                return
            failure_counts.append(self._failure_count)
        node.selected_index = failure_counts.index(min(failure_counts))

    def _build_tree(self, node: TreeNode) -> Derivation | None:
        daughters = [*filter(None, map(self._build_tree, node.daughters))]
        tree = self._build_node(node, daughters) if len(daughters) == len(node.daughters) else None
        self._failure_count += tree is None
        node.derivation = tree
        return tree

    def _build_node(self, node: TreeNode, daughters: list[Derivation]) -> Derivation | None:
        tree = node.alternatives[node.selected_index](*daughters)
        if tree and self._task.build_structure(tree):
            return tree
        first = node.daughters[0] if node.daughters else node
        is_reinflected = not first.daughters and len(daughters) == 1 and daughters[0].daughters
        # A replacement for an entry has an inflectional rule of its own.
        return daughters[0] if is_reinflected and cast(Rule, node.sign).is_lexical else None

    def _add_alternatives(self, node: TreeNode, mother: TreeNode | None) -> None:
        for daughter in node.daughters:
            self._add_alternatives(daughter, node)
        sign = node.sign
        if sign is None:
            self._undefined_nodes.append(node)
            self._add_generics(node)
            leaves = [*self._find_homographs(node), *self._find_generic_words(node, mother)]
            node.set_leaves(leaves or self._find_respelled_words())
        elif isinstance(sign, Entry):
            words = tuple(node.form.split(" ")) if sign.is_generic else sign.words
            leaves = self._find_generic_words(node, mother) or self._find_constant_entries(node)
            node.set_leaves([*leaves, Derivation(sign, (), (words,))])
        else:
            node.alternatives = [
                *self._list_simplifications(node),
                lambda *daughters: self._apply_rule(sign, daughters, is_gold=True),
            ]
        if len(node.alternatives) > 1:
            self._ambiguous_nodes.append(node)

    def _list_simplifications(self, node: TreeNode) -> Iterator[Alternative]:
        """Yield the ways to do without the rule of `node`, if generation cannot use it."""
        rule = cast(Rule, node.sign)
        if rule.relations:
            return
        if rule.is_lexical and self._is_excluded(rule):
            yield lambda word: word
        if rule.arity != 2:
            return
        for position in (1, 0):
            mark = node.daughters[position].sign
            if _is_punctuation(mark) and (self._is_excluded(rule) or self._is_excluded(mark)):
                if position:
                    yield self._attach_as_suffix
                yield lambda *daughters, index=1 - position: daughters[index]
                return

    def _attach_as_suffix(self, word: Derivation, mark: Derivation) -> Derivation | None:
        expected = " ".join(word.words[0]) + "".join(mark.words[0])
        for rule in self._lexical_rules if word.is_word else ():
            result = self._apply_rule(rule, (word,)) if rule.has_affix else None
            if result and " ".join(result.words[0]).casefold() == expected.casefold():
                return result
        return None

    def _apply_rule(
        self, rule: Rule, daughters: tuple[Derivation, ...], is_gold: bool = False
    ) -> Derivation | None:
        words = tuple(*daughter.words for daughter in daughters)
        if rule.is_lexical:
            form = self._lexical.inflector.select_for(daughters[0]).inflect(words[0], rule)
            if form is None and not is_gold:
                return None
            words = (form or words[0], *words[1:])
        return Derivation(rule, daughters, words)

    def _add_generics(self, node: TreeNode) -> None:
        """Add generic words for the EPs that `node` may spell, even if they have other entries."""
        candidates = self._task.candidates
        for ep_index, ep in enumerate(self._task.semantics.mrs.predications):
            if node.may_spell(ep) and candidates.lookup.matched >> ep_index & 1:
                candidates.add_generics(ep, self._lexical.generics)

    def _find_homographs(self, node: TreeNode) -> list[Derivation]:
        """Return a leaf for each of the input's entries that could be spelled as `node` is."""
        form = normalise_wording(node.form)
        entries = (*self._task.candidates.entries, *self._triggered)
        leaves = [Derivation(entry, (), (entry.words,)) for entry in entries]
        return [
            leaf
            for leaf in leaves
            if (stem := _spell_word(leaf)) and form.startswith(stem[:-1] or stem)
            if len(form) <= len(stem) + _MAX_SUFFIX_LENGTH
        ]

    def _find_constant_entries(self, node: TreeNode) -> list[Derivation]:
        """Return the entries that generation prefers to the generic `node`: "seven" for "7"."""
        return [
            Derivation(entry, (), (entry.words,))
            for entry in (
                self._task.candidates.entries if cast(Entry, node.sign).is_generic else ()
            )
            if [relation[1] for relation in entry.relations] == [node.form]
        ]

    def _find_respelled_words(self) -> list[Derivation]:
        """Return the generic words that no token spells, such as `1000000` for "million"."""
        forms = {normalise_wording(form) for form in self._forms}
        words = self._task.candidates.generic_words
        return [leaf for leaf, _ in words if _spell_word(leaf) not in forms]

    def _find_generic_words(self, node: TreeNode, mother: TreeNode | None) -> list[Derivation]:
        """Return the generic words of generation that could replace the leaf `node`."""
        if isinstance(node.sign, Entry) and not node.sign.is_generic:
            return []
        form, matches = normalise_wording(node.form), []
        gold_rule = mother.sign if mother and cast(Rule, mother.sign).is_lexical else None
        for leaf, relations in self._task.candidates.generic_words:
            if not _spell_word(leaf).startswith(form[:_STEM_PREFIX_LENGTH]):
                continue
            inflected = gold_rule and self._apply_rule(cast(Rule, gold_rule), (leaf,))
            if _spell_word(inflected or leaf) == form:
                matches.append(leaf)
            if leaf.sign is node.sign:
                continue
            for rule in self._lexical_rules:
                word = self._apply_rule(rule, (leaf,))
                if (
                    word
                    and _spell_word(word) == form
                    and self._task.build_structure(word)
                    and self._lexical.lookup.build_edges(word, relations)
                ):
                    matches.append(word)
        return sorted(matches, key=lambda word: word.sign is not node.sign)


def _describe_failure(undefined_name: str | None) -> str:
    if undefined_name is None:
        return "the gold derivation does not unify in this version of the grammar"
    return f"the gold derivation has an entry that the grammar lacks: {undefined_name}"


def _spell_word(word: Derivation) -> str:
    return normalise_wording("".join(word.words[0]))


def _is_punctuation(sign: Entry | Rule | None) -> bool:
    return isinstance(sign, Entry) and not (
        sign.relations or normalise_wording("".join(sign.words))
    )
