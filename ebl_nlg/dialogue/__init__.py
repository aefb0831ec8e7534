"""Context-sensitive response generation (Sordoni et al. 2015)."""

from ebl_nlg.dialogue.evaluation import (
    BM25,
    HUMAN,
    evaluate,
    generate_system_responses,
    list_system_names,
)
from ebl_nlg.dialogue.judging import tally_judgements, write_pairs
from ebl_nlg.dialogue.moses import read_nbest
from ebl_nlg.dialogue.reading import read_dialogues
from ebl_nlg.dialogue.references import (
    References,
    mine_references,
    read_references,
    write_references,
)
from ebl_nlg.dialogue.responder import Responder
from ebl_nlg.dialogue.training import DialogueSettings, train_responder
from ebl_nlg.dialogue.triples import Triple, extract_triples, sample_triples

__all__ = [
    "BM25",
    "HUMAN",
    "DialogueSettings",
    "References",
    "Responder",
    "Triple",
    "evaluate",
    "extract_triples",
    "generate_system_responses",
    "list_system_names",
    "mine_references",
    "read_dialogues",
    "read_nbest",
    "read_references",
    "sample_triples",
    "tally_judgements",
    "train_responder",
    "write_pairs",
    "write_references",
]
