"""Reading the files of the regular-expression preprocessor, REPP.

A module has a rule on each line: `!PATTERN<tabs>REPLACEMENT` rewrites, `=PATTERN` protects what it
matches from later rules, `#N` to `#` is a group that `>N` repeats until nothing changes, `>NAME`
calls another module if that is active, `<FILE` includes a file, and `:PATTERN` separates tokens.

As in ACE, an operand ends at the first tab, a group is visible only in the group or module that
defines it, and the last separator read applies. A line that cannot be used gives a warning.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ebl_nlg import files
from ebl_nlg.errors import GrammarError, Location
from ebl_nlg.lazy_patterns import compile_lazily
from ebl_nlg.text.letters import normalise_text
from ebl_nlg.text.perl_regex import compile_regex
lazy from ebl_nlg.tdl.reader import TdlReader, check_nesting

MAIN_MODULE = "main"
REWRITE, MASK, CALL_MODULE, CALL_GROUP = "!", "=", ">", "#"

# An operator, its operand, the replacement as text and group numbers, the file and the line.
type Step = tuple[str, str, tuple[str | int, ...], str, int]

_REPLACEMENT_PART = compile_lazily(r"\\(?:([0-9])|g<(\w+)>|(.))|([^\\]+|\\)")
_ESCAPES = frozendict(t="\t", n="\n")


class Preprocessor(NamedTuple):
    """`groups` has the steps of each module under its name, and of each group under "module/N"."""

    groups: dict[str, list[Step]]
    separator: str | None


def read_preprocessor(
    main_paths: Sequence[Path], module_paths: Sequence[Path], reader: TdlReader
) -> Preprocessor:
    """Read the main and active modules. Add missing includes to `reader.absent_files`."""
    parser = _ReppParser(reader)
    for path in main_paths:
        parser.read_file(str(path), MAIN_MODULE, ())
    for path in module_paths:
        parser.read_file(str(path), path.name.partition(".")[0], ())
    parser.check_calls()
    return Preprocessor(parser.groups, parser.separator)


class _ReppParser:
    def __init__(self, reader: TdlReader) -> None:
        self._reader = reader
        self.groups: dict[str, list[Step]] = {}
        self.separator: str | None = None

    def read_file(self, file: str, group: str, including: tuple[str, ...]) -> None:
        """Append the steps of `file` to `group`. `including` lists the files that led to it."""
        self.groups.setdefault(group, [])
        open_groups = [(group, Location(file))]
        for line_number, line in enumerate(self._reader.read_text(Path(file)).split("\n"), 1):
            location = Location(file, line_number)
            try:
                if line.startswith("#"):
                    self._read_group_marker(line[1:].strip(), open_groups, location)
                elif line.startswith("<"):
                    self._include_file(line[1:].strip(), open_groups[-1][0], location, including)
                elif line.strip() and not line.startswith((";", "@")):
                    self._read_step(line, open_groups[-1][0], location)
            except (ValueError, GrammarError) as error:
                self._reader.warn(
                    location, f"{getattr(error, 'message', error)}; the line is ignored"
                )
        for name, location in open_groups[1:]:
            group_id = name.rpartition("/")[2]
            message = f"the group #{group_id} has no closing '#'; it ends with the file"
            self._reader.warn(location, message)

    def check_calls(self) -> None:
        for steps in self.groups.values():
            for operator, name, _, file, line in steps:
                if operator == CALL_GROUP and name not in self.groups:
                    message = f"the group #{name.rpartition('/')[2]} is not defined at this level"
                    self._reader.warn(Location(file, line), f"{message}; the call is ignored")

    def _read_group_marker(
        self, group_id: str, open_groups: list[tuple[str, Location]], location: Location
    ) -> None:
        if group_id.isdecimal():
            name = f"{open_groups[-1][0]}/{group_id}"
            self.groups.setdefault(name, [])
            open_groups.append((name, location))
        elif group_id:
            raise ValueError(f"expected a group number after '#', but found '{group_id}'")
        elif len(open_groups) > 1:
            open_groups.pop()
        else:
            raise ValueError("'#' closes no group")

    def _include_file(
        self, name: str, group: str, location: Location, including: tuple[str, ...]
    ) -> None:
        file = files.make_absolute(Path(location.file).parent / name.partition("\t")[0])
        if not os.path.isfile(file):
            self._reader.absent_files.append(file)
            raise ValueError(f"cannot include {file}: there is no such file")
        check_nesting(file, (*including, location.file), location)
        self.read_file(file, group, (*including, location.file))

    def _read_step(self, line: str, group: str, location: Location) -> None:
        operator, (operand, tab, rest) = line[0], line[1:].partition("\t")
        replacement: tuple[str | int, ...] = ()
        if operator not in (REWRITE, MASK, CALL_MODULE, ":"):
            raise ValueError(f"'{operator}' is not a REPP operator, in '{line}'")
        if not operand:
            raise ValueError(f"'{operator}' has no operand")
        if operator == REWRITE and not tab:
            raise ValueError(f"a rewrite rule needs a tab after its pattern, in '{line}'")
        if operator != CALL_MODULE:
            pattern = compile_regex(operand)
            if operator == REWRITE:
                replacement = tuple(_parse_replacement(rest.lstrip("\t"), pattern))
        elif operand != operand.strip():
            raise ValueError(f"the name in the call '{line}' has a leading or trailing space")
        elif operand.isdecimal():
            operator, operand = CALL_GROUP, f"{group}/{operand}"
        if operator == ":":
            self.separator = operand
        else:
            step = operator, normalise_text(operand), replacement, location.file, location.line
            self.groups[group].append(step)


def _parse_replacement(text: str, pattern: Any) -> Iterator[str | int]:
    """Yield the literal text and the group numbers of a replacement. Group 0 is the whole match."""
    for digit, name, escaped, literal in _REPLACEMENT_PART.findall(normalise_text(text)):
        if escaped or literal:
            yield literal or _ESCAPES.get(escaped, escaped)
            continue
        group = str(pattern.groupindex.get(name, digit or name))
        if not (group.isdecimal() and int(group) <= pattern.groups):
            raise ValueError(f"the replacement refers to group {group}, which the pattern lacks")
        yield int(group)
