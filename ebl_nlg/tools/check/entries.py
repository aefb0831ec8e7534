"""Checks on lexical entries: missing predicates, and stems that no token sequence matches."""

from collections.abc import Iterator
from functools import cache

from ebl_nlg.chart.limits import DEFAULT_MEGABYTES, DEFAULT_TIMEOUT, ResourceLimiter
from ebl_nlg.errors import EblError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parsing.tokens import PositionedToken, TokenLatticeBuilder
from ebl_nlg.semantics.mrs import normalise_predicate
from ebl_nlg.text.letters import fold_case
from ebl_nlg.tools.check.problems import Problem

# Tokenisation depends on the context: a stem may be a clitic, or be split only at either end.
_CONTEXTS = ("x {} x", "{}", "x{} x", "x {}x", "1{} x", "1{}1", "x{}x")


def find_missing_predicates(grammar: Grammar) -> Iterator[Problem]:
    """Yield a warning for each entry with an EP whose PRED has its most general value."""
    signature, lexicon = grammar.context.signature, grammar.lexicon
    feature = grammar.context.settings.geometry.predicate
    if feature < 0:
        return
    _, default_type = signature.get_introduction(feature)
    unspecified = lexicon.predicates & {
        normalise_predicate(name)
        for type_id, name in enumerate(signature.type_names)
        if type_id == default_type or signature.subsumes(type_id, signature.string_type)
    }
    for entry_id in range(lexicon.generics.start) if unspecified else ():
        entry = lexicon.get_entry(entry_id)
        predicates = {relation[0] for relation in entry.relations} & unspecified
        unifier = grammar.context.unifier
        if predicates:  # The same name may be a string, which is specific.
            unifier.clear()
            predicates -= {
                *grammar.reader.read_string_predicates(unifier.load(entry.structure), False)
            }
        if predicates:
            message = f"'{entry.name}' has an EP without a predicate: its PRED is {min(predicates)}"
            yield Problem("warning", "no-predicate", entry.location, message)


def find_unmatchable_stems(grammar: Grammar) -> Iterator[Problem]:
    """Yield a warning for each entry whose orthography the tokeniser splits or rewrites."""
    try:
        matcher = _StemMatcher(grammar)
    except EblError:  # The token-mapping rules are reported by another check.
        return
    lexicon = grammar.lexicon
    for first_word, entry_ids in lexicon.ids_by_first_word.items():
        for entry_id in entry_ids:
            words = first_word, *lexicon.remaining_words.get(entry_id, ())
            if matcher.is_plain(words):
                continue
            entry = lexicon.get_entry(entry_id)
            if not matcher.can_match(entry.words):
                text = " ".join(entry.words)
                message = (
                    f"'{entry.name}' is never parsed: its orthography {_format_list(entry.words)} "
                    f"is tokenised as {_format_list(matcher.tokenise(text))}"
                )
                yield Problem("warning", "tokenisation", entry.location, message)


def _format_list(words: tuple[str, ...]) -> str:
    return " ".join(["<", ", ".join(f'"{word}"' for word in words), ">"])


class _StemMatcher:
    def __init__(self, grammar: Grammar) -> None:
        self._context = grammar.context
        self._builder = TokenLatticeBuilder(grammar, lambda _: True)
        self._is_word_character = cache(self._stays_in_token)

    def is_plain(self, words: tuple[str, ...]) -> bool:
        """Return True if `words` have only letters that the tokeniser keeps, so need no test."""
        return all(map(self._is_word_character, "".join(words)))

    def tokenise(self, text: str) -> tuple[str, ...]:
        """Return the forms of the shortest tokens of `text`, after any token mapping."""
        tokens = sorted(self._build_tokens(text), key=lambda token: (token.start, -token.end))
        return tuple({token.start: token.form for token in tokens}.values())

    def can_match(self, words: tuple[str, ...]) -> bool:
        """Return True if `words` are adjacent tokens of their own text in one of `_CONTEXTS`."""
        texts = dict.fromkeys([" ".join(words), "".join(words)])
        sentences = [context.format(text) for context in _CONTEXTS for text in texts]
        return any(self._has_tokens(sentence, words) for sentence in sentences)

    def _stays_in_token(self, character: str) -> bool:
        word = f"x{character}x"
        return character.isalpha() and self._has_tokens(word, (word,))

    def _build_tokens(self, sentence: str) -> list[PositionedToken]:
        self._context.start_input()
        try:
            limiter = ResourceLimiter(DEFAULT_TIMEOUT, DEFAULT_MEGABYTES)
            return self._builder.build_tokens(sentence, limiter)
        except EblError:
            return []

    def _has_tokens(self, sentence: str, words: tuple[str, ...]) -> bool:
        tokens = self._build_tokens(sentence)
        positions = {token.start for token in tokens}
        for word in map(fold_case, words):
            positions = {
                token.end
                for token in tokens
                if token.start in positions and fold_case(token.form) == word
            }
        return bool(positions)
