# cython: boundscheck=False, infer_types=True
"""Applying templates (Neumann 1997, section 5): retrieval, lookup and terminal matching.

An instance of a whole template must pass the same validation as a chart result. The outcome depends
on the input's graph and properties and on the equivalence classes of the entries, not on the
entries themselves, so it is cached under a key of those (see `abstraction`).
"""

import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.chart.derivation import Derivation
from cython.cimports.ebl_nlg.chart.limits import ResourceLimiter
from cython.cimports.ebl_nlg.ebl.application.decision_tree import DecisionTree
from cython.cimports.ebl_nlg.ebl.application.macros import Macro
from cython.cimports.ebl_nlg.ebl.application.terminals import TerminalCandidate, TerminalLookup
from cython.cimports.ebl_nlg.generation.alignment import Aligner
from cython.cimports.ebl_nlg.generation.input_semantics import InputSemantics
from cython.cimports.ebl_nlg.semantics.mrs import Mrs, Predication
from cython.cimports.ebl_nlg.structures.cells import NOTHING

from ebl_nlg.chart.options import ScoringModel
from ebl_nlg.ebl.abstraction import TypeAbstraction
from ebl_nlg.ebl.application.expansion import ExpansionError
from ebl_nlg.ebl.application.phases import (
    CHART,
    EXPANSION,
    LOOKUP,
    RETRIEVAL,
    TERMINAL_MATCHING,
    PhaseTimer,
)
from ebl_nlg.ebl.application.store import TemplateStore
from ebl_nlg.generation.alignment import Alignment
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.task import Realisation

Candidates: TypeAlias = tuple[Any, ...]
Rules: TypeAlias = tuple[Any, ...]
PhraseFilter: TypeAlias = Callable[[Derivation, Alignment], bool]
Nodes: TypeAlias = list[Any]

_MAX_CACHE_SIZE = 100_000
_MAX_ALIGNMENTS = 64
_MAX_ALIGNMENT_STEPS = 100_000  # For one template: some tens of milliseconds.
_BYTES_PER_NODE = cython.declare(cython.int, 250)
_MAX_ASSIGNMENTS = 256
_MAX_PHRASE_ASSIGNMENTS = 4
_MAX_VARIANTS = 32


