"""The toy grammar of the tests, extended with a file of every kind, and inputs for it."""

import contextlib
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ebl_nlg import Grammar, files, load_grammar
from tests import parsing_toys, toys
from tests.semantics.test_interface import INCLUDED, INTERFACE

SENTENCES = ["Kim slept", "Sandy near geese saw hens, so", "foxes near Kim near hen cooked geese"]
MRS_INPUTS = [
    toys.build_intransitive_mrs("goose", "pl"),
    toys.build_transitive_mrs(
        "fox",
        "hen",
        "_near_p LBL: h4 ARG0: e8 ARG1: x3 ARG2: x9",
        toys.build_noun_eps("hen", "", 9),
    ),
    toys.build_adverb_mrs(2),
    toys.build_mrs('named LBL: h4 CARG: "Sandy" ARG0: x3', "_nap_v_1 LBL: h1 ARG0: e2 ARG1: x3"),
]
_OTHER_ADDITIONS = {
    "config": """semantic-interface-2016 := toy.smi. maxent-model := model.mem.
        preprocessor := main.rpp. preprocessor-modules := module.rpp.
        generation-ignore-lexemes := ignored.set. generic-les-for-semantic-index := any-name.
        parsing-packing-restrictor := ORTH RELS HCONS. mrs-deleted-roles := ARG3.
        :begin :type. extra := *top* & [ OTHER < #a, "b" . #a > ]. :end :type.""",
    "types": """particle := category. #| A #| nested |# comment. |#
        sign :+ [ TOKENS list ] \"\"\"A docstring.\"\"\".""",
    "lexicon": """so := empty-word & [ ORTH < "so" >, CAT particle ].
        sea-hen := noun & [ ORTH < "sea", "hen" >, KEY.PRED "_hen_n_1" ].""",
    "rules": """tag := binary & [ CAT s, CONT.HOOK #hook,
        ARGS < [ CAT s, CONT.HOOK #hook ], [ CAT particle ] > ].""",
    "triggers": """so-rule := transfer &
        [ CONTEXT.RELS <! [ PRED "~_v_", ARG0 #e & [ TENSE past ] ] !>,
          FLAGS [ SUBSUME < #e >, TRIGGER "so" ] ].""",
    "fixup": """nap := transfer &
        [ INPUT.RELS <! [ PRED "_nap_v_1", LBL #h, ARG1 #x ] !>,
          FILTER.RELS <! [ PRED "_fox_n_1", ARG0 #x ] !>,
          OUTPUT.RELS <! +copy+ & [ PRED "_sleep_v_1" ] !> ].""",
    "cleanup": """scope := transfer &
        [ INPUT [ RELS <! [ PRED "_a3_a_1", LBL #h ] !>, HCONS <! qeq & [ LARG #h ] !> ] ].""",
}
_OTHER_FILES = {
    "toy.smi": INTERFACE.replace("Parts/More.smi", "more.smi"),
    "more.smi": INCLUDED,
    "model.mem": '(0) [1 (1) noun-place plural-noun place] 0.5\n(1) [1 (0) noun "hens"] -1.5\n',
    "main.rpp": ":[ \\t]+\n<included.rpp\n#1\n!([a-z])(,)\t\t\\1 \n#\n>1\n>module\n",
    "included.rpp": "!^(.+)$\t\t \\1 \n",
    "module.rpp": "; A comment.\n!’\t\t'\n=<[a-z]+>\n",
    "ignored.set": "napped\n",
}


class ToyGrammar:
    """`files` holds the content of each of the grammar's files, by name."""

    def __init__(self, directory: Path) -> None:
        additions = defaultdict(str)
        adverbs = toys.ADVERBS | {"lexicon": "\n".join(toys.ADVERBS["lexicon"].split("\n")[:4])}
        parts = parsing_toys.AMBIGUOUS, parsing_toys.TOKENS, parsing_toys.IDIOM
        for part in (*parts, parsing_toys.SYNONYMS, adverbs, _OTHER_ADDITIONS):
            for stem, text in part.items():
                additions[stem] += f"{text}\n"
        shutil.rmtree(directory, ignore_errors=True)
        self.config = toys.write_toy(directory, **additions)
        for name, text in _OTHER_FILES.items():
            (directory / name).write_text(text, encoding="utf-8")
        self.files = {path.name: path.read_bytes() for path in sorted(directory.iterdir())}
        self.grammar = load_grammar(self.config)

    @contextlib.contextmanager
    def load_with_file(self, name: str, content: bytes) -> Iterator[Grammar]:
        path = self.config.with_name(name)
        path.write_bytes(content)
        try:
            with discard_new_cache_files():
                yield load_grammar(self.config)
        finally:
            path.write_bytes(self.files[name])


@contextlib.contextmanager
def discard_new_cache_files() -> Iterator[None]:
    initial_paths = set(files.get_cache_directory().iterdir())
    try:
        yield
    finally:
        for path in set(files.get_cache_directory().iterdir()) - initial_paths:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
