"""A mutable copy of an MRS, with the queries and edits that rendering needs."""

import copy
from collections.abc import Mapping

from ebl_nlg.semantics.mrs import Mrs, Predication, normalise_predicate, quote_string


class MrsGraph:
    """`eps` starts in the order of the source MRS, and new EPs are appended."""

    def __init__(self, mrs: Mrs) -> None:
        self.top, self.index = mrs.top or "", mrs.index or ""
        self.eps = list(map(copy.copy, mrs.predications))
        for ep in self.eps:
            ep.arguments = dict(ep.arguments)
        self.properties = {name: dict(pairs) for name, pairs in mrs.variables.items()}
        self.qeqs = {high: low for high, _, low in mrs.hcons}
        self.icons = list(mrs.icons)

    def build_mrs(self) -> Mrs:
        used = {self.top, self.index, *self.qeqs, *self.qeqs.values()}
        used |= {*(ep.label, *ep.arguments.values()) for ep in self.eps}
        icons = [(left, kind, right) for left, kind, right in self.icons if {left, right} <= used]
        variables = {
            name: tuple(sorted(pairs.items()))
            for name, pairs in self.properties.items()
            if name in used
        }
        hcons = [(high, "qeq", low) for high, low in self.qeqs.items()]
        return Mrs(self.top or None, self.index or None, self.eps, variables, hcons, icons)

    def create_variable(self, sort: str, properties: Mapping[str, str] = frozendict()) -> str:
        number = len(self.properties)
        while any(name[1:] == str(number) for name in self.properties):
            number += 1
        self.properties[f"{sort}{number}"] = dict(properties)
        return f"{sort}{number}"

    def add_ep(self, predicate: str, label: str, **arguments: str) -> Predication:
        self.eps.append(Predication(predicate, label, arguments))
        return self.eps[-1]

    def add_quantifier(self, predicate: str, variable: str, label: str) -> None:
        """Bind `variable`, with the EPs of `label` as the restriction."""
        own_label, body = self.create_variable("h"), self.create_variable("h")
        self.add_ep(predicate, own_label, ARG0=variable, RSTR=self.create_hole(label), BODY=body)

    def create_hole(self, label: str) -> str:
        """Return a new handle that is qeq to `label`."""
        hole = self.create_variable("h")
        self.qeqs[hole] = label
        return hole

    def find_quantifier(self, variable: str) -> Predication | None:
        quantifiers = (ep for ep in self.eps if "RSTR" in ep.arguments)
        return next((ep for ep in quantifiers if ep.arguments.get("ARG0") == variable), None)

    def find_scoped_eps(self, handle: str) -> list[Predication]:
        """Return the EPs whose label is `handle`, or is that to which `handle` is qeq."""
        label = self.qeqs.get(handle, handle)
        return [ep for ep in self.eps if ep.label == label]

    def remove_ep(self, ep: Predication | None) -> None:
        if ep is not None:
            self.eps.remove(ep)
            self.qeqs.pop(ep.arguments.get("RSTR", ""), None)

    def rename_variables(self, names: Mapping[str, str], eps: list[Predication]) -> None:
        """Replace each key of `names` by its value, in `eps` and their qeqs and ICONS."""
        own = {ep.arguments.get("ARG0") for ep in eps}
        self.icons = [
            (names.get(left, left), kind, names.get(right, right))
            if left in own
            else (left, kind, right)
            for left, kind, right in self.icons
        ]
        for ep in eps:
            ep.label = names.get(ep.label, ep.label)
            ep.arguments = {role: names.get(name, name) for role, name in ep.arguments.items()}
            for hole in self.qeqs.keys() & ep.arguments.values():
                self.qeqs[hole] = names.get(self.qeqs[hole], self.qeqs[hole])


def set_predicate(ep: Predication, predicate: str) -> None:
    """Replace the predicate of `ep`. Its symbol keeps the letter case of `predicate`."""
    ep.predicate, ep.symbol = normalise_predicate(predicate), quote_string(predicate)
