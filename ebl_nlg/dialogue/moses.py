"""Moses n-best files, whose lines read `id ||| text ||| Name= 1.5 -2 Other= 0 ||| total`."""

import html

from ebl_nlg.dialogue.reading import ErrorHandler, find_turn_error, read_lines
from ebl_nlg.errors import InputError, Location
from ebl_nlg.files import PathLike
from ebl_nlg.ranking.examples import Candidate

type MosesLists = dict[int, list[Candidate]]

_MAX_ID_DIGITS = 9
_MAX_FEATURE_VALUE = 1e12  # Sums of squares must stay finite.


def read_nbest(path: PathLike, report_error: ErrorHandler) -> MosesLists:
    """Return the candidates in `path` by list id, which counts from 0.

    An invalid line is passed to `report_error` and skipped. Raise `InputError` if none is valid.
    """
    lists: MosesLists = {}
    for line_number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            list_id, candidate = _parse_entry(line)
        except InputError as error:
            report_error(InputError(error.message, Location(str(path), line_number)))
        else:
            lists.setdefault(list_id, []).append(candidate)
    if not lists:
        raise InputError("the file has no valid n-best line", Location(str(path)))
    return lists


def _parse_entry(line: str) -> tuple[int, Candidate]:
    fields = [field.strip() for field in line.split("|||")]
    if len(fields) < 3 or not fields[0].isdecimal() or len(fields[0]) > _MAX_ID_DIGITS:
        raise InputError("expected an n-best line: id ||| text ||| features ||| total")
    if error_message := find_turn_error(fields[1]):
        raise InputError(f"the candidate {error_message}")
    features = {}
    name, value_index = "", 0
    for field in fields[2].split():
        if field.endswith(("=", ":")):
            name, value_index = field[:-1], 0
        else:
            features[f"n-best {name} {value_index}"] = _parse_feature_value(field)
            value_index += 1
    return int(fields[0]), Candidate(html.unescape(fields[1]), features)


def _parse_feature_value(field: str) -> float:
    try:
        if abs(value := float(field)) <= _MAX_FEATURE_VALUE:
            return value
    except ValueError:
        pass
    raise InputError(
        f"the feature value {field!r} is not a number within ±{_MAX_FEATURE_VALUE:.0e}"
    )
