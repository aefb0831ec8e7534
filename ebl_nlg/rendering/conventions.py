"""The predicates that rendering adds to an MRS or looks for. The data is in conventions.toml."""

import functools
import tomllib
from pathlib import Path

import attrs


@attrs.frozen
class Conventions:
    noun_predicate_pattern: str
    verb_predicate_pattern: str
    conjunction_predicate_pattern: str
    inversion_rule_pattern: str
    negative_sentence: str
    marked_predicates: list[str]
    address_predicate_pattern: str
    counting_predicates: list[str]
    non_agreeing_argument_pattern: str
    predicative_pattern: str
    pronoun: str
    implicit_noun: str
    indefinite_article: str
    implicit_quantifier: str
    implicit_conjunction: str
    negation: str
    unknown_singular_noun: str
    unknown_plural_noun: str
    number_pairs: list[list[str]]
    conjunctions: dict[str, str]
    tenses: dict[str, str]


@functools.cache
def load_conventions() -> Conventions:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return Conventions(**{key.replace("-", "_"): value for key, value in table.items()})
