"""Guess Penn Treebank tags for unknown English words from their suffixes.

This replaces an external tagger if a grammar sets `english-pos-tagger`. The tags select the
grammar's generic entries.
"""

type Tags = tuple[tuple[str, str], ...]  # Each tag with its probability.

_PROPER_NOUN_TAGS = (("NNP", "1.0"),)
_TAGS_BY_SUFFIX: frozendict[tuple[str, ...], Tags] = frozendict(
    {
        ("ly",): (("RB", "0.8"), ("JJ", "0.2")),
        ("ed",): (("VBD", "0.5"), ("VBN", "0.5")),
        ("ing",): (("VBG", "1.0"),),
        ("ous", "ful", "less", "able", "ible", "ish"): (("JJ", "1.0"),),
        ("ise", "ize", "ify"): (("VB", "0.6"), ("VBP", "0.4")),
        ("ss", "us", "ion", "ity", "ment", "ism"): (("NN", "1.0"),),
        ("s",): (("NNS", "0.8"), ("VBZ", "0.2")),
    }
)
_DEFAULT_TAGS = (("NN", "0.25"), ("JJ", "0.25"), ("VB", "0.25"), ("VBP", "0.25"))


def guess_tags(word: str, is_first: bool) -> Tags:
    """Return the likely tags of `word`. `is_first` is True at the start of a sentence."""
    if not any(map(str.isalpha, word)):
        return ()
    if word[0].isupper() and not is_first:
        return _PROPER_NOUN_TAGS
    matches = (
        tags for suffixes, tags in _TAGS_BY_SUFFIX.items() if word.lower().endswith(suffixes)
    )
    return (_PROPER_NOUN_TAGS if word[0].isupper() else ()) + next(matches, _DEFAULT_TAGS)
