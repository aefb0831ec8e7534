"""The order of fragments, from the mean distance between an EP and its argument in training."""

import statistics
from collections.abc import Iterable, Iterator, Sequence

from ebl_nlg.ebl.beam.gold_trees import GoldNode, GoldSentence, GoldWord
from ebl_nlg.semantics.mrs import Mrs, Predication

# By predicate or part of speech, and role: the mean of an EP's position minus its argument's.
type Offsets = dict[tuple[str, str], float]
type _Arc = tuple[Predication, str, Predication]

_MAX_DISTANCE = 6  # In words. A greater one counts as this.
_MIN_COUNT = 3
# Without training, an EP follows its first argument and precedes the others.
_FIRST_ROLE, _DEFAULT_DISTANCE = "ARG1", 2.0


def learn_offsets(sentences: Iterable[GoldSentence]) -> Offsets:
    distances: dict[tuple[str, str], list[float]] = {}
    for sentence in sentences:
        mrs, positions = sentence.semantics.mrs, dict[int, float]()
        _record_positions(sentence.tree, 0, positions)
        by_ep = {mrs.predications[ep_index]: value for ep_index, value in positions.items()}
        for source, role, target in list_arcs(list(by_ep), mrs):
            distance = max(-_MAX_DISTANCE, min(by_ep[source] - by_ep[target], _MAX_DISTANCE))
            for key in _list_keys(source, role):
                distances.setdefault(key, []).append(distance)
    return {
        key: statistics.fmean(values)
        for key, values in distances.items()
        if len(values) >= _MIN_COUNT
    }


def sort_fragments(
    fragments: Sequence[Sequence[Predication]], mrs: Mrs, offsets: Offsets
) -> list[int]:
    """Return the indices of `fragments`, which are disjoint lists of EPs, in their linear order.

    Each fragment is placed around the one that it is first reached from, starting with the first.
    """
    indices = {ep: index for index, fragment in enumerate(fragments) for ep in fragment}
    neighbours: list[list[tuple[float, int]]] = [[] for _ in fragments]
    for source, role, target in list_arcs(list(indices), mrs):
        default = _DEFAULT_DISTANCE if role == _FIRST_ROLE else -_DEFAULT_DISTANCE
        offset = next((offsets[key] for key in _list_keys(source, role) if key in offsets), default)
        neighbours[indices[target]].append((offset, indices[source]))
        neighbours[indices[source]].append((-offset, indices[target]))
    visited: set[int] = set()

    def linearise(index: int) -> list[int]:
        parts = {other: offset for offset, other in neighbours[index] if other not in visited}
        visited.update(parts)
        order = sorted([*parts, index], key=lambda other: parts.get(other, 0.0))
        return [*(linearise(other) if other != index else [index]) for other in order]

    order: list[int] = []
    for index in range(len(fragments)):
        if index not in visited:
            visited.add(index)
            order += linearise(index)
    return order


def _list_keys(ep: Predication, role: str) -> list[tuple[str, str]]:
    """Return the keys of an argument of `ep`, the most specific first."""
    part_of_speech = ep.predicate.split("_")[2:3] if ep.predicate.startswith("_") else []
    return [(name, role) for name in (ep.predicate, *part_of_speech, "")]


def list_arcs(eps: list[Predication], mrs: Mrs) -> Iterator[_Arc]:
    """Yield each of `eps` with each role whose value stands for another, and that other EP."""
    owners = {ep.arguments.get("ARG0"): ep for ep in reversed(eps) if "RSTR" not in ep.arguments}
    for ep in eps:
        heads = (owners.get(name) for role, name in ep.arguments.items() if role != "ARG0")
        if not any(head and head.label == ep.label for head in heads):  # It is no modifier.
            owners.setdefault(ep.label, ep)
    labels = {high: low for high, _, low in mrs.hcons}
    for ep in eps:
        for role, name in sorted(ep.arguments.items()):
            target = owners.get(labels.get(name, name))
            if target is not None and target is not ep:
                yield ep, role, target


def _record_positions(node: GoldNode, start: int, positions: dict[int, float]) -> int:
    """Set the position of each EP under `node`, and return the position after its last word."""
    if isinstance(node, GoldWord):
        positions.update(dict.fromkeys(node.alignment, start))
        return start + 1
    for daughter in node.daughters:  # A rule's EPs are before its last daughter.
        positions.update(dict.fromkeys(node.alignment, start - 0.5))
        start = _record_positions(daughter, start, positions)
    return start
