"""Where commas go: logistic regression over each boundary between two words of a tree.

The beam search decides on a comma when it picks a word's form, before the phrases around it are
known, and so omits most optional ones. This model sees the finished tree.
"""

from collections.abc import Iterable, Iterator

from ebl_nlg.chart.derivation import Orthography
from ebl_nlg.ebl.robust.logistic import Weights, compute_logit, learn_weights
from ebl_nlg.ebl.robust.phrases import Phrase
from ebl_nlg.grammar.grammar import Grammar

_COMMA, _FULL_STOP = ",", "."
_MIN_COMMA_COUNT = 200  # With fewer in training, there is no model.
# A comma is inserted above the first logit, and deleted below the second.
_INSERTION_LOGIT, _DELETION_LOGIT = -0.3, -2.5


def learn_comma_weights(trees: Iterable[Phrase], grammar: Grammar) -> Weights:
    inflect = grammar.morphology.inflect
    comma_labels = {r.label for r in grammar.rules if inflect(("a",), r.name) == (f"a{_COMMA}",)}
    examples = []
    for tree in trees:
        words = tree.list_words()
        examples += [
            (features, not comma_labels.isdisjoint(words[index].chain))
            for index, features in _list_boundaries(tree)
        ]
    return learn_weights(examples, _MIN_COMMA_COUNT)


def predict_commas(tree: Phrase, orthography: Orthography, weights: Weights) -> Orthography:
    """Return `orthography`, with commas inserted and deleted where the model is confident."""
    if not weights:
        return orthography
    words = list(orthography)
    for index, features in _list_boundaries(tree):
        if words[index] and words[index + 1] and words[index + 1][0][:1].isalnum():
            *initial, last = words[index]
            logit = compute_logit(features, weights)
            if logit > _INSERTION_LOGIT and last[-1:] not in ",;:(":
                words[index] = (*initial, last + _COMMA)
            elif logit < _DELETION_LOGIT and last != _COMMA:
                words[index] = (*initial, last.removesuffix(_COMMA))
    if words[-1] and words[-1][-1].endswith(_COMMA):  # It closes a phrase.
        words[-1] = (*words[-1][:-1], words[-1][-1].removesuffix(_COMMA) + _FULL_STOP)
    return tuple(words)


def _list_boundaries(tree: Phrase) -> Iterator[tuple[int, list[str]]]:
    """Yield the features of each boundary in `tree`, after the index of the word before it."""
    for node in tree.iterate_nodes():
        for left, right in zip(node.daughters, node.daughters[1:], strict=False):
            yield left.end - 1, _list_features(node.rule, left, right)


def _describe_closed_phrases(phrase: Phrase) -> Iterator[str]:
    """Yield descriptions of `phrase` and of the phrases that end with it."""
    while phrase.daughters:
        *_, left, right = phrase.daughters
        yield f"{phrase.rule} {right.entries[0].type}"
        yield f"{phrase.rule} {left.entries[-1].type} {right.rule}"
        phrase = right


def _list_features(rule: str, left: Phrase, right: Phrase) -> list[str]:
    sizes = len(left.entries).bit_length(), len(right.entries).bit_length()
    first, previous, following = left.entries[0], left.entries[-1], right.entries[0]
    is_initial = left.start == 0
    return [
        "bias",
        f"a {rule} {is_initial}",
        f"b {rule} {left.rule} {right.rule}",
        f"c {rule} {sizes}",
        f"d {rule} {following.name}",
        f"e {rule} {following.type} {sizes[1]}",
        f"f {rule} {first.name} {is_initial}",
        f"g {rule} {first.type} {sizes[0]}",
        f"h {rule} {previous.type}",
        f"i {previous.name}",
        f"j {previous.type} {following.type}",
        f"k {rule} {left.rule} {following.name}",
        *(f"l {phrase}" for phrase in dict.fromkeys(_describe_closed_phrases(left))),
    ]
