"""EPs that no entry or rule realises, because of a predicate, constant, role or property."""

from collections.abc import Iterator

from ebl_nlg.generation.candidates import LexicalCandidates
from ebl_nlg.generation.failure_reasons import (
    describe_unmatched,
    find_similar_predicates,
    format_list,
)
from ebl_nlg.grammar.signs import Entry, RelationSignatures, Rule, Sign
from ebl_nlg.semantics.mrs import Predication, get_variable_sort
from ebl_nlg.semantics.patterns import LABEL
from ebl_nlg.text.suggestions import find_similar_names
from ebl_nlg.tools.explain import edits
from ebl_nlg.tools.explain.edits import Edit, format_predication
from ebl_nlg.tools.explain.findings import Finding
from ebl_nlg.tools.explain.graph import MrsGraph
from ebl_nlg.tools.explain.unification_failures import describe_sign
from ebl_nlg.tools.explain.variants import VariantRunner, find_unlexicalised_eps

_MAX_EDITS = 6


class LexicalGaps:
    """Findings about the lexical coverage of one input.

    `definite_findings` has one finding for each EP that no sign realises. The two lists of
    hypotheses are unconfirmed.
    """

    def __init__(self, candidates: LexicalCandidates, variant_runner: VariantRunner) -> None:
        self._variant_runner = variant_runner
        self._grammar = variant_runner.grammar
        self._mrs = candidates.semantics.mrs
        self._graph = MrsGraph(self._mrs)
        eps = self._mrs.predications
        self._roles_by_ep = {ep: self._collect_sign_roles(ep, candidates) for ep in eps}
        uncovered = [eps[index] for index in find_unlexicalised_eps(candidates)]
        # An entry with several EPs leaves all of them uncovered, so sort unknown predicates first.
        uncovered.sort(key=lambda ep: ep.predicate in self._grammar.lexicon.predicates)
        unmatched = [ep for ep in uncovered if ep in candidates.unmatched_eps]
        self.definite_findings = [self._diagnose_unmatched(ep) for ep in unmatched] or sorted(
            map(self._diagnose_unification_failure, uncovered),
            key=lambda finding: not finding.edits,
        )
        self.unknown_role_hypotheses = [
            finding for ep in eps for finding in self._find_unknown_roles(ep)
        ]
        self.missing_role_hypotheses = [
            finding for ep in eps for finding in self._find_missing_roles(ep)
        ]

    def _collect_sign_roles(
        self, ep: Predication, candidates: LexicalCandidates
    ) -> dict[Sign, list[str]]:
        """Map each sign that has the predicate of `ep` to its roles for that predicate."""
        lexical = self._variant_runner.realiser.lexical
        keys = lexical.lookup.get_predicate_keys(ep.predicate)
        signs: list[Entry | Rule] = [*candidates.entries, *candidates.rules]
        signatures: list[tuple[Sign, RelationSignatures]] = [
            (sign, sign.relations) for sign in signs
        ]
        signatures += [
            (node.sign, relations)
            for node, relations in lexical.generics.instantiate(ep, candidates.semantics)
        ]
        return {
            sign: [role for role, _ in roles if role != LABEL]
            for sign, relations in signatures
            for predicate, _, roles in relations
            if predicate in keys
        }

    def _diagnose_unmatched(self, ep: Predication) -> Finding:
        """Return the finding for an `ep` that lexical lookup matches with no sign."""
        grammar, mrs = self._grammar, self._mrs
        lexicon, culprits = grammar.lexicon, (ep.predicate,)
        entry_id_groups = [
            lexicon.ids_by_predicate.get(key, ())
            for key in (ep.predicate, (ep.predicate, ep.constant or ""))
        ]
        signs: list[Entry | Rule] = [
            lexicon.get_entry(entry_id) for entry_ids in entry_id_groups for entry_id in entry_ids
        ]
        signs += [
            rule
            for rule in grammar.rules
            if any(relation[0] == ep.predicate for relation in rule.relations)
        ]
        input_predicates = {other.predicate for other in mrs.predications}
        if signs:
            sign = min(
                signs,
                key=lambda sign: len(
                    {relation[0] for relation in sign.relations} - input_predicates
                ),
            )
            missing = sorted({relation[0] for relation in sign.relations} - input_predicates)
            cause = f"it needs {format_list(missing)} too" if missing else "its constants differ"
            if not missing and sign.name in grammar.blocked_entries | grammar.blocked_rules:
                cause = "the config's generation-ignore lists block it"
            message = f"{format_predication(ep)} comes from {describe_sign(sign)}, but {cause}"
            return Finding("lookup", message, (*culprits, sign.name, *missing))
        if ep.predicate not in lexicon.predicates:
            similar = find_similar_predicates(ep.predicate, grammar)[:_MAX_EDITS]
            candidate_edits = [edits.set_predicate(mrs, ep, other) for other in similar]
            return Finding("lookup", describe_unmatched(ep, grammar), culprits, candidate_edits)
        constants = [
            key[1]
            for key in lexicon.ids_by_predicate
            if isinstance(key, tuple) and key[0] == ep.predicate
        ]
        if not constants:
            message = (
                f"{format_predication(ep)} comes only from entries with other predicates, "
                "which are absent"
            )
            return Finding("lookup", message, culprits)
        nearest = find_similar_names(ep.constant or "", constants) or constants[:1]
        message = (
            f"no entry realises {format_predication(ep)}{'' if ep.constant else ' without a CARG'}"
        )
        candidate_edits = [edits.set_constant(mrs, ep, constant) for constant in nearest]
        return Finding(
            "lookup",
            f"{message}. Nearest: {', '.join(nearest)}",
            (*culprits, "CARG"),
            candidate_edits,
        )

    def _diagnose_unification_failure(self, ep: Predication) -> Finding:
        """Return a finding with the smallest edit that makes `ep` unify with a sign."""
        mrs, signs = self._mrs, self._roles_by_ep[ep]
        source = (
            f"{format_predication(ep)}, as in {describe_sign(next(iter(signs)))},"
            if signs
            else format_predication(ep)
        )
        for finding in self._find_unknown_roles(ep):
            return finding
        if ep.constant is not None and self._is_covered_after(
            ep, removal := edits.set_constant(mrs, ep, None)
        ):
            return Finding("lookup", f"{source} takes no CARG", (ep.predicate, "CARG"), [removal])
        for role, variable in ep.arguments.items():
            for name, value in mrs.variables[variable]:
                if self._is_covered_after(
                    ep, removal := edits.set_property(mrs, variable, name, None)
                ):
                    values = self._grammar.context.variables.get_legal_values(name)
                    candidate_edits = [
                        edits.set_property(mrs, variable, name, other) for other in values
                    ]
                    candidate_edits = [
                        edit for edit in candidate_edits if self._is_covered_after(ep, edit)
                    ][:2]
                    message = f"{source} cannot have {name}: {value} on its {role}, {variable}"
                    return Finding(
                        "lookup",
                        message,
                        (ep.predicate, variable, name),
                        [*candidate_edits, removal],
                    )
        for role, variable in ep.arguments.items():
            swaps = [
                edits.swap_roles(mrs, ep, role, other) for other in ep.arguments if other != role
            ]
            swaps = [edit for edit in swaps if self._is_covered_after(ep, edit)]
            if swaps or self._is_covered_after(ep, edits.set_role(mrs, ep, role, None)):
                candidate_edits = [
                    edits.set_sort(mrs, variable, sort) for sort in "xehi" if sort != variable[0]
                ]
                candidate_edits += [
                    edits.set_role(mrs, ep, role, candidate)
                    for candidate in self._graph.find_argument_candidates(ep, "u")
                ]
                candidate_edits = (
                    swaps
                    + [edit for edit in candidate_edits if self._is_covered_after(ep, edit)][
                        :_MAX_EDITS
                    ]
                )
                message = (
                    f"{source} cannot have {self._graph.describe_variable(variable)} as its {role}"
                )
                return Finding("lookup", message, (ep.predicate, role, variable), candidate_edits)
        message = f"{source} does not unify with this EP, or with the EPs that it also requires"
        return Finding("lookup", message, (ep.predicate,))

    def _is_covered_after(self, ep: Predication, edit: Edit) -> bool:
        """Return True if an entry or rule unifies with `ep` once `edit` is applied."""
        task = self._variant_runner.start_task(edit.mrs)
        ep_index = self._mrs.predications.index(ep)
        return task is not None and ep_index not in find_unlexicalised_eps(task.candidates)

    def _find_unknown_roles(self, ep: Predication) -> Iterator[Finding]:
        mrs, signs = self._mrs, self._roles_by_ep[ep]
        known_roles = sorted({role for roles in signs.values() for role in roles})
        unused_roles = [role for role in known_roles if role not in ep.arguments]
        for role in ep.arguments if signs else ():
            if role not in known_roles:
                candidate_edits = [edits.swap_roles(mrs, ep, role, other) for other in unused_roles]
                message = (
                    f"{format_predication(ep)} has no role {role}; "
                    f"in {describe_sign(next(iter(signs)))} it has "
                    f"{', '.join(known_roles) or 'none'}"
                )
                candidate_edits.append(edits.set_role(mrs, ep, role, None))
                yield Finding("lookup", message, (ep.predicate, role), candidate_edits)

    def _find_missing_roles(self, ep: Predication) -> Iterator[Finding]:
        mrs = self._mrs
        role_lists = list(self._roles_by_ep[ep].values())
        for role in role_lists[0] if role_lists else ():
            if role not in ep.arguments and all(role in roles for roles in role_lists):
                candidates = self._graph.find_argument_candidates(ep, "u")
                candidates = [name for name in candidates if get_variable_sort(name) == "x"][:3]
                candidate_edits = [
                    edits.set_role(mrs, ep, role, variable) for variable in candidates
                ]
                yield Finding(
                    "lookup",
                    f"{format_predication(ep)} lacks its {role}",
                    (ep.predicate, role),
                    candidate_edits,
                )
