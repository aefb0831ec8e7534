# cython: language_level=3, auto_pickle=False
"""SimpleMRS (https://github.com/delph-in/docs/wiki/MrsRFC) to and from `Mrs`."""

import functools
import itertools
from collections.abc import Iterable

import cython

from ebl_nlg.errors import InputError
from ebl_nlg.semantics import tokens
from ebl_nlg.semantics.mrs import Mrs, Predication, Properties, get_variable_sort, quote_string
from ebl_nlg.semantics.scanner import Scanner, TokenCache
from ebl_nlg.text.letters import normalise_text

MAX_CHARACTERS = 1_000_000
MAX_PREDICATIONS = 500
MAX_CONSTANTS = 100

_MAX_CACHED_PROPERTIES = 4096

_PREDICATES = cython.declare(TokenCache, TokenCache(tokens.decode_predicate))
_FEATURES = cython.declare(TokenCache, TokenCache(tokens.decode_feature))
_RELATIONS = cython.declare(TokenCache, TokenCache(tokens.decode_relation))
_VARIABLES = cython.declare(TokenCache, TokenCache(tokens.decode_variable))
_PROPERTIES = cython.declare(TokenCache, TokenCache(tokens.decode_properties))
_CONSTANTS = cython.declare(TokenCache, TokenCache(tokens.decode_string))


