"""Parsing a pattern, and selecting the reading in which the slots have their examples' roles."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from ebl_nlg.api.parser import Parser
from ebl_nlg.api.readings import ParseResult, Reading
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.errors import PatternError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.rendering.conventions import load_conventions
from ebl_nlg.rendering.frames import Frame, Probes, build_frame, has_complement
from ebl_nlg.rendering.nouns import inflect_noun
from ebl_nlg.rendering.placeholders import MAX_LIST_LENGTH, SINGULAR_NUMBERS, build_placeholder
from ebl_nlg.rendering.search import GuidedSearch, has_inversion
from ebl_nlg.rendering.slots import IDENTIFIER, ParsedPattern, Slot, SlotKind
from ebl_nlg.rendering.templates import TemplateBuilder
from ebl_nlg.rendering.wording import MARKERS, Wording
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.unknown_words import restore_letter_case

_MAX_PARSES = 12
_MAX_READINGS = 200
_MAX_GENERATED_READINGS = 20
_FINAL_MARK = re.compile(r"[.?!]+(?=[\"”')]*\Z)")
_IGNORED_MARK = re.compile(r"[\"“”#]")


class _Rank(NamedTuple):
    """The sort key of a reading. Lower is better."""

    unmet_role_count: int
    root_index: int
    unmet_counting_hint_count: int
    complexity: int
    is_past: bool  # "3 chairs cost $5" is taken to be in the present tense.


class _Candidate(NamedTuple):
    rank: _Rank
    frame: Frame
    reading: Reading
    final_mark: str


class ReadingSelector:
    """Parses `pattern` with its examples, and with placeholders for those that do not parse."""

    def __init__(
        self,
        grammar: Grammar,
        subgrammar: Subgrammar | None,
        pattern: ParsedPattern,
        timeout: float,
    ) -> None:
        self._pattern, self._timeout = pattern, timeout
        self.parser = Parser(grammar, subgrammar, timeout=timeout)
        self._has_model = subgrammar is not None or bool(grammar.config.get_words("maxent-model"))
        self._root_names = [name.lower() for name in grammar.config.get_words("parsing-roots")]
        self._get_realiser = functools.cache(lambda root: Realiser(grammar, [root]))
        self._text = (
            "".join(map(str.__add__, pattern.literals[:-1], MARKERS, strict=False))
            + pattern.literals[-1]
        )

    def select_reading(self) -> TemplateBuilder:
        """Return the builder of the best reading that regenerates. Raise `PatternError` if none."""
        best: tuple[_Rank, TemplateBuilder] | None = None
        results = []
        for probes in itertools.islice(self._iterate_probes(), _MAX_PARSES):
            result, candidates = self._parse_probes(probes)
            results.append(result)
            for candidate in candidates[:_MAX_GENERATED_READINGS]:
                if best is not None and candidate.rank[:2] >= best[0][:2]:
                    break
                if builder := self._create_builder(candidate).verify_wording():
                    best = candidate.rank, builder
            if result.limit or (best is not None and best[0][:2] == (0, 0)):
                break
        if best is None:
            raise PatternError(self._describe_failure(results))
        for index, slot in enumerate(self._pattern.slots):
            if self._lacks_counter(best[1].frame, index):
                raise PatternError(
                    f"slot {slot.name!r}, example {slot.examples[0]!r}: the grammar has no reading "
                    "in which the number before it counts it"
                )
        return best[1]

    def _iterate_probes(self) -> Iterator[Probes]:
        """Yield each slot's preferred probe; then with the other for one slot, for all, for two."""
        options = list(itertools.starmap(self._list_probes, enumerate(self._pattern.slots)))
        indices = range(len(options))
        for count in dict.fromkeys([0, 1, len(options), *indices]):
            for changed in itertools.combinations(indices, count):
                yield [pair[index in changed] for index, pair in enumerate(options)]

    def _list_probes(self, index: int, slot: Slot) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the examples of `slot` and their placeholders, the preferred first."""
        example = slot.examples[0]
        is_plural = slot.kind is SlotKind.NOUN and inflect_noun(example).is_given_as_plural
        kind = SlotKind.NAME if IDENTIFIER.fullmatch(example) else slot.kind
        placeholders = tuple(
            build_placeholder(slot, kind, slot.build_word(text, is_plural).word_class, serial).text
            for serial, text in enumerate(slot.examples, index * MAX_LIST_LENGTH)
        )
        with self.parser.grammar.lock:
            tokeniser = self.parser.chart_parser.tokens.tokeniser
            is_atomic = all(len(tokeniser.tokenise(text)) == 1 for text in slot.examples)
        if slot.kind is SlotKind.NAME or not (
            is_atomic or slot.kind in (SlotKind.NUMBER, SlotKind.TEXT)
        ):
            return placeholders, slot.examples
        return slot.examples, placeholders

    def _parse_probes(self, probes: Probes) -> tuple[ParseResult, list[_Candidate]]:
        """Return the parse of the pattern with `probes` in its slots, and its ranked readings."""
        own_mark = _FINAL_MARK.search(self._text)
        body = _IGNORED_MARK.sub("", _FINAL_MARK.sub("", self._fill_slots(probes, self._text)))
        for mark in ".?" if own_mark is None else "?" if "?" in own_mark[0] else ".":
            sentence = body[:1].upper() + body[1:] + mark
            result = self.parser.parse(sentence, _MAX_READINGS)
            if result.readings:
                break
        candidates: dict[str, _Candidate] = {}
        for position, reading in enumerate(result.readings):
            frame = build_frame(restore_letter_case(reading.mrs, sentence), self._pattern, probes)
            rank = self._rank_reading(frame, reading, position)
            candidate = _Candidate(rank, frame, reading, "" if own_mark else mark)
            candidates.setdefault(reading.simplemrs(), candidate)
        return result, sorted(candidates.values(), key=lambda candidate: candidate.rank)

    def _fill_slots(self, probes: Probes, text: str) -> str:
        for marker, slot, words in zip(MARKERS, self._pattern.slots, probes, strict=False):
            text = text.replace(marker, f" {slot.conjunction} ".join(words))
        return text

    def _rank_reading(self, frame: Frame, reading: Reading, position: int) -> _Rank:
        unmet_role_count = unmet_hint_count = 0
        for index, role in enumerate(frame.roles):
            unmet_role_count += not self._has_expected_role(frame, index)
            if role.slot.kind is SlotKind.NUMBER:
                is_identifier = bool(IDENTIFIER.fullmatch(role.slot.examples[0]))
                unmet_hint_count += is_identifier == bool(role.counted_variable)
        tense = dict(frame.mrs.variables.get(frame.mrs.index or "", ())).get("TENSE")
        return _Rank(
            unmet_role_count,
            self._root_names.index(reading.root.lower()),
            unmet_hint_count,
            position if self._has_model else _compute_complexity(reading.mrs),
            tense == "past",
        )

    def _has_expected_role(self, frame: Frame, index: int) -> bool:
        """A slot should have an EP. A noun should have no complement, which most nouns reject."""
        slot, ep_index = self._pattern.slots[index], frame.roles[index].ep_index
        if ep_index is None:
            return (
                slot.kind is SlotKind.TEXT and not slot.follows_article and len(slot.examples) == 1
            )
        return slot.kind is not SlotKind.NOUN or not (
            has_complement(frame.mrs.predications[ep_index]) or self._lacks_counter(frame, index)
        )

    def _lacks_counter(self, frame: Frame, index: int) -> bool:
        """Return True for a noun that agrees with a number just before it, but is not counted."""
        slots = self._pattern.slots
        noun, number = slots[index], slots[index - 1]
        return (
            index > 0
            and (number.kind, self._pattern.literals[index], noun.kind)
            == (SlotKind.NUMBER, " ", SlotKind.NOUN)
            and inflect_noun(noun.examples[0]).is_given_as_plural
            != (number.examples[0] in SINGULAR_NUMBERS)
            and frame.roles[index].counter_index is None
        )

    def _create_builder(self, candidate: _Candidate) -> TemplateBuilder:
        with self.parser.grammar.lock:
            realiser = self._get_realiser(candidate.reading.root)
        search = GuidedSearch(realiser, candidate.reading, self._timeout)
        wording = Wording(self._text + candidate.final_mark)
        is_inverted = has_inversion(candidate.reading.derivation)
        return TemplateBuilder(candidate.frame, search, wording, needs_inversion=is_inverted)

    def _describe_failure(self, results: list[ParseResult]) -> str:
        slots = self._pattern.slots
        sentence = self._fill_slots([slot.examples for slot in slots], self._text)
        listed = ", ".join(f"{slot.name}={slot.examples[0]!r}" for slot in slots)
        subject = f"the example {sentence!r}" + (f" (slots {listed})" if slots else "")
        if any(result.readings for result in results):
            return f"{subject} has a parse, but the grammar does not generate its wording"
        return (
            f"{subject} has no parse: {(results[-1] if results[-1].limit else results[0]).reason}"
        )


def _compute_complexity(mrs: Mrs) -> int:
    """Count the EPs and the marked constructions, such as compounds and passives."""
    marked = load_conventions().marked_predicates
    return len(mrs.icons) + sum(1 + (ep.predicate in marked) for ep in mrs.predications)
