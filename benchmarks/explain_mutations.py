"""Random mutations of an MRS.

Each returns the mutated MRS and a list of name sets, any of which identifies the mutation.
"""

from ebl_nlg.semantics.mrs import Predication
from ebl_nlg.tools.explain import edits
from ebl_nlg.tools.explain.graph import MrsGraph


def _list_properties(mrs):
    return [(name, *pair) for name, pairs in mrs.variables.items() for pair in pairs]


def _misspell(word, rng):
    """Return `word` with one character inserted, substituted or deleted."""
    index = rng.randrange(1, len(word))
    letter = rng.choice("aeiorstn")
    return word[:index] + rng.choice(
        [letter + word[index:], letter + word[index + 1 :], word[index + 1 :]]
    )


def misspell_predicate(mrs, rng, _grammar):
    ep = rng.choice(mrs.predications)
    wrong = _misspell(ep.predicate, rng)
    return edits.set_predicate(mrs, ep, wrong).mrs, [{wrong}]


def misspell_property(mrs, rng, _grammar):
    variable, name, value = rng.choice(_list_properties(mrs))
    wrong = _misspell(name, rng).upper()
    return edits.set_property(mrs, variable, name, value, wrong).mrs, [{variable, wrong}]


def misspell_value(mrs, rng, _grammar):
    variable, name, value = rng.choice(_list_properties(mrs))
    return edits.set_property(mrs, variable, name, value + "x").mrs, [{variable, name}]


def replace_value(mrs, rng, grammar):
    variable, name, _ = rng.choice(_list_properties(mrs))
    value = rng.choice(grammar.context.variables.get_legal_values(name))
    return edits.set_property(mrs, variable, name, value).mrs, [{variable, name}]


def rename_role(mrs, rng, _grammar):
    ep, role, _ = rng.choice(MrsGraph(mrs).arguments)
    wrong = rng.choice(
        [name for name in ("ARG1", "ARG2", "ARG3", "ARG4") if name not in ep.arguments]
    )
    mutated = edits.swap_roles(mrs, ep, role, wrong).mrs
    return mutated, [{ep.predicate, wrong}, {ep.predicate, role}]


def add_role(mrs, rng, _grammar):
    ep = rng.choice(mrs.predications)
    wrong = rng.choice(
        [name for name in ("ARG1", "ARG2", "ARG3", "ARG4") if name not in ep.arguments]
    )
    return edits.set_role(mrs, ep, wrong, *edits.create_variables(mrs, "i")).mrs, [
        {ep.predicate, wrong}
    ]


def remove_qeq(mrs, rng, _grammar):
    link = rng.choice(mrs.hcons)
    return edits.set_link(mrs, link, None).mrs, [{link[0]}, {link[2]}]


def redirect_qeq(mrs, rng, _grammar):
    link = rng.choice(mrs.hcons)
    low = rng.choice([*edits.create_variables(mrs, "h"), rng.choice(mrs.predications).label])
    return edits.set_link(mrs, link, (*link[:2], low)).mrs, [{link[0]}, {link[2]}, {low}]


def replace_index(mrs, rng, _grammar):
    return edits.set_index(mrs, rng.choice(list(MrsGraph(mrs).eps_by_arg0))).mrs, [{"INDEX"}]


def remove_quantifier(mrs, rng, _grammar):
    ep = rng.choice(MrsGraph(mrs).quantifiers)
    return edits.drop_predication(mrs, ep).mrs, [{ep.arguments["ARG0"]}, {ep.predicate}]


def replace_argument(mrs, rng, _grammar):
    graph = MrsGraph(mrs)
    ep, role, old = rng.choice([slot for slot in graph.arguments if slot[2] in graph.eps_by_arg0])
    new = rng.choice([*edits.create_variables(mrs, old[0]), rng.choice(list(graph.eps_by_arg0))])
    return edits.set_role(mrs, ep, role, new).mrs, [{ep.predicate, role}, {old}]


def replace_label(mrs, rng, _grammar):
    ep = rng.choice(MrsGraph(mrs).non_quantifiers)
    (label,) = edits.create_variables(mrs, "h")
    return edits.set_label(mrs, ep, label).mrs, [{label}, {ep.label}]


def duplicate_predication(mrs, rng, _grammar):
    ep = rng.choice(MrsGraph(mrs).non_quantifiers)
    duplicate = Predication(ep.predicate, ep.label, ep.arguments, ep.constant)
    return edits.replace_parts(mrs, predications=[*mrs.predications, duplicate]), [{ep.predicate}]


MUTATIONS = (
    misspell_predicate,
    misspell_property,
    misspell_value,
    replace_value,
    rename_role,
    add_role,
    remove_qeq,
    redirect_qeq,
    replace_index,
    remove_quantifier,
    replace_argument,
    replace_label,
    duplicate_predication,
)
