"""Small MRSs that embed an entry's EPs, with a default noun or clause for each open argument."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ebl_nlg.semantics.mrs import Mrs, Predication, Properties, get_variable_sort
from ebl_nlg.tools.explain import edits
from ebl_nlg.tools.explain.edits import BODY, INTRINSIC, RESTRICTION
from ebl_nlg.tools.explain.graph import MrsGraph

SUBJECT = "ARG1"


class DefaultEntries(NamedTuple):
    """A noun, an intransitive verb and, if the grammar has one, a quantifier.

    `properties` are those that the event of a finite clause requires.
    """

    noun: Predication
    verb: str
    quantifier: str | None
    properties: Properties

    def build_sentence_mrs(self) -> Mrs:
        builder = _MrsBuilder(Mrs(None, None, [], {}, [], []), self)
        return builder.build_mrs(*builder.add_clause(), None)


def build_frames(entry_mrs: Mrs, defaults: DefaultEntries, quantifier: str | None) -> Iterator[Mrs]:
    """Yield MRSs that embed `entry_mrs`, those with the most filled arguments first.

    `quantifier` binds the entry's own nouns.
    """
    graph = MrsGraph(entry_mrs)
    arguments = [name for _, role, name in graph.arguments if role not in (BODY, RESTRICTION)]
    open_arguments = [
        name
        for name in dict.fromkeys(arguments)
        if name not in graph.eps_by_arg0 and not graph.get_predications_under(name)
    ]
    for filled_count in range(len(open_arguments), -1, -1):
        for embed in (
            _embed_as_head,
            _embed_as_argument,
            _embed_as_verb_modifier,
            _embed_as_noun_modifier,
            _embed_as_determiner,
        ):
            builder = _MrsBuilder(entry_mrs, defaults)
            if hook := embed(builder, graph, open_arguments[:filled_count]):
                yield builder.build_mrs(*hook, quantifier)
                if defaults.properties and any(name != hook[1] for name in builder.events):
                    yield builder.build_mrs(*hook, quantifier, *builder.events)


class _MrsBuilder:
    """Builds an MRS from `entry_mrs`, filling its open arguments with `defaults`."""

    def __init__(self, entry_mrs: Mrs, defaults: DefaultEntries) -> None:
        self._noun, self._verb, self._quantifier, self._properties = defaults
        self.events: list[str] = []
        self._variable_ids = itertools.count(100)
        self.eps = [
            Predication(ep.predicate, ep.label, dict(ep.arguments), ep.constant)
            for ep in entry_mrs.predications
        ]
        self.hcons = [link for link in entry_mrs.hcons if link[0] != entry_mrs.top]

    def create_variable(self, sort: str) -> str:
        return f"{sort}{next(self._variable_ids)}"

    def add_noun(self, label: str | None = None, name: str | None = None) -> str:
        """Add the default noun, and return its variable."""
        name = name or self.create_variable("x")
        noun = self._noun
        self.eps.append(
            Predication(
                noun.predicate, label or self.create_variable("h"), {INTRINSIC: name}, noun.constant
            )
        )
        return name

    def add_clause(self, label: str | None = None, subject: str | None = None) -> tuple[str, str]:
        """Add the default verb with `subject` or a new noun. Return its label and event."""
        label, event = label or self.create_variable("h"), self.create_variable("e")
        self.events.append(event)
        arguments = {INTRINSIC: event, SUBJECT: subject or self.add_noun()}
        self.eps.append(Predication(self._verb, label, arguments))
        return label, event

    def replace_argument(self, old: str, new: str) -> None:
        for ep in self.eps:
            ep.arguments.update({role: new for role, name in ep.arguments.items() if name == old})

    def fill_arguments(self, names: list[str]) -> None:
        """Fill each argument in `names` with a clause if it is a handle, otherwise a noun."""
        for name in names:
            if get_variable_sort(name) != "h":
                self.replace_argument(name, self.add_noun())
            elif not (targets := [low for high, _, low in self.hcons if high == name]):
                self.hcons.append((name, "qeq", self.add_clause()[0]))
            elif all(ep.label != targets[0] for ep in self.eps):
                self.add_clause(targets[0])

    def build_mrs(
        self, label: str, index: str, entry_quantifier: str | None, *finite_events: str
    ) -> Mrs:
        """Return the MRS with the top label `label`, `index`, and a quantifier for each noun."""
        variables = dict.fromkeys((index, *finite_events), self._properties)
        mrs = edits.replace_parts(
            Mrs("h0", index, self.eps, variables, [("h0", "qeq", label), *self.hcons], [])
        )
        graph = MrsGraph(mrs)
        for name, (noun, *_) in graph.eps_by_arg0.items():
            is_default_noun = noun.predicate == self._noun.predicate
            quantifier = (
                self._quantifier if is_default_noun else entry_quantifier or self._quantifier
            )
            if get_variable_sort(name) == "x" and name not in graph.bound_variables and quantifier:
                mrs = edits.add_quantifier(mrs, noun, quantifier).mrs
        return mrs


# The top label and the index. Each `_embed_*` function adds EPs to `builder` and returns its hook,
# or None if the entry cannot have that syntactic function.
type Hook = tuple[str, str] | None


def _get_key_ep(graph: MrsGraph) -> Predication:
    mrs = graph.mrs
    return [*graph.eps_by_arg0.get(mrs.index or "", ()), *graph.non_quantifiers, *mrs.predications][
        0
    ]


def _embed_as_head(builder: _MrsBuilder, graph: MrsGraph, open_arguments: list[str]) -> Hook:
    key_ep = _get_key_ep(graph)
    arg0 = key_ep.arguments.get(INTRINSIC, "x")
    if get_variable_sort(arg0) == "x":
        return None
    builder.fill_arguments(open_arguments)
    added_verbs = [
        ep for ep in builder.eps[len(graph.mrs.predications) :] if SUBJECT in ep.arguments
    ]
    is_operator = added_verbs and graph.mrs.index != arg0
    return key_ep.label, added_verbs[0].arguments[INTRINSIC] if is_operator else arg0


def _embed_as_argument(builder: _MrsBuilder, graph: MrsGraph, open_arguments: list[str]) -> Hook:
    nouns = [name for name in graph.eps_by_arg0 if get_variable_sort(name) == "x"]
    if not nouns:
        return None
    builder.fill_arguments(open_arguments)
    return builder.add_clause(subject=graph.mrs.index if graph.mrs.index in nouns else nouns[0])


def _embed_as_verb_modifier(
    builder: _MrsBuilder, graph: MrsGraph, open_arguments: list[str]
) -> Hook:
    if not open_arguments:
        return None
    if get_variable_sort(open_arguments[0]) == "h":
        builder.fill_arguments(open_arguments)
        added_verbs = [
            ep for ep in builder.eps[len(graph.mrs.predications) :] if SUBJECT in ep.arguments
        ]
        return _get_key_ep(graph).label, added_verbs[0].arguments[INTRINSIC]
    label, event = builder.add_clause(_get_key_ep(graph).label)
    builder.replace_argument(open_arguments[0], event)
    builder.fill_arguments(open_arguments[1:])
    return label, event


def _embed_as_noun_modifier(
    builder: _MrsBuilder, graph: MrsGraph, open_arguments: list[str]
) -> Hook:
    if not open_arguments or get_variable_sort(open_arguments[0]) == "h":
        return None
    noun = builder.add_noun(_get_key_ep(graph).label)
    builder.replace_argument(open_arguments[0], noun)
    builder.fill_arguments(open_arguments[1:])
    return builder.add_clause(subject=noun)


def _embed_as_determiner(builder: _MrsBuilder, graph: MrsGraph, open_arguments: list[str]) -> Hook:
    for ep in graph.quantifiers:
        name = ep.arguments.get(INTRINSIC)
        hole = ep.arguments[RESTRICTION]
        if name and name not in graph.eps_by_arg0 and hole in graph.qeq_targets:
            builder.fill_arguments([argument for argument in open_arguments if argument != name])
            return builder.add_clause(subject=builder.add_noun(graph.qeq_targets[hole], name))
    return None
