"""Roots, block lists and missing trigger rules that exclude a grammatical derivation."""

import copy
from collections.abc import Iterator
from functools import cached_property

from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.generation.failure_reasons import format_list
from ebl_nlg.generation.forest import PackedForest
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.task import GenerationTask
from ebl_nlg.generation.validation import RealisationValidator
from ebl_nlg.grammar.core import TRIGGERS
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.tools.explain.findings import Finding
from ebl_nlg.tools.explain.unification_failures import (
    build_failure_site,
    describe_sign,
    describe_unification_failure,
)
from ebl_nlg.tools.explain.variants import Sample, VariantRunner, list_all_roots, unpack_samples

_MAX_ENTRIES_PER_ATTEMPT = 40


def find_trigger_rules(entry_name: str, grammar: Grammar) -> list[str]:
    """Return the names of the trigger rules that add the entry `entry_name`."""
    return [
        rule["name"] for rule in grammar.image.load_value(TRIGGERS) if rule["trigger"] == entry_name
    ]


class GenerationBlockers:
    """Detects a blocker by generating with that restriction disabled."""

    def __init__(self, realiser: Realiser) -> None:
        self._realiser = realiser
        self._grammar = realiser.grammar
        self.roots = list_all_roots(self._grammar)
        self.any_root_validator = RealisationValidator(
            self._grammar, [root.structure for root in self.roots]
        )
        self.has_few_vacuous_entries = (
            len(self._grammar.lexicon.vacuous_entry_ids) <= _MAX_ENTRIES_PER_ATTEMPT
        )

    @cached_property
    def _unblocked_realiser(self) -> Realiser:
        grammar = copy.copy(self._grammar)
        grammar.blocked_entries = grammar.blocked_rules = frozenset()
        return Realiser(grammar, [root.name for root in self._realiser.roots])

    def try_other_roots(self, task: GenerationTask, forest: PackedForest) -> Sample | None:
        """Return the first realisation in `forest` that any root of the grammar accepts."""
        return next(unpack_samples(task, forest, self.any_root_validator), None)

    def try_without_block_lists(self, mrs: Mrs, variant_runner: VariantRunner) -> Sample | None:
        """Return a realisation of `mrs` with the block lists disabled, if there are any."""
        if not (self._grammar.blocked_entries or self._grammar.blocked_rules):
            return None
        return variant_runner.generate_first(
            mrs, self.any_root_validator, realiser=self._unblocked_realiser
        )

    def try_untriggered_entries(self, mrs: Mrs, variant_runner: VariantRunner) -> Sample | None:
        """Return a realisation of `mrs` that may use untriggered, semantically vacuous entries.

        Such entries multiply each other's edges, so they are added in batches of at most
        `_MAX_ENTRIES_PER_ATTEMPT`.
        """
        lexicon = self._grammar.lexicon
        triggered = self._realiser.find_triggered_entries(mrs)
        entries = [
            lexicon.get_entry(entry_id)
            for entry_id in lexicon.vacuous_entry_ids
            if lexicon.names[entry_id] not in triggered | self._grammar.blocked_entries
        ]
        batch_count = -(-len(entries) // _MAX_ENTRIES_PER_ATTEMPT)
        samples = (
            variant_runner.generate_first(
                mrs, self.any_root_validator, entries[batch_index::batch_count]
            )
            for batch_index in range(batch_count)
        )
        return next(filter(None, samples), None)

    def find_blockers(self, derivation: Derivation, text: str, mrs: Mrs) -> list[Finding]:
        """Return the reasons why generation from `mrs` excludes `derivation`, which realises it."""
        root_findings = [*self._find_root_blocker(derivation, text)]
        findings = [
            *self._find_sign_blockers(derivation, text, self._realiser.find_triggered_entries(mrs)),
            *root_findings,
        ]
        return [finding.as_confirmed() for finding in dict.fromkeys(findings)]

    def _find_sign_blockers(
        self, derivation: Derivation, text: str, triggered: set[str]
    ) -> Iterator[Finding]:
        grammar = self._grammar
        for sign in (node.sign for node in derivation.nodes()):
            is_entry = isinstance(sign, Entry)
            prefix = f'"{text}" needs {describe_sign(sign)}'
            if sign.name in (grammar.blocked_entries if is_entry else grammar.blocked_rules):
                message = f"{prefix}, which the config's generation-ignore lists block"
                yield Finding("lookup", message, (sign.name,))
            elif isinstance(sign, Entry) and not sign.relations and sign.name not in triggered:
                rules = find_trigger_rules(sign.name, grammar)
                cause = f"none of its trigger rules matches ({format_list(rules, 2)})"
                message = f"{prefix}, which has no EPs, and {cause if rules else 'no trigger rule'}"
                yield Finding("triggers", message, (sign.name,))

    def _find_root_blocker(self, derivation: Derivation, text: str) -> Iterator[Finding]:
        grammar = self._grammar
        default_root = self._realiser.roots[0]
        structure = derivation.structure or b""
        if self._realiser.find_compatible_root(structure):
            return
        compatible_names = [
            root.name
            for root in self.roots
            if not describe_unification_failure(root.structure, structure, grammar)
        ]
        names = list(dict.fromkeys(compatible_names))
        failure = describe_unification_failure(default_root.structure, structure, grammar)
        site = build_failure_site(default_root, (derivation,), grammar)
        relation = f"is a {' or '.join(names[:3])}, but not" if names else "is not"
        message = f'"{text}" {relation} a {describe_sign(default_root)}: {failure}'
        if names:
            roots = dict.fromkeys([*(root.name for root in self._realiser.roots), names[0]])
            message += f". Try --roots {','.join(roots)}"
        yield Finding("roots", message, tuple(names or [default_root.name]), site=site)
