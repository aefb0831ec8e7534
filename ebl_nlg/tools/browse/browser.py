"""`Browser`: looks up signs and types by word form, predicate or name."""

import itertools
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import attrs

from ebl_nlg.api.arguments import validate_limits
from ebl_nlg.errors import EblError, Location
from ebl_nlg.generation.failure_reasons import find_similar_predicates
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.parsing.morphological_analysis import MorphologicalAnalyser
from ebl_nlg.semantics import simplemrs
from ebl_nlg.semantics.mrs import get_variable_sort, normalise_predicate
from ebl_nlg.semantics.variables import UnrealisableError
from ebl_nlg.semantics.vpm import EXTERNAL
from ebl_nlg.text.indentation import indent_mrs
from ebl_nlg.text.letters import fold_case
from ebl_nlg.text.suggestions import find_similar_names, format_suggestions
from ebl_nlg.tools.browse.avm import Avm, build_avm
from ebl_nlg.tools.browse.examples import ExampleGenerator
from ebl_nlg.tools.browse.lexicon_index import LexiconIndex
from ebl_nlg.tools.browse.types import TypeDescription, TypeIndex, get_type_constraint, resolve_type
from ebl_nlg.tools.explain.blockers import find_trigger_rules
from ebl_nlg.tools.explain.edits import INTRINSIC, format_predication
from ebl_nlg.tools.explain.unification_failures import describe_unification_failure

DEFAULT_TIMEOUT = 5.0


@attrs.frozen
class SignDescription:
    """A lexical entry, or a rule that adds EPs.

    `predications` lists each EP with the sort of each role. `properties` maps each property to the
    values that the entry allows on its ARG0. `text` is a string generated from the example `mrs`.
    """

    name: str
    type: str
    location: Location
    spelling: str
    predications: tuple[str, ...]
    properties: dict[str, list[str]] = attrs.Factory(dict)
    notes: tuple[str, ...] = ()
    mrs: str | None = None
    text: str | None = None

    def __str__(self) -> str:
        return self.format_text()

    def format_text(self, indent: bool = False) -> str:
        """Return the description as text. With `indent`, each EP of `mrs` has its own line."""
        spelling = f' "{self.spelling}"' if self.spelling else ""
        lines = [f"{self.name}{spelling}: {self.type}, at {self.location}", *self.predications]
        lines += [f"{name}: {' '.join(values)}" for name, values in self.properties.items()]
        lines += self.notes
        if self.mrs and indent:
            lines += [f'"{self.text}" comes from', *indent_mrs(self.mrs).split("\n")]
        elif self.mrs:
            lines.append(f'"{self.text}" comes from {self.mrs}')
        return "\n  ".join(lines)

    def as_record(self) -> dict[str, Any]:
        return attrs.asdict(self) | {"location": str(self.location)}


@attrs.frozen
class NamedStructure:
    """The AVM of an entry, a rule or another instance, or of a type if `location` is None."""

    name: str
    location: Location | None
    avm: Avm

    def __str__(self) -> str:
        return f"; {self.location or 'a type'}\n{self.name} := {self.avm}."


