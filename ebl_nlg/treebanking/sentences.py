"""Adding an MRS to each unparsed item: that of its best reading, or of a user's choice."""

from collections.abc import Callable
from functools import cached_property

import attrs

from ebl_nlg.api.parser import Parser
from ebl_nlg.api.readings import ParseResult
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.corpus import Item
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.treebanking.choices import Choice, Choices
from ebl_nlg.treebanking.discriminants import CandidateReadings

# Takes a sentence, its readings and whether they are complete. Returns None to skip the sentence.
type ChoicePrompt = Callable[[str, CandidateReadings, bool], Choice | None]

MAX_CANDIDATES = 500


def is_unparsed(item: Item) -> bool:
    return item.mrs is None and item.error is None and item.text is not None


class ReadingSelector:
    """Each method returns an item with `mrs` and `derivation`, or else with an `error`."""

    def __init__(self, grammar: Grammar, subgrammar: Subgrammar | None, timeout: float) -> None:
        self._grammar, self._subgrammar, self._timeout = grammar, subgrammar, timeout

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self._grammar, self._subgrammar, timeout=self._timeout)

    @cached_property
    def _unguided_parser(self) -> Parser:
        """A parser without the subgrammar, so that the candidates are independent of training."""
        return Parser(self._grammar, timeout=self._timeout)

    def select_best(self, item: Item, limiter: ResourceLimiter | None = None) -> Item:
        """Return `item` with its best reading. The parse also counts against `limiter`."""
        return _add_best_reading(item, self._parser.parse(item.text or "", parent_limiter=limiter))

    def select_chosen(self, item: Item, choices: Choices, ask: ChoicePrompt | None = None) -> Item:
        """Return `item` with the reading that `choices` selects.

        If no stored choice matches a reading, call `ask` and store its answer. With neither a
        stored choice nor `ask`, return `item` unchanged.
        """
        text = item.text or ""
        choice = choices.get(text)
        if choice is None and ask is None:
            return item
        result = self._unguided_parser.parse(text, MAX_CANDIDATES)
        if ask is not None and result.readings:
            candidates = CandidateReadings(result.readings)
            if choice is None:
                needs_choice = len(result.readings) > 1
            else:
                needs_choice = not (choice.rejected or candidates.filter_readings(choice.answers))
            if needs_choice and (answer := ask(text, candidates, result.complete)):
                choices.save({text: answer})
        return _add_best_reading(item, apply_choice(result, text, choices))


def apply_choice(result: ParseResult, text: str, choices: Choices) -> ParseResult:
    """Return `result` with only the readings that agree with the choice for `text`, if any."""
    choice = choices.get(text)
    if choice is None or not result.readings:
        return result
    if choice.rejected:
        return ParseResult("error", error=f"its readings were rejected in {choices.path}")
    if remaining := CandidateReadings(result.readings).filter_readings(choice.answers):
        return attrs.evolve(result, readings=tuple(remaining), complete=False)
    message = f"no reading matches the choice in {choices.path}; run `train --choose` again"
    return ParseResult("error", error=message)


def _add_best_reading(item: Item, result: ParseResult) -> Item:
    if not result.readings:
        return attrs.evolve(
            item, error=result.error or f"cannot parse the sentence: {result.reason}"
        )
    best = result.readings[0]
    return attrs.evolve(item, mrs=best.simplemrs(), derivation=best.udf())
