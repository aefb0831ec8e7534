"""Fast sentence generation from MRS with DELPH-IN grammars and explanation-based learning."""

# Every import is lazy, so that a command loads only the modules that it uses.
lazy from ebl_nlg.api.batches import Batch
lazy from ebl_nlg.api.generator import Generator
lazy from ebl_nlg.api.paraphraser import Paraphraser
lazy from ebl_nlg.api.parser import Parser
lazy from ebl_nlg.api.readings import ParseResult, Reading
lazy from ebl_nlg.api.reranker import load_ranker
lazy from ebl_nlg.api.results import Result
lazy from ebl_nlg.api.transferer import Transferer, TransferResult
lazy from ebl_nlg.corpus import Item, read_items
lazy from ebl_nlg.corpus.suites import read_test_suite
lazy from ebl_nlg.ebl.subgrammar import Subgrammar, load_subgrammar
lazy from ebl_nlg.ebl.templates import Template
lazy from ebl_nlg.errors import EblError, PatternError, RecordError
lazy from ebl_nlg.grammar.grammar import Grammar, load_grammar
lazy from ebl_nlg.parallel import Workers
lazy from ebl_nlg.rendering.pattern import SentencePattern
lazy from ebl_nlg.tools.browse.browser import Browser
lazy from ebl_nlg.tools.check.checker import check_grammar
lazy from ebl_nlg.tools.check.proposals import TriggerProposer
lazy from ebl_nlg.tools.compare.generation import compare_runs, read_run, run_of
lazy from ebl_nlg.tools.compare.parse_runs import parse_suite, read_parse_run
lazy from ebl_nlg.tools.compare.parsing import compare_parse_runs
lazy from ebl_nlg.tools.explain.explainer import Explainer
lazy from ebl_nlg.tools.explain.findings import Explanation
lazy from ebl_nlg.tools.explain.sentences.explainer import SentenceExplainer
lazy from ebl_nlg.tools.explain.sentences.results import SentenceExplanation
lazy from ebl_nlg.training.ranker_training import train_ranker
lazy from ebl_nlg.training.subgrammar_training import Trainer, train

__all__ = [
    "Batch",
    "Browser",
    "EblError",
    "Explainer",
    "Explanation",
    "Generator",
    "Grammar",
    "Item",
    "Paraphraser",
    "ParseResult",
    "Parser",
    "PatternError",
    "Reading",
    "RecordError",
    "Result",
    "SentenceExplainer",
    "SentenceExplanation",
    "SentencePattern",
    "Subgrammar",
    "Template",
    "Trainer",
    "TransferResult",
    "Transferer",
    "TriggerProposer",
    "Workers",
    "check_grammar",
    "compare_parse_runs",
    "compare_runs",
    "load_grammar",
    "load_ranker",
    "load_subgrammar",
    "parse_suite",
    "read_items",
    "read_parse_run",
    "read_run",
    "read_test_suite",
    "run_of",
    "train",
    "train_ranker",
]
