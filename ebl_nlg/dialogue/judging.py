"""Blind pairwise comparison: the CSV file for the judges, and the count of their judgements."""

import json
import random
from collections import Counter
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from ebl_nlg.dialogue.csv_files import compute_row_id, read_csv_rows, write_csv_rows
from ebl_nlg.dialogue.reading import ErrorHandler
from ebl_nlg.dialogue.triples import Triple
from ebl_nlg.errors import InputError, Location
from ebl_nlg.files import PathLike
from ebl_nlg.ranking import storage
from ebl_nlg.ranking.bootstrap import Estimate, compute_bootstrap_estimate
from ebl_nlg.ranking.mert import compute_accuracy
from ebl_nlg.text.letters import normalise_text

_HEADER = ("id", "context", "message", "A", "B", "better")
_FILE_KIND = "judging-key"
_TIE = "tie"


@attrs.frozen
class Tally:
    systems: tuple[str, str]
    wins: tuple[int, int]
    ties: int
    unjudged: int
    preference: Estimate  # The first system's wins in percent; a tie counts as half.

    def __str__(self) -> str:
        lines = [f"{name}: better in {n}" for name, n in zip(self.systems, self.wins, strict=True)]
        lines.append(f"ties: {self.ties}; not judged: {self.unjudged}")
        lines.append(f"preference for {self.systems[0]}, with a 95% interval: {self.preference}%")
        return "\n".join(lines)


def write_pairs(
    csv_path: PathLike,
    key_path: PathLike,
    triples: Sequence[Triple],
    system_responses: Mapping[str, Sequence[str]],
) -> int:
    """Write the pairs on which the two systems differ to `csv_path`, and return their count.

    Only the file at `key_path` maps sides to systems. Each system is side A in half of the pairs.
    """
    pairs = sorted(
        {
            (*t[:2], a, b)
            for t, a, b in zip(triples, *system_responses.values(), strict=True)
            if normalise_text(a) != normalise_text(b)
        }
    )
    rng = random.Random(json.dumps(pairs))
    rng.shuffle(pairs)
    rows, first_sides = [], {}
    for index, (context, message, *responses) in enumerate(pairs):
        displayed = [context, message, *(responses[::-1] if index % 2 else responses)]
        first_sides[compute_row_id(*displayed)] = "ab"[index % 2]
        rows.append([compute_row_id(*displayed), *displayed, ""])
    rng.shuffle(rows)
    storage.save_record(
        key_path, _FILE_KIND, {"systems": list(system_responses), "first": first_sides}
    )
    write_csv_rows(csv_path, _HEADER, rows)
    return len(rows)


def tally_judgements(
    csv_paths: Sequence[PathLike], key_path: PathLike, report_error: ErrorHandler
) -> Tally:
    """Count the judgements in `csv_paths`, one file per judge. The interval resamples pairs."""
    systems, first_sides = storage.load_record(
        key_path, _FILE_KIND, lambda s: (tuple(s["systems"]), s["first"])
    )
    scores_by_pair: dict[str, list[float]] = {}
    for csv_path in csv_paths:
        for location, cells in read_csv_rows(csv_path, ("id", "better")):
            pair_id, judgement = map(str.lower, cells)
            if pair_id not in first_sides:
                report_error(InputError(f"the key has no pair {pair_id!r}", location))
            elif judgement in ("a", "b", _TIE):
                score = 0.5 if judgement == _TIE else float(judgement == first_sides[pair_id])
                scores_by_pair.setdefault(pair_id, []).append(score)
            elif judgement:
                report_error(
                    InputError(f"the judgement {cells[1]!r} is not A, B or {_TIE}", location)
                )
    if not scores_by_pair:
        message = f'no pair is judged yet: put A, B or {_TIE} in the column "better"'
        raise InputError(message, Location(str(csv_paths[0])))
    counts = Counter(score for scores in scores_by_pair.values() for score in scores)
    preference = compute_bootstrap_estimate(
        np.array([[sum(scores), len(scores)] for scores in scores_by_pair.values()]),
        compute_accuracy,
    )
    unjudged = len(first_sides) - len(scores_by_pair)
    return Tally(systems, (counts[1], counts[0]), counts[0.5], unjudged, preference)
