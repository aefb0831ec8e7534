"""The type hierarchy as its TDL declares it: locations, docstrings, supertypes and subtypes."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs

from ebl_nlg.errors import EblError, Location
from ebl_nlg.grammar.diagnostics import ErrorCollector
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.tdl.docstrings import extract_docstrings
from ebl_nlg.tdl.reader import TdlReader
from ebl_nlg.text.suggestions import format_suggestions
from ebl_nlg.tools.browse.avm import Avm, build_avm
from ebl_nlg.tools.definitions import read_definitions


@attrs.frozen
class TypeDescription:
    """A type, with its immediate declared `supertypes` and `subtypes`, and its full `avm`.

    `location` is None for a type that the compiler adds, such as a GLB type. `addenda` has the
    location of each `:+` statement, and `docstring` includes their docstrings.
    """

    name: str
    location: Location | None
    addenda: tuple[Location, ...]
    docstring: str
    supertypes: tuple[str, ...]
    subtypes: tuple[str, ...]
    avm: Avm

    def __str__(self) -> str:
        origin = f"at {self.location}" if self.location else "added by the compiler"
        lines = [
            *self.docstring.splitlines(),
            *(f"addendum: {location}" for location in self.addenda),
            f"supertypes: {' '.join(self.supertypes) or 'none'}",
            f"subtypes: {' '.join(self.subtypes) or 'none'}",
            str(self.avm),
        ]
        return f"{self.name}: a type, {origin}\n" + textwrap.indent("\n".join(lines), "  ")

    def as_record(self) -> dict[str, Any]:
        return attrs.asdict(self) | {
            "location": self.location and str(self.location),
            "addenda": list(map(str, self.addenda)),
        }


class TypeIndex:
    """Describes the types of `grammar`. It reads the TDL, since the image has no definitions."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._signature = grammar, grammar.context.signature
        types = read_definitions(grammar).get("type", ())
        self._definitions = ErrorCollector().group_by_name(types)
        signature = self._signature
        declared_ids = {signature.type_ids[name] for name in self._definitions}
        self._declared_ids = sorted(declared_ids | {0, signature.string_type})

    def describe_type(self, type_id: int, path: str = "") -> TypeDescription:
        """Return the description of `type_id`, with the part of its AVM at the dotted `path`."""
        signature = self._signature
        name = signature.type_names[type_id]
        definitions = self._definitions.get(name, [])
        locations = [definition.location for definition in definitions]
        docstrings = [
            docstring
            for location in locations
            for docstring in extract_docstrings(
                TdlReader().read_text(Path(location.file)), location
            )
        ]
        return TypeDescription(
            name,
            locations[0] if locations else None,
            tuple(locations[1:]),
            "\n\n".join(docstrings),
            self._find_nearest(type_id, self._declared_ids[::-1], signature.subsumes),
            self._find_nearest(type_id, self._declared_ids, lambda a, b: signature.subsumes(b, a)),
            build_avm(get_type_constraint(type_id, self._grammar), self._grammar, path, full=True),
        )

    def _find_nearest(
        self, type_id: int, candidates: list[int], is_beyond: Callable[[int, int], bool]
    ) -> tuple[str, ...]:
        """Return the `candidates` that are beyond `type_id` with no other candidate in between.

        `candidates` must be in topological order, nearest first.
        """
        nearest: list[int] = []
        for candidate in candidates:
            if (
                candidate != type_id
                and is_beyond(candidate, type_id)
                and not any(is_beyond(candidate, other) for other in nearest)
            ):
                nearest.append(candidate)
        return tuple(sorted(self._signature.type_names[other] for other in nearest))


def resolve_type(name: str, grammar: Grammar) -> int:
    """Return the id of the type `name`, or raise `EblError` with similar names."""
    name, type_ids = name.strip().lower(), grammar.context.signature.type_ids
    if name not in type_ids:
        raise EblError(f"the grammar has no type '{name}'{format_suggestions(name, type_ids)}")
    return int(type_ids[name])


def get_type_constraint(type_id: int, grammar: Grammar) -> bytes:
    """Return the most general structure of `type_id`. Clears the arena."""
    unifier = grammar.context.unifier
    with grammar.lock:
        unifier.clear()
        return unifier.store_acyclic(unifier.create_atom(type_id))
