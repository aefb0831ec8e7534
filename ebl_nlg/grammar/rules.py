"""Compiling rules: their structures, the rule filter and the key daughters."""

from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict

from ebl_nlg.errors import GrammarError
from ebl_nlg.grammar.affixes import compile_subrule
from ebl_nlg.grammar.builder import StructureBuilder
from ebl_nlg.grammar.context import GrammarContext
from ebl_nlg.grammar.diagnostics import ErrorCollector
from ebl_nlg.grammar.signs import RelationSignatures, SignReader
from ebl_nlg.structures.paths import PathSet
from ebl_nlg.structures.quickcheck import QuickCheck
from ebl_nlg.structures.unifier import FeaturePath
from ebl_nlg.tdl.definitions import Affix, Definition

MAX_DAUGHTERS = 8
_INITIAL_PATH_COUNT = 24  # The chart learns the rest from its inputs.


class RuleRecord(TypedDict):
    """A rule as the image stores it, for `signs.Rule`. `add_rule_filter` adds the optional keys."""

    name: str
    location: tuple[str, int, int]
    is_lexical: bool
    affix: Affix | None
    arity: int
    relations: RelationSignatures
    structure: bytes
    first_slot: NotRequired[int]
    feeds: NotRequired[bytes]  # A bit set of the daughter slots that unify with the mother.
    key: NotRequired[int]  # The index of the daughter to fill first.


class _ArityError(GrammarError):
    """A rule has a number of daughters with which it can never apply."""


def compile_rules(
    definitions_by_name: Mapping[str, list[Definition]],
    is_lexical: bool,
    context: GrammarContext,
    builder: StructureBuilder,
    diagnostics: ErrorCollector,
) -> list[RuleRecord]:
    records = []
    for definitions in definitions_by_name.values():
        try:
            records.append(_compile_rule(definitions, is_lexical, context, builder))
        except _ArityError as error:
            diagnostics.report_as_warning(error, "the rule is ignored")
        except GrammarError as error:
            diagnostics.errors.append(error)
    return records


def _compile_rule(
    definitions: list[Definition],
    is_lexical: bool,
    context: GrammarContext,
    builder: StructureBuilder,
) -> RuleRecord:
    unifier, reader, definition = context.unifier, SignReader(context), definitions[0]
    root = unifier.load(builder.build_instance(definitions, "rule"))
    arity = reader.count_daughters(root)
    if not 1 <= arity <= (1 if is_lexical else MAX_DAUGHTERS):
        allowed = "a lexical rule has one" if is_lexical else f"a rule has 1 to {MAX_DAUGHTERS}"
        message = f"'{definition.name}' lists {arity} daughters under ARGS; {allowed}"
        error_class = GrammarError if arity > MAX_DAUGHTERS else _ArityError
        raise error_class(message, definition.location)
    relations = reader.read_relation_signatures(root, True)
    return {
        "name": definition.name,
        "location": (definition.file, definition.line, definition.column),
        "is_lexical": is_lexical,
        "affix": definition.affix,
        "arity": arity,
        "relations": relations,
        "structure": unifier.store_acyclic(root),
    }


def drop_invalid_subrules(
    definition: Definition, letter_sets: Mapping[str, str], diagnostics: ErrorCollector
) -> Definition:
    """Return `definition` without the affix patterns that have an unbound letter variable."""
    if definition.affix is None:
        return definition
    side, pairs = definition.affix
    valid_pairs = []
    for match, replacement in pairs:
        try:
            compile_subrule(match, replacement, side == "prefix", letter_sets)
            valid_pairs.append((match, replacement))
        except KeyError as variable:
            message = (
                f"in the pattern ({match or '*'} {replacement}) of '{definition.name}', {variable} "
                "must be a letter set, and be on the left if it is on the right"
            )
            diagnostics.warn(definition.location, f"{message}; the pattern is ignored")
    return definition._replace(affix=(side, tuple(valid_pairs)))


def add_rule_filter(
    records: list[RuleRecord], sample_entries: Sequence[bytes], context: GrammarContext
) -> tuple[FeaturePath, ...]:
    """Set `first_slot`, `feeds` and `key` in `records`. Return the initial quick-check paths.

    `sample_entries` is a sample of the lexicon. A rule's key is the daughter that the fewest signs
    can fill. The paths are those at which unification failed most often.
    """
    unifier, reader = context.unifier, SignReader(context)
    slots: list[bytes] = []
    for record in records:
        record["first_slot"] = len(slots)
        for index in range(record["arity"]):
            slots.append(
                unifier.store_acyclic(reader.get_daughter(unifier.load(record["structure"]), index))
            )
    slot_matcher = _SlotMatcher(slots, context)
    for record in records:
        mother = unifier.store_acyclic(
            unifier.load(record["structure"]), context.settings.mother_restrictor
        )
        bits = sum(1 << slot for slot in slot_matcher.find_compatible_slots(mother))
        record["feeds"] = bits.to_bytes((len(slots) + 63) // 64 * 8, "little")
    for entry in sample_entries:
        slot_matcher.find_compatible_slots(entry)
    for record in records:
        filler_counts = slot_matcher.filler_counts[record["first_slot"] :][: record["arity"]]
        record["key"] = filler_counts.index(min(filler_counts))
    paths: tuple[FeaturePath, ...] = slot_matcher.quick_check.paths.paths
    return paths[:_INITIAL_PATH_COUNT]


class _SlotMatcher:
    """Unifies signs with every daughter slot, and learns a quick check from the failures."""

    def __init__(self, slots: list[bytes], context: GrammarContext) -> None:
        self._slots = slots
        self._unifier = context.unifier
        self._slot_vectors: list[bytes] = []
        self._vector_paths: PathSet | None = None
        self.quick_check = QuickCheck(context.unifier, ())
        self.filler_counts = [0] * len(slots)

    def find_compatible_slots(self, sign: bytes) -> list[int]:
        """Return the indices of the slots that unify with `sign`, and update `filler_counts`."""
        unifier, paths = self._unifier, self.quick_check.paths
        if paths is not self._vector_paths:
            self._slot_vectors, self._vector_paths = (
                [paths.read_structure_types(slot) for slot in self._slots],
                paths,
            )
        types = paths.read_structure_types(sign)
        slot_indices = []
        for index, slot_types in enumerate(self._slot_vectors):
            if paths.are_compatible(types, slot_types):
                if unifier.are_unifiable(self._slots[index], sign):
                    slot_indices.append(index)
                    self.filler_counts[index] += 1
                else:
                    self.quick_check.record_failure()
        if self.quick_check.failure_count > 4 * len(self._slots):
            self.quick_check.revise(2)
        return slot_indices
