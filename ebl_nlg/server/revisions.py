"""One revision of the served grammar, as the server process holds it."""

import attrs

from ebl_nlg.grammar.grammar import Grammar


@attrs.frozen(eq=False)
class GrammarRevision:
    """With `image`, a new worker can load this revision whatever the source files now contain.

    `sources` has the checksum of each file by path. Each of `absent_files` is read if it exists.
    """

    config_path: str
    version: str
    image: bytes
    sources: dict[str, str]
    absent_files: list[str]
    warnings: list[str]


def create_revision(grammar: Grammar) -> GrammarRevision:
    return GrammarRevision(
        grammar.config.path,
        grammar.version,
        bytes(grammar.image.content),
        grammar.sources,
        grammar.absent_files,
        grammar.warnings,
    )
