# cython: boundscheck=False, infer_types=True
"""Convert a sentence to the token lattice for lexical lookup."""

from collections.abc import Callable
from typing import Any, NamedTuple

import cython
from cython.cimports.ebl_nlg.chart_mapping.lattice import Lattice, LatticeItem, Token, make_item
from cython.cimports.ebl_nlg.structures.cells import NOTHING
from cython.cimports.ebl_nlg.structures.lists import ListReader
from cython.cimports.ebl_nlg.structures.signature import Signature
from cython.cimports.ebl_nlg.structures.unifier import Unifier

from ebl_nlg import chart_mapping, parsing
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.errors import GrammarError, InputError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Rule
from ebl_nlg.parsing.input_tokens import InputFormat, InputToken
from ebl_nlg.parsing.tagging import Tags, guess_tags
from ebl_nlg.parsing.tokeniser import Tokeniser
from ebl_nlg.parsing.vertices import number_mapped_vertices, renumber_input_vertices
from ebl_nlg.structures.unifier import FeaturePath
from ebl_nlg.text.suggestions import format_suggestions

MAX_CHARACTERS = 2000
MAX_POSITIONS = 128  # The width of a cover.
TOKEN_PARTS = ("form", "from", "to", "id", "postags", "posprobs")


class PositionedToken(NamedTuple):
    """A token between two positions, with a structure if the grammar maps tokens.

    `source_text` is its text in the original sentence, and `span` its character offsets. Unless
    `rules` is None, `form` is a stem that takes exactly those orthographemic rules. `structure` is
    valid until the next input; `persisted` has the same structure, and stays valid.
    """

    form: str
    source_text: str
    start: int
    end: int
    structure: bytes = b""
    id: int = 0
    span: tuple[int, int] = (-1, -1)
    rules: tuple[Rule, ...] | None = None
    persisted: Token | None = None


