"""Facts about a grammar that its configuration need not state. The data is in conventions.toml."""

import functools
import re
from pathlib import Path
from typing import Any
lazy import tomllib

from ebl_nlg.grammar.grammar import Grammar

_ENGLISH_NAMES = frozenset({"en", "eng", "english"})


def is_english(grammar: Grammar) -> bool:
    """Return True if the `language` setting names English or, without it, the version does."""
    if language := grammar.config.get_word("language"):
        return language.lower().partition("-")[0] in _ENGLISH_NAMES
    return re.search(_load_conventions()["english-version-pattern"], grammar.version) is not None


def get_inherent_noun_properties() -> list[str]:
    return list(_load_conventions()["inherent-noun-properties"])


def get_controlled_language_setting(name: str) -> Any:
    return _load_conventions()["controlled-language"][name]


def get_preference_setting(name: str) -> Any:
    return _load_conventions()["preferences"][name]


@functools.cache
def _load_conventions() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
