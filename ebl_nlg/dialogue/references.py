"""Additional references for test triples: mining them, and reading their human ratings.

Triples are ranked by d(m', m) * (alpha * d(r', r) + (1 - alpha) * epsilon), where d is BM25
(Sordoni et al. 2015, section 5.2).
"""

from collections.abc import Iterator, Mapping, Sequence
from statistics import mean

import attrs

from ebl_nlg.dialogue.corpus import Corpus
from ebl_nlg.dialogue.csv_files import compute_row_id, read_csv_rows, write_csv_rows
from ebl_nlg.dialogue.reading import ErrorHandler
from ebl_nlg.dialogue.retrieval import BM25Index, select_top_indices
from ebl_nlg.dialogue.triples import Triple, extract_words
from ebl_nlg.errors import InputError, Location
from ebl_nlg.files import PathLike

_MIN_RATING = 4
_HEADER = ("id", "context", "message", "response", "candidate", "rating")
_OVERSAMPLING_FACTOR = 20  # Triples retrieved per reference, since many share a response.


@attrs.frozen
class References:
    """The accepted references by triple id. `str()` summarises the counts."""

    extra: Mapping[str, Sequence[str]]
    rated: int
    unrated: int
    rejected: int

    def has_triple(self, triple: Triple) -> bool:
        return compute_row_id(*triple) in self.extra

    def get_texts(self, triple: Triple) -> list[str]:
        return [triple.response, *self.extra.get(compute_row_id(*triple), ())]

    def __str__(self) -> str:
        return (
            f"{self.rated} mined references rated {_MIN_RATING} or more, and {self.unrated} "
            f"unrated; {self.rejected} rated lower are excluded"
        )


def mine_references(
    triples: Sequence[Triple],
    dialogues: Sequence[Sequence[str]],
    *,
    count: int = 15,
    alpha: float = 0.5,
    epsilon: float = 1.0,
) -> Iterator[tuple[Triple, str]]:
    """Yield up to `count` other responses from `dialogues` for each triple, best first."""
    corpus = Corpus.from_dialogues(dialogues)
    size = len(corpus.encoder.vocabulary)
    messages, responses = (
        BM25Index.from_sentences(p, size) for p in (corpus.encoded.message, corpus.encoded.response)
    )
    for triple in dict.fromkeys(triples):
        query = corpus.encoder.encode_turns([triple.message, triple.response])
        scores = messages.compute_scores(query[0]) * (
            alpha * responses.compute_scores(query[1]) + (1 - alpha) * epsilon
        )
        seen = {tuple(extract_words(triple.response))}
        for index in select_top_indices(scores, _OVERSAMPLING_FACTOR * count).tolist():
            if len(seen) > count or scores[index] <= 0:
                break
            response = corpus.triples[index].response
            if (words := tuple(extract_words(response))) not in seen:
                seen.add(words)
                yield triple, response


def write_references(path: PathLike, mined: Sequence[tuple[Triple, str]]) -> None:
    write_csv_rows(
        path, _HEADER, ([compute_row_id(*triple), *triple, text, ""] for triple, text in mined)
    )


def read_references(paths: Sequence[PathLike], report_error: ErrorHandler) -> References:
    """Read `paths`, one CSV file per rater. A reference's rating is the mean over the raters."""
    ratings: dict[tuple[str, str], list[float]] = {}
    for path in paths:
        for location, (triple_id, text, rating) in read_csv_rows(
            path, ("id", "candidate", "rating")
        ):
            try:
                values = _parse_rating(triple_id, text, rating, location)
            except InputError as error:
                report_error(error)
            else:
                ratings.setdefault((triple_id.lower(), text), []).extend(values)
    if not ratings:
        raise InputError("no row has a valid reference", Location(str(paths[0])))
    extra: dict[str, list[str]] = {triple_id: [] for triple_id, _ in ratings}
    for (triple_id, text), values in ratings.items():
        if not values or mean(values) >= _MIN_RATING:
            extra[triple_id].append(text)
    accepted_count, unrated = (
        sum(map(len, extra.values())),
        sum(not values for values in ratings.values()),
    )
    return References(extra, accepted_count - unrated, unrated, len(ratings) - accepted_count)


def _parse_rating(triple_id: str, text: str, rating: str, location: Location) -> list[float]:
    if not triple_id or not text:
        raise InputError("the row's id or candidate is empty", location)
    if not rating:
        return []
    try:
        if 1 <= (value := float(rating.replace(",", "."))) <= 5:
            return [value]
    except ValueError:
        pass
    raise InputError(f"the rating {rating!r} is not a number from 1 to 5", location)
