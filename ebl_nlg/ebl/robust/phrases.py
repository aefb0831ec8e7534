"""One view of a training tree and of a generated one, for the models of punctuation."""

from collections.abc import Iterator
from typing import NamedTuple, cast

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.ebl.beam.gold_trees import GoldNode, GoldWord
from ebl_nlg.grammar.signs import Entry


class Phrase(NamedTuple):
    """The words from `start` up to `end`, with their `entries`. A word has no rule or daughters.

    Grammars often have separate rules for phrases with punctuation, so `rule` is the rule's name up
    to an underscore. `chain` has the labels of a word's lexical rules, innermost first.
    """

    rule: str
    start: int
    end: int
    entries: tuple[Entry, ...]
    daughters: tuple[Phrase, ...] = ()
    chain: tuple[int, ...] = ()

    def iterate_nodes(self) -> Iterator[Phrase]:
        yield self
        for daughter in self.daughters:
            yield from daughter.iterate_nodes()

    def list_words(self) -> list[Phrase]:
        return [node for node in self.iterate_nodes() if not node.daughters]


def build_phrase(node: GoldNode | Derivation, start: int = 0) -> Phrase:
    """Return the phrase for `node`, whose first word has the index `start`."""
    if isinstance(node, GoldWord):
        return Phrase("", start, start + 1, (node.entry,), chain=node.chain)
    if isinstance(node, Derivation) and node.is_word:
        *rules, entry = (descendant.sign for descendant in node.nodes())
        chain = tuple(rule.label for rule in reversed(rules))
        return Phrase("", start, start + 1, (cast(Entry, entry),), chain=chain)
    daughters: list[Phrase] = []
    for daughter in node.daughters:
        daughters.append(build_phrase(daughter, daughters[-1].end if daughters else start))
    if len(daughters) == 1:
        return daughters[0]
    rule = (node.sign if isinstance(node, Derivation) else node.rule).name.partition("_")[0]
    entries = tuple(*daughter.entries for daughter in daughters)
    return Phrase(rule, start, daughters[-1].end, entries, tuple(daughters))