@cython.final
@cython.cclass
class TokenLatticeBuilder:
    """`latest_tokens` is the result of the latest call of `build_tokens`."""

    tokeniser = cython.declare(object, visibility="readonly")
    latest_tokens = cython.declare(list, visibility="readonly")
    unifier: Unifier
    signature: Signature
    lists: ListReader
    is_known: Any
    input_format: str
    orthographemic_rules: dict[str, Rule]
    guesses_tags: cython.bint
    mapper: Any  # The `LatticeMapper`; None if the grammar maps no tokens.
    token_type: cython.int
    null_type: cython.int
    paths: dict[str, Any]  # The path of each of `TOKEN_PARTS`, or None.

    def __init__(
        self, grammar: Grammar, is_known: Callable[[str], bool], input_format: InputFormat = "text"
    ) -> None:
        """`is_known` returns True for any form of a word in the lexicon."""
        config, context = grammar.config, grammar.context
        self.unifier, self.signature, self.lists = context.unifier, context.signature, context.lists
        self.tokeniser = Tokeniser(grammar)
        self.latest_tokens = []
        self.is_known, self.input_format = is_known, input_format
        self.orthographemic_rules = {rule.name: rule for rule in grammar.rules if rule.has_affix}
        self.mapper = None
        if config.get_flag("token-mapping"):
            self.guesses_tags = config.get_flag("english-pos-tagger")
            self.mapper = chart_mapping.LatticeMapper(grammar, "token-mapping-rule")
            self.token_type = self.signature.type_ids.get(config.get_word("token-type").lower(), 0)
            self.null_type = context.null_type
            self.paths = {
                part: resolve_token_path(grammar, f"token-{part}-path") for part in TOKEN_PARTS
            }
            if self.paths["form"] is None:
                message = "token mapping needs the setting 'token-form-path'"
                raise GrammarError(message, config.get_location("token-mapping"))

    def read_input(self, text: str, limiter: ResourceLimiter | None = None) -> list[InputToken]:
        """Return the tokens of a sentence or of YY `text`. Raise `InputError` if it is invalid."""
        if self.input_format != "text":
            return parsing.read_yy(text)
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the sentence is over the limit of {MAX_CHARACTERS:,} characters")
        return [
            InputToken(
                index, index, index + 1, (start, end), form, form, self._guess_tags(form, index)
            )
            for index, (form, start, end) in enumerate(self.tokeniser.tokenise(text, limiter))
        ]

    def build_tokens(self, text: str, limiter: ResourceLimiter) -> list[PositionedToken]:
        """Return the tokens of `text` after token mapping, and store them in `latest_tokens`.

        Raise `InputError` if `text` is invalid or exceeds a length limit.
        """
        self.latest_tokens = []
        inputs = self.read_input(text, limiter)
        if self.input_format != "text":
            inputs = renumber_input_vertices(inputs)
        length = max([token.end for token in inputs]) if inputs else 0
        _validate_length(length)
        tokens: list[PositionedToken] = []
        if self.mapper is None:
            for token_id, token in enumerate(inputs, 1):
                fields = token.form, token.source_text, token.start, token.end, b"", token_id
                tokens.append(PositionedToken(*fields, token.span, self._resolve_rules(token)))
        else:
            items = [
                make_item(self._build_token(token), token.start, token.end) for token in inputs
            ]
            lattice = self.mapper.rewrite(Lattice(items, length), limiter)
            tokens = self._read_lattice(lattice, inputs, text)
        self.latest_tokens = tokens
        return tokens

    @cython.cfunc
    def _guess_tags(self, form: str, index: cython.int) -> Tags:
        needs_tags = self.guesses_tags and not self.is_known(form)
        return guess_tags(form, index == 0) if needs_tags else ()

    @cython.cfunc
    def _resolve_rules(self, token: InputToken) -> tuple[Rule, ...] | None:
        """Return the orthographemic rules that `token` requires, or None to analyse its form."""
        if self.input_format != "yy-rules" or token.rules == ("null",):
            return None
        names = [name.removeprefix("$").lower() for name in token.rules if name != "zero"]
        for name in names:
            if name not in self.orthographemic_rules:
                suggestions = format_suggestions(name, self.orthographemic_rules)
                message = f"'{name}' of token {token.id} is not an orthographemic rule"
                raise InputError(message + suggestions)
        return tuple([self.orthographemic_rules[name] for name in names])

    @cython.cfunc
    def _read_lattice(
        self, lattice: Lattice, inputs: list[InputToken], text: str
    ) -> list[PositionedToken]:
        """Return the tokens of `lattice`, which token mapping has derived from `inputs`."""
        positions = number_mapped_vertices(lattice.items)
        _validate_length(len(positions) - 1)
        is_text = self.input_format == "text"
        rules_by_ids: dict[tuple[str | None, ...], tuple[Rule, ...] | None] = {
            (str(token.id),): self._resolve_rules(token) for token in inputs if not is_text
        }
        tokens = []
        item: LatticeItem
        for token_id, item in enumerate(lattice.items, len(inputs) + 1):
            structure = item.token.get_structure(self.signature)
            self.unifier.clear()
            root = self.unifier.load(structure)
            form = self._read_string(root, "form")
            start, end = self._read_string(root, "from"), self._read_string(root, "to")
            span = (int(start), int(end)) if start.isdecimal() and end.isdecimal() else (-1, -1)
            tokens.append(
                PositionedToken(
                    form,
                    (text[span[0] : span[1]] if is_text else "") or form,
                    positions[item.start],
                    positions[item.end],
                    structure,
                    token_id,
                    span,
                    None if is_text else rules_by_ids.get(self._read_ids(root)),
                    Token(structure).persist_strings(self.signature),
                )
            )
        return tokens

    @cython.cfunc
    def _read_ids(self, root: cython.int) -> tuple[str | None, ...]:
        """Return the ids of the input tokens that the token at the offset `root` derives from."""
        offsets = self.lists.read_wrapped_items(self.unifier.find_path(root, self.paths["id"]))
        return tuple([self.signature.get_string(self.unifier.get_type(item)) for item in offsets])

    @cython.cfunc
    def _read_string(self, root: cython.int, part: str) -> str:
        type_id = self.unifier.get_type(self.unifier.find_path(root, self.paths[part]))
        return self.signature.get_string(type_id) or ""

    @cython.cfunc
    def _build_token(self, token: InputToken) -> Token:
        unifier, lists = self.unifier, self.lists
        unifier.clear()
        root = unifier.create_atom(self.token_type)
        positions = {
            part: unifier.create_path(root, path) if path else NOTHING
            for part, path in self.paths.items()
        }
        for part, text in (("form", token.form), ("from", token.span[0]), ("to", token.span[1])):
            unifier.narrow(positions[part], self.signature.intern_temporary_string(str(text)))
        for part, side in (("postags", 0), ("posprobs", 1)):
            end = self._fill_list(positions[part], [pair[side] for pair in token.tags])
            unifier.narrow(end, self.null_type)
        ids: cython.int = positions["id"]
        if self.signature.has_feature(unifier.get_type(ids), lists.list_feature):
            end = self._fill_list(unifier.get_value(ids, lists.list_feature), [str(token.id)])
            unifier.unify(end, unifier.get_value(ids, lists.last_feature))
        return Token(unifier.store_acyclic(root))

    @cython.cfunc
    def _fill_list(self, position: cython.int, texts: list[str]) -> cython.int:
        """Put `texts` at the head of the list at `position`, and return its tail's position."""
        for text in texts:
            first = self.unifier.get_value(position, self.lists.first_feature)
            self.unifier.narrow(first, self.signature.intern_temporary_string(text))
            position = self.unifier.get_value(position, self.lists.rest_feature)
        return position


def resolve_token_path(grammar: Grammar, key: str) -> FeaturePath | None:
    """Return the feature path in the setting `key`, or None if it is not set."""
    path: FeaturePath | None = grammar.context.signature.resolve_path(
        grammar.config.get_feature_path(key)
    )
    if path is None:
        message = f"'{key}' names a feature that no type introduces"
        raise GrammarError(message, grammar.config.get_location(key))
    return path or None


def _validate_length(count: int) -> None:
    if count > MAX_POSITIONS:
        raise InputError(f"the sentence has {count} tokens; the limit is {MAX_POSITIONS}")
