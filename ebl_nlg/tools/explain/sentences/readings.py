"""The derivations of a sentence that parses, and the discriminants among its readings."""

from collections.abc import Iterator, Sequence

from ebl_nlg.api.readings import Reading
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parsing.trees import get_tokens
from ebl_nlg.tools.explain.constraint_index import build_reference
from ebl_nlg.tools.explain.sentences.results import DerivationNode, Difference
from ebl_nlg.treebanking.discriminants import PHRASE, Answers, CandidateReadings, Discriminant

_MAX_DIFFERENCES = 12


def format_phrase(derivation: Derivation) -> str:
    """Return the text of `derivation`. For a word, this has only the affixes applied so far."""
    if derivation.is_word:
        forms, tokens = derivation.words[0], get_tokens(derivation)
        if [*map(str.casefold, forms)] != [token.form.casefold() for token in tokens]:
            return " ".join(forms)
    return format_tokens(derivation)


def format_tokens(derivation: Derivation) -> str:
    """Return the tokens under `derivation`, in the order of the sentence."""
    tokens = sorted(get_tokens(derivation), key=lambda token: token.start)
    return " ".join(token.form for token in tokens)


def describe_derivation(reading: Reading, grammar: Grammar) -> DerivationNode:
    """Return the derivation of `reading` below its root, with the location of each sign."""
    top = _describe_node(reading.derivation)
    root = grammar.get_roots([reading.root])[0]
    return DerivationNode(build_reference(root), top.text, (), (top,))


def _describe_node(node: Derivation) -> DerivationNode:
    return DerivationNode(
        build_reference(node.sign),
        format_phrase(node),
        tuple(relation[0] for relation in node.sign.relations),
        tuple(map(_describe_node, node.daughters)),
    )


def find_differences(readings: Sequence[Reading]) -> tuple[Difference, ...]:
    """Return discriminants that together tell `readings` apart, the most even split first."""
    candidates = CandidateReadings(readings)
    numbers = {id(reading): number for number, reading in enumerate(readings, 1)}
    differences: dict[Discriminant, Difference] = {}
    queue: list[dict[Discriminant, bool]] = [{}]
    for answers in queue:
        discriminant = candidates.select_discriminant(answers)
        if discriminant is not None and len(differences) < _MAX_DIFFERENCES:
            for claim in (discriminant, *_find_opposite(candidates, answers, discriminant)):
                matching = candidates.filter_readings({claim: True})
                differences[claim] = Difference(
                    _describe_discriminant(claim, matching[0].derivation),
                    tuple(numbers[id(reading)] for reading in matching),
                )
            queue += [answers | {discriminant: answer} for answer in (True, False)]
    return tuple(differences.values())


def _find_opposite(
    candidates: CandidateReadings, answers: Answers, discriminant: Discriminant
) -> Iterator[Discriminant]:
    """Yield up to one discriminant that excludes `discriminant` in the readings of `answers`."""
    tried = [discriminant]
    while len(tried) <= _MAX_DIFFERENCES and (
        other := candidates.select_discriminant(answers, tried)
    ):
        if not candidates.filter_readings({**answers, discriminant: True, other: True}):
            yield other
            return
        tried.append(other)


def _describe_discriminant(discriminant: Discriminant, derivation: Derivation) -> str:
    """Describe `discriminant`, which holds of `derivation`."""
    node = next(
        node
        for node in derivation.nodes()
        if (get_tokens(node)[0].start, get_tokens(node)[-1].end) == discriminant[1:3]
        and discriminant.name in ("", node.sign.name)
    )
    role = (
        "a phrase, by"
        if discriminant.kind == PHRASE
        else "built by"
        if node.daughters
        else "the entry"
    )
    return f'"{format_tokens(node)}" is {role} {build_reference(node.sign)}'