class TemplateMatcher:
    """Instantiates the templates of `store` for one input at a time."""

    if TYPE_CHECKING:
        macros: dict[int, Macro]
        conditions: dict[bytes, object]
        acceptance_cache: dict[object, bool]
        candidates_by_ep: list[dict[str, list[TerminalCandidate]]]
        ep_indices_by_symbol: dict[str, list[int]]

    def __init__(
        self,
        realiser: Realiser,
        store: TemplateStore,
        abstraction: TypeAbstraction,
        model: ScoringModel,
        timer: PhaseTimer,
    ) -> None:
        self.realiser, self.store, self.timer = realiser, store, timer
        self.terminal_lookup = TerminalLookup(realiser, abstraction, model.entry_cost)
        self.aligner = Aligner(_MAX_ALIGNMENT_STEPS)
        self.semantics: Any = None
        self.lookup, self.triggers = realiser.lexical.lookup, realiser.lexical.triggers
        self.validator, self.inflector = realiser.validator, realiser.lexical.inflector
        self.costs = model.costs
        self.lists = realiser.grammar.context.lists
        self.macros, self.conditions, self.acceptance_cache = {}, {}, {}
        self.rewrites_mrs = realiser.rewrites_mrs  # Such rules can distinguish any entries.

    def match_sentences(
        self, semantics: InputSemantics, limiter: ResourceLimiter, is_final: bool
    ) -> Iterator[Realisation]:
        """Yield the instances of whole templates, the most used template first.

        If `is_final`, no other search follows, so an abandoned alignment is noted in `limiter`.
        """
        self._set_input(semantics)
        macro: Macro
        for template_index in self._retrieve_templates(True):
            macro = self._get_macro(template_index)
            alignments = self._find_alignments(macro)
            if self.aligner.is_truncated:
                if is_final:
                    limiter.record_limit(
                        f"the template {macro.name} has too many partial matches to try"
                    )
                limiter.poll_clock()
            for alignment in alignments:
                for candidates in itertools.islice(
                    self._enumerate_assignments(macro, alignment), _MAX_ASSIGNMENTS
                ):
                    if limiter.check_limits():
                        return
                    derivation = self._instantiate_sentence(macro, alignment, candidates, limiter)
                    if derivation is not None:
                        limiter.charge_memory(_BYTES_PER_NODE * len(macro.steps))
                        yield Realisation(
                            self.realiser.surface.build_string(derivation.words), derivation
                        )
            if limiter.check_limits():
                return

    def match_phrases(
        self, semantics: InputSemantics, limiter: ResourceLimiter, is_plausible: PhraseFilter
    ) -> list[tuple[Derivation, Alignment]]:
        """Return the instances of phrasal templates that pass `is_plausible`, the wider first.

        Each has its structure, which does not include the input's constraints.
        """
        self.timer.record_phase(CHART)  # The time of the beam's lexical candidates.
        self._set_input(semantics)
        instances = []
        macro: Macro
        for template_index in self._retrieve_templates(False):
            macro = self._get_macro(template_index)
            for alignment in self._find_alignments(macro):
                assignments = self._enumerate_assignments(macro, alignment)
                for candidates in itertools.islice(assignments, _MAX_PHRASE_ASSIGNMENTS):
                    nodes = [candidate.node for candidate in candidates]
                    phrase = self._instantiate_phrase(macro, alignment, nodes, is_plausible)
                    if phrase is not None:
                        instances.append((phrase, alignment))
                        limiter.charge_memory(
                            len(phrase.structure) + _BYTES_PER_NODE * len(macro.steps)
                        )
            if limiter.poll_clock():
                break
        self.timer.record_phase(TERMINAL_MATCHING)
        return instances

    def _set_input(self, semantics: InputSemantics) -> object:
        """Index the EPs of `semantics` by their symbols, unless that has just been done."""
        if semantics is self.semantics:
            return None
        self.semantics, self.candidates_by_ep, self.ep_indices_by_symbol = None, [], {}
        predication: Predication
        for ep_index, predication in enumerate(semantics.mrs.predications):
            self.candidates_by_ep.append(self.terminal_lookup.find_candidates(semantics, ep_index))
            for symbol in (
                *self.lookup.get_predicate_keys(predication.predicate),
                *self.candidates_by_ep[ep_index],
            ):
                if symbol in self.ep_indices_by_symbol:
                    self.ep_indices_by_symbol[symbol].append(ep_index)
                else:
                    self.ep_indices_by_symbol[symbol] = [ep_index]
        self.semantics = semantics
        self.timer.record_phase(LOOKUP)
        return None

    def _retrieve_templates(self, is_whole: cython.bint) -> list[int]:
        tree: DecisionTree = self.store.trees["whole" if is_whole else "phrase"]
        template_indices = tree.retrieve(
            self.ep_indices_by_symbol, len(self.candidates_by_ep), is_whole
        )
        if is_whole:
            template_indices.sort()  # Templates are indexed by descending count.
        self.timer.record_phase(RETRIEVAL)
        return template_indices

    def _get_macro(self, template_index: Any) -> Macro:
        if template_index not in self.macros:
            self.timer.record_phase(TERMINAL_MATCHING)
            rules = self.realiser.grammar.rules
            self.macros[template_index] = Macro(
                self.store.get_record(template_index), rules, self.conditions
            )
            self.timer.record_phase(EXPANSION)
        return self.macros[template_index]

    def _find_alignments(self, macro: Macro) -> list[Alignment]:
        choices = [self.ep_indices_by_symbol[relation[0]] for relation in macro.relations]
        alignments = self.aligner.find_alignments(
            self.semantics, macro.relations, choices, _MAX_ALIGNMENTS
        )
        return [
            alignment
            for alignment in alignments
            if macro.accepts_properties(self.semantics, alignment)
        ]

    def _enumerate_assignments(self, macro: Macro, alignment: Alignment) -> Any:
        """Return an iterator over the assignments of a candidate to every terminal."""
        options = []
        for key, names in zip(macro.keys, macro.vacuous_entries):  # noqa: B905
            if key >= 0:
                options.append(self.candidates_by_ep[alignment[key]][macro.relations[key][0]])
            else:
                candidates = [self.terminal_lookup.get_vacuous_candidate(name) for name in names]
                options.append([candidate for candidate in candidates if candidate is not None])
        return itertools.product(*options)

    def _instantiate_sentence(
        self, macro: Macro, alignment: Alignment, candidates: Candidates, limiter: ResourceLimiter
    ) -> Derivation | None:
        nodes = [cython.cast(TerminalCandidate, candidate).node for candidate in candidates]
        variant: Macro
        for variant in self._list_variants(macro, nodes):
            cache_key = self._build_cache_key(variant, alignment, candidates)
            is_accepted = self.acceptance_cache.get(cache_key)
            if is_accepted is None:
                if len(self.acceptance_cache) > _MAX_CACHE_SIZE:
                    self.acceptance_cache.clear()
                is_accepted = self._validate_instance(variant, alignment, nodes)
                limiter.poll_clock()
                if not self.rewrites_mrs:
                    self.acceptance_cache[cache_key] = is_accepted
            derivation = (
                variant.build_derivation(nodes, self.inflector, self.costs) if is_accepted else None
            )
            if derivation is not None:
                derivation.template_name = macro.name
                return derivation
        return None

    def _instantiate_phrase(
        self, macro: Macro, alignment: Alignment, nodes: Nodes, is_plausible: PhraseFilter
    ) -> Derivation | None:
        variant: Macro
        for variant in self._list_variants(macro, nodes):
            derivation = variant.build_derivation(nodes, self.inflector, self.costs)
            if derivation is None or not is_plausible(derivation, alignment):
                continue
            for structure in self._build_mothers(variant, nodes):
                derivation.structure, derivation.is_built = structure, True
                derivation.template_name = macro.name
                return derivation
        return None

    def _list_variants(self, macro: Macro, nodes: Nodes) -> list[Macro]:
        """Return the variants of `macro` with suppletive rules for `nodes`, and then `macro`."""
        suppletions = macro.find_suppletions(nodes, self.inflector)
        if not suppletions:
            return [macro]
        by_step: dict[int, list[Any]] = {}
        for step, name in suppletions:
            by_step.setdefault(step, []).append((step, name))
        choices = itertools.product(*[[*options, None] for options in by_step.values()])
        variants = [
            self._get_variant(macro, choice) for choice in itertools.islice(choices, _MAX_VARIANTS)
        ]
        return [variant for variant in variants if variant is not None]

    def _get_variant(self, macro: Macro, suppletions: tuple[Any, ...]) -> Macro | None:
        if suppletions not in macro.variants:
            grammar, steps = self.realiser.grammar, list(macro.steps)
            macro.variants[suppletions] = None
            for step, name in filter(None, suppletions):
                if name in grammar.blocked_rules or grammar.rules_by_name[name].relations:
                    return None
                steps[step] = grammar.rules_by_name[name].label
            try:
                structure = self.store.expander.build_macro_rule(steps)
            except ExpansionError:
                return None
            macro.variants[suppletions] = macro.replace_steps(steps, structure, grammar.rules)
        return macro.variants[suppletions]

    def _build_cache_key(
        self, macro: Macro, alignment: Alignment, candidates: Candidates
    ) -> tuple[Any, ...]:
        """Return a key of all that the validation of this template instance depends on."""
        mrs: Mrs = self.semantics.mrs
        has_other_strings = False
        candidate: TerminalCandidate
        for candidate in candidates:
            if candidate.equivalence_class is None:
                self.terminal_lookup.assign_equivalence_class(candidate)
            has_other_strings |= candidate.has_other_strings
        parts: list[Any] = [macro]
        for candidate in candidates:
            parts.append(candidate.node.words if has_other_strings else None)
            parts.append(candidate.node.sign if has_other_strings else candidate.equivalence_class)
        # Variables and strings are numbered by first occurrence, which preserves their equalities.
        variable_ids: dict[str | None, int] = {None: 0}
        string_ids: dict[str | None, int] = {None: 0}
        for candidate in candidates:
            parts.append(len(candidate.strings))
            parts += [string_ids.setdefault(text, len(string_ids)) for text in candidate.strings]
        relation_index: cython.int
        for relation_index in range(len(alignment)):
            predication: Predication = mrs.predications[alignment[relation_index]]
            if has_other_strings or relation_index not in macro.keys:
                parts.append((predication.symbol, predication.constant))
            parts.append(predication.other_constants)
            parts.append(string_ids.setdefault(predication.predicate, len(string_ids)))
            parts.append(string_ids.setdefault(predication.constant, len(string_ids)))
            parts.append(variable_ids.setdefault(predication.label, len(variable_ids)))
            for role, variable in predication.arguments.items():
                parts.append(role)
                parts.append(variable_ids.setdefault(variable, len(variable_ids)))
        parts.append(variable_ids.setdefault(mrs.top, len(variable_ids)))
        parts.append(variable_ids.setdefault(mrs.index, len(variable_ids)))
        for links in (mrs.hcons, mrs.icons):
            numbered_links = [
                (
                    variable_ids.setdefault(left, len(variable_ids)),
                    relation,
                    variable_ids.setdefault(right, len(variable_ids)),
                )
                for left, relation, right in links
            ]
            numbered_links.sort()
            parts.append(tuple(numbered_links))
        for numbered_variable in variable_ids:
            parts.append(self.semantics.variable_constraints.get(numbered_variable))
        return tuple(parts)

    def _validate_instance(self, macro: Macro, alignment: Alignment, nodes: Nodes) -> cython.bint:
        for structure in self._build_mothers(macro, nodes):
            if self.validator.accepts(self.semantics, structure):
                return self._has_eligible_entries(macro, alignment, nodes)
        return False

    def _has_eligible_entries(self, macro: Macro, alignment: Alignment, nodes: Nodes) -> bool:
        """Return True if the chart's lexical lookup would also select the entries of `nodes`."""
        self.lookup.set_input(self.semantics)
        for key, node in zip(macro.keys, nodes):  # noqa: B905
            if not node.sign.is_generic:
                if not self.lookup.matches_input(node.sign):
                    return False
            elif key < 0 or self.lookup.is_matched(alignment[key]):
                return False
        return True

    def _build_mothers(self, macro: Macro, nodes: Nodes) -> list[bytes]:
        """Return the mother over `nodes` for each combination of vacuous entries' triggers."""
        options = []
        node: Derivation
        for key, node in zip(macro.keys, nodes):  # noqa: B905
            options.append(
                (node.structure,)
                if key >= 0
                else self.triggers.build_structures(self.semantics, node.sign)
            )
        mothers = []
        for terminals in itertools.islice(itertools.product(*options), _MAX_ASSIGNMENTS):
            mother = macro.fill_slots(list(terminals), self.lists)
            if mother != NOTHING:
                mothers.append(self.lists.unifier.store(mother))
        return [structure for structure in mothers if structure is not None]
