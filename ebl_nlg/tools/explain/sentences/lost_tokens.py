"""The stage at which a part of a sentence was lost before any phrase was built."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import cast

from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.chart_mapping.rules import MappingRule, read_rules
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.parsing.chart_parser import ChartParser, Sentence
from ebl_nlg.parsing.filtering import LexicalFilter
from ebl_nlg.parsing.inflection import Word
from ebl_nlg.parsing.lookup import StemFinder
from ebl_nlg.parsing.morphological_analysis import MorphologicalAnalyser
from ebl_nlg.parsing.tokens import PositionedToken
from ebl_nlg.text.letters import fold_case
from ebl_nlg.text.suggestions import format_suggestions
from ebl_nlg.tools.explain.constraint_index import build_reference
from ebl_nlg.tools.explain.sentences.readings import format_phrase
from ebl_nlg.tools.explain.sentences.results import SentenceFinding

_MIN_STEM_LENGTH = 2
_MAX_DISPLAYED_RULES = 3
_DEPENDENCIES = "the setting 'chart-dependencies'"


def get_entry(word: Word) -> Entry:
    return cast("Entry", [*word.derivation.nodes()][-1].sign)


class LostTokenFinder:
    def __init__(self, grammar: Grammar, parser: ChartParser) -> None:
        self._grammar, self._parser = grammar, parser
        self._lexicon = grammar.lexicon
        self._analyser = MorphologicalAnalyser(grammar)

    @cached_property
    def _stem_finder(self) -> StemFinder:
        return StemFinder(self._grammar, self._analyser)

    @cached_property
    def _filtering_rules(self) -> list[MappingRule]:
        return read_rules(self._grammar, "lexical-filtering-rule")

    def find_tokenising_losses(self, text: str, sentence: Sentence) -> Iterator[SentenceFinding]:
        """Yield each word of `text` that is in no token, or is known but was cut or rewritten."""
        forms = self._parser.tokens.tokeniser.tokenise(text)
        mapped_text = " ".join(token.source_text for token in sentence.tokens)
        uncovered = {token.form for token in _list_tokens_without_stem(sentence)}
        for match in re.finditer(r"\S+", text):
            word = match[0]
            parts = [
                form for form in forms if form.start < match.end() and match.start() < form.end
            ]
            part_texts = [form.text for form in parts]
            is_known = self._stem_finder.is_known(word)
            if not parts and (is_known or re.search(r"\w", word)):
                yield SentenceFinding("tokenising", f'the preprocessor removes "{word}"')
            elif is_known and parts and word not in part_texts and uncovered & {*part_texts}:
                result = ", ".join(f'"{part}"' for part in part_texts)
                message = f'"{word}" is in the lexicon, but the preprocessor turns it into {result}'
                yield SentenceFinding("tokenising", message, confirmed=True)
            for form in parts:
                written = text[form.start : form.end]
                is_mapped = written in mapped_text or form.text in mapped_text
                if form.text.isalnum() and not is_mapped:
                    yield SentenceFinding("tokenising", f'token mapping removes "{form.text}"')

    def find_lookup_losses(self, sentence: Sentence) -> Iterator[SentenceFinding]:
        """Yield a finding for each position of `sentence` that no stem covers."""
        reported_positions = set()
        tokens = _list_tokens_without_stem(sentence)
        for token in sorted(tokens, key=lambda token: (token.start, not self._find_entries(token))):
            if token.start not in reported_positions:
                reported_positions.add(token.start)
                yield self._diagnose_lookup(token, sentence)

    def describe_filtering(
        self, word: Word, words: list[Word], sentence: Sentence, limiter: ResourceLimiter
    ) -> SentenceFinding:
        """Return the finding for `word`, one of `words`, which was removed after morphology."""
        cause = _DEPENDENCIES
        if word not in LexicalFilter(self._grammar).filter_words(words, sentence.length, limiter):
            are_unifiable = self._grammar.context.unifier.are_unifiable
            rules = [
                str(build_reference(rule))
                for rule in self._filtering_rules
                if any(
                    are_unifiable(argument.structure, word.derivation.structure)
                    for argument in rule.arguments[: rule.input_count]
                )
                and all(
                    any(
                        are_unifiable(context.structure, other.derivation.structure)
                        for other in words
                    )
                    for context in rule.arguments[rule.input_count :]
                )
            ]
            cause = f"the lexical filtering rule {' or '.join(rules[:_MAX_DISPLAYED_RULES])}"
        entry = build_reference(get_entry(word))
        message = f'{cause} removes "{format_phrase(word.derivation)}", of the entry {entry}'
        return SentenceFinding("filtering", message, entry, confirmed=True)

    def _find_entries(self, token: PositionedToken) -> list[Entry]:
        return [
            self._lexicon.get_entry(entry_id)
            for form in self._analyser.analyse(token.form).derived_forms
            for entry_id in self._lexicon.ids_by_first_word.get(form, ())
        ]

    def _diagnose_lookup(self, token: PositionedToken, sentence: Sentence) -> SentenceFinding:
        quoted = f'"{token.form}"'
        if fold_case(token.form) != fold_case(token.source_text):
            quoted += f' (from "{token.source_text}")'
        for stem in self._stem_finder.find_stems(sentence.tokens):
            if token in stem.tokens:
                entry = build_reference(stem.entry)
                message = f"{_DEPENDENCIES} removes {quoted}, of the entry {entry}"
                return SentenceFinding("filtering", message, entry, confirmed=True)
        if entries := sorted(self._find_entries(token), key=lambda entry: len(entry.words)):
            entry, words = build_reference(entries[0]), entries[0].words
            message = (
                f'{quoted} only starts the entry {entry}, "{" ".join(words)}"'
                if len(words) > 1
                else f"the token {quoted} does not unify with the token list of the entry {entry}"
            )
            return SentenceFinding("lexicon", message, entry, confirmed=True)
        return self._diagnose_unknown_word(token, quoted)

    def _diagnose_unknown_word(self, token: PositionedToken, quoted: str) -> SentenceFinding:
        form, spellings = fold_case(token.form), self._lexicon.ids_by_first_word
        suggestions = format_suggestions(form, spellings)
        for length in range(len(form) - 1, max(len(form) // 3, _MIN_STEM_LENGTH - 1), -1):
            for start in range(len(form) - length + 1):
                if entry_ids := spellings.get(stem := form[start : start + length]):
                    entry = build_reference(self._lexicon.get_entry(entry_ids[0]))
                    message = (
                        f"no entry is spelled {quoted}, and no orthographemic rule or irregular "
                        f'form derives it from "{stem}", of the entry {entry}{suggestions}'
                    )
                    return SentenceFinding("morphology", message, entry, confirmed=True)
        message = f"no entry is spelled {quoted}{suggestions}"
        return SentenceFinding("lexicon", message, confirmed=True)


def _list_tokens_without_stem(sentence: Sentence) -> list[PositionedToken]:
    covered = {
        position
        for stem in sentence.stems
        for position in range(stem.tokens[0].start, stem.tokens[-1].end)
    }
    return [token for token in sentence.tokens if covered.isdisjoint(range(token.start, token.end))]
