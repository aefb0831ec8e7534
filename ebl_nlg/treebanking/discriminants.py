"""Distinguishing a sentence's readings by discriminants (Carter 1997, "The TreeBanker")."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ebl_nlg.api.readings import Reading
from ebl_nlg.parsing.tokens import PositionedToken
from ebl_nlg.parsing.trees import get_tokens

PHRASE, ENTRY, RULE = KINDS = "phrase", "entry", "rule"  # From the easiest to answer.

# An easier kind has priority only if it separates at least this fraction of the readings.
_MIN_SPLIT_FRACTION = 0.2


class Discriminant(NamedTuple):
    """The claim that tokens `start` to `end` are a phrase, or the entry or rule `name`."""

    kind: str
    start: int
    end: int
    name: str = ""


type Answers = Mapping[Discriminant, bool]


class CandidateReadings:
    """The readings of one sentence, best first."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        self._questions: dict[Discriminant, str] = {}
        self._readings = [
            (reading, frozenset(self._extract_discriminants(reading))) for reading in readings
        ]

    def filter_readings(self, answers: Answers) -> list[Reading]:
        return [reading for reading, _ in self._find_agreeing(answers)]

    def select_discriminant(
        self, answers: Answers, excluded: Collection[Discriminant] = ()
    ) -> Discriminant | None:
        """Return a discriminant that splits the readings left by `answers`, or None if none does.

        Easier kinds are preferred, then more even splits. Those in `excluded` are skipped.
        """
        remaining = self._find_agreeing(answers)
        counts = Counter(
            discriminant
            for _, discriminants in remaining
            for discriminant in discriminants
            if discriminant not in excluded
        )
        split_fractions = {
            discriminant: min(count, len(remaining) - count) / len(remaining)
            for discriminant, count in counts.items()
        }

        def compute_priority(discriminant: Discriminant) -> tuple[float, ...]:
            kind_priority = (
                -KINDS.index(discriminant.kind)
                if split_fractions[discriminant] >= _MIN_SPLIT_FRACTION
                else -len(KINDS)
            )
            return (
                kind_priority,
                split_fractions[discriminant],
                discriminant.start - discriminant.end,
            )

        return max(
            sorted(
                discriminant for discriminant in split_fractions if split_fractions[discriminant]
            ),
            key=compute_priority,
            default=None,
        )

    def format_question(self, discriminant: Discriminant) -> str:
        return self._questions[discriminant]

    def _find_agreeing(self, answers: Answers) -> list[tuple[Reading, frozenset[Discriminant]]]:
        return [
            (reading, discriminants)
            for reading, discriminants in self._readings
            if all(
                (discriminant in discriminants) == answer
                for discriminant, answer in answers.items()
            )
        ]

    def _extract_discriminants(self, reading: Reading) -> Iterator[Discriminant]:
        sentence = get_tokens(reading.derivation)
        for node in reading.derivation.nodes():
            tokens, sign = get_tokens(node), node.sign
            span = tokens[0].start, tokens[-1].end
            discriminants = [Discriminant(RULE if node.daughters else ENTRY, *span, sign.name)]
            discriminants += [Discriminant(PHRASE, *span)] * (len(tokens) > 1)
            for discriminant in discriminants:
                if discriminant not in self._questions:
                    predicates = [relation[0] for relation in sign.relations]
                    self._questions[discriminant] = _build_question(
                        discriminant, sentence, predicates
                    )
                yield discriminant


def _build_question(
    discriminant: Discriminant, sentence: Sequence[PositionedToken], predicates: Sequence[str]
) -> str:
    bracketed_sentence = " ".join(
        "[" * (token.start == discriminant.start)
        + token.form
        + "]" * (token.end == discriminant.end)
        for token in sentence
    )
    predicate_list = f" ({', '.join(predicates)})" if predicates else ""
    descriptions = {
        PHRASE: "one phrase",
        ENTRY: f"the word {discriminant.name}{predicate_list}",
        RULE: f"built by the rule {discriminant.name}{predicate_list}",
    }
    return f"{bracketed_sentence}\nIs the part in brackets {descriptions[discriminant.kind]}?"
