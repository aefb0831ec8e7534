"""Spacing, hyphens, commas, capitals and spelling variants, learned from a corpus's text.

A string is a list of words and the separators between them. Training aligns the grammar's strings
with their sources, and counts what each word and separator became, in contexts of several sizes.
The most specific context with enough evidence decides (a decision list; Yarowsky 1994).
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from ebl_nlg.text.letters import fold_case

type Context = tuple[str, ...]
type Replacements = dict[Context, str]

_SEPARATOR_PATTERN = re.compile(r"(\W+)")
_OPTIONAL_CHARACTERS = " ,-"  # Those that a separator may gain.
_NEUTRAL_FORMS = str.maketrans("‘’“”", "''\"\"")
_MIN_COUNT = 2
_MIN_FRACTION = 0.6
_MIN_VARIANT_COUNT = 5  # For a replacement that changes more than the case of a word.


def learn_replacements(pairs: Iterable[tuple[str, str]]) -> Replacements:
    """Return the replacement by context, from pairs of a grammar's string and its source text."""
    counts: defaultdict[Context, Counter[str]] = defaultdict(Counter)
    chains: set[tuple[Context, ...]] = set()
    for text, source in pairs:
        parts = _SEPARATOR_PATTERN.split(text)
        for index, replacement in _align_parts(parts, _SEPARATOR_PATTERN.split(source)):
            contexts = _list_contexts(parts, index)
            chains.add(contexts)
            for context in contexts:
                counts[context][replacement] += 1
    decisions = {
        context: decision
        for context, counter in counts.items()
        if (decision := _select_replacement(context[0], counter)) is not None
    }
    # A context that changes nothing matters only if it overrides a more general one.
    changing = {context for context, decision in decisions.items() if decision != context[0]}
    relevant = {context for chain in chains if changing.intersection(chain) for context in chain}
    return {context: decisions[context] for context in decisions if context in relevant}


def apply_replacements(text: str, replacements: Replacements) -> str:
    parts = _SEPARATOR_PATTERN.split(text)
    return "".join(
        next(
            (replacements[key] for key in _list_contexts(parts, index) if key in replacements), part
        )
        for index, part in enumerate(parts)
    )


def _select_replacement(original: str, counts: Counter[str]) -> str | None:
    [(replacement, count)] = counts.most_common(1)
    is_variant = original.isalnum() and fold_case(original) != fold_case(replacement)
    min_count = _MIN_VARIANT_COUNT if is_variant else _MIN_COUNT
    if count >= min_count and count >= _MIN_FRACTION * counts.total():
        return replacement
    return original if counts.total() >= 2 * _MIN_COUNT else None


def _list_contexts(parts: list[str], index: int) -> tuple[Context, ...]:
    """Return the contexts of `parts[index]`, the most specific first. Each starts with that part.

    Words have even indices, and separators odd ones.
    """
    part, step = parts[index], 1 if index % 2 else 2
    left = parts[index - step] if index >= step else ""
    right = parts[index + step] if index + step < len(parts) else ""
    if index % 2 and not right:
        return ((part, "final"),)
    shapes = _get_shape(left), _get_shape(right)
    separators = ("".join(parts[i : i + 1]) for i in (index - 1, index + 1))
    contexts = (
        (part, "both", left, right),
        (part, "left", left, shapes[1]),
        (part, "right", shapes[0], right),
        (part, "shapes", *shapes, *(() if index % 2 else separators)),
    )
    return contexts if part.isdigit() else (*contexts, (part,))


def _get_shape(word: str) -> str:
    return word and ("0" if word[0].isdigit() else "A" if word[0].isupper() else "a")


def _align_parts(parts: list[str], source_parts: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the index of each of `parts` that has a counterpart in the source, and its new form."""
    words, source_words = ([*map(fold_case, sequence[::2])] for sequence in (parts, source_parts))
    opcodes = SequenceMatcher(a=words, b=source_words, autojunk=False).get_opcodes()
    counterparts = {
        2 * (start + offset): 2 * (source_start + offset)
        for tag, start, end, source_start, source_end in opcodes
        if tag == "equal" or end - start == source_end - source_start == 1
        for offset in range(end - start)
    }
    for index, source_index in counterparts.items():
        word, source_word = parts[index], source_parts[source_index]
        if index and word and source_word:  # The first word's capital is not its own.
            is_lowered = word != source_word == fold_case(word)
            yield index, word if is_lowered else source_word
        if counterparts.get(index + 2) == source_index + 2:
            yield index + 1, _restrict_separator(parts[index + 1], source_parts[source_index + 1])


def _restrict_separator(separator: str, source: str) -> str:
    """Return the separator `source` if it differs only in typography, and else `separator`.

    Quotation marks, brackets and markup that the grammar's `separator` lacks are ignored.
    """
    neutral = separator.translate(_NEUTRAL_FORMS)
    filtered = "".join(
        char for char in source if char.translate(_NEUTRAL_FORMS) in neutral + _OPTIONAL_CHARACTERS
    )
    required, actual = (
        re.sub(r"[ ,\\]", "", text) for text in (neutral, filtered.translate(_NEUTRAL_FORMS))
    )
    is_valid = filtered and (required == actual or (separator, filtered) == (" ", "-"))
    return re.sub(" +", " ", filtered) if is_valid else separator
