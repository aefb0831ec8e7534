"""A graph view of an MRS: the EPs that introduce each variable, and the targets of handles."""

from collections import Counter

from ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort
from ebl_nlg.tools.explain.edits import INTRINSIC, RESTRICTION, format_predication


class MrsGraph:
    """Indexes over the EPs and variables of `mrs`.

    `eps_by_arg0` excludes quantifiers. `arguments` lists (EP, role, variable) for every role except
    ARG0, and `use_counts` counts the variables in it. `unreachable_labels` lists the labels of
    non-quantifiers that are not the top, an argument or the target of a qeq.
    """

    def __init__(self, mrs: Mrs) -> None:
        self.mrs = mrs
        self.quantifiers = [ep for ep in mrs.predications if RESTRICTION in ep.arguments]
        self.non_quantifiers = [ep for ep in mrs.predications if RESTRICTION not in ep.arguments]
        self.bound_variables = {ep.arguments.get(INTRINSIC) for ep in self.quantifiers}
        self.eps_by_label: dict[str, list[Predication]] = {}
        self.eps_by_arg0: dict[str, list[Predication]] = {}
        for ep in mrs.predications:
            self.eps_by_label.setdefault(ep.label, []).append(ep)
        for ep in self.non_quantifiers:
            if INTRINSIC in ep.arguments:
                self.eps_by_arg0.setdefault(ep.arguments[INTRINSIC], []).append(ep)
        self.arguments = [
            (ep, role, name)
            for ep in mrs.predications
            for role, name in ep.arguments.items()
            if role != INTRINSIC
        ]
        self.use_counts = Counter(name for _, _, name in self.arguments)
        self.qeq_targets = {high: low for high, _, low in mrs.hcons}
        reachable = {mrs.top, *self.use_counts, *self.qeq_targets.values()}
        self.unreachable_labels = list(
            dict.fromkeys(ep.label for ep in self.non_quantifiers if ep.label not in reachable)
        )

    def find_disconnected_parts(self) -> list[list[Predication]]:
        """Return each group of EPs that no variable, HCONS or ICONS links with the main group.

        The main group is the largest of those with the top or the index, if any has one.
        """
        mrs = self.mrs
        variable_sets = [{ep.label, *ep.arguments.values()} for ep in mrs.predications]
        variable_sets += [{left, right} for left, _, right in (*mrs.hcons, *mrs.icons)]
        components: list[set[str]] = []
        for variables in variable_sets:
            linked = variables.union(*(other for other in components if other & variables))
            components = [*(other for other in components if not other & variables), linked]
        parts = [
            (eps, not component.isdisjoint((mrs.top, mrs.index)))
            for component in components
            if (eps := [ep for ep in mrs.predications if ep.label in component])
        ]
        parts.sort(key=lambda part: (part[1], len(part[0])), reverse=True)
        return [eps for eps, _ in parts[1:]]

    def describe_variable(self, variable: str) -> str:
        """Return `variable` followed by the predicate that introduces or uses it."""
        eps = self.eps_by_arg0.get(variable) or self.eps_by_label.get(variable)
        if eps:
            return f"{variable} ({format_predication(eps[0])})"
        slots = [
            f"{role} of {format_predication(ep)}"
            for ep, role, name in self.arguments
            if name == variable
        ]
        return f"{variable} ({slots[0]})" if slots else variable

    def get_predications_under(self, handle: str | None) -> list[Predication]:
        """Return the EPs whose label is `handle`, or the target of its qeq."""
        return self.eps_by_label.get(self.qeq_targets.get(handle or "", handle or ""), [])

    def find_index_candidates(self) -> list[str]:
        """Return the ARG0s of the top EPs and of their scopal arguments, most used first."""
        eps = list(self.get_predications_under(self.mrs.top))
        for ep in eps:
            holes = [name for name in ep.arguments.values() if get_variable_sort(name) == "h"]
            eps += [
                lower
                for hole in holes
                for lower in self.get_predications_under(hole)
                if lower not in eps
            ]
        variables = [ep.arguments[INTRINSIC] for ep in eps if INTRINSIC in ep.arguments]
        return sorted(dict.fromkeys(variables), key=lambda name: -self.use_counts[name])

    def find_label_candidates(self, hole: str) -> list[str]:
        """Return the candidate qeq targets for `hole`, most probable first."""
        variables = [self.mrs.index] if hole == self.mrs.top else []
        variables += [
            quantifier.arguments.get(INTRINSIC)
            for quantifier in self.quantifiers
            if hole in quantifier.arguments.values()
        ]
        preferred_labels = [
            ep.label for name in variables for ep in self.eps_by_arg0.get(name or "", ())
        ]
        preferred_labels.sort(key=lambda label: label not in self.unreachable_labels)
        return list(dict.fromkeys([*preferred_labels, *self.unreachable_labels]))

    def find_argument_candidates(self, ep: Predication, sort: str) -> list[str]:
        """Return candidate arguments of `sort` for `ep`: unused instances, then same-label ones."""
        candidates = [
            name
            for name in self.eps_by_arg0
            if name not in ep.arguments.values() and (sort not in "xe" or name.startswith(sort))
        ]
        return sorted(
            candidates,
            key=lambda name: (
                not (get_variable_sort(name) == "x" and not self.use_counts[name]),
                self.eps_by_arg0[name][0].label != ep.label,
            ),
        )
