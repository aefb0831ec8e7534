"""Building the entry and the irregular forms of a new word."""

import re
from typing import NamedTuple

from ebl_nlg.english import inflection, pronunciation
from ebl_nlg.errors import EblError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.text.letters import normalise_text
from ebl_nlg.tools.add_word.templates import EntryTemplate

_SPELLING = re.compile(r"[^\W_]+(?:[ -][^\W_]+)*")


class NewEntry(NamedTuple):
    """`irregular_forms` has a line of the table for each form that the grammar would misspell."""

    name: str
    predicate: str
    definition: str
    inflected_forms: list[str]
    irregular_forms: list[str]


def build_entry(
    grammar: Grammar, word: str, part_of_speech: str, templates: dict[str, EntryTemplate]
) -> NewEntry:
    """Return the entry for `word`. Raise `EblError` if it is invalid or `grammar` has it."""
    word = normalise_text(word)
    if not _SPELLING.fullmatch(word):
        raise EblError(f"a word has letters or digits, joined by spaces or hyphens; got {word!r}")
    template = _select_template(word, part_of_speech, templates)
    name = word.lower().replace(" ", "_") + template.name_suffix
    predicate = "_" + word.lower().replace(" ", "+") + template.predicate_suffix
    if name in grammar.lexicon.ids_by_name:
        raise EblError(f"the grammar already has the entry {name}")
    words = word.split(" ")
    if _has_entry(grammar, words, predicate):
        raise EblError(f"the grammar already has {word!r} with the predicate {predicate}")
    spelling = ", ".join(f'"{part}"' for part in words)
    onset = "vowel" if pronunciation.starts_with_vowel_sound(word) else "consonant"
    stem = words[-1]
    forms = {rule: inflection.inflect_word(stem, tag) for rule, tag in template.rules.items()}
    morphology = grammar.morphology
    forms |= {rule: form for rule in forms if (form := morphology.get_irregular_form(stem, rule))}
    return NewEntry(
        name,
        predicate,
        f"{name} := {template.format_definition(spelling, predicate, onset)}",
        [" ".join([*words[:-1], form]) for form in dict.fromkeys(forms.values())],
        [
            f"{form} {rule} {stem}"
            for rule, form in forms.items()
            if morphology.inflect((stem,), rule) != (form,)
        ],
    )


def _select_template(
    word: str, part_of_speech: str, templates: dict[str, EntryTemplate]
) -> EntryTemplate:
    if part_of_speech not in templates:
        choices = ", ".join(templates)
        raise EblError(f"the part of speech must be one of {choices}; got {part_of_speech!r}")
    template = templates[part_of_speech]
    if template.suffix_graded and inflection.is_compared_by_suffix(word):
        return templates[template.suffix_graded]
    return template


def _has_entry(grammar: Grammar, words: list[str], predicate: str) -> bool:
    """An adverb shares the predicate of its adjective, so the spelling must match too."""
    lexicon = grammar.lexicon
    entries = map(lexicon.get_entry, lexicon.ids_by_predicate.get(predicate, ()))
    return any(list(entry.words) == words for entry in entries)
