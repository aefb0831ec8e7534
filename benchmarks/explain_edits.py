"""Random edits of one constraint in a grammar's TDL, for `explain_sentences.py`."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from ebl_nlg.grammar.sources import read_sources
from ebl_nlg.tdl.definitions import TYPE

KINDS = ("value", "addition", "supertype")
_MAX_PATH_LENGTH = 10


class TextEdit(NamedTuple):
    """Replaces `old` at `offset` of `file_name`, in the definition `name`, with `new`."""

    kind: str
    name: str
    file_name: str
    offset: int
    old: str
    new: str

    def apply(self, text):
        return text[: self.offset] + self.new + text[self.offset + len(self.old) :]


class EditProposer:
    """Proposes edits of the definitions that a derivation uses. An edit may not apply (None)."""

    def __init__(self, grammar, rng):
        self._grammar, self._rng = grammar, rng
        self._signature, self._unifier = grammar.context.signature, grammar.context.unifier
        statuses = read_sources(Path(grammar.config.path)).definitions
        self._types = {item.name: item for item in statuses["type"] if not item.is_addendum}
        self._list_subtypes = functools.cache(self._find_subtypes)
        self._definitions = [item for group in statuses.values() for item in group]

    def propose_edit(self, kind, reading):
        signs = [node.sign for node in reading.derivation.nodes()]
        sign = self._rng.choice([*signs, self._grammar.get_roots([reading.root])[0]])
        self._unifier.clear()
        type_id = self._unifier.get_type(self._unifier.load(sign.structure))
        ancestors = {
            name
            for name in self._types
            if self._signature.subsumes(self._signature.type_ids[name], type_id)
        }
        definitions = [
            item
            for item in self._definitions
            if item.location == sign.location or item.name in ancestors
        ]
        # A general type has many subtypes, so most edits of it leave a grammar that does not load.
        weights = [1 / (1 + self._count_subtypes(item.name)) ** 0.5 for item in definitions]
        (definition,) = self._rng.choices(definitions, weights)
        replacement = getattr(self, f"_edit_{kind}")(definition, sign)
        return replacement and _locate(kind, definition, *replacement)

    def _count_subtypes(self, name):
        return len(self._list_subtypes(name)) if name in self._types else 0

    def _find_subtypes(self, name):
        ids, subsumes = self._signature.type_ids, self._signature.subsumes
        return [other for other in self._types if other != name and subsumes(ids[name], ids[other])]

    def _choose_sibling(self, name):
        """Return a type that has a parent in common with `name`, and no subtype."""
        ids, parents = (
            self._signature.type_ids,
            {*self._types[name].parents} - {"*top*", "avm", "sort"},
        )
        siblings = [
            other.name
            for other in self._types.values()
            if parents & {*other.parents}
            and self._signature.compute_glb(ids[name], ids[other.name]) < 0
        ]
        return self._rng.choice(siblings) if siblings else None

    def _edit_value(self, definition, _sign):
        """Replace a feature's value with an incompatible sibling type."""
        values = [
            (path[-1], value)
            for path, kind, value in definition.constraints
            if kind == TYPE and path and value in self._types
        ]
        if values:
            feature, value = self._rng.choice(values)
            pattern = rf"{re.escape(feature)}\s+(?:#\S+\s*&\s*)?({re.escape(value)})(?![\w+-])"
            return (sibling := self._choose_sibling(value)) and (pattern, sibling)
        return None

    def _edit_supertype(self, definition, _sign):
        """Replace a supertype with an incompatible sibling type."""
        if parents := [name for name in definition.parents if name in self._types]:
            parent = self._rng.choice(parents)
            pattern = rf"(?:=|&)\s*({re.escape(parent)})(?![\w+-])"
            return (sibling := self._choose_sibling(parent)) and (pattern, sibling)
        return None

    def _edit_addition(self, definition, sign):
        """Add a constraint that narrows an atomic value of `sign`."""
        unifier, signature = self._unifier, self._signature
        unifier.clear()
        offset, path = unifier.load(sign.structure), []
        while features := [
            feature
            for feature in range(len(signature.feature_names))
            if signature.has_feature(unifier.get_type(offset), feature)
        ]:
            feature = self._rng.choice(features)
            offset = unifier.get_value(offset, feature)
            path.append(signature.feature_names[feature])
            if len(path) > _MAX_PATH_LENGTH:
                return None
        name = signature.format_type(unifier.get_type(offset))
        if path and name in self._types and 1 < len(subtypes := self._list_subtypes(name)) < 40:
            return r":[=+]()(?!\s*%)", f" [ {'.'.join(path)} {self._rng.choice(subtypes)} ] &"
        return None


def _locate(kind, definition, pattern, new):
    """Return the edit of the first group of `pattern` within the text of `definition`."""
    path = Path(definition.file)
    text = path.read_text("utf-8")
    start = sum(len(line) + 1 for line in text.split("\n")[: definition.line - 1])
    end = re.compile(r"\.\s*$|\Z", re.MULTILINE).search(text, start).end()
    match = re.compile(pattern, re.IGNORECASE).search(text, start, end)
    return match and TextEdit(kind, definition.name, path.name, match.start(1), match[1], new)
