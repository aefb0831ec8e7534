"""Training a response generator."""

from collections.abc import Sequence

import attrs

from ebl_nlg.dialogue.candidates import DEFAULT_CANDIDATE_COUNT, Query
from ebl_nlg.dialogue.corpus import Corpus
from ebl_nlg.dialogue.detokenisation import learn_truecasing
from ebl_nlg.dialogue.moses import MosesLists
from ebl_nlg.dialogue.phrase_decoder import DECODER_FEATURES, PhraseDecoder
from ebl_nlg.dialogue.responder import (
    MAIN_MODEL,
    NBEST_SOURCE,
    SUPPLIED_SOURCE,
    Responder,
    Source,
    Systems,
)
from ebl_nlg.dialogue.retrieval import Retriever
from ebl_nlg.dialogue.triples import Triple, extract_triples, sample_triples
from ebl_nlg.dialogue.tuning import TuningExample, TuningLists, tune_decoder
from ebl_nlg.errors import InputError
from ebl_nlg.files import PathLike
from ebl_nlg.ranking.neural.settings import MODEL_NAMES, ModelKind, NeuralSettings
from ebl_nlg.ranking.neural.training import ProgressCallback, ignore_progress

_TRUECASING_SAMPLE_SIZE = 50_000


@attrs.frozen(kw_only=True)
class DialogueSettings:
    sources: tuple[Source, ...] = ("retrieval",)  # The first is the model's default.
    neural: NeuralSettings = attrs.Factory(NeuralSettings)
    # Train for the number of epochs that processes closest to this many triples in total.
    target_triple_count: int | None = 900_000
    frequent_bigram: bool = False  # Drop triples without a frequent bigram, as the paper does.
    tuning_size: int = 2000
    candidate_count: int = DEFAULT_CANDIDATE_COUNT
    train_all_systems: bool = False  # Also train and tune every system of the paper's table.

    def get_neural_settings(self, triple_count: int) -> NeuralSettings:
        if self.target_triple_count is None:
            return self.neural
        epoch_count = max(1, round(self.target_triple_count / triple_count))
        return attrs.evolve(self.neural, epochs=min(self.neural.epochs, epoch_count))


def train_responder(
    dialogues: Sequence[Sequence[str]],
    tuning: Sequence[Sequence[str]],
    settings: DialogueSettings | None = None,
    *,
    nbest: MosesLists | None = None,
    progress: ProgressCallback = ignore_progress,
    checkpoints: PathLike | None = None,
) -> Responder:
    """Train on `dialogues`, and tune the weights on the dialogues in `tuning`.

    `nbest` has another decoder's lists for the triples of `tuning`, to tune weights for such lists.
    """
    settings = settings or DialogueSettings()
    held_out = extract_triples(tuning)
    if not held_out:
        raise InputError("the tuning dialogues have no message with a response")
    if nbest and max(nbest) >= len(held_out):
        raise InputError(
            f"the n-best file has list id {max(nbest)}, "
            f"but there are only {len(held_out)} tuning triples"
        )
    corpus = Corpus.from_dialogues(dialogues, frequent_bigram=settings.frequent_bigram)
    vocabulary = corpus.encoder.vocabulary
    progress(f"{len(corpus.triples)} triples, {len(vocabulary)} words")

    def build_example(triple: Triple) -> TuningExample:
        return TuningExample(
            Query.from_turns(triple[:2], vocabulary), corpus.encoder.encode_turns([triple.response])
        )

    examples = [build_example(triple) for triple in sample_triples(held_out, settings.tuning_size)]
    kinds: tuple[ModelKind, ...] = (
        ("rlmt", "dcgm1", "dcgm2") if settings.train_all_systems else ("dcgm2",)
    )
    schedule = settings.get_neural_settings(len(corpus.triples))
    neural = {
        MODEL_NAMES[kind]: corpus.train_neural_model(
            kind, held_out, schedule, progress, checkpoints
        )
        for kind in kinds
    }
    decoder = None
    if "mt" in settings.sources:
        progress("finding phrase pairs")
        decoder = tune_decoder(PhraseDecoder.train(corpus.encoded, len(vocabulary)), examples)
    spellings = learn_truecasing(
        t.response for t in sample_triples(corpus.triples, _TRUECASING_SAMPLE_SIZE)
    )
    sources = list(dict.fromkeys([*settings.sources, "retrieval"]))
    retriever = Retriever.train(corpus, neural[MAIN_MODEL])
    responder = Responder(vocabulary, spellings, neural, retriever, decoder, sources, {})
    systems: dict[str, Systems] = {}
    for source in responder.sources:
        progress(f"tuning the weights for {source} on {len(examples)} triples")
        systems |= _tune_source(responder, source, examples, settings)
    candidate_lists = (
        (build_example(held_out[n]), responder.encode_candidates(entries))
        for n, entries in (nbest or {}).items()
    )
    if lists := TuningLists.from_candidates(responder, candidate_lists, ()):
        systems[NBEST_SOURCE] = lists.tune_default_system()
    return attrs.evolve(responder, systems=systems)


def _tune_source(
    responder: Responder,
    source: Source,
    examples: Sequence[TuningExample],
    settings: DialogueSettings,
) -> dict[str, Systems]:
    candidate_lists = (
        (example, responder.generate_candidates(source, example.query, settings.candidate_count))
        for example in examples
    )
    tunes_paper_systems = settings.train_all_systems and source in ("ir", "mt")
    lists = TuningLists.from_candidates(
        responder, candidate_lists, responder.neural if tunes_paper_systems else ()
    )
    if lists is None:
        raise InputError(f"the source {source} gives no candidates; train on more dialogues")
    systems = lists.tune_default_system()
    if tunes_paper_systems:
        base = {"BM25": 1.0}
        if responder.decoder and source == "mt":
            base = dict(zip(DECODER_FEATURES, responder.decoder.weights.tolist(), strict=True))
        systems = lists.tune_paper_systems(base) | systems
    return {source: systems} | (
        {SUPPLIED_SOURCE: lists.tune_supplied_system()} if source == "retrieval" else {}
    )
