"""Reading `word-templates.toml`, which has a grammar's entry for each part of speech."""

import string
import tomllib
from pathlib import Path
from typing import Any

import attrs
from attrs.validators import deep_mapping, in_, instance_of

from ebl_nlg import files
from ebl_nlg.errors import GrammarError, Location

FILE_NAME = "word-templates.toml"

_TAGS = ("NNS", "VBZ", "VBD", "VBN", "VBG", "JJR", "JJS", "RBR", "RBS")
_IS_TEXT = instance_of(str)


@attrs.frozen(kw_only=True)
class EntryTemplate:
    """The entry for one part of speech. `rules` maps each inflectional rule to its tag.

    `suffix_graded` names the part of speech to use instead if the word takes "-er" and "-est".
    """

    name_suffix: str = attrs.field(validator=_IS_TEXT)
    predicate_suffix: str = attrs.field(validator=_IS_TEXT)
    definition: str = attrs.field(validator=_IS_TEXT)
    rules: dict[str, str] = attrs.field(
        factory=dict, validator=deep_mapping(_IS_TEXT, in_(_TAGS), instance_of(dict))
    )
    suffix_graded: str = attrs.field(default="", validator=_IS_TEXT)

    def format_definition(self, spelling: str, predicate: str, onset: str) -> str:
        """Return `definition` with its placeholders replaced."""
        template = string.Template(self.definition)
        return template.safe_substitute(spelling=spelling, predicate=predicate, onset=onset)


@attrs.frozen
class WordTemplates:
    entries_path: Path
    forms_path: Path
    parts_of_speech: dict[str, EntryTemplate]


def read_word_templates(grammar_directory: Path) -> WordTemplates:
    """Read the templates in `grammar_directory`, or raise `GrammarError`."""
    path = grammar_directory / FILE_NAME
    location = Location(str(path))
    if not path.exists():
        message = "this file does not exist; `ebl-nlg example DIR` copies a grammar that has it"
        raise GrammarError(message, location)
    try:
        return _build_templates(tomllib.loads(files.read_text(path, GrammarError)), path.parent)
    except KeyError as error:
        raise GrammarError(f"the key {error} is missing", location) from None
    except (AttributeError, TypeError, ValueError) as error:
        raise GrammarError(f"invalid word templates: {error.args[0]}", location) from None


def _build_templates(table: dict[str, Any], directory: Path) -> WordTemplates:
    templates = {
        name: EntryTemplate(**{key.replace("-", "_"): value for key, value in fields.items()})
        for name, fields in table["parts-of-speech"].items()
    }
    for name, template in templates.items():
        if template.suffix_graded and template.suffix_graded not in templates:
            raise ValueError(f"{name} names the unknown part of speech {template.suffix_graded!r}")
    return WordTemplates(
        directory / table["entries-file"], directory / table["forms-file"], templates
    )
