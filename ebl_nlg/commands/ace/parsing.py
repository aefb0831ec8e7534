"""Handling parse requests."""

import math
from collections.abc import Sequence
from typing import Any

from ebl_nlg.api.parser import Parser
from ebl_nlg.api.readings import Reading
from ebl_nlg.chart.udf import UdfWriter
from ebl_nlg.commands.ace.flags import Flags
from ebl_nlg.commands.ace.notation import build_node_namer, format_mrs
from ebl_nlg.commands.ace.responses import AceResult, Response
from ebl_nlg.errors import EblError
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parsing.input_tokens import InputToken, select_input_format
lazy from ebl_nlg.ebl.subgrammar import Subgrammar

_MAX_NORMALISED_READINGS = 5000
_YY_LABEL = "(yy mode)"  # ACE prints this in place of the sentence.


class ParseHandler:
    def __init__(
        self, grammar: Grammar, subgrammar: Subgrammar | None, flags: Flags, **limits: Any
    ) -> None:
        self._parser = Parser(
            grammar,
            subgrammar,
            roots=flags.roots,
            labels=flags.shows_labels,
            input_format=select_input_format(
                flags.reads_yy, flags.reads_yy and flags.uses_yy_rules
            ),
            **limits,
        )
        self._lattice_builder = self._parser.chart_parser.tokens
        self._flags, self._format_node_name = flags, build_node_namer(grammar, flags.udx)
        self._has_model = subgrammar is not None or grammar.maxent_text is not None
        self.chart = self._parser.chart_parser.chart
        self.warnings: list[str] = []

    def handle(self, text: str) -> Response:
        flags = self._flags
        label = _YY_LABEL if flags.reads_yy else text
        tokens: tuple[InputToken, ...] = ()
        if flags.uses_tsdb_protocol or flags.tokenises or flags.max_words:
            try:
                inputs = self._lattice_builder.read_input(text)
            except EblError as cause:
                return Response(label, error=str(cause))
            tokens = tuple(token._replace(id=token_id) for token_id, token in enumerate(inputs, 1))
        if flags.tokenises:
            return Response(label, tokens=tokens)
        error: str | None
        if flags.max_words and len(tokens) > flags.max_words:
            error = f"the sentence has {len(tokens)} words; --max-words is {flags.max_words}"
            return Response(label, error=error, tokens=tokens)
        self._udf_writer = UdfWriter(
            self._format_node_name,
            token_formatter=self._parser.token_formatter,
            model=self._parser.model,
        )
        count = flags.n
        if count and flags.shows_probability:  # Normalise over unprinted readings too.
            count = max(count, _MAX_NORMALISED_READINGS)
        result = self._parser.parse(text, count)
        is_ungrammatical = result.status == "none" and not result.uncovered  # Not an error.
        error = None if is_ungrammatical else result.reason
        probabilities: Sequence[float | None] = [None] * len(result.readings)
        if result.complete or flags.shows_probability:
            probabilities = self._compute_probabilities(result.readings)
        notes: tuple[str, ...] = ()
        if flags.shows_probability and result.readings and not result.complete:
            notes = (f"probabilities are normalised over {len(result.readings)} readings, not all",)
        results = list(
            map(self._build_result, result.readings[: flags.n], probabilities, strict=False)
        )
        mapped_tokens = tuple(
            InputToken(token.id, token.start, token.end, token.span, token.form, token.source_text)
            for token in (self._lattice_builder.latest_tokens if tokens else ())
        )
        return Response(label, results, error, notes, tokens, mapped_tokens)

    def _compute_probabilities(self, readings: Sequence[Reading]) -> list[float]:
        """Return the softmax of the scores, or a uniform distribution if there is no model."""
        scores = [reading.score if self._has_model else 0.0 for reading in readings]
        best_score = max(scores, default=0.0)
        weights = [math.exp(score - best_score) for score in scores]
        total = sum(weights)
        return [weight / total for weight in weights]

    def _build_result(self, reading: Reading, probability: float | None) -> AceResult:
        flags = self._flags
        is_hidden = flags.hides_trees and not flags.uses_tsdb_protocol
        udf_text = "" if is_hidden else self._udf_writer.format_parse(reading.derivation)
        tree = reading.tree or ""
        if flags.shows_roots:
            udf_text = f"({reading.root} {udf_text})"
            tree = f"({reading.root} {tree})" if tree and not flags.uses_tsdb_protocol else tree
        mrs = format_mrs(reading.simplemrs(), flags.breaks_lines and not flags.uses_tsdb_protocol)
        return AceResult("", reading.score, udf_text, mrs, tree, probability)
