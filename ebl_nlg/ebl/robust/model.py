"""What the `robust` mode learns from a subgrammar, besides the beam search's models."""

import marshal
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.ebl.beam.gold_trees import GoldAligner, GoldPhrase, GoldSentence, iterate_nodes
from ebl_nlg.ebl.beam.graph import InputGraph
from ebl_nlg.ebl.robust.commas import learn_comma_weights, predict_commas
from ebl_nlg.ebl.robust.logistic import Weights
from ebl_nlg.ebl.robust.numerals import learn_numeral_weights, write_numerals
from ebl_nlg.ebl.robust.phrases import build_phrase
from ebl_nlg.ebl.robust.quotes import add_quotation_marks, learn_quotation_weights, select_quotation
from ebl_nlg.ebl.robust.repairs import is_surface
from ebl_nlg.ebl.robust.typography import Replacements, apply_replacements, learn_replacements
from ebl_nlg.ebl.robust.word_order import Offsets, learn_offsets
from ebl_nlg.ebl.templates import Template
from ebl_nlg.ebl.treebank_trees import find_blocked_signs
from ebl_nlg.files.image import Image, pack_sections
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.surface import PostGenerationMapper

_MAX_SENTENCES = 20_000  # Of a larger corpus, an even sample trains the models of trees.


class RobustModel(NamedTuple):
    """`root_names` and `blocked_signs` are those that the treebanks use.

    `wordless_predicates` come from phrasal rules more often than from words. `final_mark` is the
    punctuation that most sentences end with, or "".
    """

    root_names: list[str]
    blocked_signs: set[str]
    wordless_predicates: set[str]
    final_mark: str
    offsets: Offsets
    comma_weights: Weights
    numeral_weights: Weights
    quotation_weights: Weights
    replacements: Replacements

    def build_string(self, derivation: Derivation, surface: PostGenerationMapper) -> str:
        """Return the string of `derivation` in the typography of the training text."""
        tree = build_phrase(derivation)
        words = write_numerals(tree, derivation.words, self.numeral_weights)
        words = predict_commas(tree, words, self.comma_weights)
        text = apply_replacements(surface.build_string(words), self.replacements)
        quotation = select_quotation(tree, self.quotation_weights)
        return add_quotation_marks(text, quotation, words) if quotation else text


def compile_robust_model(realiser: Realiser, templates: Sequence[Template]) -> bytes:
    """Return an image with the model of `templates`, which are whole sentences."""
    grammar = realiser.grammar
    uses = [use for template in templates for use in template.uses]
    aligner = GoldAligner(grammar, InputGraph(), ())
    sentences, trees = [], []
    for template in templates[:: 1 + len(templates) // _MAX_SENTENCES]:
        use = template.uses[0]
        if sentence := aligner.align_tree(template.tree, use.entries):
            sentences.append(sentence)
            trees.append((build_phrase(sentence.tree), use.source or use.text))
    # A blocked affix only adds markup or punctuation that the input does not call for.
    affix_names = {rule.name for rule in grammar.rules if rule.has_affix}
    model = RobustModel(
        [name for name, _ in Counter(use.root for use in uses).most_common() if name],
        find_blocked_signs(templates, grammar) - affix_names,
        _find_wordless_predicates(sentences),
        _find_final_mark([use.text for use in uses]),
        learn_offsets(sentences),
        learn_comma_weights((tree for tree, _ in trees), grammar),
        learn_numeral_weights(trees),
        learn_quotation_weights(trees),
        learn_replacements((use.text, use.source or use.text) for use in uses),
    )
    return pack_sections({"model": marshal.dumps(tuple(model))})


def load_robust_model(image: Image | None) -> RobustModel:
    """Return the model in `image`, or for None that of an empty subgrammar."""
    if image is None:
        return RobustModel([], set(), set(), "", {}, {}, {}, {}, {})
    return RobustModel(*image.load_value("model"))


def _find_wordless_predicates(sentences: list[GoldSentence]) -> set[str]:
    balances: Counter[str] = Counter()
    for sentence in sentences:
        eps = sentence.semantics.mrs.predications
        for node in iterate_nodes(sentence.tree):
            for ep_index in node.alignment:
                balances[eps[ep_index].predicate] += 1 if isinstance(node, GoldPhrase) else -1
    return {name for name, balance in balances.items() if balance > 0 and not is_surface(name)}


def _find_final_mark(texts: list[str]) -> str:
    counts = Counter(text[-1:] for text in texts)
    return "".join(
        mark for mark, count in counts.items() if 2 * count > len(texts) and not mark.isalnum()
    )