class Browser:
    """Queries one grammar. `timeout` is the time limit in seconds for each example."""

    def __init__(self, grammar: Grammar, timeout: float = DEFAULT_TIMEOUT) -> None:
        validate_limits(timeout=timeout)
        self._grammar = grammar
        self._lexicon = grammar.lexicon
        self._timeout = timeout
        self._analyser = MorphologicalAnalyser(grammar)

    @cached_property
    def _lexicon_index(self) -> LexiconIndex:
        return LexiconIndex(self._lexicon)

    @cached_property
    def _type_index(self) -> TypeIndex:
        return TypeIndex(self._grammar)

    @cached_property
    def _example_generator(self) -> ExampleGenerator:
        return ExampleGenerator(Realiser(self._grammar), lambda: self._lexicon_index, self._timeout)

    def lookup(self, query: str, examples: bool = True) -> Iterator[SignDescription]:
        """Yield the entries whose word form, predicate or name is `query`, then matching rules.

        If `examples` is True, generate an example sentence for each entry.
        """
        with self._grammar.lock:
            entries = self._find_entries(query.strip())
        for entry in entries:
            with self._grammar.lock:
                description = self._describe_entry(entry, examples)
            yield description
        for rule in self._grammar.rules:
            if any(relation[0] == normalise_predicate(query) for relation in rule.relations):
                eps = [
                    f"{predicate} {' '.join(role for role, _ in roles[1:])}"
                    for predicate, _, roles in rule.relations
                ]
                yield SignDescription(rule.name, "a rule", rule.location, "", tuple(eps))

    def similar(self, query: str) -> list[str]:
        """Return predicates or words whose spelling is close to `query`."""
        words = [
            word for word in self._lexicon.ids_by_first_word if word[:1] == fold_case(query)[:1]
        ]
        predicates = find_similar_predicates(normalise_predicate(query), self._grammar)[:3]
        return predicates if "_" in query else find_similar_names(fold_case(query), words)

    def structure(self, name: str, path: str = "") -> str:
        """Return the TDL of `find_structures(name, path)`."""
        return "\n\n".join(map(str, self.find_structures(name, path)))

    def find_structures(
        self, name: str, path: str = "", full: bool = False
    ) -> list[NamedStructure]:
        """Return each entry, rule, instance or type called `name`, from the dotted `path` down.

        Features that have their most general value are omitted unless `full`. Raise `EblError` if
        nothing is called `name`, or if a structure lacks `path`.
        """
        grammar, name = self._grammar, name.strip().lower()
        type_ids = grammar.context.signature.type_ids
        groups: list[Mapping[str, Any]] = [grammar.rules_by_name, *grammar.instances.values()]
        with grammar.lock:
            signs = [self._lexicon.find_entry(name), *(group.get(name) for group in groups)]
        matches = [(sign.location, sign.structure) for sign in signs if sign]
        if name in type_ids:
            matches.append((None, get_type_constraint(type_ids[name], grammar)))
        if not matches:
            names = itertools.chain(type_ids, self._lexicon.names, *groups)
            suggestions = format_suggestions(
                name, [other for other in names if other[:1] == name[:1]]
            )
            raise EblError(f"the grammar has no type, rule or entry '{name}'{suggestions}")
        return [
            NamedStructure(name, location, build_avm(structure, grammar, path, full))
            for location, structure in matches
        ]

    def has_type(self, name: str) -> bool:
        return name.strip().lower() in self._grammar.context.signature.type_ids

    def describe_type(self, name: str, path: str = "") -> TypeDescription:
        """Return the type `name`, with the part of its full AVM at the dotted `path`.

        Raise `EblError` if there is no such type or path.
        """
        return self._type_index.describe_type(resolve_type(name, self._grammar), path)

    def compute_glb(self, first: str, second: str) -> str | None:
        """Return the name of the greatest lower bound of two types, or None if they have none."""
        signature = self._grammar.context.signature
        glb = signature.compute_glb(
            *(resolve_type(name, self._grammar) for name in (first, second))
        )
        return None if glb < 0 else str(signature.type_names[glb])

    def _find_entries(self, query: str) -> list[Entry]:
        lexicon = self._lexicon
        words = fold_case(query).split()
        stems = self._analyser.analyse(words[0]).derived_forms if words else ()
        entry_ids = [
            entry_id for stem in stems for entry_id in lexicon.ids_by_first_word.get(stem, ())
        ]
        later_words = tuple(words[1:])
        entries = [
            lexicon.get_entry(entry_id)
            for entry_id in entry_ids
            if lexicon.remaining_words.get(entry_id, ()) == later_words
        ]
        entries += filter(None, [lexicon.find_entry(query.lower())])
        if (predicate := normalise_predicate(query)) in lexicon.predicates:
            entries += self._lexicon_index.find_entries(predicate)
        return list(dict.fromkeys(entries))

    def _describe_entry(self, entry: Entry, with_example: bool) -> SignDescription:
        mrs = self._example_generator.extract_entry_mrs(entry)
        eps = tuple(
            " ".join(
                [
                    format_predication(ep),
                    *(
                        f"{role}: {get_variable_sort(variable)}"
                        for role, variable in ep.arguments.items()
                    ),
                ]
            )
            for ep in mrs.predications
        )
        properties = self._find_legal_properties(entry)
        notes = list(self._build_notes(entry))
        sample = (
            self._example_generator.generate_example(entry) if with_example and not notes else None
        )
        if with_example and not notes and sample is None:
            notes.append(f"no example was generated within {self._timeout:g} s")
        example = (simplemrs.encode(sample.mrs), sample.text) if sample else (None, None)
        spelling = " ".join(entry.words)
        return SignDescription(
            entry.name, entry.type, entry.location, spelling, eps, properties, (*notes,), *example
        )

    def _build_notes(self, entry: Entry) -> Iterator[str]:
        if entry.name in self._grammar.blocked_entries:
            yield "the config's generation-ignore lists block it"
        elif not entry.relations:
            rules = find_trigger_rules(entry.name, self._grammar)
            yield f"it has no EPs; its trigger rules: {', '.join(rules) or 'none'}"

    def _find_legal_properties(self, entry: Entry) -> dict[str, list[str]]:
        """Map each property of the ARG0 of `entry` to the values that unify with it."""
        context = self._grammar.context
        mrs = self._example_generator.extract_entry_mrs(entry)
        unifier, variables = context.unifier, context.variables
        arg0_variables = [
            ep.arguments[INTRINSIC] for ep in mrs.predications if INTRINSIC in ep.arguments
        ]
        if not arg0_variables:
            return {}
        variable = mrs.index if mrs.index in arg0_variables else arg0_variables[0]
        sort = get_variable_sort(variable)
        structure = unifier.store(context.extractor.positions[variable]) or b""

        def is_legal(name: str, value: str) -> bool:
            try:
                constraint = variables.get_constraint(sort, ((name, value),))
            except EblError, UnrealisableError:
                return False
            is_mapped = variables.mapping.map_properties(sort, {name: value}, EXTERNAL)
            return bool(is_mapped) and not describe_unification_failure(
                constraint.structure, structure, self._grammar
            )

        names = variables.mapping.get_property_names(EXTERNAL)
        legal_values = {
            name: [value for value in variables.get_legal_values(name) if is_legal(name, value)]
            for name in names
        }
        return {name: values for name, values in legal_values.items() if values}
