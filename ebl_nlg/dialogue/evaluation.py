"""BLEU and METEOR for each system of a model, with the random and human bounds."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from ebl_nlg.dialogue.candidates import DEFAULT_CANDIDATE_COUNT, Query
from ebl_nlg.dialogue.metrics import MetricScorer, compute_corpus_bleu, compute_mean_meteor
from ebl_nlg.dialogue.references import References
from ebl_nlg.dialogue.responder import Responder, Source, compute_scores
from ebl_nlg.dialogue.triples import Triple
from ebl_nlg.errors import InputError
from ebl_nlg.ranking.bootstrap import Estimate, compute_bootstrap_estimate, format_markdown_table
from ebl_nlg.ranking.neural.training import ProgressCallback, ignore_progress
from ebl_nlg.ranking.sentences import FloatArray

RANDOM, BM25, HUMAN = "random", "BM25 alone", "human"

_LEAVE_ONE_OUT_TRIALS = 100
_PROGRESS_INTERVAL = 250


@attrs.frozen
class SystemResult:
    system: str
    bleu: Estimate
    meteor: Estimate


@attrs.frozen
class Evaluation:
    """`str()` formats it as a table."""

    rows: tuple[SystemResult, ...]
    meteor_title: str
    note: str

    def __str__(self) -> str:
        cells = [[row.system, f"{row.bleu:.2f}", f"{row.meteor:.2f}"] for row in self.rows]
        header = ["System", "BLEU", self.meteor_title]
        return f"{format_markdown_table([header, *cells])}\n\n{self.note}"


def list_system_names(responder: Responder) -> list[str]:
    tuned = (
        f"{source}: {name}" for source in responder.sources for name in responder.systems[source]
    )
    return [RANDOM, BM25, *tuned]


def generate_system_responses(
    responder: Responder,
    triples: Sequence[Triple],
    candidates: int = DEFAULT_CANDIDATE_COUNT,
    progress: ProgressCallback = ignore_progress,
) -> dict[str, list[str]]:
    """Return, by system name, the response to the context and message of each of `triples`."""
    system_responses: dict[str, list[str]] = {name: [] for name in list_system_names(responder)}
    rng, retriever = np.random.default_rng(0), responder.retriever
    for done_count, triple in enumerate(triples, 1):
        query = Query.from_turns(triple[:2], responder.vocabulary)
        system_responses[RANDOM].append(retriever.texts[rng.choice(retriever.response_ids)])
        system_responses[BM25].append(
            responder.get_text(responder.generate_candidates("ir", query, 1), 0, query)
        )
        for source in responder.sources:
            for name, text in _select_responses(responder, source, query, candidates).items():
                system_responses[f"{source}: {name}"].append(text)
        if done_count % _PROGRESS_INTERVAL == 0:
            progress(f"answered {done_count} of {len(triples)}")
    return system_responses


def _select_responses(
    responder: Responder, source: Source, query: Query, candidate_count: int
) -> dict[str, str]:
    candidate_list, systems = (
        responder.generate_candidates(source, query, candidate_count),
        responder.systems[source],
    )
    if not len(candidate_list.sentences):
        return dict.fromkeys(systems, "")
    columns = responder.compute_features(candidate_list, query, set().union(*systems.values()))
    top_indices = {
        name: int(compute_scores(columns, weights).argmax()) for name, weights in systems.items()
    }
    return {
        name: responder.get_text(candidate_list, index, query)
        for name, index in top_indices.items()
    }


def evaluate(
    triples: Sequence[Triple],
    system_responses: Mapping[str, Sequence[str]],
    references: References | None = None,
) -> Evaluation:
    """Score `system_responses` against the responses of `triples` and any extra `references`."""
    if not triples:
        raise InputError("there is no message with a response to test on")
    scorer = MetricScorer()
    reference_texts = [
        tuple(references.get_texts(triple)) if references else (triple.response,)
        for triple in triples
    ]
    tables = {
        name: scorer.compute_rows(texts, reference_texts)
        for name, texts in system_responses.items()
    }
    note = f"{len(triples)} triples, with 95% bootstrap intervals. "
    if references is None:
        note += "Each has one reference, so there is no human bound."
    else:
        note += f"Beside the true responses there are {references}."
        if multiple_references := [group for group in reference_texts if len(group) > 1]:
            name = "leave one out" + (" (unrated references)" if references.unrated else "")
            tables[name] = _score_leave_one_out(scorer, multiple_references)
    rows = (
        SystemResult(
            name,
            compute_bootstrap_estimate(table, compute_corpus_bleu),
            compute_bootstrap_estimate(table, compute_mean_meteor),
        )
        for name, table in tables.items()
    )
    return Evaluation(tuple(rows), scorer.meteor_title, note)


def _score_leave_one_out(scorer: MetricScorer, references: Sequence[tuple[str, ...]]) -> FloatArray:
    """Score one random reference against the others, and average the statistics of many trials."""
    rng = np.random.default_rng(0)
    rows = []
    for texts in references:
        draws = rng.integers(len(texts), size=_LEAVE_ONE_OUT_TRIALS).tolist()
        rows.append(
            np.mean(
                [scorer.compute_row(texts[i], texts[:i] + texts[i + 1 :]) for i in draws], axis=0
            )
        )
    return np.array(rows)
