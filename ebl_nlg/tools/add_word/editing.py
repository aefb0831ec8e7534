"""Appending a new word to a grammar's files."""

import re
from pathlib import Path

from ebl_nlg import files
from ebl_nlg.errors import GrammarError, Location
from ebl_nlg.grammar.grammar import load_grammar, resolve_config_path
from ebl_nlg.tools.add_word.entries import NewEntry, build_entry
from ebl_nlg.tools.add_word.templates import read_word_templates

_ADDED_WORDS = files.OutputKind(
    "a file of added words", re.escape(b";;; Added by `ebl-nlg add-word`."), is_grammar_source=True
)


def add_word(config: files.PathLike, word: str, part_of_speech: str) -> NewEntry:
    """Add `word` to the grammar of `config`. After an error, the grammar's files are unchanged."""
    templates = read_word_templates(resolve_config_path(config).parent)
    with files.lock_file(templates.entries_path):
        entry = build_entry(load_grammar(config), word, part_of_speech, templates.parts_of_speech)
        # The forms come first: if the process is killed, they have no effect without the entry.
        additions = {
            templates.forms_path: entry.irregular_forms,
            templates.entries_path: [entry.definition],
        }
        for path in additions:
            files.check_output(path, _ADDED_WORDS)
        originals = {path: files.read_bytes(path, GrammarError) for path in additions}
        try:
            for path, lines in additions.items():
                text = "".join(f"{line}\n" for line in lines)
                content = originals[path].removesuffix(b"\n") + b"\n" + text.encode()
                files.write_output(path, _ADDED_WORDS, content)
            _verify_entry(config, entry.name, templates.entries_path)
        except BaseException:
            for path, content in originals.items():
                files.write_output(path, _ADDED_WORDS, content)
            raise
    return entry


def _verify_entry(config: files.PathLike, name: str, entries_path: Path) -> None:
    """Raise `GrammarError` unless the grammar loads and can build the entry `name`."""
    if load_grammar(config).lexicon.find_entry(name) is None:
        message = f"the grammar does not include this file, so {name} was not added"
        raise GrammarError(message, Location(str(entries_path)))
