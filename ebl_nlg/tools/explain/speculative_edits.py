"""Edits without supporting evidence, tried after all other hypotheses have failed."""

import itertools
from collections.abc import Iterator

from ebl_nlg.tools.explain import edits
from ebl_nlg.tools.explain.edits import INTRINSIC, RESTRICTION, format_predication
from ebl_nlg.tools.explain.findings import Finding
from ebl_nlg.tools.explain.graph import MrsGraph


def propose_speculative_edits(graph: MrsGraph) -> Iterator[Finding]:
    """Yield one hypothesis for each applicable edit."""
    for propose in (
        _propose_icons_removals,
        _propose_qeq_removals,
        _propose_qeq_insertions,
        _propose_role_swaps,
        _propose_ep_removals,
    ):
        yield from propose(graph)


def _propose_icons_removals(graph: MrsGraph) -> Iterator[Finding]:
    for link in graph.mrs.icons:
        message = f"the grammar cannot mark {' '.join(link)} here"
        yield Finding("chart", message, link, [edits.set_link(graph.mrs, link, None)])


def _propose_qeq_removals(graph: MrsGraph) -> Iterator[Finding]:
    for link, (ep, role, name) in itertools.product(graph.mrs.hcons, graph.arguments):
        if name == link[0] and role != RESTRICTION:
            unlinked = edits.set_link(graph.mrs, link, None).mrs
            message = (
                f"the {role} of {format_predication(ep)} must be the label {link[2]} itself, "
                "not a qeq"
            )
            edit = edits.set_role(unlinked, ep, role, link[2])
            yield Finding("chart", message, (ep.predicate, role, name), [edit])


def _propose_qeq_insertions(graph: MrsGraph) -> Iterator[Finding]:
    for ep, role, name in graph.arguments:
        if name in graph.eps_by_label:
            (hole,) = edits.create_variables(graph.mrs, "h")
            with_hole = edits.set_role(graph.mrs, ep, role, hole).mrs
            linked = edits.set_link(with_hole, None, (hole, "qeq", name))
            edit = linked._replace(description=f"make {hole} the {role}, with {hole} qeq {name}")
            message = (
                f"the {role} of {format_predication(ep)} must reach the label {name} through a qeq"
            )
            yield Finding("chart", message, (ep.predicate, role, name), [edit])


def _propose_role_swaps(graph: MrsGraph) -> Iterator[Finding]:
    for ep in graph.non_quantifiers:
        roles = [role for role in ep.arguments if role != INTRINSIC]
        for role, other in itertools.combinations(roles, 2):
            message = f"{format_predication(ep)} cannot take its {role} and {other} in this order"
            edit = edits.swap_roles(graph.mrs, ep, role, other)
            yield Finding("chart", message, (ep.predicate, role, other), [edit])


def _propose_ep_removals(graph: MrsGraph) -> Iterator[Finding]:
    for ep in graph.non_quantifiers:
        if not graph.use_counts[ep.arguments.get(INTRINSIC, "")]:
            message = f"the grammar cannot attach {format_predication(ep)} here"
            edit = edits.drop_predication(graph.mrs, ep)
            yield Finding("chart", message, (ep.predicate,), [edit])
