"""`SentencePattern`: an example sentence with slots, which gives a sentence for each record.

The pattern is parsed once. The rest of the sentence can depend only on each value's `WordClass`
and on whether a list has one, two or more items. For each combination of those, representative
words replace the slots in the MRS, and the grammar generates and verifies a sentence. That sentence
is the template for all the records of the combination, so the grammar never reads a value.
"""

import functools
import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import get_args

from ebl_nlg.api.arguments import validate_choice, validate_limits
from ebl_nlg.chart.limits import DEFAULT_TIMEOUT
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.errors import PatternError, RecordError
from ebl_nlg.grammar.conventions import is_english
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.rendering.dates import DateOrder
from ebl_nlg.rendering.frames import Role, SlotWords
from ebl_nlg.rendering.nouns import inflect_noun
from ebl_nlg.rendering.numbers import DecimalMark
from ebl_nlg.rendering.placeholders import MAX_LIST_LENGTH, SINGULAR_NUMBERS
from ebl_nlg.rendering.readings import ReadingSelector
from ebl_nlg.rendering.search import SearchLimitError
from ebl_nlg.rendering.slots import SlotKind, Word, WordClass, format_text, parse_pattern
from ebl_nlg.rendering.templates import RecordClass, SentenceTemplate
from ebl_nlg.rendering.transforms import Tense
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.text.letters import to_upper_case

type Record = Mapping[str, object]

_MAX_TEMPLATES = 4096
_format_value = reprlib.Repr(maxstring=80, maxother=80).repr


