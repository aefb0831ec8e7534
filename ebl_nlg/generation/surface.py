"""Convert the orthography of a derivation to a string."""

from collections.abc import Callable

from ebl_nlg.chart.derivation import Orthography
from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.lazy_patterns import compile_lazily
from ebl_nlg.text.letters import fold_case, to_upper_case
lazy from ebl_nlg.chart_mapping.lattice import Token, build_linear_lattice
lazy from ebl_nlg.chart_mapping.mapper import LatticeMapper
lazy from ebl_nlg.grammar.conventions import is_english

_STATUS = "post-generation-mapping-rule"
_NOT_A_LETTER = compile_lazily(r"[\W_]+")
_FIRST_LETTER = compile_lazily(r"[^\W_]")
_CAMEL_CASE = compile_lazily(r"[a-z][A-Z]")
_SPACE_TO_DELETE = compile_lazily(r" (?:(?<=- )|(?='[^ ]))")  # After a hyphen, or before a clitic.
_MAX_CACHE_SIZE = 20_000


class _MemoTable[Key, Value](dict[Key, Value]):
    """A dictionary that computes and stores the value of a missing key."""

    def __init__(self, compute_value: Callable[[Key], Value]) -> None:
        self._compute_value = compute_value

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self._compute_value(key)
        return value


class PostGenerationMapper:
    """Applies a grammar's post-generation rules, whose input is the orthography of each entry.

    Without such rules it capitalises, and deletes spaces at hyphens and clitics, as ACE does.
    """

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._has_rules = bool(grammar.instances.get(_STATUS))
        if self._has_rules:
            self._null_type = grammar.context.null_type
            self._reset_caches()

    def build_string(self, words: Orthography) -> str:
        """Return the string for `words`. This clears the arena and may intern temporary strings."""
        text = self._apply_rules(words) if self._has_rules else _build_default_string(words)
        first_word = words[0][0] if words and words[0] else ""
        if _CAMEL_CASE.match(first_word) and is_english(self._grammar):
            return text.replace(first_word[:2].upper(), first_word[:2], 1)  # "iPad", not "IPad"
        return text

    def _apply_rules(self, words: Orthography) -> str:
        if len(self._tokens) + self._mapper.cache_size > _MAX_CACHE_SIZE:
            self._reset_caches()
        lattice = self._mapper.rewrite(
            build_linear_lattice([*map(self._get_token, filter(None, words))])
        )
        return " ".join(map(self._get_text, lattice.find_path()))

    def _reset_caches(self) -> None:
        self._mapper = LatticeMapper(self._grammar, _STATUS, uses_cache=True)
        self._tokens = _MemoTable(self._build_token)
        self._get_token = self._tokens.__getitem__
        self._get_text = _MemoTable(self._read_orthography).__getitem__

    def _build_token(self, words: tuple[str, ...]) -> Token:
        context = self._grammar.context
        unifier, signature, lists = context.unifier, context.signature, context.lists
        unifier.clear()
        root = unifier.create_atom(0)
        position = unifier.create_path(root, context.settings.orthography_path)
        for word in words:
            unifier.narrow(
                unifier.get_value(position, lists.first_feature),
                signature.intern_temporary_string(word),
            )
            position = unifier.get_value(position, lists.rest_feature)
        if not unifier.narrow(position, self._null_type):
            message = "post-generation rules need 'orth-path' to lead to a list of strings"
            raise GrammarError(message, context.config.get_location("orth-path"))
        return Token(unifier.store_acyclic(root)).persist_strings(signature)

    def _read_orthography(self, token: Token) -> str:
        context = self._grammar.context
        context.unifier.clear()
        root = context.unifier.load(token.get_structure(context.signature))
        return " ".join(self._grammar.reader.read_orthography(root))


def normalise_wording(text: str) -> str:
    """Return `text` case-folded, without spaces and punctuation."""
    return _NOT_A_LETTER.sub("", fold_case(text))


def _build_default_string(words: Orthography) -> str:
    text = " ".join(map(" ".join, filter(None, words)))
    text = _SPACE_TO_DELETE.sub("", text).replace("_", " ")
    first_letter = _FIRST_LETTER.search(text)
    if first_letter is None:
        return text
    return text.replace(first_letter[0], to_upper_case(first_letter[0]), 1)
