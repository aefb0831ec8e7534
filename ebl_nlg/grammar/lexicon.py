"""The lexicon: indexed when the grammar is compiled, each entry built when it is first needed."""

import marshal
from collections import Counter
from collections.abc import Mapping
from functools import cache, cached_property, partial
from typing import Any

from ebl_nlg.errors import GrammarError, Location
from ebl_nlg.files.image import Image, Sections, build_record_sections
from ebl_nlg.grammar.builder import StructureBuilder
from ebl_nlg.grammar.context import GrammarContext
from ebl_nlg.grammar.diagnostics import ErrorCollector
from ebl_nlg.grammar.prototypes import build_prototype, instantiate_prototype
from ebl_nlg.grammar.signs import Entry, RelationSignatures, SignReader
from ebl_nlg.semantics.interface import group_case_variants
from ebl_nlg.tdl.definitions import Definition
from ebl_nlg.text.letters import fold_case

type Key = str | tuple[str, str]  # A predicate, with its constant if it has one.

_KIND = "entry"


def compile_lexicon(
    entries: Mapping[str, list[Definition]],
    generics: Mapping[str, list[Definition]],
    context: GrammarContext,
    builder: StructureBuilder,
    diagnostics: ErrorCollector,
    first_string: int,
) -> Sections:
    """Check that every entry can be built, and index those that are not generic.

    No type or rule mentions a string whose id is `first_string` or greater.
    """
    reader = SignReader(context)
    keys: list[list[Key]] = []
    ids_by_first_word: dict[str, list[int]] = {}
    remaining_words: dict[int, tuple[str, ...]] = {}
    string_predicates: set[str] = set()
    symbols: set[str] = set()
    prototype_ids: dict[tuple[bytes, str], int] = {}
    prototypes: list[tuple[object, ...]] = []
    instances = []
    all_entries = [*entries.values(), *generics.values()]
    for entry_id, definitions in enumerate(all_entries):
        try:
            structure = builder.build_instance(definitions, _KIND)
        except GrammarError as error:
            diagnostics.errors.append(error)
            continue
        root, first = context.unifier.load(structure), definitions[0]
        predicates, words = reader.read_predicates(root, False), reader.read_orthography(root)
        prototype, strings = build_prototype(structure, context.signature, first_string)
        prototype_id = prototype_ids.setdefault((prototype, first.file), len(prototypes))
        if prototype_id == len(prototypes):
            roles = [relation[2] for relation in reader.read_relation_signatures(root, False)]
            prototypes.append((prototype, context.unifier.get_type(root), roles, first.file))
        instances.append((prototype_id, strings, words, predicates, first.line, first.column))
        keys.append(
            [name if constant is None else (name, constant) for name, constant in predicates]
        )
        string_predicates.update(reader.read_string_predicates(root, False))
        for relation in reader.find_relations(root, False):
            symbols.add(context.extractor.read_predicate(relation)[1])
        if entry_id < len(entries) and words:
            ids_by_first_word.setdefault(fold_case(words[0]), []).append(entry_id)
            if len(words) > 1:
                remaining_words[entry_id] = tuple(map(fold_case, words[1:]))
    diagnostics.raise_errors()

    # An input must have all of an entry's predicates, so the rarest one suffices as its key.
    key_counts = Counter(key for entry_keys in keys for key in entry_keys)
    ids_by_predicate: dict[Key, list[int]] = {}
    for entry_id, entry_keys in enumerate(keys[: len(entries)]):
        if entry_keys:
            rarest_key = min(entry_keys, key=key_counts.__getitem__)
            ids_by_predicate.setdefault(rarest_key, []).append(entry_id)
    predicate_names = sorted({key if isinstance(key, str) else key[0] for key in key_counts})
    hierarchy = context.interface.predicates
    return {
        **build_record_sections(
            "entries",
            ([tuple(definition) for definition in definitions] for definitions in all_entries),
        ),
        **build_record_sections("entry prototypes", prototypes),
        **build_record_sections("entry instances", instances),
        "entry names": marshal.dumps(([*entries], [*generics])),
        "entries by predicate": marshal.dumps(ids_by_predicate),
        "entries by spelling": marshal.dumps(ids_by_first_word),
        "later words": marshal.dumps(remaining_words),
        "empty entries": marshal.dumps(
            [entry_id for entry_id in range(len(entries)) if not keys[entry_id]]
        ),
        "strings named like types": marshal.dumps(
            hierarchy.filter_hierarchical(sorted(string_predicates))
        ),
        "predicates": marshal.dumps(predicate_names),
        "case variants": marshal.dumps(group_case_variants(symbols)),
        "related predicates": marshal.dumps(hierarchy.filter_hierarchical(predicate_names)),
    }


