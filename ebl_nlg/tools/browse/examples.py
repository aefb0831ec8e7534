"""Generation of an example sentence for an entry, using the grammar's most common entry types."""

import itertools
from collections.abc import Callable
from functools import cached_property

from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.restriction import SignFilter
from ebl_nlg.grammar.conventions import get_preference_setting
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics import simplemrs
from ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort
from ebl_nlg.tools.browse.frames import SUBJECT, DefaultEntries, build_frames
from ebl_nlg.tools.browse.lexicon_index import LexiconIndex
from ebl_nlg.tools.explain.edits import INTRINSIC, replace_parts
from ebl_nlg.tools.explain.graph import MrsGraph
from ebl_nlg.tools.explain.properties import get_defaulted_properties
from ebl_nlg.tools.explain.variants import Sample, VariantRunner
from ebl_nlg.tools.explain.well_formedness import list_quantifiers

_MAX_LEXICAL_TYPES = 80
_MAX_CANDIDATES = 5  # For each of the default noun and the default verb.
_MAX_QUANTIFIERS = 12
_MIN_ATTEMPTS = 10  # The search for default entries divides its timeout by this.


def interleave_quantifiers(quantifiers: list[str]) -> list[str]:
    """Return `quantifiers` with those of entries and those of rules alternating.

    In a grammar whose nouns are mostly bare, each lexical quantifier fails slowly.
    """
    lexical = [name for name in quantifiers if name.startswith("_")]
    from_rules = [name for name in quantifiers if name not in lexical]
    return [name for pair in itertools.zip_longest(lexical, from_rules) for name in pair if name]


class ExampleGenerator:
    """Builds example sentences. `timeout` is the time limit in seconds for each."""

    def __init__(
        self, realiser: Realiser, get_lexicon_index: Callable[[], LexiconIndex], timeout: float
    ) -> None:
        self._get_lexicon_index = get_lexicon_index
        self._realiser = realiser
        self._grammar = realiser.grammar
        self._timeout = timeout
        self._quantifiers = list_quantifiers(self._grammar)[:_MAX_QUANTIFIERS]
        self._sign_filter: SignFilter | None = None  # Set by `_default_entries`.

    def extract_entry_mrs(self, entry: Entry) -> Mrs:
        return self._realiser.validator.extract_mrs(entry.structure)

    def generate_example(self, entry: Entry) -> Sample | None:
        """Return a sample whose `text` uses `entry` and was generated from its `mrs`, or None."""
        if (
            not entry.relations
            or entry.name in self._grammar.blocked_entries
            or not self._default_entries
        ):
            return None
        variant_runner = VariantRunner(self._realiser, self._timeout)
        variant_runner.sign_filter = self._sign_filter
        entry_mrs = self.extract_entry_mrs(entry)
        has_nouns = any(get_variable_sort(name) == "x" for name in MrsGraph(entry_mrs).eps_by_arg0)
        quantifiers = [None, *self._quantifiers] if has_nouns else [None]
        if any(ep.constant for ep in entry_mrs.predications):  # A name takes no article.
            quantifiers.sort(key=lambda name: name is None)
        frames = (*build_frames(entry_mrs, self._default_entries, name) for name in quantifiers)
        tried_frames = set()  # An entry with its own quantifier has the same frames for each name.
        for mrs in frames:
            if (key := simplemrs.encode(mrs)) in tried_frames:
                continue
            tried_frames.add(key)
            sample = variant_runner.generate_first(mrs, required_entry=entry)
            if sample and (
                verified := variant_runner.generate_first(sample.mrs, required_entry=entry)
            ):
                return verified._replace(mrs=sample.mrs)
        return None

    @cached_property
    def _default_entries(self) -> DefaultEntries | None:
        """The first combination of a common noun, verb and quantifier that generates."""
        nouns = []
        verbs = []
        for ep in self._list_common_predications():
            sorts = {role: get_variable_sort(name) for role, name in ep.arguments.items()}
            if sorts == {INTRINSIC: "x"}:
                nouns.append(ep)
            elif sorts.keys() == {INTRINSIC, SUBJECT} and sorts[INTRINSIC] == "e":
                verbs.append(ep.predicate)
        nouns.sort(key=lambda ep: ep.constant is not None)
        verbs.sort(key=lambda predicate: "_v" not in predicate)
        quantifiers = [*interleave_quantifiers(self._quantifiers), None]
        defaults = get_defaulted_properties("e", self._grammar)
        property_sets = [(), *(((name, value),) for name in defaults for value in defaults[name])]
        variant_runner = VariantRunner(self._realiser, self._timeout)
        variant_runner.variant_timeout = self._timeout / _MIN_ATTEMPTS
        candidates = map(
            DefaultEntries._make,
            itertools.product(
                nouns[:_MAX_CANDIDATES], verbs[:_MAX_CANDIDATES], quantifiers, property_sets
            ),
        )
        for candidate in candidates:
            mrs = candidate.build_sentence_mrs()
            sample = variant_runner.generate_first(mrs)
            if variant_runner.was_intractable and self._sign_filter is None:
                variant_runner.sign_filter = self._sign_filter = self._build_particle_filter(mrs)
                sample = variant_runner.generate_first(mrs)
            if sample:
                return candidate
        return None

    def _build_particle_filter(self, mrs: Mrs) -> SignFilter:
        """Exclude the vacuous entries that `mrs` triggers only because its force is unspecified.

        Where question particles can stack, they make the chart of even this sentence intractable.
        """
        name, value = get_preference_setting("statement-force")
        particles: set[str] = set()
        if mrs.index and value in self._grammar.context.variables.get_legal_values(name):
            find_entries = self._realiser.find_triggered_entries
            properties = tuple(sorted({**dict(mrs.variables[mrs.index]), name: value}.items()))
            statement = replace_parts(mrs, variables=mrs.variables | {mrs.index: properties})
            particles = find_entries(mrs) - find_entries(statement)
        return SignFilter(self._grammar, particles, None)

    def _list_common_predications(self) -> list[Predication]:
        """Return the EP of one entry from each of the largest lexical types, if it has just one."""
        lexicon, blocked = self._grammar.lexicon, self._grammar.blocked_entries
        groups = [
            [
                entry_id
                for entry_id in group
                if entry_id not in lexicon.generics and lexicon.names[entry_id] not in blocked
            ]
            for group in self._get_lexicon_index().entry_ids_by_parents.values()
        ]
        largest_groups = sorted(filter(None, groups), key=len, reverse=True)[:_MAX_LEXICAL_TYPES]
        entry_mrss = [
            self.extract_entry_mrs(lexicon.get_entry(group[len(group) // 2]))
            for group in largest_groups
        ]
        return [mrs.predications[0] for mrs in entry_mrss if len(mrs.predications) == 1]
