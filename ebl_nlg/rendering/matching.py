"""Finding the slots in generated strings, and selecting the string closest to the example."""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ebl_nlg.english.pronunciation import INDEFINITE_ARTICLES
from ebl_nlg.rendering.frames import SlotWords
from ebl_nlg.rendering.slots import Slot, SlotKind, Word
from ebl_nlg.rendering.wording import MARKER, MARKERS, Change, Wording

_MAX_PLACEMENTS = 50


class Match(NamedTuple):
    """A generated string with a marker for each slot, and its `changes` to the example.

    `separators` has, for each slot, the texts between the items of its list.
    """

    wording: Wording
    separators: tuple[tuple[str, ...], ...]
    changes: list[Change]

    @property
    def cost(self) -> int:
        return sum(change.cost for change in self.changes)

    def keeps_order(self, allows_articles: bool) -> bool:
        """Whether words are only replaced, and none is added, removed or moved past a slot.

        With `allows_articles`, "a" or "an" may be added or removed.
        """
        return all(
            (old and new and MARKER.findall("".join(old)) == MARKER.findall("".join(new)))
            or (allows_articles and INDEFINITE_ARTICLES.issuperset(old + new))
            for old, new in self.changes
        )


def find_best_match(
    strings: Iterable[str],
    example: Wording,
    slots: Sequence[Slot],
    slot_words: SlotWords,
    ignored: Collection[Change] = (),
    is_eligible: Callable[[Match], bool] | None = None,
) -> Match | None:
    """Return the string with the fewest changes to `example`, not counting those in `ignored`.

    It must have the words of `slot_words`, in the order of their slots, and pass `is_eligible`.
    """
    expressions = [_build_expression(words) for words in slot_words]
    matches = []
    for string in strings:
        for wording, separators in _locate_slots(string, slots, expressions):
            changes = example.find_changes(wording, ignored)
            matches.append(Match(wording, separators, changes))
            if not (changes or _count_determiners(matches[-1])):
                return matches[-1]
    return min(filter(is_eligible, matches), key=_rank_match, default=None)


def _rank_match(match: Match) -> tuple[int, int, int, float]:
    """Return a sort key: changed words, inserted words, repeated determiners, changed letters."""
    pairs = [(" ".join(old), " ".join(new)) for old, new in match.changes]
    similarity = sum(SequenceMatcher(None, *pair).ratio() for pair in pairs)
    inserted_count = sum(len(new) for old, new in match.changes if not old)
    return match.cost, inserted_count, _count_determiners(match), -similarity


def _count_determiners(match: Match) -> int:
    """Count the words between list items, other than each list's conjunction."""
    lists = filter(None, match.separators)
    return sum(len(Wording("".join(separators)).words) - 1 for separators in lists)


def _build_expression(words: Sequence[Word]) -> re.Pattern[str]:
    """Match `words` with any spacing and punctuation, and capture the texts between them."""
    items = [
        "(?:1|one)" if word.text == "1" else r"\W*".join(re.findall(r"\w", word.text))
        for word in words
    ]
    body = r"(\W.*?)\b".join(items)
    start = r"(?<!\d)" if words[0].text[0].isdecimal() else r"(?<!\w)"
    end = r"(?!\d)" if words[-1].text[-1].isdecimal() else r"(?!\w)"
    return re.compile(start + body + end, re.IGNORECASE)


def _locate_slots(
    string: str, slots: Sequence[Slot], expressions: list[re.Pattern[str]]
) -> Iterator[tuple[Wording, tuple[tuple[str, ...], ...]]]:
    """Yield `string` with markers, and its list separators, for each placement of the slots."""
    occurrences = [
        [
            (match, separators)
            for match in expression.finditer(string)
            if (separators := build_separators(slot, match.groups())) is not None
        ]
        for slot, expression in zip(slots, expressions, strict=True)
    ]
    placements = (
        placement
        for placement in itertools.product(*occurrences)
        if all(a.end() <= b.start() for (a, _), (b, _) in itertools.pairwise(placement))
    )
    for placement in itertools.islice(placements, _MAX_PLACEMENTS):
        text = string
        for marker, (match, _) in reversed(list(zip(MARKERS, placement, strict=False))):
            text = text[: match.start()] + marker + text[match.end() :]
        yield Wording(text), tuple(separators for _, separators in placement)


def build_separators(slot: Slot, texts: Sequence[str]) -> tuple[str, ...] | None:
    """Return the words of `texts` with the example's commas, or None if they are not a plain list.

    In a plain list, only a determiner and the final conjunction stand between two items.
    """
    separators = []
    max_determiners = int(slot.kind is SlotKind.NOUN)
    for position, text in enumerate(texts, 1):
        words = Wording(text).words
        is_last = position == len(texts)
        if (words[:1] == [slot.conjunction]) != is_last or len(words) > max_determiners + is_last:
            return None
        has_comma = not is_last or (slot.has_serial_comma and len(texts) > 1)
        separators.append(" ".join(["," if has_comma else "", *words, ""]))
    return tuple(separators)
