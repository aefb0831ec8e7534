# cython: language_level=3, infer_types=True
"""Creating and renaming the variables of an MRS."""

from typing import Any, TypeAlias

import cython
from cython.cimports.ebl_nlg.semantics.mrs import Mrs, Predication

from ebl_nlg.semantics.mrs import Properties

Arguments: TypeAlias = dict[str, str]


def add_variable(sort: str, properties: Properties, variables: dict[str, Properties]) -> str:
    """Add a variable with an unused name to `variables`, and return the name."""
    suffix: cython.Py_ssize_t = len(variables)
    while (name := f"{sort}{suffix}") in variables:
        suffix += 1
    variables[name] = properties
    return name


def copy_predication(ep: Predication, label: str, arguments: Arguments) -> Predication:
    """Return a copy of `ep` with another `label` and other `arguments`."""
    result: Predication = Predication.__new__(Predication)
    result.predicate, result.symbol = ep.predicate, ep.symbol
    result.label, result.arguments = label, arguments
    result.constant, result.other_constants = ep.constant, ep.other_constants
    return result


def rename_variables(mrs: Mrs, renaming: dict[Any, str], variables: dict[str, Properties]) -> Mrs:
    """Return `mrs` with the names in `renaming` replaced, and with the properties `variables`."""
    predications = []
    ep: Predication
    for ep in mrs.predications:
        arguments = {role: renaming.get(name, name) for role, name in ep.arguments.items()}
        predications.append(copy_predication(ep, renaming.get(ep.label, ep.label), arguments))
    hcons, icons = [
        [
            (renaming.get(left, left), name, renaming.get(right, right))
            for left, name, right in links
        ]
        for links in (mrs.hcons, mrs.icons)
    ]
    top, index = renaming.get(mrs.top, mrs.top), renaming.get(mrs.index, mrs.index)
    return Mrs(top, index, predications, variables, hcons, icons)
