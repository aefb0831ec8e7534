"""Variants of a lexicon's entries, each without one requirement on a complement's predicate."""

from collections.abc import Iterator

from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.tdl.definitions import TYPE, Definition


class EntryVariants:
    """Builds the variants of each entry once. `relaxations` describes each variant built so far."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._variants: dict[Entry, list[Entry]] = {}
        self.relaxations: dict[Entry, str] = {}

    def get_variants(self, entry: Entry) -> list[Entry]:
        """Return the variants of `entry`, with its words and EPs. This can clear the arena."""
        if entry not in self._variants:
            self._variants[entry] = list(self._build_variants(entry))
        return self._variants[entry]

    def _build_variants(self, entry: Entry) -> Iterator[Entry]:
        lexicon = self._grammar.lexicon
        definition, *addenda = lexicon.get_definitions(lexicon.get_entry_id(entry))
        for path, kind, value in definition.constraints:
            if kind == TYPE and value.startswith("_"):  # A surface predicate.
                constraints = tuple(
                    constraint for constraint in definition.constraints if constraint[0] != path
                )
                definitions = [definition._replace(constraints=constraints), *addenda]
                if variant := self._build_entry(entry, definitions):
                    requirement = " ".join((*path[-1:], value))
                    self.relaxations[variant] = f"relaxed entry: {entry.name} without {requirement}"
                    yield variant

    def _build_entry(self, entry: Entry, definitions: list[Definition]) -> Entry | None:
        """Return `entry` with the structure of `definitions`, or None if its EPs then differ."""
        grammar = self._grammar
        structure = grammar.builder.build_instance(definitions, "entry")
        root = grammar.context.unifier.load(structure)
        if grammar.reader.read_relation_signatures(root, False) != entry.relations:
            return None
        return Entry(
            entry.name,
            entry.type,
            entry.label,
            structure,
            entry.words,
            entry.relations,
            entry.location,
            False,
        )
