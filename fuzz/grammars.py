"""Each file of a grammar: TDL, config, VPM, SEM-I, irregular forms, transfer rules and REPP."""

import re
from collections.abc import Iterable
from pathlib import Path
from random import Random

from ebl_nlg import Generator, Parser
from fuzz.mutation import TextMutator
from fuzz.toy import MRS_INPUTS, SENTENCES, ToyGrammar


def _find_setting_names() -> set[bytes]:
    """Return every quoted, hyphenated name in the source, which includes every config setting."""
    sources = Path("ebl_nlg").rglob("*.py")
    return {
        name for path in sources for name in re.findall(rb'"(\w+(?:-\w+)+)"', path.read_bytes())
    }


class Target:
    def __init__(self, work_directory: Path) -> None:
        self._toy = ToyGrammar(work_directory / "toy")
        self._mutator = TextMutator(self._toy.files.values())
        self._settings = sorted(_find_setting_names())

    def list_seeds(self) -> Iterable[tuple[str, bytes]]:
        return self._toy.files.items()

    def mutate(self, case: str, data: bytes, rng: Random) -> bytes:
        if case == "config.tdl" and rng.random() < 0.5:
            value = rng.choice([b"yes", b"", b"ORTH", b"CONT HOOK", b"sign", b"top.tdl", b"7"])
            value = self._mutator.replace_word(value, rng) if rng.random() < 0.5 else value
            return b"%s\n%s := %s.\n" % (data, rng.choice(self._settings), value)
        return self._mutator.mutate(data, rng)

    def check(self, case: str, data: bytes) -> None:
        with self._toy.load_with_file(case, data) as grammar:
            Generator(grammar, timeout=1, megabytes=50).generate(MRS_INPUTS[-1])
            Parser(grammar, timeout=1, megabytes=50).parse(SENTENCES[1])
