"""The interactive prompt that selects one reading of a sentence by its discriminants."""

import sys
from collections.abc import Iterable, Iterator

import click

from ebl_nlg.commands import output
from ebl_nlg.corpus import Item
from ebl_nlg.treebanking.choices import Choice, Choices
from ebl_nlg.treebanking.discriminants import CandidateReadings, Discriminant
from ebl_nlg.treebanking.sentences import ReadingSelector, is_unparsed

_HELP = (
    "y yes   n no   ? another question   u undo   b take the best reading left\n"
    "r reject this sentence   q ask no more"
)
_REPLIES = click.Choice(list("yn?ubrq"), case_sensitive=False)


class DiscriminantPrompt:
    """A callable that asks the user to select a reading, and returns None if the user quits."""

    def __init__(self) -> None:
        if not sys.stdin.isatty():
            raise click.UsageError("--choose asks questions, so standard input must be a terminal")
        self._has_printed_help = self.is_finished = False

    def __call__(
        self, text: str, candidates: CandidateReadings, is_complete: bool
    ) -> Choice | None:
        if not self._has_printed_help:
            self._has_printed_help = True
            output.print_diagnostic(_HELP)
        qualifier = "" if is_complete else "the best "
        count_text = output.format_count(len(candidates.filter_readings({})), "reading")
        output.print_diagnostic(f"\n{text}\n  {qualifier}{count_text}")
        return self._ask_discriminants(candidates)

    def _ask_discriminants(self, candidates: CandidateReadings) -> Choice | None:
        answers: dict[Discriminant, bool] = {}
        skipped: set[Discriminant] = set()
        while (discriminant := candidates.select_discriminant(answers, skipped)) is not None:
            remaining_count = len(candidates.filter_readings(answers))
            question = candidates.format_question(discriminant)
            reply = _read_reply(f"{question} ({remaining_count} left)")
            if reply in "yn":
                answers[discriminant] = reply == "y"
            elif reply == "?":
                skipped.add(discriminant)
            elif reply == "u" and answers:
                answers.popitem()
            elif reply == "q":
                self.is_finished = True
                return None
            elif reply in "br":
                return Choice(answers, rejected=reply == "r")
        return Choice(answers)


def _read_reply(question: str) -> str:
    try:
        return str(click.prompt(question, type=_REPLIES, err=True, prompt_suffix=" "))
    except click.Abort as abort:
        if isinstance(abort.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        return "q"  # The end of input.


def apply_choices(
    items: Iterable[Item], selector: ReadingSelector, path: str | None, is_interactive: bool
) -> Iterator[Item]:
    """Yield `items`, with the selected reading in each sentence that has a stored choice.

    Choices are stored in `path`, or in CORPUS.choices if `path` is None. If `is_interactive`,
    prompt for the missing choices.
    """
    prompt = DiscriminantPrompt() if is_interactive else None
    choices_by_path: dict[str, Choices] = {}
    for item in items:
        if is_unparsed(item):
            choices_path = path or f"{item.location.file}.choices"
            if choices_path not in choices_by_path:
                choices_by_path[choices_path] = Choices(choices_path)
                if prompt:  # Detect an unwritable file before the first question.
                    choices_by_path[choices_path].save({})
            should_prompt = prompt is not None and not prompt.is_finished
            item = selector.select_chosen(
                item, choices_by_path[choices_path], prompt if should_prompt else None
            )
        yield item
