"""Whether the preceding turns are related to the candidates, and so are evidence about them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ebl_nlg.ranking.examples import Candidate, Example, get_last_two_turns
from ebl_nlg.ranking.text import extract_words, tokenise

_FUNCTION_WORD_FRACTION = 0.45  # Of all the tokens of a corpus.


def find_function_words(examples: Iterable[Example]) -> frozenset[str]:
    """Return the most frequent words of `examples` and their last turns, except names."""
    texts = [*(example.text, get_last_two_turns(example.context)[1]) for example in examples]
    counts = Counter(word for text in texts for word in extract_words(text))
    later_tokens = {*tokenise(text)[1:] for text in texts}
    names = {token.lower() for token in later_tokens if token[1:] and token.istitle()}
    words, remaining_count = set(), _FUNCTION_WORD_FRACTION * counts.total()
    for word, count in counts.most_common():
        if (remaining_count := remaining_count - count) < 0:
            break
        words.add(word)
    return frozenset(words - (names - later_tokens))


def shares_content_word(
    turns: Sequence[str], candidates: Iterable[Candidate], function_words: frozenset[str]
) -> bool:
    """Return True if one of `candidates` has a content word of the last two `turns`."""
    content_words = set(extract_words(" ".join(get_last_two_turns(turns)))) - function_words
    return bool(content_words) and any(
        not content_words.isdisjoint(extract_words(candidate.text)) for candidate in candidates
    )
