"""How often each system ranks the reference wording first, with bootstrap intervals."""

from collections.abc import Iterable

import attrs
import numpy as np

from ebl_nlg.errors import InputError
from ebl_nlg.ranking.bootstrap import Estimate, compute_bootstrap_estimate, format_markdown_table
from ebl_nlg.ranking.examples import Example
from ebl_nlg.ranking.mert import compute_accuracy
from ebl_nlg.ranking.nbest_lists import compute_bleu_statistics
from ebl_nlg.ranking.overlap import compute_bleu
from ebl_nlg.ranking.ranker import COMBINED_SYSTEM, Ranker, compute_scores
from ebl_nlg.ranking.sentences import FloatArray
from ebl_nlg.ranking.text import (
    normalise_punctuated_wording,
    normalise_wording,
    tokenise,
)
from ebl_nlg.text.letters import normalise_text


@attrs.frozen
class SystemResult:
    system: str
    wording: Estimate  # Accuracy in percent, ignoring punctuation. All measures ignore case.
    exact: Estimate  # Accuracy in percent, including punctuation.
    bleu: Estimate


@attrs.frozen
class Comparison:
    """`str()` formats it as a table. The field names are the keys of `ranker evaluate --json`."""

    rows: tuple[SystemResult, ...]
    items: int
    skipped: int  # Items with only one wording, or whose candidates lack the reference's.

    def __str__(self) -> str:
        header = ["System", "Wording, %", "With punctuation, %", "BLEU"]
        cells = [
            [row.system, *map(format, (row.wording, row.exact, row.bleu))] for row in self.rows
        ]
        return (
            f"{format_markdown_table([header, *cells])}\n\n"
            f"{self.items} items, with 95% bootstrap intervals. {self.skipped} more have only one "
            "wording, or lack the source's."
        )


def evaluate(ranker: Ranker, examples: Iterable[Example]) -> Comparison:
    """Compare the systems of `ranker` on `examples`.

    An example counts only if its candidates have two or more wordings, including the reference's.
    """
    examples = list(examples)
    item_statistics = [
        _compute_system_statistics(ranker, example)
        for example in examples
        if _has_wording_choice(example)
    ]
    if not item_statistics:
        raise InputError("no item has two or more wordings with that of its source among them")
    rows = []
    for system in item_statistics[0]:
        table = np.array([by_system[system] for by_system in item_statistics])
        correct, exact = (
            compute_bootstrap_estimate(table[:, [column, 2]], compute_accuracy) for column in (0, 1)
        )
        rows.append(
            SystemResult(
                system, correct, exact, compute_bootstrap_estimate(table[:, 3:], compute_bleu)
            )
        )
    return Comparison(tuple(rows), len(item_statistics), len(examples) - len(item_statistics))


def _has_wording_choice(example: Example) -> bool:
    wordings = {normalise_wording(candidate.text) for candidate in example.candidates}
    return len(wordings) > 1 and normalise_wording(example.text) in wordings


def _compute_system_statistics(ranker: Ranker, example: Example) -> dict[str, FloatArray]:
    """Return a row for each system: wording match, exact match, 1, then the BLEU statistics."""
    texts, reference = [candidate.text for candidate in example.candidates], example.text
    matches = [
        [normalise(text) == normalise(reference) for text in texts]
        for normalise in (normalise_wording, normalise_punctuated_wording)
    ]
    tokens = [tokenise(text.lower()) for text in texts]
    bleu_statistics = compute_bleu_statistics(tokens, tokenise(reference.lower()))
    table = np.column_stack([*matches, np.ones(len(texts)), bleu_statistics])
    columns = ranker.models.compute_features(example.candidates, example.context)
    scores = {"shortest": -np.array([len(normalise_text(text)) for text in texts], float)}
    scores |= {name: compute_scores(columns, weights) for name, weights in ranker.systems.items()}
    without_context = ranker.models.compute_features(example.candidates, ())
    scores[f"{COMBINED_SYSTEM}, given no context"] = compute_scores(without_context, ranker.weights)
    distinct_indices = list(
        {normalise_text(text): index for index, text in enumerate(texts)}.values()
    )
    top_rows = {name: table[np.argmax(values)] for name, values in scores.items()}
    return {"at random": table[distinct_indices].mean(axis=0)} | top_rows
