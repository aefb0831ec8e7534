"""Checks on irregular forms and on the subrules of orthographemic rules."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from ebl_nlg.grammar.affixes import compile_subrule, scan_letters
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.irregular_forms import IrregularForm
from ebl_nlg.grammar.morphology import Morphology
from ebl_nlg.parsing.morphological_analysis import MorphologicalAnalyser
from ebl_nlg.text.letters import fold_case, to_lower_case
from ebl_nlg.text.suggestions import LimitedSuggester
from ebl_nlg.tools.check.problems import Problem

_MAX_SAMPLE_WORDS = 5000
_OTHER_LETTER = "\0"  # The rest of a word, which no pattern matches.


def find_irregular_form_problems(grammar: Grammar, defined_names: set[str]) -> Iterator[Problem]:
    """Yield a warning for each undefined rule, and for each row that generation never uses."""
    analyser, lexicon = MorphologicalAnalyser(grammar), grammar.lexicon
    stems = {*lexicon.ids_by_first_word, *(words[-1] for words in lexicon.remaining_words.values())}

    def is_derivable(word: str) -> bool:
        return not stems.isdisjoint(analyser.analyse(word).derived_forms)

    rows_by_undefined_rule: dict[str, list[IrregularForm]] = {}
    shadowed_forms = set()  # One form is often listed for several rules.
    for row in grammar.irregular_forms:
        first_form = grammar.morphology.get_irregular_form(row.stem, row.rule) or ""
        if row.rule not in defined_names:
            rows_by_undefined_rule.setdefault(row.rule, []).append(row)
        elif not is_derivable(row.stem):
            message = f"no entry has the stem '{row.stem}' of the form '{row.form}'"
            if fold_case(row.form) in stems and row.stem not in row.form:
                message += f", but one has '{row.form}'; should the two be swapped?"
                yield Problem("warning", "swapped-columns", row.location, message)
            elif not lexicon.generics:  # A generic entry can have any stem.
                yield Problem("warning", "absent-stem", row.location, message)
        elif fold_case(first_form) != fold_case(row.form) and row.form not in shadowed_forms:
            shadowed_forms.add(row.form)
            message = (
                f"'{row.form}' is parsed but never generated as {row.written_rule} of "
                f"'{row.stem}': an earlier row gives '{first_form}'"
            )
            yield Problem("warning", "shadowed-form", row.location, message)
    suggester = LimitedSuggester(grammar.rules_by_name)
    for rule, (row, *other_rows) in rows_by_undefined_rule.items():
        ignored = f"this row and {len(other_rows)} more are" if other_rows else "the row is"
        message = f"'{row.written_rule}' is not a rule, so {ignored} ignored"
        message += suggester.format_suggestions(rule)
        yield Problem("warning", "absent-rule", row.location, message)


def find_shadowed_subrules(grammar: Grammar) -> Iterator[Problem]:
    """Yield a warning for each subrule that later ones override on every word that it matches."""
    for name, (_, subrules) in grammar.morphology.affixes.items():
        for match, replacement in dict.fromkeys(subrules):
            if name not in grammar.blocked_rules and _is_shadowed(
                match, replacement, name, grammar.morphology
            ):
                message = (
                    f"the subrule ({match or '*'} {replacement or '*'}) of '{name}' is used only "
                    "in parsing: generation applies the last subrule that matches"
                )
                location = grammar.rules_by_name[name].location
                yield Problem("warning", "shadowed-subrule", location, message)


def can_repeat_affixes(rules: Sequence[str], count: int, morphology: Morphology) -> bool:
    """Return True if the affix patterns of `rules` match some word `count` times in succession."""
    affixes = morphology.affixes

    def can_inflect(word: str | None, sequence: list[str]) -> bool:
        for rule in sequence:
            word = word and morphology.build_regular_form(word, rule)
        return word is not None

    def can_repeat(side: str) -> bool:
        sequence = [rule for rule in rules if rule in affixes and affixes[rule][0] == side]
        return not sequence or any(
            can_inflect(word, sequence * count)
            for match, _ in affixes[sequence[0]][1]
            for word in _build_sample_words(match, side, morphology.letter_sets)
        )

    return can_repeat("prefix") and can_repeat("suffix")


def _is_shadowed(match: str, replacement: str, rule: str, morphology: Morphology) -> bool:
    side = morphology.affixes[rule][0]
    subrule = compile_subrule(match, replacement, side == "prefix", morphology.letter_sets)
    return all(
        subrule.apply(word) != morphology.build_regular_form(word, rule)
        for word in _build_sample_words(match, side, morphology.letter_sets)
    )


def _build_sample_words(pattern: str, side: str, letter_sets: Mapping[str, str]) -> Iterator[str]:
    """Yield a word for each text that `pattern` matches. A repeated `!` variable has one value."""
    symbols = [
        (variable if variable.startswith("!") else index, letter or letter_sets[variable])
        for index, (letter, variable) in enumerate(scan_letters(pattern, letter_sets))
    ]
    choices = dict(symbols)
    for letters in itertools.islice(itertools.product(*choices.values()), _MAX_SAMPLE_WORDS):
        values = dict(zip(choices, letters, strict=True))
        text = to_lower_case("".join(values[key] for key, _ in symbols))
        yield text + _OTHER_LETTER if side == "prefix" else _OTHER_LETTER + text
