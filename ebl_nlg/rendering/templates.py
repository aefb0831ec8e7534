"""Building the template for one combination of word classes, by generating from its MRS."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import attrs

from ebl_nlg.api.parser import Parser
from ebl_nlg.errors import PatternError
from ebl_nlg.rendering import transforms
from ebl_nlg.rendering.coordination import Attachment, list_attachments
from ebl_nlg.rendering.frames import Frame, Role, SlotWords
from ebl_nlg.rendering.graph import MrsGraph
from ebl_nlg.rendering.matching import Match, build_separators, find_best_match
from ebl_nlg.rendering.nouns import inflect_noun
from ebl_nlg.rendering.placeholders import MAX_LIST_LENGTH, build_placeholder
from ebl_nlg.rendering.search import GuidedSearch
from ebl_nlg.rendering.slots import SlotKind, Word, WordClass, set_article
from ebl_nlg.rendering.wording import MARKER, Change, Wording

type RecordClass = tuple[tuple[WordClass, ...], ...]  # For each slot, that of each of its words.

_FINAL_MARK = re.compile(r"[.!]+(?=\W*\Z)")


class SentenceTemplate(NamedTuple):
    """`literals` has the text before each slot, and that after the last.

    `separators` has, for each slot, the texts between the items of its list. `attachments` gives
    the MRS from which the template was generated.
    """

    literals: list[str]
    separators: tuple[tuple[str, ...], ...]
    attachments: Mapping[int, Attachment]


@attrs.frozen
class TemplateBuilder:
    """`wording` is the sentence for the example values in `frame`.

    `spelling_variants` are the changes that generation makes even to that sentence, such as "p.m."
    for "pm". They are not applied. With `needs_inversion`, each string must have inversion.
    """

    frame: Frame
    search: GuidedSearch
    wording: Wording
    spelling_variants: frozenset[Change] = frozenset()
    needs_inversion: bool = False

    def verify_wording(self) -> TemplateBuilder | None:
        """Return a builder with its `spelling_variants`, or None if `wording` is not generated."""
        result = self._find_match([role.words for role in self.frame.roles])
        return result and attrs.evolve(self, spelling_variants=frozenset(result[0].changes))

    def apply_transforms(
        self, parser: Parser, tense: transforms.Tense | None, negate: bool, question: bool
    ) -> TemplateBuilder:
        """Return the builder of the transformed sentence. Raise `PatternError` if there is none."""
        mrs = self.frame.mrs
        needs_inversion = question and transforms.get_force(mrs) != "ques"
        if not (tense or negate or needs_inversion):
            return self
        candidates = [transforms.set_tense(mrs, tense) if tense else mrs]
        if negate:
            is_tensed = transforms.has_tensed_negation(parser)
            candidates = transforms.list_negations(candidates[0], is_tensed)
        if needs_inversion:
            candidates = [*transforms.list_questions(candidate) for candidate in candidates]
        slot_words = [role.words for role in self.frame.roles]
        for candidate in candidates:
            builder = attrs.evolve(
                self,
                frame=attrs.evolve(self.frame, mrs=candidate),
                needs_inversion=self.needs_inversion or needs_inversion,
            )
            for match, _ in builder._iterate_matches(slot_words):
                text = self.wording.apply_changes(match.wording, self.spelling_variants)
                text = _FINAL_MARK.sub("?", text) if question else text
                return attrs.evolve(builder, wording=Wording(text))
        form = ["negative"] * negate + [f"{tense}-tense"] * bool(tense) + ["question"] * question
        raise PatternError(f"the grammar has no {' '.join(form)} form of the pattern")

    def build_template(self, record_class: RecordClass) -> SentenceTemplate | None:
        """Return the template for `record_class`, or None if the grammar has no such sentence."""
        if template := self._extend_coordination(record_class) or self._join_possessors(
            record_class
        ):
            return template
        for slot_words in self._list_slot_assignments(record_class):
            if result := self._find_match(slot_words):
                match, attachments = result
                text = self.wording.apply_changes(match.wording, self.spelling_variants)
                literals = MARKER.split(text)
                for index, (words, classes) in enumerate(
                    zip(slot_words, record_class, strict=True)
                ):
                    if words[0].word_class.starts_with_vowel != classes[0].starts_with_vowel:
                        literals[index] = set_article(literals[index], classes[0])
                return SentenceTemplate(literals, match.separators, attachments)
        return None

    def _extend_coordination(self, record_class: RecordClass) -> SentenceTemplate | None:
        """Merge a list with the example's own coordination: "Kim, Lee and 2 others"."""
        for index, role in enumerate(self.frame.roles):
            is_first, is_last = (self.frame.is_conjunct(role, name) for name in ("ARG1", "ARG2"))
            if (is_first or is_last) and (template := self._join_list(record_class, index)):
                literals, separators = list(template.literals), list(template.separators)
                if is_first:
                    separators[index] = (", ",) * len(separators[index])
                else:
                    literals[index] = re.sub(
                        rf",? {role.slot.conjunction} \Z", ", ", literals[index]
                    )
                return SentenceTemplate(literals, tuple(separators), template.attachments)
        return None

    def _join_possessors(self, record_class: RecordClass) -> SentenceTemplate | None:
        """In "Kim and Lee's" and "Hi Kim and Lee", only the last item affects the sentence."""
        templates = (
            self._join_list(record_class, index)
            for index, role in enumerate(self.frame.roles)
            if self.frame.is_outside_agreement(role)
        )
        return next(filter(None, templates), None)

    def _join_list(self, record_class: RecordClass, index: int) -> SentenceTemplate | None:
        """Return the template for the last item of the list at `index`, with plain separators."""
        slot, classes = self.frame.roles[index].slot, record_class[index]
        if len(classes) == 1 or slot.follows_article:
            return None
        shortened = (*record_class[:index], classes[-1:], *record_class[index + 1 :])
        if (template := self.build_template(shortened)) is None:
            return None
        separators = list(template.separators)
        texts = [""] * (len(classes) - 2) + [slot.conjunction]
        separators[index] = build_separators(slot, texts) or ()
        attachments = {**template.attachments, index: Attachment(False)}
        return SentenceTemplate(template.literals, tuple(separators), attachments)

    def _find_match(self, slot_words: SlotWords) -> tuple[Match, Mapping[int, Attachment]] | None:
        """Return the first string for `slot_words` that has the word order of `wording`."""
        allows_articles = any(agreement.is_indefinite for agreement in self.frame.agreements)
        keeps_order = partial(Match.keeps_order, allows_articles=allows_articles)
        return next(self._iterate_matches(slot_words, keeps_order), None)

    def _iterate_matches(
        self, slot_words: SlotWords, is_eligible: Callable[[Match], bool] | None = None
    ) -> Iterator[tuple[Match, Mapping[int, Attachment]]]:
        """Yield the best string for `slot_words` under each attachment of its lists."""
        slots = [role.slot for role in self.frame.roles]
        for attachments in self._list_attachments(slot_words):
            mrs = self.frame.build_mrs(slot_words, attachments)
            strings = self.search.generate_strings(mrs, self.needs_inversion)
            for plural in self.frame.list_agreeing_plurals(mrs):  # Not "they are manager".
                strings = [string for string in strings if plural in string.lower()] or strings
            match = find_best_match(
                strings, self.wording, slots, slot_words, self.spelling_variants, is_eligible
            )
            if match is not None:
                yield match, attachments

    def _list_attachments(self, slot_words: SlotWords) -> list[dict[int, Attachment]]:
        """Each list's attachment is found with the other lists truncated to one item."""
        roles = self.frame.roles
        lists = {
            i: role
            for i, role in enumerate(roles)
            if len(slot_words[i]) > 1 and role.ep_index is not None
        }
        if len(lists) == 1:
            [(index, role)] = lists.items()
            graph = MrsGraph(self.frame.mrs)
            can_share = role.slot.kind is SlotKind.NOUN and not role.slot.follows_article
            options = list_attachments(graph, graph.eps[role.ep_index or 0], can_share)
            return [{index: attachment} for attachment in options]
        attachments: dict[int, Attachment] = {}
        for index in lists:
            truncated = [
                words[:1] if i in lists and i != index else words
                for i, words in enumerate(slot_words)
            ]
            if not (result := self._find_match(truncated)):
                return []
            attachments |= result[1]
        return [attachments]

    def _list_slot_assignments(self, record_class: RecordClass) -> list[SlotWords]:
        """Return representatives of `record_class`: with the parsed nouns, and then without.

        The last have the parsed onsets, for a word whose onset the grammar does not pass on.
        """
        roles = self.frame.roles
        parsed_onsets = tuple(
            (first._replace(starts_with_vowel=role.words[0].word_class.starts_with_vowel), *rest)
            for role, (first, *rest) in zip(roles, record_class, strict=True)
        )
        assignments: list[SlotWords] = []
        for classes, keeps_nouns in (
            (record_class, True),
            (record_class, False),
            (parsed_onsets, True),
        ):
            slot_words = [
                _select_words(role, i, classes[i], keeps_nouns) for i, role in enumerate(roles)
            ]
            if all(slot_words) and slot_words not in assignments:
                assignments.append(slot_words)
        return assignments


def _select_words(
    role: Role, slot_index: int, classes: tuple[WordClass, ...], keeps_nouns: bool
) -> tuple[Word, ...]:
    """Return a word for each of `classes`, or none for a list in a slot that has no EP."""
    slot, parsed = role.slot, role.words[0]
    if role.ep_index is None:
        return role.words if len(classes) == len(role.words) else ()
    kind = slot.kind if slot.kind is SlotKind.NOUN or parsed.text[-1].isdecimal() else SlotKind.NAME
    words = [
        build_placeholder(slot, kind, word_class, slot_index * MAX_LIST_LENGTH + item_index)
        for item_index, word_class in enumerate(classes)
    ]
    is_plural = classes[0].is_plural
    if slot.kind is SlotKind.NOUN:
        parsed = slot.build_word(inflect_noun(parsed.text).get_form(is_plural), is_plural)
    if parsed.word_class == classes[0] and (keeps_nouns or slot.kind is not SlotKind.NOUN):
        words[0] = parsed
    elif role.counted_variable and not is_plural:
        words[0] = Word("1", classes[0])
    return tuple(words)
