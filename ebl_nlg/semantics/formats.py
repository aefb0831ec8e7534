"""Converting each supported input format to `Mrs`, and `Mrs` to PyDelphin's objects."""

import re
import warnings
from typing import Any

lazy from delphin.mrs import EP, MRS, HCons, ICons

from ebl_nlg.errors import EblError, InputError
from ebl_nlg.semantics import simplemrs, tokens
from ebl_nlg.semantics.mrs import Mrs, Predication, strip_symbol
lazy from ebl_nlg.semantics.delphin_input import read_with_delphin
lazy from ebl_nlg.semantics.unsupported_formats import describe_unsupported_format

_OTHER_FORMAT = re.compile(r"[\s\ufeff]*+(\{|<|(?i:dmrs)\b)")


def to_mrs(value: object) -> Mrs:
    """Return the `Mrs` that `value` represents, or raise `InputError`.

    `value` is text (SimpleMRS, MRX, SimpleDMRS, DMRX, MRS JSON or DMRS JSON), a dictionary of
    MRS JSON or DMRS JSON, PyDelphin's `MRS` or `DMRS`, or an `Mrs`.
    """
    if isinstance(value, Mrs):
        return value
    try:
        if isinstance(value, str):
            # `decode` rejects text above the length limit, whatever its format.
            is_too_long = len(value) > simplemrs.MAX_CHARACTERS
            if is_too_long or not _OTHER_FORMAT.match(value):
                return simplemrs.decode(str(value))
        with warnings.catch_warnings(action="ignore"):
            return read_with_delphin(value)
    except InputError:
        if message := describe_unsupported_format(value):
            raise InputError(message) from None
        raise


def to_delphin(mrs: Mrs) -> Any:
    """Return `mrs` as PyDelphin's `delphin.mrs.MRS`.

    Predicates have no quotes or `_rel`, as when PyDelphin reads ACE's output, but keep their case.
    """
    rels = [
        EP(
            strip_symbol(tokens.decode_string(ep.symbol)),
            ep.label,
            ep.arguments | _collect_constants(ep),
        )
        for ep in mrs.predications
    ]
    try:
        hcons = [HCons(*constraint) for constraint in mrs.hcons]
    except ValueError as cause:
        raise EblError(
            f"PyDelphin cannot represent this MRS's handle constraints: {cause}"
        ) from None
    converted = MRS(
        mrs.top,
        mrs.index,
        rels,
        hcons=hcons,
        icons=[ICons(*constraint) for constraint in mrs.icons],
        variables={name: dict(properties) for name, properties in mrs.variables.items()},
    )
    for constant in converted.variables.keys() - mrs.variables.keys():
        del converted.variables[constant]  # PyDelphin treats non-CARG values as variables.
    return converted


def _collect_constants(ep: Predication) -> dict[str, str]:
    return dict(ep.other_constants) | ({} if ep.constant is None else {"CARG": ep.constant})