class SentencePattern:
    """An example sentence with slots: `{who=Kim} bought {count=3} {item=chairs}.`

    Raise `PatternError` if `grammar` cannot parse `pattern`, or transform it by `tense`, `negate`
    and `question`. A `subgrammar` ranks its readings. `decimal_mark` and `date_order` set how to
    read values such as "1,234" and "01/02/2027". `timeout` (seconds) limits each parse and each
    generation. Several threads may call `render`.
    """

    def __init__(
        self,
        grammar: Grammar,
        pattern: str,
        subgrammar: Subgrammar | None = None,
        *,
        tense: Tense | None = None,
        negate: bool = False,
        question: bool = False,
        decimal_mark: DecimalMark | None = None,
        date_order: DateOrder | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        for name, value, alias in (
            ("tense", tense, Tense),
            ("decimal mark", decimal_mark, DecimalMark),
            ("date order", date_order, DateOrder),
        ):
            if value is not None:
                validate_choice(name, value, get_args(alias.__value__))
        validate_limits(timeout=timeout)
        if not is_english(grammar):
            raise PatternError("patterns need an English grammar; see the setting 'language'")
        parsed = parse_pattern(pattern, decimal_mark, date_order)
        try:
            selector = ReadingSelector(grammar, subgrammar, parsed, timeout)
            builder = selector.select_reading()
            self._builder = builder.apply_transforms(selector.parser, tense, negate, question)
        except SearchLimitError as cause:
            raise PatternError(f"cannot generate the pattern's example: {cause}") from None
        self._roles = self._builder.frame.roles
        self._formatters = list(map(_select_formatter, self._roles))
        self._classification_order = sorted(  # A predicate noun needs the number of its subject.
            range(len(self._roles)), key=lambda index: self._roles[index].agreement is not None
        )
        self._get_template = functools.lru_cache(_MAX_TEMPLATES)(self._build_template)

    @property
    def slot_names(self) -> list[str]:
        """The keys that each record needs, in the order of the pattern."""
        return list(dict.fromkeys(role.slot.name for role in self._roles))

    @property
    def list_slot_names(self) -> list[str]:
        """The slots whose example is a list."""
        return [role.slot.name for role in self._roles if len(role.slot.examples) > 1]

    def render(self, record: Record) -> str:
        """Return the sentence for `record`. Raise `RecordError`, which names the slot and value."""
        slot_words, template = self._select_template(record)
        text, *literals = template.literals
        for index, words in enumerate(slot_words):
            value = words[0].text if len(words) == 1 else self._join_list(record, slot_words, index)
            if not text and self._roles[index].slot.kind is SlotKind.NOUN:
                value = _capitalise_noun(value)
            literal = literals[index]
            if value[-1] == "." == literal[:1]:  # "Acme Ltd." takes no second full stop.
                literal = literal[1:]
            text += value + literal
        return text

    def build_mrs(self, record: Record) -> Mrs:
        """Return the MRS of the sentence for `record`. Raise `RecordError` as `render` does."""
        slot_words, template = self._select_template(record)
        return self._builder.frame.build_mrs(slot_words, template.attachments)

    def _select_template(self, record: Record) -> tuple[SlotWords, SentenceTemplate]:
        """A noun given as a plural stays one if the sentence allows it: not after "a" or "each"."""
        texts = [self._format_slot(record, index) for index in range(len(self._roles))]
        slot_words = self._classify_texts(texts, ())
        template = self._get_template(_get_record_class(slot_words))
        if isinstance(template, str):
            slot_words = self._classify_texts(texts, self._find_rejected_slots(slot_words))
            template = self._require_template(record, slot_words)
        return slot_words, template

    def _format_slot(self, record: Record, index: int) -> list[str]:
        name = self._roles[index].slot.name
        value = record.get(name)
        if value is None:
            raise RecordError(f"slot {name!r} has no value", name, None)
        items = value if isinstance(value, list | tuple) else (value,)
        try:
            if not items or any(isinstance(item, str) and not item.strip() for item in items):
                raise ValueError("the value is empty")
            return list(map(self._formatters[index], items))
        except ValueError as cause:
            raise _build_error(record, name, str(cause)) from None

    def _classify_texts(self, texts: list[list[str]], fixed_indices: Sequence[int]) -> SlotWords:
        """Inflect and classify `texts`. Nouns at `fixed_indices` keep the number of the example."""
        slot_words: list[Sequence[Word]] = [role.words for role in self._roles]
        for index in self._classification_order:
            role = self._roles[index]
            build_word = role.slot.build_word
            if role.slot.kind is not SlotKind.NOUN or role.ep_index is None:
                is_count = role.counted_variable is not None
                words = [
                    build_word(t, is_count and t not in SINGULAR_NUMBERS) for t in texts[index]
                ]
            else:
                is_plural = role.words[0].word_class.is_plural
                is_fixed = role.counter_index is not None or index in fixed_indices
                if role.counter_index is not None:
                    is_plural = texts[role.counter_index][0] not in SINGULAR_NUMBERS
                elif role.agreement:
                    subject_index = role.agreement.slot_index
                    is_plural = self._roles[subject_index].is_plural(slot_words[subject_index])
                    is_fixed |= role.agreement.is_indefinite
                words = []
                for forms in map(inflect_noun, texts[index]):
                    takes_plural = is_plural or (forms.is_given_as_plural and not is_fixed)
                    words.append(build_word(forms.get_form(takes_plural), takes_plural))
            slot_words[index] = words
        return slot_words

    def _build_template(self, record_class: RecordClass) -> SentenceTemplate | str:
        """Return the template for `record_class`, or the reason why there is none."""
        try:
            template = self._builder.build_template(record_class)
        except SearchLimitError as cause:
            return str(cause)
        return template or "the grammar cannot realise the pattern with this value"

    def _require_template(self, record: Record, slot_words: SlotWords) -> SentenceTemplate:
        template = self._get_template(_get_record_class(slot_words))
        if not isinstance(template, str):
            return template
        indices = (
            self._find_rejected_slots(slot_words) or self._find_changed_slots(slot_words) or [0]
        )
        raise _build_error(record, self._roles[indices[0]].slot.name, template)

    def _find_changed_slots(self, slot_words: SlotWords) -> list[int]:
        """Return the indices of the slots whose words are not of the example's class."""
        example_class = _get_record_class([role.words for role in self._roles])
        pairs = zip(_get_record_class(slot_words), example_class, strict=True)
        return [index for index, (actual, example) in enumerate(pairs) if actual != example]

    def _find_rejected_slots(self, slot_words: SlotWords) -> list[int]:
        """Return the indices of the slots whose words alone make the example unrealisable."""
        rejected = []
        for index in self._find_changed_slots(slot_words):
            group = self._find_agreeing_slots(index)
            mixed = [
                slot_words[i] if i in group else role.words for i, role in enumerate(self._roles)
            ]
            if isinstance(self._get_template(_get_record_class(mixed)), str):
                rejected.append(index)
        return sorted(rejected, key=lambda index: -len(slot_words[index]))

    def _find_agreeing_slots(self, index: int) -> set[int]:
        """Return `index`, with the number that counts its noun or the noun that it counts."""
        counted = (i for i, role in enumerate(self._roles) if role.counter_index == index)
        counter_index = self._roles[index].counter_index
        return {index, *counted, index if counter_index is None else counter_index}

    def _join_list(self, record: Record, slot_words: SlotWords, index: int) -> str:
        """A middle item takes its separator from the list that has no other middle item."""
        first, *middle, last = slot_words[index]
        text = first.text
        for words in [[first, word, last] for word in middle] or [[first, last]]:
            shortened = [*slot_words[:index], words, *slot_words[index + 1 :]]
            separators = self._require_template(record, shortened).separators[index]
            if middle:
                text += separators[0] + words[1].text
        return text + separators[-1] + last.text


def _select_formatter(role: Role) -> Callable[[object], str]:
    """A whole number that counts nothing may be a code, such as "007", which is kept as it is."""
    slot = role.slot
    if slot.kind is SlotKind.NUMBER and not role.counted_variable and slot.examples[0].isdecimal():
        return format_text
    return slot.format_value


def _get_record_class(slot_words: SlotWords) -> RecordClass:
    return tuple([_get_slot_class(words) for words in slot_words])


def _get_slot_class(words: Sequence[Word]) -> tuple[WordClass, ...]:
    if len(words) > MAX_LIST_LENGTH:
        words = (*words[: MAX_LIST_LENGTH - 1], words[-1])
    return tuple([word.word_class for word in words])


def _capitalise_noun(text: str) -> str:
    """Capitalise `text`, unless its first word has an inner capital, as "iPad" does."""
    return to_upper_case(text[0]) + text[1:] if text.partition(" ")[0].islower() else text


def _build_error(record: Record, name: str, reason: str) -> RecordError:
    value = record[name]
    return RecordError(f"slot {name!r}, value {_format_value(value)}: {reason}", name, value)
