"""Reading a ranker's training data: any corpus format of subgrammar training, or dialogues."""

import os
from collections.abc import Iterator

from ebl_nlg.corpus import Item, read_corpus
from ebl_nlg.dialogue.reading import is_dialogue_file, read_dialogues
from ebl_nlg.errors import InputError, Location
from ebl_nlg.files import PathLike

_CONTEXT_TURN_COUNT = 2


def read_texts(source: PathLike) -> Iterator[Item]:
    """Yield the items of `source`; for dialogues, each turn with earlier turns as `context`."""
    if not (os.path.isfile(source) and is_dialogue_file(source)):  # A pipe cannot be read twice.
        yield from read_corpus(source)
        return
    errors: list[InputError] = []
    dialogues = read_dialogues(source, errors.append)
    location = Location(str(source))
    yield from (Item(0, error.location or location, error=error.message) for error in errors)
    for dialogue_number, turns in enumerate(dialogues, 1):
        for turn_index, turn in enumerate(turns):
            context = tuple(turns[max(0, turn_index - _CONTEXT_TURN_COUNT) : turn_index])
            if turn:
                yield Item(
                    f"{dialogue_number}.{turn_index + 1}", location, text=turn, context=context
                )
