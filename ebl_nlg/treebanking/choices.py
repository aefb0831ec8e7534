"""The file that stores a user's choices among readings.

It is JSON Lines: a header, then a line for each sentence. It stores answers to discriminants and
not trees, so a choice remains valid after most changes to the grammar.
"""

import json
import os
from typing import Any

import attrs

from ebl_nlg import files
from ebl_nlg.errors import Location, StoredFileError
from ebl_nlg.files.json_text import decode_json
from ebl_nlg.treebanking.discriminants import KINDS, Answers, Discriminant

_KIND, _VERSION = "ebl-nlg choices", 1
CHOICES_KIND = files.OutputKind("a choices file", rb'(\xef\xbb\xbf)?\s*(\Z|\{.*"ebl-nlg choices")')


@attrs.frozen
class Choice:
    """Selects the best reading that agrees with `answers`, or no reading if `rejected`."""

    answers: Answers
    rejected: bool = False


class Choices:
    """The choices in the file `path`, by sentence. The file need not exist."""

    def __init__(self, path: files.PathLike) -> None:
        self.path = path
        self._choices = self._read_choices()

    def get(self, text: str) -> Choice | None:
        return self._choices.get(text)

    def save(self, new_choices: dict[str, Choice]) -> None:
        """Add `new_choices` to the file, preserving those that other processes have added."""
        with files.lock_file(self.path):
            self._choices = self._read_choices() | new_choices
            files.write_output(self.path, CHOICES_KIND, self._encode_choices())

    def _encode_choices(self) -> bytes:
        rows: list[Any] = [{"kind": _KIND, "version": _VERSION}]
        for text, choice in self._choices.items():
            answers = [[*discriminant, answer] for discriminant, answer in choice.answers.items()]
            rows.append({"text": text, "answers": answers, "rejected": choice.rejected})
        lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows]
        return "".join(lines).encode(errors="backslashreplace")

    def _read_choices(self) -> dict[str, Choice]:
        text = files.read_text(self.path, StoredFileError) if os.path.exists(self.path) else ""
        lines = [
            (line_number, line)
            for line_number, line in enumerate(text.split("\n"), 1)
            if line.strip()
        ]
        choices = {}
        for line_number, line in lines:
            location = Location(str(self.path), line_number)
            try:
                row = decode_json(line)
            except ValueError:
                row = None
            if line_number == lines[0][0]:
                _validate_header(row, location)
            else:
                choice = _decode_choice(row, location)
                choices[row["text"]] = choice
        return choices


def _validate_header(row: Any, location: Location) -> None:
    match row:
        case {"kind": kind, "version": int(version)} if kind == _KIND:
            if version > _VERSION:
                raise StoredFileError("these choices are from a later release of ebl-nlg", location)
        case _:
            raise StoredFileError("this is not a file of choices", location)


def _decode_choice(row: Any, location: Location) -> Choice:
    error = StoredFileError("this line is not a choice record; correct it or delete it", location)
    match row:
        case {"text": str(), "answers": list(answer_rows), "rejected": bool(rejected)}:
            answers = {}
            for answer_row in answer_rows:
                match answer_row:
                    case [str(kind), int(start), int(end), str(name), bool(answer)] if (
                        kind in KINDS
                    ):
                        answers[Discriminant(kind, start, end, name)] = answer
                    case _:
                        raise error
            return Choice(answers, rejected)
    raise error
