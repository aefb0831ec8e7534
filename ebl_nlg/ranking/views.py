"""The three token sequences that the ranker's models derive from a string."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, Self

import attrs

from ebl_nlg.ranking.text import compute_word_shape, remove_punctuation, tokenise

type View = Literal["words", "punctuated", "shapes"]

QUESTION_PREFIX = ("<?>",)

_COMMON_WORD_COUNT = 150


@attrs.frozen
class TextViews:
    words: tuple[str, ...]  # In lower case, without punctuation.
    punctuated: tuple[str, ...]  # In lower case, with punctuation.
    shapes: tuple[str, ...]  # The common words, and the shape of each other word.


@attrs.frozen
class ViewExtractor:
    common: frozenset[str]

    @classmethod
    def train(cls, texts: Iterable[str]) -> Self:
        """Select the most frequent words of `texts`, except names, which share one shape."""
        sentences = (remove_punctuation(tokenise(text)) for text in texts)
        counts = Counter(
            word for words in sentences for word in words if len(word) == 1 or word.islower()
        )
        frequent = (word for word, count in counts.most_common(_COMMON_WORD_COUNT) if count > 1)
        return cls(frozenset(word.lower() for word in frequent))

    def extract_views(self, text: str) -> TextViews:
        tokens = tokenise(text)
        cased = remove_punctuation(tokens)
        words = tuple(map(str.lower, cased))
        # The first word is capitalised whatever its class, so use its lower-case form.
        forms = zip(words, words[:1] + cased[1:], strict=True)
        shapes = tuple(
            word if word in self.common else compute_word_shape(form) for word, form in forms
        )
        prefix = get_question_prefix(text)
        return TextViews(prefix + words, prefix + tuple(map(str.lower, tokens)), prefix + shapes)


def get_question_prefix(text: str) -> tuple[str, ...]:
    """Return a marker token if `text` is a question, and otherwise an empty tuple.

    The marker goes first, because a question's word order shows long before its question mark.
    """
    return QUESTION_PREFIX if text.rstrip().endswith(("?", "？", "؟")) else ()


def count_surface_features(views: TextViews) -> Counter[str]:
    """Count the word n-grams up to order 2 and the shape n-grams up to order 3."""
    return Counter([*_list_ngrams("w", views.words, 2), *_list_ngrams("s", views.shapes, 3)])


def count_givenness_features(views: TextViews, message: Collection[str]) -> Counter[str]:
    """Count n-grams of words marked for whether they occur in `message`.

    A word that is not common is reduced to its mark.
    """
    if not message:
        return Counter()
    pairs = zip(views.words, views.shapes, strict=True)
    marked = [word * (word == form) + "-+"[word in message] for word, form in pairs]
    return Counter(
        _list_ngrams("g", marked, 2) + _list_ngrams("m", [word[-1] for word in marked], 3)
    )


def _list_ngrams(prefix: str, tokens: Sequence[str], max_order: int) -> list[str]:
    padded = ["|", *tokens, "|"]
    ngrams = [f"{prefix} {token}" for token in padded]
    all_ngrams = ngrams[1:-1]
    for length in range(1, max_order):
        ngrams = [f"{ngram} {token}" for ngram, token in zip(ngrams, padded[length:], strict=False)]
        all_ngrams += ngrams
    return all_ngrams
