"""The TDL text of a definition."""

from pathlib import Path

import attrs

from ebl_nlg.errors import Location
from ebl_nlg.tdl.docstrings import extract_definition_text
from ebl_nlg.tdl.reader import TdlReader


@attrs.frozen
class DefinitionText:
    file: str
    line: int
    text: str


def read_definition_text(location: Location) -> DefinitionText:
    """Return the definition that starts at `location`, which the grammar has recorded."""
    text = extract_definition_text(TdlReader().read_text(Path(location.file)), location)
    return DefinitionText(location.file, location.line, text)
