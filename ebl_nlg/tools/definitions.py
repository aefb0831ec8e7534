"""The TDL definitions of a loaded grammar, whose image has only the expanded structures."""

from pathlib import Path

from ebl_nlg.errors import EblError, Location
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.sources import read_sources
from ebl_nlg.tdl.definitions import Definition


def read_definitions(grammar: Grammar) -> dict[str, list[Definition]]:
    """Return the definitions by status. Raise `EblError` if a file has changed since loading."""
    sources = read_sources(Path(grammar.config.path))
    for path, checksum in sources.checksums.items():
        if grammar.sources.get(path) != checksum:
            raise EblError("this file has changed; load the grammar again", Location(path))
    return sources.definitions
