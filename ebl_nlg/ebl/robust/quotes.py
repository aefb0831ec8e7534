"""Which phrases are quotations: logistic regression over the phrases of a tree.

An MRS does not record quotation marks, but direct speech shows in its construction, its reporting
verb and its pronouns. A whole sentence is never quoted, since only its context could tell.
"""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from ebl_nlg.chart.derivation import Orthography
from ebl_nlg.ebl.robust.logistic import Weights, compute_logit, learn_weights
from ebl_nlg.ebl.robust.phrases import Phrase
from ebl_nlg.text.letters import fold_case

_MARK = '"'
_TOKEN_PATTERN = re.compile(r'\w+|["“”]')
_MIN_QUOTATION_COUNT = 50  # With fewer in training, there is no model.
_MIN_WORD_COUNT = 3
_STEM_PREFIX_LENGTH = 3  # The letters by which an entry is aligned with a token.
_MAX_REPORTING_WORD_COUNT = 4  # Of those before and after a phrase, that are features.
_MIN_LOGIT = 0.0


def learn_quotation_weights(sentences: Iterable[tuple[Phrase, str]]) -> Weights:
    """Return the weights, from trees with their source texts."""
    examples = []
    for tree, source in sentences:
        spans = _find_quoted_spans(tree, source)
        if (tree.start, tree.end) not in spans:
            candidates = _list_candidates(tree)
            examples += [(features, (p.start, p.end) in spans) for p, features in candidates]
    return learn_weights(examples, _MIN_QUOTATION_COUNT)


def select_quotation(tree: Phrase, weights: Weights) -> Phrase | None:
    """Return the phrase of `tree` that is likeliest to be a quotation, if any is likely."""
    scored = [
        (logit, phrase)
        for phrase, features in (_list_candidates(tree) if weights else ())
        if (logit := compute_logit(features, weights)) > _MIN_LOGIT
    ]
    return max(scored, key=lambda pair: pair[0])[1] if scored else None


def add_quotation_marks(text: str, phrase: Phrase, words: Orthography) -> str:
    """Return `text`, a string for `words`, with `phrase` and its final punctuation in quotes."""
    tokens = list(_TOKEN_PATTERN.finditer(text))
    counts = [len(_TOKEN_PATTERN.findall(" ".join(word))) for word in words]
    first, last = sum(counts[: phrase.start]), sum(counts[: phrase.end]) - 1
    has_marks = not all(token[0].isalnum() for token in tokens)
    if has_marks or sum(counts) != len(tokens) or first > last:
        return text
    start = text.rfind(" ", 0, tokens[first].start()) + 1
    end = f"{text} ".index(" ", tokens[last].end())
    return f"{text[:start]}{_MARK}{text[start:end]}{_MARK}{text[end:]}"


def _find_quoted_spans(tree: Phrase, source: str) -> set[tuple[int, int]]:
    """Return the start and end, in the words of `tree`, of each quotation in `source`."""
    tokens, mark_positions = list[str](), list[int]()
    for token in _TOKEN_PATTERN.findall(fold_case(source)):
        if token in '"“”':
            mark_positions.append(len(tokens))
        else:
            tokens.append(token[:_STEM_PREFIX_LENGTH])
    if not mark_positions:
        return set()
    stems = [
        (index, token[:_STEM_PREFIX_LENGTH])
        for index, entry in enumerate(tree.entries)
        for token in _TOKEN_PATTERN.findall(fold_case(" ".join(entry.words)))
    ]
    matcher = SequenceMatcher(a=tokens, b=[stem for _, stem in stems], autojunk=False)
    starts, ends = {0: tree.start}, {len(tokens): tree.end}  # By a position among the tokens.
    for position, stem_position, size in matcher.get_matching_blocks():
        for offset in range(size):
            index = stems[stem_position + offset][0]
            starts[position + offset], ends[position + offset + 1] = index, index + 1
    starts, ends = ends | starts, starts | ends
    pairs = zip(mark_positions[::2], [*mark_positions[1::2], len(tokens)], strict=False)
    return {(starts[start], ends[end]) for start, end in pairs if start in starts and end in ends}


def _list_candidates(tree: Phrase) -> Iterator[tuple[Phrase, list[str]]]:
    for mother in tree.iterate_nodes():
        for position, phrase in enumerate(mother.daughters):
            if len(phrase.entries) >= _MIN_WORD_COUNT and (
                phrase.start == tree.start or phrase.end == tree.end
            ):
                yield phrase, _list_features(tree, phrase, f"{mother.rule} {position}")


def _list_features(tree: Phrase, phrase: Phrase, slot: str) -> list[str]:
    before = tree.entries[: phrase.start][-_MAX_REPORTING_WORD_COUNT:]
    after = tree.entries[phrase.end :][:_MAX_REPORTING_WORD_COUNT]
    construction = f"{slot} {phrase.rule}"
    outer_entries = [*before[-1:], *after[:1]]
    return [
        "bias",
        f"a {slot}",
        f"b {construction}",
        f"c {slot} {len(phrase.entries).bit_length()}",
        f"d {slot} {phrase.entries[0].name}",
        f"e {slot} {(len(tree.entries) - len(phrase.entries)).bit_length()}",
        *(f"f {construction} {entry.type}" for entry in outer_entries),
        *(f"g {slot} {entry.name}" for entry in outer_entries),
        *dict.fromkeys(f"h {construction} {entry.name}" for entry in (*before, *after)),
        *dict.fromkeys(f"i {construction} {entry.type}" for entry in phrase.entries[:3]),
    ]