def decode(text: str) -> Mrs:
    """Read one MRS, or raise `InputError` with a line and column within `text`."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the MRS is longer than the limit of {MAX_CHARACTERS:,} characters")
    scanner: Scanner = Scanner.__new__(Scanner)
    try:
        has_unicode_spaces = "\xa0" in text or "\u3000" in text or "\ufeff" in text
        scanner.start(tokens.normalise_spaces(text) if has_unicode_spaces else text)
        return _read_mrs(scanner)
    except UnicodeEncodeError:
        raise InputError("the MRS is not valid Unicode text") from None
    except ValueError as cause:
        raise scanner.build_unexpected_token_error(str(cause)) from None


@cython.cfunc
def _read_mrs(scanner: Scanner) -> Mrs:
    scanner.skip_comments()
    if not scanner.accept(ord("[")):
        raise scanner.build_unexpected_token_error("expected the '[' that opens an MRS")
    scanner.skip_surface()
    mrs: Mrs = Mrs.__new__(Mrs)
    mrs.predications, mrs.variables, mrs.hcons, mrs.icons = [], {}, [], []
    while not scanner.accept(ord("]")):
        _read_section(scanner, mrs)
    scanner.skip_comments()
    if scanner.position < scanner.size:
        raise scanner.build_unexpected_token_error(
            "expected nothing after the ']' that closes the MRS"
        )
    return mrs


@cython.cfunc
def _read_section(scanner: Scanner, mrs: Mrs) -> cython.int:
    name: str = _read_feature(scanner)
    if not name:
        raise scanner.build_unexpected_token_error(
            "expected the next part of the MRS or its closing ']'"
        )
    if name in ("TOP", "LTOP") and mrs.top is None:
        mrs.top = _read_variable(scanner, mrs.variables)
    elif name == "INDEX" and mrs.index is None:
        mrs.index = _read_variable(scanner, mrs.variables)
    elif name == "RELS" and not mrs.predications:
        _read_predications(scanner, mrs)
    elif name == "HCONS" and not mrs.hcons:
        _read_constraints(scanner, name, mrs.hcons, mrs.variables)
    elif name == "ICONS" and not mrs.icons:
        _read_constraints(scanner, name, mrs.icons, mrs.variables)
    else:
        raise scanner.build_error(
            f"an MRS has one each of TOP, INDEX, RELS, HCONS, ICONS; {name} is extra"
        )
    return 0


@cython.cfunc
def _read_feature(scanner: Scanner) -> str:
    """Read `NAME:`, or return "" and leave `token_start` at the offset of the missing name."""
    name: str = scanner.read_word(_FEATURES)
    start: cython.Py_ssize_t = scanner.token_start
    has_colon: cython.bint = scanner.accept(ord(":"))
    scanner.token_start = start
    if name and not has_colon:
        raise scanner.build_unexpected_token_error("expected a name and a colon, such as 'ARG1:'")
    return name


@cython.cfunc
def _read_predications(scanner: Scanner, mrs: Mrs) -> cython.int:
    if not scanner.accept(ord("<")):
        raise scanner.build_unexpected_token_error("expected '<' after 'RELS:'")
    while scanner.accept(ord("[")):
        if len(mrs.predications) == MAX_PREDICATIONS:
            raise scanner.build_error(f"the MRS has more than the limit of {MAX_PREDICATIONS} EPs")
        mrs.predications.append(_read_predication(scanner, mrs.variables))
    if not scanner.accept(ord(">")):
        raise scanner.build_unexpected_token_error(
            "expected the '[' of an EP or the '>' that closes RELS"
        )
    return 0


@cython.cfunc
def _read_predication(scanner: Scanner, variables: dict[str, Properties]) -> Predication:
    ep: Predication = Predication.__new__(Predication)
    ep.predicate, ep.symbol = scanner.read_predicate(_PREDICATES)
    ep.arguments, ep.other_constants = {}, ()
    scanner.skip_surface()
    while not scanner.accept(ord("]")):
        role: str = _read_feature(scanner)
        if not role:
            raise scanner.build_unexpected_token_error(
                f"expected a role or the ']' that closes {ep.predicate}"
            )
        if role == "LBL" and ep.label is None:
            ep.label = _read_variable(scanner, variables)
        elif role == "CARG" and ep.constant is None:
            ep.constant = normalise_text(_read_constant(scanner))
        elif role in ("LBL", "CARG") or _has_role(ep, role):
            raise scanner.build_error(f"{ep.predicate} has {role} twice")
        elif scanner.peek() == ord('"'):
            if len(ep.other_constants) == MAX_CONSTANTS:
                raise scanner.build_error(f"{ep.predicate} has more than {MAX_CONSTANTS} constants")
            ep.other_constants = tuple(
                sorted([*ep.other_constants, (role, _read_constant(scanner))])
            )
        else:
            ep.arguments[role] = _read_variable(scanner, variables)
    if ep.label is None:
        raise scanner.build_error(f"{ep.predicate} has no LBL")
    return ep


@cython.cfunc
def _has_role(ep: Predication, role: str) -> cython.bint:
    return role in ep.arguments or (bool(ep.other_constants) and role in dict(ep.other_constants))


@cython.cfunc
def _read_constant(scanner: Scanner) -> str:
    constant: str = scanner.read_value(_CONSTANTS)
    if scanner.position == scanner.token_start:
        raise scanner.build_unexpected_token_error("expected a string after 'CARG:'")
    return constant


@cython.cfunc
def _read_variable(scanner: Scanner, variables: dict[str, Properties]) -> str:
    name: str = scanner.read_word(_VARIABLES)
    if scanner.accept(ord("[")):
        try:
            properties = scanner.read_bracketed(_PROPERTIES)
            previous = variables.get(name)
            variables[name] = (
                tokens.merge_properties(previous + properties) if previous else properties
            )
        except ValueError as cause:
            raise scanner.build_error(f"{name}: {cause}") from None
    else:
        variables.setdefault(name, ())
    return name


@cython.cfunc
def _read_constraints(
    scanner: Scanner,
    section_name: str,
    constraints: list[tuple[str, str, str]],
    variables: dict[str, Properties],
) -> cython.int:
    if not scanner.accept(ord("<")):
        raise scanner.build_unexpected_token_error(f"expected '<' after '{section_name}:'")
    while not scanner.accept(ord(">")):
        if scanner.peek() in b"]\0":
            raise scanner.build_unexpected_token_error(
                f"expected the '>' that closes {section_name}"
            )
        left = _read_variable(scanner, variables)
        relation = scanner.read_word(_RELATIONS)
        constraints.append((left, relation, _read_variable(scanner, variables)))
    return 0


def encode(mrs: Mrs, spans: Iterable[tuple[int, int] | None] = ()) -> str:
    """Return `mrs` as one line, with each variable's properties at its first occurrence.

    `spans` has the character span of each predication, or None where it is unknown.
    """
    unwritten = dict(mrs.variables)
    parts = ["["]
    for name, variable in (("TOP", mrs.top), ("INDEX", mrs.index)):
        if variable is not None:
            parts.append(f"{name}: {_format_variable(variable, unwritten)}")
    eps_with_spans = itertools.zip_longest(mrs.predications, spans)
    parts += [
        "RELS: <",
        *[_format_predication(ep, span, unwritten) for ep, span in eps_with_spans],
        ">",
    ]
    parts += ["HCONS: <", *_format_constraints(mrs.hcons, unwritten), ">"]
    if mrs.icons:
        parts += ["ICONS: <", *_format_constraints(mrs.icons, unwritten), ">"]
    return " ".join([*parts, "]"])


@cython.cfunc
def _format_predication(
    ep: Predication, span: tuple[int, int] | None, unwritten: dict[str, Properties]
) -> str:
    parts = ["[", ep.symbol]
    if span is not None:
        parts[1] += f"<{span[0]}:{span[1]}>"
    parts.append(f"LBL: {_format_variable(ep.label, unwritten)}")
    if ep.constant is not None:
        parts.append(f"CARG: {quote_string(ep.constant)}")
    parts += [f"{role}: {_format_variable(name, unwritten)}" for role, name in ep.arguments.items()]
    parts += [f"{role}: {quote_string(value)}" for role, value in ep.other_constants]
    return " ".join([*parts, "]"])


@cython.cfunc
def _format_constraints(
    constraints: list[tuple[str, str, str]], unwritten: dict[str, Properties]
) -> list[str]:
    return [
        f"{_format_variable(left, unwritten)} {relation} {_format_variable(right, unwritten)}"
        for left, relation, right in constraints
    ]


@cython.cfunc
def _format_variable(name: str, unwritten: dict[str, Properties]) -> str:
    properties = unwritten.pop(name, None)
    if not properties:
        return name
    return f"{name} [ {get_variable_sort(name)} {_format_properties(properties)} ]"


@functools.lru_cache(_MAX_CACHED_PROPERTIES)
def _format_properties(properties: Properties) -> str:
    return " ".join([f"{key}: {value}" for key, value in properties])
