"""The difference between two bags of MRSs, up to isomorphism."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.isomorphism import MrsGraph
from ebl_nlg.semantics.mrs import Mrs


def subtract_mrss(old: Sequence[str], new: Sequence[str]) -> tuple[list[str], list[str]]:
    """Pair the isomorphic MRSs of `old` and `new`, and return the rest of each.

    Raise `InputError` if an MRS whose text is not in both cannot be read.
    """
    old_counts, new_counts = Counter(old), Counter(new)
    unpaired: dict[MrsGraph, list[str]] = {}
    for text in (old_counts - new_counts).elements():
        unpaired.setdefault(MrsGraph(to_mrs(text)), []).append(text)
    gained = []
    for text in (new_counts - old_counts).elements():
        if counterparts := unpaired.get(MrsGraph(to_mrs(text))):
            counterparts.pop()
        else:
            gained.append(text)
    return [text for texts in unpaired.values() for text in texts], gained


def collect_triples(mrss: Iterable[str]) -> set[str]:
    """Return the predicates, properties and arguments that occur in `mrss`, without variables.

    They resemble the triples of Dridan and Oepen (2011), and omit label equalities.
    """
    return {triple for text in mrss for triple in _list_triples(to_mrs(text))}


def _list_triples(mrs: Mrs) -> Iterator[str]:
    names = [
        ep.predicate if ep.constant is None else f'{ep.predicate}("{ep.constant}")'
        for ep in mrs.predications
    ]
    owners: dict[str | None, set[str]] = {}  # The EPs that have a variable as label or ARG0.
    for name, ep in zip(names, mrs.predications, strict=True):
        owners.setdefault(ep.label, set()).add(name)
        if "RSTR" not in ep.arguments and "ARG0" in ep.arguments:
            owners.setdefault(ep.arguments["ARG0"], set()).add(name)
    for high, _, low in mrs.hcons:
        owners.setdefault(high, set()).update(owners.get(low, ()))
    yield from names
    for role, variable in (("TOP", mrs.top), ("INDEX", mrs.index)):
        yield from (f"{role} {owner}" for owner in owners.get(variable, ()))
    for left, relation, right in mrs.icons:
        yield from (f"{relation} {owner}" for owner in owners.get(right, owners.get(left, ())))
    for name, ep in zip(names, mrs.predications, strict=True):
        for role, variable in ep.arguments.items():
            targets = owners.get(variable, set())
            if role == "ARG0" and name in targets:
                yield from (f"{name} {key} {value}" for key, value in mrs.variables[variable])
            else:
                yield from (f"{name} {role} {target}" for target in targets)
