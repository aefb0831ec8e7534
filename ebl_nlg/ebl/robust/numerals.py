"""Whether a number that has an entry is written in digits: logistic regression over its context."""

import re
from collections.abc import Iterable, Iterator

from ebl_nlg.chart.derivation import Orthography
from ebl_nlg.ebl.robust.logistic import Weights, compute_logit, learn_weights
from ebl_nlg.ebl.robust.phrases import Phrase
from ebl_nlg.text.letters import fold_case

_MIN_NUMERAL_COUNT = 20  # With fewer in training, there is no model.
_TOKEN_PATTERN = re.compile(r"\d[\d.,]*\d|\w+")


def learn_numeral_weights(sentences: Iterable[tuple[Phrase, str]]) -> Weights:
    """Return the weights, from trees with their source texts."""
    examples = []
    for tree, source in sentences:
        for _, word, digits, features in _list_number_words(tree):
            tokens = _TOKEN_PATTERN.findall(fold_case(source))
            if (word in tokens) != (digits in tokens):
                examples.append((features, digits in tokens))
    return learn_weights(examples, _MIN_NUMERAL_COUNT)


def write_numerals(tree: Phrase, orthography: Orthography, weights: Weights) -> Orthography:
    """Return `orthography`, with digits for the number words that the model prefers them for."""
    words = list(orthography)
    for index, word, digits, features in _list_number_words(tree) if weights else ():
        if compute_logit(features, weights) > 0:
            words[index] = tuple(re.sub(rf"\b{word}\b", digits, part) for part in words[index])
    return tuple(words)


def _list_number_words(tree: Phrase) -> Iterator[tuple[int, str, str, list[str]]]:
    """Yield the index, spelling, digits and features of each word whose only EP is a number."""
    entries = tree.entries
    for index, entry in enumerate(entries):
        if entry.is_generic or len(entry.relations) != 1 or len(entry.words) != 1:
            continue
        [(predicate, digits, _)], [word] = entry.relations, entry.words
        if digits and digits.isdigit() and word.isalpha():
            features = [f"a {predicate}", f"b {entry.name}", f"c {entry.type} {len(digits)}"]
            for offset in (-1, 1, 2):
                for other in entries[max(index + offset, 0) : max(index + offset + 1, 0)]:
                    features += (f"{offset} {predicate} {key}" for key in (other.name, other.type))
            yield index, word, digits, features
