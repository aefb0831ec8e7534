"""Edit operations on an MRS. Each returns a new MRS with a description of the change."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ebl_nlg.semantics.mrs import Mrs, Predication, get_variable_sort
from ebl_nlg.semantics.renaming import rename_variables

type Link = tuple[str, str, str]  # An element of HCONS or ICONS.

INTRINSIC, RESTRICTION, BODY = "ARG0", "RSTR", "BODY"


class Edit(NamedTuple):
    """An edited `mrs`. `unrealised` describes what the original specifies and `mrs` does not."""

    description: str
    unrealised: str
    mrs: Mrs


def replace_parts(mrs: Mrs, **parts: Any) -> Mrs:
    """Return a copy of `mrs` with the fields in `parts` replaced and unused variables removed."""
    top, index, predications, variables, hcons, icons = (
        parts.get(name, getattr(mrs, name))
        for name in ("top", "index", "predications", "variables", "hcons", "icons")
    )
    used_variables = [top, index]
    used_variables += [name for ep in predications for name in (ep.label, *ep.arguments.values())]
    used_variables += [name for link in (*hcons, *icons) for name in link[::2]]
    variables = {name: variables.get(name, ()) for name in used_variables if name}
    return Mrs(top, index, predications, variables, hcons, icons)


def create_variables(mrs: Mrs, sorts: Iterable[str]) -> list[str]:
    """Return one variable name that `mrs` does not use for each of `sorts`."""
    variable_ids = [int(name[len(get_variable_sort(name)) :] or 0) for name in mrs.variables]
    return [
        f"{sort}{variable_id}"
        for variable_id, sort in enumerate(sorts, 1 + max(variable_ids, default=0))
    ]


def format_predication(ep: Predication) -> str:
    return str(ep.predicate) if ep.constant is None else f'{ep.predicate}("{ep.constant}")'


def _replace_ep_fields(mrs: Mrs, ep: Predication, **replacements: Any) -> Mrs:
    fields = ("predicate", "label", "arguments", "constant", "symbol", "other_constants")
    new_ep = Predication(*[replacements.get(name, getattr(ep, name)) for name in fields])
    return replace_parts(
        mrs, predications=[new_ep if other is ep else other for other in mrs.predications]
    )


def set_predicate(mrs: Mrs, ep: Predication, predicate: str) -> Edit:
    edited = _replace_ep_fields(mrs, ep, predicate=predicate, symbol=None)
    return Edit(f"change {ep.predicate} to {predicate}", format_predication(ep), edited)


def set_constant(mrs: Mrs, ep: Predication, constant: str | None) -> Edit:
    action = "drop" if constant is None else f'make "{constant}"'
    edited = _replace_ep_fields(mrs, ep, constant=constant)
    return Edit(f"{action} the CARG of {ep.predicate}", format_predication(ep), edited)


def set_label(mrs: Mrs, ep: Predication, label: str) -> Edit:
    edited = _replace_ep_fields(mrs, ep, label=label)
    return Edit(
        f"give {format_predication(ep)} the label {label}",
        f"the scope of {format_predication(ep)}",
        edited,
    )


def set_role(mrs: Mrs, ep: Predication, role: str, variable: str | None) -> Edit:
    """Set `role` of `ep` to `variable`, or remove the role if `variable` is None."""
    arguments = {name: value for name, value in (ep.arguments | {role: variable}).items() if value}
    action = "drop" if variable is None else f"make {variable}"
    slot = f"the {role} of {format_predication(ep)}"
    return Edit(f"{action} {slot}", slot, _replace_ep_fields(mrs, ep, arguments=arguments))


def swap_roles(mrs: Mrs, ep: Predication, role: str, other: str) -> Edit:
    """Swap the roles `role` and `other` of `ep`, or rename `role` if `ep` lacks `other`."""
    new_roles = {role: other, other: role}
    edited = _replace_ep_fields(
        mrs,
        ep,
        arguments={new_roles.get(name, name): value for name, value in ep.arguments.items()},
    )
    action = f"swap {role} and {other}" if other in ep.arguments else f"change {role} to {other}"
    return Edit(
        f"{action} in {format_predication(ep)}", f"the {role} of {format_predication(ep)}", edited
    )


def drop_predication(mrs: Mrs, ep: Predication) -> Edit:
    """Remove `ep` and the qeqs of its arguments.

    If its label becomes unused, qeqs to that label are redirected to the label that `ep` outscoped.
    """
    remaining_eps = [other for other in mrs.predications if other is not ep]
    holes = set(ep.arguments.values()).difference(
        *[other.arguments.values() for other in remaining_eps]
    )
    lower_labels = [low for high, _, low in mrs.hcons if high in holes]
    is_label_unused = len(lower_labels) == 1 and all(
        other.label != ep.label for other in remaining_eps
    )
    hcons = [
        (high, relation, lower_labels[0] if is_label_unused and low == ep.label else low)
        for high, relation, low in mrs.hcons
        if high not in holes
    ]
    return Edit(
        f"drop {format_predication(ep)}",
        format_predication(ep),
        replace_parts(mrs, predications=remaining_eps, hcons=hcons),
    )


def drop_predications(mrs: Mrs, eps: list[Predication]) -> Edit:
    """Remove each of `eps`, as `drop_predication` does."""
    for ep in eps:
        mrs = drop_predication(mrs, ep).mrs
    names = " and ".join(map(format_predication, eps))
    return Edit(f"drop {names}", names, mrs)


def add_quantifier(mrs: Mrs, noun: Predication, predicate: str) -> Edit:
    """Add the quantifier `predicate`, binding the ARG0 of `noun`."""
    label, hole, body = create_variables(mrs, "hhh")
    variable = noun.arguments[INTRINSIC]
    ep = Predication(predicate, label, {INTRINSIC: variable, RESTRICTION: hole, BODY: body})
    hcons = [*mrs.hcons, (hole, "qeq", noun.label)]
    edited = replace_parts(mrs, predications=[*mrs.predications, ep], hcons=hcons)
    return Edit(f"add {predicate} for {variable}", f"that {variable} has no quantifier", edited)


def set_property(mrs: Mrs, variable: str, name: str, value: str | None, new_name: str = "") -> Edit:
    """Set the property `name` of `variable` to `value`, or remove it if `value` is None.

    A non-empty `new_name` also renames the property.
    """
    properties = dict(mrs.variables[variable])
    old_property = f"{name}: {properties.pop(name)}"
    if value is not None:
        properties[new_name or name] = value
    edited = replace_parts(
        mrs, variables=mrs.variables | {variable: tuple(sorted(properties.items()))}
    )
    action = (
        f"drop {old_property} from"
        if value is None
        else f"change {old_property} to {new_name or name}: {value} on"
    )
    return Edit(f"{action} {variable}", f"{old_property} on {variable}", edited)


def add_property(mrs: Mrs, variable: str, name: str, value: str) -> Edit:
    properties = tuple(sorted([*mrs.variables[variable], (name, value)]))
    edited = replace_parts(mrs, variables=mrs.variables | {variable: properties})
    return Edit(f"add {name}: {value} to {variable}", f"the lack of {name} on {variable}", edited)


def set_sort(mrs: Mrs, variable: str, sort: str) -> Edit:
    """Replace `variable` everywhere by a new variable of `sort`."""
    (new_name,) = create_variables(mrs, [sort])
    renaming = {variable: new_name}
    variables = {renaming.get(name, name): properties for name, properties in mrs.variables.items()}
    edited = rename_variables(mrs, renaming, variables)
    return Edit(f"change {variable} to {new_name}", f"the sort of {variable}", edited)


def set_index(mrs: Mrs, variable: str | None) -> Edit:
    action = "drop the INDEX" if variable is None else f"make {variable} the INDEX"
    return Edit(action, f"INDEX: {mrs.index}", replace_parts(mrs, index=variable))


def set_link(mrs: Mrs, old: Link | None, new: Link | None) -> Edit:
    """Replace the qeq or ICONS `old` by the qeq `new`. Either may be None, to add or to remove."""
    hcons, icons = ([link for link in links if link != old] for links in (mrs.hcons, mrs.icons))
    before = " ".join(old or ())
    after = " ".join(new or ())
    action = f"change {before} to {after}" if old and new else f"drop {before}" if old else ""
    result = replace_parts(mrs, hcons=[*hcons, new] if new else hcons, icons=icons)
    return Edit(action or f"add {after}", before or f"the lack of {after}", result)
