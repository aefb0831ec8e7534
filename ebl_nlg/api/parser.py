"""From a sentence to readings. `Parser._run_pipeline` is the path of one input."""

import itertools
import time
from typing import Any, get_args

from ebl_nlg.api.arguments import (
    Names,
    parse_names,
    validate_choice,
    validate_count,
    validate_limits,
)
from ebl_nlg.api.readings import ParseResult, Reading
from ebl_nlg.api.results import BYTES_PER_PREDICATION
from ebl_nlg.chart.limits import DEFAULT_MEGABYTES, DEFAULT_TIMEOUT, ResourceLimiter
from ebl_nlg.chart.maxent import load_grammar_model
from ebl_nlg.chart.udf import UdfWriter
from ebl_nlg.ebl.application.phases import Route
from ebl_nlg.errors import EblError, RegexTimeoutError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parsing.chart_parser import ChartParser, Parse
from ebl_nlg.parsing.input_tokens import InputFormat
from ebl_nlg.parsing.token_structures import create_token_formatter
lazy from ebl_nlg.ebl.statistics.parsing_model import build_parsing_model
lazy from ebl_nlg.ebl.subgrammar import Subgrammar
lazy from ebl_nlg.parsing.trees import Labeller


class Parser:
    """Parses with one grammar. Several threads may call it; the calls are serialised.

    A `subgrammar` orders the readings and prunes the search, which is widened until it finds one.
    `roots` replaces the grammar's parsing roots. `timeout` (seconds) and `megabytes` limit each
    sentence. With `labels`, each reading has its labelled `tree`. With the `input_format` "yy" or
    "yy-rules", each input is a line of YY tokens instead of a sentence.
    """

    def __init__(
        self,
        grammar: Grammar,
        subgrammar: Subgrammar | None = None,
        *,
        roots: Names = (),
        timeout: float = DEFAULT_TIMEOUT,
        megabytes: float = DEFAULT_MEGABYTES,
        labels: bool = False,
        input_format: InputFormat = "text",
    ) -> None:
        validate_choice("input_format", input_format, get_args(InputFormat.__value__))
        validate_limits(timeout=timeout, megabytes=megabytes)
        self.grammar = grammar
        self.timeout, self.megabytes = timeout, megabytes
        with grammar.lock:
            self.model, self._policies = (
                (load_grammar_model(grammar), [])
                if subgrammar is None
                else build_parsing_model(subgrammar, grammar)
            )
            self.chart_parser = ChartParser(
                grammar, parse_names(roots), self.model, input_format=input_format
            )
            self.token_formatter = create_token_formatter(grammar)
            self._labeller = Labeller(grammar) if labels else None

    def parse(
        self, text: str, n: int | None = 1, *, parent_limiter: ResourceLimiter | None = None
    ) -> ParseResult:
        """Return the best `n` readings of `text`, or all for None.

        With a subgrammar, up to `n` come from the first search that finds any. If this call is part
        of a larger job, the limits of its `parent_limiter` apply as well as the parser's.
        """
        n = validate_count(n, "readings")
        with self.grammar.lock:
            start_time = time.perf_counter()
            try:
                limiter = ResourceLimiter(self.timeout, self.megabytes, parent_limiter)
                fields = self._run_pipeline(text, n, limiter)
            except RegexTimeoutError as error:
                fields = {"status": "limit", "limit": str(error)}
            except EblError as error:
                fields = {"status": "error", "error": str(error)}
            return ParseResult(**fields, ms=1000 * (time.perf_counter() - start_time))

    def _run_pipeline(self, text: str, n: int | None, limiter: ResourceLimiter) -> dict[str, Any]:
        """Return the fields of the result for `text`, except its time."""
        chart_parser = self.chart_parser
        sentence = chart_parser.read_sentence(text, limiter)
        if limiter.limit:  # Token mapping is incomplete.
            return {"status": "limit", "limit": limiter.limit}
        if not sentence.tokens:
            return {"status": "error", "error": "the sentence has no words"}
        words = chart_parser.build_words(sentence, limiter)
        uncovered = sentence.find_uncovered(words)
        if uncovered and not limiter.limit:
            return {"status": "none", "complete": True, "uncovered": tuple(uncovered)}
        words = chart_parser.filter_words(sentence, words, limiter)
        udf_writer = UdfWriter(token_formatter=self.token_formatter, model=self.model)
        for policy in [*self._policies, None] if n else [None]:
            parses = itertools.islice(chart_parser.find_parses(sentence, words, limiter, policy), n)
            unsorted_readings = [
                self._build_reading(parse, limiter, udf_writer) for parse in parses
            ]
            if unsorted_readings or limiter.is_exhausted:
                break
        readings = tuple(sorted(unsorted_readings, key=lambda reading: -reading.score))
        route: Route = "chart" if policy is None else "learned"
        if limiter.limit:
            return {"status": "limit", "readings": readings, "route": route, "limit": limiter.limit}
        status, is_complete = "ok" if readings else "none", policy is None and len(readings) != n
        return {"status": status, "readings": readings, "complete": is_complete, "route": route}

    def _build_reading(
        self, parse: Parse, limiter: ResourceLimiter, udf_writer: UdfWriter
    ) -> Reading:
        limiter.charge_memory(BYTES_PER_PREDICATION * len(parse.mrs.predications))
        tree = self._labeller.format_tree(parse.derivation) if self._labeller else None
        return Reading(
            parse.mrs, parse.derivation, parse.root, 0 - parse.cost, parse.spans, tree, udf_writer
        )
