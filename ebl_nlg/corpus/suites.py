"""Test suites: sentences with grammaticality judgements."""

import re
from collections.abc import Iterator

import attrs

from ebl_nlg.corpus.items import Item
from ebl_nlg.corpus.reading import read_sentences
from ebl_nlg.files import PathLike

_JUDGEMENT_COLUMN = "i-wf"
_JUDGEMENTS = frozendict({"0": False, "2": None})


def read_test_suite(source: PathLike) -> Iterator[Item]:
    """Yield the sentences of a file or a profile, after `convert_asterisk`."""
    return map(convert_asterisk, read_sentences(source))


def convert_asterisk(item: Item) -> Item:
    """Return `item` with a leading `*` of its text replaced by the field `i-wf` = 0.

    In a profile's grammatical item, an asterisk before a space is a bullet, and is kept.
    """
    fields = dict(item.fields)
    pattern = r"\*(?=\S)" if fields.get(_JUDGEMENT_COLUMN) == "1" else r"\*\s*"
    if not (mark := re.match(pattern, item.text or "")):
        return item
    fields[_JUDGEMENT_COLUMN] = "0"
    return attrs.evolve(item, text=mark.string[mark.end() :], fields=tuple(fields.items()))


def get_judgement(item: Item) -> bool | None:
    """Return whether `item` is grammatical, or None if its `i-wf` marks it as ignored."""
    return _JUDGEMENTS.get(dict(item.fields).get(_JUDGEMENT_COLUMN, ""), True)