class Lexicon:
    """Entries by ID: the ordinary ones, then the generics."""

    def __init__(
        self, image: Image, context: GrammarContext, first_string: int, first_label: int
    ) -> None:
        self._image = image
        self._context = context
        self._first_string = first_string
        self._load_prototype = cache(partial(image.load_record, "entry prototypes"))
        self._first_label = first_label
        self._entries_by_id: dict[int, Entry] = {}
        self._ids_by_entry: dict[Entry, int] = {}
        # Equal signatures share one tuple, so that a dictionary compares them by identity.
        self._signatures: dict[RelationSignatures, RelationSignatures] = {}
        ordinary, generic = image.load_value("entry names")
        self.names: list[str] = ordinary + generic
        self.generics = range(len(ordinary), len(self.names))
        context.interface.case_variants = image.load_value("case variants")

    @cached_property
    def ids_by_name(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def ids_by_predicate(self) -> dict[Key, list[int]]:
        """The IDs of the entries with EPs, each under its rarest predicate only."""
        return self._load_index("entries by predicate")

    @cached_property
    def ids_by_first_word(self) -> dict[str, list[int]]:
        """The entry IDs, by the case-folded first word of the orthography."""
        return self._load_index("entries by spelling")

    @cached_property
    def remaining_words(self) -> dict[int, tuple[str, ...]]:
        """The case-folded words after the first, by the ID of each multiword entry."""
        return dict(self._image.load_value("later words"))

    @cached_property
    def vacuous_entry_ids(self) -> list[int]:
        """The semantically vacuous entries, which generation adds only through trigger rules."""
        return list(self._image.load_value("empty entries"))

    @cached_property
    def predicates(self) -> frozenset[str]:
        return frozenset(self._image.load_value("predicates"))

    def find_entry(self, name: str) -> Entry | None:
        entry_id = self.ids_by_name.get(name)
        return None if entry_id is None else self.get_entry(entry_id)

    def get_entry_id(self, entry: Entry) -> int:
        return self._ids_by_entry[entry]

    def get_entry(self, entry_id: int) -> Entry:
        entry = self._entries_by_id.get(entry_id)
        if entry is None:
            entry = self._entries_by_id[entry_id] = self._build_entry(entry_id)
            self._ids_by_entry[entry] = entry_id
        return entry

    def get_definitions(self, entry_id: int) -> list[Definition]:
        """Return the definition and the addenda of the entry `entry_id`."""
        return [
            Definition._make(definition)
            for definition in self._image.load_record("entries", entry_id)
        ]

    def _load_index(self, section: str) -> dict[Any, list[int]]:
        index: dict[Any, list[int]] = self._image.load_value(section)
        return index

    def _build_entry(self, entry_id: int) -> Entry:
        signature, instance = (
            self._context.signature,
            self._image.load_record("entry instances", entry_id),
        )
        prototype_id, strings, words, predicates, line, column = instance
        prototype, type_id, roles, file = self._load_prototype(prototype_id)
        relations = tuple([(*pair, roles[index]) for index, pair in enumerate(predicates)])
        return Entry(
            self.names[entry_id],
            signature.format_type(type_id),
            self._first_label + type_id,
            instantiate_prototype(prototype, strings, signature, self._first_string),
            words,
            self._signatures.setdefault(relations, relations),
            Location(file, line, column),
            entry_id in self.generics,
        )
