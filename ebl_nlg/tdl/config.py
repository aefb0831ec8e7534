"""Reading `config.tdl`, which has settings in their own syntax between blocks of TDL."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
lazy import bisect

import attrs

from ebl_nlg import files
from ebl_nlg.errors import Location
from ebl_nlg.tdl import syntax
lazy from ebl_nlg.tdl.reader import TdlReader

_TRUE_VALUES = frozenset({"enabled", "on", "yes", "true", "t"})
_SUPPORTED_PROCESSORS = frozenset({"ace", "ebl-nlg"})

# A dot ends a setting unless more of a file name follows it. ACE skips a line that starts with %.
_TOKEN = (
    rf"{syntax.COMMENT}|{syntax.DOCSTRING}|(?m:^%.*)"
    r'|(:=|"(?:[^"\\\n]|\\.)*+"|(?:[^\s";.:]|:(?!=)|\.(?=[^\s;]))++|\S)'
)


@attrs.frozen
class Config:
    """A grammar's settings. `entries` and `lines` give the values and line of each key.

    Keys are in lower case.
    """

    path: str
    entries: dict[str, tuple[str, ...]]
    lines: dict[str, int]

    def get_words(self, key: str) -> tuple[str, ...]:
        """Return the values of `key` without quotes, or () if it is not set."""
        return self.entries.get(key, ())

    def get_word(self, key: str, default: str = "") -> str:
        return next(iter(self.get_words(key)), default)

    def get_feature_path(self, key: str, default: str = "") -> tuple[str, ...]:
        text = " ".join(self.entries.get(key, (default,)))
        return tuple(text.upper().replace(".", " ").split())

    def get_flag(self, key: str, default: bool = False) -> bool:
        return self.get_word(key).lower() in _TRUE_VALUES if key in self.entries else default

    def get_files(self, key: str) -> tuple[Path, ...]:
        directory = Path(self.path).parent
        return tuple(
            Path(files.make_absolute(directory / name)) for name in self.get_words(key) if name
        )

    def get_location(self, key: str) -> Location:
        return Location(self.path, self.lines.get(key, 0))


class _Statement(NamedTuple):
    """The tokens up to a final dot, and their start and end offsets in the text."""

    words: list[str]
    location: Location
    start: int
    end: int

    def starts_with(self, *keywords: str) -> bool:
        return tuple(word.lower() for word in self.words[: len(keywords)]) == keywords


def read_config(path: Path, reader: TdlReader) -> Config:
    """Read a grammar's settings. TDL in the file's own `:begin` blocks goes into `reader`.

    A repeated key takes its last value. A `:begin :config NAME.` block applies only if it is for
    `ace` or `ebl-nlg`, and an `:include` outside the TDL blocks names more settings.
    """
    name = files.make_absolute(Path(path))
    settings = list(_read_settings(name, reader, ()))
    return Config(
        name, {key: words for key, words, _ in settings}, {key: line for key, _, line in settings}
    )


def _read_settings(
    file: str, reader: TdlReader, including: tuple[str, ...]
) -> Iterator[tuple[str, tuple[str, ...], int]]:
    text = reader.read_text(Path(file))
    statements = _split_statements(text, file, reader)
    config_blocks = []
    for statement in statements:
        words, location = statement.words, statement.location
        if statement.starts_with(":begin", ":config"):
            if not words[2:] or any(name.lower() in _SUPPORTED_PROCESSORS for name in words[2:]):
                config_blocks.append(statement)
            else:
                _skip_block(statement, statements)
        elif statement.starts_with(":end", ":config") and config_blocks:
            config_blocks.pop()
        elif statement.starts_with(":begin"):
            block = text[statement.start : _skip_block(statement, statements)]
            reader.read_excerpt(" " * (location.column - 1) + block, location)
        elif words[0].lower() in (":include", "include") and len(words) == 2:
            if included := reader.find_include(_unquote(words[1]), location, (*including, file)):
                for key, values, _ in _read_settings(included, reader, (*including, file)):
                    yield key, values, location.line
        elif statement.starts_with(":end"):
            reader.warn(location, "this ':end' has no ':begin'")
        elif words[1:2] not in ([":="], [":<"]):
            message = f"expected ':=' after '{words[0]}'; the text up to the next '.' is ignored"
            reader.report_omission(location, message)
        else:
            yield words[0].lower(), _read_values(statement, reader), location.line
    for statement in config_blocks:
        reader.warn(statement.location, "this ':begin' has no ':end'")


def _split_statements(text: str, file: str, reader: TdlReader) -> Iterator[_Statement]:
    line_starts = [0, *(end.end() for end in re.finditer("\n", text))]

    def get_location(token: re.Match[str]) -> Location:
        line = bisect.bisect(line_starts, token.start())
        return Location(file, line, token.start() - line_starts[line - 1] + 1)

    tokens: list[re.Match[str]] = []
    for token in re.finditer(_TOKEN, text):
        if token[1] == '"':
            message = (
                'this string is not closed with " on its line; the rest of the file is ignored'
            )
            reader.report_omission(get_location(token), message)
            return
        if token[1] == "." and tokens:
            words = [word[1] for word in tokens]
            yield _Statement(words, get_location(tokens[0]), tokens[0].start(), token.end())
            tokens = []
        elif token[1] == ".":
            reader.warn(get_location(token), "this '.' ends no setting")
        elif token[1]:
            tokens.append(token)
    if tokens:
        message = f"the final '.' of '{tokens[0][1]}' is missing, so the setting is ignored"
        reader.report_omission(get_location(tokens[0]), message)


def _skip_block(opening: _Statement, statements: Iterator[_Statement]) -> int:
    """Skip the block of `opening`. Return its end offset, or the last statement's if unclosed."""
    depth, statement = 1, opening
    for statement in statements:
        words = [word.lower() for word in statement.words]
        depth += words.count(":begin") - words.count(":end")
        if depth <= 0:
            break
    return statement.end


def _read_values(statement: _Statement, reader: TdlReader) -> tuple[str, ...]:
    """Return a setting's values. Without a final dot it includes the next one, as in ACE."""
    key, _, *values = statement.words
    if values[:1] == [":="]:
        reader.warn(statement.location, f"':=' is repeated after '{key}'")
        del values[0]
    for index, word in enumerate(values):
        if word.lower() in (":=", ":begin", ":end", ":include"):
            end = max(index - (word == ":="), 0)
            message = f"the final '.' of '{key}' is missing, so '{values[end]}' is ignored"
            reader.report_omission(statement.location, message)
            del values[end:]
            break
    return tuple(map(_unquote, values))


def _unquote(word: str) -> str:
    return syntax.unquote(word) if word.startswith('"') else word
